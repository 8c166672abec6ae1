variable "name" { type = string }
variable "is_public" { type = bool }

resource "aws_s3_bucket" "this" { bucket = var.name }

resource "aws_s3_bucket_public_access_block" "this" {
  bucket                  = aws_s3_bucket.this.id
  block_public_acls       = !var.is_public
  block_public_policy     = !var.is_public
  ignore_public_acls      = true
  restrict_public_buckets = !var.is_public
}

resource "aws_s3_bucket_acl" "this" {
  count  = var.is_public ? 1 : 0
  bucket = aws_s3_bucket.this.id
  acl    = "public-read"
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id
  versioning_configuration {
    status = var.is_public ? "Suspended" : "Enabled"
  }
}

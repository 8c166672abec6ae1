variable "buckets" { type = map(bool) }

module "bucket" {
  source    = "../bucket"
  for_each  = var.buckets
  name      = "shop-${each.key}"
  is_public = each.value
}

resource "aws_kms_key" "this" {}

resource "aws_db_instance" "orders" {
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "shop"
  password            = "correct-horse-battery"
  publicly_accessible = true
}

resource "aws_rds_cluster" "reports" {
  engine                      = "aurora-mysql"
  master_username             = "reports"
  manage_master_user_password = true
  storage_encrypted           = true
  kms_key_id                  = aws_kms_key.this.arn
}

resource "aws_dynamodb_table" "carts" {
  name         = "carts"
  hash_key     = "id"
  billing_mode = "PAY_PER_REQUEST"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_ebs_volume" "scratch" {
  count             = 2
  availability_zone = "eu-west-1a"
  size              = 10
  encrypted         = count.index == 0
}

resource "aws_efs_file_system" "shared" {}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "sqs:*", Resource = "*" }]
  })
}

resource "aws_sns_topic" "alerts" { name = "alerts" }

resource "aws_ecr_repository" "app" { name = "app" }

resource "aws_secretsmanager_secret" "api" { name = "api" }

resource "aws_elasticache_replication_group" "cache" {
  replication_group_id = "cache"
  description          = "cache"
  node_type            = "cache.t3.micro"
}

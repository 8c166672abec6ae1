terraform {
  backend "s3" {
    bucket = "acme-state"
    region = "eu-west-1"
  }
}

variable "replicas" {
  type = number
}

resource "terraform_data" "server" {
  count = var.replicas
}

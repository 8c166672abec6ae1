variable "vpc" {}

resource "aws_security_group" "app" {
  vpc_id = var.vpc
}

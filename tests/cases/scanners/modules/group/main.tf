variable "vpc_id" { type = string }
variable "ports" { type = list(number) }

data "aws_caller_identity" "this" {}

resource "aws_security_group" "this" {
  vpc_id = var.vpc_id
  dynamic "ingress" {
    for_each = var.ports
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["0.0.0.0/0"]
    }
  }
  egress {
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0", "10.${substr(data.aws_caller_identity.this.account_id, 0, 2)}.0.0/16"]
  }
}

output "id" { value = aws_security_group.this.id }

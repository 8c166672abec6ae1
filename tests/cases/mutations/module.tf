variable "size" {
  default = 1
}

resource "aws_vpc" "main" {
  count = var.size
  tags  = { Name = "main" }
}

resource "kubernetes_deployment" "app" {
  spec {
    container {
      env {
        name  = "MODE"
        value = "a"
      }
    }
  }
}

resource "terraform_data" "hook" {
  triggers_replace = [var.size, aws_vpc.main[0].id]
}

variable "name" {
  type = string
}

variable "labels" {
  type    = map(string)
  default = {}
}

# Stands for a kubernetes_namespace, so that the example needs no provider.
resource "terraform_data" "namespace" {
  input            = { name = var.name, labels = var.labels }
  triggers_replace = var.name
}

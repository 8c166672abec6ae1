terraform {
  required_version = ">= 0.11"

  backend "s3" {}
}

variable "environment" {
  type = string
}

variable "region" {
  type = string
}

variable "tags" {
  type = map(string)
}

variable "image" {
  type = string
}

variable "instance_type" {
  type = string
}

variable "replicas" {
  type    = number
  default = 1
}

resource "terraform_data" "service" {
  input = {
    environment   = var.environment
    region        = var.region
    tags          = var.tags
    image         = var.image
    instance_type = var.instance_type
    replicas      = var.replicas
  }
}

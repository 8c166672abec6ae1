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

variable "disk_gb" {
  type    = number
  default = 20
}

resource "terraform_data" "database" {
  input = {
    environment = var.environment
    region      = var.region
    tags        = var.tags
    disk_gb     = var.disk_gb
  }
}

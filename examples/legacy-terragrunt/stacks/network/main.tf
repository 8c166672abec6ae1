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

variable "cidr" {
  type = string
}

resource "terraform_data" "network" {
  input = {
    environment = var.environment
    region      = var.region
    tags        = var.tags
    cidr        = var.cidr
  }
}

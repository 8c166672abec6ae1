environment = "prod"

tags = {
  Owner = "operations"
}

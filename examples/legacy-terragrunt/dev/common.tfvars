environment = "dev"

tags = {
  Owner = "platform"
}

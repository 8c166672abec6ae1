locals {
  labels = {
    domain = "platform"
  }
}

terraform {
  source = "git::https://example.com/modules.git//network?ref=v1"
}

inputs = { cidr = "10.1.0.0/16" }

module "a" {
  source = "./child"
  count  = 1
}

module "b" {
  source = "./child"
}

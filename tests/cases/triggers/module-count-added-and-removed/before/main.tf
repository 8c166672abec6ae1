module "a" {
  source = "./child"
}

module "b" {
  source = "./child"
  count  = 1
}

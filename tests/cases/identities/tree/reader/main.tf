variable "seen" { type = map(string) }

resource "terraform_data" "seen" {
  for_each         = var.seen
  triggers_replace = each.value
}

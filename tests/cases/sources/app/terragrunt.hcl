terraform {
  source = "git::git@example.com:modules.git//app?ref=v1"
}

ignore "aws_vpc.*" {
  changes = [tags["kubernetes.io/*"], password]
}

ignore "kubernetes_deployment.app" {
  changes = [spec[0].container[*].env[name == "DD_*"]]
}

ignore "module.app[\"a\"].null_resource.legacy" {
  changes = all
}

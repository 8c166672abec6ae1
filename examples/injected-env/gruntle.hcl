# An operator adds DD_HOST and DD_ENV between the container's own variables. plan.json would remove both.
ignore "kubernetes_deployment.this" {
  changes = [spec[0].template[0].spec[0].container[*].env[name == "DD_*"]]
}

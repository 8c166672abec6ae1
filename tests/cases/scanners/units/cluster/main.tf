resource "kubernetes_deployment_v1" "web" {
  metadata { name = "web" }
  spec {
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        host_network = true
        container {
          name  = "web"
          image = "web:latest"
          security_context { privileged = true }
        }
      }
    }
  }
}

resource "kubernetes_cluster_role_v1" "everything" {
  metadata { name = "everything" }
  rule {
    api_groups = ["*"]
    resources  = ["*"]
    verbs      = ["*"]
  }
}

resource "kubernetes_secret_v1" "web" {
  metadata { name = "web" }
  data = { password = "correct-horse-battery" }
}

resource "kubernetes_service_v1" "web" {
  metadata { name = "web" }
  spec {
    type = "NodePort"
    port { port = 80 }
  }
}

provider "google" {
  project = "shop"
  region  = "europe-west1"
}

resource "google_storage_bucket" "assets" {
  name     = "shop-assets"
  location = "EU"
}

resource "google_storage_bucket_iam_member" "anyone" {
  bucket = google_storage_bucket.assets.name
  role   = "roles/storage.objectViewer"
  member = "allUsers"
}

resource "google_compute_network" "main" { name = "main" }

resource "google_compute_subnetwork" "main" {
  name          = "main"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.0.0.0/24"
}

resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = google_compute_network.main.name
  source_ranges = ["0.0.0.0/0"]
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

resource "google_sql_database_instance" "orders" {
  name             = "orders"
  database_version = "POSTGRES_14"
  settings {
    tier = "db-f1-micro"
    ip_configuration {
      authorized_networks { value = "0.0.0.0/0" }
    }
  }
}

resource "google_container_cluster" "main" {
  name               = "main"
  location           = "europe-west1"
  initial_node_count = 1
  enable_legacy_abac = true
}

resource "google_project_iam_member" "owner" {
  project = "shop"
  role    = "roles/owner"
  member  = "serviceAccount:robot@shop.iam.gserviceaccount.com"
}

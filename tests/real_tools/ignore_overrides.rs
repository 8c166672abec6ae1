//! Plan, write the override, plan again and apply, with OpenTofu's Kubernetes provider and a real API server.

use gruntle_tests::Tree;
use serde_json::{Value, json};

use crate::servers::{Servers, with_servers};

const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/default/deployments/web";
const CONTAINER: &str = "/spec/template/spec/containers/0";
const RULES: &str = r#"
ignore "kubernetes_deployment_v1.*" {
  changes = [
    metadata[0].annotations["operator.example.com/*"],
    spec[0].template[0].spec[0].container[*].env[name == "DD_*"],
  ]
}
"#;
const MODULE: &str = r#"
terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

provider "kubernetes" {
  config_path = "~/.kube/config"
}

resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata {
    name        = "web"
    annotations = { owner = "old" }
  }
  spec {
    replicas = 1
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "app"
          image = "app:old"
          env {
            name  = "A"
            value = "a"
          }
          env {
            name  = "B"
            value = "b"
          }
          # more
        }
      }
    }
  }
  lifecycle {
    ignore_changes = [spec[0].replicas]
  }
}
"#;

struct Session<'a> {
    servers: &'a Servers,
    tree: Tree,
}

impl Session<'_> {
    fn tofu(&self, args: &[&str]) -> String {
        self.servers.tool("tofu", args, &self.tree, ".").run().exits(0).stdout
    }

    fn plan(&self, flags: &[&str]) -> Value {
        self.tofu(&["plan", "-out=plan.bin"]);
        let plan = self.tofu(&["show", "-json", "plan.bin"]);
        self.tree.gruntle(&["ignore", "-", "--json"]).args(flags).stdin(plan).run().exits(0).json()
    }

    fn live(&self) -> Value {
        self.servers.kubernetes(&[], DEPLOYMENT).run().exits(0).json()
    }

    fn edit(&self, from: &str, to: &str) {
        self.tree.write("main.tf", self.tree.read("main.tf").replace(from, to));
    }
}

fn fates(answer: &Value) -> Vec<&str> {
    let ignored = answer["resources"]["kubernetes_deployment_v1.web"]["ignored"].as_array().unwrap();
    ignored.iter().map(|change| change["apply"].as_str().unwrap()).collect()
}

#[test]
fn foreign_values_survive_and_the_real_change_is_made() {
    with_servers(|servers| {
        let session = Session { servers, tree: Tree::new([("main.tf", MODULE), ("gruntle.hcl", RULES)]) };
        session.tofu(&["init", "-plugin-dir", &servers.providers()]);
        session.tofu(&["apply", "-auto-approve"]);
        let injected =
            json!({"name": "DD_HOST", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.hostIP"}}});
        let patch = json!([
            {"op": "add", "path": "/metadata/annotations/operator.example.com~1id", "value": "7"},
            {"op": "add", "path": format!("{CONTAINER}/env/1"), "value": injected},
            {"op": "replace", "path": "/spec/replicas", "value": 5},
        ]);
        let patch = ["-X", "PATCH", "-H", "Content-Type: application/json-patch+json", "-d", &patch.to_string()];
        servers.kubernetes(&patch, DEPLOYMENT).run().exits(0);

        session.edit("old\"", "new\"");
        assert_eq!(fates(&session.plan(&["--write-override", "."])), ["kept-with-override"; 2]);
        assert!(fates(&session.plan(&[])).is_empty());
        session.tofu(&["apply", "plan.bin"]);
        let live = session.live();
        assert_eq!(live["metadata"]["annotations"], json!({"operator.example.com/id": "7", "owner": "new"}));
        assert_eq!(live["spec"]["replicas"], 5);
        assert_eq!(live.pointer(CONTAINER).unwrap()["image"], "app:new");
        let [a, b] = [("A", "a"), ("B", "b")].map(|(name, value)| json!({"name": name, "value": value}));
        assert_eq!(live.pointer(CONTAINER).unwrap()["env"], json!([a, injected, b]));

        // With a real change in the same list no override helps, and the advice does.
        session.tree.gruntle(&["ignore", "--remove-override", "."]).run().exits(0);
        session.edit("value = \"b\"", "value = \"c\"");
        let answer = session.plan(&["--write-override", "."]);
        assert_eq!(fates(&answer), ["kept-with-override", "reverted"]);
        let (variable, block) = answer["advice"][0]["suggestion"].as_str().unwrap().split_once("\n\n").unwrap();
        session.tree.write("foreign.tf", variable);
        session.edit("# more", block);
        session.tofu(&["apply", "-auto-approve"]);
        assert_eq!(
            session.live().pointer(CONTAINER).unwrap()["env"],
            json!([a, {"name": "B", "value": "c"}, injected])
        );
    });
}

//! Plan, write the override, plan again and apply, with the real tools and a real Kubernetes API server.

use gruntle_tests::{Output, Tree, gruntle_binary, repository};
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

/// The recipe of release 0.1.0, which removed the override last.
const RELEASED_RECIPE: &str = "set -e
tofu plan -out=plan.bin
tofu show -json plan.bin | gruntle ignore - --write-override .
tofu plan -out=plan.bin
tofu apply plan.bin
gruntle ignore --remove-override .";

fn documented_recipe() -> String {
    let page = std::fs::read_to_string(repository().join("docs/ignore.md")).unwrap();
    page.split_once("```sh\n").unwrap().1.split_once("\n```").unwrap().0.to_owned()
}

/// A unit whose list has the element `DD_HOST` in the state alone, as if a controller had added it.
struct Job {
    tree: Tree,
    tool: &'static str,
}

impl Job {
    fn new(tool: &'static str) -> Self {
        let tree = Tree::new([("gruntle.hcl", "ignore \"*\" { changes = [input.env[name == \"DD_*\"]] }")]);
        if tool == "tofu" {
            tree.write("unit/main.tf", "module \"pod\" { source = \"../modules/app/pod\" }");
        } else {
            tree.write("unit/terragrunt.hcl", "terraform { source = \"../modules/app\" }");
            tree.write("modules/app/main.tf", "module \"pod\" { source = \"./pod\" }");
        }
        tree.commit();
        let job = Self { tree, tool };
        job.configure("1", ", { name = \"DD_HOST\", value = \"x\" }");
        job.shell("tofu init && tofu apply -auto-approve").exits(0);
        job.configure("1", "");
        job
    }

    fn configure(&self, value: &str, more: &str) {
        let env = format!("[{{ name = \"A\", value = \"{value}\" }}{more}]");
        let module = format!("resource \"terraform_data\" \"app\" {{\n  input = {{ env = {env} }}\n}}\n");
        self.tree.write("modules/app/pod/main.tf", module);
    }

    fn shell(&self, script: &str) -> Output {
        let script = script.replace("tofu ", &format!("{} ", self.tool));
        let script = format!("PATH=\"$GRUNTLE_DIR:$PATH\"\n{script}");
        let run = self.tree.real_tool("sh", &["-c", &script]).dir("unit").env("TG_TF_PATH", "tofu");
        run.env("GRUNTLE_DIR", gruntle_binary().parent().unwrap()).run()
    }

    fn applied(&self) -> Value {
        let state = self.shell("tofu show -json").exits(0).json();
        state["values"]["root_module"]["child_modules"][0]["resources"][0]["values"]["input"]["env"].clone()
    }
}

/// Stops the recipe after each of its commands, edits the list that the override names, and runs the recipe again.
/// Gives the exit status of each second run.
fn interrupt_everywhere(tool: &'static str, recipe: &str) -> Vec<i32> {
    let lines: Vec<&str> = recipe.lines().collect();
    let run_again = |done: usize| {
        let job = Job::new(tool);
        job.shell(&lines[..done].join("\n")).exits(0);
        let before = job.applied();
        assert_eq!(before, json!([{"name": "A", "value": "1"}, {"name": "DD_HOST", "value": "x"}]));
        job.configure("2", "");
        let again = job.shell(recipe);
        let expected = if again.code == 0 { json!("2") } else { json!("1") };
        assert_eq!(job.applied()[0]["value"], expected, "{tool}, stopped after `{}`: {again:?}", lines[done - 1]);
        assert!(again.code == 0 || again.stdout.contains("override-left-behind"), "{again:?}");
        again.code
    };
    (2..=lines.len()).map(run_again).collect()
}

#[test]
fn the_recipe_applies_a_new_edit_wherever_it_was_interrupted() {
    for tool in ["tofu", "terragrunt"] {
        assert_eq!(interrupt_everywhere(tool, &documented_recipe()), [0; 6], "{tool}");
    }
}

#[test]
fn the_released_recipe_fails_rather_than_lose_an_edit() {
    assert_eq!(interrupt_everywhere("tofu", RELEASED_RECIPE), [0, 1, 1, 1, 0]);
}

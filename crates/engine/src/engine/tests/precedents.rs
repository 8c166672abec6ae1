//! Every answer is the same with precedents and without.

use std::sync::atomic::Ordering;

use crate::api::{CheckRequest, DiffRequest, ResourcesRequest};
use crate::{Engine, Limits, MemoryVfs, Setup};

const MODULE: &str = r#"
variable "on" { default = true }
variable "name" { default = "a" }
variable "size" { default = "1" }
variable "zones" {
  type    = list(string)
  default = ["x", "y"]
}
variable "none" { default = null }
locals {
  chosen  = var.on == true ? var.size : "2"
  short   = try(var.none != null && var.none.x, "fallback")
  wrapped = { size = var.size, all = [var.name] }
}
resource "aws_sqs_queue" "each" {
  for_each = toset(var.zones)
  name     = "${upper(var.name)}-${each.key}"
  tags     = { Same = lower(var.name), Short = "v-${local.short}" }
}
resource "terraform_data" "counted" {
  count            = length(var.zones)
  input            = [element(var.zones, count.index), "${aws_sqs_queue.each[var.zones[count.index]].name}."]
  triggers_replace = try([aws_sqs_queue.each["x"].name, "${path.module}/"], null)
}
resource "terraform_data" "follower" {
  for_each = toset(var.zones)
  input    = "${aws_sqs_queue.each[each.key].name}!"
  lifecycle {
    precondition {
      condition     = length(var.name) < 3
      error_message = "too long"
    }
  }
}
module "first" {
  source = "./child"
  given  = merge(local.wrapped, {})
}
module "second" {
  source = "./child"
  given  = { size = local.chosen }
}
resource "terraform_data" "last" { input = [module.first.double + 0, module.second.double + 0] }
"#;

const CHILD: &str = r#"
variable "given" { type = object({ size = number }) }
resource "terraform_data" "own" { input = var.given.size + 1 }
output "double" { value = 2 * terraform_data.own.output }
"#;

fn inputs(random: &mut fastrand::Rng) -> String {
    let choices: [(&str, &[&str]); 4] = [
        ("on", &["true", "false"]),
        ("name", &[r#""a""#, r#""b""#, r#""long""#, r#"get_env("NAME")"#, r#"sensitive("a")"#, "get_aws_account_id()"]),
        ("size", &[r#""1""#, r#""3""#, r#""many""#]),
        ("zones", &[r#"["x"]"#, r#"["y", "x"]"#, r#"["z"]"#, "[]"]),
    ];
    let line = |(name, values): (&str, &[&str])| {
        let value = values[random.usize(..values.len())];
        random.bool().then(|| format!("{}{name} = {value}\n", " ".repeat(random.usize(..3))))
    };
    let lines: String = choices.into_iter().filter_map(line).collect();
    format!("terraform {{\n source = \"../../module\"\n}}\ninputs = {{\n{lines}}}\n")
}

struct Unit {
    path: String,
    version: &'static str,
    old_and_new: [String; 2],
}

/// All that is said of the units, and how many precedents that has used.
fn answers(units: &[Unit], steps: u64, forgoes_precedents: bool) -> (Vec<String>, usize) {
    let [old, new] = [0, 1].map(|side| {
        let mut files = MemoryVfs::from_iter([("module/main.tf", MODULE), ("module/child/main.tf", CHILD)]);
        for Unit { path, version, old_and_new } in units {
            files.insert(&format!("{path}/terragrunt.hcl"), old_and_new[side].as_str());
            files.insert(&format!("{path}/.opentofu-version"), *version);
        }
        let env = [("NAME".to_owned(), "a".to_owned())].into();
        Engine::new(files, Setup { env, limits: Limits { steps, ..Limits::default() }, ..Setup::default() })
    });
    let caches = new.read_state().caches.terraform.clone();
    caches.forgoes_precedents.store(forgoes_precedents, Ordering::Relaxed);
    let (resources, check) = (new.resources(&ResourcesRequest::default()), new.check(&CheckRequest::default()));
    let diff = new.diff_against(&old, &DiffRequest { all: true, ..DiffRequest::default() });
    let lines = format!("{resources:#?}{check:#?}{diff:#?}").lines().map(String::from).collect();
    (lines, caches.precedents_used.load(Ordering::Relaxed))
}

#[test]
fn a_precedent_changes_no_answer() {
    let random = &mut fastrand::Rng::with_seed(7);
    let unit = |number| Unit {
        path: format!("live/{number:02}"),
        version: ["1.8.0", "1.10.0"][random.usize(..2)],
        old_and_new: [inputs(random), inputs(random)],
    };
    let units: Vec<Unit> = (0..40).map(unit).collect();
    // The second limit stops some units and not others.
    for (steps, is_reached) in [(Limits::default().steps, false), (700, true)] {
        let ((with, used), (without, unused)) = (answers(&units, steps, false), answers(&units, steps, true));
        assert!(used > 10 * units.len() && unused == 0, "{used}, {unused}");
        assert_eq!(without.iter().any(|line| line.contains("limit-exceeded")), is_reached);
        assert_eq!(with.iter().zip(&without).find(|(a, b)| a != b), None);
        assert_eq!(with.len(), without.len());
    }
}

//! A unit must come to the same whichever units have run its module before.

use std::sync::atomic::Ordering;

use crate::api::{CheckRequest, DiffRequest, ResourcesRequest};
use crate::{Engine, MemoryVfs, Setup};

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

/// What is said of each unit, and how many precedents that has used.
fn answers(units: &[Unit]) -> (Vec<String>, usize) {
    let [old, new] = [0, 1].map(|side| {
        let mut files = MemoryVfs::from_iter([("module/main.tf", MODULE), ("module/child/main.tf", CHILD)]);
        for Unit { path, version, old_and_new } in units {
            files.insert(&format!("{path}/terragrunt.hcl"), old_and_new[side].as_str());
            files.insert(&format!("{path}/.opentofu-version"), *version);
        }
        let env = [("NAME".to_owned(), "a".to_owned())].into();
        Engine::new(files, Setup { threads: Some(1), env, ..Setup::default() })
    });
    let (resources, check) = (new.resources(&ResourcesRequest::default()), new.check(&CheckRequest::default()));
    let mut diff = new.diff_against(&old, &DiffRequest { all: true, ..DiffRequest::default() });
    // The only edit of a tree is found in another way than one among many.
    diff.units.values_mut().flat_map(|unit| unit.resources.values_mut()).for_each(|it| it.edited_at = None);
    let of_unit = |Unit { path, .. }: &Unit| {
        let findings = check.diagnostics.iter().filter(|it| it.units.contains(path));
        let mut places: Vec<String> = findings.map(|it| format!("{} {:?}", it.code, it.location)).collect();
        places.sort();
        places.dedup();
        format!("{:?}\n{places:?}\n{:?}", resources.units[path], diff.units[path])
    };
    (units.iter().map(of_unit).collect(), new.read_state().caches.terraform.precedents_used.load(Ordering::Relaxed))
}

#[test]
fn each_unit_of_a_fleet_comes_to_what_it_does_alone() {
    let random = &mut fastrand::Rng::with_seed(7);
    let unit = |number| Unit {
        path: format!("live/{number:02}"),
        version: ["1.8.0", "1.10.0"][random.usize(..2)],
        old_and_new: [inputs(random), inputs(random)],
    };
    let units: Vec<Unit> = (0..40).map(unit).collect();
    let (together, used) = answers(&units);
    assert!(used > 20 * units.len(), "{used}");
    for (unit, among_others) in units.chunks(1).zip(together) {
        assert_eq!(answers(unit).0, [among_others]);
    }
}

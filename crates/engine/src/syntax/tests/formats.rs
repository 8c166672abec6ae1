//! JSON syntax, generated text and the form from before Terragrunt 0.19.

use super::*;
use crate::diagnostic::codes;
use crate::syntax::legacy::Legacy;
use crate::value::{Marks, OriginKind, TextBuilder, Type, Unknown};

static MODULE: Shape = Shape { blocks: &[("resource", 2, &RESOURCE), ("variable", 1, &Shape::ATTRIBUTES)] };
static RESOURCE: Shape = Shape { blocks: &[("dynamic", 1, &DYNAMIC), ("lifecycle", 0, &Shape::ATTRIBUTES)] };
static DYNAMIC: Shape = Shape { blocks: &[("content", 0, &RESOURCE)] };

fn json(text: &str) -> Result<Body> {
    parse_json_body(text, &MODULE, FILE, &Limits::default())
}

#[test]
fn json_blocks_follow_the_shape() {
    let text = r#"{"//": 1, "resource": {"t": {"a": [{"n": 1}, {"lifecycle": null}], "b": {"//": "", "lifecycle": {}}}},
        "resource": [{"u": {"c": {"dynamic": {"d": {"content": {"e": true}}}}}}]}"#;
    let tree = [
        r#"resource "t" "a" {n = 1}; resource "t" "a" {}; resource "t" "b" {lifecycle {}}"#,
        r#"resource "u" "c" {dynamic "d" {content {e = true}}}"#,
    ];
    assert_eq!(show_body(&json(text).unwrap()), tree.join("; "));
}

#[test]
fn json_strings_are_templates_where_the_tools_have_a_scope() {
    let text = r#"{"a": {"${k}": ["${f(\"x\")}", "$${y}\n", 9007199254740993, -1.5e1, null]}, "variable": {"v": {"default": "${"}}}"#;
    let tree = r#"a = {(k): [(f("x")), "${y}\n", 9007199254740993, -15, null]}; variable "v" {default = "${"}"#;
    assert_eq!(show_body(&json(text).unwrap()), tree);
    let literals = parse_json_literals("\u{feff}{\"a\": {\"${k}\": \"$${x}\"}}", FILE, &Limits::default());
    assert_eq!(show_body(&literals.unwrap()), r#"a = {"${k}": "$${x}"}"#);
}

#[test]
fn json_ranges_are_exact_unless_a_string_has_escapes() {
    let text = "\u{feff} {\"a\": [\"é ${var.x}\", \"\\n${var.y}\"]}";
    let (parsed, mut seen) = (json(text).unwrap(), Vec::new());
    parsed.references(&mut |reference| seen.push(reference.range.of(text)));
    assert_eq!(seen, ["var.x", "\"\\n${var.y}\""]);
    assert_eq!(parsed.attributes[0].range.of(text), "\"a\"");
}

#[test]
fn invalid_json_is_refused_with_its_cause_and_place() {
    let cases = [
        ("{\n\"é\": 1\n  \"b\": 2}", "this is not valid JSON: expected `,` or `}` @\"b\": 2}"),
        ("", "this is not valid JSON: the text ends while parsing a value @"),
        ("[1]", "expected a JSON object here @1]"),
        (r#"{"a": 1, "a": 2}"#, r#"the argument `a` is set twice @"a": 2}"#),
        (r#"{"a": {"k": 1, "k": 2}}"#, r#"this key is repeated, which JSON syntax does not allow @"k": 2}}"#),
        (r#"{"variable": {}}"#, "this `variable` block lacks a label, which is written as a key @{}}"),
        (r#"{"a": "x ${1 +}"}"#, r#"expected an expression, found `}` @}"}"#),
    ];
    for (text, expected) in cases {
        assert_eq!(complaint(text, &json(text).unwrap_err()), expected);
    }
}

fn account() -> Value {
    Unknown::source(OriginKind::External, "account", Type::String, &[]).into()
}

/// `text` with an unknown in place of each `@`.
fn with_holes(text: &str) -> Value {
    let mut builder = TextBuilder::default();
    for (position, known) in text.split('@').enumerate() {
        assert!(position == 0 || builder.push(&account()));
        builder.push_str(known);
    }
    builder.finish()
}

fn computed(text: &Value) -> Result<Body> {
    parse_computed(text, None, FILE, &Limits::default())
}

fn literal(attribute: &Attribute) -> &Value {
    let ExprKind::Literal(value) = &attribute.value.kind else { panic!("not a literal") };
    value
}

#[test]
fn holes_come_back_as_unknowns() {
    let parsed = computed(&with_holes("# @\na = \"s-@0\"\nb = [@]\nc = <<-E\n  @ ${x}\n  E\n")).unwrap();
    assert_eq!(show_body(&parsed), r#"a = ?s-${account}0; b = [?${account}]; c = <?${account}  x "\n">"#);
    assert_eq!(literal(&parsed.attributes[0]).as_unknown().unwrap().id, with_holes("s-@0").as_unknown().unwrap().id);
    let json = parse_computed(&with_holes(r#"{"a": "x@"}"#), Some(&MODULE), FILE, &Limits::default());
    assert_eq!(show_body(&json.unwrap()), "a = ?x${account}");
}

#[test]
fn a_hole_that_could_change_the_structure_is_unsupported() {
    for text in ["@", "@\na = 1", "@ = 1", "b \"@\" {}", "a = x.@", "a = x@", "a = 1@", "a = @(1)", "a = \"\\@\""] {
        assert!(computed(&with_holes(text)).unwrap_err().is(&codes::UNSUPPORTED), "{text}");
    }
    assert!(computed(&"a = ".into()).unwrap_err().is(&codes::SYNTAX));
}

#[test]
fn marks_reach_every_literal_and_guard_faults() {
    let secret = |text: &str| computed(&Value::from(text).with_marks(Marks::SENSITIVE));
    let parsed = secret("a = \"x\"\nb = 1").unwrap();
    assert!(parsed.attributes.iter().all(|attribute| literal(attribute).marks() == Marks::SENSITIVE));
    assert!(!secret("a = 1 hunter2").unwrap_err().message.contains("hunter2"));
}

fn legacy(text: &str) -> Result<Option<Legacy>> {
    parse_legacy(text, FILE, &Limits::default())
}

#[test]
fn the_legacy_form_takes_the_modern_shape() {
    let text = r#"size = -2, name = "${not.replaced}-%{x}"
terragrunt = {
  include { path = find_in_parent_folders() }
  remote_state = {
    backend = "s3",
    config { key = "${path_relative_to_include()}/x", tags { a.b = 1 } }
  }
  terraform {
    extra_arguments "vars" {
      commands = ["${get_terraform_commands_that_need_vars()}"]
      env_vars { A = "${get_env("A", "b")}" }
    }
    extra_arguments = { more = { commands = ["init", "${get_terraform_commands_that_need_input()}",] } }
  }
  dependencies { paths = ["../a"] }
  skip = true
}
amis "eu" { id = <<E
x
E
}
amis "us" { id = 1 id = 2 }"#;
    let Legacy { config, variables } = legacy(text).unwrap().unwrap();
    let tree = [
        "skip = true; include {path = find_in_parent_folders()}",
        r#"remote_state {backend = "s3"; config = {"key": <path_relative_to_include() "/x">, "tags": {"a.b": 1}}}"#,
        r#"terraform {extra_arguments "vars" {commands = get_terraform_commands_that_need_vars()"#,
        r#"env_vars = {"A": (get_env("A", "b"))}}"#,
        r#"extra_arguments "more" {commands = concat(["init"], get_terraform_commands_that_need_input())}}"#,
        r#"dependencies {paths = ["../a"]}"#,
    ];
    assert_eq!(show_body(&config), tree.join("; "));
    let tree = r#"size = -2; name = "${not.replaced}-%{x}"; amis = {"eu": {"id": "x\n"}, "us": {"id": 2}}"#;
    assert_eq!(show_body(&variables), tree);
}

#[test]
fn only_a_top_level_key_makes_a_file_legacy() {
    for text in ["a = 1", "terragrunt = true", "inputs = {\n  terragrunt = {}\n}", "a = <<E\nterragrunt {\nE\n"] {
        assert!(legacy(text).unwrap().is_none(), "{text}");
    }
    assert!(legacy("\u{feff}terragrunt {\r\n}\r\n").unwrap().is_some());
    let text = "terragrunt = {\n  include {\n";
    assert_eq!(complaint(text, &legacy(text).unwrap_err()), "this `{` is never closed @{");
}

//! What `diff`, `plan` and `resources` mask, though it is committed.

use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

use crate::plan::{DATABASE, actions, diff, module};

#[test]
fn what_a_provider_calls_sensitive_is_masked_wherever_it_goes() {
    let text = format!(
        r#"{DATABASE}
        variable "token" {{ default = "first-token" }}
        resource "terraform_data" "copy" {{ input = [for it in [aws_db_instance.this] : it.password] }}
        resource "kubernetes_secret_v1" "this" {{
          metadata {{ name = "a" }}
          data = {{ "first-key" = var.token }}
        }}"#
    );
    let unit = module(&text, "first-", "second-");
    assert_eq!(actions(&unit).as_object().unwrap().values().filter(|action| *action == "update").count(), 3);
    assert!(!unit.to_string().contains("first-") && !unit.to_string().contains("second-"), "{unit:#}");
}

#[test]
fn without_a_schema_names_tell_what_is_secret() {
    let unit = module("resource \"sky_db\" \"this\" {\n login { password = \"first-\" }\n}", "first-", "second-");
    assert_eq!(unit["resources"]["sky_db.this"]["arguments"][0]["after"], "(sensitive)");
}

#[test]
fn a_secret_is_masked_in_every_argument_that_is_made_from_it() {
    let text = r#"
        variable "db" { default = { word = "first-word", size = 10 } }
        variable "stage" { default = "first-stage" }
        resource "aws_db_instance" "this" { password = var.db.word }
        resource "kubernetes_secret_v1" "this" {
          metadata { name = var.stage }
          data = { STAGE = var.stage }
        }
        resource "terraform_data" "keyed" { for_each = toset([var.db.word == "" ? "a" : "b"]) }
        resource "aws_lambda_function" "this" {
          memory_size = var.db.size
          description = var.stage
          environment { variables = { P = var.db.word, Q = upper(var.db.word) } }
        }"#;
    let answer = diff(&[("main.tf", text)], &[("main.tf", "first-", "second-"), ("main.tf", "10", "20")]);
    let (shown, unit) = (answer.to_string().to_lowercase(), &answer["units"]["."]);
    assert!(!shown.contains("-word"), "{shown}");
    let arguments = unit["resources"]["aws_lambda_function.this"]["arguments"].as_array().unwrap();
    let after: Value = arguments.iter().map(|it| it["after"].clone()).collect();
    assert_eq!(after, json!(["second-stage", "(sensitive)", "(sensitive)", 20]));
    assert_eq!(actions(unit).as_object().unwrap().len(), 3);
}

#[test]
fn a_variable_that_is_only_encoded_into_a_secret_is_one_too() {
    let text = r#"
        variable "word" { default = "first-word" }
        resource "aws_db_instance" "this" { password = base64encode(var.word) }
        resource "aws_lambda_function" "this" { description = var.word }"#;
    let shown = diff(&[("main.tf", text)], &[("main.tf", "first-", "second-")]).to_string();
    assert!(!shown.contains("-word") && shown.contains("description"), "{shown}");
    let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", text)]), Setup::default());
    assert!(!engine.call(r#"{"operation": "plan"}"#).unwrap().contains("-word"));
}

#[test]
fn keys_that_are_named_like_secrets_are_masked_under_a_schema_too() {
    let text = r#"
        resource "aws_lambda_function" "this" {
          environment { variables = { DB_PASSWORD = "old-hunter1", LEVEL = "old-level", TOKEN = "arn:old-place" } }
        }
        resource "kubernetes_manifest" "this" { manifest = { kind = "Secret", stringData = { a = "old-hunter2" } } }
        resource "helm_release" "this" { set = [{ name = "db.password", value = "old-hunter3" }] }
        resource "aws_ecs_task_definition" "this" {
          container_definitions = jsonencode([{ image = "old-image", environment = [{ name = "API_KEY", value = "old-hunter4" }] }])
        }"#;
    let shown = diff(&[("main.tf", text)], &[("main.tf", "old-", "new-")]).to_string();
    assert!(!shown.contains("hunter"), "{shown}");
    assert!(["new-level", "new-place", "new-image"].iter().all(|it| shown.contains(it)), "{shown}");
    let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", text)]), Setup::default());
    for operation in ["resources", "plan"] {
        let shown = engine.call(&json!({ "operation": operation }).to_string()).unwrap();
        assert!(!shown.contains("hunter") && shown.contains("old-image"), "{shown}");
    }
}

#[test]
fn a_masked_text_does_not_read_as_the_unknown_in_it() {
    let text = r#"
        variable "word" {
          default   = "first"
          sensitive = true
        }
        resource "aws_vpc" "a" {}
        resource "aws_sqs_queue" "a" { name = "${var.word}-${aws_vpc.a.id}" }"#;
    let report = diff(&[("main.tf", text)], &[("main.tf", "first", "second")])["report"]["text"].to_string();
    assert!(report.contains("name: (sensitive) → (sensitive)"), "{report}");
}

#[test]
fn secrets_in_yaml_are_masked_with_their_variables() {
    let text = r#"
        variable "word" { default = "old-hunter1" }
        resource "terraform_data" "zone" {}
        resource "helm_release" "this" {
          name   = "db"
          chart  = "postgresql"
          values = [
            yamlencode({ auth = { password = var.word } }),
            "image: old-image\n", "pin: hunter\n",
            "env:\n- name: API_TOKEN\n  value: old-hunter2\n",
            "zone: ${terraform_data.zone.id}\npassword: old-hunter3\n",
          ]
        }"#;
    let shown = diff(&[("main.tf", text)], &[("main.tf", "old-", "new-")]).to_string();
    assert!(!shown.contains("hunter") && shown.contains("new-image"), "{shown}");
    let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", text)]), Setup::default());
    for operation in ["plan", "resources"] {
        let shown = engine.call(&format!(r#"{{"operation": "{operation}"}}"#)).unwrap();
        assert!(!shown.contains("hunter") && shown.contains("old-image"), "{shown}");
    }
}

#[test]
fn secrets_in_documents_providers_and_sources_are_masked_with_their_variables() {
    let text = r#"
        variable "j" { default = "old-hunter1" }
        variable "app" { default = "old-hunter2" }
        provider "github" { token = var.app }
        resource "aws_ecs_task_definition" "this" {
          container_definitions = jsonencode([{ environment = [{ Name = "DB_PASSWORD", Value = var.j }] }])
        }
        resource "aws_lambda_function" "this" {
          environment { variables = { "Jwt:Secret" = "old-hunter3" } }
        }
        resource "acme_manifest" "this" { body = { kind = "Secret", stringData = { a = "old-hunter4" } } }"#;
    let shown = diff(&[("main.tf", text)], &[("main.tf", "old-", "new-")]).to_string();
    assert!(!shown.contains("hunter") && shown.contains("Jwt:Secret"), "{shown}");
    let text = format!("{text}\nmodule \"m\" {{ source = \"https://example.test/m.zip?token=hunter5\" }}");
    let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", text)]), Setup::default());
    let shown = engine.call(r#"{"operation": "plan"}"#).unwrap();
    assert!(!shown.contains("hunter") && shown.contains("module_calls"), "{shown}");
}

/// The answers of `plan`, and of `diff` after each `old-` in the root module has become `new-`.
fn answers(files: &[(&str, &str)]) -> [String; 2] {
    let mut engine = Engine::new(MemoryVfs::from_iter(files.iter().copied()), Setup::default());
    [engine.call(r#"{"operation": "plan"}"#).unwrap(), diff(files, &[("main.tf", "old-", "new-")]).to_string()]
}

#[test]
fn what_a_child_module_turns_into_a_secret_is_masked() {
    let root = r#"
        variable "size" { default = "old-large" }
        locals { word = "old-hunter1" }
        module "db" {
          source = "./db"
          size   = var.size
          a      = "old-hunter2"
          b      = local.word
          c      = "old-hunter3"
        }
        resource "terraform_data" "copy" { input = local.word }"#;
    let child = r#"
        variable "size" {}
        variable "a" {}
        variable "b" {}
        variable "c" {}
        variable "d" { default = "old-hunter4" }
        locals { encoded = base64encode(var.a) }
        resource "aws_db_instance" "a" {
          instance_class = var.size
          password       = local.encoded
        }
        resource "aws_db_instance" "b" { password = md5(var.b) }
        resource "aws_db_instance" "c" { password = md5("${var.c}${var.d}") }"#;
    for shown in answers(&[("main.tf", root), ("db/main.tf", child)]) {
        assert!(!shown.contains("hunter") && shown.contains("old-large"), "{shown}");
    }
}

#[test]
fn a_secret_for_a_block_with_no_instance_is_masked() {
    let root = r#"
        variable "size" { default = "old-large" }
        variable "a" { default = "old-hunter1" }
        variable "b" { default = "old-hunter2" }
        variable "c" { default = "old-hunter3" }
        variable "d" { default = [{ word = "old-hunter4" }] }
        variable "e" { default = { one = "old-hunter5" } }
        resource "aws_db_instance" "a" {
          count          = 0
          instance_class = var.size
          password       = var.a
        }
        module "outer" {
          source = "./outer"
          count  = 0
          b      = var.b
        }
        resource "aws_lambda_function" "c" {
          count = 0
          environment { variables = { DB_PASSWORD = trimspace(var.c) } }
        }
        resource "aws_mq_broker" "d" {
          count = 0
          dynamic "user" {
            for_each = var.d
            content { password = user.value.word }
          }
        }
        resource "aws_db_instance" "e" {
          for_each = { for name, word in var.e : name => word if false }
          password = each.value
        }"#;
    let outer = "variable \"b\" {}\nmodule \"inner\" {\n source = \"../inner\"\n x = var.b\n}";
    let inner = "variable \"x\" {}\nresource \"aws_db_instance\" \"b\" { password = upper(var.x) }";
    for shown in answers(&[("main.tf", root), ("outer/main.tf", outer), ("inner/main.tf", inner)]) {
        assert!(!shown.contains("hunter") && shown.contains("old-large"), "{shown}");
    }
}

#[test]
fn a_yaml_text_with_a_secret_is_masked_whole() {
    for yaml in [
        r"password: x\ntls:\n  key: old-hunter\nversion: 1.10\n",
        r"config: |\n  api_token: old-hunter\n",
        r"secrets:\n  db: old-hunter\n",
        r"apiKeys:\n- old-hunter\n",
        r"a: 1\n---\npassword: old-hunter\n",
        r"size: 1\n# password: old-hunter\n",
    ] {
        let text = format!(
            r#"resource "helm_release" "a" {{ values = ["{yaml}", "image: old-image\n"] }}
            resource "aws_ecs_task_definition" "b" {{ container_definitions = jsonencode([{{ file = "{yaml}" }}]) }}"#
        );
        for shown in answers(&[("main.tf", &text)]) {
            assert!(
                !shown.contains("hunter") && !shown.contains("version: 1.1") && shown.contains("old-image"),
                "{shown}"
            );
        }
    }
}

#[test]
fn all_below_a_key_that_is_named_like_a_secret_is_masked() {
    let text = r#"
        resource "kubernetes_manifest" "a" {
          manifest = { spec = { credentials = { db = ["old-hunter1"] }, secretRef = { name = "old-place" } } }
        }
        resource "aws_ecs_task_definition" "b" {
          container_definitions = jsonencode([{ apiKeys = ["old-hunter2"], secrets = [{ name = "DB", valueFrom = "old-path" }] }])
        }"#;
    for shown in answers(&[("main.tf", text)]) {
        assert!(!shown.contains("hunter") && shown.contains("old-place") && shown.contains("old-path"), "{shown}");
    }
}

#[test]
fn a_bump_shows_its_source_without_credentials() {
    for source in
        ["git::https://u:hunter@h.test/r?", "git::https://u:12/hunter@h.test/r?", "https://h.test/r?token=hunter&"]
    {
        for (file, block) in [("main.tf", "module \"m\""), ("terragrunt.hcl", "terraform")] {
            let text = format!("{block} {{ source = \"{source}ref=v1\" }}");
            let shown = diff(&[(file, &text)], &[(file, "v1", "v2")]).to_string();
            assert!(!shown.contains("hunter") && shown.contains("ref=v1") && shown.contains("ref=v2"), "{shown}");
        }
    }
}

#[test]
fn the_public_namesake_of_a_provider_tells_what_is_sensitive() {
    for source in ["tf.corp.example/hashicorp/aws", "tf.corp.example/platform/aws"] {
        let text = format!(
            r#"terraform {{
              required_providers {{ aws = {{ source = "{source}" }} }}
            }}
            variable "word" {{ default = "old-hunter1" }}
            resource "aws_ssm_parameter" "a" {{
              type        = "SecureString"
              description = "old-note"
              value       = var.word
            }}
            resource "aws_iot_certificate" "b" {{ ca_pem = "old-hunter2" }}
            resource "terraform_data" "copy" {{ input = var.word }}"#
        );
        let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", text.as_str())]), Setup::default());
        let listed = engine.call(r#"{"operation": "resources"}"#).unwrap();
        for shown in answers(&[("main.tf", &text)]).into_iter().chain([listed]) {
            assert!(!shown.contains("hunter") && shown.contains("old-note") && !shown.contains("6.46"), "{shown}");
        }
    }
}

#[test]
fn a_secret_of_either_version_is_masked_in_both() {
    let plain =
        "variable \"x\" { default = \"hunter-one\" }\nresource \"terraform_data\" \"copy\" { input = upper(var.x) }";
    let used = format!("{plain}\nmodule \"m\" {{\n source = \"./m\"\n x = var.x\n}}");
    let (rotated, child) = (
        used.replace("-one", "-two"),
        "variable \"x\" {}\nresource \"aws_db_instance\" \"a\" { password = md5(var.x) }",
    );
    let files = [("main.tf", used.as_str()), ("m/main.tf", child)];
    let listed =
        Engine::new(MemoryVfs::from_iter(files), Setup::default()).call(r#"{"operation": "resources"}"#).unwrap();
    assert!(!listed.contains("HUNTER") && listed.contains("terraform_data.copy"), "{listed}");
    for (old, new) in [(&*used, "locals {}"), (&used, plain), (plain, &used), (&used, &rotated), (plain, &rotated)] {
        let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", new), ("m/main.tf", child)]), Setup::default());
        for operation in ["diff", "plan"] {
            let request = json!({ "operation": operation, "before_files": { "main.tf": old, "m/main.tf": child } });
            let shown = engine.call(&request.to_string()).unwrap();
            assert!(!shown.to_lowercase().contains("hunter") && shown.contains("aws_db_instance"), "{shown}");
        }
    }
}

#[test]
fn a_constant_that_feeds_a_secret_is_left_out_of_the_configuration() {
    let root = r#"
        module "m" {
          source   = "./m"
          for_each = { a = "old-hunter1" }
          x        = each.value
        }
        resource "aws_db_instance" "b" {
          for_each = { a = { word = "old-hunter2" } }
          password = md5("${each.value.word}${module.m["a"].word}")
        }
        resource "terraform_data" "c" { for_each = { a = "old-plain" } }"#;
    let child = r#"
        variable "x" {}
        output "word" { value = "old-hunter3" }
        resource "aws_db_instance" "a" { password = base64encode(var.x) }"#;
    let [plan, _] = answers(&[("main.tf", root), ("m/main.tf", child)]);
    assert!(!plan.contains("hunter") && plan.contains("old-plain"), "{plan}");
}

#[test]
fn a_variable_in_the_path_of_a_secret_is_none() {
    let text = r#"
        variable "stage" { default = "old-stage" }
        variable "size" { default = "old-large" }
        resource "aws_lambda_function" "a" {
          environment { variables = { SECRET_ID = "${var.stage}/db", TOKEN_URL = format("https://%s.test", var.stage) } }
        }
        resource "aws_lambda_function" "d" {
          environment { variables = { DB_PASSWORD_PARAM = "/${var.stage}/db", OBJECT_KEY = "${var.stage}/a.zip" } }
        }
        resource "aws_ssm_parameter" "b" {
          count = 0
          type  = "String"
          value = var.size
        }
        resource "aws_s3_bucket" "c" { bucket = "logs-${var.stage}" }"#;
    let unit = module(text, "old-", "new-");
    assert_eq!(unit["resources"]["aws_s3_bucket.c"]["arguments"][0]["after"], "logs-new-stage");
    assert_eq!([&unit["variables"]["stage"]["after"], &unit["variables"]["size"]["after"]], ["new-stage", "new-large"]);
}

#[test]
fn a_variable_with_text_around_it_is_a_secret_still() {
    for member in [
        r#"API_TOKEN = "Bearer ${var.a}""#,
        r#"API_TOKEN = format("token %s", var.a)"#,
        r#"BASIC_AUTH = base64encode("user:${var.a}")"#,
        r#"WEBHOOK_URL = "https://hooks.test/${var.a}""#,
    ] {
        let text = format!(
            "variable \"a\" {{ default = \"old-hunter2\" }}\n\
             resource \"aws_lambda_function\" \"a\" {{\n environment {{ variables = {{ {member} }} }}\n}}"
        );
        let unit = module(&text, "old-", "new-").to_string();
        assert!(unit.contains("(sensitive)") && !unit.contains("hunter"), "{unit}");
    }
}

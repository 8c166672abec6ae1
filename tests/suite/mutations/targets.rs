//! What must hold for any input. Each function takes plain bytes, so that a fuzzer can drive it too.

use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

/// The value of the environment variable `TOKEN`.
const TOKEN: &str = "hunter2-of-the-environment";

/// The limits are low, so that an input that is still slow shows work that no limit counts.
fn engine<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Engine {
    let mut setup = Setup::new("/");
    (setup.repo_root, setup.threads) = (Some("/".to_owned()), Some(1));
    (setup.limits.steps, setup.limits.value_size, setup.limits.instances) = (50_000, 1 << 20, 200);
    (setup.limits.nesting, setup.limits.number_digits) = (32, 400);
    setup.env.insert("TOKEN".to_owned(), TOKEN.to_owned());
    Engine::new(files.into_iter().collect::<MemoryVfs>(), setup)
}

fn ask(engine: &mut Engine, request: Value) -> String {
    engine.call(&request.to_string()).expect("a well-formed request is answered")
}

fn render(files: &[(&str, &[u8])]) -> String {
    ask(&mut engine(files.iter().copied()), json!({ "operation": "render" }))
}

/// Any bytes in each kind of file get an answer, and a byte order mark does not change it.
pub fn syntax(input: &[u8]) {
    let marked = ["\u{feff}".as_bytes(), input].concat();
    let is_json = input.trim_ascii_start().starts_with(b"{");
    let names = if is_json { ["terragrunt.hcl.json", "main.tf.json"] } else { ["terragrunt.hcl", "main.tf"] };
    for name in names {
        let answer = render(&[(name, input)]);
        // A file may read itself, mark and all.
        if !input.starts_with("\u{feff}".as_bytes()) && !String::from_utf8_lossy(input).contains("file") {
            assert_eq!(answer, render(&[(name, &marked)]), "a byte order mark changes the answer");
        }
    }
    let template = b"inputs = { text = templatefile(\"template\", { name = \"a\", items = [1, 2] }) }";
    render(&[("legacy/terraform.tfvars", input), ("unit/terragrunt.hcl", template), ("unit/template", input)]);
}

/// The files of a text in which a line `--- PATH` starts each, unless one is also a folder.
fn tree(text: &str) -> Option<Vec<(&str, &[u8])>> {
    let files = text.split("\n--- ").filter_map(|file| file.split_once('\n'));
    let mut files: Vec<(&str, &[u8])> = files.map(|(path, text)| (path, text.as_bytes())).collect();
    files.retain(|(path, _)| path.split('/').all(|name| !matches!(name, "" | "." | "..")));
    let is_folder = |path: &str| files.iter().any(|(other, _)| other.starts_with(&format!("{path}/")));
    (!files.iter().any(|(path, _)| is_folder(path))).then_some(files)
}

/// The input is a tree, in which a line `--- PATH` starts each file.
///
/// An engine that was given the files one by one agrees with a new one, and no posted finding quotes the environment.
pub fn evaluator(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some(files) = tree(&text) else { return };
    let check = json!({ "operation": "check", "mask_environment": true });
    let Some(((last_path, last_text), earlier)) = files.split_last() else { return };
    let (mut whole, mut edited) = (engine(files.iter().copied()), engine(earlier.iter().copied()));
    ask(&mut edited, check.clone());
    edited.set_file(last_path, *last_text);

    let findings = ask(&mut whole, check.clone());
    assert_eq!(findings, ask(&mut edited, check), "an edit gives other findings than a new engine");
    assert!(text.contains(TOKEN) || !findings.contains(TOKEN), "the environment shows in {findings}");
    ask(&mut whole, json!({ "operation": "render" }));
}

/// The input is a line with a function's name, a line with its later arguments as a JSON array, and its first argument.
///
/// The call is answered in both dialects, and no answer shows a first argument that is sensitive.
pub fn functions(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let [name, later, first] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    if name.is_empty() || name == "nonsensitive" || !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return;
    }
    let call = |first: &str| format!("{name}({first}, jsondecode(file(\"later\"))...)");
    let plain = call("file(\"first\")");
    let secret = call("sensitive(\"${file(\"first\")}${get_env(\"TOKEN\")}\")");
    let unit =
        format!("inputs = {{ json = jsonencode({plain}), yaml = yamlencode({plain}) }}\nlocals {{ a = {secret} }}");
    let module = format!("output \"result\" {{ value = {plain} }}");
    for (path, config) in [("terragrunt.hcl", unit), ("main.tf", module)] {
        let answer = render(&[(path, config.as_bytes()), ("first", first.as_bytes()), ("later", later.as_bytes())]);
        assert!(text.contains(TOKEN) || !answer.contains(TOKEN), "a sensitive argument shows in {answer}");
    }
}

const PLAN: &str = include_str!("../../cases/mutations/plan.json");
const RULES: &str = include_str!("../../cases/mutations/rules.hcl");
const MODULE: &str = include_str!("../../cases/mutations/module.tf");

fn ignore(plan: &str, rules: &str) -> Value {
    let mut engine = engine([("main.tf", MODULE.as_bytes())]);
    let answer = ask(&mut engine, json!({ "operation": "ignore", "plan": plan, "rules": rules }));
    serde_json::from_str(&answer).unwrap_or(Value::Null)
}

/// Any rules can be applied to a plan. None hides a create, and none shows what the plan marks as sensitive.
pub fn rules(input: &[u8]) {
    let rules = String::from_utf8_lossy(input);
    let answer = ignore(PLAN, &rules);
    let action = &answer["resources"]["aws_vpc.new"]["action"];
    assert!(action.is_null() || action == "create", "a create became {action}");
    assert!(rules.contains("hunter2") || !answer.to_string().contains("hunter2"), "a secret shows in {answer}");
}

/// Any plan is answered, and without rules no change in it is ignored.
pub fn plans(input: &[u8]) {
    let plan = String::from_utf8_lossy(input);
    ignore(&plan, RULES);
    for (address, resource) in ignore(&plan, "")["resources"].as_object().into_iter().flatten() {
        assert_eq!(resource["ignored"], json!([]), "something is ignored in {address}");
    }
}

/// Any text can be compared as a snapshot. A tree, in the form of [`evaluator`], shows no environment in its own.
pub fn snapshots(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let diff = |snapshot: &str| json!({ "operation": "diff", "before_snapshot": snapshot, "all": true });
    let Some(files) = tree(&text).filter(|_| text.starts_with("\n--- ")) else {
        ask(&mut engine([("main.tf", MODULE.as_bytes())]), diff(&text));
        return;
    };
    let mut engine = engine(files);
    let taken = ask(&mut engine, json!({ "operation": "snapshot" }));
    let taken: Value = serde_json::from_str(&taken).expect("an answer is JSON");
    let snapshot = taken["snapshot"].as_str().expect("the text of a snapshot");
    let answer = ask(&mut engine, diff(snapshot));
    assert!(text.contains(TOKEN) || !(snapshot.contains(TOKEN) || answer.contains(TOKEN)), "the environment shows");
}

/// The input starts with a request. It is answered or refused, and the engine goes on working.
pub fn requests(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let end = if values.next().is_some_and(|first| first.is_ok()) { values.byte_offset() } else { text.len() };
    let unit = b"terraform { source = \"../module\" }\nlocals { size = 2 }\ninputs = { size = local.size }\n";
    let mut engine = engine([("app/terragrunt.hcl", &unit[..]), ("module/main.tf", MODULE.as_bytes())]);
    if let Ok(answer) = engine.call(&text[..end]) {
        assert!(answer.contains("\"diagnostics\":["), "an answer has no diagnostics: {answer}");
    }
    ask(&mut engine, json!({ "operation": "check" }));
}

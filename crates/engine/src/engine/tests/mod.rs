//! What the operations of one engine share.

mod precedents;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::api::{CheckRequest, DiffRequest, SnapshotRequest, TriggersRequest, VarsRequest};
use crate::{Engine, Host, MemoryVfs, Setup};

const UNITS: usize = 20;

const ROOT: &str = r#"
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "state", key = "${path_relative_to_include()}/tfstate", region = "eu-west-1" }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \"aws\" { region = \"eu-west-1\" }"
}
"#;

const SEALED: &str = r#"
variable "name" {}
resource "aws_sqs_queue" "this" { name = var.name }
resource "terraform_data" "this" { triggers_replace = var.name }
"#;

const READING: &str = r#"
resource "aws_s3_object" "values" {
  source = "values.yaml"
  etag   = filemd5("${path.module}/values.yaml")
  provisioner "local-exec" { command = "echo ${var.name}" }
}
"#;

fn unit(name: &str) -> String {
    let head = "include {\n path = find_in_parent_folders(\"root.hcl\")\n}\nterraform {\n source = \"../../module\"\n}";
    format!("{head}\ninputs = {{ name = \"{name}\" }}\n")
}

fn files(module: &str) -> MemoryVfs {
    let mut files = MemoryVfs::from_iter([("root.hcl", ROOT), ("module/main.tf", module), ("module/values.yaml", "a")]);
    (0..UNITS).for_each(|it| files.insert(&format!("live/{it}/terragrunt.hcl"), unit(&it.to_string())));
    files
}

fn engine(module: &str) -> Engine {
    Engine::new(files(module), Setup::default())
}

/// Counts the evaluations of modules by `engine` and by all that it makes, as long as they start from its caches.
fn counter(engine: &Engine) -> impl Fn() -> usize + use<> {
    let count = engine.read_state().caches.terraform.evaluations.clone();
    move || count.swap(0, Ordering::Relaxed)
}

fn ask_all(engine: &Engine) -> impl PartialEq + std::fmt::Debug + Send + use<> {
    (
        engine.check(&CheckRequest::default()),
        engine.triggers(&TriggersRequest::default()),
        engine.vars(&VarsRequest::default()),
        engine.snapshot(&SnapshotRequest::default()),
    )
}

#[test]
fn a_module_is_evaluated_once_for_four_operations() {
    let (kept, mut unkept) = (engine(&[SEALED, READING].concat()), engine(&[SEALED, READING].concat()));
    unkept.set_module_cache(0);
    let (of_kept, of_unkept) = (counter(&kept), counter(&unkept));
    assert_eq!(ask_all(&kept), ask_all(&unkept));
    assert_eq!((of_kept(), of_unkept()), (UNITS, 3 * UNITS));
    ask_all(&kept);
    assert_eq!(of_kept(), 0);
}

#[test]
fn a_module_that_asks_where_it_is_does_not_serve_at_the_fixed_path() {
    let module = "resource \"terraform_data\" \"a\" { triggers_replace = abspath(path.module) }";
    let (checked, request) = (engine(module), TriggersRequest::default());
    checked.check(&CheckRequest::default());
    assert_eq!(checked.triggers(&request), engine(module).triggers(&request));
}

#[test]
fn a_diff_evaluates_what_the_change_may_reach() {
    // Both sides are evaluated to be compared, and again to be planned.
    const OF_A_CHANGED_UNIT: usize = 4;
    for (module, of_others) in [(SEALED.to_owned(), 0), ([SEALED, READING].concat(), UNITS - 1)] {
        let (old, mut new) = (engine(&module), engine(&module));
        let evaluations = counter(&new);
        new.set_file("live/1/terragrunt.hcl", unit("first"));
        assert_eq!(new.diff_against(&old, &DiffRequest::default()).affected, ["live/1"]);
        assert_eq!(evaluations(), OF_A_CHANGED_UNIT + of_others);
        new.set_file("live/1/terragrunt.hcl", unit("second"));
        assert_eq!(new.diff_against(&old, &DiffRequest::default()).affected, ["live/1"]);
        assert_eq!(evaluations(), OF_A_CHANGED_UNIT);
    }
}

#[test]
fn an_edit_to_the_attributes_of_git_leaves_nothing_to_share() {
    let (old, mut new) = (engine(SEALED), engine(SEALED));
    let evaluations = counter(&new);
    new.set_file(".gitattributes", "* eol=crlf");
    assert!(new.diff_against(&old, &DiffRequest::default()).affected.is_empty());
    assert_eq!(evaluations(), UNITS);
}

#[test]
fn threads_that_ask_at_once_get_the_answers_of_one() {
    let (mut shared, mut alone, old) = (engine(SEALED), engine(SEALED), engine(SEALED));
    for round in 0..4 {
        for engine in [&mut shared, &mut alone] {
            engine.set_file("live/2/terragrunt.hcl", unit(&format!("round-{round}")));
        }
        let ask_all = |engine: &Engine| (engine.diff_against(&old, &DiffRequest::default()), ask_all(engine));
        let expected = ask_all(&alone);
        std::thread::scope(|scope| {
            let askers: Vec<_> = (0..6).map(|_| scope.spawn(|| ask_all(&shared))).collect();
            askers.into_iter().for_each(|asker| assert_eq!(asker.join().unwrap(), expected));
        });
    }
}

/// Cancels once it has been asked so many times.
#[derive(Clone)]
struct Impatient(Arc<AtomicUsize>);

impl Host for Impatient {
    fn is_cancelled(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn a_cancelled_answer_keeps_what_is_finished_and_nothing_else() {
    let (expected, mut repeats) = (ask_all(&engine(SEALED)), Vec::new());
    for patience in (0..).step_by(3) {
        let (host, mut setup) = (Impatient(Arc::new(patience.into())), Setup::default());
        setup.threads = Some(1);
        let engine = Engine::with_host(files(SEALED), host.clone(), setup);
        let evaluations = counter(&engine);
        ask_all(&engine);
        if host.0.swap(usize::MAX, Ordering::Relaxed) > 0 {
            break;
        }
        evaluations();
        assert_eq!(ask_all(&engine), expected, "cancelled at question {patience}");
        repeats.push(evaluations());
    }
    assert!(repeats.iter().any(|count| (1..2 * UNITS).contains(count)), "{repeats:?}");
    assert_eq!(repeats.last(), Some(&0));
}

#[test]
fn a_cancelled_diff_says_so_or_is_whole() {
    let (host, old, request) = (Impatient(Arc::new(usize::MAX.into())), engine(SEALED), DiffRequest::default());
    let mut new = Engine::with_host(files(SEALED), host.clone(), Setup::default());
    new.set_file("module/main.tf", SEALED.replace("name = var.name", "name = upper(\"x${var.name}\")"));
    let whole = new.diff_against(&old, &request);
    assert_eq!(whole.affected.len(), UNITS);
    for patience in [0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, usize::MAX] {
        host.0.store(patience, Ordering::Relaxed);
        let answer = new.diff_against(&old, &request);
        let is_cancelled = answer.diagnostics.iter().any(|it| it.code == "cancelled");
        assert!(if is_cancelled { patience < usize::MAX } else { answer == whole && patience > 0 }, "{patience}");
    }
}

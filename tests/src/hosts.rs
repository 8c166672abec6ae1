//! The cases of `tests/cases/hosts`, whose README describes them, with the Rust API's answers.

use std::fs;
use std::path::Path;

use gruntle::Engine;
use gruntle_fs::DiskVfs;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// One case, answered.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostCase {
    /// Its file's name, without `.json`.
    #[serde(skip)]
    pub name: String,
    /// The evaluated folder, made absolute.
    pub dir: String,
    /// The whole setup.
    #[serde(default)]
    pub setup: Map<String, Value>,
    /// In the order in which they are sent.
    pub requests: Vec<Box<RawValue>>,
    /// Arguments that make the command line print the last answer.
    pub cli: Option<Vec<String>>,
    /// One for each request.
    #[serde(skip)]
    pub answers: Vec<String>,
}

/// Every case.
pub fn host_cases() -> Vec<HostCase> {
    let entries = fs::read_dir(crate::repository().join("tests/cases/hosts")).expect("the folder of cases");
    let paths = entries.map(|entry| entry.expect("an entry").path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .map(|path| answer(&path))
        .collect()
}

fn answer(path: &Path) -> HostCase {
    let case = serde_json::from_slice(&fs::read(path).expect("a readable case"));
    let mut case: HostCase = case.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    case.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();

    let located = gruntle_fs::locate(&crate::repository().join(&case.dir)).expect("the case's folder");
    case.dir = located.dir;
    case.setup.extend(["dir", "root"].map(|key| (key.to_owned(), case.dir.clone().into())));
    case.setup.insert("repo_root".to_owned(), located.repo_root.into());

    let setup = serde_json::from_str(&Value::Object(case.setup.clone()).to_string()).expect("a valid setup");
    let mut engine = Engine::new(DiskVfs, setup);
    for request in &case.requests {
        case.answers.push(engine.call(request.get()).unwrap_or_else(|error| panic!("{}: {error}", case.name)));
    }
    case
}

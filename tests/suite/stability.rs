//! What programs rely on stays: every name in `tests/cases/promised.txt`, and the signatures of the Rust API.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use gruntle::api::{CodesRequest, DiffAnswer, DiffRequest, RequestError};
use gruntle::{DirEntry, Engine, FileKind, Host, HostError, MemoryVfs, Setup, Value, Vfs};
use gruntle_fs::{DiskVfs, GitVfs};
use gruntle_tests::{gruntle, repository};
use serde_json::Value as Json;

/// A field's type, without its description.
fn shape(schema: &Json) -> String {
    let inner = ["items", "additionalProperties"].iter().filter_map(|key| schema.get(key).filter(|it| it.is_object()));
    let inner: Vec<String> = inner.chain(schema["anyOf"].as_array().into_iter().flatten()).map(shape).collect();
    let own = schema.get("$ref").or(schema.get("type")).map(Json::to_string).unwrap_or_default();
    let own = own.replace("#/$defs/", "").replace('"', "");
    if inner.is_empty() { own } else { format!("{own}({})", inner.join("|")) }
}

/// The operations, fields and values of the JSON, which are also those of the types in Rust and in the bindings.
fn json_names() -> Vec<String> {
    let schema: Json = serde_json::from_slice(&fs::read(repository().join("docs/schema.json")).unwrap()).unwrap();
    let members = |object: &Json| object.as_object().cloned().unwrap_or_default();
    let mut names: Vec<_> = members(&schema["operations"]).keys().map(|name| format!("operation {name}")).collect();
    for (owner, ty) in members(&schema["$defs"]) {
        names.extend(members(&ty["properties"]).iter().map(|(name, it)| format!("field {owner}.{name} {}", shape(it))));
        let values = ty["oneOf"].as_array().into_iter().flatten();
        names.extend(values.map(|value| format!("value {owner} {}", value["const"].as_str().unwrap())));
    }
    names
}

/// The commands and their flags, as the completions for fish list them.
fn command_line_names() -> Vec<String> {
    let script = gruntle(&["completions", "fish"]).run().exits(0).stdout;
    let word_after = |line: &str, marker| Some(line.split_once(marker)?.1.split([' ', '"', ';']).next()?.to_owned());
    let flags =
        script.lines().filter_map(|line| Some((word_after(line, "using_subcommand "), word_after(line, " -l ")?)));
    let (general, own): (Vec<_>, Vec<_>) = flags.partition(|(command, _)| command.is_none());
    let own = own.into_iter().filter(|(_, flag)| flag == "help" || general.iter().all(|(_, other)| other != flag));
    let name = |(command, flag): (Option<String>, _)| format!("flag {} --{flag}", command.as_deref().unwrap_or("*"));
    own.chain(general.iter().cloned()).map(name).collect()
}

fn c_names() -> Vec<String> {
    let header = fs::read_to_string(repository().join("crates/ffi/include/gruntle.h")).unwrap();
    let code: Vec<&str> = header.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*', '#'])).collect();
    let declarations = code.join(" ").replace("extern \"C\" {", "");
    let declarations = declarations.split_terminator(';').filter(|it| it.contains('('));
    declarations.map(|it| format!("c {}", it.split_whitespace().collect::<Vec<_>>().join(" "))).collect()
}

/// `GRUNTLE_RECORD=1` adds what is new to the list, and never removes anything.
#[test]
fn every_promised_name_is_still_there() {
    let codes = Engine::new(MemoryVfs::new(), Setup::default()).codes(&CodesRequest::default()).codes;
    let codes = codes.keys().map(|code| format!("code {code}")).collect();
    let present = BTreeSet::from_iter([json_names(), command_line_names(), c_names(), codes].concat());
    let list = repository().join("tests/cases/promised.txt");
    let promised: BTreeSet<String> = fs::read_to_string(&list).unwrap().lines().map(String::from).collect();

    let gone: Vec<_> = promised.difference(&present).collect();
    assert!(gone.is_empty(), "programs written against a release need these: {gone:#?}");
    if env::var_os("GRUNTLE_RECORD").is_some() {
        return fs::write(list, present.iter().fold(String::new(), |text, name| text + name + "\n")).unwrap();
    }
    let new: Vec<_> = present.difference(&promised).collect();
    assert!(new.is_empty(), "if these are meant to stay for good, run this test with GRUNTLE_RECORD=1: {new:#?}");
}

/// It implements each method that the traits had when they were released, and no other.
struct Embedder;

impl Vfs for Embedder {
    fn read(&self, _: &str, _: u64) -> io::Result<Vec<u8>> {
        Ok(b"inputs = { list = [get_env(\"A\"), run_cmd(\"b\"), 3, true, null] }".into())
    }

    fn list(&self, _: &str) -> io::Result<Vec<DirEntry>> {
        Ok(vec![DirEntry::new("terragrunt.hcl", FileKind::File)])
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        if path == "/" { Ok(FileKind::Dir) } else { MemoryVfs::from_iter([("terragrunt.hcl", "")]).kind(path) }
    }

    fn read_link(&self, _: &str) -> io::Result<String> {
        Err(io::ErrorKind::InvalidInput.into())
    }
}

impl Host for Embedder {
    fn env(&self, name: &str) -> Option<String> {
        Some(name.to_lowercase())
    }

    fn outputs(&self, _: &str) -> Result<Option<Value>, HostError> {
        Ok(None)
    }

    fn call(&self, _: &str, args: &[Value], _: &str) -> Result<Option<Value>, HostError> {
        Ok(args.first().cloned())
    }

    fn source(&self, _: &str) -> Option<String> {
        None
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}

#[test]
fn a_program_that_names_every_rust_item_still_works() {
    let _: fn(&Path) -> io::Result<Setup> = gruntle_fs::locate;
    let _: fn(&Path) -> io::Result<String> = gruntle_fs::vfs_path;
    let _: fn(&Path, &str) -> io::Result<GitVfs> = GitVfs::open;
    let _: fn(DiskVfs, Setup) -> Engine = Engine::new;
    let _: fn(&mut MemoryVfs, &str, String) = MemoryVfs::insert;
    let _: [fn(&mut Engine, &str); 2] = [Engine::remove_file, Engine::reload];
    let _: fn(&mut Engine, &str, Vec<u8>) = Engine::set_file;
    let _: fn(&mut Engine, &str) -> Result<String, RequestError> = Engine::call;
    let _: fn(&Engine, &Engine, &DiffRequest) -> DiffAnswer = Engine::diff_against;

    let engine = Engine::with_host(Embedder, Embedder, Setup::new("/"));
    let answer = std::thread::spawn(|| { engine }.render(&Default::default())).join().unwrap();
    let (_, list) = answer.units["."].config.get("inputs").unwrap().entries().next().unwrap();
    let [a, b, number, flag, null] = list.as_slice().unwrap() else { panic!("{list}") };
    assert_eq!([a, b, number, flag], [&"a".into(), &String::from("b").into(), &3.into(), &true.into()]);
    assert_eq!((a.as_text(), number.as_i64(), flag.as_bool()), (Some("a"), Some(3), Some(true)));
    assert!(null.is_null() && !null.is_unknown() && list.is_wholly_known());
}

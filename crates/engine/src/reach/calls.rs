//! What a function would read if its arguments were known.

use super::{BlindSpot, BlindSpotCause, Kind, Reach, of_glob, possible_texts};
use crate::value::{Marks, OriginKind, Value};

/// Whether the function's first argument is a path, and its result is made from what is there.
pub(crate) fn reads_content(function: &str) -> bool {
    function.starts_with("file")
        || matches!(function, "read_terragrunt_config" | "read_tfvars_file" | "sops_decrypt_file" | "templatefile")
}

/// The blind spot of a call that an unknown keeps from reading. `place` gives the reach of a pattern as it is written.
pub(crate) fn of_call(function: &str, args: &[Value], place: &dyn Fn(&str, Kind) -> Vec<Reach>) -> Option<BlindSpot> {
    let names_path = || matches!(function, "find_in_parent_folders" | "mark_as_read" | "mark_glob_as_read");
    if !args.iter().any(Value::is_unknown) || !(reads_content(function) || names_path()) {
        return None;
    }
    let globs = |pattern: &Value| possible_texts(pattern).iter().map(|glob| of_glob(glob)).collect::<Vec<_>>();
    let paths: Vec<String> = match (function, args) {
        // Only the default is unknown, and the function goes on to read.
        ("find_in_parent_folders" | "read_terragrunt_config", [path, ..]) if !path.is_unknown() => return None,
        ("find_in_parent_folders", [name, ..]) => possible_texts(name).iter().map(|it| format!("*/{it}")).collect(),
        ("mark_as_read" | "mark_glob_as_read", [.., pattern]) => globs(pattern),
        ("fileset", [dir, pattern]) => {
            let below = |dir: String| globs(pattern).into_iter().map(move |glob| format!("{dir}/{glob}"));
            possible_texts(dir).into_iter().flat_map(below).collect()
        }
        (_, [path, ..]) if path.marks().has(Marks::CONFIDENTIAL | Marks::FOREIGN) => vec!["*".to_owned()],
        (_, [path, ..]) => possible_texts(path),
        (_, []) => return None,
    };
    // A path that a provider computes leads to what the run itself makes, and a default rarely leads far.
    let origins = args[0].origins();
    let is_near = origins.iter().all(|origin| origin.kind.is_from_provider() || origin.kind == OriginKind::Overridable);
    let kind = if function == "read_terragrunt_config" { Kind::Config } else { Kind::Named };
    let reach = paths.iter().flat_map(|path| match path.as_str() {
        "*" | "*/*" if is_near && !origins.is_empty() => {
            place("./*", kind).into_iter().map(Reach::sparing_units).collect()
        }
        path => place(path, kind),
    });
    Some(BlindSpot::new(BlindSpotCause::UnknownPath, function).reaching(reach))
}

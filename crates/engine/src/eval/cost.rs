//! Which of the costs apply to a function call, beyond those for the top level of its result.

pub(super) use crate::limits::cost::*;
use crate::value::Value;

/// Calls on less than this take about as long as any other expression.
pub(super) const TRIFLE: u64 = 512;

/// Functions that do not look inside the members of a collection, so that a loop over a large one stays cheap.
const SHALLOW: [&str; 10] =
    ["concat", "element", "keys", "length", "lookup", "merge", "nonsensitive", "sensitive", "slice", "values"];

/// Functions that look through their arguments quickly and copy none.
const SCANNING: [&str; 9] =
    ["coalesce", "coalescelist", "contains", "endswith", "index", "one", "startswith", "strcontains", "templatefile"];

/// Functions that take several times as long for a byte as the others.
const SLOW: [&str; 7] = ["length", "strrev", "substr", "title", "toset", "yamldecode", "yamlencode"];

fn size_of_all<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    values.into_iter().fold(0, |size, value| size.saturating_add(value.size()))
}

/// The steps for reading the arguments.
pub(super) fn of_arguments(function: &str, args: &[Value]) -> u64 {
    let size = size_of_all(args);
    let reading = |bytes| if SLOW.contains(&function) { parsing(bytes) } else { copying(bytes) };
    match args {
        _ if size < TRIFLE => 0,
        _ if SHALLOW.contains(&function) => {
            MEMBER * args.len() as u64 + reading(size_of_all(args.iter().filter(|arg| arg.as_str().is_some())))
        }
        // What is partly unknown is compared by its whole type, with each member.
        [list, wanted] if matches!(function, "contains" | "index") && !args.iter().all(Value::is_wholly_known) => {
            scanning(size.saturating_add(list.parts().saturating_mul(wanted.size())))
        }
        _ if SCANNING.contains(&function) => scanning(size),
        _ => reading(size),
    }
}

/// The steps for the part of a collection that the arguments do not account for.
pub(super) fn of_result(function: &str, args: &[Value], result: &Value) -> u64 {
    // The steps of a configuration are counted as it is evaluated.
    if result.size() < TRIFLE || result.as_str().is_some() || function == "read_terragrunt_config" {
        return 0;
    }
    copying(result.size().saturating_sub(size_of_all(args)))
}

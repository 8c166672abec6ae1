//! The built-in functions of Terragrunt and OpenTofu.
//!
//! Each family is a file of ordinary functions with a table on top. [`call`] does what they all need.

mod call;
mod charsets;
mod context;
mod conversions;
mod csv;
mod digests;
mod encodings;
mod files;
mod format;
mod glob;
mod impure;
mod lists;
mod maps;
mod network;
mod numbers;
mod paths;
mod regex;
mod sets;
mod signature;
mod strings;
mod terragrunt_lists;
mod time;
mod timestamp;
mod versions;

mod yaml;

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use call::Function;
pub(crate) use context::{Context, Dialect, Hasher, Shared};
use foldhash::fast::FixedState;
pub(crate) use versions::{constraint_check, highest_match};
pub(crate) use yaml::from_yaml;

use crate::diagnostic::Result;
use crate::value::{OriginKind, Type, Unknown, Value};

const FAMILIES: &[&[Function]] = &[
    charsets::FUNCTIONS,
    conversions::FUNCTIONS,
    csv::FUNCTIONS,
    digests::FUNCTIONS,
    encodings::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    impure::FUNCTIONS,
    lists::FUNCTIONS,
    maps::FUNCTIONS,
    network::FUNCTIONS,
    numbers::FUNCTIONS,
    paths::FUNCTIONS,
    regex::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    terragrunt_lists::FUNCTIONS,
    time::FUNCTIONS,
    versions::FUNCTIONS,
    yaml::FUNCTIONS,
];

const ONLY_TOFU: &[Dialect] = &[Dialect::Tofu];
const ONLY_TERRAGRUNT: &[Dialect] = &[Dialect::Terragrunt];
const OLD_TABLE: &[Dialect] = &[Dialect::Terragrunt, Dialect::TerragruntTemplate];
/// Functions that Terragrunt adds to the old table, which is all that its templates see.
const NOT_IN_TEMPLATES: &[Dialect] = &[Dialect::Terragrunt, Dialect::Tofu];

fn table(dialect: Dialect) -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten().filter(move |function| function.is_in(dialect))
}

/// The function of this name. OpenTofu also has each under `core::`.
pub(crate) fn lookup(name: &str, dialect: Dialect) -> Option<&'static Function> {
    static BY_NAME: LazyLock<[HashMap<&str, &Function, FixedState>; 3]> = LazyLock::new(|| {
        let dialects = [Dialect::Terragrunt, Dialect::TerragruntTemplate, Dialect::Tofu];
        dialects.map(|dialect| table(dialect).map(|function| (function.name, function)).collect())
    });
    let name = if dialect == Dialect::Tofu { name.strip_prefix("core::").unwrap_or(name) } else { name };
    BY_NAME[dialect as usize].get(name).copied()
}

/// Whether this is a function whose result depends on nothing but its arguments.
pub(crate) fn is_pure(name: &str, dialect: Dialect) -> bool {
    let mut impure = [files::FUNCTIONS, impure::FUNCTIONS, paths::FUNCTIONS].into_iter().flatten();
    lookup(name, dialect)
        .is_some_and(|function| !function.name.starts_with("file") && !impure.any(|it| it.name == function.name))
}

pub(crate) fn names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    table(dialect).map(|function| function.name)
}

/// Whether `name` is like `provider::aws::arn_parse`, in a dialect that has such functions.
pub(crate) fn is_from_provider(name: &str, dialect: Dialect) -> bool {
    dialect == Dialect::Tofu && name.starts_with("provider::")
}

/// The host's answer to a call of a provider's function, or else an unknown.
pub(crate) fn call_provider(name: &str, cx: &mut dyn Context, args: &[Value]) -> Result<Value> {
    if !args.iter().all(Value::is_wholly_known) {
        return Ok(Value::derived(name, Type::Any, args));
    }
    let unknown = || Unknown::source(OriginKind::External, format!("{name}()"), Type::Any, args).into();
    Ok(cx.ask_host(name, args)?.unwrap_or_else(unknown).with_marks(call::deep_marks(args)))
}

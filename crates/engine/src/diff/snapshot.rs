//! The snapshot file: one version of a tree as JSON, with fingerprints in place of values.

use super::side::{Named, State};
use super::{Held, Side};
use crate::diagnostic::{Fault, Result, bail, codes, fault};
use crate::limits::Limits;
use crate::triggers::{Old, Print, Printer, Prior, Stored};
use crate::value::{Str, Value};

const FORMAT: &str = "gruntle-snapshot";
const VERSION: i64 = 1;

pub(crate) fn write_snapshot(sides: &[Side], printer: &Printer) -> String {
    let units = Value::object(sides.iter().map(|side| (side.path.as_str().into(), unit(side, printer))).collect());
    let key = printer.key_check().map_or(Value::NULL, Value::string);
    let document =
        Value::record([("format", FORMAT.into()), ("key", key), ("units", units), ("version", VERSION.into())]);
    serde_json::to_string_pretty(&document).unwrap_or_default() + "\n"
}

fn unit(side: &Side, printer: &Printer) -> Value {
    let print = |held: &Held| Value::string(held.print(printer));
    let named = |named: &Named| Value::object(named.iter().map(|(name, held)| (name.clone(), print(held))).collect());
    let resource = |stored: &Stored| {
        let argument = |(name, old): &(Str, Old)| (name.clone(), stored.print(printer, name, old).to_string().into());
        let arguments = Value::object(stored.arguments.iter().map(argument).collect());
        (stored.address.clone(), Value::record([("arguments", arguments), ("type", stored.kind.as_str().into())]))
    };
    let state = |State { text, held, is_known }: &State| {
        Value::record([("address", text.as_str().into()), ("fingerprint", print(held)), ("known", (*is_known).into())])
    };
    Value::record([
        ("complete", (!side.prior.is_partial).into()),
        ("files", named(&side.files)),
        ("identity", side.identity.as_ref().map_or(Value::NULL, print)),
        ("resources", Value::object(side.prior.objects.values().map(resource).collect())),
        ("settings", named(&side.settings)),
        ("state", side.state.as_ref().map_or(Value::NULL, state)),
        ("variables", named(&side.variables)),
    ])
}

pub(crate) fn read_snapshot(text: &str, printer: &Printer) -> Result<Vec<Side>> {
    // A snapshot is as large as its tree, so the limits on one file's values do not apply.
    let limits = Limits { object_keys: u32::MAX, value_size: u64::MAX, ..Limits::default() };
    let document = Value::from_json(text, &limits)
        .map_err(|cause| fault!(codes::INVALID_SNAPSHOT, "the snapshot is cut short or damaged: {}", cause.message))?;
    if document.get("format").and_then(Value::as_text) != Some(FORMAT) {
        bail!(codes::INVALID_SNAPSHOT, "this file is not a gruntle snapshot");
    }
    match document.get("version").and_then(Value::as_i64) {
        Some(VERSION) => {}
        Some(newer) if newer > VERSION => {
            bail!(
                codes::INVALID_SNAPSHOT,
                "the snapshot has format version {newer}, and this gruntle reads version {VERSION}"
            )
        }
        _ => return Err(damaged("version")),
    }
    match (document.get("key").and_then(Value::as_str), printer.key_check()) {
        (Some(_), None) => bail!(codes::INVALID_SNAPSHOT, "the snapshot was made with a key, and none is given"),
        (None, Some(_)) => bail!(codes::INVALID_SNAPSHOT, "a key is given, and the snapshot was made without one"),
        (Some(theirs), Some(ours)) if *theirs != ours => {
            bail!(codes::INVALID_SNAPSHOT, "the snapshot was made with another key")
        }
        _ => {}
    }
    let units = entries(&document, "units").ok_or_else(|| damaged("units"))?;
    units.iter().map(|(path, unit)| side(path, unit).ok_or_else(|| damaged(path))).collect()
}

fn damaged(part: &str) -> Fault {
    fault!(codes::INVALID_SNAPSHOT, "the snapshot is damaged at `{part}`")
}

fn entries<'a>(object: &'a Value, name: &str) -> Option<&'a [(Str, Value)]> {
    Some(object.get(name)?.as_map()?.entries())
}

fn side(path: &str, unit: &Value) -> Option<Side> {
    let held = |print: &Value| Some(Held::Print(print.as_str()?.clone()));
    let named = |name| {
        let mut named = Named::new();
        for (name, print) in entries(unit, name)? {
            named.insert(name.clone(), held(print)?);
        }
        Some(named)
    };
    let mut prior = Prior { is_partial: !unit.get("complete")?.as_bool()?, ..Prior::default() };
    for (address, resource) in entries(unit, "resources")? {
        let argument = |(name, print): &(Str, Value)| Some((name.clone(), Old::Print(Print::parse(print.as_text()?)?)));
        let arguments = entries(resource, "arguments")?.iter().map(argument).collect::<Option<_>>()?;
        let kind = resource.get("type")?.as_str()?.clone();
        prior.objects.insert(address.clone(), Stored { address: address.clone(), kind, arguments });
    }
    let state = match unit.get("state")? {
        none if none.is_null() => None,
        state => Some(State {
            text: state.get("address")?.as_text()?.to_owned(),
            held: held(state.get("fingerprint")?)?,
            is_known: state.get("known")?.as_bool()?,
        }),
    };
    let (variables, settings, files) = (named("variables")?, named("settings")?, named("files")?);
    Some(Side {
        path: path.to_owned(),
        state,
        identity: held(unit.get("identity")?),
        variables,
        settings,
        files,
        prior,
    })
}

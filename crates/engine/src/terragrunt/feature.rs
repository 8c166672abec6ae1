//! `feature` flags.
//!
//! With typed features, a file sees its own defaults over those of the files that it includes. Without, `render` shows
//! each file its own, and every other command first merges the defaults and feeds them back as command-line text, so
//! that all files see all flags, as strings unless they declare a bool.

use super::config::Named;
use crate::diagnostic::{Result, bail, codes};
use crate::reach::{BlindSpot, BlindSpotCause};
use crate::value::{OriginKind, Str, Type, Unknown, Value};
use crate::world::{Run, Setting};

/// The merged defaults as command-line text.
pub(super) fn fed_back(run: &mut Run, merged: &[Named]) -> Vec<(Str, Value)> {
    let as_text = |default: &Value| match default.as_str() {
        Some(_) => Ok(default.clone()),
        None if !default.is_wholly_known() => Ok(Value::derived("feature text", Type::String, [default])),
        None => {
            Ok(Value::string(default.unmarked().to_json()?).with_marks(default.deep_marks()).with_site(default.site()))
        }
    };
    merged.iter().filter_map(|flag| Some((flag.name.clone(), run.recover(as_text(flag.field("default")?))?))).collect()
}

/// The `feature` variable of a file that declares `own`.
pub(super) fn variable(run: &mut Run, own: &[Named], fed_back: &[(Str, Value)]) -> Option<Value> {
    let given = given(run);
    if own.is_empty() && fed_back.is_empty() && given.is_empty() {
        return Some(Value::object(Vec::new()));
    }
    let mut flags: Vec<(Str, Value)> =
        own.iter().filter_map(|flag| Some((flag.name.clone(), flag.fields.get("default")?.clone()))).collect();
    let declared = Value::object(flags.clone());
    let command_line = Value::object(fed_back.iter().cloned().chain(given.iter().cloned()).collect());
    for (name, text) in command_line.entries() {
        let value = match declared.get(name) {
            Some(default) if default.ty() == Type::Bool => {
                let parsed = parse_bool(name, text).map_err(|fault| fault.at(default.site()));
                run.recover(parsed).unwrap_or_else(Value::failed)
            }
            _ => text.clone(),
        };
        flags.push((name.into(), value));
    }
    for (name, value) in flags.iter_mut().filter(|(name, _)| given.iter().all(|(known, _)| known != name)) {
        let label = format!("feature.{name}");
        run.blind_spot(BlindSpot::new(BlindSpotCause::Flags, label.as_str()));
        if run.is_open {
            *value = Unknown::source(OriginKind::Overridable, label, Type::Any, &[]).not_null().into();
        }
    }
    let described = flags
        .into_iter()
        .map(|(name, value)| (name.clone(), Value::record([("name", Value::normal_string(name)), ("value", value)])));
    Some(Value::object(described.collect()))
}

/// The flags that the run is given, weakest first.
fn given(run: &Run) -> Vec<(Str, Value)> {
    let mut given = run.setting_pairs(Setting::Feature);
    given.extend(run.world.setup.features.iter().map(|(name, text)| (name.into(), text.as_str().into())));
    let described = run.environment.iter().flat_map(|environment| environment.features.entries());
    given.extend(described.map(|(name, text)| (name.into(), text.clone())));
    given
}

fn parse_bool(name: &str, text: &Value) -> Result<Value> {
    let value = match text.as_text() {
        Some("1" | "t" | "T" | "true" | "TRUE" | "True") => true.into(),
        Some("0" | "f" | "F" | "false" | "FALSE" | "False") => false.into(),
        Some(_) => bail!(codes::INVALID_VALUE, "the feature `{name}` is a bool here, but is given something else"),
        None => Value::derived("feature bool", Type::Bool, [text]),
    };
    Ok(value.standing_for(text))
}

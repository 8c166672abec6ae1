//! What becomes of inputs, locals and values when Terragrunt passes them through JSON.

use crate::diagnostic::{At, Span, codes, fault};
use crate::limits::cost;
use crate::value::{Data, MapKind, Marks, OriginKind, Type, Value};
use crate::world::Run;

/// Lists and sets become tuples and maps objects. Sensitivity is lost to the language, but we still mask the value.
pub(super) fn through_json(run: &mut Run, value: &Value) -> Value {
    pass(run, value, None)
}

fn pass(run: &mut Run, value: &Value, outer_site: Option<Span>) -> Value {
    if value.is_plain_json() && !value.deep_marks().has(Marks::SENSITIVE) {
        return value.clone();
    }
    let spent = run.spend(cost::JSON_VALUE + value.members().count() as u64).at(value.site());
    if run.recover(spent).is_none() {
        return Value::failed();
    }
    let site = value.site().or(outer_site);
    let plain = match value.data() {
        Data::Null(_) => Value::NULL,
        Data::Number(number) if number.is_infinite() => {
            run.report(fault!(codes::INVALID_VALUE, "Terragrunt cannot store an infinite number").at(site));
            Value::failed()
        }
        Data::Unknown(unknown) if unknown.origins().iter().all(|origin| origin.kind == OriginKind::NullConversion) => {
            if matches!(unknown.ty, Type::Any | Type::String) {
                run.report(
                    fault!(codes::NULL_BECOMES_EMPTY, "this converts a null, so Terragrunt makes it \"\"").at(site),
                );
                Value::string("")
            } else {
                let fault = fault!(
                    codes::INVALID_VALUE,
                    "this {} is computed from a converted null, which Terragrunt cannot store",
                    unknown.ty
                );
                run.report(fault.help("test for null before converting".to_owned()).at(site));
                Value::failed()
            }
        }
        Data::Seq(seq) => Value::tuple(seq.items().iter().map(|item| pass(run, item, site)).collect()),
        Data::Map(map) => Value::ordered(MapKind::Object, map.with_members(|item| pass(run, item, site))),
        _ => value.clone(),
    };
    plain.rebuilt_from(value).unseen()
}

//! The `type` of a variable, and the defaults of its optional attributes.

use super::constant;
use crate::diagnostic::{Anchor, At, Result, codes, fault};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Attr, Str, Type, Value};
use crate::world::Run;

/// The defaults that `optional()` gives, in the shape of the type. Parts that have none are left out.
#[derive(Debug, Default)]
pub(super) enum Defaults {
    #[default]
    None,
    Elements(Box<Defaults>),
    Tuple(Vec<Defaults>),
    Object(Vec<(Str, Option<Value>, Defaults)>),
}

impl Defaults {
    fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// `value` with each absent or null attribute filled in. It has yet to be converted.
    pub fn apply(&self, value: &Value) -> Value {
        let filled = match (self, value.as_slice(), value.as_map()) {
            (Self::Elements(each), Some(items), _) => Value::tuple(items.iter().map(|it| each.apply(it)).collect()),
            (Self::Elements(each), _, Some(map)) => Value::object(map.with_members(|it| each.apply(it))),
            (Self::Tuple(parts), Some(items), _) if parts.len() == items.len() => {
                Value::tuple(parts.iter().zip(items).map(|(part, item)| part.apply(item)).collect())
            }
            (Self::Object(attributes), _, Some(map)) => {
                let mut entries = map.entries().to_vec();
                for (name, default, inner) in attributes {
                    let chosen = map.get(name).filter(|given| !given.is_null()).or(default.as_ref());
                    entries.extend(chosen.map(|chosen| (name.clone(), inner.apply(chosen))));
                }
                Value::object(entries)
            }
            _ => return value.clone(),
        };
        filled.standing_for(value)
    }
}

/// Reads a type constraint. The quoted and bare forms of Terraform 0.11 are taken too.
pub(super) fn parse(run: &mut Run, anchor: Anchor, expr: &Expr) -> Result<(Type, Defaults)> {
    let expr = expr.reparsed(anchor, run.limits())?;
    match &expr.kind {
        ExprKind::Reference(name, steps) if name == "list" && steps.is_empty() => Ok(plain(Type::list(Type::Any))),
        ExprKind::Reference(name, steps) if name == "map" && steps.is_empty() => Ok(plain(Type::map(Type::Any))),
        _ => constraint(run, anchor, &expr),
    }
}

fn plain(ty: Type) -> (Type, Defaults) {
    (ty, Defaults::None)
}

fn constraint(run: &mut Run, anchor: Anchor, expr: &Expr) -> Result<(Type, Defaults)> {
    let invalid = || {
        fault!(codes::INVALID_BLOCK, "this is not a type")
            .help("write one such as `string`, `list(number)` or `object({ name = string })`".to_owned())
            .at(anchor.span(expr.range))
    };
    let (name, argument) = match &expr.kind {
        ExprKind::Wrapped(inner) => return constraint(run, anchor, inner),
        ExprKind::Reference(name, steps) if steps.is_empty() => (name, None),
        ExprKind::Call(call) if call.args.len() == 1 => (&call.name, call.args.first()),
        _ => return Err(invalid()),
    };
    let mut collection = |make: fn(Type) -> Type, element| {
        let (ty, defaults) = constraint(run, anchor, element)?;
        Ok((make(ty), if defaults.is_none() { defaults } else { Defaults::Elements(Box::new(defaults)) }))
    };
    match (name.as_str(), argument, argument.map(|argument| &argument.kind)) {
        ("string", None, _) => Ok(plain(Type::String)),
        ("number", None, _) => Ok(plain(Type::Number)),
        ("bool", None, _) => Ok(plain(Type::Bool)),
        ("any", None, _) => Ok(plain(Type::Any)),
        ("list", Some(element), _) => collection(Type::list, element),
        ("set", Some(element), _) => collection(Type::set, element),
        ("map", Some(element), _) => collection(Type::map, element),
        ("tuple", _, Some(ExprKind::Tuple(items))) => {
            let (types, parts): (Vec<_>, Vec<_>) =
                items.iter().map(|item| constraint(run, anchor, item)).collect::<Result<_>>()?;
            let defaults = if parts.iter().all(Defaults::is_none) { Defaults::None } else { Defaults::Tuple(parts) };
            Ok((Type::tuple(types), defaults))
        }
        ("object", _, Some(ExprKind::Object(items))) => {
            let (mut attributes, mut defaults) = (Vec::new(), Vec::new());
            for (key, written) in items {
                let (attribute, default, inner) =
                    attribute(run, anchor, key.as_literal_str().ok_or_else(invalid)?, written)?;
                if default.is_some() || !inner.is_none() {
                    defaults.push((attribute.name.clone(), default, inner));
                }
                attributes.push(attribute);
            }
            // Of two attributes with one name the last counts.
            attributes.reverse();
            attributes.sort_by(|a, b| a.name.cmp(&b.name));
            attributes.dedup_by(|a, b| a.name == b.name);
            let defaults = if defaults.is_empty() { Defaults::None } else { Defaults::Object(defaults) };
            Ok((Type::object_of(attributes), defaults))
        }
        _ => Err(invalid()),
    }
}

fn attribute(run: &mut Run, anchor: Anchor, name: &Str, expr: &Expr) -> Result<(Attr, Option<Value>, Defaults)> {
    let (optional, ty, default) = match &expr.kind {
        ExprKind::Call(call) if call.name == "optional" && matches!(call.args.len(), 1 | 2) => {
            (true, &call.args[0], call.args.get(1))
        }
        _ => (false, expr, None),
    };
    let (ty, inner) = constraint(run, anchor, ty)?;
    let default = default.map(|default| {
        let value = inner.apply(&constant::evaluate(run, anchor, default)?);
        let value = value.convert(&ty, run.limits()).at(anchor.span(default.range))?;
        Ok(run.bind(value, anchor.span(default.range)))
    });
    let default = default.transpose()?;
    Ok((Attr { name: name.clone(), ty, optional }, default, inner))
}

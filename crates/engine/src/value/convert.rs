//! Conversion of a value to a type or a constraint.

use super::{Attr, Data, Key, MapKind, Number, SeqKind, Type, Value, ValuePath};
use crate::diagnostic::{Fault, Result, codes, fault};
use crate::limits::Limits;

/// Why a conversion failed. The path is gathered on the way out, so success builds none.
struct Mismatch {
    fault: Fault,
    path_from_inside: Vec<Key>,
}

impl From<Fault> for Mismatch {
    fn from(fault: Fault) -> Self {
        Self { fault, path_from_inside: Vec::new() }
    }
}

/// The converted value, or none when the value already has the type.
type Changed = Result<Option<Value>, Mismatch>;

macro_rules! mismatch {
    ($($message:tt)+) => { Mismatch::from(fault!(codes::INVALID_VALUE, $($message)+)) };
}

impl Value {
    /// This value as a `to`, with its marks and sites. An absent optional attribute becomes null.
    pub(crate) fn convert(&self, to: &Type, limits: &Limits) -> Result<Value> {
        match change(self, to, limits) {
            Ok(changed) => Ok(changed.unwrap_or_else(|| self.clone())),
            Err(Mismatch { mut fault, mut path_from_inside }) => {
                // The keys of a sensitive collection are as secret as its values.
                if !path_from_inside.is_empty() && !self.marks().has(super::Marks::CONFIDENTIAL) {
                    path_from_inside.reverse();
                    fault.message = format!("at `{}`: {}", ValuePath(path_from_inside), fault.message);
                }
                Err(fault)
            }
        }
    }

    /// The type that the known members have as they stand, for where the tools gather values without converting them.
    pub(crate) fn member_type(&self) -> Result<Type> {
        let mut types =
            self.members().filter(|member| member.is_wholly_known()).map(Value::ty).filter(|ty| *ty != Type::Any);
        let first = types.next().unwrap_or(Type::Any);
        if types.all(|ty| ty == first) {
            Ok(first)
        } else {
            Err(fault!(codes::INVALID_VALUE, "all members must have one type"))
        }
    }
}

fn change(value: &Value, to: &Type, limits: &Limits) -> Changed {
    let converted = match (value.data(), to) {
        (_, Type::Any)
        | (Data::String(_), Type::String)
        | (Data::Number(_), Type::Number)
        | (Data::Bool(_), Type::Bool) => None,
        (Data::Null(ty), _) if ty == to => None,
        (Data::Unknown(unknown), _) if unknown.ty == *to => None,
        (Data::Null(ty), _) if ty.converts_to(to) => Some(Value::null(to.filled_from(ty))),
        (Data::Unknown(unknown), _) if unknown.ty.converts_to(to) => {
            Some(unknown.converted(to.filled_from(&unknown.ty)).into())
        }
        (Data::Number(number), Type::String) => Some(Value::normal_string(ecow::eco_format!("{number}"))),
        (Data::Bool(value), Type::String) => Some(if *value { "true" } else { "false" }.into()),
        (Data::String(text), Type::Number) => match Number::parse(text, limits)? {
            Some(number) => Some(number.into()),
            None => return Err(mismatch!("a number is required, and this string is not one")),
        },
        (Data::String(text), Type::Bool) => match text.as_str() {
            "true" | "1" => Some(true.into()),
            "false" | "0" => Some(false.into()),
            _ => return Err(mismatch!("a bool is required, and this string is neither \"true\" nor \"false\"")),
        },
        (Data::Seq(seq), Type::List(element) | Type::Set(element)) => match (seq.kind(), to) {
            (SeqKind::List(from), Type::List(_)) | (SeqKind::Set(from), Type::Set(_))
                if from == &**element || **element == Type::Any =>
            {
                None
            }
            // Unknown members may turn out equal, so not even the length is known.
            (SeqKind::Set(from), Type::List(_)) if value.has_unknown_length() && from.converts_to(element) => {
                Some(Value::derived("tolist", to.filled_from(&value.ty()), [value]))
            }
            _ => Some(to_collection(value, to, element, limits)?),
        },
        (Data::Seq(seq), Type::Tuple(types)) if *seq.kind() == SeqKind::Tuple => to_tuple(seq.items(), types, limits)?,
        (Data::Map(map), Type::Map(element)) => match map.kind() {
            MapKind::Map(from) if from == &**element || **element == Type::Any => None,
            _ => Some(to_collection(value, to, element, limits)?),
        },
        (Data::Map(_), Type::Object(attributes)) => to_object(value, attributes, limits)?,
        _ => return Err(wrong_type(value, to)),
    };
    Ok(converted.map(|converted| converted.standing_for(value)))
}

fn wrong_type(value: &Value, to: &Type) -> Mismatch {
    let article = if matches!(to, Type::Object(_)) { "an" } else { "a" };
    let found = if value.is_null() { format!("a null {}", value.ty()) } else { value.describe() };
    mismatch!("{article} {to} is required, not {found}")
}

fn change_member(member: &Value, key: impl FnOnce() -> Key, to: &Type, limits: &Limits) -> Changed {
    change(member, to, limits).map_err(|mut mismatch| {
        mismatch.path_from_inside.push(key());
        mismatch
    })
}

/// To a list, set or map, whose members must all end up with one type.
fn to_collection(value: &Value, to: &Type, element: &Type, limits: &Limits) -> Result<Value, Mismatch> {
    let declared = match value.data() {
        Data::Seq(seq) => seq.kind().element(),
        Data::Map(map) => map.kind().element(),
        _ => None,
    };
    if declared.is_some_and(|from| !from.converts_to(element)) {
        return Err(wrong_type(value, to));
    }
    let entries = value.as_map().map(|map| map.entries());
    let key = |index: usize| entries.map_or(Key::Index(index), |entries| Key::Name(entries[index].0.clone()));
    let convert_all = |members: &mut [Value], to: &Type| {
        members.iter_mut().enumerate().try_for_each(|(index, member)| {
            if let Some(changed) = change_member(member, || key(index), to, limits)? {
                *member = changed;
            }
            Ok::<_, Mismatch>(())
        })
    };
    // The real tool may know a type that an unknown lacks here.
    let mixed = || match value.is_wholly_known() {
        true => Err(mismatch!("all members of a {to} must have one type")),
        false => Ok(Value::derived("convert", to.filled_from(&Type::Any), [value])),
    };

    let mut members: Vec<Value> = value.members().cloned().collect();
    convert_all(&mut members, element)?;
    let mut ty = element.filled_from(&Type::Any);
    if members.is_empty() && ty == Type::Any {
        ty = declared.cloned().unwrap_or(Type::Any);
    } else if !members.is_empty() && ty.has_any() {
        let types: Vec<Type> = members.iter().map(Value::ty).collect();
        let Some(unified) = Type::unify(&types) else { return mixed() };
        let is_open = unified == Type::Any && types.iter().any(|ty| *ty != Type::Any);
        if is_open && entries.is_none() {
            return mixed();
        }
        convert_all(&mut members, &unified)?;
        // Members that have settled an inner `any` by themselves get a second chance to agree, except in a set.
        if *element == Type::Any && unified != Type::Any && unified.has_any() && !matches!(to, Type::Set(_)) {
            let types: Vec<Type> = members.iter().map(Value::ty).collect();
            let Some(again) = Type::unify(&types) else { return mixed() };
            convert_all(&mut members, &again)?;
        }
        ty = members.iter().map(Value::ty).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
        if unified.has_any() {
            if members.iter().map(Value::ty).any(|other| other != ty && other != Type::Any) {
                return mixed();
            }
            convert_all(&mut members, &ty)?;
        }
    }
    Ok(match (entries, to) {
        (Some(entries), _) => Value::map(ty, entries.iter().map(|(key, _)| key.clone()).zip(members).collect()),
        (None, Type::Set(_)) => Value::set(ty, members),
        (None, _) => Value::list(ty, members),
    })
}

fn to_tuple(items: &[Value], types: &[Type], limits: &Limits) -> Changed {
    if items.len() != types.len() {
        return Err(mismatch!("a tuple of {} members is required, not one of {}", types.len(), items.len()));
    }
    let mut converted: Option<Vec<Value>> = None;
    for (index, (item, ty)) in items.iter().zip(types).enumerate() {
        if let Some(changed) = change_member(item, || Key::Index(index), ty, limits)? {
            converted.get_or_insert_with(|| items.to_vec())[index] = changed;
        }
    }
    Ok(converted.map(Value::tuple))
}

/// Members that the type does not name are dropped.
fn to_object(value: &Value, attributes: &[Attr], limits: &Limits) -> Changed {
    let mut same =
        value.as_map().is_some_and(|map| *map.kind() == MapKind::Object && map.entries().len() == attributes.len());
    let mut entries = Vec::with_capacity(attributes.len());
    for Attr { name, ty, optional } in attributes {
        let member = value.get(name);
        let changed = match member {
            Some(member) => change_member(member, || Key::Name(name.clone()), ty, limits)?,
            None if *optional => Some(Value::null(ty.filled_from(&Type::Any))),
            None => return Err(mismatch!("the attribute `{name}` is required")),
        };
        same &= changed.is_none();
        entries.extend(changed.or_else(|| member.cloned()).map(|member| (name.clone(), member)));
    }
    Ok((!same).then(|| Value::object(entries)))
}

#[cfg(test)]
mod tests {
    use super::super::Marks;
    use super::*;

    fn convert(json: &str, to: &Type) -> Result<Value> {
        Value::from_json(json, &Limits::default())?.convert(to, &Limits::default())
    }

    #[test]
    fn any_becomes_the_type_that_all_members_share() {
        let list = convert(r#"[{"a": 1}, {"a": "x", "b": true}]"#, &Type::list(Type::Any)).unwrap();
        assert_eq!(list.ty(), Type::list(Type::map(Type::String)));
        assert_eq!(list.to_json().unwrap(), r#"[{"a":"1"},{"a":"x","b":"true"}]"#);
        assert!(convert("[1, true]", &Type::list(Type::Any)).is_err());
    }

    #[test]
    fn absent_optional_attributes_are_null() {
        let to = Type::object_of(vec![Attr { name: "a".into(), ty: Type::Number, optional: true }]);
        assert_eq!(convert(r#"{"b": 1}"#, &to).unwrap(), Value::record([("a", Value::null(Type::Number))]));
    }

    #[test]
    fn faults_name_the_path_and_no_value() {
        let fault = convert(r#"{"ports": [1, "hunter2"]}"#, &Type::map(Type::list(Type::Number))).unwrap_err();
        assert_eq!(fault.message, "at `ports[1]`: a number is required, and this string is not one");
    }

    #[test]
    fn members_keep_their_marks() {
        let tuple = Value::tuple(vec![Value::from(1).with_marks(Marks::SECRET)]);
        let list = tuple.convert(&Type::list(Type::String), &Limits::default()).unwrap();
        assert_eq!((list.marks(), list.deep_marks()), (Marks::NONE, Marks::SECRET));
    }
}

//! Names, attributes, indexes and splats.

use super::{Evaluator, Mode, cost};
use crate::diagnostic::{At, Fault, Range, Result, bail, codes, did_you_mean, fault};
use crate::limits::Limits;
use crate::syntax::{Step, StepKind};
use crate::value::{Data, Marks, OriginKind, SeqKind, Str, Type, Unknown, Value, are_worth_keeping};

impl Evaluator<'_, '_> {
    pub(super) fn reference(&mut self, root: &Str, steps: &[Step]) -> Result<Value> {
        let (start, taken) = match self.names.iter().rev().find(|(name, _)| name == root) {
            Some((_, value)) => (value.clone(), 0),
            None => self.scope.resolve(self.run, root, steps)?,
        };
        match steps.get(taken..) {
            Some(rest @ [_, ..]) => self.traverse(&start, rest),
            _ => Ok(start),
        }
    }

    pub(super) fn traverse(&mut self, start: &Value, mut steps: &[Step]) -> Result<Value> {
        // Plain attributes are followed by reference, which spares shared values a count of their owners.
        let (mut inner, mut marks) = (start, Marks::NONE);
        while let [step, rest @ ..] = steps
            && let Some(member) = step.as_attribute().and_then(|name| inner.get(name))
        {
            (inner, marks, steps) = (member, marks | inner.marks_for_members(), rest);
        }
        let mut value = inner.clone().with_marks(marks);
        for step in steps {
            self.seen |= value.marks();
            let next = match &step.kind {
                StepKind::Attribute(name) if self.is_muted && lacks_attribute(&value, name) => Err(wordless()),
                StepKind::Attribute(name) => attribute(&value, name),
                StepKind::Index(key) => {
                    let key = self.value(key)?;
                    self.run.count(cost::handling(key.size()));
                    match self.is_muted && lacks_key(&value, &key) {
                        true => Err(wordless()),
                        false => index(&value, &key, self.run.limits()),
                    }
                }
                StepKind::Splat(each) => match self.splat_or_recall(&value, each, step.range) {
                    Err(fault) if self.drops(&fault) => {
                        self.splat_type(&value, each).map(|ty| self.dropped(&fault, ty))
                    }
                    result => result,
                },
            };
            value = match next {
                Err(fault)
                    if fault.is_recoverable() && value.marks().has(Marks::MOCK) && self.mode != Mode::Attempt =>
                {
                    beyond_mock(&value, step)
                }
                next => next.at(self.span(step.range))?,
            };
            self.run.count(value.take_debt());
        }
        Ok(value)
    }

    fn splat_or_recall(&mut self, source: &Value, each: &[Step], range: Range) -> Result<Value> {
        // A computed index may differ from round to round, and following a marked value has effects.
        let is_plain = source.deep_marks().is_empty() && are_worth_keeping(std::slice::from_ref(source));
        let name = |step: &Step| Some(Value::normal_string(step.as_attribute()?.clone()));
        let inputs = is_plain.then(|| each.iter().map(name).chain([Some(source.clone())]).collect::<Option<Vec<_>>>());
        let Some(inputs) = inputs.flatten() else { return self.splat(source, each) };
        self.run.count(cost::MEMBER * each.len() as u64);
        if let Some(result) = self.recalled("[*]", range, &inputs) {
            return Ok(result);
        }
        self.splat(source, each).map(|result| self.remembered("[*]", range, &inputs, result))
    }

    fn splat(&mut self, source: &Value, each: &[Step]) -> Result<Value> {
        let is_sequence = |ty: &Type| matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_));
        let (items, element) = match source.data() {
            Data::Null(ty) if is_sequence(ty) => bail!(codes::INVALID_VALUE, "a null {ty} cannot be splatted"),
            Data::Null(_) => (&[][..], None),
            Data::Unknown(unknown) => {
                let element = unknown.ty.element().filter(|_| is_sequence(&unknown.ty));
                let any = Value::derived("element", element.cloned().unwrap_or(Type::Any), [source]);
                let result = self.traverse(&any, each)?;
                let ty = if element.is_some() { Type::list(result.ty()) } else { Type::Any };
                return Ok(Value::derived("splat", ty, [source, &result]));
            }
            Data::Seq(seq) => match seq.kind() {
                SeqKind::Tuple => (seq.items(), None),
                SeqKind::List(element) | SeqKind::Set(element) => (seq.items(), Some(element)),
            },
            _ => (std::slice::from_ref(source), None),
        };
        self.run.spend(cost::MEMBER * (items.len() * each.len().saturating_sub(1)) as u64)?;
        let results = items.iter().map(|item| self.traverse(item, each)).collect::<Result<Vec<_>>>();
        let results = results
            .map_err(|fault| source.marks().guard(fault))
            .inspect_err(|_| self.run.count(cost::MEMBER * items.len() as u64))?;
        let result = match (element, results.first()) {
            (None, _) => Value::tuple(results),
            (Some(_), Some(first)) => Value::list(first.ty(), results),
            (Some(element), None) => Value::list(self.type_after(element, each)?, results),
        };
        self.built(result.with_marks(source.marks()))
    }

    /// The type of a splat that has failed.
    fn splat_type(&mut self, source: &Value, each: &[Step]) -> Result<Type> {
        self.run.spend(cost::MEMBER * source.parts())?;
        let mut after = |element: &Type| match self.type_after(element, each) {
            Err(fault) if fault.is_recoverable() => self.run.spend(fault.cost()).map(|()| Type::Any),
            result => result,
        };
        Ok(match source.ty() {
            _ if source.is_null() => Type::Any,
            Type::List(element) | Type::Set(element) => Type::list(after(&element)?),
            Type::Tuple(elements) => Type::tuple(elements.iter().map(after).collect::<Result<Vec<_>>>()?),
            _ if source.is_unknown() => Type::Any,
            single => Type::tuple([after(&single)?]),
        })
    }

    fn type_after(&mut self, start: &Type, steps: &[Step]) -> Result<Type> {
        self.run.spend(cost::MEMBER * steps.len() as u64)?;
        Ok(self.traverse(&Unknown::source(OriginKind::Error, "no element", start.clone(), &[]).into(), steps)?.ty())
    }
}

fn lacks_attribute(value: &Value, name: &str) -> bool {
    !value.is_unknown() && value.get(name).is_none()
}

/// Whether `value[key]` plainly fails.
fn lacks_key(value: &Value, key: &Value) -> bool {
    match (value.data(), key.data()) {
        (Data::Map(map), Data::String(name)) => map.get(name).is_none(),
        (Data::Seq(seq), Data::Number(position)) => {
            position.as_small().is_some_and(|it| it >= seq.items().len() as i64)
        }
        _ => value.is_null(),
    }
}

/// The error for a missing member where nobody will read it. Modules probe for those with `try` all the time.
fn wordless() -> Fault {
    Fault::new(&codes::INVALID_VALUE, "")
}

/// What a mock lacks, the real output may well have.
fn beyond_mock(mock: &Value, step: &Step) -> Value {
    let label = match step.as_name().filter(|_| !mock.marks().has(Marks::CONFIDENTIAL)) {
        Some(name) => format!("the output `{name}`, which has no mock"),
        None => "an output that has no mock".to_owned(),
    };
    Value::from(Unknown::source(OriginKind::Output, label, Type::Any, &[])).with_marks(mock.marks())
}

/// `value.name`.
pub(crate) fn attribute(value: &Value, name: &Str) -> Result<Value> {
    match value.data() {
        Data::Map(_) => member(value, name, Marks::NONE),
        Data::Unknown(unknown) if matches!(unknown.ty, Type::Any | Type::Map(_) | Type::Object(_)) => {
            unknown_member(value, &unknown.ty, &Value::normal_string(name.clone()))
        }
        Data::Seq(seq) if seq.items().first().is_some_and(|first| first.get(name).is_some()) => {
            Err(fault!(codes::INVALID_VALUE, "{} has no attribute `{name}`", value.describe())
                .help(format!("write `[0].{name}` for one element, or `[*].{name}` for all")))
        }
        _ => bail!(codes::INVALID_VALUE, "{} has no attribute `{name}`", value.describe()),
    }
}

/// `value[key]`.
pub(crate) fn index(value: &Value, key: &Value, limits: &Limits) -> Result<Value> {
    let key_type = match value.data() {
        Data::Map(_) => Type::String,
        Data::Seq(seq) if !seq.is_set() => Type::Number,
        Data::Seq(_) => bail!(codes::INVALID_VALUE, "a set has no order to index; convert it with `tolist` first"),
        Data::Unknown(unknown) => match unknown.ty {
            Type::Any => Type::Any,
            Type::Map(_) | Type::Object(_) => Type::String,
            Type::List(_) | Type::Tuple(_) => Type::Number,
            _ => bail!(codes::INVALID_VALUE, "{} cannot be indexed", value.describe()),
        },
        _ => bail!(codes::INVALID_VALUE, "{} cannot be indexed", value.describe()),
    };
    let Some(key) = key.convert(&key_type, limits).ok().filter(|key| !key.is_null()) else {
        bail!(codes::INVALID_VALUE, "{} cannot be indexed by {}", value.describe(), key.describe());
    };
    if value.is_unknown() || key.is_unknown() {
        return Ok(unknown_member(value, &value.ty(), &key)?.among(value.members()));
    }
    if let Some(name) = key.as_str() {
        let is_object = value.as_map().is_some_and(|map| map.kind().element().is_none());
        return member(value, name, if is_object { key.marks().unseen() } else { key.marks() });
    }
    let (items, marks) = (value.as_slice().unwrap_or_default(), value.marks() | key.marks());
    match key.as_i64().and_then(|position| items.get(usize::try_from(position).ok()?)) {
        Some(item) => Ok(item.clone().with_marks(marks)),
        None => Err(marks.guard(fault!(
            codes::INVALID_VALUE,
            "there is no index {key} in a list of length {}",
            items.len()
        ))),
    }
}

fn member(value: &Value, name: &str, key_marks: Marks) -> Result<Value> {
    let found = value.get(name).map(|member| member.clone().with_marks(value.marks_for_members() | key_marks));
    found.ok_or_else(|| (value.marks() | key_marks).guard(missing(value, name)))
}

#[cold]
fn missing(value: &Value, name: &str) -> Fault {
    const MOST_KEYS_TO_COMPARE: usize = 64;
    let keys = value.entries().map(|(key, _)| key).take(MOST_KEYS_TO_COMPARE);
    fault!(codes::INVALID_VALUE, "this object has no attribute `{name}`").help(did_you_mean(name, keys))
}

fn unknown_member(value: &Value, ty: &Type, key: &Value) -> Result<Value> {
    if let Some(known) = value.as_unknown().zip(key.as_text()).and_then(|(unknown, name)| unknown.member(name)) {
        return Ok(known.with_marks(value.marks() | key.marks()));
    }
    let member = match (ty, key.as_str(), key.as_i64()) {
        (Type::Object(_), Some(name), _) => ty.attribute(name),
        (Type::Tuple(elements), _, Some(position)) => usize::try_from(position).ok().and_then(|at| elements.get(at)),
        _ => Some(ty.element().unwrap_or(&Type::Any)),
    };
    match member {
        Some(member) => Ok(Value::derived("member", member.clone(), [value, key])),
        None => Err(key.marks().guard(fault!(codes::INVALID_VALUE, "this {ty} has no member {key}"))),
    }
}

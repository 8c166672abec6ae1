//! `count`, `for_each` and `enabled`.

use super::scope::Frame;
use super::{FeedId, Repetition, is_pending};
use crate::address::{ANY_KEY, Address};
use crate::diagnostic::{At, Fault, Result, bail, codes, fault};
use crate::value::{Data, Marks, Origin, OriginKind, Str, Subject, Type, Value};
use crate::world::Run;

/// What tells one instance of a block from the others.
#[derive(Clone, Debug)]
pub(super) struct Each {
    /// Null in a block that does not repeat.
    pub key: Value,
    pub value: Value,
    /// The key as it ends an address.
    pub spelt: Str,
    pub feed: FeedId,
}

impl Each {
    pub const ONLY: Self = Self { key: Value::NULL, value: Value::NULL, spelt: Str::new(), feed: FeedId::NOTHING };

    /// Stands for every instance that the unknown `collection` may give.
    pub fn any(collection: &Value, key_type: Type, feed: FeedId) -> Self {
        let key = Value::derived("key", key_type, [collection]);
        Self { key, value: Value::derived("element", Type::Any, [collection]), spelt: ANY_KEY.into(), feed }
    }
}

enum Shape {
    /// One instance, or null if there is none.
    Single,
    Counted,
    Keyed,
    Unknown(Value),
}

pub(super) struct Expansion {
    pub instances: Vec<Each>,
    pub feed: FeedId,
    shape: Shape,
}

impl Expansion {
    /// `room` is how many more instances the unit may have.
    pub fn of(run: &mut Run, frame: &Frame, repetition: &Repetition, room: usize) -> Self {
        let written = match repetition {
            Repetition::Once if room > 0 => {
                return Self { instances: vec![Each::ONLY], feed: FeedId::NOTHING, shape: Shape::Single };
            }
            Repetition::Once => return Self::refused(run, too_many(run)),
            Repetition::Count(written) | Repetition::ForEach(written) | Repetition::Enabled(written) => written,
        };
        let only = Each::ONLY;
        let names = frame.names(&only);
        let (value, feed) = names.tracked(run, |run| names.written(run, written));
        match Self::from_value(run, frame, repetition, (&value, feed), room).at(written.span()) {
            Ok(expansion) => expansion,
            Err(fault) if fault.is_recoverable() => {
                run.report(value.deep_marks().guard(fault));
                Self::unknown(Value::failed(), Type::Any, feed)
            }
            Err(fault) => Self::refused(run, fault),
        }
    }

    fn refused(run: &mut Run, fault: Fault) -> Self {
        if run.record.faults.last().is_none_or(|last| !fault.repeats(last)) {
            run.report(fault);
        }
        Self { instances: Vec::new(), feed: FeedId::NOTHING, shape: Shape::Unknown(Value::failed()) }
    }

    fn unknown(value: Value, key_type: Type, feed: FeedId) -> Self {
        Self { instances: vec![Each::any(&value, key_type, feed)], feed, shape: Shape::Unknown(value) }
    }

    fn from_value(
        run: &mut Run,
        frame: &Frame,
        repetition: &Repetition,
        (value, feed): (&Value, FeedId),
        room: usize,
    ) -> Result<Self> {
        let each = |key: Value, value: Value| Each { spelt: frame.request.keys.spell(&key), key, value, feed };
        let (instances, shape) = match repetition {
            Repetition::Count(_) => {
                let count = value.convert(&Type::Number, run.limits())?;
                if count.is_unknown() {
                    return Ok(Self::unknown(count, Type::Number, feed));
                }
                let Some(count) = count.as_i64().filter(|count| *count >= 0) else {
                    bail!(codes::INVALID_VALUE, "`count` must be a whole number that is not negative");
                };
                if count as u64 > room as u64 {
                    return Err(too_many(run));
                }
                // An index is the same whatever the count is, so nothing feeds it.
                let instance = |index: i64| Each { feed: FeedId::NOTHING, ..each(index.into(), Value::NULL) };
                ((0..count).map(instance).collect(), Shape::Counted)
            }
            Repetition::ForEach(_) => match keyed(value)? {
                None => return Ok(Self::unknown(value.clone(), Type::String, feed)),
                Some(members) => (members.into_iter().map(|(key, value)| each(key, value)).collect(), Shape::Keyed),
            },
            Repetition::Enabled(_) | Repetition::Once => match value.convert(&Type::Bool, run.limits())? {
                flag if flag.is_unknown() => return Ok(Self::unknown(flag, Type::Any, feed)),
                flag => (Vec::from_iter((flag.as_bool() == Some(true)).then_some(Each::ONLY)), Shape::Single),
            },
        };
        if instances.len() > room { Err(too_many(run)) } else { Ok(Self { instances, feed, shape }) }
    }

    /// The `count` or `for_each`, if it is not known.
    pub fn unknown_value(&self) -> Option<&Value> {
        if let Shape::Unknown(value) = &self.shape { Some(value) } else { None }
    }

    /// The error for a `for_each` whose keys are certainly not known until apply.
    pub fn refusal(&self, frame: &Frame, repetition: &Repetition) -> Option<Fault> {
        let Repetition::ForEach(written) = repetition else { return None };
        let value = self.unknown_value().filter(|value| !frame.is_speculative && is_pending(value))?;
        let origins = value.origins();
        let pending = || origins.iter().filter(|it| it.kind == OriginKind::Volatile);
        let source = &pending().next().filter(|_| pending().all(|origin| is_unknown_in_plan(origin, frame)))?.label;
        let fault = fault!(codes::UNKNOWN_KEYS, "the keys of this `for_each` are not known until apply")
            .note(format!("they are made from {source}"))
            .help("make the keys from names in the configuration, and keep what is computed in the values".to_owned());
        Some(value.deep_marks().guard(fault).at(written.span()))
    }

    pub fn is_keyed(&self) -> bool {
        !matches!(self.shape, Shape::Single)
    }

    /// The value of the whole block, from one value for each instance.
    pub fn gather(&self, mut values: Vec<Value>) -> Value {
        match &self.shape {
            Shape::Single => values.pop().unwrap_or(Value::NULL),
            Shape::Counted => Value::tuple(values),
            Shape::Keyed => {
                let marks = self.instances.first().map_or(Marks::NONE, |each| each.key.marks());
                let keys = self.instances.iter().filter_map(|each| each.key.as_str().cloned());
                Value::object(keys.zip(values).collect()).with_marks(marks)
            }
            // What is inside may never exist, so it goes into the identity and gives the result none of its origins.
            Shape::Unknown(value) => {
                let inside = Value::from(Value::tuple(values).fingerprint().to_string());
                Value::derived("instances", Type::Any, [value, &inside])
            }
        }
    }
}

/// A provider may fill in other attributes while it plans, as it does the domains of a certificate.
fn is_unknown_in_plan(origin: &Origin, frame: &Frame) -> bool {
    match &origin.subject {
        Subject::Block(address) => Address(address).steps().next().is_some_and(|first| first.name == "data"),
        Subject::LateAttribute => true,
        // Terragrunt calls its functions before the tool starts.
        Subject::Call(function) => {
            let mut is_given = false;
            frame.request.variables.visit_unknowns(&mut |unknown| is_given |= unknown.origins().contains(origin));
            !is_given && function != "plantimestamp"
        }
        Subject::QuotedCall(_) | Subject::DroppedError | Subject::Other => false,
    }
}

fn too_many(run: &Run) -> Fault {
    Fault::limit("this unit has too many resource and module instances", "instances", run.limits().instances)
}

/// The keys and values of a `for_each`; none if the keys are not known.
fn keyed(value: &Value) -> Result<Option<Vec<(Value, Value)>>> {
    let marked = |member: Value| member.with_marks(value.marks());
    match value.data() {
        Data::Unknown(_) => Ok(None),
        _ if value.marks().has(Marks::SENSITIVE) => {
            bail!(codes::INVALID_VALUE, "`for_each` cannot take a sensitive value, since its keys become addresses")
        }
        Data::Map(map) => {
            let member =
                |(key, member): &(Str, Value)| (marked(Value::normal_string(key.clone())), marked(member.clone()));
            Ok(Some(map.entries().iter().map(member).collect()))
        }
        Data::Seq(set) if set.is_set() && !value.is_wholly_known() => Ok(None),
        Data::Seq(set) if set.is_set() && set.items().iter().all(|item| item.as_str().is_some()) => {
            Ok(Some(set.items().iter().map(|item| (marked(item.clone()), marked(item.clone()))).collect()))
        }
        Data::Seq(set) if set.is_set() => bail!(codes::INVALID_VALUE, "a set in `for_each` must hold only strings"),
        _ => bail!(codes::INVALID_VALUE, "`for_each` takes a map or a set of strings, not {}", value.describe()),
    }
}

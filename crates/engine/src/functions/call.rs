//! What every call needs: counting and converting arguments, and carrying marks and unknowns to the result.

use std::borrow::Cow;
use std::sync::Arc;

use super::signature::{Arity, Kind, Param, reject};
use super::{Context, Dialect};
use crate::diagnostic::{Fault, Result, codes};
use crate::limits::Limits;
use crate::value::{Marks, OriginKind, Str, Unknown, Value};
use crate::versions::Behaviour;

type Body = fn(&mut dyn Context, &[Value]) -> Result<Value>;

/// The unknowns that a function's body deals with. Any other makes the result unknown without running it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknowns {
    None,
    Members,
    All,
}

/// Which marks of the arguments go onto the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marking {
    Deep,
    /// Those of the arguments themselves. Members carry their own into the result.
    Outer,
    /// The same for maps that are merged, of which only the foreign ones make their members so.
    Merged,
    /// The body decides.
    Own,
}

pub(crate) struct Function {
    pub name: &'static str,
    params: &'static [Param],
    least_arguments: usize,
    returns: Kind,
    body: Body,
    dialects: &'static [Dialect],
    /// Present if only some releases have it.
    behaviour: Option<Behaviour>,
    unknowns: Unknowns,
    marking: Marking,
}

impl Function {
    pub(super) const fn new(name: &'static str, params: &'static [Param], returns: Kind, body: Body) -> Self {
        let dialects = &[Dialect::Terragrunt, Dialect::TerragruntTemplate, Dialect::Tofu];
        let mut least_arguments = 0;
        while least_arguments < params.len() && matches!(params[least_arguments].arity, Arity::One) {
            least_arguments += 1;
        }
        Self {
            name,
            params,
            least_arguments,
            returns,
            body,
            dialects,
            behaviour: None,
            unknowns: Unknowns::None,
            marking: Marking::Deep,
        }
    }

    pub(super) const fn only(self, dialects: &'static [Dialect]) -> Self {
        Self { dialects, ..self }
    }

    pub(super) const fn needs(self, behaviour: Behaviour) -> Self {
        Self { behaviour: Some(behaviour), ..self }
    }

    /// The body takes collections with unknown members.
    pub(super) const fn unknown_members(self) -> Self {
        Self { unknowns: Unknowns::Members, ..self }
    }

    /// The body takes any unknown.
    pub(super) const fn unknown_arguments(self) -> Self {
        Self { unknowns: Unknowns::All, ..self }
    }

    /// The body moves members about without looking at them, so they keep their marks and may be unknown.
    pub(super) const fn structural(self) -> Self {
        Self { unknowns: Unknowns::Members, marking: Marking::Outer, ..self }
    }

    pub(super) const fn merging(self) -> Self {
        Self { marking: Marking::Merged, ..self.structural() }
    }

    /// The body sees marks and unknowns, and answers for both.
    pub(super) const fn raw(self) -> Self {
        Self { unknowns: Unknowns::All, marking: Marking::Own, ..self }
    }

    pub(super) fn is_in(&self, dialect: Dialect) -> bool {
        self.dialects.contains(&dialect)
    }

    pub fn call(&self, cx: &mut dyn Context, args: &[Value]) -> Result<Value> {
        self.behaviour.map_or(Ok(()), |behaviour| cx.require(behaviour))?;
        self.run(cx, args).map_err(|mut fault| {
            // A fault with a place comes from inside a template, and speaks for itself.
            if fault.span.is_none() && fault.is_recoverable() {
                fault.message = format!("`{}` failed: {}", self.name, fault.message);
                if fault.is(&codes::SYNTAX) || fault.is(&codes::INVALID_VALUE) {
                    fault.code = &codes::FUNCTION_FAILED;
                }
            }
            fault
        })
    }

    fn run(&self, cx: &mut dyn Context, args: &[Value]) -> Result<Value> {
        let mut args = self.prepare(args, cx.limits())?;
        let is_open = match self.unknowns {
            Unknowns::None => !args.iter().all(Value::is_wholly_known),
            Unknowns::Members => args.iter().any(Value::is_unknown),
            Unknowns::All => false,
        };
        if is_open {
            let unknown = Unknown::derived(self.name, self.returns.ty().clone(), args.iter());
            return Ok(self.unknown_result(unknown).with_marks(deep_marks(&args)));
        }
        let marks = match self.marking {
            Marking::Deep => deep_marks(&args),
            Marking::Outer | Marking::Merged => args.iter().fold(Marks::NONE, |marks, arg| marks | arg.marks()),
            Marking::Own => Marks::NONE,
        };
        if self.marking == Marking::Deep && marks.has(Marks::SENSITIVE) {
            // One `nonsensitive` must be enough to unmark the result.
            args = args.iter().map(Value::unmarked).collect();
        }
        let is_mixed = self.marking == Marking::Merged && marks.has(Marks::FOREIGN);
        if is_mixed {
            args = args.iter().map(Value::with_foreign_members).collect();
        }
        match (self.body)(cx, &args) {
            Ok(result) if is_mixed => Ok(result.with_marks(marks).merged_from(args.iter())),
            Ok(result) => Ok(result.with_marks(marks)),
            Err(fault) if fault.span.is_none() && fault.is(&codes::UNSUPPORTED) => {
                let label = format!("{}() {}", self.name, fault.message);
                let unknown = Unknown::source(OriginKind::Unsupported, label, self.returns.ty().clone(), &args);
                Ok(self.unknown_result(unknown).with_marks(marks | deep_marks(&args)))
            }
            Err(fault) => Err(fault),
        }
    }

    fn unknown_result(&self, unknown: Unknown) -> Value {
        if self.returns == Kind::Any { unknown } else { unknown.not_null() }.into()
    }

    fn prepare<'a>(&self, args: &'a [Value], limits: &Limits) -> Result<Cow<'a, [Value]>> {
        let least = self.least_arguments;
        let repeated = self.params.last().filter(|param| param.arity == Arity::Rest);
        if args.len() < least || (repeated.is_none() && args.len() > self.params.len()) {
            let (bound, count) = match args.len() < least {
                _ if least == self.params.len() => ("", least),
                true => ("at least ", least),
                false => ("at most ", self.params.len()),
            };
            reject!("it takes {bound}{count} argument{}, not {}", if count == 1 { "" } else { "s" }, args.len());
        }
        let mut prepared = Cow::Borrowed(args);
        for (index, arg) in args.iter().enumerate() {
            let Some(param) = self.params.get(index).or(repeated) else { break };
            if arg.is_null() && !param.nullable {
                reject!("argument {} must not be null", index + 1);
            }
            if !param.kind.fits(arg) {
                prepared.to_mut()[index] = arg.convert(param.kind.ty(), limits).map_err(|mut fault| {
                    fault.message = format!("argument {}: {}", index + 1, fault.message);
                    fault
                })?;
            }
        }
        Ok(prepared)
    }
}

pub(super) fn deep_marks(args: &[Value]) -> Marks {
    args.iter().fold(Marks::NONE, |marks, arg| marks | arg.deep_marks())
}

/// Makes the call unknown, because gruntle cannot be sure of the real result. `when` quotes no argument.
/// `when` goes into the identity of that unknown, and so is frozen.
pub(super) fn unsupported(when: &str) -> Fault {
    Fault::new(&codes::UNSUPPORTED, when)
}

/// Refuses a result of this many bytes before it is built.
pub(super) fn check_size(bytes: u64, limits: &Limits) -> Result<()> {
    if bytes > limits.value_size {
        return Err(Fault::limit("the result of this call is too large", "value_size", limits.value_size));
    }
    Ok(())
}

/// What `compute` makes of `text`, shared between units.
pub(super) fn once<T: Send + Sync + 'static>(
    cx: &mut dyn Context,
    purpose: &'static str,
    text: &Str,
    compute: &dyn Fn() -> Result<T>,
) -> Result<Arc<T>> {
    let shared = cx.once(purpose, text, &|| Ok(Arc::new(compute()?)))?;
    shared.downcast().or_else(|_| compute().map(Arc::new))
}

/// A document's value. A long one is decoded once, however many units read it.
pub(super) fn decoded_once(
    cx: &mut dyn Context,
    purpose: &'static str,
    text: &Str,
    decode: fn(&str, &Limits) -> Result<Value>,
) -> Result<Value> {
    const WORTH_SHARING: usize = 16;
    let limits = cx.limits().clone();
    if text.len() < WORTH_SHARING {
        return decode(text, &limits);
    }
    Ok(Value::clone(&*once(cx, purpose, text, &|| decode(text, &limits))?))
}

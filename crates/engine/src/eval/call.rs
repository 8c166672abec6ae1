//! Function calls, and the two functions that take their arguments unevaluated.

use super::context::Caller;
use super::{Evaluator, Mode, ScopeCall, cost};
use crate::diagnostic::{Fault, Range, Result, Severity, bail, codes, did_you_mean, fault};
use crate::files::Read;
use crate::functions::{self, Dialect};
use crate::reach::reads_content;
use crate::syntax::{Call, Expr};
use crate::value::{Marks, OriginKind, Subject, Type, Unknown, Value};
use crate::versions::Behaviour;

impl Evaluator<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, range: Range) -> Result<Value> {
        let plain_name = call.name.strip_prefix("core::").filter(|_| self.scope.dialect() == Dialect::Tofu);
        match (plain_name.unwrap_or(&call.name), &*call.args) {
            ("try", [_, ..]) => return self.try_each(call),
            ("can", [only]) if !call.expand_last => return self.can(only),
            ("convert", [value, ty]) if self.scope.dialect() == Dialect::Tofu && !call.expand_last => {
                self.run.require(Behaviour::Convert)?;
                let value = self.value(value)?;
                return self.scope.convert(self.run, &value, self.anchor, ty);
            }
            ("try", _) => bail!(codes::FUNCTION_FAILED, "try needs at least one argument"),
            ("can", _) => bail!(codes::FUNCTION_FAILED, "can takes one argument"),
            _ => {}
        }
        let mut args = Vec::with_capacity(call.args.len());
        for arg in &call.args {
            args.push(self.value(arg)?);
        }
        let name = plain_name.unwrap_or(&call.name);

        if self.mode == Mode::Lenient && self.has_dropped {
            args.iter().filter(|arg| !arg.is_wholly_known()).try_for_each(|arg| self.spend_on(arg))?;
            if args.iter().any(holds_dropped_error) {
                // The tools drop the marks along with the error.
                return Ok(Value::derived(&call.name, Type::Any, &args).unseen());
            }
        }
        if call.expand_last && !expand_last(&mut args)? {
            return Ok(Value::derived(&format!("{}...", call.name), Type::Any, &args));
        }
        let (marks, size) = args.iter().fold((Marks::NONE, 0_u64), |(marks, size), arg| {
            (marks | arg.deep_marks(), size.saturating_add(arg.size()))
        });
        self.seen |= marks;
        // Most calls are on so little that they cost no steps and are not worth keeping.
        let is_trifle = size < cost::TRIFLE;
        if !is_trifle && let Some(result) = self.recalled_call(&call.name, range, &args)? {
            return Ok(self.run.placed(&call.name, &args, result));
        }
        self.run.spend(if is_trifle { 0 } else { cost::of_arguments(&call.name, &args) })?;
        if marks.has(Marks::FOREIGN) && reads_content(name) {
            // What a committed file holds is from the repository, whatever chose the file.
            args[0] = args[0].clone().without_marks(if args[0].is_unknown() { Marks::NONE } else { Marks::FOREIGN });
        }
        let (spots, reads) = (self.run.record.blind_spots.len(), self.run.record.reads.len());
        let result = self.dispatch(&call.name, &args, range);
        for spot in self.run.record.blind_spots.iter_mut().skip(spots) {
            spot.span = spot.span.or(self.anchor.span(range));
        }
        match result {
            Ok(result) => {
                // The names in an ignored folder are not from the repository either.
                let mut listed = self.run.record.reads.iter().skip(reads).filter(|_| name == "fileset");
                let is_private =
                    listed.any(|read| *read == Read::listing(read.id()) && self.run.world.is_private(read.id()));
                let result = result.with_marks(if is_private { Marks::IGNORED_FILE } else { Marks::NONE });
                let is_foreign_document = marks.has(Marks::FOREIGN) && name.ends_with("decode");
                let result = self.built(if is_foreign_document { result.with_secret_keys_marked() } else { result })?;
                self.run.record.has_secret |= result.holds_known_secret();
                let result = match is_trifle && result.size() < cost::TRIFLE {
                    true => result,
                    false => self.finished_call(&call.name, range, &args, result)?,
                };
                Ok(self.run.placed(&call.name, &args, result))
            }
            Err(fault) if fault.is(&codes::UNAVAILABLE) => Ok(self.unavailable(&call.name, &args, range, fault, marks)),
            Err(fault) => Err(marks.guard(fault)),
        }
    }

    fn dispatch(&mut self, name: &str, args: &[Value], range: Range) -> Result<Value> {
        let (span, dialect) = (self.span(range), self.scope.dialect());
        if let Some(result) =
            self.scope.call(self.run, &ScopeCall { name, args, attempted: self.mode == Mode::Attempt })
        {
            return result.inspect(|value| self.run.using(self.anchor, range, value));
        }
        if let Some(function) = functions::lookup(name, dialect) {
            return function.call(
                &mut Caller { run: self.run, scope: self.scope, span, attempted: self.mode == Mode::Attempt },
                args,
            );
        }
        if functions::is_from_provider(name, dialect) {
            self.run.require(Behaviour::ProviderFunctions)?;
            return functions::call_provider(
                name,
                &mut Caller { run: self.run, scope: self.scope, span, attempted: self.mode == Mode::Attempt },
                args,
            );
        }
        let hint = if dialect != Dialect::Tofu && functions::lookup(name, Dialect::Tofu).is_some() {
            Some("OpenTofu has it, but Terragrunt embeds the functions of Terraform 0.15.3".to_owned())
        } else {
            did_you_mean(name, functions::names(dialect).chain(self.scope.function_names()).map(|name| name as &str))
        };
        Err(fault!(codes::UNDEFINED_NAME, "there is no function called `{name}`").help(hint))
    }

    /// The real tool may well read what we cannot, so the result is unknown rather than an error.
    fn unavailable(&mut self, function: &str, args: &[Value], range: Range, fault: Fault, marks: Marks) -> Value {
        let identity: Vec<Value> = args.iter().cloned().chain([fault.identity().into()]).collect();
        let unknown = Unknown::source(OriginKind::Unavailable, format!("{function}(…)"), Type::Any, &identity);
        self.run.report(marks.guard(fault).with_severity(Severity::Warning).at(self.span(range)));
        Value::from(unknown).with_marks(marks)
    }

    /// The value of `expr` or its error, and the marks of all that went into telling which.
    fn attempt(&mut self, expr: &Expr) -> Result<(Result<Value>, Marks)> {
        let outer = std::mem::take(&mut self.seen);
        let result = self.in_mode(Mode::Attempt, |this| this.value(expr));
        let seen = self.seen;
        self.seen |= outer;
        match &result {
            Err(fault) if !fault.is_recoverable() => return Err(fault.clone()),
            Err(fault) => self.run.spend(fault.cost())?,
            Ok(value) if !value.is_wholly_known() => self.spend_on(value)?,
            Ok(_) => {}
        }
        Ok((result, seen.unseen()))
    }

    fn can(&mut self, expr: &Expr) -> Result<Value> {
        Ok(match self.muted(true, |this| this.attempt(expr))? {
            (Ok(value), _) if !value.is_wholly_known() => Value::derived("can", Type::Bool, [&value]),
            (result, marks) => Value::from(result.is_ok()).with_marks(marks),
        })
    }

    fn try_each(&mut self, call: &Call) -> Result<Value> {
        let (mut open, mut marks, mut last_fault) = (Vec::new(), Marks::NONE, None);
        for (position, arg) in call.args.iter().enumerate() {
            let is_last = position + 1 == call.args.len();
            let (mut result, seen) = self.muted(!is_last, |this| this.attempt(arg))?;
            if call.expand_last && is_last {
                result = result.and_then(|list| crate::eval::index(&list, &Value::from(0), self.run.limits()));
            }
            match result {
                // What is unknown may yet fail, so the fallbacks after it are part of the result's identity.
                Ok(value) if !value.is_wholly_known() && (!open.is_empty() || !self.is_settled(&value)) => {
                    open.push(value)
                }
                Ok(value) if open.is_empty() => return Ok(value.with_marks(marks)),
                Ok(value) => {
                    open.push(value);
                    break;
                }
                Err(fault) => (marks, last_fault) = (marks | seen, Some(fault)),
            }
        }
        match last_fault {
            Some(mut fault) if open.is_empty() => {
                fault.notes.push("every argument of `try` failed; this is the last".to_owned());
                Err(fault)
            }
            _ => Ok(Value::derived("try", Type::Any, &open).with_marks(marks)),
        }
    }

    /// Terragrunt knows every value as it evaluates. A collection that we could build is so there too, whatever its
    /// unknown members, and keeping it keeps `try(read_terragrunt_config(…), {})` useful. OpenTofu's plan gives up.
    fn is_settled(&self, value: &Value) -> bool {
        self.scope.dialect() != Dialect::Tofu
            && !value.is_unknown()
            && !value.comes_from(OriginKind::NullConversion)
            && !value.comes_from(OriginKind::Output)
    }
}

fn holds_dropped_error(value: &Value) -> bool {
    value.origins().iter().any(|origin| origin.subject == Subject::DroppedError)
}

/// Replaces the last argument with its members; false if they are not known.
fn expand_last(args: &mut Vec<Value>) -> Result<bool> {
    let Some(last) = args.pop() else { return Ok(true) };
    if let Some(items) = last.as_slice() {
        args.extend(items.iter().map(|item| item.clone().with_marks(last.marks())));
        return Ok(true);
    }
    if !last
        .as_unknown()
        .is_some_and(|unknown| matches!(unknown.ty, Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_)))
    {
        bail!(codes::INVALID_VALUE, "`...` needs a list, set or tuple, but this is {}", last.describe());
    }
    args.push(last);
    Ok(false)
}

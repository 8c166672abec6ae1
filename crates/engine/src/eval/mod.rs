//! Expressions and templates. The floor above supplies names and extra functions through [`Scope`].

mod access;
mod call;
mod conditional;
mod context;
mod cost;
mod loops;
mod nameless;
mod ops;
mod order;
mod reuse;
mod template;
mod watch;

pub(crate) use access::{attribute, index};
pub(crate) use nameless::Nameless;
pub(crate) use order::evaluation_order;

use crate::diagnostic::{Anchor, At, Fault, Range, Result, Span, bail, codes};
use crate::functions::{self, Dialect};
use crate::syntax::{Attribute, BinaryOp, Expr, ExprKind, Step, UnaryOp};
use crate::value::{Data, Marks, OriginKind, Str, Subject, Type, Unknown, Value};
use crate::vfs::FileKind;
use crate::world::Run;

/// Where a path given to a file function leads.
pub(crate) enum Located {
    /// A clean absolute path.
    Path(String),
    /// A file that exists only as this text.
    Generated(Value),
}

/// A call to a function that the scope may define.
pub(crate) struct ScopeCall<'a> {
    pub name: &'a str,
    pub args: &'a [Value],
    /// The call is inside `try` or `can`, so its author expects that it may fail.
    pub attempted: bool,
}

/// The names, extra functions and files that expressions in one place can see.
pub(crate) trait Scope {
    fn dialect(&self) -> Dialect;

    /// The absolute folder that relative paths start in.
    fn base_dir(&self) -> &str;

    /// The value that starts at `root`, and how many of the `steps` after it that took.
    fn resolve(&self, run: &mut Run, root: &Str, steps: &[Step]) -> Result<(Value, usize)>;

    /// The result of a function that this scope defines; none to leave the call to the built-in table.
    fn call(&self, _run: &mut Run, _call: &ScopeCall) -> Option<Result<Value>> {
        None
    }

    /// The result of `convert(value, ty)`, whose second argument is a type.
    fn convert(&self, _run: &mut Run, _value: &Value, _anchor: Anchor, _ty: &Expr) -> Result<Value> {
        Err(Fault::new(&crate::diagnostic::codes::UNDEFINED_NAME, "`convert` can only be called in a module"))
    }

    /// The functions that [`Scope::call`] defines, for hints.
    fn function_names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The folder that the tool runs in.
    fn working_dir(&self, _run: &mut Run) -> Value {
        Value::string(self.base_dir())
    }

    fn locate(&self, _run: &mut Run, path: &str) -> Result<Located> {
        Ok(Located::Path(crate::vfs::path::resolve(self.base_dir(), path)))
    }

    /// The entries of a folder, in order and with links followed.
    fn list(&self, run: &mut Run, path: &str) -> Result<Vec<(Str, FileKind)>> {
        run.list_followed(&crate::vfs::path::resolve(self.base_dir(), path))
    }
}

/// The value of `expr`, whose ranges belong to `anchor`.
pub(crate) fn evaluate(run: &mut Run, scope: &dyn Scope, anchor: Anchor, expr: &Expr) -> Result<Value> {
    evaluate_with(run, scope, anchor, &[], expr)
}

/// The value of `expr` with extra names, such as the iterator of a `dynamic` block. Later ones hide earlier ones.
pub(crate) fn evaluate_with(
    run: &mut Run,
    scope: &dyn Scope,
    anchor: Anchor,
    names: &[(Str, Value)],
    expr: &Expr,
) -> Result<Value> {
    run.count(cost::ATTRIBUTE);
    let mut evaluator = Evaluator {
        run,
        scope,
        anchor,
        names: names.to_vec(),
        mode: Mode::Strict,
        seen: Marks::NONE,
        has_dropped: false,
        is_muted: false,
    };
    evaluator.value(expr)
}

/// The value of an attribute, placed at its name. A fault is reported, and the value is then unknown.
pub(crate) fn evaluate_attribute(run: &mut Run, scope: &dyn Scope, anchor: Anchor, attribute: &Attribute) -> Value {
    let result = evaluate(run, scope, anchor, &attribute.value);
    let value = run.recover(result).unwrap_or_else(Value::failed);
    run.bind(value, anchor.span(attribute.range)).named(&attribute.name)
}

/// Whether the value of `expr` depends on nothing but the names that it uses.
pub(crate) fn is_pure(expr: &Expr, dialect: Dialect) -> bool {
    let mut is_pure = true;
    expr.calls(&mut |call| {
        is_pure = is_pure && (matches!(call.name.as_str(), "try" | "can") || functions::is_pure(&call.name, dialect));
    });
    is_pure
}

/// What becomes of an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Strict,
    /// It is passed up to a `try` or `can`.
    Attempt,
    /// It becomes an unknown of the type that the expression would have had: an untaken branch still has a type.
    Lenient,
}

struct Evaluator<'a, 'w> {
    run: &'a mut Run<'w>,
    scope: &'a dyn Scope,
    anchor: Anchor,
    /// What `for` has bound, innermost last.
    names: Vec<(Str, Value)>,
    mode: Mode,
    /// The marks of all values met, since whether an expression fails also tells something about them.
    seen: Marks,
    /// Whether an error has become an unknown.
    has_dropped: bool,
    /// An error will be swallowed, so it needs no message.
    is_muted: bool,
}

impl Evaluator<'_, '_> {
    /// Expressions nest more deeply than the values that they build. A browser's worker has stack for little more.
    const DEPTH_PER_NESTING_LEVEL: u32 = 2;

    fn span(&self, range: Range) -> Option<Span> {
        self.anchor.span(range)
    }

    fn value(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            // A value that does not parse is a literal too, and an editor may want something else evaluated there.
            ExprKind::Literal(value) if self.run.watch.as_ref().is_none_or(|it| it.instead.is_none()) => {
                Ok(value.clone())
            }
            _ => self.computed(expr),
        }
    }

    fn computed(&mut self, expr: &Expr) -> Result<Value> {
        self.run.depth += 1;
        let result = self.enter().and_then(|()| self.compute(expr));
        if self.run.watch.is_some() {
            self.watch(expr, &result);
        }
        self.run.depth -= 1;
        match result {
            Ok(mut value) => {
                self.seen |= value.marks();
                self.run.count(value.take_debt());
                Ok(value)
            }
            Err(fault) => self.failed(expr, fault),
        }
    }

    fn enter(&mut self) -> Result<()> {
        let nesting = self.run.limits().nesting;
        if self.run.depth > nesting.saturating_mul(Self::DEPTH_PER_NESTING_LEVEL) {
            self.run.keep_private();
            return Err(Fault::limit("expressions are nested too deeply", "nesting", nesting));
        }
        self.run.spend(cost::EXPRESSION)
    }

    #[cold]
    fn failed(&mut self, expr: &Expr, fault: Fault) -> Result<Value> {
        if !self.drops(&fault) {
            return Err(fault.at(self.span(expr.range)));
        }
        use BinaryOp::{Add, Divide, Modulo, Multiply, Subtract};
        let ty = match &expr.kind {
            ExprKind::Template(_) => Type::String,
            ExprKind::Unary(UnaryOp::Negate, _) | ExprKind::Binary(Add | Subtract | Multiply | Divide | Modulo, _) => {
                Type::Number
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) => Type::Bool,
            _ => Type::Any,
        };
        Ok(self.dropped(&fault, ty))
    }

    fn drops(&self, fault: &Fault) -> bool {
        self.mode == Mode::Lenient && fault.is_recoverable()
    }

    /// What stands for an error that [`Self::drops`].
    fn dropped(&mut self, fault: &Fault, ty: Type) -> Value {
        self.run.count(fault.cost());
        self.has_dropped = true;
        Unknown::of(Subject::DroppedError, OriginKind::Error, "an error in a branch that may not be taken", ty, &[])
            .into()
    }

    fn compute(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Wrapped(inner) => self.value(inner),
            ExprKind::Unfinished(_) => Ok(Value::failed()),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(items) => self.tuple(items),
            ExprKind::Object(items) => self.object(items),
            ExprKind::Reference(root, steps) => {
                self.reference(root, steps).inspect(|value| self.run.using(self.anchor, expr.range, value))
            }
            ExprKind::Traversal(source, steps) => self.value(source).and_then(|value| self.traverse(&value, steps)),
            ExprKind::Call(call) => self.call(call, expr.range),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, operands) => self.binary(*op, operands),
            ExprKind::Conditional(operands) => self.conditional(operands),
            ExprKind::For(each) => self.for_expression(each),
        }
    }

    /// Runs `work` in another mode.
    fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }

    /// Runs `work`, whose errors nobody reads if `is_muted`.
    #[inline(always)]
    fn muted<T>(&mut self, is_muted: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_muted;
        self.is_muted |= is_muted;
        let result = work(self);
        self.is_muted = outer;
        result
    }

    /// A value that was just built, once it is known to be within the limits.
    fn built(&mut self, value: Value) -> Result<Value> {
        value.check_limits(self.run.limits())?;
        let members = value.member_count();
        let text = || cost::copying(value.size() - Value::NULL.size());
        self.run.spend(members.map_or_else(text, |members| cost::COLLECTION + cost::MEMBER * members as u64))?;
        Ok(value)
    }

    /// Counts the cost of walking through all of a value.
    fn spend_on(&mut self, value: &Value) -> Result<()> {
        self.run.spend(cost::scanning(value.size()))
    }

    /// The value of `expr` as `ty`, which must not be null. `role` names it in messages.
    fn typed(&mut self, expr: &Expr, ty: &Type, role: &str) -> Result<Value> {
        let value = self.value(expr)?;
        if is_plainly(&value, ty) { Ok(value) } else { self.require(&value, ty, role).at(self.span(expr.range)) }
    }

    fn require(&mut self, value: &Value, ty: &Type, role: &str) -> Result<Value> {
        self.run.count(if *ty == Type::String { cost::handling(value.size()) } else { cost::scanning(value.size()) });
        match value.convert(ty, self.run.limits()) {
            Ok(converted) if !converted.is_null() => self.spend_on(&converted).map(|()| converted),
            Err(fault) if !fault.is_recoverable() => Err(fault),
            _ => bail!(codes::INVALID_VALUE, "{role} must be a {ty}, but this is {}", value.describe()),
        }
    }

    fn tuple(&mut self, items: &[Expr]) -> Result<Value> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(self.value(item)?);
        }
        self.built(Value::tuple(values))
    }

    /// After a syntax error, an item of an object may fail for what is missing. That must not cost the other items.
    #[cold]
    fn failed_item(&mut self, fault: Fault) -> Result<Value> {
        // Files are parsed before they are evaluated, so a syntax error is among the first.
        const MOST_FAULTS_SEARCHED: usize = 64;
        let record = &self.run.record;
        let has_gap = record.follows_gap || record.faults.iter().take(MOST_FAULTS_SEARCHED).any(|it| it.leaves_gap);
        if !(has_gap && self.mode == Mode::Strict && fault.is_recoverable()) {
            return Err(fault);
        }
        self.run.report(fault);
        Ok(Value::failed())
    }

    fn object(&mut self, items: &[(Expr, Expr)]) -> Result<Value> {
        let (mut entries, mut unknown_keys, mut marks) = (Vec::with_capacity(items.len()), Vec::new(), Marks::NONE);
        for (key_expr, value_expr) in items {
            let computed;
            let key = match &key_expr.kind {
                ExprKind::Literal(key) if key.as_str().is_some() => key,
                _ if key_expr.is_ambiguous_key() => {
                    let fault = Fault::new(&codes::INVALID_VALUE, "this key could be a name or a reference");
                    let help = "put a reference in parentheses, or a name in quotes";
                    return Err(fault.help(help.to_owned()).at(self.span(key_expr.range)));
                }
                _ => {
                    computed = self.typed(key_expr, &Type::String, "a key")?;
                    &computed
                }
            };
            let value = self.value(value_expr).or_else(|fault| self.failed_item(fault))?;
            let value = self.run.bind(value, self.anchor.span(key_expr.range));
            marks |= key.marks();
            match key.as_str() {
                Some(key) => entries.push((key.clone(), value.named(key))),
                None => unknown_keys.extend([key.clone(), value]),
            }
        }
        let known = Value::object(entries).with_marks(marks);
        if unknown_keys.is_empty() {
            return self.built(known);
        }
        Ok(Value::derived("object", Type::Any, unknown_keys.iter().chain([&known])))
    }
}

/// Whether `value` is a small one of the primitive type `ty`, so that converting it takes no work and no steps.
#[inline]
fn is_plainly(value: &Value, ty: &Type) -> bool {
    match (value.data(), ty) {
        (Data::Bool(_), Type::Bool) => true,
        (Data::Number(number), Type::Number) => number.as_small().is_some(),
        (Data::String(_), Type::String) => cost::handling(value.size()) == 0,
        _ => false,
    }
}

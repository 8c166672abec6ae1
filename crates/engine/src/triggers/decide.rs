//! What changes between the stored arguments of one instance and its configured ones.

use super::compare::{Verdict, compare, essence, follow, form};
use super::{Old, Printer, Stored};
use crate::terraform::{Attributes, Family, Instance, Lifecycle, NAMED_FILES, is_pending, settled};
use crate::value::{ExactPath, ExactStep, OriginKind, Str, Type, Typing, Unknown, Value};

/// An argument that may differ, in essence or at least in form.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    pub name: Str,
    pub verdict: Verdict,
    pub in_form: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// An object of the old arguments, with an unknown for each that only a print is left of.
    pub old: Value,
    /// The configured arguments once `ignore_changes` has put old values back.
    pub planned: Value,
    pub differences: Vec<Difference>,
}

impl Comparison {
    /// `stored` has arguments of the same family.
    pub fn new(family: Family, stored: &Stored, configured: &Value, lifecycle: &Lifecycle, printer: &Printer) -> Self {
        let mut names: Vec<Str> = stored.arguments.iter().map(|(name, _)| name.clone()).collect();
        names.extend(
            configured.entries().map(|(name, _)| name).filter(|name| stored.get(name).is_none()).map(Str::from),
        );
        let (mut old, mut planned, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let new = configured.get(&name).cloned().unwrap_or_else(|| family.unset(&name));
            let starts_here =
                |path: &&ExactPath| matches!(path.0.first(), Some(ExactStep::Attribute(first)) if *first == name);
            let paths = lifecycle.ignore_changes.iter().map(|ignored| &ignored.path).filter(starts_here);
            let mut ignored: Vec<ExactPath> = paths.map(|path| ExactPath(path.0[1..].to_vec())).collect();
            ignored.extend(lifecycle.ignore_all.then(ExactPath::default));
            let argument = Argument { family, name: &name, new, ignored };
            let (before, after, verdict, in_form) = match stored.get(&name) {
                Some(Old::Print(print)) => argument.against_print(print, &stored.address, printer),
                Some(Old::Value(value)) => argument.against(value.clone()),
                Some(Old::Withheld) => {
                    let opaque = argument.opaque(&stored.address);
                    (opaque, argument.new.clone(), Verdict::Maybe, false)
                }
                None => argument.against(family.unset(&name)),
            };
            // Only the provider knows whether it reads the files, and an unknown `for_each` is no argument at all.
            let verdict =
                if matches!(name.as_str(), NAMED_FILES | "for_each") { verdict.min(Verdict::Maybe) } else { verdict };
            if verdict != Verdict::No || in_form {
                differences.push(Difference { name: name.clone(), verdict, in_form });
            }
            old.push((name.clone(), before));
            planned.push((name, after));
        }
        Self { old: Value::object(old), planned: Value::object(planned), differences }
    }

    fn of(&self, name: &str) -> Option<&Difference> {
        self.differences.iter().find(|difference| difference.name == name)
    }

    /// Whether the argument changes in essence.
    pub fn verdict(&self, name: &str) -> Verdict {
        self.of(name).map_or(Verdict::No, |difference| difference.verdict)
    }

    /// Whether the argument changes in any way that its provider sees, which excludes being marked as sensitive.
    pub fn exact_verdict(&self, name: &str) -> Verdict {
        let values = self.of(name).filter(|it| it.in_form).and(self.old.get(name).zip(self.planned.get(name)));
        self.verdict(name).max(values.map_or(Verdict::No, |(old, new)| compare(old, new)))
    }

    /// Whether what a `replace_triggered_by` path names inside an argument changes.
    pub fn verdict_at(&self, family: Family, name: &str, path: &[ExactStep], after: Option<&Value>) -> Verdict {
        let is_exact = family.knows_type_of(name);
        let at =
            |start: Option<&Value>| path.iter().try_fold(start?.clone(), |value, step| follow(&value, step, is_exact));
        match (at(self.old.get(name)), at(after.or(self.planned.get(name)))) {
            (None, None) => Verdict::No,
            (Some(old), Some(new)) if is_exact => compare(&old, &new),
            (Some(old), Some(new)) => compare(&essence(family, "", &old), &essence(family, "", &new)),
            // What is unknown may lack the path too.
            (Some(only), None) | (None, Some(only)) => {
                Verdict::from(is_exact && (!only.is_unknown() || (is_pending(&only) && only.ty() != Type::Any)))
                    .max(Verdict::Maybe)
            }
        }
    }
}

struct Argument<'a> {
    family: Family,
    name: &'a str,
    new: Value,
    /// The paths of `ignore_changes` inside it.
    ignored: Vec<ExactPath>,
}

/// The old value, the planned one, and whether they differ in essence and in form.
type Outcome = (Value, Value, Verdict, bool);

impl Argument<'_> {
    fn against(&self, old: Value) -> Outcome {
        let Self { family, name, .. } = *self;
        let typing = if family.knows_type_of(name) { Typing::Exact } else { Typing::Assumed };
        let planned =
            if self.ignored.is_empty() { self.new.clone() } else { self.new.restored(&old, &self.ignored, typing) };
        let verdict = compare(&essence(family, name, &old), &essence(family, name, &planned));
        let in_form = form(family, name, &old) != form(family, name, &planned);
        (old, planned, verdict, in_form)
    }

    /// Stands for an old value that cannot be read.
    fn opaque(&self, address: &str) -> Value {
        Unknown::source(OriginKind::Unavailable, format!("the old `{}` of {address}", self.name), Type::Any, &[]).into()
    }

    fn against_print(&self, old: &super::Print, address: &str, printer: &Printer) -> Outcome {
        let print = |value: &Value| printer.argument(self.family, self.name, value);
        let as_stored = settled(&self.new, address);
        if print(&as_stored) == *old {
            return self.against(as_stored);
        }
        let opaque = self.opaque(address);
        let (verdict, in_form) = old.compare(&print(&self.new), &self.new);
        if self.ignored.iter().any(|path| path.0.is_empty()) {
            (opaque.clone(), opaque, Verdict::No, false)
        } else if !self.ignored.is_empty() {
            (opaque.clone(), Value::derived("restored", Type::Any, [&opaque]), Verdict::Maybe, false)
        } else if verdict == Verdict::No && !self.new.is_null() && self.family == Family::TerraformData {
            (self.new.clone(), self.new.clone(), verdict, in_form)
        } else {
            (opaque, self.new.clone(), verdict, in_form)
        }
    }
}

/// An attribute that the provider computes: as it was, or not known until apply, or one of the two.
fn computed(instance: &Instance, name: &str, changes: Verdict, kept: Value, ty: Type) -> Value {
    let label = || format!("{}{name}", instance.address);
    let marks = kept.deep_marks().without(crate::value::Marks::SENSITIVE);
    Value::from(match changes {
        Verdict::No => return kept,
        Verdict::Maybe => Unknown::source(OriginKind::Provider, label(), ty, &["changed".into()]),
        Verdict::Yes => Unknown::source(OriginKind::Volatile, label(), ty, &[]),
    })
    .with_marks(marks)
}

/// How certainly the provider computes each thing anew.
#[derive(Clone, Copy, Debug)]
pub(super) struct Renewal {
    pub id: Verdict,
    /// The `output` of a `terraform_data`, or whatever else another type has.
    pub rest: Verdict,
}

/// What references see of an instance that was created at `origin` and is planned with `arguments`.
pub(super) fn attributes(instance: &Instance, origin: &str, arguments: &Value, renewal: Renewal) -> Attributes {
    let kept = instance.applied(origin, arguments);
    let renewed = |whole: &Value, name: &str, value: &Value| match name {
        "id" => computed(instance, ".id", renewal.id, value.clone(), Type::String),
        "output" => {
            computed(instance, ".output", renewal.rest, value.clone(), whole.get("input").map_or(Type::Any, Value::ty))
        }
        _ => value.clone(),
    };
    match instance.family() {
        _ if renewal.id.max(renewal.rest) == Verdict::No => kept,
        Family::TerraformData | Family::Null => {
            let whole = Value::record(kept.whole.entries().map(|(name, it)| (name, renewed(&kept.whole, name, it))));
            Attributes { whole, ..kept }
        }
        Family::Random => Attributes { whole: computed(instance, "", renewal.rest, kept.whole, Type::Any), ..kept },
        Family::Other => {
            // Of what is not configured, only these are computed by every type that has them.
            let ids =
                ["arn", "id"].into_iter().filter(|name| renewal.id == Verdict::Yes && arguments.get(name).is_none());
            let ids = ids
                .map(|name| (name, computed(instance, &format!(".{name}"), Verdict::Yes, Value::NULL, Type::String)));
            let named = arguments.with_fields(ids);
            Attributes { whole: computed(instance, "", Verdict::Maybe, kept.whole, Type::Any), named, changes: false }
        }
    }
}

/// The arguments of a `null_resource` as those of the `terraform_data` that it is moved to; none if they are needed
/// and only prints are left.
pub(super) fn as_terraform_data(stored: &Stored, configured: &Value, printer: &Printer) -> Option<Stored> {
    let as_object = |map: &Value| Value::record(map.entries().map(|(key, value)| (key, value.clone())));
    let triggers = match stored.get("triggers") {
        None => None,
        Some(Old::Withheld) => return None,
        Some(Old::Value(unknown)) if unknown.is_unknown() => return None,
        Some(Old::Value(map)) => Some(as_object(map)),
        Some(Old::Print(print)) => {
            let new =
                configured.get("triggers_replace").filter(|new| new.members().all(|it| it.ty() == Type::String))?;
            Some(as_object(Some(new).filter(|new| printer.argument(Family::Null, "triggers", new) == *print)?))
        }
    };
    let arguments = Vec::from_iter(triggers.map(|triggers| ("triggers_replace".into(), Old::Value(triggers))));
    Some(Stored { address: stored.address.clone(), kind: "terraform_data".into(), arguments })
}

//! What changes between the stored arguments of one instance and its configured ones.

use super::arguments::{self, ArgumentChange};
use super::change::Renewal;
use super::compare::{Verdict, compare, follow, form, normal_form};
use super::{KeyedHasher, Old, Stored, rules, secrets};
use crate::limits::Limits;
use crate::schema::{Effect, Flag, ResourceSchema, Shape};
use crate::terraform::{Attributes, Family, Instance, Lifecycle, NamedFiles, is_pending, settled};
use crate::value::{ExactPath, ExactStep, Fact, OriginKind, Str, Type, Typing, Unknown, Value};

/// An argument that may differ, in meaning or at least in form.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    pub name: Str,
    pub verdict: Verdict,
    pub in_form: bool,
    /// Whether it forces a replacement.
    pub replaces: Verdict,
    pub parts: Vec<ArgumentChange>,
}

impl Difference {
    pub fn of(name: Str, parts: Vec<ArgumentChange>) -> Self {
        let replaces = |part: &ArgumentChange| match part.effect {
            Effect::Updates => Verdict::No,
            Effect::MayReplace => Verdict::Maybe,
            Effect::Replaces => part.verdict,
        };
        let verdict = parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::No);
        Self { name, verdict, in_form: false, replaces: parts.iter().map(replaces).max().unwrap_or(Verdict::No), parts }
    }
}

/// What decides how the arguments of one resource compare.
#[derive(Clone, Copy)]
pub(super) struct Basis<'a> {
    pub family: Family,
    pub schema: Option<&'a ResourceSchema>,
    pub lifecycle: &'a Lifecycle,
    pub hasher: &'a KeyedHasher,
    pub limits: &'a Limits,
}

impl Basis<'_> {
    /// `verdict` is that of the values as they are written. `old` is a stand-in unless `has_old`.
    fn difference(&self, name: &Str, (old, new): (&Value, &Value), verdict: Verdict, has_old: bool) -> Difference {
        let attribute = self.schema.and_then(|schema| schema.block.get(name));
        let effect = match attribute {
            _ if verdict == Verdict::No => return Difference::of(name.clone(), Vec::new()),
            // An unknown `for_each` is no argument at all.
            _ if name == "for_each" => {
                let (verdict, replaces) = (Verdict::Maybe, Verdict::Maybe);
                return Difference { verdict, replaces, ..Difference::of(name.clone(), Vec::new()) };
            }
            _ if self.family.replacing_argument() == Some(name) => Effect::Replaces,
            _ if self.family.knows_type_of(name) => Effect::Updates,
            _ if has_old => {
                return Difference::of(name.clone(), arguments::changes(self.schema, name, (old, new), self.limits));
            }
            // Without the old value, only a plain one is sure to differ for the provider too.
            Some(it) if matches!(&it.shape, Shape::Leaf(ty) if ty.is_primitive()) && !new.is_null() => {
                let is_lenient = Flag::LENIENT.iter().any(|flag| it.is(*flag))
                    || new.as_text() == Some("")
                    || !it.conditions.is_null();
                if is_lenient { Effect::MayReplace } else { it.effect }
            }
            _ => Effect::MayReplace,
        };
        let new = attribute.map_or_else(
            || if has_old { new.clone() } else { secrets::concealed_by_name(name, new) },
            |it| arguments::conformed(it, new, self.limits),
        );
        Difference::of(name.clone(), arguments::parts(name, (old, &new), verdict, effect))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// An object of the old arguments, with an unknown for each that only a digest is left of.
    pub old: Value,
    /// The configured arguments once `ignore_changes` has put old values back.
    pub planned: Value,
    pub differences: Vec<Difference>,
    /// Whether the files that it names change it. Never certain, since only the provider knows whether it reads them.
    pub by_files: Verdict,
}

impl Comparison {
    /// `stored` has arguments of the same family.
    pub fn new(basis: Basis, stored: &Stored, configured: &Value, files: Option<&NamedFiles>) -> Self {
        let Basis { family, lifecycle, hasher, .. } = basis;
        let mut names: Vec<Str> = stored.arguments.iter().map(|(name, _)| name.clone()).collect();
        names.extend(
            configured.entries().map(|(name, _)| name).filter(|name| stored.get(name).is_none()).map(Str::from),
        );
        let (mut old, mut planned, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let new = configured.get(&name).cloned().unwrap_or_else(|| family.unset(&name));
            let paths =
                lifecycle.ignore_changes.iter().map(|ignored| &ignored.path).filter(|path| path.starts_at(&name));
            let mut ignored: Vec<ExactPath> = paths.map(|path| ExactPath(path.0[1..].to_vec())).collect();
            ignored.extend(lifecycle.ignore_all.then(ExactPath::default));
            let argument = Argument { family, name: &name, new, ignored };
            let (before, mut after, verdict, in_form) = match stored.get(&name) {
                Some(Old::Digest(digest)) => argument.against_digest(digest, &stored.address, hasher),
                Some(Old::Value(value)) => argument.against(value.clone()),
                Some(Old::Withheld) => {
                    let opaque = argument.opaque(&stored.address);
                    (opaque, argument.new.clone(), Verdict::Maybe, false)
                }
                None => argument.against(family.unset(&name)),
            };
            let has_old = matches!(stored.get(&name), Some(Old::Value(_)) | None);
            let difference = basis.difference(&name, (&before, &after), verdict, has_old);
            // The provider keeps the old spelling of a value that means the same.
            if verdict != Verdict::No && difference.verdict == Verdict::No {
                after = before.clone().with_marks(after.deep_marks().unseen());
            }
            if difference.verdict != Verdict::No || in_form {
                differences.push(Difference { in_form, ..difference });
            }
            old.push((name.clone(), before));
            planned.push((name, after));
        }
        let (old, planned) = (Value::object(old), Value::object(planned));
        for difference in differences.iter_mut().filter(|it| !it.parts.is_empty()) {
            let Some(schema) = basis.schema else { break };
            let mut parts = std::mem::take(&mut difference.parts);
            parts.iter_mut().for_each(|part| rules::refine((&stored.kind, &schema.block), part, &old, &planned));
            parts.retain(|part| part.verdict != Verdict::No);
            *difference = Difference { in_form: difference.in_form, ..Difference::of(difference.name.clone(), parts) };
        }
        differences.retain(|difference| difference.verdict != Verdict::No || difference.in_form);
        let by_files = Verdict::from(!lifecycle.ignore_all && stored.names_other_files(files, hasher));
        Self { old, planned, differences, by_files: by_files.min(Verdict::Maybe) }
    }

    /// What an update computes anew in a resource of type `kind`.
    pub fn renewal(&self, kind: &str, schema: &ResourceSchema, id: Verdict) -> Renewal {
        let mut renewal = Renewal { content: self.by_files, rest: id.max(self.by_files), ..Renewal::all(id) };
        for Difference { name, verdict, .. } in &self.differences {
            let probed = schema.block.get(name).into_iter().flat_map(|it| it.recomputes.iter().map(Str::as_str));
            let recomputed = probed.chain(rules::recomputed(kind, name, &self.planned).iter().copied());
            renewal.attributes.extend(recomputed.map(|attribute| (attribute.into(), *verdict)));
            match name.as_str() {
                "tags" | "tags_all" => renewal.attributes.push(("tags_all".into(), *verdict)),
                _ => renewal.content = renewal.content.max(*verdict),
            }
            renewal.rest = renewal.rest.max(Verdict::Maybe.min(*verdict));
        }
        renewal
    }

    fn of(&self, name: &str) -> Option<&Difference> {
        self.differences.iter().find(|difference| difference.name == name)
    }

    /// Whether the argument changes in meaning.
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
            (Some(old), Some(new)) => compare(&normal_form(family, "", &old), &normal_form(family, "", &new)),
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

/// The old value, the planned one, and whether they differ in meaning and in form.
type Outcome = (Value, Value, Verdict, bool);

impl Argument<'_> {
    fn against(&self, old: Value) -> Outcome {
        let Self { family, name, .. } = *self;
        let typing = if family.knows_type_of(name) { Typing::Exact } else { Typing::Assumed };
        let planned =
            if self.ignored.is_empty() { self.new.clone() } else { self.new.restored(&old, &self.ignored, typing) };
        let verdict = compare(&normal_form(family, name, &old), &normal_form(family, name, &planned));
        let in_form = form(family, name, &old) != form(family, name, &planned);
        (old, planned, verdict, in_form)
    }

    /// Stands for an old value that cannot be read.
    fn opaque(&self, address: &str) -> Value {
        Unknown::source(OriginKind::Unavailable, format!("the old `{}` of {address}", self.name), Type::Any, &[]).into()
    }

    fn against_digest(&self, old: &super::ArgumentDigest, address: &str, hasher: &KeyedHasher) -> Outcome {
        let digest = |value: &Value| hasher.argument(self.family, self.name, value);
        let as_stored = settled(&self.new, address);
        if digest(&as_stored) == *old {
            return self.against(as_stored);
        }
        let opaque = self.opaque(address);
        let (verdict, in_form) = old.compare(&digest(&self.new), &self.new);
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
        Verdict::Yes => {
            let (kind, name) = (OriginKind::Volatile, name.trim_start_matches('.'));
            let pending = Unknown::source(kind, label(), ty, &[]).of_attribute(kind, label().into(), name);
            if name == "id" && instance.family() == Family::TerraformData { pending.not_null() } else { pending }
        }
    })
    .with_marks(marks)
}

/// What references see of an instance that was created at `origin` and is planned with `arguments`.
pub(super) fn attributes(instance: &Instance, origin: &str, arguments: &Value, renewal: &Renewal) -> Attributes {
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
            let whole = computed(instance, "", Verdict::Maybe, kept.whole.clone(), Type::Any);
            let renewal = renewal.clone();
            let identifier = move |name: &str| {
                let is_kept = matches!(name, "arn" | "id") && renewal.of(name) == Verdict::No;
                crate::eval::attribute(&kept.whole, &name.into()).ok().filter(|_| is_kept)
            };
            let with_identifiers =
                whole.as_unknown().map(|it| Unknown::clone(it).with_fact(Fact::Members(Box::new(identifier))));
            Attributes {
                whole: with_identifiers.map_or(whole.clone(), |it| Value::from(it).standing_for(&whole)),
                named,
                changes: false,
            }
        }
    }
}

/// The arguments of a `null_resource` as those of the `terraform_data` that it is moved to; none if they are needed
/// and only digests are left.
pub(super) fn as_terraform_data(stored: &Stored, configured: &Value, hasher: &KeyedHasher) -> Option<Stored> {
    let as_object = |map: &Value| Value::record(map.entries().map(|(key, value)| (key, value.clone())));
    let triggers = match stored.get("triggers") {
        None => None,
        Some(Old::Withheld) => return None,
        Some(Old::Value(unknown)) if unknown.is_unknown() => return None,
        Some(Old::Value(map)) => Some(as_object(map)),
        Some(Old::Digest(digest)) => {
            let new =
                configured.get("triggers_replace").filter(|new| new.members().all(|it| it.ty() == Type::String))?;
            Some(as_object(Some(new).filter(|new| hasher.argument(Family::Null, "triggers", new) == *digest)?))
        }
    };
    let arguments = Vec::from_iter(triggers.map(|triggers| ("triggers_replace".into(), Old::Value(triggers))));
    Some(Stored { address: stored.address.clone(), kind: "terraform_data".into(), arguments, named_files: None })
}

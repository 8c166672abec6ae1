//! One instance of a resource, and what other expressions see of it.

use std::sync::Arc;

use super::expand::Each;
use super::{FeedId, Mode, Module, NamedFiles, Resource};
use crate::diagnostic::Span;
use crate::value::{Data, ExactPath, Origin, OriginKind, Piece, Secrets, Str, Type, Unknown, Value, copy_text};
use crate::world::Run;

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    /// As in `module.app["eu"].helm_release.this[0]`.
    pub address: Str,
    /// Where the last key of the address starts, or its length if it has none.
    pub(super) key_start: usize,
    pub(super) each: Each,
    pub resource: Arc<Resource>,
    /// An object of the arguments that are set, with each kind of nested block as a tuple.
    pub arguments: Value,
    /// What feeds each argument; empty unless feeds were asked for.
    pub feeds: Vec<(Str, FeedId)>,
    pub named_files: Option<NamedFiles>,
    pub references: Vec<Reference>,
    pub prevents_destroy: bool,
    /// It stands for any number of instances, since some `count` or `for_each` on the way to it is not known.
    pub is_speculative: bool,
    /// It is a data source that cannot be read before other changes have been applied.
    pub is_deferred: bool,
}

/// An entry of `replace_triggered_by`, evaluated.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    /// The address of the target without its last key.
    pub block: Str,
    /// As it is spelt in an address; empty if the entry has none.
    pub key: Str,
    pub path: ExactPath,
    pub span: Option<Span>,
}

impl Reference {
    pub fn address(&self) -> Str {
        ecow::eco_format!("{}{}", self.block, self.key)
    }
}

/// The resource types whose behaviour is known without a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    TerraformData,
    Null,
    Random,
    Other,
}

impl Family {
    pub fn of(resource: &Resource) -> Self {
        if resource.mode == Mode::Managed { Self::of_type(&resource.kind) } else { Self::Other }
    }

    pub fn of_type(kind: &str) -> Self {
        match kind {
            "terraform_data" => Self::TerraformData,
            "null_resource" => Self::Null,
            kind if kind.starts_with("random_") => Self::Random,
            _ => Self::Other,
        }
    }

    /// The argument whose change replaces the resource.
    pub fn replacing_argument(self) -> Option<&'static str> {
        match self {
            Self::TerraformData => Some("triggers_replace"),
            Self::Null => Some("triggers"),
            Self::Random => Some("keepers"),
            Self::Other => None,
        }
    }

    /// The value of an argument that is not set.
    pub fn unset(self, argument: &str) -> Value {
        let is_map = self != Self::TerraformData && self.knows_type_of(argument);
        if is_map { Value::null(Type::map(Type::String)) } else { Value::NULL }
    }

    /// Whether this argument's type is the one that the provider sees.
    pub fn knows_type_of(self, argument: &str) -> bool {
        self.replacing_argument() == Some(argument) || (self == Self::TerraformData && argument == "input")
    }
}

/// What references to an instance give.
#[derive(Clone, Debug)]
pub(crate) struct Attributes {
    pub whole: Value,
    /// Where `whole` is unknown, an object of the attributes that are nevertheless known by name.
    pub named: Value,
    /// The plan certainly does something to the instance.
    pub changes: bool,
}

/// Says what each resource is once it has been planned. Instances come after those that they refer to.
pub(crate) trait Resolver {
    /// Called before the resources of a module instance, whose addresses all start with `prefix`.
    fn enter(&mut self, _run: &mut Run, _prefix: &str, _module: &Module) {}

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes;

    /// The texts to mark wherever a variable, a local or an argument has them.
    fn secrets(&self) -> Option<&Secrets> {
        None
    }

    /// The arguments of a resource, with those marked that only the resolver knows to be secret.
    fn concealed(&self, _: &Resource, arguments: Value) -> Value {
        arguments
    }

    /// The address under which a resource or module is compared with an older version.
    fn origin(&self, address: &str) -> Str {
        address.into()
    }
}

/// Every resource as it is after an apply.
pub(crate) struct Applied;

impl Resolver for Applied {
    fn resolve(&mut self, _: &mut Run, instance: &Instance) -> Attributes {
        instance.after_apply(&instance.address)
    }
}

impl Instance {
    pub fn family(&self) -> Family {
        Family::of(&self.resource)
    }

    /// The address without its last key.
    pub fn block(&self) -> &str {
        &self.address[..self.key_start]
    }

    /// What the addresses in its module instance start with.
    pub(super) fn prefix(&self) -> &str {
        &self.address[..self.key_start - self.resource.address.len()]
    }

    pub fn key(&self) -> &str {
        &self.address[self.key_start..]
    }

    /// Its arguments together with the files that they name.
    pub(super) fn hashed_arguments(&self) -> Value {
        NamedFiles::hashed_with(self.named_files.as_ref(), &self.arguments)
    }

    pub fn feed_of(&self, argument: &str) -> FeedId {
        self.feeds.iter().find(|(name, _)| name == argument).map_or(FeedId::NOTHING, |(_, feed)| *feed)
    }

    /// The attributes after an apply, of an object that was created at `origin`.
    pub fn after_apply(&self, origin: &str) -> Attributes {
        match self.resource.mode {
            Mode::Managed => self.applied(origin, &settled(&self.arguments, origin)),
            _ => self.read(),
        }
    }

    /// The attributes of the object that was created at `address` and has these arguments.
    pub fn applied(&self, address: &str, arguments: &Value) -> Attributes {
        let symbol = |kind, label: Str, ty| Value::from(Unknown::source(kind, label, ty, &[]).not_null());
        let id = || symbol(OriginKind::Generated, ecow::eco_format!("the id of {address}"), Type::String);
        let argument = |name, ty| arguments.get(name).cloned().unwrap_or(Value::null(ty));
        let (whole, named) = match self.family() {
            Family::TerraformData => {
                let (input, replace) = (argument("input", Type::Any), argument("triggers_replace", Type::Any));
                let output = input.unmarked_for_state();
                let fields = [("id", id()), ("input", input), ("output", output), ("triggers_replace", replace)];
                let store = arguments.get("store").and_then(|blocks| blocks.members().next());
                (Value::record(fields.into_iter().chain(store.map(|block| ("store", stored(block))))), Value::NULL)
            }
            Family::Null => (
                Value::record([("id", id()), ("triggers", argument("triggers", Type::map(Type::String)))]),
                Value::NULL,
            ),
            Family::Random | Family::Other => {
                (symbol(OriginKind::Provider, copy_text(address), Type::Any), arguments.clone())
            }
        };
        Attributes { whole, named, changes: false }
    }

    /// The attributes of a data source, which are taken to depend on its type and arguments alone.
    pub fn read(&self) -> Attributes {
        let identity = [self.resource.kind.as_str().into(), self.hashed_arguments()];
        let label = self.resource.address.clone();
        let symbol = Unknown::source(OriginKind::Provider, "data", Type::Any, &identity).not_null();
        let kind =
            if self.is_deferred || is_pending(&self.arguments) { OriginKind::Volatile } else { OriginKind::DataSource };
        let whole = Value::from(symbol.of_block(kind, label));
        Attributes { whole, named: self.arguments.clone(), changes: false }
    }
}

/// What references see of the `store` block of a `terraform_data`.
fn stored(block: &Value) -> Value {
    let field = |name| block.get(name).cloned().unwrap_or(Value::NULL);
    let (input, is_sensitive) =
        (field("input").unmarked_for_state().without_marks(crate::value::Marks::EPHEMERAL), field("sensitive"));
    // With a `version`, the value is that of the apply in which the version last changed.
    let value = match field("version") {
        version if version.is_null() && is_sensitive.is_wholly_known() => input,
        version => Unknown::source(OriginKind::Provider, "a stored value", Type::Any, &[version]).into(),
    };
    let (output, sensitive_output) = match is_sensitive.as_bool() {
        Some(true) => (Value::NULL, value),
        None if is_sensitive.is_unknown() => (value.clone(), value),
        _ => (value, Value::NULL),
    };
    Value::record([
        ("input", Value::NULL),
        ("output", output),
        ("replace", field("replace")),
        ("sensitive", is_sensitive),
        ("sensitive_output", sensitive_output.with_marks(crate::value::Marks::SENSITIVE)),
        ("version", field("version")),
    ])
}

/// `value` as an apply leaves it in the state at `address`: what differs in every run has become some fixed value.
pub(crate) fn settled(value: &Value, address: &str) -> Value {
    match value.data() {
        Data::Unknown(unknown) => match unknown.origins().iter().find(|origin| origin.kind == OriginKind::Volatile) {
            Some(Origin { label, .. }) => {
                let (label, identity) = (format!("the last value of {label}"), [address.into(), value.clone()]);
                let symbol = Unknown::source(OriginKind::Generated, label, unknown.ty.clone(), &identity);
                Value::from(symbol).standing_for(value)
            }
            None => value.clone(),
        },
        _ if value.comes_from(OriginKind::Volatile) => value.map_members(|member| settled(member, address)),
        _ => value.clone(),
    }
}

/// Whether an unknown is made of random ids and times alone, so that it equals nothing but itself.
pub(crate) fn is_fresh(unknown: &Unknown) -> bool {
    unknown.origins().iter().all(|origin| origin.kind == OriginKind::Generated)
}

/// Whether part of `value` is certainly not known until apply, which a plan counts as a change.
pub(crate) fn is_pending(value: &Value) -> bool {
    // A variable or a data source may be the condition that decides whether the volatile part is used at all.
    let may_decide =
        |origin: &Origin| !matches!(origin.kind, OriginKind::Volatile | OriginKind::Provider | OriginKind::Generated);
    let is_certain =
        |unknown: &Unknown| unknown.comes_from(OriginKind::Volatile) && !unknown.origins().iter().any(may_decide);
    let mut found = false;
    value.visit_unknowns(&mut |unknown| {
        found |= is_certain(unknown)
            || unknown.pieces().iter().any(|piece| matches!(piece, Piece::Hole(hole) if is_certain(hole)));
    });
    found
}

//! Values that the files alone do not determine.
//!
//! An unknown is a symbol with an identity: computing the same thing from the same unknowns gives the same symbol.
//! That is what lets two addresses be *possibly* equal, and two revisions unchanged *if their unknowns are*.

use std::fmt;
use std::sync::Arc;

use super::{Data, Digest, Fact, Fingerprinter, Marks, Str, Type, Value};

const DOMAIN: &str = "gruntle unknown v1";

/// Why something cannot be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum OriginKind {
    /// Differs in every run: `timestamp()`, `uuid()`.
    Volatile,
    /// Needs a process, a cloud or a key: `run_cmd`, `get_aws_account_id`, sops, a provider's function.
    External,
    /// An environment variable that is not set and has no default.
    Environment,
    /// The output of a dependency.
    Output,
    /// A variable or backend setting that is given no value here.
    Input,
    /// A variable that has a value here, which nothing suggests that a real run overrides.
    Overridable,
    /// An attribute that a provider computes.
    Provider,
    /// A data source or an ephemeral resource.
    DataSource,
    /// A random id or a time that an earlier apply has left in the state. It equals nothing but itself.
    Generated,
    /// A file or module that cannot be read from here.
    Unavailable,
    /// Something that gruntle cannot reproduce exactly.
    Unsupported,
    /// Stands in for an expression whose error is reported, so that the rest can go on.
    Error,
    /// Terragrunt's accident: converting a bare null gives an unknown, which it later writes as `""`.
    NullConversion,
}

impl OriginKind {
    pub fn is_from_provider(self) -> bool {
        matches!(self, Self::Provider | Self::DataSource | Self::Generated)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Volatile => "volatile",
            Self::External => "external",
            Self::Environment => "environment",
            Self::Output => "output",
            Self::Input => "input",
            Self::Overridable => "overridable",
            Self::Provider | Self::DataSource | Self::Generated => "provider",
            Self::Unavailable => "unavailable",
            Self::Unsupported => "unsupported",
            Self::Error => "error",
            Self::NullConversion => "null-conversion",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    pub kind: OriginKind,
    /// For people, as in `get_aws_account_id()`. It never quotes a marked value.
    pub label: Str,
    pub subject: Subject,
}

/// What sort of thing an origin is, where code needs more than its kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    /// A call of this function, whose label quotes no argument.
    Call(Str),
    /// A call of this function, whose label may quote an argument.
    QuotedCall(Str),
    /// A data source by its address in its module, or a module instance that is not read.
    Block(Str),
    /// An attribute of a resource that no provider fills in while it plans: `id`, `arn`, or the `output` of `terraform_data`.
    LateAttribute,
    /// An error in a branch that may not be taken.
    DroppedError,
    Other,
}

/// Gathers the origins of several unknowns. Mostly all have one list, which is then shared.
#[derive(Default)]
struct Origins {
    first: Option<Arc<[Origin]>>,
    others: Vec<Origin>,
}

impl Origins {
    /// Enough to tell a user why; more would make long chains of unknowns quadratic.
    const MOST_OF_A_KIND: usize = 8;

    fn add(&mut self, unknown: &Unknown) {
        if !Arc::ptr_eq(self.first.get_or_insert_with(|| unknown.origins.clone()), &unknown.origins) {
            self.others.extend_from_slice(&unknown.origins);
        }
    }

    fn finish(self) -> Arc<[Origin]> {
        let (first, mut all) = (self.first.unwrap_or_default(), self.others);
        if all.is_empty() {
            return first;
        }
        all.extend_from_slice(&first);
        all.sort_unstable();
        all.dedup();
        let mut of_kind = (None, 0);
        all.retain(|origin| {
            of_kind = (Some(origin.kind), if of_kind.0 == Some(origin.kind) { of_kind.1 + 1 } else { 1 });
            of_kind.1 <= Self::MOST_OF_A_KIND
        });
        all.into()
    }
}

/// A stretch of a partly known string.
#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(Str),
    Hole(Arc<Unknown>),
}

#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub ty: Type,
    pub id: Digest,
    pub never_null: bool,
    /// The sources that it is computed from, sorted.
    pub(super) origins: Arc<[Origin]>,
    /// What is known of a string's text; empty when nothing is.
    pub(super) pieces: Vec<Piece>,
    /// The few strings of which it is one, where that is known. They are no part of its identity.
    pub(super) choices: Option<Arc<[Value]>>,
    pub(super) fact: Option<Arc<Fact>>,
    /// Its identity tells which unit it comes from.
    pub(super) is_exported: bool,
    /// Approximate bytes when it is shown.
    pub(super) weight: u32,
    /// The steps that finding its identity took, until an evaluation has counted them.
    pub(super) debt: u32,
}

impl Unknown {
    const MOST_CHOICES: usize = 16;

    /// A new symbol. Two are the same when their kind, label and `identity` are. Users store digests of it, so the label
    /// is frozen: to show other words, use [`Self::relabelled`].
    pub fn source(kind: OriginKind, label: impl Into<Str>, ty: Type, identity: &[Value]) -> Self {
        Self::of(Subject::Other, kind, label, ty, identity)
    }

    /// The same, for a subject that code will ask about.
    pub fn of(subject: Subject, kind: OriginKind, label: impl Into<Str>, ty: Type, identity: &[Value]) -> Self {
        let label = label.into();
        let mut id = Fingerprinter::new(DOMAIN);
        identity.iter().fold(id.text(kind.name()).text(&label), Fingerprinter::value);
        Self::new(ty, id.finish_recurring(), [Origin { kind, label, subject }].into(), Vec::new())
    }

    /// The result of `operation` on `inputs`, of which some are or hold unknowns.
    pub fn derived<'a>(operation: &str, ty: Type, inputs: impl IntoIterator<Item = &'a Value>) -> Self {
        const BYTES_PER_STEP: u64 = 128;
        let (mut id, mut origins, mut debt) = (Fingerprinter::new(DOMAIN), Origins::default(), 12_u32);
        id.text("derived").text(operation);
        for input in inputs {
            id.value(input);
            debt = debt.saturating_add(u32::try_from(input.size() / BYTES_PER_STEP).unwrap_or(u32::MAX));
            input.visit_unknowns(&mut |unknown| origins.add(unknown));
        }
        Self { debt, ..Self::new(ty, id.finish_recurring(), origins.finish(), Vec::new()) }
    }

    fn new(ty: Type, id: Digest, origins: Arc<[Origin]>, pieces: Vec<Piece>) -> Self {
        const OWN_SIZE: usize = 96;
        const ORIGIN_SIZE: usize = 32;
        let shown = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.len(),
            Piece::Hole(hole) => hole.weight(),
        });
        let weight = origins.iter().map(|origin| ORIGIN_SIZE + origin.label.len()).chain(shown);
        let weight = u32::try_from(weight.fold(OWN_SIZE, usize::saturating_add)).unwrap_or(u32::MAX);
        Self {
            ty,
            id,
            never_null: false,
            origins,
            pieces,
            choices: None,
            fact: None,
            is_exported: false,
            weight,
            debt: 0,
        }
    }

    pub fn with_fact(self, fact: Fact) -> Self {
        Self { fact: Some(Arc::new(fact)), ..self }
    }

    pub fn not_null(self) -> Self {
        Self { never_null: true, ..self }
    }

    /// This symbol as one of `choices`, if they are short strings or nulls.
    pub fn among(self, choices: &[Value]) -> Self {
        const LARGEST_CHOICE: u64 = 1024;
        // A choice that has choices of its own is replaced by those, so that they never nest.
        let nested = |choice: &Value| choice.as_unknown().map_or(0, |it| it.choices().len());
        let flat = |choice: &'_ Value| match choice.as_unknown().filter(|_| nested(choice) > 0) {
            Some(inner) => inner.choices().to_vec(),
            None => vec![choice.clone()],
        };
        let has_nested_hole = |unknown: &Arc<Self>| {
            unknown.pieces.iter().any(|piece| matches!(piece, Piece::Hole(hole) if hole.choices.is_some()))
        };
        let is_text = |choice: &Value| match choice.as_unknown() {
            Some(unknown) => nested(choice) > 0 || !(unknown.pieces.is_empty() || has_nested_hole(unknown)),
            None => choice.is_null() || choice.as_text().is_some(),
        };
        if !choices.iter().all(|choice| choice.size() <= LARGEST_CHOICE && is_text(choice)) {
            return self;
        }
        let choices: Arc<[Value]> = choices.iter().flat_map(flat).collect();
        Self { choices: (choices.len() <= Self::MOST_CHOICES).then_some(choices), ..self }
    }

    pub fn choices(&self) -> &[Value] {
        self.choices.as_deref().unwrap_or_default()
    }

    /// The same symbol converted to `ty`.
    pub fn converted(&self, ty: Type) -> Self {
        let pieces = if ty == Type::String { self.pieces.clone() } else { Vec::new() };
        let (never_null, choices) = (self.never_null, self.choices.clone());
        let (fact, is_exported) = (self.fact.clone(), self.is_exported);
        Self { never_null, choices, fact, is_exported, ..Self::new(ty, self.id, self.origins.clone(), pieces) }
    }

    /// This symbol under a more precise name, such as that of the attribute through which it was reached.
    pub fn relabelled(self, kind: OriginKind, label: Str) -> Self {
        self.with_origin(Origin { kind, label, subject: Subject::Other })
    }

    /// This symbol as the attribute `name` of a resource.
    pub fn of_attribute(self, kind: OriginKind, label: Str, name: &str) -> Self {
        let subject = if matches!(name, "id" | "arn" | "output") { Subject::LateAttribute } else { Subject::Other };
        self.with_origin(Origin { kind, label, subject })
    }

    /// This symbol as what the block at `address` gives.
    pub fn of_block(self, kind: OriginKind, address: Str) -> Self {
        self.with_origin(Origin { kind, label: address.clone(), subject: Subject::Block(address) })
    }

    fn with_origin(self, origin: Origin) -> Self {
        Self { never_null: self.never_null, ..Self::new(self.ty, self.id, [origin].into(), self.pieces) }
    }

    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    pub fn comes_from(&self, kind: OriginKind) -> bool {
        self.origins.iter().any(|origin| origin.kind == kind)
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub(super) fn weight(&self) -> usize {
        self.weight as usize
    }
}

/// The known text with each hole as `${origin}`, as in `state-${get_aws_account_id()}`.
impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pieces.is_empty() {
            let labels: Vec<&str> = self.origins.iter().map(|origin| origin.label.as_str()).collect();
            return write!(f, "${{{}}}", labels.join(", "));
        }
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Hole(hole) => hole.fmt(f),
        })
    }
}

impl Value {
    /// The unknown result of `operation` on `inputs`, with all their marks.
    pub(crate) fn derived<'a>(operation: &str, ty: Type, inputs: impl IntoIterator<Item = &'a Value> + Clone) -> Self {
        let marks = inputs.clone().into_iter().fold(Marks::NONE, |marks, input| marks | input.deep_marks());
        Value::from(Unknown::derived(operation, ty, inputs)).with_marks(marks)
    }

    /// This unknown as one of `choices`, where it can tell which files a path may be.
    pub(crate) fn among<'a>(self, choices: impl IntoIterator<Item = &'a Value>) -> Self {
        let choices: Vec<Value> = choices.into_iter().take(Unknown::MOST_CHOICES + 1).cloned().collect();
        let marks = choices.iter().fold(Marks::NONE, |marks, choice| marks | choice.marks());
        match self.as_unknown().filter(|_| marks.is_empty() && !choices.is_empty()) {
            Some(unknown) => Value::from(Unknown::clone(unknown).among(&choices)).standing_for(&self),
            None => self,
        }
    }

    /// The steps that went into an unknown that was just made. They are given once.
    #[inline]
    pub(crate) fn take_debt(&mut self) -> u64 {
        let Data::Unknown(unknown) = &mut self.data else { return 0 };
        if unknown.debt == 0 {
            return 0;
        }
        Arc::get_mut(unknown).map_or(0, |unknown| std::mem::take(&mut unknown.debt).into())
    }

    /// What an expression is taken to be once its error has been reported.
    pub(crate) fn failed() -> Self {
        Unknown::source(OriginKind::Error, "an error", Type::Any, &[]).into()
    }

    pub(crate) fn visit_unknowns(&self, visit: &mut dyn FnMut(&Unknown)) {
        match self.data() {
            Data::Unknown(unknown) => visit(unknown),
            _ if self.is_wholly_known() => {}
            _ => self.members().for_each(|member| member.visit_unknowns(visit)),
        }
    }

    /// Whether an unknown in this value has an origin of this kind.
    pub(crate) fn comes_from(&self, kind: OriginKind) -> bool {
        let mut found = false;
        self.visit_unknowns(&mut |unknown| found |= unknown.comes_from(kind));
        found
    }

    /// The origins of all unknowns in this value, sorted.
    pub(crate) fn origins(&self) -> Arc<[Origin]> {
        let mut origins = Origins::default();
        self.visit_unknowns(&mut |unknown| origins.add(unknown));
        origins.finish()
    }
}

/// Joins strings that may be unknown, keeping the known text around the holes.
#[derive(Default)]
pub(crate) struct TextBuilder {
    pieces: Vec<Piece>,
    tail: String,
    marks: Marks,
    len: usize,
}

impl TextBuilder {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { tail: String::with_capacity(bytes), ..Self::default() }
    }

    /// Approximate bytes so far.
    pub fn size(&self) -> u64 {
        self.len as u64
    }

    pub fn mark(&mut self, marks: Marks) {
        self.marks |= marks;
    }

    pub fn push_str(&mut self, text: &str) {
        self.tail.push_str(text);
        self.len += text.len();
    }

    /// Appends a primitive or an unknown. Any other value is refused with `false`.
    pub fn push(&mut self, value: &Value) -> bool {
        self.mark(value.marks());
        match value.data() {
            Data::String(text) => self.push_str(text),
            Data::Bool(value) => self.push_str(if *value { "true" } else { "false" }),
            Data::Number(number) => match number.as_small() {
                Some(small) => self.push_str(itoa::Buffer::new().format(small)),
                None => self.push_str(&ecow::eco_format!("{number}")),
            },
            Data::Unknown(unknown) if unknown.ty == Type::Any || unknown.ty.is_primitive() => {
                self.push_unknown(unknown)
            }
            _ => return false,
        }
        true
    }

    pub fn push_unknown(&mut self, unknown: &Arc<Unknown>) {
        if unknown.pieces.is_empty() {
            self.close_text();
            self.pieces.push(Piece::Hole(unknown.clone()));
            self.len = self.len.saturating_add(unknown.weight());
        }
        for piece in &unknown.pieces {
            match piece {
                Piece::Text(text) => self.push_str(text),
                Piece::Hole(hole) => self.push_unknown(hole),
            }
        }
    }

    fn close_text(&mut self) {
        if !self.tail.is_empty() {
            self.pieces.push(Piece::Text(super::normalize(super::copy_text(&self.tail))));
            self.tail.clear();
        }
    }

    /// The string. Its identity depends on its pieces alone, not on how they were joined.
    pub fn finish(mut self) -> Value {
        if self.pieces.is_empty() {
            return Value::from(self.tail.as_str()).with_marks(self.marks);
        }
        self.close_text();
        if let [Piece::Hole(only)] = &self.pieces[..] {
            return Value::from(only.converted(Type::String).not_null()).with_marks(self.marks);
        }
        let (mut id, mut origins) = (Fingerprinter::new(DOMAIN), Origins::default());
        id.text("text");
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => id.count(0).text(text),
                Piece::Hole(hole) => {
                    origins.add(hole);
                    id.count(1).digest(&hole.id)
                }
            };
        }
        let unknown = Unknown::new(Type::String, id.finish_recurring(), origins.finish(), self.pieces).not_null();
        Value::from(unknown).with_marks(self.marks)
    }
}

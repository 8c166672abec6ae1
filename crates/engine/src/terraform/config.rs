//! What the blocks of a module declare. Every expression keeps its own file, since an override may come from another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::constraint::Defaults;
use crate::diagnostic::{Anchor, Span};
use crate::syntax::{Attribute, Block, Body, Expr};
use crate::value::{ExactPath, Str, Type, Value};

/// An expression and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub expr: Expr,
    pub anchor: Anchor,
}

impl Written {
    pub fn span(&self) -> Option<Span> {
        self.anchor.span(self.expr.range)
    }
}

/// The content of a top-level block, cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub attributes: Vec<(Anchor, Arc<Attribute>)>,
    pub blocks: Vec<(Anchor, Arc<Block>)>,
}

impl Arguments {
    pub(super) fn new(body: Body, anchor: Anchor) -> Self {
        Self {
            attributes: body.attributes.into_iter().map(|attribute| (anchor, Arc::new(attribute))).collect(),
            blocks: body.blocks.into_iter().map(|block| (anchor, Arc::new(block))).collect(),
        }
    }

    pub fn get(&self, name: &str) -> Option<Written> {
        let (anchor, attribute) = self.attributes.iter().find(|(_, attribute)| attribute.name == name)?;
        Some(Written { expr: attribute.value.clone(), anchor: *anchor })
    }

    /// Where the argument or the first block of this name is.
    pub fn span_of(&self, name: &str) -> Option<Span> {
        let attributes = self.attributes.iter().map(|(anchor, it)| (anchor, &it.name, it.range));
        let blocks = self.blocks.iter().map(|(anchor, block)| (anchor, block_name(block), block.range));
        attributes.chain(blocks).find(|(_, found, _)| *found == name).and_then(|(anchor, _, range)| anchor.span(range))
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Written> {
        let written = self.get(name)?;
        self.attributes.retain(|(_, attribute)| attribute.name != name);
        Some(written)
    }

    pub(super) fn take_blocks(&mut self, kinds: &[&str]) -> Vec<(Anchor, Arc<Block>)> {
        self.blocks.extract_if(.., |(_, block)| kinds.contains(&block.kind.as_str())).collect()
    }

    /// An override replaces arguments one by one, and all blocks of a kind at once. `lifecycle` is merged later.
    pub(super) fn overridden(&self, over: &Self) -> Self {
        let attributes = over.attributes.iter().map(|(_, attribute)| &attribute.name);
        let replaced: crate::hashing::HashSet<&Str> =
            attributes.chain(over.blocks.iter().map(|(_, block)| block_name(block))).collect();
        let mut merged = self.clone();
        merged.attributes.retain(|(_, attribute)| !replaced.contains(&attribute.name));
        merged.blocks.retain(|(_, block)| block.kind == "lifecycle" || !replaced.contains(block_name(block)));
        merged.attributes.extend(over.attributes.iter().cloned());
        merged.blocks.extend(over.blocks.iter().cloned());
        merged
    }
}

/// The kind of block that `block` is or, if it is `dynamic`, makes.
pub(crate) fn block_name(block: &Block) -> &Str {
    block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
}

/// A `validation` or `precondition` block.
#[derive(Debug)]
pub(super) struct Condition {
    pub holds: Written,
    pub message: Option<Written>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Str,
    pub span: Option<Span>,
    pub ty: Option<Type>,
    /// Already of the type. A required variable has none.
    pub default: Option<Value>,
    pub nullable: bool,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub(super) defaults: Defaults,
    pub(super) validations: Vec<Condition>,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub name: Str,
    pub span: Option<Span>,
    pub sensitive: bool,
    pub(super) constraint: Option<(Type, Defaults)>,
    pub value: Option<Written>,
    pub(super) preconditions: Vec<Condition>,
}

/// How many instances a block has.
#[derive(Debug, Default)]
pub(crate) enum Repetition {
    #[default]
    Once,
    Count(Written),
    ForEach(Written),
    /// OpenTofu's `lifecycle { enabled }`.
    Enabled(Written),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Managed,
    Data,
    Ephemeral,
}

#[derive(Debug)]
pub(crate) struct Resource {
    pub mode: Mode,
    /// The resource type.
    pub kind: Str,
    /// Within its module, as in `data.aws_region.this`.
    pub address: Str,
    pub span: Option<Span>,
    /// Without the arguments and blocks that the language itself defines.
    pub arguments: Arguments,
    /// As in `aws.east`, if the block names one.
    pub provider: Option<Str>,
    pub repetition: Repetition,
    pub lifecycle: Lifecycle,
    /// `provisioner` and `connection` blocks, which no plan looks at.
    pub(super) provisioners: Arguments,
    pub depends_on: Vec<Written>,
}

#[derive(Debug, Default)]
pub(crate) struct Lifecycle {
    pub ignore_all: bool,
    pub ignore_changes: Vec<Ignored>,
    pub replace_triggered_by: Vec<TriggeredBy>,
    /// The `replace_triggered_by` arguments of override files, which the tools drop.
    pub dropped_references: Vec<Option<Span>>,
    pub prevent_destroy: Option<Written>,
    pub create_before_destroy: Option<Written>,
    /// `destroy = false`: what would be destroyed is dropped from the state instead.
    pub forgets: bool,
    pub(super) action_triggers: Vec<(Anchor, Block)>,
    pub(super) preconditions: Vec<Condition>,
}

/// One entry of `ignore_changes`.
#[derive(Debug)]
pub(crate) struct Ignored {
    pub path: ExactPath,
    pub span: Option<Span>,
}

/// One entry of `replace_triggered_by`.
#[derive(Debug)]
pub(crate) struct TriggeredBy {
    /// A resource of the same module.
    pub resource: Str,
    pub key: Option<Written>,
    /// Empty for the whole resource.
    pub path: ExactPath,
    pub span: Option<Span>,
}

/// A `module` block.
#[derive(Debug)]
pub(crate) struct Call {
    pub name: Str,
    pub span: Option<Span>,
    pub source: Option<Written>,
    pub version: Option<Written>,
    /// The child's variables.
    pub arguments: Arguments,
    pub repetition: Repetition,
    /// Each provider of the child and the caller's that stands for it, as text.
    pub(super) providers: Vec<(Str, Str)>,
    pub depends_on: Vec<Written>,
}

impl Call {
    /// The source, if it is written out as a path.
    pub fn local_source(&self) -> Option<&str> {
        self.source.as_ref()?.expr.as_literal_str().map(Str::as_str).filter(|source| is_local_source(source))
    }
}

pub(crate) fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start)) || matches!(source, "." | "..")
}

#[derive(Debug)]
pub(crate) struct Provider {
    pub name: Str,
    pub alias: Option<Str>,
    pub arguments: Arguments,
}

/// A `backend` or `cloud` block.
#[derive(Debug)]
pub(crate) struct Backend {
    /// `cloud` for a cloud block.
    pub kind: Str,

    pub body: Body,
    pub anchor: Anchor,
    pub span: Option<Span>,
    /// The name of its file.
    pub file: Str,
    pub overrides: bool,
}

/// A block that tells the tool what became of objects in the state. Addresses are relative to its module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Refactoring {
    Moved {
        from: Str,
        to: Str,
    },
    /// A `removed` block that leaves the object in place.
    Forgotten(Str),
    /// A `removed` block that destroys the object.
    Destroyed(Str),
    /// The address has no instance keys.
    Imported(Str),
}

impl Refactoring {
    /// The same block in the module instance whose addresses start with `prefix`.
    pub fn under(&self, prefix: &str) -> Self {
        let whole = |address: &Str| Str::from([prefix, address].concat());
        match self {
            Self::Moved { from, to } => Self::Moved { from: whole(from), to: whole(to) },
            Self::Forgotten(address) => Self::Forgotten(whole(address)),
            Self::Destroyed(address) => Self::Destroyed(whole(address)),
            Self::Imported(address) => Self::Imported(whole(address)),
        }
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Moved { .. } => "moved",
            Self::Forgotten(_) | Self::Destroyed(_) => "removed",
            Self::Imported(_) => "import",
        }
    }
}

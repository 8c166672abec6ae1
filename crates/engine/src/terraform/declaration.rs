//! The things in a module that have a name, and the names that each of them uses.

use std::fmt;
use std::sync::Arc;

use super::config::{Arguments, Call, Output, Resource, Variable, Written};
use super::lower;
use crate::diagnostic::{Anchor, Span};
use crate::syntax::{Block, Expr, ExprKind, Step};
use crate::value::Str;
use crate::world::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Space {
    Variable,
    Local,
    Data,
    Ephemeral,
    Resource,
    Call,
    Output,
}

impl Space {
    pub fn declared_by(block: &str) -> Option<Self> {
        Some(match block {
            "variable" => Self::Variable,
            "data" => Self::Data,
            "ephemeral" => Self::Ephemeral,
            "resource" => Self::Resource,
            "module" => Self::Call,
            "output" => Self::Output,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name<S = Str> {
    pub space: Space,
    /// The type of a resource; otherwise empty.
    pub kind: S,
    pub name: S,
}

impl Name {
    pub fn borrowed(&self) -> Name<&str> {
        Name { space: self.space, kind: &self.kind, name: &self.name }
    }
}

impl<'a> Name<&'a str> {
    /// What a reference starts with, and how many of its steps say so.
    pub fn referred_to(root: &'a str, steps: &'a [Step]) -> Option<(Self, usize)> {
        let step = |index: usize| steps.get(index).and_then(Step::as_attribute).map(Str::as_str);
        let (space, kind, taken) = match root {
            "var" => (Space::Variable, "", 1),
            "local" => (Space::Local, "", 1),
            "module" => (Space::Call, "", 1),
            "data" => (Space::Data, step(0)?, 2),
            "ephemeral" => (Space::Ephemeral, step(0)?, 2),
            "resource" => (Space::Resource, step(0)?, 2),
            kind => (Space::Resource, kind, 1),
        };
        // The tools also take `var["name"]`.
        Some((Self { space, kind, name: steps.get(taken - 1)?.as_name()? }, taken))
    }
}

impl<S: fmt::Display> fmt::Display for Name<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { space, kind, name } = self;
        match space {
            Space::Variable => write!(f, "var.{name}"),
            Space::Local => write!(f, "local.{name}"),
            Space::Data => write!(f, "data.{kind}.{name}"),
            Space::Ephemeral => write!(f, "ephemeral.{kind}.{name}"),
            Space::Resource => write!(f, "{kind}.{name}"),
            Space::Call => write!(f, "module.{name}"),
            Space::Output => write!(f, "output.{name}"),
        }
    }
}

#[derive(Debug)]
pub(super) enum Item {
    Variable(Variable),
    Local(Written),
    Output(Output),
    Resource(Arc<Resource>),
    Call(Call),
    /// A block of an override file.
    Fragment,
}

/// A reference, cut to what it names.
#[derive(Debug)]
pub(super) struct Use {
    pub root: Str,
    /// A reserved root counts as the type of a resource here, so the name of `count.index` is `index`.
    pub name: Option<Name>,
    pub span: Option<Span>,
    /// False where it is only checked once everything else has been evaluated.
    pub orders: bool,
}

#[derive(Debug)]
pub(super) struct Declaration {
    pub name: Name,
    pub span: Option<Span>,
    /// As written, for an override to be merged with.
    pub written: Arguments,
    pub is_json: bool,
    pub item: Item,
    pub uses: Vec<Use>,
}

impl Declaration {
    pub fn new(name: Name, span: Option<Span>, written: Arguments, is_json: bool) -> Self {
        Self { name, span, written, is_json, item: Item::Fragment, uses: Vec::new() }
    }

    pub fn lower(&mut self, run: &mut Run) {
        let mut uses = Uses { found: Vec::new(), iterators: Vec::new(), orders: true };
        self.item = lower::item(run, self, &mut uses);
        self.uses = uses.found;
    }

    pub fn overridden(&self, run: &mut Run, over: &Self) -> Self {
        let written = self.written.overridden(&over.written);
        let mut merged = Self::new(self.name.clone(), self.span, written, self.is_json || over.is_json);
        merged.lower(run);
        merged
    }
}

/// Gathers the references of one declaration.
pub(super) struct Uses {
    found: Vec<Use>,
    /// The names that the enclosing `dynamic` blocks bind.
    iterators: Vec<Str>,
    pub orders: bool,
}

impl Uses {
    pub fn expr(&mut self, anchor: Anchor, expr: &Expr) {
        expr.references(&mut |reference| {
            if !self.iterators.contains(reference.root) {
                let name = Name::referred_to(reference.root, reference.steps).map(|(name, taken)| {
                    // Clones share a long text, where a conversion would copy it.
                    let step = |index: usize| reference.steps[index].as_name().cloned().unwrap_or_default();
                    let kind = match (name.kind, taken) {
                        ("", _) => Str::new(),
                        (_, 1) => reference.root.clone(),
                        _ => step(0),
                    };
                    Name { space: name.space, kind, name: step(taken - 1) }
                });
                let (root, span) = (reference.root.clone(), anchor.span(reference.range));
                self.found.push(Use { root, name, span, orders: self.orders });
            }
        });
    }

    pub fn written<'a>(&mut self, written: impl IntoIterator<Item = &'a Written>) {
        written.into_iter().for_each(|written| self.expr(written.anchor, &written.expr));
    }

    pub fn arguments(&mut self, arguments: &Arguments) {
        arguments.attributes.iter().for_each(|(anchor, attribute)| self.expr(*anchor, &attribute.value));
        arguments.blocks.iter().for_each(|(anchor, block)| self.block(*anchor, block));
    }

    fn block(&mut self, anchor: Anchor, block: &Block) {
        let outer = self.iterators.len();
        let is_dynamic = block.kind == "dynamic";
        if is_dynamic {
            block.body.attribute("for_each").into_iter().for_each(|each| self.expr(anchor, &each.value));
            self.iterators.extend(iterator_of(block).cloned());
        }
        for attribute in block.body.attributes.iter().filter(|attribute| !is_dynamic || attribute.name == "labels") {
            self.expr(anchor, &attribute.value);
        }
        block.body.blocks.iter().for_each(|inner| self.block(anchor, inner));
        self.iterators.truncate(outer);
    }
}

/// The name that a `dynamic` block binds.
pub(super) fn iterator_of(block: &Block) -> Option<&Str> {
    match block.body.attribute("iterator").map(|iterator| &iterator.value) {
        Some(Expr { kind: ExprKind::Reference(name, _), .. }) => Some(name),
        Some(other) => other.as_literal_str(),
        None => block.labels.first(),
    }
}

//! Our own syntax tree: small nodes, text already unescaped, and ranges into the source.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::diagnostic::Range;
use crate::value::{Str, Value};

/// The content of a file or block, each kind in source order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: Str,
    /// The name alone.
    pub range: Range,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub kind: Str,
    pub labels: Vec<Str>,
    /// The kind and the labels.
    pub range: Range,
    pub body: Body,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

impl Block {
    /// Where the argument or block is that `names` lead to from this block.
    pub fn range_at(&self, names: &[&str]) -> Option<Range> {
        let [name, rest @ ..] = names else { return Some(self.range) };
        let attribute = self.body.attribute(name).filter(|_| rest.is_empty()).map(|attribute| attribute.range);
        attribute.or_else(|| self.body.blocks_of(name).find_map(|block| block.range_at(rest)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// A number, bool, null, or a string with nothing to interpolate.
    Literal(Value),
    /// Always gives a string.
    Template(Box<[Part]>),
    /// `(x)`, or `"${x}"`, which gives `x` unconverted.
    Wrapped(Box<Expr>),
    Tuple(Box<[Expr]>),
    /// Keys and values in source order, repeats included. A bare name as a key is a string literal.
    Object(Box<[(Expr, Expr)]>),
    /// A name and the steps after it: `each`, `local.tags["Name"]`.
    Reference(Str, Box<[Step]>),
    /// A reference that ends in a dot. It is a syntax error, and is kept for the sake of completions.
    Unfinished(Box<Expr>),
    /// Steps after anything but a name.
    Traversal(Box<Expr>, Box<[Step]>),
    Call(Box<Call>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The condition and the two branches.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub range: Range,
    /// On the first step of a reference, what a scope has found the reference to name.
    pub resolution: Resolution,
}

/// Room for a scope to note what a name stands for, so that it looks it up only once. Zero is no note, and a copy has none.
#[derive(Debug, Default)]
pub(crate) struct Resolution(AtomicU64);

impl Resolution {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn set(&self, note: u64) {
        self.0.store(note, Ordering::Relaxed);
    }
}

impl Clone for Resolution {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum StepKind {
    Attribute(Str),
    /// `[key]`, or `.0`.
    Index(Expr),
    /// `[*]` or `.*`, with the steps that apply to each element.
    Splat(Box<[Step]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// With its namespace, if any: `provider::aws::arn_parse`.
    pub name: Str,
    pub args: Box<[Expr]>,
    /// The last argument is followed by `...`.
    pub expand_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

/// `for key, value in collection`.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub key: Option<Str>,
    pub value: Str,
    pub collection: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub head: Loop,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub grouped: bool,
    pub filter: Option<Expr>,
}

/// A piece of a template, with `~` and heredoc indentation already applied.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    Text(Str),
    Interpolation(Expr),
    If { condition: Expr, then: Box<[Part]>, otherwise: Box<[Part]> },
    For { head: Box<Loop>, body: Box<[Part]> },
}

impl Expr {
    /// What stands for text that cannot be parsed. It is as unknown as any value whose error has been reported.
    pub(super) fn broken(range: Range) -> Self {
        Self { kind: ExprKind::Literal(Value::failed()), range }
    }

    /// The text of a string that needs no evaluation.
    pub fn as_literal_str(&self) -> Option<&Str> {
        match &self.kind {
            ExprKind::Literal(value) => value.as_str(),
            _ => None,
        }
    }

    /// Whether this is `a.b` or `a[0]`, which the tools refuse to evaluate as the key of an object. It parses, because
    /// the `providers` of a module have such keys.
    pub fn is_ambiguous_key(&self) -> bool {
        let is_fixed = |step: &Step| match &step.kind {
            StepKind::Attribute(_) => true,
            StepKind::Index(key) => matches!(key.kind, ExprKind::Literal(_)),
            StepKind::Splat(_) => false,
        };
        matches!(&self.kind, ExprKind::Reference(_, steps) if steps.iter().all(is_fixed))
    }
}

impl Step {
    pub fn new(kind: StepKind, range: Range) -> Self {
        Self { kind, range, resolution: Resolution::default() }
    }

    pub fn as_attribute(&self) -> Option<&Str> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }

    /// The name in `.name` or `["name"]`.
    pub fn as_name(&self) -> Option<&Str> {
        match &self.kind {
            StepKind::Index(key) => key.as_literal_str(),
            _ => self.as_attribute(),
        }
    }
}

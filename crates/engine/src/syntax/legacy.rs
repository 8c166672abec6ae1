//! The form that Terragrunt read before 0.19: a `terragrunt` key among the variables of an HCL 1 file.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::ast::{Attribute, Block, Body, Call, Expr, ExprKind, Part};
use super::cursor::Cursor;
use super::lower;
use super::skeleton::Scanner;
use super::source::Source;
use crate::diagnostic::{Anchor, Range, Result};
use crate::limits::Limits;
use crate::value::{Str, Value, normalize};

const KEY: &str = "terragrunt";

#[derive(Clone, Debug)]
pub(crate) struct Legacy {
    /// What is under the `terragrunt` key, in the shape of today's `terragrunt.hcl`.
    pub config: Body,
    /// The other keys of the file.
    pub variables: Body,
}

/// Parses a file that has a top-level `terragrunt` block or object; `None` for any other.
pub(crate) fn parse_legacy(text: &str, anchor: Anchor, limits: &Limits) -> Result<Option<Legacy>> {
    let source = Source::new(text, anchor, limits).without_directives();
    if !memchr::memmem::find_iter(text.as_bytes(), KEY).any(|start| looks_like_key(source, start)) {
        return Ok(None);
    }
    let mut reader = Reader { cursor: Cursor::new(source), depth: 0, found: false, in_config: false };
    let items = reader.file();
    if !reader.found {
        return Ok(None);
    }
    let (mut config, mut variables) = (Vec::new(), Vec::new());
    for item in items? {
        match item.value {
            Node::Object(inner, _) if item.key.text == KEY && item.labels.is_empty() => config.extend(inner),
            _ => variables.push(item),
        }
    }
    Ok(Some(Legacy { config: body(config, KEY), variables: body(variables, "") }))
}

/// Whether the `terragrunt` at `start` begins a line and is followed by `{` or `= {`.
fn looks_like_key(source: Source, start: usize) -> bool {
    let before = source.text.get(source.start..start).unwrap_or_default().trim_end_matches([' ', '\t', '"']);
    let after = source.text.get(start + KEY.len()..).unwrap_or_default();
    (before.is_empty() || before.ends_with('\n'))
        && after.trim_start_matches(|letter: char| letter.is_whitespace() || "\"=".contains(letter)).starts_with('{')
}

struct Word {
    text: Str,
    range: Range,
}

/// `key = value` or `key "label" { }`. HCL 1 does not tell attributes from blocks.
struct Item {
    key: Word,
    labels: Vec<Word>,
    value: Node,
}

enum Node {
    Object(Vec<Item>, Range),
    List(Vec<Node>, Range),
    Term(Expr),
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    depth: u32,
    /// Whether the top-level `terragrunt` key has been met.
    found: bool,
    /// Only Terragrunt replaced `${ }`. To Terraform, which read the variables, it was text.
    in_config: bool,
}

impl Reader<'_> {
    fn file(&mut self) -> Result<Vec<Item>> {
        let items = self.items()?;
        if self.cursor.peek().is_some() { Err(self.cursor.expected("a key")) } else { Ok(items) }
    }

    fn items(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        self.cursor.skip_lines()?;
        while !matches!(self.cursor.peek(), None | Some(b'}')) {
            items.push(self.item()?);
            self.separator()?;
        }
        Ok(items)
    }

    fn separator(&mut self) -> Result<bool> {
        self.cursor.skip_lines()?;
        let comma = self.cursor.eat(b',');
        self.cursor.skip_lines().map(|()| comma.is_some())
    }

    fn item(&mut self) -> Result<Item> {
        let key = self.word()?.ok_or_else(|| self.cursor.expected("a key"))?;
        let labels = std::iter::from_fn(|| self.word().transpose()).collect::<Result<Vec<_>>>()?;
        if self.cursor.peek() != Some(b'{') && (!labels.is_empty() || self.cursor.eat(b'=').is_none()) {
            return Err(self.cursor.expected(if labels.is_empty() { "`=` or `{`" } else { "`{`" }));
        }
        self.cursor.skip_lines()?;
        if self.depth == 0 {
            self.in_config = key.text == KEY && labels.is_empty() && self.cursor.peek() == Some(b'{');
            self.found |= self.in_config;
        }
        // Each label may become an object around the value.
        let outer = self.depth;
        self.depth = outer.saturating_add(u32::try_from(labels.len()).unwrap_or(u32::MAX));
        self.cursor.source.check_depth(self.depth, key.range)?;
        let value = self.node()?;
        self.depth = outer;
        Ok(Item { key, labels, value })
    }

    /// A key or label, and the space after it.
    fn word(&mut self) -> Result<Option<Word>> {
        let word = if self.cursor.peek() == Some(b'"') {
            let string = self.term()?;
            Word { text: self.uninterpolated(&string), range: string.range }
        } else {
            let Some(mut range) = self.cursor.name() else { return Ok(None) };
            while let Some(dot) = self.cursor.eat(b'.') {
                range = range.to(self.cursor.name().unwrap_or(dot));
            }
            Word { text: normalize(range.of(self.cursor.source.text).into()), range }
        };
        self.cursor.skip_lines()?;
        Ok(Some(word))
    }

    fn node(&mut self) -> Result<Node> {
        if !matches!(self.cursor.peek(), Some(b'{' | b'[')) {
            return self.scalar().map(Node::Term);
        }
        let is_object = self.cursor.peek() == Some(b'{');
        let open = self.cursor.take(1);
        self.depth += 1;
        self.cursor.source.check_depth(self.depth, open)?;
        let node = if is_object {
            Node::Object(self.items()?, open.to(self.cursor.close(open, b'}')?))
        } else {
            Node::List(self.elements()?, open.to(self.cursor.close(open, b']')?))
        };
        self.depth -= 1;
        Ok(node)
    }

    fn elements(&mut self) -> Result<Vec<Node>> {
        let mut elements = Vec::new();
        self.cursor.skip_lines()?;
        while !matches!(self.cursor.peek(), None | Some(b']')) {
            elements.push(self.node()?);
            if !self.separator()? {
                break;
            }
        }
        Ok(elements)
    }

    fn scalar(&mut self) -> Result<Expr> {
        if let Some(minus) = self.cursor.eat(b'-') {
            let range = minus.to(self.cursor.number());
            return Ok(Expr { kind: ExprKind::Literal(lower::number(&self.cursor.source, range)?), range });
        }
        let term = self.term()?;
        if self.in_config || !matches!(term.kind, ExprKind::Template(_) | ExprKind::Wrapped(_)) {
            return Ok(term);
        }
        Ok(Expr { kind: ExprKind::Literal(Value::string(self.uninterpolated(&term))), range: term.range })
    }

    fn term(&mut self) -> Result<Expr> {
        let source = self.cursor.source;
        let (skeleton, end) = Scanner::new(source.part(Range::new(self.cursor.at, source.text.len()))).lone_term()?;
        self.cursor.at = end;
        lower::expression(&skeleton)
    }

    /// The text of a string, with each `${ }` left as text.
    fn uninterpolated(&self, string: &Expr) -> Str {
        let spelt = |inner: &Expr| ecow::eco_format!("${{{}}}", inner.range.of(self.cursor.source.text));
        let part = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Interpolation(inner) => Some(spelt(inner)),
            Part::If { .. } | Part::For { .. } => None,
        };
        let text = match &string.kind {
            ExprKind::Wrapped(inner) => Some(spelt(inner)),
            ExprKind::Template(parts) => parts.iter().map(part).collect(),
            _ => string.as_literal_str().cloned(),
        };
        text.unwrap_or_else(|| string.range.of(self.cursor.source.text).trim_matches('"').into())
    }
}

/// How many labels a block of `kind` has inside `parent`; `None` if it is an attribute there.
fn label_count(parent: &str, kind: &str) -> Option<usize> {
    match (parent, kind) {
        (KEY, "include" | "terraform" | "remote_state" | "dependencies") => Some(0),
        ("terraform", "extra_arguments" | "before_hook" | "after_hook") => Some(1),
        _ => None,
    }
}

fn body(items: Vec<Item>, parent: &str) -> Body {
    let (mut blocks, mut rest) = (Vec::new(), Vec::new());
    for item in items {
        match label_count(parent, &item.key.text) {
            Some(count) if item.value.holds_objects() => {
                let range = item.labels.last().map_or(item.key.range, |last| item.key.range.to(last.range));
                let labels = item.labels.into_iter().map(|label| label.text).collect();
                add_blocks(
                    Block { kind: item.key.text, labels, range, body: Body::default() },
                    item.value,
                    count,
                    &mut blocks,
                );
            }
            _ => rest.push(item),
        }
    }
    let attribute = |(key, value): (Word, Expr)| Attribute { name: key.text, range: key.range, value };
    Body { attributes: entries(rest).into_iter().map(attribute).collect(), blocks }
}

/// Adds the blocks that `node` spells. A label that `head` still lacks is written as a key.
fn add_blocks(head: Block, node: Node, label_count: usize, blocks: &mut Vec<Block>) {
    match node {
        Node::List(nodes, _) => nodes.into_iter().for_each(|node| add_blocks(head.clone(), node, label_count, blocks)),
        Node::Object(items, _)
            if head.labels.len() < label_count && items.iter().all(|item| item.value.holds_objects()) =>
        {
            for item in items {
                let labels =
                    [item.key.text].into_iter().chain(item.labels.into_iter().map(|label| label.text)).collect();
                add_blocks(Block { labels, range: item.key.range, ..head.clone() }, item.value, label_count, blocks);
            }
        }
        Node::Object(items, _) => blocks.push(Block { body: body(items, &head.kind), ..head }),
        Node::Term(_) => {}
    }
}

/// The values by key. Of a repeated key the last counts, except that objects add up.
fn entries(items: Vec<Item>) -> Vec<(Word, Expr)> {
    let (mut merged, mut positions) = (Vec::<(Word, Node)>::new(), HashMap::with_hasher(FixedState::default()));
    for Item { key, labels, value } in items {
        let nest = |value, key: Word| {
            let range = key.range;
            Node::Object(vec![Item { key, labels: Vec::new(), value }], range)
        };
        let value = labels.into_iter().rev().fold(value, nest);
        let position = *positions.entry(key.text.clone()).or_insert(merged.len());
        match (merged.get_mut(position), value) {
            (Some((_, Node::Object(earlier, _))), Node::Object(more, _)) => earlier.extend(more),
            (Some(earlier), value) => *earlier = (key, value),
            (None, value) => merged.push((key, value)),
        }
    }
    merged.into_iter().map(|(key, value)| (key, value.into_expr())).collect()
}

impl Node {
    fn holds_objects(&self) -> bool {
        match self {
            Self::Object(..) => true,
            Self::List(nodes, _) => nodes.iter().all(|node| matches!(node, Self::Object(..))),
            Self::Term(_) => false,
        }
    }

    fn into_expr(self) -> Expr {
        match self {
            Self::Term(expr) => expr,
            Self::Object(items, range) => {
                let literal =
                    |key: Word| Expr { kind: ExprKind::Literal(Value::normal_string(key.text)), range: key.range };
                let items = entries(items).into_iter().map(|(key, value)| (literal(key), value));
                Expr { kind: ExprKind::Object(items.collect()), range }
            }
            Self::List(nodes, range) => list(nodes.into_iter().map(Self::into_expr).collect(), range),
        }
    }
}

/// A list, into which a call that gives a list of commands is spliced.
fn list(elements: Vec<Expr>, range: Range) -> Expr {
    let tuple = |elements: Vec<Expr>| Expr { kind: ExprKind::Tuple(elements.into()), range };
    if !elements.iter().any(|element| command_list(element).is_some()) {
        return tuple(elements);
    }
    let as_list = |element: Expr| command_list(&element).cloned().unwrap_or_else(|| tuple(vec![element]));
    match <[Expr; 1]>::try_from(elements.into_iter().map(as_list).collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(lists) => {
            let call = Call { name: "concat".into(), args: lists.into(), expand_last: false };
            Expr { kind: ExprKind::Call(Box::new(call)), range }
        }
    }
}

fn command_list(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Wrapped(inner) => command_list(inner),
        ExprKind::Call(call) if call.name.starts_with("get_terraform_commands_that_need_") => Some(expr),
        _ => None,
    }
}

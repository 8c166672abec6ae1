//! HCL's JSON syntax.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use foldhash::fast::FixedState;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::ast::{Attribute, Block, Body, Expr, ExprKind};
use super::lower;
use super::skeleton::Scanner;
use super::source::Source;
use crate::diagnostic::{Anchor, Fault, Range, Result};
use crate::limits::Limits;
use crate::value::{Str, Value, normalize};

/// Which keys of a JSON object are blocks. Every other key is an attribute.
pub(crate) struct Shape {
    /// Each kind of block, with its number of labels and the shape of its body.
    pub blocks: &'static [(&'static str, usize, &'static Shape)],
}

impl Shape {
    pub const ATTRIBUTES: Self = Self { blocks: &[] };
}

/// Parses a `.tf.json` or `.hcl.json` file, in which strings and keys are templates.
pub(crate) fn parse_json_body(text: &str, shape: &Shape, anchor: Anchor, limits: &Limits) -> Result<Body> {
    Reader { source: Source::new(text, anchor, limits), anchor, templates: true }.file(shape)
}

/// Parses a `.tfvars.json` file, in which strings are plain text.
pub(crate) fn parse_json_literals(text: &str, anchor: Anchor, limits: &Limits) -> Result<Body> {
    Reader { source: Source::new(text, anchor, limits), anchor, templates: false }.file(&Shape::ATTRIBUTES)
}

const COMMENT: &str = "//";

/// Whether the tools read this attribute with no scope, in which case its strings are not templates.
fn is_plain_text(block: &str, attribute: &str) -> bool {
    matches!((block, attribute), ("variable", "default" | "description") | ("output", "description"))
}

/// A JSON value as it is written: a slice of the file, and so its own position.
type Raw<'a> = &'a RawValue;

/// Reads an object's entries in order, repeated keys included.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(Raw<'a>, Raw<'a>)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

struct Reader<'a> {
    source: Source<'a>,
    anchor: Anchor,
    templates: bool,
}

impl<'a> Reader<'a> {
    fn file(&self, shape: &Shape) -> Result<Body> {
        let text = self.source.text.get(self.source.start..).unwrap_or_default();
        if self.source.limits.is_too_dense(text) {
            return Err(self.source.too_dense(Range::default()));
        }
        self.body(serde_json::from_str(text).map_err(|error| self.invalid(text, &error))?, "", shape, 1)
    }

    fn range(&self, slice: &str) -> Range {
        let start = slice.as_ptr().addr().saturating_sub(self.source.text.as_ptr().addr());
        Range::new(start, start + slice.len())
    }

    /// The fault for an error met while reading `slice`.
    #[cold]
    fn invalid(&self, slice: &str, error: &serde_json::Error) -> Fault {
        let lines: usize = slice.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset =
            self.range(slice).start as usize + slice.floor_char_boundary(lines + error.column().saturating_sub(1));
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default().replace("EOF", "the text ends");
        self.source.error(Range::new(offset, offset), format!("this is not valid JSON: {cause}"))
    }

    fn entries(&self, object: Raw<'a>, depth: u32) -> Result<Vec<(Raw<'a>, Raw<'a>)>> {
        self.check_depth(object, depth)?;
        let entries = serde_json::Deserializer::from_str(object.get()).deserialize_map(Entries);
        entries.map_err(|error| self.invalid(object.get(), &error))
    }

    fn elements(&self, array: Raw<'a>, depth: u32) -> Result<Vec<Raw<'a>>> {
        self.check_depth(array, depth)?;
        serde_json::from_str(array.get()).map_err(|error| self.invalid(array.get(), &error))
    }

    fn check_depth(&self, raw: Raw, depth: u32) -> Result<()> {
        self.source.check_depth(depth, self.opener(raw))
    }

    fn opener(&self, raw: Raw) -> Range {
        self.range(raw.get().get(..1).unwrap_or_default())
    }

    fn text(&self, string: Raw<'a>) -> Result<Cow<'a, str>> {
        let quoted = string.get();
        match quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inside) if !inside.contains('\\') => Ok(inside.into()),
            _ => serde_json::from_str(quoted).map(Cow::Owned).map_err(|error| self.invalid(quoted, &error)),
        }
    }

    fn name(&self, key: Raw<'a>) -> Result<Str> {
        Ok(normalize(self.text(key)?.as_ref().into()))
    }

    /// The entries of an object, or of all the objects in an array.
    fn properties(&self, raw: Raw<'a>, depth: u32) -> Result<Vec<(Raw<'a>, Raw<'a>)>> {
        let mut properties = Vec::new();
        for object in self.one_or_many(raw, depth)? {
            match object.get().as_bytes() {
                [b'{', ..] => properties.extend(self.entries(object, depth)?),
                b"null" => {}
                _ => return Err(self.source.error(self.range(object.get()), "expected a JSON object here")),
            }
        }
        Ok(properties)
    }

    fn one_or_many(&self, raw: Raw<'a>, depth: u32) -> Result<Vec<Raw<'a>>> {
        if raw.get().starts_with('[') { self.elements(raw, depth) } else { Ok(vec![raw]) }
    }

    fn body(&self, raw: Raw<'a>, kind: &str, shape: &Shape, depth: u32) -> Result<Body> {
        let (mut body, mut seen) = (Body::default(), HashSet::with_hasher(FixedState::default()));
        for (key, value) in self.properties(raw, depth)? {
            let (name, range) = (self.name(key)?, self.range(key.get()));
            if let Some(&(_, labels, inner)) = shape.blocks.iter().find(|block| block.0 == name) {
                let head = Block { kind: name, labels: Vec::new(), range, body: Body::default() };
                self.blocks(head, value, (labels, inner), depth + 1, &mut body.blocks)?;
            } else if name != COMMENT {
                if !seen.insert(name.clone()) {
                    return Err(self.source.set_twice(&name, range));
                }
                let reader = Self { templates: self.templates && !is_plain_text(kind, &name), ..*self };
                body.attributes.push(Attribute { name, range, value: reader.expr(value, depth + 1)? });
            }
        }
        Ok(body)
    }

    /// Adds the blocks under `head`, which has the labels met so far: one level of objects for each of the others.
    fn blocks(&self, head: Block, raw: Raw<'a>, form: (usize, &Shape), depth: u32, out: &mut Vec<Block>) -> Result<()> {
        let (labels, shape) = form;
        if head.labels.len() == labels {
            for content in if raw.get() == "null" { Vec::new() } else { self.one_or_many(raw, depth)? } {
                out.push(Block { body: self.body(content, &head.kind, shape, depth)?, ..head.clone() });
            }
            return Ok(());
        }
        let properties = self.properties(raw, depth)?;
        if properties.is_empty() {
            let message = format!("this `{}` block lacks a label, which is written as a key", head.kind);
            return Err(self.source.error(self.range(raw.get()), message));
        }
        for (key, value) in properties {
            let mut head = Block { range: self.range(key.get()), ..head.clone() };
            head.labels.push(self.name(key)?);
            self.blocks(head, value, form, depth + 1, out)?;
        }
        Ok(())
    }

    fn expr(&self, raw: Raw<'a>, depth: u32) -> Result<Expr> {
        let range = self.range(raw.get());
        let kind = match raw.get().as_bytes().first() {
            Some(b'{') => self.object(raw, depth)?,
            Some(b'[') => {
                let elements = self.elements(raw, depth)?.into_iter();
                ExprKind::Tuple(elements.map(|element| self.expr(element, depth + 1)).collect::<Result<_>>()?)
            }
            Some(b'"') => self.string(raw, range)?,
            Some(b't') => ExprKind::Literal(true.into()),
            Some(b'f') => ExprKind::Literal(false.into()),
            Some(b'n') => ExprKind::Literal(Value::NULL),
            _ => ExprKind::Literal(lower::number(&self.source, range)?),
        };
        Ok(Expr { kind, range })
    }

    fn object(&self, raw: Raw<'a>, depth: u32) -> Result<ExprKind> {
        let (mut items, mut seen) = (Vec::new(), HashSet::with_hasher(FixedState::default()));
        for (key, value) in self.entries(raw, depth)? {
            let key = self.expr(key, depth + 1)?;
            // Without a provider's schema a nested block looks like an object, and it may have many comments.
            if key.as_literal_str().is_some_and(|name| name != COMMENT && !seen.insert(name.clone())) {
                return Err(self.source.error(key.range, "this key is repeated, which JSON syntax does not allow"));
            }
            items.push((key, self.expr(value, depth + 1)?));
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn string(&self, raw: Raw<'a>, range: Range) -> Result<ExprKind> {
        let text = self.text(raw)?;
        if !self.templates || !text.contains('{') {
            return Ok(ExprKind::Literal(Value::string(text.as_ref())));
        }
        let source = match &text {
            Cow::Borrowed(inside) => self.source.part(self.range(inside)),
            Cow::Owned(decoded) => Source::new(decoded, self.anchor, self.source.limits).pinned(range),
        };
        Ok(lower::expression(&Scanner::new(source).bare_template()?)?.kind)
    }
}

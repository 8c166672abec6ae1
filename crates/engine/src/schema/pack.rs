//! A pack: the resource types of one version of a provider, as `cargo xtask providers` writes them.
//!
//! The first line is `gruntle-pack 1`. The second is JSON: `source`, `version`, `licence`, and `chunks`, which lists the
//! first type and the length of each raw deflate stream that follows. A chunk has a line for each type, in name order:
//! the name, a space and `[is_legacy, blocks]`. A block comes after those inside it, so the resource's own is the last.
//! It is a list of `[name, type, flags, default, recomputes, conditions]`, of which the last three may be absent. A type
//! is in the tools' JSON notation, or `[nesting, index of a block]`. The flags are the letters of [`super::Flag`], and
//! `=` (updates), `!` (replaces), `~` (depends on the values) or none of these (no answer).

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Attribute, Block, Effect, Nesting, ResourceSchema, Shape};
use crate::limits::Limits;
use crate::value::{Str, Type, Value};

const FIRST_LINE: &[u8] = b"gruntle-pack 1\n";
const LARGEST_CHUNK: usize = 16 << 20;
const DEEPEST_BLOCK: usize = 64;

pub(crate) struct Pack {
    /// The provider's address without a host, such as `hashicorp/aws`.
    pub source: Str,
    pub version: Str,
    bytes: Cow<'static, [u8]>,
    chunks: Vec<Chunk>,
}

/// It is inflated, and each of its types parsed, when first asked for.
struct Chunk {
    first: Str,
    range: Range<usize>,
    lines: OnceLock<Vec<Line>>,
}

struct Line {
    name: Str,
    json: String,
    schema: OnceLock<Option<Arc<ResourceSchema>>>,
}

impl Pack {
    /// None if the bytes are no pack of this format, or are cut short.
    pub fn open(bytes: Cow<'static, [u8]>) -> Option<Self> {
        let rest = bytes.strip_prefix(FIRST_LINE)?;
        let header = str::from_utf8(&rest[..memchr::memchr(b'\n', rest)?]).ok()?;
        let mut end = FIRST_LINE.len() + header.len() + 1;
        let header = Value::from_json(header, &Limits::default()).ok()?;
        let mut chunks = Vec::new();
        for chunk in header.get("chunks")?.as_slice()? {
            let [first, length] = chunk.as_slice()? else { return None };
            let range = end..end.checked_add(length.as_i64()?.try_into().ok()?)?;
            end = range.end;
            chunks.push(Chunk { first: first.as_str()?.clone(), range, lines: OnceLock::new() });
        }
        let (source, version) = (header.get("source")?.as_str()?.clone(), header.get("version")?.as_str()?.clone());
        (end == bytes.len()).then_some(Self { source, version, bytes, chunks })
    }

    pub fn resource(&self, name: &str) -> Option<Arc<ResourceSchema>> {
        let chunk = &self.chunks[self.chunks.partition_point(|chunk| chunk.first.as_str() <= name).checked_sub(1)?];
        let lines = self.lines(chunk);
        let line = &lines[lines.binary_search_by(|line| line.name.as_str().cmp(name)).ok()?];
        line.schema.get_or_init(|| parse(&line.json).map(Arc::new)).clone()
    }

    fn lines<'a>(&self, chunk: &'a Chunk) -> &'a [Line] {
        chunk.lines.get_or_init(|| {
            let deflated = &self.bytes[chunk.range.clone()];
            let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, LARGEST_CHUNK).unwrap_or_default();
            let lines = str::from_utf8(&bytes).unwrap_or_default().lines().filter_map(|line| line.split_once(' '));
            lines.map(|(name, json)| Line { name: name.into(), json: json.into(), schema: OnceLock::new() }).collect()
        })
    }

    #[cfg(test)]
    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| self.lines(chunk)).map(|line| line.name.as_str())
    }
}

fn parse(json: &str) -> Option<ResourceSchema> {
    let document = Value::from_json(json, &Limits::default()).ok()?;
    let [is_legacy, written] = document.as_slice()? else { return None };
    // Each with the depth of what it holds.
    let mut blocks: Vec<(Arc<Block>, usize)> = Vec::new();
    for block in written.as_slice()? {
        let mut depth = 0;
        let mut inner = |index: i64| {
            let (block, below) = blocks.get(usize::try_from(index).ok()?).filter(|it| it.1 < DEEPEST_BLOCK)?;
            depth = depth.max(below + 1);
            Some(block.clone())
        };
        let attributes = block.as_slice()?.iter().map(|it| attribute(it, &mut inner)).collect::<Option<_>>()?;
        blocks.push((Arc::new(Block::new(attributes)), depth));
    }
    Some(ResourceSchema { block: blocks.pop()?.0, is_legacy: is_legacy.as_bool()? })
}

fn attribute(fields: &Value, block: &mut dyn FnMut(i64) -> Option<Arc<Block>>) -> Option<Attribute> {
    let [name, ty, flags, rest @ ..] = fields.as_slice()? else { return None };
    let shape = match ty.as_slice() {
        Some([nesting, index]) if index.as_number().is_some() => {
            let nesting = match nesting.as_text()? {
                "single" => Nesting::Single,
                "list" => Nesting::List,
                "set" => Nesting::Set,
                _ => Nesting::Map,
            };
            Shape::Nested(nesting, block(index.as_i64()?)?)
        }
        _ => Shape::Leaf(leaf_type(ty)),
    };
    let flags = flags.as_str()?.clone();
    let effect = match flags.bytes().find(|letter| matches!(letter, b'=' | b'!')) {
        Some(b'=') => Effect::Updates,
        Some(_) => Effect::Replaces,
        None => Effect::MayReplace,
    };
    let default = rest.first().filter(|default| !default.is_null()).cloned();
    let recomputes = rest.get(1).into_iter().flat_map(Value::members).filter_map(Value::as_str).cloned().collect();
    let conditions = rest.get(2).cloned().unwrap_or(Value::NULL);
    Some(Attribute { name: name.as_str()?.clone(), shape, effect, default, recomputes, conditions, flags })
}

/// Objects are nested blocks in a pack, so the rare one that is left is taken to be of any type.
fn leaf_type(ty: &Value) -> Type {
    let (name, element) = match ty.as_slice() {
        Some([name, element]) => (name, leaf_type(element)),
        _ => (ty, Type::Any),
    };
    match name.as_text().unwrap_or_default() {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "list" => Type::list(element),
        "set" => Type::set(element),
        "map" => Type::map(element),
        _ => Type::Any,
    }
}

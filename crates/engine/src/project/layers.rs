//! The `layers` block, which makes units of a tree of variable files.

use super::{Project, Reader, scope, strings};
use crate::diagnostic::{codes, fault};
use crate::eval::evaluate_with;
use crate::syntax::{Attribute, Block, Body};
use crate::value::{Str, Type, Value};
use crate::vfs::path;
use crate::world::Run;

pub(crate) struct Layers {
    /// A folder that holds this file is a unit.
    pub unit_file: Str,
    /// Read in every folder from the project's down to the unit's.
    pub each_level: Vec<Str>,
    levels: Vec<Str>,
    pub source: Option<Attribute>,
    /// Has one label.
    pub backend: Option<Block>,
}

impl Layers {
    pub(super) fn read(reader: &mut Reader, body: &Body) -> Option<Self> {
        let block = only(reader, body, "layers")?;
        reader.expect(&block.body, &["unit_file", "each_level", "levels", "source"], &["backend"]);
        let texts = Type::list(Type::String);
        let backend = only(reader, &block.body, "backend")
            .filter(|backend| reader.label(backend, "the backend's type").is_some());
        Some(Self {
            each_level: strings(reader.optional(block, "each_level", &texts)),
            levels: strings(reader.optional(block, "levels", &texts)),
            source: block.body.attribute("source").cloned(),
            backend: backend.cloned(),
            unit_file: reader.required(block, "unit_file", &Type::String)?.as_str()?.clone(),
        })
    }

    /// `level` and `unit` for the unit in `dir`.
    pub fn names(&self, project: &Project, dir: &str) -> [(Str, Value); 2] {
        let relative = path::relative(&project.dir, dir);
        let folders = relative.split('/').filter(|name| *name != ".").map(Value::from);
        let level = Value::object(self.levels.iter().cloned().zip(folders).collect());
        [("level".into(), level), ("unit".into(), super::unit_object(&project.dir, dir))]
    }
}

pub(super) fn only<'a>(reader: &mut Reader, body: &'a Body, kind: &'a str) -> Option<&'a Block> {
    for repeated in body.blocks_of(kind).skip(1) {
        reader.run.report(
            fault!(codes::INVALID_BLOCK, "only one `{kind}` block is allowed").at(reader.anchor.span(repeated.range)),
        );
    }
    body.blocks_of(kind).next()
}

impl Project {
    /// The value of one of the file's attributes. A fault is reported, and the value is then unknown.
    pub fn attribute(&self, run: &mut Run, names: &[(Str, Value)], attribute: &Attribute) -> Value {
        let value = evaluate_with(run, &scope(&self.dir), self.anchor, names, &attribute.value);
        let value = run.recover(value).unwrap_or_else(Value::failed);
        run.bind(value, self.anchor.span(attribute.range))
    }

    /// An object of a body's attributes and blocks.
    pub fn object(&self, run: &mut Run, names: &[(Str, Value)], body: &Body) -> Value {
        let mut entries: Vec<_> =
            body.attributes.iter().map(|each| (each.name.clone(), self.attribute(run, names, each))).collect();
        for block in &body.blocks {
            entries.push((
                block.kind.clone(),
                self.object(run, names, &block.body).with_site(self.anchor.span(block.range)),
            ));
        }
        Value::object(entries)
    }
}

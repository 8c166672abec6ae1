//! `gruntle.hcl`, the optional project file.

mod adoption;
mod environments;
mod excluded;
mod layers;
mod policy;
mod sources;
mod versions;

pub(crate) use environments::EnvironmentBlock;
pub(crate) use layers::Layers;
pub(crate) use policy::{Allowance, Policy};

use crate::diagnostic::{Anchor, Result, codes, did_you_mean, fault};
use crate::eval::{Nameless, evaluate_with};
use crate::syntax::{self, Block, Body};
use crate::value::{Str, Type, Value};
use crate::versions::Versions;
use crate::vfs::path;
use crate::wildcard::Glob;
use crate::world::{Record, Run, World};

pub(crate) const PROJECT_FILE: &str = "gruntle.hcl";
pub(crate) const BLOCKS: [&str; 8] =
    ["allow", "environment", "exclude", "finding", "ignore", "layers", "source", "versions"];

pub(crate) struct Project {
    /// The folder of the file, in which its unit paths start; the evaluated folder if there is no file.
    pub dir: String,
    pub anchor: Anchor,
    body: Body,
    pub environments: Vec<EnvironmentBlock>,
    excluded: Vec<UnitPatterns>,
    pub layers: Option<Layers>,
    pub policy: Policy,
    /// The paths of the project's own provider packs.
    pub provider_packs: Value,
    /// What the setup and this file pin.
    pub versions: Versions,
    pub record: Record,
    /// No cancellation came before its end.
    pub is_finished: bool,
}

impl Project {
    /// Reads the file in the evaluated folder or the nearest one above it.
    pub fn load(world: &World) -> Self {
        let run = &mut Run::new(world);
        let holds_file = |dir: &&str| run.kind(&path::child(dir, PROJECT_FILE)).is_ok_and(|kind| kind.is_some());
        let found = path::ancestors(&world.setup.dir).find(holds_file);
        let parsed = found.and_then(|dir| {
            let parsed = parse(run, &path::child(dir, PROJECT_FILE));
            run.recover(parsed)
        });
        let (anchor, body) = parsed.unwrap_or((Anchor::Nowhere, Body::default()));
        let dir = found.unwrap_or(&world.setup.dir).to_owned();
        let mut reader = Reader { run, anchor, dir: &dir, names: &[] };
        reader.expect(&body, &["provider_packs"], &BLOCKS);
        let provider_packs = reader.setting(&body, "provider_packs", &Type::list(Type::String)).unwrap_or(Value::NULL);
        world.set_source_blocks(sources::read(&mut reader, &body));
        let (layers, policy) = (Layers::read(&mut reader, &body), Policy::read(&mut reader, &body));
        let environments = EnvironmentBlock::read_all(&mut reader, &body);
        let excluded = excluded::read(&mut reader, &body);
        let versions = versions::read(&mut reader, &body);
        Self {
            dir,
            anchor,
            body,
            environments,
            excluded,
            layers,
            policy,
            provider_packs,
            versions,
            record: std::mem::take(&mut run.record),
            is_finished: !world.is_halted(),
        }
    }

    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.body.blocks_of(kind)
    }
}

fn parse(run: &mut Run, path: &str) -> Result<(Anchor, Body)> {
    let content = run.read(path)?;
    let anchor = Anchor::File(content.file);
    Ok((anchor, syntax::parse_body(content.hcl()?, anchor, run.limits())?))
}

/// Expressions in the project file see only the names that their block defines.
fn scope(dir: &str) -> Nameless<'_> {
    Nameless { dir, place: "here" }
}

/// Reads settings, reporting those that are unknown, missing or of the wrong type.
struct Reader<'a, 'w> {
    run: &'a mut Run<'w>,
    anchor: Anchor,
    dir: &'a str,
    /// What the expressions can refer to.
    names: &'a [(Str, Value)],
}

impl Reader<'_, '_> {
    fn expect(&mut self, body: &Body, attributes: &[&str], blocks: &[&str]) {
        let arguments = body.attributes.iter().map(|each| ("an argument", &each.name, each.range, attributes));
        let nested = body.blocks.iter().map(|each| ("a block", &each.kind, each.range, blocks));
        for (what, name, range, known) in
            arguments.chain(nested).filter(|(_, name, _, known)| !known.contains(&name.as_str()))
        {
            let fault = fault!(codes::INVALID_BLOCK, "{what} called `{name}` is not expected here");
            self.run.report(fault.help(did_you_mean(name, known.iter().copied())).at(self.anchor.span(range)));
        }
    }

    fn optional(&mut self, block: &Block, name: &str, ty: &Type) -> Option<Value> {
        self.setting(&block.body, name, ty)
    }

    fn setting(&mut self, body: &Body, name: &str, ty: &Type) -> Option<Value> {
        let attribute = body.attribute(name)?;
        let site = self.anchor.span(attribute.range);
        let value =
            evaluate_with(self.run, &scope(self.dir), self.anchor, self.names, &attribute.value).and_then(|value| {
                let converted = value.convert(ty, self.run.limits()).ok();
                let usable = converted.filter(|value| {
                    value.is_wholly_known() && !value.is_null() && !value.members().any(Value::is_null)
                });
                usable.ok_or_else(|| fault!(codes::INVALID_VALUE, "`{name}` must be a {ty}").at(site))
            });
        self.run.recover(value).map(|value| value.with_site(site))
    }

    fn required(&mut self, block: &Block, name: &str, ty: &Type) -> Option<Value> {
        if block.body.attribute(name).is_none() {
            self.run.report(
                fault!(codes::INVALID_BLOCK, "this block needs the argument `{name}`")
                    .at(self.anchor.span(block.range)),
            );
        }
        self.optional(block, name, ty)
    }

    fn label<'b>(&mut self, block: &'b Block, meaning: &str) -> Option<&'b Str> {
        let [label] = &block.labels[..] else {
            let fault = fault!(codes::INVALID_BLOCK, "this block takes one label, {meaning}");
            self.run.report(fault.at(self.anchor.span(block.range)));
            return None;
        };
        Some(label)
    }
}

fn strings(list: Option<Value>) -> Vec<Str> {
    list.iter().flat_map(Value::members).filter_map(Value::as_str).cloned().collect()
}

/// The value of `unit` for the one in `dir`, where the project is in `top`.
fn unit_object(top: &str, dir: &str) -> Value {
    Value::record([("name", path::name(dir).into()), ("path", path::relative(top, dir).into())])
}

/// Paths from the project's folder, in which `*` is any text.
struct UnitPatterns(Vec<Glob>);

impl UnitPatterns {
    fn new(list: Value) -> Self {
        Self(strings(Some(list)).iter().map(|unit| Glob::parse(&path::clean(unit))).collect())
    }

    /// Whether a pattern is this very path.
    fn names(&self, unit: &str) -> bool {
        self.0.iter().any(|pattern| pattern.as_literal() == Some(unit))
    }

    fn covers(&self, unit: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(unit))
    }
}

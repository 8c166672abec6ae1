//! Stack files: which copies they would generate, and with which values. Nothing is written.

mod autoinclude;
mod generation;

use std::sync::Arc;

pub(super) use autoinclude::Autoinclude;
pub(crate) use generation::Ungenerated;

use super::decode::Decoder;
use super::file::File;
use super::json_pass::through_json;
use super::schema::{self, COMPONENT_FIELDS};
use super::scope::{FileScope, LocalValues};
use super::{Invocation, STACK_FOLDER, include};
use crate::diagnostic::{Anchor, At, Result, Span, codes, fault};
use crate::syntax::Block;
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::{HashSet, Run};

/// What the expressions of one stack file see.
struct Names {
    path: String,
    local: Option<Value>,
    /// `unit.NAME.path` and `stack.NAME.path`.
    components: Option<Value>,
}

impl Names {
    fn scope<'a>(&'a self, invocation: Invocation<'a>) -> FileScope<'a> {
        let local = LocalValues::Done(self.local.as_ref());
        FileScope { local, components: self.components.as_ref(), ..FileScope::new(invocation, &self.path) }
    }
}

/// A `unit` or `stack` block.
#[derive(Clone)]
pub(crate) struct Component {
    pub name: Str,
    pub is_stack: bool,
    pub span: Option<Span>,
    /// The attributes that are set.
    fields: Value,
    autoinclude: Option<Autoinclude>,
}

impl Component {
    fn is_set(&self, flag: &str) -> bool {
        self.fields.get(flag).and_then(Value::as_bool) == Some(true)
    }

    /// The folder in which its `path` starts.
    fn base(&self, stack_dir: &str) -> String {
        if self.is_set("no_dot_terragrunt_stack") { stack_dir.to_owned() } else { path::child(stack_dir, STACK_FOLDER) }
    }

    /// Where it would be generated, if that is known.
    fn destination(&self, stack_dir: &str) -> Option<String> {
        Some(path::resolve(&self.base(stack_dir), self.fields.get("path")?.as_text()?))
    }

    fn kind(&self) -> &'static str {
        if self.is_stack { "stack" } else { "unit" }
    }
}

#[derive(Default)]
pub(crate) struct Stack {
    local: Option<Value>,
    components: Vec<Component>,
}

impl Invocation<'_> {
    /// The stack file at `path`, evaluated in its own folder. Faults are reported.
    fn stack(self, run: &mut Run, path: &str) -> Arc<Stack> {
        let id = run.world.files.id(path);
        let invocation = Invocation::new(self.caches, super::Mocks::Unknown, path::dir(path));
        run.memo(&self.caches.stacks, id, |run| {
            // Nothing here depends on who asks, since the stack is always evaluated as its own unit.
            run.on_its_own(|run| {
                let stack = run.loading(id, |run| evaluate(run, invocation, path));
                Arc::new(run.recover(stack).unwrap_or_default())
            })
        })
    }
}

/// The result of `read_terragrunt_config` for a stack file.
pub(super) fn read(run: &mut Run, invocation: Invocation, path: &str) -> Result<Value> {
    let stack = run.strictly(|run| evaluate(run, invocation, path))?;
    let described = |is_stack: bool| {
        let chosen = stack.components.iter().filter(|component| component.is_stack == is_stack);
        let name = |component: &Component| [("name", Value::normal_string(component.name.clone()))];
        Value::object(chosen.map(|each| (each.name.clone(), each.fields.with_fields(name(each)))).collect())
    };
    let local = stack.local.as_ref().map(|local| through_json(run, local));
    let parts = [("local", local.unwrap_or(Value::NULL)), ("stack", described(true)), ("unit", described(false))];
    Ok(Value::record(parts.into_iter().filter(|(_, part)| part.members().next().is_some())))
}

fn evaluate(run: &mut Run, invocation: Invocation, path: &str) -> Result<Stack> {
    let file = File::load(run, invocation.caches, path)?;
    // Units that were generated from half a stack would have errors of their own.
    file.syntax_errors().for_each(|fault| run.report(fault.clone()));
    file.syntax_errors().next().cloned().map_or(Ok(()), Err)?;
    let local = file.locals.evaluate(run, &FileScope::new(invocation, path), file.anchor());
    let names = Names { path: path.to_owned(), local: local.clone(), components: None };
    let mut included = Vec::new();
    for block in file.body.blocks_of("include") {
        let mut decoder = Decoder { run, scope: &names.scope(invocation), anchor: file.anchor() };
        let Some(written) = decoder.field(&block.body, &schema::STACK_INCLUDE.fields[0]) else { continue };
        match written.as_text() {
            Some(text) => included.push(
                File::parse_stack_part(run, &path::resolve(path::dir(path), text))
                    .map_err(|fault| written.marks().guard(fault))
                    .at(written.site())?,
            ),
            None => include::not_known(&written, "this include").map_or(Ok(()), Err)?,
        }
    }
    let files = || std::iter::once(&*file).chain(&included);
    files().flat_map(|file| &file.faults).for_each(|fault| run.report(fault.clone()));
    let blocks: Vec<(Anchor, &Block)> =
        files().flat_map(|file| file.body.blocks.iter().map(|block| (file.anchor(), block))).collect();

    let mut components = components(run, invocation, names, path::dir(path), &blocks);
    for added in autoinclude::added_components(run, invocation, path::dir(path)) {
        match components.iter_mut().find(|own| (own.is_stack, &own.name) == (added.is_stack, &added.name)) {
            Some(own) => *own = added,
            None => components.push(added),
        }
    }
    if components.is_empty() {
        run.report(
            fault!(codes::INVALID_STACK, "a stack needs at least one `unit` or `stack` block")
                .at(file.span(Default::default())),
        );
    }
    Ok(Stack { local, components })
}

/// Evaluates the `unit` and `stack` blocks that generate into `dir`. Their paths come first, since values may use them.
fn components(
    run: &mut Run,
    invocation: Invocation,
    names: Names,
    dir: &str,
    blocks: &[(Anchor, &Block)],
) -> Vec<Component> {
    let blocks = || blocks.iter().filter(|(_, block)| matches!(block.kind.as_str(), "unit" | "stack"));
    let [plain @ .., values] = COMPONENT_FIELDS else { return Vec::new() };
    let (mut components, mut seen) = (Vec::new(), HashSet::default());
    for &(anchor, block) in blocks() {
        let mut decoder = Decoder { run, scope: &names.scope(invocation), anchor };
        let fields =
            Value::record(plain.iter().filter_map(|field| Some((field.0, decoder.field(&block.body, field)?))));
        let (name, span) = (block.labels.first().cloned().unwrap_or_default(), anchor.span(block.range));
        if !seen.insert((&block.kind, name.clone())) {
            run.report(fault!(codes::INVALID_STACK, "there are two `{}` blocks called `{name}`", block.kind).at(span));
        }
        components.push(Component { name, is_stack: block.kind == "stack", span, fields, autoinclude: None });
    }

    let paths = |is_stack: bool| {
        let chosen = components.iter().filter(|component| component.is_stack == is_stack);
        let path = |component: &Component| component.destination(dir).map_or_else(Value::failed, Value::string);
        Value::object(
            chosen.map(|component| (component.name.clone(), Value::record([("path", path(component))]))).collect(),
        )
    };
    let own = Value::record([("stack", paths(true)), ("unit", paths(false))]);
    let names = Arc::new(Names { components: names.components.clone().or(Some(own)), ..names });
    for (component, &(anchor, block)) in components.iter_mut().zip(blocks()) {
        let given = Decoder { run, scope: &names.scope(invocation), anchor }.field(&block.body, values);
        let given = given.map(|given| ("values", through_json(run, &given)));
        component.fields = component.fields.with_fields(given);
        component.autoinclude =
            block.body.blocks_of("autoinclude").next().map(|block| Autoinclude::declared(&names, anchor, block));
    }
    components
}

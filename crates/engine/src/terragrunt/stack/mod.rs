//! Stack files: which copies they would generate, and with which values. Nothing is written.

mod autoinclude;
mod generation;

use std::sync::Arc;

pub(super) use autoinclude::Autoinclude;
pub(crate) use generation::Ungenerated;
pub(super) use generation::from_catalog;

use super::decode::Decoder;
use super::file::File;
use super::json_pass::through_json;
use super::schema::{self, COMPONENT_FIELDS};
use super::scope::{FileScope, LocalValues};
use super::{Invocation, STACK_FOLDER, include};
use crate::diagnostic::{At, Result, Span, codes, fault};
use crate::hashing::HashSet;
use crate::syntax::Block;
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::Run;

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

impl Invocation<'_> {
    /// The same for a unit that uses the stack, whose faults are the stack's own and are reported there.
    fn stack_quietly(self, run: &mut Run, path: &str) -> Arc<Stack> {
        let reported = run.record.faults.capture();
        let stack = self.stack(run, path);
        run.record.faults.take(reported);
        stack
    }

    /// The block of the stack in `stack_dir` that is generated at `dir`.
    fn component_at(self, run: &mut Run, stack_dir: &str, dir: &str) -> Option<Component> {
        let stack = self.stack_quietly(run, &path::child(stack_dir, super::STACK_FILE));
        stack.components.iter().find(|each| each.destination(stack_dir).as_deref() == Some(dir)).cloned()
    }

    /// The values that the stack in `stack_dir` hands to `dir`, in the environment of `run`.
    pub(super) fn values_at(self, run: &mut Run, stack_dir: &str, dir: &str) -> Option<Value> {
        self.component_at(run, stack_dir, dir)?.fields.get("values").cloned()
    }

    /// The name and the absolute folder of each unit of the stack in `dir`.
    pub(super) fn units_of_stack(self, run: &mut Run, dir: &str) -> Vec<(Str, String)> {
        let stack = self.stack_quietly(run, &path::child(dir, super::STACK_FILE));
        let units = stack.components.iter().filter(|component| !component.is_stack);
        units.filter_map(|unit| Some((unit.name.clone(), unit.destination(dir)?))).collect()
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
    let dir = path::dir(path);
    let files: Vec<&File> = std::iter::once(&*file).chain(&included).collect();
    let mut drafts = Draft::all(run, &names.scope(invocation), &files, false);

    let added = Autoinclude::of_stack(run, invocation, dir);
    let added = run.recover(added).flatten();
    // A file beside the stack's sees the stack's names, and a block sees those of the stack that declares it.
    let outer = added.as_ref().and_then(|added| added.names.clone());
    if let Some(added) = &added {
        let scope = outer.as_deref().unwrap_or(&names).scope(invocation);
        for draft in Draft::all(run, &scope, &[&added.file], true) {
            let key = |draft: &Draft| (draft.component.is_stack, draft.component.name.clone());
            match drafts.iter_mut().find(|own| key(own) == key(&draft)) {
                Some(own) => *own = draft,
                None => drafts.push(draft),
            }
        }
    }

    let paths = |is_stack: bool| {
        let chosen = drafts.iter().map(|draft| &draft.component).filter(|component| component.is_stack == is_stack);
        let path = |component: &Component| component.destination(dir).map_or_else(Value::failed, Value::string);
        Value::object(
            chosen.map(|component| (component.name.clone(), Value::record([("path", path(component))]))).collect(),
        )
    };
    let paths = Value::record([("stack", paths(true)), ("unit", paths(false))]);
    let names = Arc::new(Names { components: Some(paths), ..names });
    let finish = |draft: Draft| {
        let names = outer.as_ref().filter(|_| draft.is_added).unwrap_or(&names);
        draft.finish(run, invocation, names)
    };
    let components: Vec<Component> = drafts.into_iter().map(finish).collect();
    if components.is_empty() {
        run.report(
            fault!(codes::INVALID_STACK, "a stack needs at least one `unit` or `stack` block")
                .at(file.span(Default::default())),
        );
    }
    Ok(Stack { local, components })
}

/// A `unit` or `stack` block without its values and its autoinclude, which may use the paths of all blocks.
struct Draft<'a> {
    component: Component,
    file: &'a File,
    block: &'a Block,
    /// It comes from the stack's autoinclude.
    is_added: bool,
}

impl<'a> Draft<'a> {
    fn all(run: &mut Run, scope: &FileScope, files: &[&'a File], is_added: bool) -> Vec<Self> {
        let [plain @ .., _] = COMPONENT_FIELDS else { return Vec::new() };
        let (mut drafts, mut seen) = (Vec::new(), HashSet::default());
        for &file in files {
            file.report_faults(run);
            for block in file.body.blocks.iter().filter(|block| matches!(block.kind.as_str(), "unit" | "stack")) {
                let mut decoder = Decoder { run, scope, anchor: file.anchor() };
                let fields = plain.iter().filter_map(|field| Some((field.0, decoder.field(&block.body, field)?)));
                let (fields, kind) = (Value::record(fields), &block.kind);
                let (name, span) = (block.labels.first().cloned().unwrap_or_default(), Some(file.span(block.range)));
                if !seen.insert((kind, name.clone())) {
                    run.report(fault!(codes::INVALID_STACK, "there are two `{kind}` blocks called `{name}`").at(span));
                }
                let component = Component { name, is_stack: kind == "stack", span, fields, autoinclude: None };
                drafts.push(Self { component, file, block, is_added });
            }
        }
        drafts
    }

    fn finish(self, run: &mut Run, invocation: Invocation, names: &Arc<Names>) -> Component {
        let Self { component, file, block, .. } = self;
        let mut decoder = Decoder { run, scope: &names.scope(invocation), anchor: file.anchor() };
        let given = COMPONENT_FIELDS.last().and_then(|values| decoder.field(&block.body, values));
        let fields = component.fields.with_fields(given.map(|given| ("values", through_json(run, &given))));
        let autoinclude =
            block.body.blocks_of("autoinclude").next().map(|it| Autoinclude::declared(names, file.id, it));
        Component { fields, autoinclude, ..component }
    }
}

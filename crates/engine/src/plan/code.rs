//! The modules of a unit as they are written, and what an expression in them is made of.
//!
//! Feeds tell that only of what was evaluated, and only by the variables of the root module.

use crate::address::Address;
use crate::diagnostic::Anchor;
use crate::hashing::{HashMap, HashSet};
use crate::limits::cost;
use crate::syntax::{Expr, Reference, Step};
use crate::terraform::{Caches, Evaluation, IdleModule, Module, Repetition, Variable, is_local_source};
use crate::value::Str;
use crate::vfs::path;
use crate::workdir::Folder;
use crate::world::Run;

pub(crate) struct Code {
    /// By what the addresses in them start with, without keys.
    pub(super) modules: HashMap<String, Module>,
}

/// An expression, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    /// That of its module.
    pub prefix: &'a str,
    pub anchor: Anchor,
    pub expr: &'a Expr,
    /// That of its block, which `each` stands for.
    pub repetition: &'a Repetition,
    /// The value at which the search began is made of nothing else.
    pub is_sole: bool,
}

pub(super) enum Ingredient<'a> {
    Expression(Placed<'a>),
    /// `is_given` says that the call of its module sets it.
    Variable {
        prefix: &'a str,
        variable: &'a Variable,
        is_sole: bool,
        is_given: bool,
    },
}

/// The names that follow the root of a reference, without the keys.
fn names<'a>(reference: &Reference<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    reference.steps.iter().filter_map(Step::as_attribute).map(Str::as_str)
}

impl Code {
    /// The modules that have instances.
    pub fn of(evaluation: &Evaluation) -> Self {
        let modules = evaluation.modules.iter();
        Self { modules: modules.map(|(prefix, module)| (Address(prefix).without_keys(), module.clone())).collect() }
    }

    /// With those too whose call has no instance, and the local modules that they would call.
    pub fn with_idle_modules(run: &mut Run, caches: &Caches, folder: &Folder, evaluation: &Evaluation) -> Self {
        // Modules may call each other without end.
        const MOST_LOADED: usize = 256;
        let (mut code, mut loaded) = (Self::of(evaluation), 0);
        let idle = evaluation.idle_modules.iter();
        let mut open: Vec<_> = idle.map(|it| (Address(&it.prefix).without_keys(), it.clone())).collect();
        while let Some((prefix, idle)) = open.pop() {
            for call in idle.module.calls().filter(|_| !code.modules.contains_key(&prefix)) {
                let source = call.source.as_ref().and_then(|it| it.expr.as_literal_str());
                let Some(source) = source.filter(|it| is_local_source(it) && loaded < MOST_LOADED) else { continue };
                let path: Str = path::join(&[&idle.path, source]).into();
                let (module, prefix) = (folder.module_at(run, caches, &path), format!("{prefix}module.{}.", call.name));
                open.push((prefix.clone(), IdleModule { prefix: prefix.into(), module, path }));
                loaded += 1;
            }
            code.modules.entry(prefix).or_insert(idle.module);
        }
        code
    }

    pub(super) fn module(&self, prefix: &str) -> Option<(&str, &Module)> {
        self.modules.get_key_value(prefix).map(|(prefix, module)| (prefix.as_str(), module))
    }

    /// `starts` and all that they are made of, through locals, variables and the outputs of modules. Resources end the
    /// search, and dead branches count. What an expression reads is never sole if it `adds_to_it`.
    pub(super) fn ingredients<'a>(
        &'a self,
        run: &mut Run,
        starts: Vec<Placed<'a>>,
        adds_to_it: fn(&Expr) -> bool,
    ) -> Vec<Ingredient<'a>> {
        let (mut open, mut found, mut seen) = (starts, Vec::new(), HashSet::default());
        while let Some(placed) = open.pop() {
            let mut references = Vec::new();
            placed.expr.references(&mut |reference| references.push(reference));
            if let Err(fault) = run.spend(cost::MEMBER * (1 + references.len() as u64)) {
                run.report(fault);
                break;
            }
            let named = |reference: &Reference<'a>| (reference.root, names(reference).next());
            let is_sole = placed.is_sole
                && !adds_to_it(placed.expr)
                && references.iter().all(|it| named(it) == named(&references[0]));
            for reference in &references {
                let (root, name) = named(reference);
                let detail = names(reference).nth(1).filter(|_| root == "module");
                // Each block has an `each` of its own.
                let block = (root == "each").then(|| std::ptr::from_ref(placed.repetition).addr());
                if seen.insert((placed.prefix, root, name, detail, block, is_sole)) {
                    self.follow(Placed { is_sole, ..placed }, reference, &mut open, &mut found);
                }
            }
            found.push(Ingredient::Expression(placed));
        }
        found
    }

    /// Adds the expressions that a reference stands for to `open`, and its variable to `found`.
    pub(super) fn follow<'a>(
        &'a self,
        from: Placed<'a>,
        reference: &Reference<'a>,
        open: &mut Vec<Placed<'a>>,
        found: &mut Vec<Ingredient<'a>>,
    ) -> Option<()> {
        let (Placed { prefix, is_sole, .. }, mut names) = (from, names(reference));
        let (module, name) = (self.modules.get(prefix)?, names.next()?);
        match (reference.root.as_str(), from.repetition) {
            ("each", Repetition::ForEach(written)) if name == "value" => {
                open.push(Placed { anchor: written.anchor, expr: &written.expr, is_sole: false, ..from });
            }
            ("local", _) => {
                open.push(module.local(name).map(|it| Placed { anchor: it.anchor, expr: &it.expr, ..from })?)
            }
            ("module", _) => {
                let ((prefix, child), wanted) = (self.module(&format!("{prefix}module.{name}."))?, names.next());
                let outputs = child.outputs().filter(|it| wanted.is_none_or(|wanted| it.name == wanted));
                let is_sole = is_sole && wanted.is_some();
                let values = outputs.filter_map(|output| output.value.as_ref());
                open.extend(values.map(|it| Placed { prefix, anchor: it.anchor, expr: &it.expr, is_sole, ..from }));
            }
            ("var", _) => {
                let given = self.given(prefix, name).map(|given| Placed { is_sole, ..given });
                found.push(Ingredient::Variable {
                    prefix,
                    variable: module.variable(name)?,
                    is_sole,
                    is_given: given.is_some(),
                });
                open.extend(given);
            }
            _ => {}
        }
        Some(())
    }

    /// What the call of the module at `prefix` gives one of its variables.
    fn given(&self, prefix: &str, variable: &str) -> Option<Placed<'_>> {
        let own = Address(prefix).modules().last()?;
        let outer = Address(prefix).modules().take_while(|it| *it != own).last();
        let (prefix, caller) = self.module(&outer.map(|it| format!("{}.", it.address)).unwrap_or_default())?;
        let call = caller.calls().find(|call| call.name == own.name)?;
        let (anchor, attribute) = call.arguments.attributes.iter().find(|(_, it)| it.name == variable)?;
        Some(Placed { prefix, anchor: *anchor, expr: &attribute.value, repetition: &call.repetition, is_sole: false })
    }
}

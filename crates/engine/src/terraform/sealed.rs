//! Modules that are seen, without being evaluated, to open no file outside their own folders.
//!
//! A sealed module calls no function that reads a file or gives a path, and runs no command. What is left is a provider
//! that is handed a path, and the way out of a folder takes a `..` or an absolute one. Neither stands in its text or in
//! what it is given. It could still put one together from pieces, so a seal is trusted only for changes to configuration.

use super::Module;
use super::config::Arguments;
use super::declaration::{Declaration, Item, Space};
use super::file::File;
use crate::mentions::Role;
use crate::reach::reads_content;
use crate::syntax::{Block, Body, Expr, ExprKind, Part, Step, StepKind};
use crate::value::{OriginKind, Value};
use crate::world::Placement;

impl Module {
    /// Whether it is sealed, provided that the modules it calls are. `is_root` says that its variables are as given.
    pub fn is_sealed(&self, is_root: bool) -> bool {
        let is_sealed = |file: &File| *file.is_sealed[usize::from(is_root)].get_or_init(|| Seal { is_root }.file(file));
        self.is_complete() && !self.is_empty() && self.files().all(is_sealed)
    }
}

/// Whether a value that is given to a sealed module leaves it so.
pub(crate) fn keeps_seal(value: &Value) -> bool {
    let is_plain_member =
        |(name, member)| stays_inside(name) && matches!(Role::of(name), Role::Plain | Role::Path) && keeps_seal(member);
    match (value.as_text(), value.as_unknown()) {
        (Some(text), _) => stays_inside(text),
        (_, Some(unknown)) => {
            let is_output = unknown.origins().iter().all(|origin| origin.kind == OriginKind::Output);
            is_output && unknown.pieces().is_empty() && unknown.choices().is_empty()
        }
        _ => {
            let items = value.as_slice().unwrap_or_default();
            value.entries().all(is_plain_member) && items.iter().all(keeps_seal)
        }
    }
}

/// A tree that is compared lies below [`Placement::NOWHERE`], where no path of another machine leads.
fn stays_inside(text: &str) -> bool {
    !text.contains("..") && !text.contains(Placement::NOWHERE)
}

struct Seal {
    is_root: bool,
}

impl Seal {
    fn file(&self, file: &File) -> bool {
        // What overrides a declaration is only lowered once the two are merged.
        !file.overrides
            && file.declarations.iter().all(|it| self.declaration(it))
            && file.providers.iter().all(|it| self.arguments(&it.arguments, &[]))
            && file.settings.iter().all(|(_, arguments)| self.arguments(arguments, &[]))
            && file.backends.iter().all(|it| self.body(&it.body))
    }

    fn declaration(&self, declaration: &Declaration) -> bool {
        let Declaration { name, written, item, is_json, .. } = declaration;
        match item {
            _ if *is_json => false,
            Item::Local(local) => self.expr(&local.expr),
            Item::Call(call) => call.local_source().is_some() && self.arguments(written, &["source"]),
            _ if matches!(name.space, Space::Variable | Space::Output) => self.arguments(written, &["description"]),
            _ if matches!(name.kind.as_str(), "external" | "shell_script" | "terraform_remote_state") => false,
            _ => self.arguments(written, &[]),
        }
    }

    fn arguments(&self, arguments: &Arguments, passed_over: &[&str]) -> bool {
        let mut attributes = arguments.attributes.iter().filter(|(_, it)| !passed_over.contains(&it.name.as_str()));
        attributes.all(|(_, it)| self.named(&it.name, &it.value))
            && arguments.blocks.iter().all(|(_, it)| self.block(it))
    }

    fn body(&self, body: &Body) -> bool {
        body.attributes.iter().all(|it| self.named(&it.name, &it.value)) && body.blocks.iter().all(|it| self.block(it))
    }

    fn block(&self, block: &Block) -> bool {
        block.kind != "provisioner" && self.body(&block.body)
    }

    fn named(&self, name: &str, value: &Expr) -> bool {
        let is_plain = match (Role::of(name), &value.kind) {
            (Role::Plain, _) | (Role::Path, ExprKind::Literal(_)) => true,
            (Role::Path, ExprKind::Reference(root, _)) => self.is_root && root == "var",
            _ => false,
        };
        is_plain && self.expr(value)
    }

    fn expr(&self, expr: &Expr) -> bool {
        let all = |items: &[Expr]| items.iter().all(|item| self.expr(item));
        match &expr.kind {
            ExprKind::Literal(value) => value.is_wholly_known() && keeps_seal(value),
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            ExprKind::Tuple(items) => all(items),
            ExprKind::Binary(_, operands) => all(&**operands),
            ExprKind::Conditional(operands) => all(&**operands),
            ExprKind::Object(items) => items
                .iter()
                .all(|(key, value)| self.expr(key) && self.named(key.as_literal_str().map_or("", |name| name), value)),
            ExprKind::Reference(root, steps) => {
                !matches!(root.as_str(), "path" | "terraform" | "tofu") && self.steps(steps)
            }
            ExprKind::Traversal(source, steps) => self.expr(source) && self.steps(steps),
            ExprKind::Call(call) => {
                let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
                let leads_out = matches!(name, "abspath" | "dirname" | "pathexpand" | "templatestring");
                !leads_out && !reads_content(name) && !name.contains("::") && all(&call.args)
            }
            ExprKind::For(each) => [&each.head.collection, &each.value]
                .into_iter()
                .chain(&each.key)
                .chain(&each.filter)
                .all(|it| self.expr(it)),
            ExprKind::Unfinished(_) => false,
        }
    }

    fn steps(&self, steps: &[Step]) -> bool {
        steps.iter().all(|step| match &step.kind {
            StepKind::Attribute(_) => true,
            StepKind::Index(key) => self.expr(key),
            StepKind::Splat(each) => self.steps(each),
        })
    }

    fn parts(&self, parts: &[Part]) -> bool {
        parts.iter().all(|part| match part {
            Part::Text(text) => stays_inside(text),
            Part::Interpolation(expr) => self.expr(expr),
            Part::If { condition, then, otherwise } => {
                self.expr(condition) && self.parts(then) && self.parts(otherwise)
            }
            Part::For { head, body } => self.expr(&head.collection) && self.parts(body),
        })
    }
}

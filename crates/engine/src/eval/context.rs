//! What the evaluator does for the functions that it calls: files, templates and caches.

use std::sync::Arc;

use super::{Located, Scope, ScopeCall, evaluate};
use crate::diagnostic::{Anchor, Fault, Obstacle, Range, Result, Span, bail, codes, did_you_mean, fault};
use crate::files::Content;
use crate::functions::{Context, Dialect, Hasher, Shared};
use crate::hashing::HashSet;
use crate::limits::{Limits, cost};
use crate::syntax::{self, Expr, Step};
use crate::value::{OriginKind, Str, Type, Unknown, Value, are_worth_keeping};
use crate::versions::Behaviour;
use crate::vfs::FileKind;
use crate::world::{Operation, Run};

pub(super) struct Caller<'a, 'w> {
    pub run: &'a mut Run<'w>,
    pub scope: &'a dyn Scope,
    pub span: Option<Span>,
    /// The call is inside `try` or `can`.
    pub attempted: bool,
}

impl Caller<'_, '_> {
    /// `path` with a leading `~` replaced, as the file functions do.
    fn expand_home(&mut self, path: &str) -> Result<Option<String>> {
        let Some(rest) = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
            return Ok(None);
        };
        match self.home_dir().as_str() {
            Some(home) => Ok(Some([home, rest].concat())),
            None => Err(fault!(codes::UNAVAILABLE, "{path} is in the home folder, which is not known")
                .about(path, Obstacle::UnknownHome)),
        }
    }

    fn locate(&mut self, path: &str) -> Result<Located> {
        let expanded = self.expand_home(path)?;
        self.scope.locate(self.run, expanded.as_deref().unwrap_or(path))
    }

    fn text_of(&mut self, content: &Content) -> Result<Value> {
        // The fault belongs to the call, since the file may be meant to be binary.
        let name = || self.run.world.display(self.run.world.files.path(content.file));
        let text = content.text().map_err(|_| fault!(codes::NOT_UTF8, "{} is not UTF-8 text", name()))?;
        Ok(content.derive("text", || Value::from(text)).with_marks(self.run.marks_of(content.file)))
    }

    fn render(&mut self, text: &Str, anchor: Anchor, variables: &Value) -> Result<Value> {
        let limits = self.run.limits();
        // The tree is shared by every file with this text, so its faults are placed afterwards.
        let parse = || Ok(Arc::new(Template::new(syntax::parse_template(text, Anchor::Nowhere, limits)?)) as Shared);
        let shared = match self.run.world.once("template", text, &parse) {
            Ok(shared) => shared,
            Err(fault) => {
                self.run.count(text.len() as u64);
                return Err(syntax::parse_template(text, anchor, limits).err().unwrap_or(fault));
            }
        };
        let Some(template) = shared.downcast_ref::<Template>() else {
            bail!(codes::UNSUPPORTED, "this is not a template")
        };
        let scope = TemplateScope { outer: self.scope, variables };
        self.run.count(cost::TEMPLATE + cost::copying(text.len() as u64));

        // A loop may render one template with the same variables in every round.
        let inputs = [Value::normal_string(text.clone()), variables.clone()];
        let is_observed = self.run.trace.is_some() || self.run.watch.is_some();
        let offset = self.span.map_or(0, |span| span.range.start);
        let place = Operation { name: "(template)".into(), dialect: scope.dialect(), offset };
        let is_kept = template.is_pure && !is_observed && are_worth_keeping(&inputs);
        if let Some(rendered) = is_kept.then(|| self.run.recent.get(&place, &inputs)).flatten() {
            return Ok(rendered);
        }

        self.run.count(cost::TEMPLATE_NAME * template.uses.len() as u64);
        if let Some((name, range)) = template.uses.iter().find(|(name, _)| variables.get(name).is_none()) {
            return Err(scope.undefined(name).at(anchor.span(*range)));
        }
        let file = if let Anchor::File(file) = anchor { Some(file) } else { None };
        let rendered = self.run.nested(file, |run| evaluate(run, &scope, anchor, &template.expr))?;
        if is_kept && rendered.as_str().is_some() {
            self.run.recent.insert(place, &inputs, rendered.clone());
        }
        Ok(rendered)
    }
}

struct Template {
    expr: Expr,
    /// Each name that it uses, at its first place.
    uses: Vec<(Str, Range)>,
    is_pure: bool,
}

impl Template {
    fn new(expr: Expr) -> Self {
        let (mut uses, mut seen) = (Vec::new(), HashSet::default());
        expr.references(&mut |it| uses.extend(seen.insert(it.root).then(|| (it.root.clone(), it.range))));
        let is_pure = [Dialect::Tofu, Dialect::TerragruntTemplate].into_iter().all(|it| super::is_pure(&expr, it));
        Self { expr, uses, is_pure }
    }
}

impl Context for Caller<'_, '_> {
    fn dialect(&self) -> Dialect {
        self.scope.dialect()
    }

    fn require(&mut self, behaviour: Behaviour) -> Result<()> {
        // An error that is caught makes a value, and values follow the assumed release.
        if self.attempted && !self.run.has(behaviour) {
            return Err(self.run.versions.refusal(behaviour));
        }
        self.run.require(behaviour)
    }

    fn limits(&self) -> &Limits {
        self.run.limits()
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.run.spend(steps)
    }

    fn read_text(&mut self, path: &str) -> Result<Value> {
        match self.locate(path)? {
            Located::Generated(text) => Ok(text),
            Located::Path(path) => self.run.read(&path).and_then(|content| self.text_of(content)),
        }
    }

    fn read_with(&mut self, path: &str, purpose: &'static str, compute: fn(&[u8]) -> Value) -> Result<Value> {
        Ok(match self.locate(path)? {
            Located::Generated(text) => match text.as_str() {
                Some(known) => compute(known.as_bytes()).with_marks(text.marks()),
                None => Value::derived(purpose, Type::String, [&text]),
            },
            Located::Path(path) => {
                let content = self.run.read(&path)?;
                content.derive(purpose, || compute(content.bytes())).with_marks(self.run.marks_of(content.file))
            }
        })
    }

    fn digest_file(&mut self, path: &str, purpose: &'static str, hasher: Hasher) -> Result<Value> {
        Ok(match self.locate(path)? {
            Located::Generated(text) => match text.as_str() {
                Some(known) => hasher(&mut |update| update(known.as_bytes())).with_marks(text.marks()),
                None => Value::derived(purpose, Type::String, [&text]),
            },
            Located::Path(path) => {
                let (file, digest) = self.run.digest(&path, purpose, hasher)?;
                digest.with_marks(self.run.marks_of(file))
            }
        })
    }

    fn kind(&mut self, path: &str) -> Result<Option<FileKind>> {
        match self.locate(path) {
            Ok(Located::Generated(_)) => Ok(Some(FileKind::File)),
            Ok(Located::Path(path)) => self.run.kind(&path),
            Err(fault) if fault.is(&codes::FILE_NOT_FOUND) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    fn list(&mut self, path: &str) -> Result<Vec<(Str, FileKind)>> {
        let entries = self.scope.list(self.run, path)?;
        self.run.spend(cost::FOLDER_ENTRY * entries.len() as u64)?;
        Ok(entries)
    }

    fn working_dir(&mut self) -> Value {
        self.scope.working_dir(self.run)
    }

    fn home_dir(&mut self) -> Value {
        let unknown =
            || Unknown::source(OriginKind::Environment, "the home folder", Type::String, &[]).not_null().into();
        self.run.env("HOME").unwrap_or_else(unknown)
    }

    fn render_file(&mut self, path: &str, variables: &Value) -> Result<Value> {
        let (text, anchor) = match self.locate(path)? {
            Located::Generated(text) => (text, self.span.map_or(Anchor::Nowhere, Anchor::Computed)),
            Located::Path(path) => {
                let content = self.run.read(&path)?;
                (self.text_of(content)?, Anchor::File(content.file))
            }
        };
        let Some(template) = text.as_str() else {
            return Ok(Value::derived("template", Type::Any, [&text, variables]));
        };
        Ok(self.render(template, anchor, variables)?.with_marks(text.marks()))
    }

    fn render_text(&mut self, template: &Str, variables: &Value) -> Result<Value> {
        self.render(template, self.span.map_or(Anchor::Nowhere, Anchor::Computed), variables)
    }

    fn ask_host(&mut self, function: &str, args: &[Value]) -> Result<Option<Value>> {
        self.run.ask_host(function, args, self.scope.base_dir())
    }

    fn once(&mut self, purpose: &'static str, text: &Str, compute: &dyn Fn() -> Result<Shared>) -> Result<Shared> {
        self.run.world.once(purpose, text, compute)
    }

    fn overriding(&mut self, winner: Value, loser: &Value) -> Value {
        self.run.overriding(winner, loser)
    }
}

/// A template sees its variables and its caller's files, and none of its caller's names.
struct TemplateScope<'a> {
    outer: &'a dyn Scope,
    variables: &'a Value,
}

impl TemplateScope<'_> {
    fn undefined(&self, name: &str) -> Fault {
        fault!(codes::UNDEFINED_NAME, "the template uses `{name}`, which is not among its variables")
            .help(did_you_mean(name, self.variables.entries().map(|(key, _)| key)))
    }
}

impl Scope for TemplateScope<'_> {
    fn dialect(&self) -> Dialect {
        if self.outer.dialect() == Dialect::Tofu { Dialect::Tofu } else { Dialect::TerragruntTemplate }
    }

    fn base_dir(&self) -> &str {
        self.outer.base_dir()
    }

    fn resolve(&self, _: &mut Run, root: &Str, _: &[Step]) -> Result<(Value, usize)> {
        let value = self.variables.get(root).ok_or_else(|| self.undefined(root))?;
        Ok((value.clone().with_marks(self.variables.marks()), 0))
    }

    fn convert(&self, run: &mut Run, value: &Value, anchor: Anchor, ty: &Expr) -> Result<Value> {
        self.outer.convert(run, value, anchor, ty)
    }

    fn working_dir(&self, run: &mut Run) -> Value {
        self.outer.working_dir(run)
    }

    fn locate(&self, run: &mut Run, path: &str) -> Result<Located> {
        self.outer.locate(run, path)
    }

    fn list(&self, run: &mut Run, path: &str) -> Result<Vec<(Str, FileKind)>> {
        self.outer.list(run, path)
    }

    /// The caller's scope defines no function that starts with `file`, but knows what one with an unknown path may read.
    fn call(&self, run: &mut Run, call: &ScopeCall) -> Option<Result<Value>> {
        (call.name.starts_with("file") || call.name == "templatefile").then(|| self.outer.call(run, call))?
    }
}

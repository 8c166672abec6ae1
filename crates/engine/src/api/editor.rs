//! `hover`, `definition` and `complete`: what an editor asks about one place in a file.

use serde::{Deserialize, Serialize};

use super::explain::tell;
use super::{ExplainedValue, UnknownPart, find_unit, masking};
use crate::diagnostic::{Diagnostic, Location};
use crate::editor::{self, Caret, Completions, NameKind};
use crate::engine::Engine;
use crate::explain::Subject;
use crate::terragrunt::Mocks;
use crate::value::{Key, Masking, ValuePath};
use crate::vfs::Shareable;
use crate::world::{Run, World};

/// A place in a `.hcl`, `.tf` or `.tfvars` file, which may be half typed.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PositionRequest {
    /// The file's path.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, as in a diagnostic. The place is just before that character.
    pub column: u32,
    /// The unit for which a shared file is evaluated. The default is the one that the file belongs to, or else the
    /// first that uses it.
    pub unit: Option<String>,
    /// Shows sensitive values and credentials instead of masking them.
    pub show_sensitive: bool,
}

/// The value of a reference, a call, or a key whose value is not a literal.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HoverAnswer {
    /// The unit that it was evaluated for. None if no unit uses the file.
    pub unit: Option<String>,
    /// The text that the answer is about. None if there is no name at the place.
    pub location: Option<Location>,
    /// Each value that it takes, up to 20: several in a loop, and none where it is not evaluated.
    pub values: Vec<ExplainedValue>,
    /// The parts that are null because they are unknown. Each path starts with an index into `values`.
    pub unknowns: Vec<UnknownPart>,
    /// What is wrong with the request.
    pub diagnostics: Vec<Diagnostic>,
}

/// Where something is declared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DefinitionAnswer {
    /// The unit that it was evaluated for. None if no unit uses the file.
    pub unit: Option<String>,
    /// The declaration of a name, the variable that an input sets, or the start of the file that a path leads to.
    pub location: Option<Location>,
    /// What is wrong with the request.
    pub diagnostics: Vec<Diagnostic>,
}

/// What may be typed at a place.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CompleteAnswer {
    /// The unit that it was evaluated for. None if no unit uses the file.
    pub unit: Option<String>,
    /// The text just before the place that a completion replaces. Each starts with it.
    pub typed: String,
    /// In name order.
    pub completions: Vec<Completion>,
    /// What is wrong with the request.
    pub diagnostics: Vec<Diagnostic>,
}

/// A name that may be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Completion {
    /// The whole name.
    pub name: String,
    /// What it stands for.
    pub kind: CompletionKind,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CompletionKind {
    /// A local.
    Local,
    /// A variable of a module.
    Variable,
    /// An output of a dependency or a module.
    Output,
    /// A function.
    Function,
    /// Anything else, such as a dependency, a resource or a key of an object.
    Name,
}

impl Engine {
    /// The value at a place, with where it came from.
    pub fn hover(&self, request: &PositionRequest) -> HoverAnswer {
        let (answer, unit, diagnostics) =
            self.at_caret(request, |world, caret| hover(world, caret, masking(request.show_sensitive)));
        HoverAnswer { unit, diagnostics, ..answer }
    }

    /// Where the name at a place is declared.
    pub fn definition(&self, request: &PositionRequest) -> DefinitionAnswer {
        let (location, unit, diagnostics) =
            self.at_caret(request, |world, caret| world.locate(editor::definition(caret)?));
        DefinitionAnswer { unit, location, diagnostics }
    }

    /// The locals, variables, outputs, functions and keys that may be typed at a place.
    pub fn complete(&self, request: &PositionRequest) -> CompleteAnswer {
        let ((typed, completions), unit, diagnostics) = self.at_caret(request, |_, caret| {
            let Completions { typed, names } = editor::complete(caret);
            (typed.to_owned(), names.into_iter().map(|(name, kind)| Completion::new(&name, kind)).collect())
        });
        CompleteAnswer { unit, typed, completions, diagnostics }
    }

    /// What `ask` gives, the unit that it was for, and what is wrong with the request.
    fn at_caret<T: Default + Shareable>(
        &self,
        request: &PositionRequest,
        ask: impl Fn(&World, &Caret) -> T + Shareable,
    ) -> (T, Option<String>, Vec<Diagnostic>) {
        self.with_tree(Mocks::Shown, |session, tree| {
            let unit = request.unit.as_deref().map(|unit| find_unit(session, tree, unit).map(|entry| &*entry.unit));
            let place = (request.line, request.column);
            match unit.transpose().and_then(|unit| Caret::new(session, tree, unit, &request.file, place)) {
                Ok(caret) => (ask(session.world, &caret), caret.unit.map(|unit| unit.path.clone()), Vec::new()),
                Err(fault) => (T::default(), None, vec![session.world.diagnostic(&fault, Masking::Sensitive)]),
            }
        })
    }
}

fn hover(world: &World, caret: &Caret, masking: Masking) -> HoverAnswer {
    let (Some(named), Some(unit)) = (caret.named(), caret.unit) else { return HoverAnswer::default() };
    let (values, trace) = caret.values(&named.question);
    let subject = Subject::of_values(&mut Run::new(world), unit, values, trace, masking);
    let mut answer = HoverAnswer { location: world.locate(named.span), ..HoverAnswer::default() };
    answer.unknowns = UnknownPart::all_in(&subject.whole().masked(masking));
    for (index, value) in subject.whole().members().enumerate() {
        let told = tell(world, &subject, &ValuePath(vec![Key::Index(index as _)]), value, masking);
        answer.values.push(ExplainedValue { path: named.text.to_owned(), ..told });
    }
    answer
}

impl Completion {
    fn new(name: &str, kind: NameKind) -> Self {
        let kind = match kind {
            NameKind::Local => CompletionKind::Local,
            NameKind::Variable => CompletionKind::Variable,
            NameKind::Output => CompletionKind::Output,
            NameKind::Function => CompletionKind::Function,
            NameKind::Name => CompletionKind::Name,
        };
        Self { name: name.to_owned(), kind }
    }
}

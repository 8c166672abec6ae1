//! The arguments of one backend as the tool would see them: from several routes, with the environment behind them.

use super::text::{Holes, Text};
use crate::diagnostic::{Fault, Result, Span, codes, fault};
use crate::tree::Deployment;
use crate::value::{OriginKind, Type, Unknown, Value};
use crate::versions::Tool;
use crate::world::Run;

/// How arguments reach the backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Route {
    /// A block in the module, or a file given to `-backend-config`.
    Module,
    /// A block in the text of a `generate` block.
    Generated,
    /// `remote_state` with `generate`.
    RemoteState,
    /// `remote_state` without `generate`, which Terragrunt turns into flags of `init`.
    RemoteStateFlags,
    /// `-backend-config=NAME=VALUE`.
    Flag,
    /// The `backend` block of `layers`.
    Layers,
}

/// The arguments that one route gives.
pub(super) struct Layer {
    pub route: Route,
    /// An object, or an unknown where even the names cannot be told.
    pub fields: Value,
    pub site: Option<Span>,
}

/// A member of an object, or of an unknown that may have it.
pub(super) fn member(object: &Value, name: &str) -> Option<Value> {
    if object.is_unknown() {
        return Some(Value::derived("member", Type::Any, [object, &name.into()]).with_site(object.site()));
    }
    object.get(name).map(|value| value.clone().with_marks(object.marks()))
}

pub(super) struct Settings<'a, 'w> {
    pub run: &'a mut Run<'w>,
    pub deployment: &'a Deployment<'a>,
    pub holes: Holes,
    pub backend: &'static str,
    /// Weakest first.
    pub layers: &'a [Layer],
    /// None for the default workspace.
    pub workspace: Option<Value>,
    /// Some arguments come from elsewhere, so one that is absent need not have its default.
    pub partial: bool,
}

impl<'a> Settings<'a, '_> {
    pub fn is_terraform(&self) -> bool {
        self.run.tool() == Tool::Terraform
    }

    /// The value of the argument `name`, or of `block.name`, and the layer that gives it.
    pub fn find(&self, name: &str) -> Option<(Value, &'a Layer)> {
        let (outer, inner) = name.split_once('.').map_or((name, None), |(outer, inner)| (outer, Some(inner)));
        let (mut value, layer) =
            self.layers.iter().rev().find_map(|layer| Some((member(&layer.fields, outer)?, layer)))?;
        match inner {
            Some(inner) => value = member(&value, inner)?,
            None if value.is_null() && layer.route == Route::RemoteStateFlags => {
                value = Value::from("<nil>").standing_for(&value);
            }
            None => {}
        }
        (!value.is_null()).then_some((value, layer))
    }

    /// The layer in which an absent argument would be written.
    pub fn home(&self) -> Option<&'a Layer> {
        self.layers.iter().rfind(|layer| layer.route != Route::Flag).or(self.layers.first())
    }

    /// An argument, or else the first of `variables` that is set.
    pub fn optional(&mut self, name: &str, variables: &[&str]) -> Result<Option<Text>> {
        let Some((value, layer)) = self.find(name) else { return Ok(self.variable(variables)) };
        let site = value.site().or(layer.site);
        match self.holes.spell(&value.with_site(site)) {
            Some(text) => Ok(Some(text)),
            None => Err(self.rejection(name, "it is not a string").at(site)),
        }
    }

    /// An argument for which the empty string means none.
    pub fn filled(&mut self, name: &str, variables: &[&str]) -> Result<Option<Text>> {
        Ok(self.optional(name, variables)?.filter(|text| !text.is_empty()))
    }

    /// An argument without which `init` cannot go on, so that it must be given there.
    pub fn required(&mut self, name: &str, variables: &[&str]) -> Result<Text> {
        let found = self.optional(name, variables)?;
        self.partial |= found.is_none();
        let text = found.unwrap_or_else(|| self.absent(name));
        self.refuse(text.trim().is_empty(), name, &text, "it is empty")?;
        Ok(text)
    }

    /// An argument that picks the object and has a default. Ask for the required ones first.
    pub fn or_default(&mut self, name: &str, variables: &[&str], default: &str) -> Result<Text> {
        let found = self.optional(name, variables)?;
        Ok(found.unwrap_or_else(|| if self.partial { self.absent(name) } else { default.into() }))
    }

    /// The first of `names` that the environment sets.
    pub fn variable(&mut self, names: &[&str]) -> Option<Text> {
        names.iter().find_map(|name| {
            let value = self.deployment.env(self.run, &self.run.world.setup.command, name)?;
            self.holes.spell(&value).filter(|text| !text.is_empty())
        })
    }

    /// What this unit alone may still be given for `name`.
    pub fn absent(&mut self, name: &str) -> Text {
        let unknown =
            Unknown::source(OriginKind::Input, name, Type::String, &[self.deployment.unit.path.as_str().into()]);
        self.holes.spell(&unknown.into()).unwrap_or_default()
    }

    /// The workspace, unless it is the default one.
    pub fn workspace(&mut self) -> Option<Text> {
        self.holes.spell(self.workspace.as_ref()?)
    }

    pub fn workspace_name(&mut self) -> Text {
        self.workspace().unwrap_or_else(|| "default".into())
    }

    pub fn working_dir(&mut self) -> Text {
        self.holes.spell(&self.deployment.working_dir()).unwrap_or_default()
    }

    /// Fails if `broken`. The value is never quoted, so that all units that a shared line breaks get one finding.
    pub fn refuse(&self, broken: bool, name: &str, text: &Text, reason: &str) -> Result<()> {
        if broken { Err(self.rejection(name, reason).at(text.site)) } else { Ok(()) }
    }

    pub fn rejection(&self, name: &str, reason: &str) -> Fault {
        fault!(codes::STATE_INVALID, "the {} backend rejects this `{name}`: {reason}", self.backend)
    }

    /// Warns of `.`, `..` or `//` in a name that looks like a path. `effect` says what the backend makes of them.
    pub fn doubt_segments(&mut self, name: &str, text: &Text, effect: &str) {
        let inner = text.strip_prefix('/').unwrap_or(text);
        let Some(odd) = inner.split_terminator('/').find(|segment| matches!(*segment, "" | "." | "..")) else { return };
        let mut fault = match odd {
            "" => fault!(codes::STATE_ODD_KEY, "`{name}` holds `//`")
                .note("an empty value was probably put between two slashes"),
            _ => fault!(codes::STATE_ODD_KEY, "`{name}` holds the segment `{odd}`"),
        };
        if !odd.is_empty() && self.find(name).is_some_and(|(_, layer)| layer.route != Route::Module) {
            fault = fault.note(
                "`path_relative_to_include()` gives `.` in a file that is not included, and `..` in one that is not \
                 above the unit",
            );
        }
        self.run.report(fault.note(effect).at(text.site));
    }
}

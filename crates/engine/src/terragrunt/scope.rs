//! The names that an expression in a Terragrunt file can see.

use super::config::Dependency;
use super::exposed::Exposed;
use super::include::Include;
use super::locals::Locals;
use super::{Invocation, dependency, functions, values};
use crate::diagnostic::{Result, bail, codes, did_you_mean, fault};
use crate::eval::{self, Scope, ScopeCall};
use crate::functions::Dialect;
use crate::syntax::Step;
use crate::value::{OriginKind, Str, Unknown, Value};
use crate::versions::Behaviour;
use crate::vfs::path;
use crate::world::{OutputUse, Run};

#[derive(Clone, Copy)]
pub(super) enum LocalValues<'a> {
    /// In `include` and `feature` blocks, which come first.
    Unavailable,
    Growing(&'a Locals, &'a [Option<Value>]),
    Done(Option<&'a Value>),
}

/// One file as one unit evaluates it. A name is absent until the stage that defines it has run.
#[derive(Clone, Copy)]
pub(super) struct FileScope<'a> {
    pub invocation: Invocation<'a>,
    /// The unit's file, or the file being read: the one whose folder `get_terragrunt_dir` returns.
    pub config_path: &'a str,
    pub config_dir: &'a str,
    /// The file that holds the expression, which differs from `config_path` in an included file.
    pub file_path: &'a str,
    /// The include blocks of `config_path`; in an included file, only the one that led there.
    pub includes: &'a [Include],
    pub legacy: bool,
    pub local: LocalValues<'a>,
    pub feature: Option<&'a Value>,
    pub include: Option<&'a Exposed<'a>>,
    pub dependency: Option<&'a Value>,
    /// The blocks behind `dependency`.
    pub dependencies: &'a [Dependency],
    /// In a stack file, an object of `unit` and `stack`.
    pub components: Option<&'a Value>,
}

impl<'a> FileScope<'a> {
    pub fn new(invocation: Invocation<'a>, config_path: &'a str) -> Self {
        Self {
            invocation,
            config_path,
            config_dir: path::dir(config_path),
            file_path: config_path,
            includes: &[],
            legacy: false,
            local: LocalValues::Unavailable,
            feature: None,
            include: None,
            dependency: None,
            dependencies: &[],
            components: None,
        }
    }

    fn local(&self, steps: &[Step]) -> Result<(Value, usize)> {
        let name = steps.first().and_then(Step::as_attribute);
        match (self.local, name) {
            (LocalValues::Growing(locals, values), Some(name)) => {
                Ok((locals.index_of(name).and_then(|index| values[index].clone()).unwrap_or_else(Value::failed), 1))
            }
            (LocalValues::Done(Some(locals)), Some(name)) if !locals.is_unknown() => match locals.get(name) {
                Some(value) => Ok((value.clone(), 1)),
                None => Err(fault!(codes::UNDEFINED_NAME, "this file has no local called `{name}`")
                    .help(did_you_mean(name, locals.entries().map(|(name, _)| name)))),
            },
            (LocalValues::Done(Some(locals)), _) => Ok((locals.clone(), 0)),
            (LocalValues::Done(None), Some(name)) => {
                bail!(codes::UNDEFINED_NAME, "this file has no local called `{name}`")
            }
            (LocalValues::Done(None), None) => bail!(codes::UNDEFINED_NAME, "this file has no locals"),
            _ => bail!(
                codes::UNDEFINED_NAME,
                "`local` is not available here, since this block is evaluated before the locals"
            ),
        }
    }

    fn dependency(&self, run: &mut Run, steps: &[Step]) -> Result<(Value, usize)> {
        let Some(all) = self.dependency else { bail!(codes::UNDEFINED_NAME, "no `dependency` block is visible here") };
        let mut names = steps.iter().map_while(Step::as_name);
        match (names.next(), names.next().map(Str::as_str), names.next()) {
            (Some(name), ..) if all.get(name).is_none() => {
                Err(fault!(codes::UNDEFINED_NAME, "there is no dependency called `{name}`")
                    .help(did_you_mean(name, all.entries().map(|(name, _)| name))))
            }
            (Some(name), Some("inputs"), _) => {
                run.require(Behaviour::DependencyInputs)?;
                let block = self.dependencies.iter().rfind(|each| each.block.name == *name);
                Ok((block.map_or(Ok(Value::failed()), |block| dependency::inputs(run, self.invocation, block))?, 2))
            }
            (Some(name), Some("outputs"), Some(output)) => match all.get(name).and_then(|block| block.get("outputs")) {
                Some(outputs) if outputs.is_unknown() && !outputs.comes_from(OriginKind::Error) => {
                    run.record.outputs.push(OutputUse { dependency: name.clone(), output: output.clone() });
                    let member = eval::attribute(outputs, output)?;
                    let label = format!("dependency.{name}.outputs.{output}").into();
                    let named = member
                        .as_unknown()
                        .map(|unknown| Unknown::clone(unknown).relabelled(OriginKind::Output, label));
                    Ok((named.map_or(member.clone(), |named| Value::from(named).standing_for(&member)), 3))
                }
                _ => Ok((all.clone(), 0)),
            },
            _ => Ok((all.clone(), 0)),
        }
    }
}

impl Scope for FileScope<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Terragrunt
    }

    fn base_dir(&self) -> &str {
        path::dir(self.file_path)
    }

    fn resolve(&self, run: &mut Run, root: &Str, steps: &[Step]) -> Result<(Value, usize)> {
        let (value, absence) = match root.as_str() {
            "local" => return self.local(steps),
            "dependency" => return self.dependency(run, steps),
            "values" => return Ok((values::required(run, self)?, 0)),
            "feature" => {
                // Which flags a read file sees depends on the unit that reads it.
                run.keep_private();
                (self.feature, "no `feature` block is visible here")
            }
            "include" => match self.include {
                Some(exposed) => return Ok(exposed.resolve(steps)),
                None => (None, "no include is visible here; it needs `expose = true`"),
            },
            "unit" | "stack" if self.components.is_some() => (self.components.and_then(|all| all.get(root)), ""),
            name => {
                let known = ["local", "dependency", "values", "feature", "include"];
                return Err(fault!(codes::UNDEFINED_NAME, "there is no variable called `{name}`")
                    .help(did_you_mean(name, known)));
            }
        };
        value.map(|value| (value.clone(), 0)).ok_or_else(|| fault!(codes::UNDEFINED_NAME, "{absence}"))
    }

    fn call(&self, run: &mut Run, call: &ScopeCall) -> Option<Result<Value>> {
        functions::call(run, self, call)
    }

    fn function_names(&self) -> Vec<&'static str> {
        functions::names()
    }

    fn working_dir(&self, run: &mut Run) -> Value {
        run.keep_private();
        Value::string(self.invocation.original_dir)
    }
}

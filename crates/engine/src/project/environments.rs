//! The `environment` blocks, each of which says how some units are really run.

use super::{Project, Reader, UnitPatterns};
use crate::diagnostic::{Span, codes, fault};
use crate::syntax::{Block, Body};
use crate::value::{Str, Type, Value};
use crate::vfs::path;
use crate::world::{Environment, Run, Setting, WORKSPACE_VARIABLE};

const GENERATED: &str = ".terragrunt-stack/";

const ARGUMENTS: [&str; 11] = [
    "atlantis_workflow",
    "aws_account_id",
    "backend_config",
    "backend_files",
    "env",
    "features",
    "run_cmd",
    "units",
    "var_files",
    "vars",
    "workspace",
];

/// All but `units` is evaluated for each unit, since it may use the unit's name.
pub(crate) struct EnvironmentBlock {
    pub name: Str,
    pub span: Option<Span>,
    units: UnitPatterns,
    /// What its `env` calls the files of units.
    pub config_name: Option<Str>,
    block: Block,
}

impl EnvironmentBlock {
    pub(super) fn read_all(reader: &mut Reader, body: &Body) -> Vec<Self> {
        body.blocks_of("environment").filter_map(|block| Self::read(reader, block)).collect()
    }

    fn read(reader: &mut Reader, block: &Block) -> Option<Self> {
        reader.expect(&block.body, &ARGUMENTS, &[]);
        let (name, span) = (reader.label(block, "the name of the environment")?, reader.anchor.span(block.range));
        // The name goes into those of units, and from there into job matrices and commands.
        if name.is_empty() || !name.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each)) {
            let fault = fault!(codes::INVALID_VALUE, "an environment is named with letters, digits, `-`, `_` and `.`");
            return reader.run.recover(Err(fault.at(span)));
        }
        let units = UnitPatterns::new(reader.required(block, "units", &Type::list(Type::String))?);
        let names = [("unit".into(), super::unit_object(reader.dir, reader.dir))];
        let aside = &mut reader.run.aside();
        let env = Reader { run: aside, names: &names, ..*reader }.optional(block, "env", &Type::map(Type::String));
        let config = env.and_then(|env| Setting::Config.names().iter().find_map(|name| env.get(name).cloned()));
        let config_name = config.as_ref().and_then(Value::as_text).map(|file| path::name(file).into());
        Some(Self { name: name.clone(), span, units, config_name, block: block.clone() })
    }
}

impl Project {
    /// The positions of the blocks that apply to the absolute folder `dir`, one for each name and in their order.
    pub fn environments_of(&self, dir: &str) -> Vec<usize> {
        let mut found = self.blocks_for(dir);
        found.sort_by_key(|index| &self.environments[*index].name);
        found.dedup_by_key(|index| &self.environments[*index].name);
        found
    }

    fn blocks_for(&self, dir: &str) -> Vec<usize> {
        if self.environments.is_empty() || !path::is_within(dir, &self.dir) {
            return Vec::new();
        }
        let unit = path::relative(&self.dir, dir);
        // The folder of a stack stands for all that it generates.
        let stacks = unit.match_indices(GENERATED).map(|(end, _)| unit[..end].strip_suffix('/').unwrap_or("."));
        let names: Vec<&str> = stacks.chain([unit.as_str()]).collect();
        let applies = |index: &usize| names.iter().any(|name| self.environments[*index].units.covers(name));
        (0..self.environments.len()).filter(applies).collect()
    }

    /// As [`Self::environments_of`], for all that the stack in `dir` generates.
    pub fn environments_of_stack(&self, dir: &str) -> Vec<usize> {
        self.environments_of(&path::child(dir, &format!("{GENERATED}*")))
    }

    /// Whether a block names the absolute folder `dir` with no `*`, and so says that it is a unit.
    pub fn names_unit(&self, dir: &str) -> bool {
        self.environments.iter().any(|block| block.units.names(&path::relative(&self.dir, dir)))
    }

    /// The block at `index`, for the unit in `dir`.
    pub fn environment(&self, run: &mut Run, index: usize, dir: &str) -> Environment {
        let EnvironmentBlock { name, block, .. } = &self.environments[index];
        run.record.reads.extend(&self.record.reads);
        let later = self.blocks_for(dir).into_iter().filter(|other| *other > index).map(|it| &self.environments[it]);
        for other in later.filter(|other| other.name == *name) {
            run.report(fault!(codes::INVALID_BLOCK, "two blocks called `{name}` apply to one unit").at(other.span));
        }
        let names = [("unit".into(), super::unit_object(&self.dir, dir))];
        let reader = &mut Reader { run, anchor: self.anchor, dir: &self.dir, names: &names };
        let mut texts = |name| {
            let given = reader.optional(block, name, &Type::map(Type::String)).unwrap_or(Value::NULL);
            Value::record(given.entries().map(|(key, text)| (key, text.clone().standing_for(&given))))
        };
        let (env, features, commands) = (texts("env"), texts("features"), texts("run_cmd"));
        let mut files = |name| {
            let list = reader.optional(block, name, &Type::list(Type::String))?;
            let absolute = |file| Value::from(path::resolve(dir, file)).standing_for(&list);
            Some(list.members().filter_map(Value::as_text).map(absolute).collect())
        };
        let (var_files, backend_files) = (files("var_files"), files("backend_files"));
        let aws_account_id = reader.account_id(block);
        let mut text = |name| reader.optional(block, name, &Type::String);
        Environment {
            name: name.clone(),
            variables: env.with_fields(text("workspace").map(|workspace| (WORKSPACE_VARIABLE, workspace))),
            aws_account_id,
            atlantis_workflow: text("atlantis_workflow").and_then(|workflow| workflow.as_str().cloned()),
            vars: reader.object(block, "vars"),
            backend_config: reader.object(block, "backend_config"),
            features,
            commands,
            var_files,
            backend_files,
        }
    }
}

impl Reader<'_, '_> {
    fn account_id(&mut self, block: &Block) -> Option<Value> {
        let value = self.optional(block, "aws_account_id", &Type::Any)?;
        let unfit =
            || fault!(codes::INVALID_VALUE, "`aws_account_id` must be in quotes, or it loses its leading zeros");
        self.run.recover(value.as_text().map(|_| value.clone()).ok_or_else(|| unfit().at(value.site())))
    }

    /// An object whose members have any types.
    fn object(&mut self, block: &Block, name: &str) -> Option<Value> {
        let value = self.optional(block, name, &Type::Any)?;
        let unfit = || fault!(codes::INVALID_VALUE, "`{name}` must be an object").at(value.site());
        self.run.recover(value.as_map().map(|_| value.clone()).ok_or_else(unfit))
    }
}

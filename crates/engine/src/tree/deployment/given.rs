//! The sources of a unit's variables, in the order in which they override one another.

use super::Deployment;
use crate::diagnostic::{Span, codes};
use crate::eval::Located;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, possible_texts};
use crate::terraform::{Caches, Channel, Given, Module, read_var_file};
use crate::terragrunt::Named;
use crate::tree::UnitKind;
use crate::value::{Marks, OriginKind, Piece, Str, TextBuilder, Type, Unknown, Value};
use crate::vfs::path;
use crate::world::{INPUT_PREFIX, Run};

/// An environment variable cannot be null, so Terragrunt writes such inputs to a file of this name.
const NULL_INPUTS: &str = ".terragrunt-null-vars.auto.tfvars.json";

pub(super) struct Inputs {
    pub given: Vec<Given>,
    /// The sources of which not even the names are known.
    pub unknown: Vec<Value>,
}

pub(super) fn gather(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Inputs {
    deployment.unit.enter(run);
    let (module, command) = (deployment.visible_module(run, caches), run.world.setup.command.as_str());
    let mut sources = Sources { run, caches, deployment, module, given: Vec::with_capacity(16), unknown: Vec::new() };
    let inputs = deployment.unit.config().and_then(|config| config.inputs.clone()).unwrap_or(Value::NULL);
    sources.object(&inputs, Channel::Input, |value| !value.is_null());
    sources.environment(command);
    sources.automatic_files(&inputs);
    let for_command = ["TF_CLI_ARGS_", command].concat();
    for name in [for_command.as_str(), "TF_CLI_ARGS"] {
        if let Some(line) = deployment.env(sources.run, command, name) {
            sources.arguments(&words(&line));
        }
    }
    deployment.extra_arguments(command).for_each(|block| sources.extra_arguments(block));
    if let UnitKind::Layered(layered) = &deployment.unit.kind {
        layered.var_files.iter().for_each(|file| sources.file(&Located::Path(file.clone()), None));
    }
    sources.described();
    sources.requested();
    let Sources { mut given, unknown, .. } = sources;
    if (run.is_open || deployment.is_undecided) && matches!(deployment.unit.kind, UnitKind::Root) {
        given.extend(super::unchosen::overrides(run, caches, deployment, &given));
    }
    Inputs { given, unknown }
}

struct Sources<'a, 'w> {
    run: &'a mut Run<'w>,
    caches: &'a Caches,
    deployment: &'a Deployment<'a>,
    module: &'a Module,
    given: Vec<Given>,
    unknown: Vec<Value>,
}

impl Sources<'_, '_> {
    fn object(&mut self, values: &Value, from: Channel, wanted: impl Fn(&Value) -> bool) {
        if values.is_unknown() {
            return self.anything(values, from);
        }
        for (name, value) in values.as_map().map_or(&[][..], |map| map.entries()).iter().filter(|(_, it)| wanted(it)) {
            self.given.push(Given {
                name: name.clone(),
                value: value.clone().with_marks(values.marks_for_members()),
                from,
            });
        }
    }

    /// A source that cannot be read may set any variable, or leave it as it was.
    fn anything(&mut self, source: &Value, from: Channel) {
        self.unknown.push(source.clone());
        let before: crate::hashing::HashMap<Str, Value> =
            self.given.iter().map(|given| (given.name.clone(), given.value.clone())).collect();
        for variable in self.module.variables() {
            let (name, earlier) = (Value::string(variable.name.clone()), before.get(&variable.name));
            let parts = [source, &name].into_iter().chain(earlier).chain(&variable.default);
            let value = Value::derived("variable", Type::Any, parts).with_site(source.site());
            self.given.push(Given { name: variable.name.clone(), value, from });
        }
    }

    fn environment(&mut self, command: &str) {
        let (from, shell) = (Channel::Environment, &self.run.world.setup.env);
        // The host can only be asked by name, and a variable that is listed may not be declared.
        let listed = shell.range(INPUT_PREFIX.to_owned()..).map_while(|(name, _)| name.strip_prefix(INPUT_PREFIX));
        let described = self.deployment.unit.environment.iter().flat_map(|it| it.variables.entries());
        let listed = listed.chain(described.filter_map(|(name, _)| name.strip_prefix(INPUT_PREFIX)));
        let mut listed: Vec<&str> = listed.collect();
        let undeclared: Vec<&str> =
            listed.iter().copied().filter(|name| self.module.variable(name).is_none()).collect();
        listed.sort_unstable();
        // A module may have hundreds of variables, so those that are not set are recorded as one.
        self.run.record.variables.push(INPUT_PREFIX.into());
        let mut full_name = INPUT_PREFIX.to_owned();
        for name in self.module.variables().map(|variable| variable.name.as_str()).chain(undeclared) {
            full_name.truncate(INPUT_PREFIX.len());
            full_name.push_str(name);
            if listed.binary_search(&name).is_ok() || self.run.world.host.env(&full_name).is_some() {
                self.given.extend(self.run.env(&full_name).map(|value| Given { name: name.into(), value, from }));
            }
        }
        for variables in self.deployment.extra_arguments(command).filter_map(|block| block.field("env_vars")) {
            for (name, value) in variables.entries() {
                let value = value.clone().with_marks(variables.marks());
                self.given.extend(name.strip_prefix(INPUT_PREFIX).map(|name| Given { name: name.into(), value, from }));
            }
        }
    }

    /// What the unit's `environment` block gives.
    fn described(&mut self) {
        let Some(environment) = &self.deployment.unit.environment else { return };
        for file in environment.var_files.iter().flatten() {
            self.file(&Located::Path(file.as_text().unwrap_or_default().to_owned()), file.site());
        }
        if let Some(vars) = &environment.vars {
            self.object(vars, vars.site().map_or(Channel::GeneratedFile, |site| Channel::File(site.file)), |_| true);
        }
    }

    /// What the setup gives.
    fn requested(&mut self) {
        let (setup, unit) = (&self.run.world.setup, self.deployment.unit);
        for written in &setup.var_files {
            unit.find_var_file(self.run, written).into_iter().for_each(|file| self.file(&Located::Path(file), None));
        }
        // Among several units, a variable is meant for those that declare it.
        let from = if unit.dir == setup.dir.as_str() { Channel::Argument } else { Channel::Environment };
        for (name, text) in &setup.vars {
            // A command line is no more fit to be posted than the environment is.
            let value = Value::from(text.as_str()).with_marks(Marks::ENVIRONMENT).named(name);
            self.run.record.has_secret |= value.holds_known_secret();
            self.given.push(Given { name: name.into(), value, from });
        }
    }

    fn automatic_files(&mut self, inputs: &Value) {
        let folder = self.deployment.folder();
        let is_default = |name: &str| matches!(name, "terraform.tfvars" | "terraform.tfvars.json");
        let is_automatic =
            |name: &str| is_default(name) || name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json");
        let mut names = folder.names(self.run, is_automatic);
        names.extend(inputs.members().any(Value::is_null).then(|| NULL_INPUTS.into()));
        names.sort_by(|a, b| (!is_default(a), a).cmp(&(!is_default(b), b)));
        for name in names {
            match name.as_str() {
                NULL_INPUTS => self.object(inputs, Channel::Input, Value::is_null),
                name => self.var_file(&name.into()),
            }
        }
    }

    fn extra_arguments(&mut self, block: &Named) {
        let list = |name| match block.field(name) {
            Some(unknown) if unknown.is_unknown() => vec![unknown.clone()],
            Some(list) => list.members().map(|item| item.clone().standing_for(list)).collect(),
            None => Vec::new(),
        };
        self.arguments(&list("arguments"));
        list("required_var_files").iter().for_each(|file| self.var_file(file));
        for file in list("optional_var_files") {
            // Terragrunt looks for the file from its own folder, and the tool then opens it from the working one.
            let dir = &self.deployment.unit.dir;
            if file.as_text().is_none_or(|name| self.run.kind(&path::resolve(dir, name)).is_ok_and(|it| it.is_some())) {
                self.var_file(&file);
            }
        }
    }

    fn arguments(&mut self, words: &[Value]) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = match split_at_equals(word) {
                Some((flag, rest)) => (flag, Some(rest)),
                None => (word.as_str().cloned().unwrap_or_default(), None),
            };
            let Some(flag @ ("var" | "var-file")) = flag.strip_prefix("--").or(flag.strip_prefix('-')) else {
                // A word of which nothing is known may be a `-var-file`.
                if word.is_unknown() && !word.comes_from(OriginKind::Error) {
                    for text in
                        possible_texts(word).iter().filter(|text| text.starts_with('*') || text.contains("-var-file"))
                    {
                        self.unknown_path(text.split_once('=').map_or("*", |(_, path)| path), word.site());
                    }
                }
                continue;
            };
            let Some(operand) = attached.or_else(|| words.next().cloned()) else { continue };
            match split_at_equals(&operand) {
                _ if flag == "var-file" => self.var_file(&operand),
                Some((name, value)) => self.given.push(Given { name, value, from: Channel::Argument }),
                None if operand.is_unknown() => self.anything(&operand, Channel::Argument),
                None => {}
            }
        }
    }

    fn var_file(&mut self, name: &Value) {
        let Some(written) = name.as_text() else {
            possible_texts(name).iter().for_each(|pattern| self.unknown_path(pattern, name.site()));
            return self.anything(name, Channel::GeneratedFile);
        };
        let (start, located) = (self.run.record.faults.capture(), self.deployment.locate(self.run, written));
        // A relative path may name a file of a module that is not here, or one that a hook writes.
        let is_hidden =
            self.deployment.folder().has_hooks || (self.deployment.module_dir().is_none() && !written.starts_with('/'));
        match located {
            Ok(Located::Path(ref file)) if is_hidden && matches!(self.run.kind(file), Ok(None)) => {
                self.unreadable(&Located::Path(file.clone()));
            }
            Ok(file) => self.file(&file, name.site()),
            Err(fault) => {
                self.unknown_file(fault.identity().into());
                if !is_hidden && !fault.is(&codes::UNAVAILABLE) {
                    self.run.report(fault.at(name.site()));
                }
            }
        }
        self.run.guard_reports(start, name.marks());
    }

    fn unknown_path(&mut self, pattern: &str, site: Option<Span>) {
        let kind = if pattern.ends_with(".json") { Kind::Named } else { Kind::Variables };
        let reach = self.deployment.folder().reach(pattern, kind);
        self.run.blind_spot(BlindSpot::new(BlindSpotCause::UnknownPath, "-var-file").at(site).reaching(reach));
    }

    fn file(&mut self, file: &Located, named_at: Option<Span>) {
        let start = self.run.record.faults.capture();
        let values = read_var_file(self.run, self.caches, file);
        self.run.record.faults.settle(start, |fault| Some(fault.at(named_at)));
        let from = match file {
            Located::Path(path) => Channel::File(self.run.world.files.id(path)),
            Located::Generated(_) => Channel::GeneratedFile,
        };
        match values {
            Some(values) => self.object(&values, from, |_| true),
            None => self.unreadable(file),
        }
    }

    fn unreadable(&mut self, file: &Located) {
        let identity = match file {
            Located::Generated(text) => text.clone(),
            Located::Path(path) => self.run.read(path).err().map_or(Value::NULL, |it| it.identity().into()),
        };
        self.unknown_file(identity);
    }

    fn unknown_file(&mut self, identity: Value) {
        let source = Unknown::source(OriginKind::Unavailable, "a variable file", Type::Any, &[identity]);
        self.anything(&source.into(), Channel::GeneratedFile);
    }
}

/// The known text before the first `=` of a string, and the rest, which may be unknown.
fn split_at_equals(text: &Value) -> Option<(Str, Value)> {
    let (start, holes) = match text.as_unknown().map(|unknown| unknown.pieces()) {
        Some([Piece::Text(start), rest @ ..]) => (start, rest),
        _ => (text.as_str()?, &[][..]),
    };
    let (name, known) = start.split_once('=')?;
    let mut rest = TextBuilder::default();
    rest.push_str(known);
    holes.iter().for_each(|piece| match piece {
        Piece::Text(text) => rest.push_str(text),
        Piece::Hole(hole) => rest.push_unknown(hole),
    });
    Some((name.into(), rest.finish().standing_for(text)))
}

/// The words of `TF_CLI_ARGS`, which is split as a shell would split it.
fn words(line: &Value) -> Vec<Value> {
    let words = line.as_text().and_then(shlex::split).unwrap_or_default();
    words.into_iter().map(|word| Value::from(word).standing_for(line)).collect()
}

//! `-backend-config` among the arguments of `init`.

use super::blocks::evaluate;
use super::settings::{Layer, Route};
use super::text::{Holes, Text, has_holes, is_hole};
use crate::diagnostic::{Anchor, At, Result, Span};
use crate::eval::Located;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, possible_texts};
use crate::syntax::{Shape, parse_body, parse_computed, parse_json_body};
use crate::terraform::Caches;
use crate::tree::Deployment;
use crate::value::{Marks, Type, Value};
use crate::world::Run;

pub(super) fn from_environment(run: &mut Run, caches: &Caches, deployment: &Deployment, layers: &mut Vec<Layer>) {
    const NAME: &str = "TF_CLI_ARGS_init";
    // The `init` that Terragrunt runs by itself inherits the variables of the command that needed it.
    let commands = ["init", run.world.setup.command.as_str()];
    let values = commands.iter().filter_map(|command| deployment.env(run, command, NAME));
    let Some(value) = values.min_by_key(|value| value.site().is_none()) else { return };
    let mut flags = Flags { run, caches, deployment, holes: Holes::default(), layers };
    let line = flags.holes.spell(&value).unwrap_or_default();
    flags.read(shlex::Shlex::new(&line).map(|word| line.with(word)).collect());
}

pub(super) fn from_extra_arguments(run: &mut Run, caches: &Caches, deployment: &Deployment, layers: &mut Vec<Layer>) {
    let mut flags = Flags { run, caches, deployment, holes: Holes::default(), layers };
    let mut words = Vec::new();
    for block in deployment.extra_arguments("init") {
        let Some(list) = block.fields.get("arguments") else { continue };
        let items = if list.is_unknown() { std::slice::from_ref(list) } else { list.as_slice().unwrap_or_default() };
        let site = list.site().or(block.span);
        words.extend(
            items.iter().filter_map(|item| flags.holes.spell(&item.clone().with_marks(list.marks()).with_site(site))),
        );
    }
    flags.read(words);
}

/// What the unit's `environment` block passes.
pub(super) fn from_project(run: &mut Run, caches: &Caches, deployment: &Deployment, layers: &mut Vec<Layer>) {
    let Some(environment) = &deployment.unit.environment else { return };
    let mut flags = Flags { run, caches, deployment, holes: Holes::default(), layers };
    for file in environment.backend_files.iter().flatten() {
        flags.holes.spell(file).iter().for_each(|file| flags.add_file(file));
    }
    let given = environment.backend_config.clone();
    layers.extend(given.map(|fields| Layer { route: Route::Module, site: fields.site(), fields }));
}

struct Flags<'a, 'w> {
    run: &'a mut Run<'w>,
    caches: &'a Caches,
    deployment: &'a Deployment<'a>,
    holes: Holes,
    layers: &'a mut Vec<Layer>,
}

impl Flags<'_, '_> {
    fn read(&mut self, words: Vec<Text>) {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or_default();
            match flag.strip_prefix("backend-config") {
                Some("") => words.next().into_iter().for_each(|setting| self.add(&setting)),
                Some(rest) => rest.strip_prefix('=').into_iter().for_each(|setting| self.add(&word.with(setting))),
                None if word.starts_with(is_hole) => self.add_unknown(&word),
                None => {}
            }
        }
    }

    /// `setting` is `NAME=VALUE`, or a file of such arguments.
    fn add(&mut self, setting: &Text) {
        match setting.split_once('=') {
            Some((name, value)) if !has_holes(name) => {
                let value = self.holes.restore(&setting.with(value)).with_site(setting.site);
                let fields = Value::record([(name.trim(), value)]);
                self.layers.push(Layer { route: Route::Flag, fields, site: setting.site });
            }
            None if setting.is_empty() => {}
            None if setting.is_known() && !self.may_appear_later(setting) => self.add_file(setting),
            _ => self.add_unknown(setting),
        }
    }

    fn add_file(&mut self, name: &Text) {
        let result = self.file(name).map_err(|fault| name.marks.guard(fault)).at(name.site);
        let (fields, site) = self.run.recover(result).unwrap_or_else(|| (Value::failed(), None));
        let fields = fields.with_marks(name.marks.without(Marks::ENVIRONMENT));
        self.layers.push(Layer { route: Route::Module, fields, site: site.or(name.site) });
    }

    /// An argument that may set anything. What it sets is this unit's own, as far as anyone can tell.
    fn add_unknown(&mut self, word: &Text) {
        let paths = possible_texts(&self.holes.restore(word));
        let reach = paths.iter().flat_map(|path| self.deployment.folder().reach(path, Kind::Variables));
        let spot = BlindSpot::new(BlindSpotCause::UnknownPath, "-backend-config").at(word.site).reaching(reach);
        self.run.blind_spot(spot);
        let inputs = [self.holes.restore(word), self.deployment.unit.path.as_str().into()];
        let fields = Value::derived("-backend-config", Type::Any, &inputs);
        self.layers.push(Layer { route: Route::Flag, fields, site: word.site });
    }

    /// Whether a file is absent that a hook may write, or that a remote module may bring.
    fn may_appear_later(&mut self, file: &str) -> bool {
        let in_remote_module = self.deployment.module_dir().is_none() && !file.starts_with('/');
        (in_remote_module || self.deployment.folder().has_hooks) && !self.deployment.has_file(self.run, file)
    }

    fn file(&mut self, name: &str) -> Result<(Value, Option<Span>)> {
        let (limits, json) = (self.run.limits(), name.ends_with(".json").then_some(&Shape::ATTRIBUTES));
        let (anchor, body) = match self.deployment.locate(self.run, name)? {
            Located::Generated(text) => {
                let anchor = text.site().map_or(Anchor::Nowhere, Anchor::Computed);
                (anchor, parse_computed(&text, json, anchor, limits)?)
            }
            Located::Path(path) => {
                let content = self.run.read(&path)?;
                let (anchor, text) = (Anchor::File(content.file), content.hcl()?);
                let parsed = json.map_or_else(
                    || parse_body(text, anchor, limits),
                    |shape| parse_json_body(text, shape, anchor, limits),
                );
                (anchor, parsed?)
            }
        };
        let site = body.attributes.first().and_then(|first| anchor.span(first.range));
        Ok((evaluate(self.run, self.caches, self.deployment, anchor, &body), site))
    }
}

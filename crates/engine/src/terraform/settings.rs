//! What a module says besides its resources' arguments. It is evaluated only to tell whether it changed, and without
//! errors, since the tool itself passes over much of it: a provider that nothing uses, a provisioner on an old object.

use std::cell::RefCell;

use super::declaration::Space;
use super::evaluate::ModuleEvaluator;
use super::expand::Each;
use super::mentions::Opener;
use super::scope::{Frame, Names, quietly};
use super::spelling::spell_reference;
use super::{
    Applied, Arguments, Call, Evaluation, FeedId, Instance, Mode, NamedFiles, Request, Resolver, SettingKey,
    SettingKind,
};
use crate::diagnostic::Anchor;
use crate::hashing::HashMap;
use crate::syntax::{Block, ExprKind};
use crate::value::{Str, Type, Value};
use crate::world::Run;

impl Evaluation {
    /// Goes through the module instances, each with its resources.
    fn visit_scopes(
        &mut self,
        request: &Request,
        mut visit: impl FnMut(&Frame, Vec<&mut Instance>, &mut Vec<(SettingKey, Value)>),
    ) {
        let feeds = RefCell::new(std::mem::take(&mut self.feeds));
        let mut by_prefix: HashMap<Str, Vec<&mut Instance>> = HashMap::default();
        for instance in &mut self.instances {
            by_prefix.entry(instance.prefix().into()).or_default().push(instance);
        }
        for scope in &self.scopes {
            visit(
                &scope.frame(request, &feeds),
                by_prefix.remove(&scope.prefix).unwrap_or_default(),
                &mut self.settings,
            );
        }
        self.feeds = feeds.take();
    }

    /// Adds the settings, and notes the files that providers and commands may open.
    pub(super) fn add_settings(&mut self, run: &mut Run, request: &Request, resolver: &dyn Resolver) {
        self.visit_scopes(request, |frame, instances, found| {
            let mut settings = Settings { resolver, found };
            quietly(run, frame.is_speculative, |run| {
                for instance in instances {
                    request.note_files_of(run, &instance.resource, &instance.written_arguments());
                    settings.of_instance(run, &frame.names(&instance.each), instance);
                }
                settings.of_module(run, frame);
            });
        });
        for module in &self.unread {
            let opener = Opener::Command(&format!("module.{}", module.name));
            request.note_opened_files(run, &without(&module.arguments, &["source", "version"]), opener);
        }
        self.scopes.clear();
    }
}

/// An evaluation with [`super::Detail::Scopes`], taken further. None if a data source or a module that is not read
/// names a file, whose content would have gone into all that is computed from it.
pub(crate) fn with_settings(run: &mut Run, request: &Request, mut evaluation: Evaluation) -> Option<Evaluation> {
    let mut digests = Vec::new();
    let reading = evaluation.instances.iter().filter(|it| it.resource.mode != Mode::Managed).map(|it| &it.arguments);
    let arguments = reading.cloned().chain(evaluation.unread.iter().map(|it| without(&it.arguments, &["source"])));
    arguments.for_each(|arguments| request.folder.named_files(run, request.caches, &arguments, &mut digests));
    if !digests.is_empty() {
        return None;
    }
    evaluation.visit_scopes(request, |frame, instances, _| {
        for instance in instances.into_iter().filter(|it| it.resource.is_handed_files()) {
            instance.named_files = frame.names(&Each::ONLY).named_files(run, &instance.written_arguments());
        }
    });
    evaluation.add_settings(run, request, &Applied);
    Some(evaluation)
}

impl Instance {
    /// Without the unknown that stands for how many there are.
    fn written_arguments(&self) -> Value {
        if self.is_speculative { without(&self.arguments, &["for_each"]) } else { self.arguments.clone() }
    }
}

fn without(arguments: &Value, names: &[&str]) -> Value {
    let kept = arguments.entries().filter(|(name, _)| !names.contains(name));
    Value::record(kept.map(|(name, value)| (name, value.clone()))).standing_for(arguments)
}

impl ModuleEvaluator<'_> {
    /// `remote_source` is the source and version of a remote module that is read from a copy.
    pub fn call_settings(
        &mut self,
        address: &str,
        call: &Call,
        repetition: Option<&Value>,
        remote_source: Option<&Value>,
    ) {
        let providers = call.providers.iter().map(|(own, ours)| (own.clone(), Value::string(ours.clone())));
        let providers = (!call.providers.is_empty()).then(|| Value::object(providers.collect()));
        let mut settings = Settings { resolver: self.resolver, found: &mut self.found.settings };
        for (kind, value) in [
            (SettingKind::PassedProviders, providers),
            (SettingKind::Repetition, repetition.cloned()),
            (SettingKind::ModuleSource, remote_source.cloned()),
        ] {
            value.into_iter().for_each(|value| settings.set(address, kind, "", value));
        }
    }
}

struct Settings<'a> {
    resolver: &'a dyn Resolver,
    found: &'a mut Vec<(SettingKey, Value)>,
}

impl Settings<'_> {
    /// Adds a setting under the address that its owner had before any new `moved` block.
    fn set(&mut self, owner: &str, kind: SettingKind, name: &str, value: Value) {
        self.found.push((SettingKey::new(kind, name).owned_by(self.resolver.origin(owner)), value));
    }

    fn of_module(&mut self, run: &mut Run, frame: &Frame) {
        let any = Each::any(&Value::failed(), Type::String, FeedId::NOTHING);
        let (names, owner) = (frame.names(&any), frame.prefix.trim_end_matches('.'));
        for file in frame.module.files() {
            for provider in &file.providers {
                let alias = provider.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
                let name = format!("{}{alias}", provider.name);
                let value = lenient(run, &names, &provider.arguments, Opener::Provider(&format!("provider.{name}")));
                self.set(owner, SettingKind::Provider, &name, value);
            }
            for backend in file.backends.iter().filter(|_| owner.is_empty()) {
                let arguments = Arguments::new(backend.body.clone(), backend.anchor);
                self.set(owner, SettingKind::Backend, &backend.kind, lenient(run, &names, &arguments, Opener::Nothing));
            }
            for (kind, arguments) in &file.settings {
                let opener = if kind == "action" { Opener::Provider(kind) } else { Opener::Nothing };
                self.set(owner, SettingKind::Block, kind, lenient(run, &names, arguments, opener));
            }
        }
        for (name, slot) in frame.slots_of(Space::Variable).filter(|(_, slot)| !slot.value.is_wholly_known()) {
            let defaults = frame.module.variable(name).and_then(|variable| variable.filled_defaults());
            let marks = slot.value.deep_marks();
            defaults
                .into_iter()
                .for_each(|it| self.set(owner, SettingKind::VariableDefaults, name, it.with_marks(marks)));
        }
        for output in frame.module.outputs().filter(|output| owner.is_empty() && output.sensitive) {
            self.set(owner, SettingKind::SensitiveOutput, &output.name, true.into());
        }
    }

    fn of_instance(&mut self, run: &mut Run, names: &Names, instance: &Instance) {
        let (resource, lifecycle, owner) = (&instance.resource, &instance.resource.lifecycle, &instance.address);
        if resource.mode != Mode::Managed {
            self.set(owner, SettingKind::Arguments, "", instance.hashed_arguments());
        }
        if let Some(provider) = &resource.provider {
            self.set(owner, SettingKind::ChosenProvider, "", provider.as_str().into());
        }
        if !resource.provisioners.blocks.is_empty() {
            let value = lenient(run, names, &resource.provisioners, Opener::Command(&resource.address));
            self.set(owner, SettingKind::Provisioner, "", value);
        }
        if !lifecycle.action_triggers.is_empty() {
            let triggers =
                lifecycle.action_triggers.iter().map(|(anchor, block)| action_trigger(run, names, *anchor, block));
            let triggers = Value::tuple(triggers.collect());
            self.set(owner, SettingKind::ActionTrigger, "", triggers);
        }
        let mut rules: Vec<String> = lifecycle.ignore_changes.iter().map(|it| format!("ignore {}", it.path)).collect();
        let references = instance.references.iter();
        rules.extend(references.map(|it| format!("replace by {} {}", self.resolver.origin(&it.address()), it.path)));
        rules.extend(lifecycle.ignore_all.then(|| "ignore all".to_owned()));
        rules.extend(instance.prevents_destroy.then(|| "prevent destroy".to_owned()));
        rules.extend(lifecycle.forgets.then(|| "forget".to_owned()));
        let creates_first = lifecycle.create_before_destroy.as_ref().map(|flag| names.written(run, flag));
        rules.extend(creates_first.filter(|flag| flag.as_bool() != Some(false)).map(|_| "create first".to_owned()));
        if !rules.is_empty() {
            rules.sort_unstable();
            self.set(owner, SettingKind::Lifecycle, "", Value::string_list(rules));
        }
    }
}

fn lenient(run: &mut Run, names: &Names, arguments: &Arguments, opener: Opener) -> Value {
    let value = quietly(run, true, |run| names.arguments(run, arguments).0);
    names.frame.request.note_opened_files(run, &value, opener);
    NamedFiles::hashed_with(names.named_files(run, &value).as_ref(), &value)
}

/// Its `events` and `actions` are lists of names, which have no values.
fn action_trigger(run: &mut Run, names: &Names, anchor: Anchor, block: &Block) -> Value {
    let attributes = block.body.attributes.iter().map(|attribute| {
        let value = match &attribute.value.kind {
            ExprKind::Tuple(items) => Value::string_list(items.iter().filter_map(spell_reference)),
            _ => quietly(run, true, |run| names.value(run, anchor, &[], &attribute.value)),
        };
        (attribute.name.clone(), value)
    });
    Value::object(attributes.collect())
}

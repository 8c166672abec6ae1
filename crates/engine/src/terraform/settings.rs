//! What a module says besides its resources' arguments. It is evaluated only to tell whether it changed, and without
//! errors, since the tool itself passes over much of it: a provider that nothing uses, a provisioner on an old object.

use super::address::spell_reference;
use super::declaration::Space;
use super::evaluate::Walk;
use super::expand::Each;
use super::mentions::Opener;
use super::scope::{Frame, Names, quietly};
use super::{Arguments, Call, FeedId, Instance, Mode, NamedFiles, SettingKey, SettingKind, Written};
use crate::diagnostic::Anchor;
use crate::syntax::{Block, ExprKind};
use crate::value::{Type, Value};
use crate::world::Run;

impl Walk<'_> {
    /// Adds a setting under the address that its owner had before any new `moved` block.
    fn set(&mut self, owner: &str, kind: SettingKind, name: &str, value: Value) {
        self.found.settings.push((SettingKey::new(kind, name).owned_by(self.resolver.origin(owner)), value));
    }

    pub fn module_settings(&mut self, run: &mut Run, frame: &Frame) {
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

    pub fn instance_settings(&mut self, run: &mut Run, names: &Names, instance: &Instance) {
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
        for (kind, value) in [
            (SettingKind::PassedProviders, providers),
            (SettingKind::Repetition, repetition.cloned()),
            (SettingKind::ModuleSource, remote_source.cloned()),
        ] {
            value.into_iter().for_each(|value| self.set(address, kind, "", value));
        }
    }
}

fn lenient(run: &mut Run, names: &Names, arguments: &Arguments, opener: Opener) -> Value {
    let value = quietly(run, true, |run| names.arguments(run, arguments).0);
    NamedFiles::hashed_with(names.named_files(run, &value, opener).as_ref(), &value)
}

/// Its `events` and `actions` are lists of names, which have no values.
fn action_trigger(run: &mut Run, names: &Names, anchor: Anchor, block: &Block) -> Value {
    let attributes = block.body.attributes.iter().map(|attribute| {
        let value = match &attribute.value.kind {
            ExprKind::Tuple(items) => Value::string_list(items.iter().filter_map(spell_reference)),
            _ => quietly(run, true, |run| names.written(run, &Written { expr: attribute.value.clone(), anchor })),
        };
        (attribute.name.clone(), value)
    });
    Value::object(attributes.collect())
}

//! What a module says besides its resources' arguments. It is evaluated only to tell whether it changed, and without
//! errors, since the tool itself passes over much of it: a provider that nothing uses, a provisioner on an old object.

use super::evaluate::Walk;
use super::expand::Each;
use super::scope::{Frame, Names, quietly};
use super::{Arguments, Call, FeedId, Instance, Mode};
use crate::value::{Str, Type, Value};
use crate::world::Run;

impl Walk<'_> {
    pub fn module_settings(&mut self, run: &mut Run, frame: &Frame) {
        let any = Each::any(&Value::failed(), Type::String, FeedId::NOTHING);
        let names = frame.names(&any);
        for file in frame.module.files() {
            for provider in &file.providers {
                let alias = provider.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
                let name = ecow::eco_format!("{}provider.{}{alias}", frame.prefix, provider.name);
                self.found.settings.push((name, lenient(run, &names, &provider.arguments)));
            }
            for backend in file.backends.iter().filter(|_| frame.prefix.is_empty()) {
                let arguments = Arguments::new(backend.body.clone(), backend.anchor);
                self.found
                    .settings
                    .push((ecow::eco_format!("backend.{}", backend.kind), lenient(run, &names, &arguments)));
            }
            for (kind, arguments) in &file.settings {
                let name = ecow::eco_format!("{}{kind}", frame.prefix);
                self.found.settings.push((name, lenient(run, &names, arguments)));
            }
        }
    }

    pub fn instance_settings(&mut self, run: &mut Run, names: &Names, instance: &Instance) {
        let (resource, lifecycle) = (&instance.resource, &instance.resource.lifecycle);
        let mut add = |name: &str, value: Value| {
            self.found.settings.push((ecow::eco_format!("{}.{name}", instance.address), value));
        };
        if resource.mode != Mode::Managed {
            add("arguments", instance.arguments.clone());
        }
        if let Some(provider) = &resource.provider {
            add("provider", provider.as_str().into());
        }
        if !resource.provisioners.blocks.is_empty() {
            add("provisioner", lenient(run, names, &resource.provisioners));
        }
        let mut rules: Vec<String> = lifecycle.ignore_changes.iter().map(|it| format!("ignore {}", it.path)).collect();
        rules.extend(instance.references.iter().map(|it| format!("replace by {} {}", it.address(), it.path)));
        rules.extend(lifecycle.ignore_all.then(|| "ignore all".to_owned()));
        rules.extend(instance.prevents_destroy.then(|| "prevent destroy".to_owned()));
        let creates_first = lifecycle.create_before_destroy.as_ref().map(|flag| names.written(run, flag));
        rules.extend(creates_first.filter(|flag| flag.as_bool() != Some(false)).map(|_| "create first".to_owned()));
        if !rules.is_empty() {
            rules.sort_unstable();
            add("lifecycle", Value::string_list(rules));
        }
    }

    pub fn call_settings(&mut self, address: &str, call: &Call, unknown_expansion: Option<&Value>) {
        let providers = call.providers.iter().map(|(own, ours)| (own.clone(), Value::string(ours.clone())));
        let providers = (!call.providers.is_empty()).then(|| ("providers", Value::object(providers.collect())));
        for (name, value) in providers.into_iter().chain(unknown_expansion.map(|value| ("for_each", value.clone()))) {
            self.found.settings.push((Str::from(format!("{address}.{name}")), value));
        }
    }
}

fn lenient(run: &mut Run, names: &Names, arguments: &Arguments) -> Value {
    let mut value = quietly(run, true, |run| names.arguments(run, arguments).0);
    names.add_named_files(run, &mut value, &mut Vec::new());
    value
}

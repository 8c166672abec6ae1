//! What a snapshot without a key must leave out of a unit that has a sensitive value.

use crate::address::Address;
use crate::diff::{Held, Side};
use crate::footprint::parse_code;
use crate::plan::Old;
use crate::reach::Kind;
use crate::terraform::SettingKind;
use crate::terragrunt::conceal_credentials;
use crate::value::{Marks, Str, Value, is_secret_name};
use crate::vfs::path;
use crate::world::{Run, World};

/// What is not from the repository may be a secret under any name.
const HIDDEN: Marks = Marks::CONFIDENTIAL.union(Marks::FOREIGN);

/// Marks the credentials of its backend, and tells whether something is known of a value that must be withheld.
pub(super) fn mark(side: &mut Side) -> bool {
    let meaning = &mut side.meaning;
    for (key, held) in &mut meaning.settings {
        let is_backend =
            key.kind == SettingKind::Backend || (key.kind == SettingKind::Block && key.name == "remote_state");
        if let (true, Held::Value(value)) = (is_backend, held) {
            let concealed = conceal_credentials(&Value::record([("remote_state", value.clone())]));
            *value = concealed.get("remote_state").unwrap_or(value).clone();
        }
    }
    let state = meaning.state.iter().map(|state| &state.held);
    let named = meaning.variables.values().chain(meaning.settings.values()).chain(state).filter_map(Held::value);
    let mut values = named.chain(meaning.prior.objects.values().flat_map(|object| object.values()));
    values.any(|value| value.deep_marks().has(Marks::FOREIGN) || value.holds_known_secret())
}

/// Whether a variable file or a backend file sets something that is named like a secret.
pub(super) fn is_in_settings_file(world: &World, file: &str) -> bool {
    let content = Kind::Variables.includes(path::name(file)).then(|| Run::new(world).read(file).ok()).flatten();
    let body = content.and_then(|content| parse_code(world, content)).unwrap_or_default();
    body.attributes
        .iter()
        .any(|attribute| is_secret_name(&attribute.name) && attribute.value.as_literal_str().is_some())
}

/// Leaves only what no guess at a secret can be tested against.
pub(super) fn withhold(side: &mut Side) {
    // The unit is never called unchanged, so it needs nothing that only serves to prove that.
    (side.open, side.identity, side.files, side.blind_spots) = Default::default();
    side.errors.forget_places();
    let meaning = &mut side.meaning;
    let mut secrets = Vec::new();
    let named = meaning.variables.values().chain(meaning.settings.values()).filter_map(Held::value);
    named
        .chain(meaning.prior.objects.values().flat_map(|it| it.values()))
        .for_each(|it| gather(it, false, &mut secrets));
    secrets.sort_unstable();
    secrets.dedup();
    // A secret may have gone into the identity of an unknown, or have been copied before it was marked.
    let is_safe = |value: &Value| {
        let is_marked = value.deep_marks().has(HIDDEN);
        !is_marked && value.is_wholly_known() && !holds_any(value, &secrets)
    };

    let state = meaning.state.iter_mut().map(|state| &mut state.held);
    for held in meaning.variables.values_mut().chain(meaning.settings.values_mut()).chain(state) {
        if !held.value().is_some_and(is_safe) {
            *held = Held::Withheld;
        }
    }
    let count = meaning.prior.objects.len();
    let is_spelt_safely = |address: &str| {
        !Address(address).has_hidden_key() && !secrets.iter().any(|it| address.contains(&format!("\"{it}\"")))
    };
    meaning.prior.objects.retain(|address, _| is_spelt_safely(address));
    meaning.settings.retain(|key, _| is_spelt_safely(&key.owner));
    meaning.prior.is_partial |= meaning.prior.objects.len() < count;
    for object in meaning.prior.objects.values_mut() {
        let exposed = object.arguments.iter_mut().map(|(_, old)| old).filter(|old| !old.value().is_some_and(is_safe));
        exposed.chain(&mut object.named_files).for_each(|old| *old = Old::Withheld);
    }
    for (key, held) in &mut meaning.settings {
        if matches!(key.kind, SettingKind::File | SettingKind::NamedFiles) {
            *held = Held::Withheld;
        }
    }
}

fn text_of(value: &Value) -> Option<Str> {
    value.as_str().cloned().or_else(|| value.as_number().map(|number| ecow::eco_format!("{number}")))
}

fn gather(value: &Value, is_secret: bool, secrets: &mut Vec<Str>) {
    let is_secret = is_secret || value.marks().has(HIDDEN);
    secrets.extend(text_of(value).filter(|text| is_secret && !text.is_empty()));
    if is_secret || value.deep_marks().has(HIDDEN) {
        value.members().for_each(|member| gather(member, is_secret, secrets));
    }
}

fn holds_any(value: &Value, secrets: &[Str]) -> bool {
    text_of(value).is_some_and(|text| secrets.iter().any(|secret| text.contains(secret.as_str())))
        || value.members().any(|member| holds_any(member, secrets))
}

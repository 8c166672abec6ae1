//! What a snapshot without a key must leave out of a unit that has a sensitive value.

use crate::diff::{Held, Side};
use crate::triggers::Old;
use crate::value::{Marks, Str, Value};

/// Leaves only what no guess at a secret can be tested against.
pub(super) fn withhold(side: &mut Side) {
    // The unit is never called unchanged, so it needs nothing that only serves to prove that.
    (side.open, side.identity, side.files, side.blind_spots) = Default::default();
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
        let is_marked = value.deep_marks().has(Marks::CONFIDENTIAL);
        !is_marked && value.is_wholly_known() && !holds_any(value, &secrets)
    };

    let state = meaning.state.iter_mut().map(|state| &mut state.held);
    for held in meaning.variables.values_mut().chain(meaning.settings.values_mut()).chain(state) {
        if !held.value().is_some_and(is_safe) {
            *held = Held::Withheld;
        }
    }
    let count = meaning.prior.objects.len();
    let is_spelt_safely =
        |address: &str| !address.contains("[(") && !secrets.iter().any(|it| address.contains(&format!("\"{it}\"")));
    meaning.prior.objects.retain(|address, _| is_spelt_safely(address));
    meaning.settings.retain(|key, _| is_spelt_safely(&key.owner));
    meaning.prior.is_partial |= meaning.prior.objects.len() < count;
    for (name, old) in meaning.prior.objects.values_mut().flat_map(|object| &mut object.arguments) {
        if name == crate::terraform::NAMED_FILES || !matches!(old, Old::Value(value) if is_safe(value)) {
            *old = Old::Withheld;
        }
    }
    for (key, held) in &mut meaning.settings {
        use crate::terraform::SettingKind::{File, NamedFiles};
        if matches!(key.kind, File | NamedFiles) {
            *held = Held::Withheld;
        }
    }
}

fn text_of(value: &Value) -> Option<Str> {
    value.as_str().cloned().or_else(|| value.as_number().map(|number| ecow::eco_format!("{number}")))
}

fn gather(value: &Value, is_secret: bool, secrets: &mut Vec<Str>) {
    let is_secret = is_secret || value.marks().has(Marks::CONFIDENTIAL);
    secrets.extend(text_of(value).filter(|text| is_secret && !text.is_empty()));
    if is_secret || value.deep_marks().has(Marks::CONFIDENTIAL) {
        value.members().for_each(|member| gather(member, is_secret, secrets));
    }
}

fn holds_any(value: &Value, secrets: &[Str]) -> bool {
    text_of(value).is_some_and(|text| secrets.iter().any(|secret| text.contains(secret.as_str())))
        || value.members().any(|member| holds_any(member, secrets))
}

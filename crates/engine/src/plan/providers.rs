//! Which `provider` block configures a resource, and the tags that it adds.

use std::collections::BTreeMap;

use crate::address::Address;
use crate::terraform::{SettingKey, SettingKind};
use crate::value::{Str, Value};

/// The arguments of a `provider` block that only add tags or labels to its resources.
const DEFAULTS: [&str; 2] = ["default_labels", "default_tags"];

/// The `provider` blocks of one version of a unit, and the arguments that choose among them.
#[derive(Default)]
pub(crate) struct Providers(BTreeMap<SettingKey, Value>);

impl Providers {
    pub fn of(settings: &[(SettingKey, Value)]) -> Self {
        let kinds = [SettingKind::Provider, SettingKind::ChosenProvider, SettingKind::PassedProviders];
        Self(settings.iter().filter(|(key, _)| kinds.contains(&key.kind)).cloned().collect())
    }

    /// Whether a resource may get other tags from its provider than under `old`.
    pub fn has_other_tags_than(&self, old: &Self) -> bool {
        let has_tags = |it: &Self| it.0.values().any(|block| DEFAULTS.iter().any(|name| block.get(name).is_some()));
        self.0 != old.0 && (has_tags(self) || has_tags(old))
    }

    /// The blocks that both versions have, with different arguments.
    pub fn differing(&self, old: &Self) -> Vec<SettingKey> {
        let differs = |(key, new): &(&SettingKey, &Value)| old.0.get(key).is_some_and(|old| old != *new);
        self.0.iter().filter(differs).map(|(key, _)| key.clone()).collect()
    }

    /// Whether the block is the same in both versions but for its tags.
    pub fn differs_in_tags_alone(&self, old: &Self, key: &SettingKey) -> bool {
        let rest = |it: &Self| {
            Some(Value::record(
                it.0.get(key)?
                    .entries()
                    .filter(|(name, _)| !DEFAULTS.contains(name))
                    .map(|(name, it)| (name, it.clone())),
            ))
        };
        key.kind == SettingKind::Provider && rest(self).is_some() && rest(self) == rest(old)
    }

    /// The block that configured the resource of type `kind` at `address`, if `new` has nothing in its place.
    pub fn gone_from(&self, new: &Self, address: &str, kind: &str) -> Option<SettingKey> {
        let key = |owner: &str, kind, name: &str| SettingKey::new(kind, name).owned_by(owner);
        let chosen = self.0.get(&key(address, SettingKind::ChosenProvider, "")).and_then(Value::as_text);
        let mut name = chosen.or(kind.split('_').next())?;
        for module in modules_outwards(address) {
            let passed = self.0.get(&key(module, SettingKind::PassedProviders, "")).and_then(|all| all.get(name));
            let own = key(module, SettingKind::Provider, name);
            match (passed, self.0.get(&own)) {
                (Some(passed), _) => name = passed.as_text()?,
                // The root module has a default for each provider, and an empty block in a child only inherits.
                (None, Some(block))
                    if name.contains('.') || (!module.is_empty() && block.members().next().is_some()) =>
                {
                    return Some(own).filter(|own| !new.0.contains_key(own));
                }
                _ => {}
            }
        }
        None
    }

    /// The name of the provider that configures the resource of type `kind` at `address`, and its block if it has one.
    pub(super) fn block(&self, address: &str, kind: &str) -> (Str, Option<&Value>) {
        let setting = |owner: &str, kind, name: &str| self.0.get(&SettingKey::new(kind, name).owned_by(owner));
        let chosen = setting(address, SettingKind::ChosenProvider, "").and_then(Value::as_text);
        let mut name = chosen.or(kind.split('_').next()).unwrap_or_default();
        for module in modules_outwards(address) {
            if let Some(block) = setting(module, SettingKind::Provider, name) {
                return (name.into(), Some(block));
            }
            let passed = setting(module, SettingKind::PassedProviders, "");
            name = passed.and_then(|passed| passed.get(name)?.as_text()).unwrap_or(name);
        }
        (name.into(), None)
    }

    /// The tags that such a resource gets from its provider, with the provider's name.
    pub(super) fn tags(&self, address: &str, kind: &str) -> (Str, Value) {
        let (name, block) = self.block(address, kind);
        let tags = block.and_then(|block| block.get("default_tags")).map(|blocks| match blocks.as_slice() {
            Some([only]) => only.get("tags").cloned().unwrap_or(Value::NULL),
            _ => blocks.clone(),
        });
        (name, tags.or_else(|| block?.get("default_labels").cloned()).unwrap_or(Value::NULL))
    }
}

/// Of the tags that a provider adds, those that the resource's `own` do not override.
pub(super) fn inherited(defaults: &Value, own: &Value) -> Value {
    match defaults.as_map() {
        _ if defaults.is_null() => Value::object(Vec::new()),
        Some(_) if !own.is_unknown() => {
            let kept = defaults.entries().filter(|(key, _)| own.get(key).is_none_or(Value::is_null));
            Value::record(kept.map(|(key, value)| (key, value.clone()))).standing_for(defaults)
        }
        _ => Value::derived("merge", crate::value::Type::Any, [defaults, own]),
    }
}

/// The module instances around a resource, from the innermost to the root, whose address is empty.
fn modules_outwards(address: &str) -> impl Iterator<Item = &str> {
    Vec::from_iter(Address(address).modules()).into_iter().rev().map(|module| module.address).chain([""])
}

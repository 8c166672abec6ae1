//! Differences in a plan that are no change of their own, since they follow from the others.

use super::changes::{is_empty, members, same};
use super::schema::is_echo;
use crate::value::Value;

pub(super) struct Noise<'a> {
    pub resource_type: &'a str,
    /// The new value is that of a fresh object.
    pub replaced: bool,
    /// The paths that force the replacement, which are never noise.
    pub forcing: &'a Value,
}

impl Noise<'_> {
    /// `after` with the old values in place of the noise. `arguments` are those that the configuration sets; without
    /// them, any attribute but `id` may be set.
    pub fn removed(&self, before: &Value, after: &Value, arguments: Option<&Value>) -> Value {
        if before.as_map().is_none() || after.as_map().is_none() {
            return after.clone();
        }
        let entries = members(Some(before), Some(after)).filter_map(|(name, old, new)| {
            let forces =
                || self.forcing.members().any(|path| path.members().next().and_then(Value::as_str) == Some(name));
            let settled = match (name.as_str(), old, new) {
                _ if same(old, new) || forces() => new.cloned(),
                _ if is_echo(self.resource_type, name) => old.cloned(),
                ("id", _, Some(new)) if new.is_unknown() && arguments.is_none() => old.cloned(),
                ("tags_all", Some(old), Some(new)) => Some(self.all_tags(before, after, old, new)),
                (_, Some(old), Some(new)) => {
                    Some(arguments.map_or_else(|| new.clone(), |set| self.attribute(old, new, set.get(name))))
                }
                _ => new.cloned(),
            };
            Some((name.clone(), settled?))
        });
        Value::object(entries.collect()).standing_for(after)
    }

    fn attribute(&self, old: &Value, new: &Value, argument: Option<&Value>) -> Value {
        let Some(argument) = argument else {
            // A `dynamic` block is missing from the arguments, so in an update unknown blocks may well be configured.
            let may_be_blocks = old.as_slice().is_some_and(|items| items.iter().all(|item| item.as_map().is_some()));
            let is_zero =
                is_empty(old) || old.as_text() == Some("") || old.as_i64() == Some(0) || old.as_bool() == Some(false);
            let is_noise = if new.is_unknown() {
                self.replaced || !may_be_blocks
            } else {
                self.replaced && is_zero && is_empty(new)
            };
            return if is_noise { old.clone() } else { new.clone() };
        };
        match (old.as_slice(), new.as_slice(), argument.as_slice()) {
            (Some(olds), Some(news), Some(blocks)) if olds.len() == news.len() && news.len() == blocks.len() => {
                let items = olds.iter().zip(news).zip(blocks).map(|((old, new), block)| self.block(old, new, block));
                Value::tuple(items.collect()).standing_for(new)
            }
            _ => new.clone(),
        }
    }

    fn block(&self, old: &Value, new: &Value, arguments: &Value) -> Value {
        let Some(map) = new.as_map() else { return new.clone() };
        let entries = map.entries().iter().map(|(name, new)| {
            (
                name.clone(),
                old.get(name).map_or_else(|| new.clone(), |old| self.attribute(old, new, arguments.get(name))),
            )
        });
        Value::object(entries.collect()).standing_for(new)
    }

    /// AWS repeats each change of `tags` in `tags_all`. What is left there comes from the provider's `default_tags`.
    fn all_tags(&self, before: &Value, after: &Value, old: &Value, new: &Value) -> Value {
        let [old_tags, new_tags] = [before, after].map(|side| side.get("tags").cloned().unwrap_or(Value::NULL));
        if new.is_unknown() && (self.replaced || !new_tags.is_wholly_known()) {
            return old.clone();
        }
        if new.is_unknown() {
            return new.clone();
        }
        let entries = members(Some(old), Some(new)).filter_map(|(key, old, new)| {
            Some((key.clone(), if same(old_tags.get(key), new_tags.get(key)) { new } else { old }?.clone()))
        });
        let settled = Value::object(entries.collect());
        if is_empty(old) && is_empty(&settled) || settled == *old { old.clone() } else { settled.standing_for(new) }
    }
}

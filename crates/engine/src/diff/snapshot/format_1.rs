//! Comparing with a snapshot of format 1, whose settings go by the names that answers show.

use crate::diff::Held;
use crate::diff::side::{Form, Side};
use crate::plan::KeyedHasher;
use crate::terraform::{SettingKey, SettingKind, file_digest};
use crate::vfs::path;
use crate::world::{Run, World};

/// Gives `new` the settings that format 1 would have stored for it. `old` has all its own as blocks.
pub(crate) fn align_with_format_1(world: &World, old: &Side, new: &mut Side, hasher: &KeyedHasher) {
    let is_later = |kind| {
        use SettingKind::*;
        matches!(
            kind,
            SensitiveOutput | VariableDefaults | ActionTrigger | ModuleSource | UnknownInputs | GeneratedElsewhere
        )
    };
    let settings = std::mem::take(&mut new.meaning.settings).into_iter().filter(|(key, _)| !is_later(key.kind));
    for (key, held) in settings {
        let named = SettingKey::new(SettingKind::Block, key.to_string());
        // One that is as it was takes the old name. Any other keeps its type, which tells what it does to resources.
        let is_same = old.meaning.settings.get(&named).is_some_and(|old| !old.differs(&held, hasher));
        if !is_same {
            new.meaning.settings.extend(old.meaning.settings.get(&named).map(|old| (named.clone(), old.clone())));
        }
        new.meaning.settings.insert(if is_same { named } else { key }, held);
    }
    // For a unit with an error or a remote module it has digests of more files, each under its path.
    let unmatched = old.meaning.settings.keys().filter(|key| !new.meaning.settings.contains_key(*key));
    for key in unmatched.filter(|_| old.meaning.prior.is_partial).cloned().collect::<Vec<_>>() {
        let (run, file) = (&mut Run::new(world), path::resolve(&world.setup.dir, &key.name));
        if run.kind(&file).is_ok_and(|kind| kind.is_some()) {
            new.meaning.settings.insert(key, Held::Value(file_digest(run, &file)));
        }
    }
    if new.form == Form::Stopped && old.meaning.prior.is_partial {
        new.form = Form::Unit;
    }
}

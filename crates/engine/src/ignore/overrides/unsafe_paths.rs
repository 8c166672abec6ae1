//! The paths at which `ignore_changes` would hide a real change, or corrupt a list.

use crate::hashing::HashSet;
use crate::ignore::changes::{identity, members, same};
use crate::ignore::verdict::{Verdict, key_of};
use crate::value::{ExactPath, Key, Value};

/// Paths as keys, since `.name` and `["name"]` are one place.
#[derive(Default)]
pub(super) struct UnsafePaths(HashSet<Vec<Key>>);

impl UnsafePaths {
    pub fn allows(&self, path: &ExactPath) -> bool {
        !self.0.contains(&path.0.iter().map(key_of).collect::<Vec<_>>())
    }

    pub fn of<'v>(instances: impl Iterator<Item = &'v Verdict<'v>>) -> Self {
        let mut paths = Self::default();
        for verdict in instances.filter(|verdict| verdict.is_change()) {
            paths.visit(&mut Vec::new(), [verdict.before(), &verdict.configured, &verdict.restored].map(Some), true);
        }
        paths
    }

    /// Goes by position, as the real tools do. `aligned` says that every index so far means one element throughout.
    fn visit(&mut self, path: &mut Vec<Key>, [before, after, restored]: [Option<&Value>; 3], aligned: bool) {
        if same(before, after) {
            return;
        }
        if !aligned || !same(before, restored) {
            self.0.insert(path.clone());
        }
        let mut descend = |key: Key, old, new, still_aligned| {
            let restored = restored.and_then(|restored| restored.member(&key));
            path.push(key);
            self.visit(path, [old, new, restored], aligned && still_aligned);
            path.pop();
        };
        if let Some((old, new)) = before.and_then(Value::as_slice).zip(after.and_then(Value::as_slice)) {
            let is_aligned = is_aligned(old, new);
            for index in 0..old.len().max(new.len()) {
                descend(Key::Index(index), old.get(index), new.get(index), is_aligned.get(index) == Some(&true));
            }
        } else if !after.is_some_and(Value::is_unknown) {
            members(before, after).for_each(|(name, old, new)| descend(Key::Name(name.clone()), old, new, true));
        }
    }
}

/// For each index that both lists have, whether it means the same element in both. Restoring an element over another
/// loses one and doubles the other.
fn is_aligned(before: &[Value], after: &[Value]) -> Vec<bool> {
    if let ([_], [_]) = (before, after) {
        return vec![true];
    }
    let [old, new] = [before, after].map(|side| side.iter().map(Value::fingerprint).collect::<HashSet<_>>());
    let aligned = |(a, b): (&Value, &Value)| match (identity(a), identity(b)) {
        (None, None) => {
            a == b || before.len() == after.len() && !new.contains(&a.fingerprint()) && !old.contains(&b.fingerprint())
        }
        (a, b) => a == b,
    };
    before.iter().zip(after).map(aligned).collect()
}

//! Texts that are known to be secrets, though nothing has marked them where they are written.

use std::collections::BTreeSet;

use super::{Marks, Str, Value, is_secret_name};

#[derive(Clone, Debug, Default)]
pub(crate) struct Secrets(BTreeSet<Str>);

impl Secrets {
    /// A shorter text is equal to others by chance.
    const SHORTEST: usize = 4;
    /// And a shorter one than this is part of others by chance.
    const SHORTEST_PART: usize = 8;
    /// Every text is searched for this many at most.
    const MOST_PARTS: usize = 64;

    pub fn add(&mut self, text: &Str) {
        if text.len() >= Self::SHORTEST && !matches!(text.as_str(), "true" | "false") {
            self.0.insert(text.clone());
        }
    }

    /// Two versions of one value are both secrets if either is.
    pub fn add_versions(&mut self, values: [Option<&Value>; 2]) {
        let texts = || values.into_iter().flatten().filter_map(Value::as_str);
        if texts().any(|text| self.0.contains(text)) {
            texts().for_each(|text| self.add(text));
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `value`, which goes by `name`, with each copy of a secret in it marked.
    pub fn marked(&self, name: &str, value: &Value) -> Value {
        if self.0.is_empty() {
            return value.clone();
        }
        let Some(text) = value.as_text() else {
            let mut keys = value.entries().map(|(key, _)| key);
            return value.map_members(|member| self.marked(keys.next().unwrap_or(name), member));
        };
        let searched = || self.0.iter().take(Self::MOST_PARTS);
        // A secret in a JSON text is masked by its key, which leaves the rest to be read.
        let is_document = text.trim_start().starts_with(['{', '[']);
        let is_copy = self.0.contains(text)
            || (!is_document && searched().any(|it| it.len() >= Self::SHORTEST_PART && text.contains(it.as_str())))
            || (text.len() >= Self::SHORTEST && is_secret_name(name) && searched().any(|secret| secret.contains(text)));
        value.clone().with_marks(if is_copy { Marks::COPY_OF_SECRET } else { Marks::NONE })
    }
}

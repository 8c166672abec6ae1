//! Texts that are known to be secrets, though nothing has marked them where they are written.

use std::collections::{BTreeMap, BTreeSet};

use super::{Marks, Str, Value, is_secret_name};

#[derive(Clone, Debug, Default)]
pub(crate) struct Secrets {
    texts: BTreeSet<Str>,
    /// The YAML texts whose secrets are masked by their keys, with what is shown of each.
    documents: BTreeMap<Str, Value>,
}

impl Secrets {
    /// A shorter text is equal to others by chance.
    const SHORTEST: usize = 4;
    /// And a shorter one than this is part of others by chance.
    const SHORTEST_PART: usize = 8;
    /// Every text is searched for this many at most.
    const MOST_PARTS: usize = 64;

    pub fn add(&mut self, text: &Str) {
        if text.len() >= Self::SHORTEST && !matches!(text.as_str(), "true" | "false") {
            self.texts.insert(text.clone());
        }
    }

    pub fn add_document(&mut self, text: Str, shown: Value) {
        self.documents.insert(text, shown);
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// `value`, which goes by `name`, with each copy of a secret in it marked.
    pub fn marked(&self, name: &str, value: &Value) -> Value {
        self.marked_sparing(name, value, &BTreeMap::new())
    }

    /// The same for the arguments of a resource, where a document is left alone if it shows no secret. Any other value
    /// may yet be encoded, after which no key tells what is secret.
    pub fn marked_arguments(&self, arguments: &Value) -> Value {
        self.marked_sparing("", arguments, &self.documents)
    }

    fn marked_sparing(&self, name: &str, value: &Value, documents: &BTreeMap<Str, Value>) -> Value {
        if self.texts.is_empty() {
            return value.clone();
        }
        let Some(text) = value.as_text() else {
            let mut keys = value.entries().map(|(key, _)| key);
            return value.map_members(|member| self.marked_sparing(keys.next().unwrap_or(name), member, documents));
        };
        let searched = || self.texts.iter().take(Self::MOST_PARTS);
        // A secret in a JSON text is masked by its key, which leaves the rest to be read.
        let is_document =
            text.trim_start().starts_with(['{', '[']) || documents.get(text).is_some_and(|shown| !self.are_in(shown));
        let is_copy = self.texts.contains(text)
            || (!is_document && searched().any(|it| it.len() >= Self::SHORTEST_PART && text.contains(it.as_str())))
            || (text.len() >= Self::SHORTEST && is_secret_name(name) && searched().any(|secret| secret.contains(text)));
        value.clone().with_marks(if is_copy { Marks::COPY_OF_SECRET } else { Marks::NONE })
    }

    fn are_in(&self, document: &Value) -> bool {
        let holds_one = |text: &str| {
            self.texts
                .iter()
                .take(Self::MOST_PARTS)
                .any(|it| it.len() >= Self::SHORTEST_PART && text.contains(it.as_str()))
        };
        document.as_text().is_some_and(holds_one)
            || document.entries().any(|(key, _)| holds_one(key))
            || document.members().any(|member| self.are_in(member))
    }
}

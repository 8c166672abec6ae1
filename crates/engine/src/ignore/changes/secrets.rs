//! Finds copies of sensitive values. A provider may repeat a secret in an attribute that the plan does not mark.

use std::collections::BTreeSet;

use super::compare::is_secret;
use super::encodings::decodings;
use crate::value::{Marks, Str, Value};

/// The texts of sensitive strings and numbers.
pub(crate) struct Secrets {
    whole: BTreeSet<Str>,
    /// Those long enough to be sought inside other text. They are sorted and none starts with another, so only the
    /// last one that does not sort after a text can be at its start.
    embedded: Vec<Str>,
}

/// A shorter text is equal to a secret, or part of another word, by chance.
const SHORTEST_WORD: usize = 4;
/// From this length a secret is sought even in the middle of a word.
const SHORTEST_PART: usize = 8;
/// A Docker configuration holds Base64 inside Base64.
const MOST_ENCODINGS: usize = 2;

impl Secrets {
    /// For the resource that `values` belong to, where any equal value is likely a copy.
    pub fn near<'v>(values: impl IntoIterator<Item = &'v Value>) -> Self {
        Self::new(values, 1, SHORTEST_WORD)
    }

    /// For a whole plan, where short texts are equal by chance.
    pub fn anywhere<'v>(values: impl IntoIterator<Item = &'v Value>) -> Self {
        Self::new(values, SHORTEST_WORD, SHORTEST_PART)
    }

    fn new<'v>(values: impl IntoIterator<Item = &'v Value>, shortest: usize, shortest_embedded: usize) -> Self {
        let mut whole = BTreeSet::new();
        values.into_iter().for_each(|value| collect(value, false, &mut whole));
        // The marked value may be the encoded one, as in a Kubernetes Secret.
        let decoded = whole.iter().flat_map(|text| decodings(text)).filter(|text| text.len() >= SHORTEST_PART);
        let decoded: Vec<Str> = decoded.map(Str::from).collect();
        whole.extend(decoded);
        whole.retain(|text| text.len() >= shortest);
        let mut embedded: Vec<Str> = whole.iter().filter(|text| text.len() >= shortest_embedded).cloned().collect();
        embedded.dedup_by(|later, kept| later.starts_with(kept.as_str()));
        Self { whole, embedded }
    }

    pub fn is_empty(&self) -> bool {
        self.whole.is_empty()
    }

    /// Whether `text` holds a secret, as it is or encoded.
    pub fn are_in(&self, text: &str) -> bool {
        !self.is_empty() && self.are_encoded_in(text, MOST_ENCODINGS)
    }

    fn are_encoded_in(&self, text: &str, layers: usize) -> bool {
        self.are_written_in(text)
            || self.are_words_in(text)
            || layers > 0 && decodings(text).iter().any(|decoded| self.are_encoded_in(decoded, layers - 1))
    }

    /// Looks for the short secrets, with no letter or digit on either side.
    fn are_words_in(&self, text: &str) -> bool {
        let is_gap = |index: usize| !text.as_bytes().get(index).is_some_and(u8::is_ascii_alphanumeric);
        let mut starts = (0..text.len()).filter(|start| start.checked_sub(1).is_none_or(is_gap));
        starts.any(|start| {
            let ends = (start + SHORTEST_WORD..start + SHORTEST_PART).filter(|end| is_gap(*end));
            ends.filter_map(|end| text.get(start..end)).any(|word| self.whole.contains(word))
        })
    }

    fn are_written_in(&self, text: &str) -> bool {
        let starts_with_one = |rest: &[u8]| {
            let after = self.embedded.partition_point(|secret| secret.as_bytes() <= rest);
            after.checked_sub(1).is_some_and(|last| rest.starts_with(self.embedded[last].as_bytes()))
        };
        self.whole.contains(text)
            || !self.embedded.is_empty() && (0..text.len()).any(|start| starts_with_one(&text.as_bytes()[start..]))
    }
}

/// The text of a string or number.
pub(super) fn text_of(value: &Value) -> Option<Str> {
    value.as_str().cloned().or_else(|| value.as_number().map(|number| number.to_string().into()))
}

fn collect(value: &Value, inside_secret: bool, texts: &mut BTreeSet<Str>) {
    let secret = inside_secret || is_secret(value);
    if secret || value.deep_marks().has(Marks::CONFIDENTIAL) {
        if let Some(text) = text_of(value) {
            // Rendered JSON and YAML hold a secret with its quotes and line breaks escaped.
            if let Some(quoted) = serde_json::to_string(&text).ok().filter(|quoted| quoted.len() > text.len() + 2) {
                texts.insert(quoted[1..quoted.len() - 1].into());
            }
            texts.insert(text);
        }
        value.members().for_each(|member| collect(member, secret, texts));
    }
}

//! Bounds that keep hostile input from exhausting time, memory or the stack.

pub(crate) mod cost;

use serde::{Deserialize, Serialize};

/// How much one file, one unit or one tree may ask of the engine. Past a limit, the unit gets a `limit-exceeded` error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one file.
    pub file_size: u64,
    /// Levels of nesting in one value or document.
    pub nesting: u32,
    /// Keys in one object literal.
    pub object_keys: u32,
    /// Configurations, templates, stacks and modules that load one another in a chain.
    pub load_depth: u32,
    /// Evaluation steps for one unit.
    pub steps: u64,
    /// Evaluation steps for one answer. Each unit of the tree adds a ten-thousandth to this.
    pub tree_steps: u64,
    /// Approximate bytes in one value, counting a shared part each time it appears.
    pub value_size: u64,
    /// Decimal digits before or after the point of a number, and the width of a `format` verb.
    pub number_digits: u32,
    /// Resource and module instances in one unit, and copies that all stacks generate together.
    pub instances: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_size: 64 << 20,
            nesting: 128,
            object_keys: 100_000,
            load_depth: 24,
            steps: 3_000_000,
            tree_steps: 300_000_000,
            value_size: 48 << 20,
            number_digits: 10_000,
            instances: 50_000,
        }
    }
}

impl Limits {
    /// How many terms one text may hold. While it is parsed, each takes about this share of `value_size`.
    pub(crate) fn terms(&self) -> u64 {
        self.value_size / 128
    }

    /// Whether JSON or YAML has more commas and brackets than a text may have terms.
    pub(crate) fn is_too_dense(&self, text: &str) -> bool {
        let marks = || memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count() as u64;
        text.len() as u64 > self.terms() && marks() > self.terms()
    }
}

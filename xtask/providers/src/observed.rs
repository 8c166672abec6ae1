//! What the probes saw. It is kept in the cache, so that packs can be written again without probing.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A change that is tried on an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trial {
    /// From one value to another.
    Forth,
    Back,
    ToUnknown,
    Add,
    Remove,
    /// Of a block with all its attributes set, where removing an empty one changed nothing.
    RemoveFilled,
    /// From one block to two.
    Grow,
    /// SDKv2 names what forces a replacement even when it plans a new resource.
    Create,
    OtherCase,
    TrailingDot,
    ReformattedJson,
    ReorderedPolicy,
}

impl Trial {
    /// Whether it asks only if the provider takes two spellings for one value.
    pub fn is_respelling(self) -> bool {
        self >= Self::OtherCase
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    Same,
    Update,
    Replace,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ObservedType {
    pub name: String,
    pub is_legacy: bool,
    /// By dotted path.
    pub arguments: BTreeMap<String, ObservedArgument>,
    pub plans: usize,
    /// The first error that ended a trial, for whoever improves the samples.
    pub refusal: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ObservedArgument {
    pub outcomes: BTreeMap<Trial, Outcome>,
    /// What is planned when it is left out.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub default: Value,
    /// Whether that is unknown, or depends on other arguments.
    #[serde(skip)]
    pub has_varying_default: bool,
    /// The computed attributes whose planned value changes when this is updated.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub recomputes: BTreeSet<String>,
}

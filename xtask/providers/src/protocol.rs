//! The few messages of the plugin protocol that planning needs. Versions 5 and 6 number their fields alike.

use std::collections::BTreeMap;

use prost::bytes::{Buf, BufMut};
use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

#[derive(Message)]
pub struct Schemas {
    #[prost(message, required, tag = 1)]
    pub provider: Schema,
    #[prost(btree_map = "string, message", tag = 2)]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = 3)]
    pub data_sources: BTreeMap<String, Schema>,
}

#[derive(Message, PartialEq)]
pub struct Schema {
    #[prost(message, required, tag = 2)]
    pub block: Block,
}

#[derive(Message, PartialEq, Hash)]
pub struct Block {
    #[prost(message, repeated, tag = 2)]
    pub attributes: Vec<Attribute>,
    #[prost(message, repeated, tag = 3)]
    pub blocks: Vec<NestedBlock>,
}

#[derive(Message, PartialEq, Hash)]
pub struct NestedBlock {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, required, tag = 2)]
    pub block: Block,
    #[prost(int32, tag = 3)]
    pub nesting: i32,
    #[prost(int64, tag = 4)]
    pub min_items: i64,
    #[prost(int64, tag = 5)]
    pub max_items: i64,
}

/// Decoded by hand, since its tenth field is `write_only` in version 5 and `nested_type` in version 6.
#[derive(Debug, Default, PartialEq, Hash)]
pub struct Attribute {
    pub common: CommonAttribute,
    pub nested: Option<NestedType>,
    pub write_only: bool,
}

#[derive(Message, PartialEq, Hash)]
pub struct CommonAttribute {
    #[prost(string, tag = 1)]
    pub name: String,
    /// A type in JSON, such as `["list","string"]`.
    #[prost(bytes, tag = 2)]
    pub ty: Vec<u8>,
    #[prost(bool, tag = 4)]
    pub required: bool,
    #[prost(bool, tag = 5)]
    pub optional: bool,
    #[prost(bool, tag = 6)]
    pub computed: bool,
    #[prost(bool, tag = 7)]
    pub sensitive: bool,
}

#[derive(Message, PartialEq, Hash)]
pub struct NestedType {
    #[prost(message, repeated, tag = 1)]
    pub attributes: Vec<Attribute>,
    #[prost(int32, tag = 3)]
    pub nesting: i32,
}

impl Message for Attribute {
    fn merge_field(
        &mut self,
        tag: u32,
        wire: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        match (tag, wire) {
            (10 | 11, WireType::Varint) => encoding::bool::merge(wire, &mut self.write_only, buffer, context),
            (10, _) => encoding::message::merge(wire, self.nested.get_or_insert_default(), buffer, context),
            _ => self.common.merge_field(tag, wire, buffer, context),
        }
    }

    // Schemas are only ever received.
    fn encode_raw(&self, _: &mut impl BufMut) {}

    fn encoded_len(&self) -> usize {
        0
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

#[derive(Message)]
pub struct DynamicValue {
    #[prost(bytes, tag = 1)]
    pub msgpack: Vec<u8>,
}

/// A request to configure the provider or to validate a resource.
#[derive(Message)]
pub struct ConfigRequest {
    /// The tool's version, or the resource's type.
    #[prost(string, tag = 1)]
    pub subject: String,
    #[prost(message, required, tag = 2)]
    pub config: DynamicValue,
}

#[derive(Message)]
pub struct ConfigResponse {
    #[prost(message, repeated, tag = 1)]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct PlanRequest {
    #[prost(string, tag = 1)]
    pub type_name: String,
    #[prost(message, required, tag = 2)]
    pub prior_state: DynamicValue,
    #[prost(message, required, tag = 3)]
    pub proposed_state: DynamicValue,
    #[prost(message, required, tag = 4)]
    pub config: DynamicValue,
}

#[derive(Message)]
pub struct PlanResponse {
    #[prost(message, required, tag = 1)]
    pub planned_state: DynamicValue,
    #[prost(message, repeated, tag = 2)]
    pub requires_replace: Vec<AttributePath>,
    #[prost(message, repeated, tag = 4)]
    pub diagnostics: Vec<Diagnostic>,
    /// Set by types that are written with SDKv2.
    #[prost(bool, tag = 5)]
    pub legacy_type_system: bool,
}

#[derive(Clone, Message)]
pub struct Diagnostic {
    #[prost(int32, tag = 1)]
    pub severity: i32,
    #[prost(string, tag = 2)]
    pub summary: String,
    #[prost(string, tag = 3)]
    pub detail: String,
    #[prost(message, required, tag = 4)]
    pub attribute: AttributePath,
}

impl Diagnostic {
    const ERROR: i32 = 1;

    pub fn error(summary: String) -> Self {
        Self { severity: Self::ERROR, summary, ..Self::default() }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Self::ERROR
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.summary, self.detail)
    }
}

#[derive(Clone, Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = 1)]
    pub steps: Vec<Step>,
}

impl AttributePath {
    /// The attribute names joined by dots, without indices and keys.
    pub fn names(&self) -> String {
        self.steps.iter().filter_map(|step| step.attribute.as_deref()).collect::<Vec<_>>().join(".")
    }
}

#[derive(Clone, Message)]
pub struct Step {
    #[prost(string, optional, tag = 1)]
    pub attribute: Option<String>,
    #[prost(string, optional, tag = 2)]
    pub key: Option<String>,
    #[prost(int64, optional, tag = 3)]
    pub index: Option<i64>,
}

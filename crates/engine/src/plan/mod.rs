//! What an apply would do to each resource of one unit, and why.
//!
//! [`Prior`] is the state that the old version leaves. [`Plan::make`] evaluates the new version against it, and decides
//! on each instance before anything that refers to it is evaluated, so replacements cascade as in the real tools.

mod applied;
mod arguments;
mod causes;
mod change;
mod code;
mod compare;
mod comparison;
mod documents;
mod edited_code;
mod findings;
mod hasher;
mod identity;
mod json;
mod knowledge;
mod planner;
mod policy_document;
mod prior;
mod providers;
mod respelling;
mod rules;
mod secret_sources;
mod secrets;
mod stateful;
mod symbols;

pub(crate) use applied::AfterApply;
pub(crate) use arguments::ArgumentChange;
pub(crate) use causes::{Cause, Reason, Upstream};
pub(crate) use change::{Action, Plan, ResourceChange};
pub(crate) use code::Code;
pub(crate) use compare::{Verdict, compare, follow, holes, normal_form};
pub(crate) use edited_code::EditedCode;
pub(crate) use hasher::{ArgumentDigest, KeyedHasher};
pub(crate) use json::PlanJson;
pub(crate) use knowledge::{Knowledge, requirements};
pub(crate) use prior::{Old, Prior, Stored};
pub(crate) use providers::Providers;
pub(crate) use secret_sources::{Searched, SecretSources, SecretTakers};
pub(crate) use secrets::with_documents_masked;
pub(crate) use stateful::holds_data;

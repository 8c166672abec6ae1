//! The requests and answers that every host shares.
//!
//! Each operation is a method of [`Engine`]. [`Engine::call`] carries the same operations as JSON, which is how the
//! C library and the WebAssembly module reach them.
//!
#![doc = include_str!("examples.md")]

mod atlantis;
mod check;
mod codes;
mod coverage;
mod diff;
mod edit;
mod editor;
mod eval;
mod explain;
mod files;
mod graph;
mod ignore;
mod ignore_values;
mod init;
mod json;
mod list;
mod plan;
mod render;
#[doc(hidden)]
pub mod report;
mod resources;
mod shared;
mod snapshot;
mod sources;
mod state;
mod triggers;
mod vars;

pub use atlantis::*;
pub use check::*;
pub use codes::*;
pub use coverage::*;
pub use diff::*;
pub use edit::*;
pub use editor::*;
pub use eval::*;
pub use explain::*;
pub use graph::*;
pub use ignore::*;
pub use ignore_values::*;
pub use init::*;
pub use json::RequestError;
pub use list::*;
pub use plan::*;
pub use render::*;
pub use report::{Report, ReportFormat, ReportOptions, ReportStatus};
pub use resources::*;
pub use shared::*;
pub use snapshot::*;
pub use sources::*;
pub use state::*;
pub use triggers::*;
pub use vars::*;

use crate::engine::Engine;

json::operations! {
    atlantis(AtlantisRequest) -> AtlantisAnswer;
    check(CheckRequest) -> CheckAnswer;
    codes(CodesRequest) -> CodesAnswer;
    complete(PositionRequest) -> CompleteAnswer;
    definition(PositionRequest) -> DefinitionAnswer;
    diff(DiffRequest) -> DiffAnswer;
    edit(EditRequest) -> EditAnswer;
    eval(EvalRequest) -> EvalAnswer;
    explain(ExplainRequest) -> ExplainAnswer;
    graph(GraphRequest) -> GraphAnswer;
    hover(PositionRequest) -> HoverAnswer;
    list(ListRequest) -> ListAnswer;
    ignore(IgnoreRequest) -> IgnoreAnswer;
    ignore_values(IgnoreValuesRequest) -> IgnoreValuesAnswer;
    init(InitRequest) -> InitAnswer;
    list_overrides(ListOverridesRequest) -> ListOverridesAnswer;
    plan(PlanRequest) -> PlanAnswer;
    render(RenderRequest) -> RenderAnswer;
    resources(ResourcesRequest) -> ResourcesAnswer;
    snapshot(SnapshotRequest) -> SnapshotAnswer;
    sources(SourcesRequest) -> SourcesAnswer;
    state(StateRequest) -> StateAnswer;
    triggers(TriggersRequest) -> TriggersAnswer;
    vars(VarsRequest) -> VarsAnswer;
}

//! The requests and answers that every host shares.
//!
//! Each operation is a method of [`Engine`]. [`Engine::call`] carries the same operations as JSON, which is how the
//! C library and the WebAssembly module reach them.

mod check;
mod codes;
mod edit;
mod json;
mod render;
mod shared;
mod state;

pub use check::*;
pub use codes::*;
pub use edit::*;
pub use json::RequestError;
pub use render::*;
pub use shared::*;
pub use state::*;

use crate::engine::Engine;

json::operations! {
    check(CheckRequest) -> CheckAnswer;
    codes(CodesRequest) -> CodesAnswer;
    edit(EditRequest) -> EditAnswer;
    render(RenderRequest) -> RenderAnswer;
    state(StateRequest) -> StateAnswer;
}

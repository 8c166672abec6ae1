//! What a function may ask of the evaluator that calls it.

use std::any::Any;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::limits::Limits;
use crate::value::{Str, Value};
use crate::versions::Behaviour;
use crate::vfs::FileKind;

/// Whose function table is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    /// The table of Terraform 0.15.3 that Terragrunt embeds, with Terragrunt's additions.
    Terragrunt,
    /// A template that Terragrunt renders: the embedded table alone.
    TerragruntTemplate,
    /// OpenTofu's table.
    Tofu,
}

/// Something computed once for a text and shared between units.
pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// Makes a digest of the bytes that its argument feeds it, a part at a time.
pub(crate) type Hasher = fn(Feed) -> Value;
pub(crate) type Feed<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&[u8]));

/// The evaluator as a function sees it. Paths are as the user wrote them: relative ones start at the calling file's
/// base folder. A path that cannot be looked at gives a `file-unavailable` fault, and the evaluator then makes the
/// whole call unknown.
pub(crate) trait Context {
    fn dialect(&self) -> Dialect;

    /// Fails unless some release that may be in use accepts `behaviour`.
    fn require(&mut self, behaviour: Behaviour) -> Result<()>;

    fn limits(&self) -> &Limits;

    /// Counts work that is out of proportion to the size of the arguments and the result.
    fn spend(&mut self, steps: u64) -> Result<()>;

    /// The text of a file as a string value, shared with every other reader.
    fn read_text(&mut self, path: &str) -> Result<Value>;

    /// What `compute` makes of a file's bytes, worked out once per file and `purpose`.
    fn read_with(&mut self, path: &str, purpose: &'static str, compute: fn(&[u8]) -> Value) -> Result<Value>;

    /// The digest of a file, which may be too large to hold.
    fn digest_file(&mut self, path: &str, purpose: &'static str, hasher: Hasher) -> Result<Value>;

    /// What a path names once links are followed; none if it does not exist.
    fn kind(&mut self, path: &str) -> Result<Option<FileKind>>;

    /// The names in a folder in order, with links followed; empty if there is no such folder.
    fn list(&mut self, path: &str) -> Result<Vec<(Str, FileKind)>>;

    /// The folder that the tool runs in, as a string that may be partly unknown.
    fn working_dir(&mut self) -> Value;

    /// The user's home folder, as a string that may be unknown.
    fn home_dir(&mut self) -> Value;

    /// Renders the template in a file. `variables` is a known map or object.
    fn render_file(&mut self, path: &str, variables: &Value) -> Result<Value>;

    /// Renders `template` itself.
    fn render_text(&mut self, template: &Str, variables: &Value) -> Result<Value>;

    /// The host's answer to a call that the files cannot settle.
    fn ask_host(&mut self, function: &str, args: &[Value]) -> Result<Option<Value>>;

    /// What `compute` makes of `text`, worked out once per `purpose` however many units ask.
    fn once(&mut self, purpose: &'static str, text: &Str, compute: &dyn Fn() -> Result<Shared>) -> Result<Shared>;

    /// `winner`, noting for `explain` that it took the place of `loser`.
    fn overriding(&mut self, winner: Value, loser: &Value) -> Value;
}

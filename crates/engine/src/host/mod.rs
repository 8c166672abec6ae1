//! Everything that is not a file: the fixed [`Setup`], and a [`Host`] for answers given on demand.

mod setup;

pub use setup::{Columns, Setup};

use crate::value::Value;
use crate::vfs::Shareable;

/// Why a host could not answer. Its text becomes an error on the unit that asked.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Answers what the files cannot. Every method may decline, and the value is then unknown.
///
/// The engine keeps what it computed from an answer, so answers must not change during an engine's life.
pub trait Host: Shareable {
    /// An environment variable that [`Setup::env`] does not hold.
    fn env(&self, _name: &str) -> Option<String> {
        None
    }

    /// The outputs of a unit, as an object. `unit` is relative to the evaluated folder.
    fn outputs(&self, _unit: &str) -> Result<Option<Value>, HostError> {
        Ok(None)
    }

    /// The result of an impure function such as `run_cmd`, `get_aws_account_id` or `timestamp`, called from the
    /// absolute folder `dir`.
    fn call(&self, _function: &str, _args: &[Value], _dir: &str) -> Result<Option<Value>, HostError> {
        Ok(None)
    }

    /// The folder that holds a copy of a remote module or stack. `source` has its query and no `//` subfolder, and
    /// ends in `?version=` for a `module` block that has one. It is also asked without the query: a folder that is
    /// given both times is taken to be of no particular version.
    fn source(&self, _source: &str) -> Option<String> {
        None
    }

    /// The file `NAME.pack` of a provider, as in `aws-6`. Only the JavaScript build asks, since it holds no packs itself.
    fn pack(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    /// Whether to stop. It is asked before each unit and during long evaluations, from any thread.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The host that answers nothing.
impl Host for () {}

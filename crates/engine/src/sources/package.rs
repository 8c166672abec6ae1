//! Who asks for a package, and what comes of it.

use serde::Serialize;

use super::PackageAddress;
use crate::value::Str;

/// What names a source. Each `dir` is absolute.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Caller<'a> {
    /// The `terraform` block of the unit in `dir`.
    Unit { dir: &'a str },
    /// A `unit` or `stack` block of the stack in `dir`.
    Stack { dir: &'a str },
    /// A `module` block, at any depth below the unit in `dir`. Its source is not a path. `key` is the names of the
    /// calls that lead to it, joined by dots.
    Module { dir: &'a str, key: &'a str },
}

/// A package that is at hand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Package {
    /// The absolute folder of its top, without the source's `//` subfolder.
    pub dir: String,
    /// The folder is offered for more than one version, so it cannot show what a new version changes.
    pub is_unversioned: bool,
}

/// Where a remote package was found. The places are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PackageOrigin {
    /// In a folder of the setup's `source_map`, or of a `source` block.
    Mapped,
    /// In a folder that the host named.
    Host,
    /// It is the evaluated repository.
    Repository,
    /// In the store that `gruntle fetch` fills.
    Store,
    /// In `.terraform` or `.terragrunt-cache`.
    Copy,
}

/// A remote package that was asked for, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lookup {
    /// As the host is asked for it.
    pub source: Str,
    pub address: PackageAddress,
    pub found: Option<(PackageOrigin, Package)>,
    /// Why a folder that was offered for it does not serve.
    pub problem: Option<String>,
    /// The source holds a value that must be masked.
    pub is_sensitive: bool,
}

/// A place has the package, has not, or was offered for it and cannot give it.
pub(crate) type Found = Result<Option<Package>, String>;

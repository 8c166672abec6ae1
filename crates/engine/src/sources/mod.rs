//! Source addresses, the packages that they name, and the places outside the tree that hold packages.

mod address;
mod ambiguous;
mod attached;
mod folders;
mod package;
mod shelf;
mod source;
mod store;

pub use address::{Getter, PackageAddress};
pub(crate) use address::{OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, without_credentials};
pub(crate) use ambiguous::AmbiguousPackages;
pub(crate) use attached::package_around;
pub(crate) use folders::SourceFolders;
pub use package::PackageOrigin;
pub(crate) use package::{Caller, Found, Lookup, Package};
pub(crate) use shelf::{Shelf, is_clone_of};
pub(crate) use source::Source;

//! A plain folder holds one version of a package. Where a tree asks it for several, it stands for none of them.

use std::sync::Arc;

use super::{Getter, Lookup, PackageOrigin};
use crate::hashing::{HashMap, HashSet};

/// The packages for which that is so.
#[derive(Clone, Debug)]
pub(crate) struct AmbiguousPackages(Arc<HashSet<String>>);

impl Lookup {
    /// The one version that it asks for, if a folder is offered for any.
    fn unproven_version(&self) -> Option<&str> {
        let (origin, package) = self.found.as_ref()?;
        let address = &self.address;
        let version =
            if address.getter == Getter::Registry { address.exact_version() } else { address.version.as_deref() };
        version.filter(|_| package.is_unversioned && matches!(origin, PackageOrigin::Mapped | PackageOrigin::Host))
    }
}

impl AmbiguousPackages {
    /// None if there is no such package.
    pub fn among<'a>(lookups: impl IntoIterator<Item = &'a Arc<Lookup>>) -> Option<Self> {
        let (mut first, mut ambiguous) = (HashMap::default(), HashSet::default());
        for (lookup, version) in lookups.into_iter().filter_map(|it| Some((it, it.unproven_version()?))) {
            if *first.entry(lookup.address.package()).or_insert(version) != version {
                ambiguous.insert(lookup.address.package());
            }
        }
        (!ambiguous.is_empty()).then(|| Self(ambiguous.into()))
    }

    pub fn holds(&self, lookup: &Lookup) -> bool {
        lookup.unproven_version().is_some() && self.0.contains(&lookup.address.package())
    }
}

//! Before Terragrunt 1.0 a unit with no source ran in its own folder, where a relative path names another state.

use super::{Address, Collision, Holder, collisions, resolve};
use crate::diagnostic::codes;
use crate::terraform::Caches;
use crate::tree::Deployment;
use crate::world::Run;

/// The address under those versions, if they may be in use and `run` has found the state to be in the cache.
pub(crate) fn in_place(run: &Run, caches: &Caches, deployment: &Deployment) -> Option<Address> {
    run.record.faults.iter().find(|fault| fault.is(&codes::STATE_IN_CACHE) && fault.span.is_some())?;
    let aside = &mut Run::new(run.world);
    let deployment = deployment.in_place(aside)?;
    resolve(aside, caches, &deployment).address
}

/// The collisions that there are only under those versions.
#[derive(Default)]
pub(crate) struct OlderCollisions<'a> {
    pub holders: Vec<Holder<'a>>,
    pub collisions: Vec<Collision>,
}

impl<'a> OlderCollisions<'a> {
    /// `in_place` has the other address of some of `holders`, by their index and in its order.
    pub fn of(holders: &[Holder<'a>], in_place: &[(usize, &'a Address)]) -> Self {
        if in_place.is_empty() {
            return Self::default();
        }
        let mut holders = holders.to_vec();
        in_place.iter().for_each(|(index, address)| holders[*index].address = address);
        let is_moved = |member: &usize| in_place.binary_search_by_key(member, |(index, _)| *index).is_ok();
        let mut collisions = collisions(&holders);
        collisions.retain(|collision| collision.members.iter().any(is_moved));
        Self { holders, collisions }
    }
}

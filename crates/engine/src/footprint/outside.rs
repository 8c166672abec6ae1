//! The units outside the evaluated folder that those inside it are tied to.

use super::{Links, Surroundings, Ties};
use crate::state;
use crate::threads::par_map;
use crate::tree::{Deployment, Entry, Role};
use crate::vfs::{Shareable, path};
use crate::world::Run;

impl Surroundings<'_> {
    /// What `examine` makes of each unit outside the evaluated folder that one of `inside` takes from, directly or not.
    /// The tree is that of the whole repository.
    pub fn outside<T: Shareable>(
        &self,
        inside: &[&Links],
        examine: impl Fn(&Entry) -> (T, Links) + Shareable,
    ) -> Vec<(T, Links)> {
        let (world, caches) = (self.session.world, &self.session.caches.terraform);
        let is_outside = |entry: &&Entry| {
            entry.role == Role::Unchosen || (entry.is_deployed() && !path::is_within(&entry.unit.dir, &world.setup.dir))
        };
        let entries: Vec<&Entry> = self.tree.entries.iter().filter(is_outside).collect();
        // The address of a state is much cheaper to find than all that a module does.
        let mut links = par_map(&entries, |entry| {
            let run = &mut Run::new(world);
            let deployment = Deployment::load(run, &entry.unit);
            Links::of_state(entry.unit.dir.clone(), state::comparable(run, caches, &deployment))
                .in_environment_of(&entry.unit)
        });
        let mut results: Vec<Option<T>> = entries.iter().map(|_| None).collect();
        loop {
            let ties = Ties::between(&inside.iter().copied().chain(&links).collect::<Vec<_>>());
            let is_needed = Ties::closure(&ties.possible, 0..inside.len());
            let is_new = |index: &usize| is_needed[inside.len() + index] && results[*index].is_none();
            let new: Vec<usize> = (0..entries.len()).filter(is_new).collect();
            if new.is_empty() {
                return results.into_iter().zip(links).filter_map(|(result, links)| Some((result?, links))).collect();
            }
            for (index, (result, found)) in new.iter().zip(par_map(&new, |index| examine(entries[*index]))) {
                (results[*index], links[*index]) = (Some(result), found);
            }
        }
    }
}

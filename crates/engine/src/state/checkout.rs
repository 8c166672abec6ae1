//! Whether an address depends on where the tree is checked out, found by evaluating the unit at another place.

use std::sync::Arc;

use super::address::Address;
use super::backends::Naming;
use super::text::Holes;
use super::{Holder, resolve};
use crate::diagnostic::{Fault, codes, fault};
use crate::project::Project;
use crate::terragrunt::Mocks;
use crate::tree::{Caches, Deployment, Session};
use crate::value::OriginKind;
use crate::vfs::path;
use crate::world::{Placement, Run, World};

/// The shortest stretch of hex digits that is taken for a digest of something.
const SHORTEST_DIGEST: usize = 6;

/// Whether an address is worth the test: it holds the name of the checkout's folder, or what may be a digest of it.
pub(crate) fn may_depend_on_checkout(world: &World, address: &Address) -> bool {
    let folder = words(path::name(world.top())).next().unwrap_or_default();
    let is_digest = |word: &str| word.len() >= SHORTEST_DIGEST && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_suspect = |word: &str| is_digest(word) || word.eq_ignore_ascii_case(folder);
    // A file is meant to move with the checkout.
    address.backend.naming != Naming::File
        && world.top() != "/"
        // Outside git the evaluated folder stands for the checkout, which it is not if the address is written above it.
        && address.selector.site.is_none_or(|site| path::is_within(world.files.path(site.file), world.top()))
        && address.values().filter_map(|value| Holes::default().spell(value)).any(|text| words(&text).any(is_suspect))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The same files, checked out in a folder of another name.
pub(crate) struct SecondCheckout {
    world: World,
    caches: Caches,
    project: Project,
    placement: Placement,
}

impl SecondCheckout {
    pub fn new(world: &World) -> Self {
        // At the same depth, so that the ways to folders outside the checkout stay as they are.
        let elsewhere = path::child(path::dir(world.top()), "elsewhere-x0");
        let placement = Placement::new(&world.setup, world.top(), &elsewhere);
        let (vfs, setup) = (Arc::new(world.files.vfs.clone()), placement.shown_setup(&world.setup));
        let mut second = placement.world(world, vfs, setup);
        second.files.remount(world.files.mounts().moved(&|at| placement.shown(at)));
        Self { project: Project::load(&second), world: second, caches: Caches::default(), placement }
    }

    /// The finding, if the unit's address is another here.
    pub fn compare(&self, holder: &Holder) -> Option<Fault> {
        let session = Session { world: &self.world, caches: &self.caches, project: &self.project };
        let (run, caches) = (&mut Run::new(&self.world), &self.caches.terraform);
        let unit = holder.unit.evaluate_at(run, &session, &self.placement.shown(&holder.unit.dir), Mocks::Unknown);
        let deployment = Deployment::load(run, &unit);
        let (here, there) = (holder.address, resolve(run, caches, &deployment).address?);
        // Unknowns are compared as they are shown, since the identity of one may hold the folder that it was met in.
        let names = |address: &Address| {
            let store = address.store.iter().filter(|part| part.names_store()).map(|part| &part.value);
            store.chain([&address.object]).map(ToString::to_string).collect::<Vec<_>>()
        };
        let is_broken = there.values().any(|value| value.comes_from(OriginKind::Error));
        (!is_broken && names(here) != names(&there)).then(|| {
            fault!(codes::STATE_DEPENDS_ON_CHECKOUT, "the state address depends on where the tree is checked out")
                .note("a checkout in another folder gets another, empty state, and its apply creates everything again")
                .help("build the address from `path_relative_to_include()` or `get_path_from_repo_root()`".to_owned())
                .at(here.selector.site)
        })
    }
}

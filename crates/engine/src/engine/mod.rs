//! The long-lived engine: it owns every cache, and keeps them true as files change.

mod answering;
mod earlier;
mod state;
#[cfg(test)]
mod tests;
mod views;

use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

pub(crate) use earlier::OldFiles;
use state::State;

use crate::host::{Host, Setup};
use crate::threads::Pool;
use crate::vfs::{Vfs, path};
use crate::world::World;

/// Answers questions about one folder, and evaluates again only what an edit touches.
///
/// Each operation is a method that takes a request from [`crate::api`]. None fails: what is wrong with the input
/// is in the answer's diagnostics. Several threads may ask at once, and only an edit needs the engine to itself.
pub struct Engine {
    pool: Arc<Pool>,
    state: RwLock<State>,
    /// The same files at the fixed path, once an answer has needed them there.
    fixed: OnceLock<Box<Engine>>,
    /// The absolute paths that have changed since `fixed` was last asked.
    unseen: Mutex<Vec<String>>,
    /// Stands for the files as they now are. An edit makes a new one.
    edition: Arc<()>,
    last_comparison: Mutex<Option<earlier::LastComparison>>,
}

impl Engine {
    /// An engine over `vfs` for which everything impure is unknown.
    pub fn new(vfs: impl Vfs + 'static, setup: Setup) -> Self {
        Self::with_host(vfs, (), setup)
    }

    /// An engine that asks `host` for what the files do not say.
    pub fn with_host(vfs: impl Vfs + 'static, host: impl Host + 'static, setup: Setup) -> Self {
        let pool = Arc::new(Pool::new(setup.threads));
        Self::in_pool(pool, State::new(World::open(Arc::new(vfs), Arc::new(host), setup)))
    }

    fn in_pool(pool: Arc<Pool>, state: State) -> Self {
        let (fixed, unseen, edition, last_comparison) = Default::default();
        Self { pool, state: RwLock::new(state), fixed, unseen, edition, last_comparison }
    }

    /// Sets about how many bytes of evaluated modules are kept for later answers, 128 MiB by default. Any others are
    /// evaluated again when they are needed. Zero suits an engine that is asked once.
    pub fn set_module_cache(&mut self, bytes: usize) {
        self.state_mut().caches.models.set_room(bytes);
    }

    /// Makes `path` hold `content`, whatever the file system says. A relative path starts at the evaluated folder.
    pub fn set_file(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        let path = self.note_change(path);
        self.state_mut().world.files.vfs.write(&path, content.into());
    }

    /// Makes a file or folder absent, whatever the file system says.
    pub fn remove_file(&mut self, path: &str) {
        let path = self.note_change(path);
        self.state_mut().world.files.vfs.remove(&path);
    }

    /// Says that a file or folder was changed, added or removed in the file system, and drops any edits to it.
    pub fn reload(&mut self, path: &str) {
        let path = self.note_change(path);
        self.state_mut().world.files.vfs.revert(&path);
    }

    fn note_change(&mut self, path: &str) -> String {
        let state = self.state_mut();
        let path = path::resolve(&state.world.setup.dir, path);
        if state.changed.last() != Some(&path) {
            state.changed.push(path.clone());
        }
        // What git tracks decides what a posted answer may show, and no record tells who relied on that.
        let git_folder = path::child(state.world.top(), ".git");
        if path::is_within(&path, &git_folder) || path::is_within(&git_folder, &path) {
            (self.fixed, self.unseen, self.last_comparison) = Default::default();
        }
        let unseen = self.unseen.get_mut().unwrap_or_else(PoisonError::into_inner);
        if self.fixed.get().is_some() && unseen.last() != Some(&path) {
            unseen.push(path.clone());
        }
        self.edition = Arc::default();
        path
    }

    fn state_mut(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

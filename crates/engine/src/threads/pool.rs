//! The threads on which an engine works. Their stacks are large, so the caller's may be small.

use crate::vfs::Shareable;

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub(crate) struct Pool {
    threads: Option<u16>,
    started: std::sync::OnceLock<Option<rayon::ThreadPool>>,
}

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
impl Pool {
    const STACK_SIZE: usize = 24 << 20;

    /// Each engine has its own threads, since a shared pool would not survive a host that forks.
    pub fn new(threads: Option<u16>) -> Self {
        Self { threads, started: Default::default() }
    }

    pub fn run<T: Shareable>(&self, work: impl FnOnce() -> T + Shareable) -> T {
        // Threads that start while the caller is still busy crowd on the other cores, and stay there for milliseconds.
        let start = || {
            let builder = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
            builder.stack_size(Self::STACK_SIZE).build().ok()
        };
        match self.started.get_or_init(start) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
pub(crate) struct Pool;

#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
impl Pool {
    pub fn new(_threads: Option<u16>) -> Self {
        Self
    }

    pub fn run<T: Shareable>(&self, work: impl FnOnce() -> T + Shareable) -> T {
        work()
    }
}

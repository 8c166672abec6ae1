//! The threads on which an engine works. Their stacks are large, so the caller's may be small.

use crate::vfs::Shareable;

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub(crate) struct Pool(Option<rayon::ThreadPool>);

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
impl Pool {
    const STACK_SIZE: usize = 24 << 20;

    /// Each engine has its own threads, since a shared pool would not survive a host that forks.
    pub fn new(threads: Option<u16>) -> Self {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
        Self(builder.stack_size(Self::STACK_SIZE).build().ok())
    }

    pub fn run<T: Shareable>(&self, work: impl FnOnce() -> T + Shareable) -> T {
        match &self.0 {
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

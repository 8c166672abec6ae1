//! The one place that knows whether there are threads.

use crate::vfs::Shareable;

/// Maps `items` in order, on several threads where the engine has them.
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub(crate) fn par_map<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&T) -> U + Shareable) -> Vec<U> {
    use rayon::prelude::*;
    // Outside the engine's own pool, rayon would start a global one with small stacks.
    if items.len() < 2 || rayon::current_thread_index().is_none() {
        return items.iter().map(map).collect();
    }
    items.par_iter().map(map).collect()
}

/// Maps `items` in order, on several threads where the engine has them.
#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
pub(crate) fn par_map<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&T) -> U + Shareable) -> Vec<U> {
    items.iter().map(map).collect()
}

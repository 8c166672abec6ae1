//! Work that is spread over the threads, where there are any.

use crate::vfs::Shareable;

/// Maps `items` in order, on several threads where the engine has them.
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub(crate) fn par_map<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&T) -> U + Shareable) -> Vec<U> {
    use rayon::prelude::*;
    // Outside the engine's own pool, rayon would start a global one with small stacks.
    if items.len() < 2 || rayon::current_thread_index().is_none() {
        return items.iter().map(map).collect();
    }
    // Units differ widely in cost, so each item must be free for an idle thread to take.
    items.par_iter().with_max_len(1).map(map).collect()
}

/// Maps `items` in order, on several threads where the engine has them.
#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
pub(crate) fn par_map<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&T) -> U + Shareable) -> Vec<U> {
    items.iter().map(map).collect()
}

/// Maps `items` in order, some at a time. Taking a batch through one stage after another keeps each stage's code in the
/// processor's cache, which one unit's whole way does not fit.
pub(crate) fn par_batches<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&[T]) -> Vec<U> + Shareable) -> Vec<U> {
    // A small tree still gives every thread some.
    let batches: Vec<&[T]> = items.chunks((items.len() / 64).clamp(1, 16)).collect();
    let mut all = Vec::with_capacity(items.len());
    par_map(&batches, |batch| map(batch)).into_iter().for_each(|results| all.extend(results));
    all
}

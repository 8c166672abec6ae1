//! Work that is spread over the threads, where there are any.

use crate::vfs::Shareable;

/// How many threads can share the work at hand.
fn thread_count() -> usize {
    // Outside the engine's own pool, rayon would start a global one with small stacks.
    #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
    if rayon::current_thread_index().is_some() {
        return rayon::current_num_threads();
    }
    1
}

/// Maps `items` in order, on several threads where the engine has them.
pub(crate) fn par_map<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&T) -> U + Shareable) -> Vec<U> {
    #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
    if items.len() > 1 && thread_count() > 1 {
        use rayon::prelude::*;
        // Units differ widely in cost, so each item must be free for an idle thread to take.
        return items.par_iter().with_max_len(1).map(map).collect();
    }
    items.iter().map(map).collect()
}

/// Maps `items` in order, some at a time. Taking a batch through one stage after another keeps each stage's code in the
/// processor's cache, which one unit's whole way does not fit.
pub(crate) fn par_batches<T: Shareable, U: Shareable>(items: &[T], map: impl Fn(&[T]) -> Vec<U> + Shareable) -> Vec<U> {
    const LARGEST_BATCH: usize = 32;
    // So that no thread is left with much once the others are done.
    const BATCHES_OF_A_THREAD: usize = 24;
    let size = items.len() / (BATCHES_OF_A_THREAD * thread_count());
    let batches: Vec<&[T]> = items.chunks(size.clamp(1, LARGEST_BATCH)).collect();
    let mut all = Vec::with_capacity(items.len());
    par_map(&batches, |batch| map(batch)).into_iter().for_each(|results| all.extend(results));
    all
}

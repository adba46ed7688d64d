//! Set-up for a process that lives for milliseconds.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_SHORT_LIVED: AtomicBool = AtomicBool::new(false);

/// Prepares for one run, after which the process ends. A server does not call this.
pub fn expect_one_run() {
    IS_SHORT_LIVED.store(true, Ordering::Relaxed);
    // SAFETY: this sets a number that the allocator reads. It stops it handing pages back one by one just before exit.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, -1) };
    // The calling thread works too, which saves a hand-over at every parallel step. A pool may exist already.
    _ = rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .build_global();
    rayon::spawn(claim_memory);
}

/// The kernel clears fresh memory when it is first touched. While the repository is being opened, a core is free for that.
fn claim_memory() {
    // Blocks of this size go back to the heap that all threads share.
    const BLOCK_BYTES: usize = 448 * 1024;
    let touched_block = || {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        block.push(1_u8);
        block
    };
    let blocks: [Vec<u8>; 8] = std::array::from_fn(|_| touched_block());
    std::hint::black_box(blocks);
}

/// Drops a large value, unless the process is about to end: freeing a repository's facts takes milliseconds.
pub fn discard<T>(value: T) {
    if IS_SHORT_LIVED.load(Ordering::Relaxed) {
        std::mem::forget(value);
    }
}

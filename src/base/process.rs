//! Set-up for a process that lives for milliseconds.

/// Saves a hand-over at every parallel step. A server, whose own thread must stay free, does not call this.
pub fn share_work_with_this_thread() {
    // A pool may exist already.
    _ = rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .build_global();
}

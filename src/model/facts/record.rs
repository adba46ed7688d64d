//! Makes the bytes of records. A cold run holds every record until its end, so they are packed with no room between.

use std::cell::RefCell;

use bytes::{Bytes, BytesMut};

use crate::base::binary;

const CHUNK_BYTES: usize = 256 << 10;

thread_local! {
    /// What is left of the chunk that this thread is filling. A chunk is freed with its last record.
    static ROOM: RefCell<BytesMut> = RefCell::default();
}

pub fn encode(value: &impl serde::Serialize) -> Bytes {
    keep(&binary::to_vec(value))
}

pub fn keep(bytes: &[u8]) -> Bytes {
    ROOM.with_borrow_mut(|room| {
        if room.capacity() < bytes.len() {
            *room = BytesMut::with_capacity(bytes.len().max(CHUNK_BYTES));
        }
        room.extend_from_slice(bytes);
        room.split().freeze()
    })
}

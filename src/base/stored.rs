//! The encoding of what is cached.

use serde::Serialize;

pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes))
        .expect("what is stored has no map or sequence of unknown length");
}

pub fn to_vec(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    bytes
}

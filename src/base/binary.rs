//! Writes values in postcard's format.

use postcard::ser_flavors::Flavor;
use serde::Serialize;

/// Nearly every number takes one or two bytes. postcard's own outputs would call `memcpy` for each.
struct Output<'a>(&'a mut Vec<u8>);

impl Flavor for Output<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [only] => self.0.push(only),
            [low, high] => self.0.extend([low, high]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[inline]
pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    postcard::serialize_with_flavor(value, Output(bytes))
        .expect("what is stored has no map or sequence of unknown length");
}

pub fn to_vec(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(4096);
    append(&mut bytes, value);
    bytes
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bytes_are_those_that_postcard_writes() {
        let value = (
            [0u32, 127, 128, 16_383, 16_384, u32::MAX],
            "",
            "ab",
            Some("abc"),
        );
        assert_eq!(super::to_vec(&value), postcard::to_stdvec(&value).unwrap());
    }
}

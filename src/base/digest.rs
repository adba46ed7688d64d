//! BLAKE3 digests of structured values.

/// 128 bits of a digest: enough that equal fingerprints mean equal content.
pub type Fingerprint = [u8; 16];

/// Each part is prefixed with its length, so that `("ab", "c")` and `("a", "bc")` differ.
pub struct Digest {
    hasher: blake3::Hasher,
    /// BLAKE3 is several times faster on large updates than on one update a part.
    pending: Vec<u8>,
}

impl Default for Digest {
    fn default() -> Self {
        Self {
            hasher: blake3::Hasher::new(),
            pending: Vec::with_capacity(1024),
        }
    }
}

impl Digest {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digest = Self::default();
        for part in parts {
            digest.add(part);
        }
        digest
    }

    #[inline]
    pub fn add(&mut self, part: impl AsRef<[u8]>) {
        let part = part.as_ref();
        match u8::try_from(part.len()) {
            Ok(length) if length < u8::MAX => self.pending.push(length),
            _ => {
                self.pending.push(u8::MAX);
                self.pending.extend((part.len() as u64).to_le_bytes());
            }
        }
        self.pending.extend_from_slice(part);
        if self.pending.len() >= 1 << 14 {
            self.hasher.update(&self.pending);
            self.pending.clear();
        }
    }

    fn finish(mut self) -> blake3::Hash {
        self.hasher.update(&self.pending).finalize()
    }

    pub fn fingerprint(self) -> Fingerprint {
        let hash = self.finish();
        std::array::from_fn(|index| hash.as_bytes()[index])
    }

    pub fn hex(self) -> String {
        self.finish().to_hex().to_string()
    }

    pub fn short_hex(self) -> String {
        self.hex()[..32].to_owned()
    }
}

//! What the duplicate search streams past for every file, laid out to be read in place.

use std::ops::Range;

use bytes::Bytes;

use crate::base::digest::Fingerprint;

const HEADER: usize = 16 + 4 + 4;
const BODY: usize = 16 + 4 + 4 + 16;

/// An outermost callable body that is long enough to count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Body {
    pub fingerprint: Fingerprint,
    pub tokens: Range<u32>,
    /// With its parameters and locals numbered in order.
    pub nameless: Fingerprint,
}

/// `text fingerprint | text length | body count | bodies | anchor hashes`
#[derive(Clone)]
pub struct Fingerprints(Bytes);

fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes[at..].first_chunk().copied().unwrap_or([0; N])
}

fn number(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(array(bytes, at))
}

impl Fingerprints {
    /// `text` is `None` for a file with no tokens, whose copies are not worth a finding.
    pub fn encode(
        text: Option<&str>,
        bodies: &[Body],
        anchors: impl Iterator<Item = u64>,
    ) -> Bytes {
        let text = text.unwrap_or("");
        let mut bytes = blake3::hash(text.as_bytes()).as_bytes()[..16].to_vec();
        bytes.extend((text.len() as u32).to_le_bytes());
        bytes.extend((bodies.len() as u32).to_le_bytes());
        for body in bodies {
            bytes.extend(body.fingerprint);
            bytes.extend(
                [body.tokens.start, body.tokens.end]
                    .into_iter()
                    .flat_map(u32::to_le_bytes),
            );
            bytes.extend(body.nameless);
        }
        bytes.extend(anchors.flat_map(u64::to_le_bytes));
        bytes.into()
    }

    pub fn decode(bytes: Bytes) -> Option<Self> {
        let prints = (bytes.len() >= HEADER).then_some(Self(bytes))?;
        (prints.anchors_start() <= prints.0.len()).then_some(prints)
    }

    fn anchors_start(&self) -> usize {
        (number(&self.0, 20) as usize)
            .saturating_mul(BODY)
            .saturating_add(HEADER)
    }

    /// The fingerprint and length of the decoded text.
    pub fn text(&self) -> (Fingerprint, usize) {
        (array(&self.0, 0), number(&self.0, 16) as usize)
    }

    pub fn bodies(&self) -> impl Iterator<Item = Body> {
        let bodies = self.0[HEADER..self.anchors_start()]
            .as_chunks::<BODY>()
            .0
            .iter();
        bodies.map(|body| Body {
            fingerprint: array(body, 0),
            tokens: number(body, 16)..number(body, 20),
            nameless: array(body, 24),
        })
    }

    pub fn anchors(&self) -> impl Iterator<Item = u64> {
        self.0[self.anchors_start()..]
            .as_chunks()
            .0
            .iter()
            .map(|hash| u64::from_le_bytes(*hash))
    }
}

//! Picks anchors: a sample of a file's k-grams that any copied run of `MINIMUM_RUN` tokens must share.

use super::Token;

pub const GRAM: usize = 32;
pub const WINDOW: usize = 17;
pub const MINIMUM_RUN: usize = GRAM + WINDOW - 1;

const BASES: [u32; 2] = [0x9E37_79B1, 0x85EB_CA6B];
const LEAD_WEIGHT: u32 = 0xC2B2_AE35;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Anchor {
    pub hash: u64,
    pub token: u32,
}

/// `words` has the hash of each token.
pub fn anchors(tokens: &[Token], words: &[u64]) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    let mut offset = 0;
    for run in tokens.chunk_by(|_, next| !next.starts_run) {
        if run.len() >= MINIMUM_RUN {
            let grams = gram_hashes(run, &words[offset..]);
            anchors.extend(rightmost_minima(&grams).map(|at| Anchor {
                hash: grams[at],
                token: (offset + at) as u32,
            }));
        }
        offset += run.len();
    }
    anchors
}

/// Two rolling hashes of each k-gram, one over each half of its words.
fn gram_hashes(run: &[Token], words: &[u64]) -> Vec<u64> {
    let (mut high, mut low) = (Rolling::new(BASES[0]), Rolling::new(BASES[1]));
    let lead = |at: usize| u32::from(run[at].lead.0).wrapping_mul(LEAD_WEIGHT);
    let mut grams = Vec::with_capacity(run.len());
    for (last, word) in words[..run.len()].iter().enumerate() {
        high.add((*word as u32).wrapping_add(lead(last)));
        low.add(((word >> 32) as u32).wrapping_add(lead(last)));
        if let Some(first) = (last + 1).checked_sub(GRAM) {
            // The layout before a gram's first token is not part of it.
            high.remove(lead(first));
            low.remove(lead(first));
            grams.push(u64::from(high.sum) << 32 | u64::from(low.sum));
            high.remove(words[first] as u32);
            low.remove((words[first] >> 32) as u32);
        }
    }
    grams
}

struct Rolling {
    sum: u32,
    base: u32,
    oldest_weight: u32,
}

impl Rolling {
    fn new(base: u32) -> Self {
        Self {
            sum: 0,
            base,
            oldest_weight: base.wrapping_pow(GRAM as u32 - 1),
        }
    }

    fn add(&mut self, newest: u32) {
        self.sum = self.sum.wrapping_mul(self.base).wrapping_add(newest);
    }

    fn remove(&mut self, oldest: u32) {
        self.sum = self
            .sum
            .wrapping_sub(oldest.wrapping_mul(self.oldest_weight));
    }
}

fn rightmost_minima(grams: &[u64]) -> impl Iterator<Item = usize> {
    let mut chosen: Option<usize> = None;
    (WINDOW - 1..grams.len()).filter_map(move |last| {
        let first = last + 1 - WINDOW;
        let next = match chosen {
            Some(kept) if kept >= first && grams[kept] < grams[last] => return None,
            Some(kept) if kept >= first => last,
            _ => (first..=last).rev().min_by_key(|at| grams[*at])?,
        };
        chosen = Some(next);
        chosen
    })
}

//! Picks anchors: a sample of a file's k-grams that any copied run of `MINIMUM_RUN` tokens must share.

use xxhash_rust::xxh3::xxh3_64;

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

pub fn anchors(tokens: &[Token], text: &str) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    let mut offset = 0;
    for run in tokens.chunk_by(|_, next| !next.starts_run) {
        if run.len() >= MINIMUM_RUN {
            let grams = gram_hashes(run, text);
            anchors.extend(rightmost_minima(&grams).map(|at| Anchor {
                hash: grams[at],
                token: (offset + at) as u32,
            }));
        }
        offset += run.len();
    }
    anchors
}

/// Two rolling hashes of each k-gram. The layout before a gram's first token is not part of it.
fn gram_hashes(run: &[Token], text: &str) -> Vec<u64> {
    let words: Vec<u64> = run
        .iter()
        .map(|token| xxh3_64(&text.as_bytes()[token.span()]))
        .collect();
    let word = |at: usize, half: usize| (words[at] >> (32 * half)) as u32;
    let lead = |at: usize| u32::from(run[at].lead.0).wrapping_mul(LEAD_WEIGHT);
    let oldest = BASES.map(|base| base.wrapping_pow(GRAM as u32 - 1));
    let mut rolling = [0u32; 2];
    let mut grams = Vec::with_capacity(run.len());
    for last in 0..run.len() {
        for half in 0..2 {
            rolling[half] = rolling[half]
                .wrapping_mul(BASES[half])
                .wrapping_add(word(last, half).wrapping_add(lead(last)));
        }
        if let Some(first) = (last + 1).checked_sub(GRAM) {
            let gram = [0, 1]
                .map(|half| rolling[half].wrapping_sub(lead(first).wrapping_mul(oldest[half])));
            grams.push(u64::from(gram[0]) << 32 | u64::from(gram[1]));
            rolling = [0, 1]
                .map(|half| gram[half].wrapping_sub(word(first, half).wrapping_mul(oldest[half])));
        }
    }
    grams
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

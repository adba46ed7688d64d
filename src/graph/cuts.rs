//! Finds the few edges whose removal shrinks a cycle most.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::walk::components;

const MOST_CUTS: usize = 5;
/// Partial solutions that are kept, since the best pair of cuts need not start with the best single one.
const BEAM: usize = 6;
/// Edges that are walked for one cut of one cycle. Past that, only the most promising edges are tried.
const STEPS: usize = 3_000_000;

pub struct Cut {
    /// An index into the cycle's edges.
    pub edge: usize,
    pub largest_cycle_after: usize,
}

#[derive(Clone, Default)]
struct Plan {
    /// Each cut, with the size of the largest cycle after it.
    cuts: Vec<(usize, usize)>,
    /// The size of the largest cycle, and then the sum of the squares of all sizes.
    score: (usize, usize),
}

/// The cycles that are left without some edges.
fn cycles_without(edges: &[(u32, u32)], is_cut: impl Fn(usize) -> bool) -> Vec<Vec<u32>> {
    let kept = || {
        edges
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_cut(*index))
            .map(|(_, edge)| *edge)
    };
    let mut cycles = components(kept());
    cycles.retain(|nodes| nodes.len() > 1 || kept().any(|edge| edge == (nodes[0], nodes[0])));
    cycles
}

/// The edges of the largest cycle that is left, the likeliest bottlenecks first.
fn candidates(edges: &[(u32, u32)], plan: &Plan) -> Vec<usize> {
    let is_cut = |index: usize| plan.cuts.iter().any(|(cut, _)| *cut == index);
    let largest = cycles_without(edges, is_cut)
        .into_iter()
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let place = |node: u32| largest.binary_search(&node).ok();
    let inside: Vec<_> = (0..edges.len())
        .filter(|index| !is_cut(*index))
        .filter_map(|index| Some((index, place(edges[index].0)?, place(edges[index].1)?)))
        .collect();
    let (mut ins, mut outs) = (vec![0usize; largest.len()], vec![0usize; largest.len()]);
    for (_, from, to) in &inside {
        outs[*from] += 1;
        ins[*to] += 1;
    }
    let mut ranked: Vec<_> = inside
        .iter()
        .map(|(index, from, to)| {
            (
                outs[*from].min(ins[*to]),
                usize::MAX - ins[*from] * outs[*to],
                *index,
            )
        })
        .collect();
    ranked.sort_unstable();
    ranked
        .into_iter()
        .map(|(.., index)| index)
        .take((STEPS / BEAM / edges.len()).max(4))
        .collect()
}

/// For the edges of one cycle: the cuts in the order in which to apply them.
pub fn best_cuts(edges: &[(u32, u32)]) -> Vec<Cut> {
    let mut plans = vec![Plan {
        score: (usize::MAX, 0),
        ..Plan::default()
    }];
    while plans[0].score.0 > 0 && plans[0].cuts.len() < MOST_CUTS {
        let mut longer = Vec::new();
        for plan in &plans {
            for edge in candidates(edges, plan) {
                let cycles = cycles_without(edges, |index| {
                    index == edge || plan.cuts.iter().any(|(cut, _)| *cut == index)
                });
                let largest = cycles.iter().map(Vec::len).max().unwrap_or(0);
                let cuts = plan.cuts.iter().copied().chain([(edge, largest)]).collect();
                longer.push(Plan {
                    cuts,
                    score: (largest, cycles.iter().map(|cycle| cycle.len().pow(2)).sum()),
                });
            }
        }
        // The sort is stable, so of two orders of the same cuts the one that helps sooner is kept.
        longer.sort_by_key(|plan| plan.score);
        let mut seen = FxHashSet::default();
        longer.retain(|plan| {
            seen.insert(
                plan.cuts
                    .iter()
                    .map(|(edge, _)| *edge)
                    .collect::<BTreeSet<_>>(),
            )
        });
        longer.truncate(BEAM);
        if longer.is_empty() {
            break;
        }
        plans = longer;
    }
    plans[0]
        .cuts
        .iter()
        .map(|(edge, largest)| Cut {
            edge: *edge,
            largest_cycle_after: *largest,
        })
        .collect()
}

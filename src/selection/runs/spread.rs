//! Follows the graph from 128 tests at a time, one bit for each.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::RunGraph;
use crate::graph::calls::NodeId;

/// The nodes that run as soon as one test starts.
pub type Start = Vec<NodeId>;

/// One bit for each test of a search.
type Tests = u128;

/// Some tests came to a node for the first time.
struct Arrival {
    node: NodeId,
    from: NodeId,
    tests: Tests,
}

/// One search. Its buffers serve the next, since new pages would cost as much as the search itself.
#[derive(Default)]
struct Spread {
    reached: Vec<Tests>,
    /// What has come to each node and is not yet passed on. A node is queued while it has some.
    fresh: Vec<Tests>,
    arrivals: Vec<Arrival>,
}

impl RunGraph<'_, '_> {
    /// For each start, a shortest chain from a goal back to it, if it can run one.
    pub fn chains(&self, starts: &[Start], goals: &[NodeId]) -> Vec<Option<Vec<NodeId>>> {
        let mut is_goal = vec![false; self.layout.count()];
        for goal in goals {
            is_goal[*goal as usize] = true;
        }
        let chunks = starts.par_chunks(Tests::BITS as usize).with_min_len(2);
        chunks
            .map_init(Spread::default, |spread, starts| {
                self.chains_of_few(spread, starts, &is_goal)
            })
            .flatten_iter()
            .collect()
    }

    fn chains_of_few(
        &self,
        Spread {
            reached,
            fresh,
            arrivals,
        }: &mut Spread,
        starts: &[Start],
        is_goal: &[bool],
    ) -> Vec<Option<Vec<NodeId>>> {
        for Arrival { node, .. } in arrivals.drain(..) {
            (reached[node as usize], fresh[node as usize]) = (0, 0);
        }
        reached.resize(is_goal.len(), 0);
        fresh.resize(is_goal.len(), 0);
        let mut queue = VecDeque::new();
        let mut ends: FxHashMap<NodeId, Tests> = FxHashMap::default();
        let mut searching = Tests::MAX >> (Tests::BITS as usize - starts.len());
        let mut steps = Vec::new();
        for (bit, start) in starts.iter().enumerate() {
            steps.extend(start.iter().map(|node| Arrival {
                node: *node,
                from: *node,
                tests: 1 << bit,
            }));
        }
        loop {
            for step in steps.drain(..) {
                let (node, tests) = (
                    step.node as usize,
                    step.tests & !reached[step.node as usize] & searching,
                );
                if tests == 0 {
                    continue;
                }
                if is_goal[node] {
                    *ends.entry(step.node).or_default() |= tests;
                    searching &= !tests;
                }
                if fresh[node] == 0 {
                    queue.push_back(step.node);
                }
                (reached[node], fresh[node]) = (reached[node] | tests, fresh[node] | tests);
                arrivals.push(Arrival { tests, ..step });
            }
            if searching == 0 {
                break;
            }
            let Some(from) = queue.pop_front() else {
                break;
            };
            let tests = std::mem::take(&mut fresh[from as usize]) & searching;
            let new = self
                .plain
                .of(from)
                .iter()
                .filter(|node| tests & !reached[**node as usize] != 0);
            steps.extend(new.map(|node| Arrival {
                node: *node,
                from,
                tests,
            }));
            for index in self.waiting.of(from) {
                let (one, other, node) = self.joint[*index as usize];
                let tests = tests & reached[one as usize] & reached[other as usize];
                if tests != 0 {
                    steps.push(Arrival { node, from, tests });
                }
            }
        }
        trace_back(starts.len(), arrivals, ends)
    }
}

/// `wanted` has the tests whose chains end at each node.
fn trace_back(
    count: usize,
    arrivals: &[Arrival],
    mut wanted: FxHashMap<NodeId, Tests>,
) -> Vec<Option<Vec<NodeId>>> {
    let mut chains = vec![None::<Vec<NodeId>>; count];
    for arrival in arrivals.iter().rev() {
        let mut tests = wanted
            .get(&arrival.node)
            .map_or(0, |wanted| wanted & arrival.tests);
        if tests != 0 && arrival.from != arrival.node {
            *wanted.entry(arrival.from).or_default() |= tests;
        }
        while tests != 0 {
            chains[tests.trailing_zeros() as usize]
                .get_or_insert_default()
                .push(arrival.node);
            tests &= tests - 1;
        }
    }
    chains
}

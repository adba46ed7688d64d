//! Follows the graph from 64 tests at a time, one bit for each.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::RunGraph;
use crate::graph::calls::NodeId;

/// The nodes that run as soon as one test starts.
pub type Start = Vec<NodeId>;

/// Some tests came to a node for the first time.
struct Arrival {
    node: NodeId,
    from: NodeId,
    tests: u64,
}

impl RunGraph<'_, '_> {
    /// For each start, a shortest chain from a goal back to it, if it can run one.
    pub fn chains(&self, starts: &[Start], goals: &[NodeId]) -> Vec<Option<Vec<NodeId>>> {
        let mut is_goal = vec![false; self.layout.count()];
        for goal in goals {
            is_goal[*goal as usize] = true;
        }
        starts
            .par_chunks(64)
            .flat_map_iter(|starts| self.chains_of_few(starts, &is_goal))
            .collect()
    }

    fn chains_of_few(&self, starts: &[Start], is_goal: &[bool]) -> Vec<Option<Vec<NodeId>>> {
        let mut reached = vec![0u64; is_goal.len()];
        // What has come to each node and is not yet passed on. A node is queued while it has some.
        let mut fresh = vec![0u64; is_goal.len()];
        let (mut queue, mut arrivals) = (VecDeque::new(), Vec::new());
        let mut ends: FxHashMap<NodeId, u64> = FxHashMap::default();
        let mut searching = u64::MAX >> (64 - starts.len());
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
                steps.push(Arrival {
                    node,
                    from,
                    tests: tests & reached[one as usize] & reached[other as usize],
                });
            }
        }
        trace_back(starts.len(), &arrivals, ends)
    }
}

/// `wanted` has the tests whose chains end at each node.
fn trace_back(
    count: usize,
    arrivals: &[Arrival],
    mut wanted: FxHashMap<NodeId, u64>,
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

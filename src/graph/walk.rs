//! Traversals of numbered nodes. They know nothing of files, and none recurses.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// The neighbours of each node, packed.
pub struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    /// Neighbours keep the order in which `pairs` gives them.
    pub fn new(nodes: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0u32; nodes + 2];
        for (from, _) in pairs.clone() {
            starts[from as usize + 2] += 1;
        }
        for node in 1..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut targets = vec![0; starts[nodes + 1] as usize];
        for (from, to) in pairs {
            targets[starts[from as usize + 1] as usize] = to;
            starts[from as usize + 1] += 1;
        }
        Self { starts, targets }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 2
    }

    pub fn of(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// Edges from each of some nodes to each of some others, without a list of the pairs.
#[derive(Default)]
pub struct Bundles {
    of_node: FxHashMap<u32, Vec<usize>>,
    ends: Vec<Vec<u32>>,
}

impl Bundles {
    pub fn add(&mut self, starts: &[u32], ends: Vec<u32>) {
        for start in starts {
            self.of_node
                .entry(*start)
                .or_default()
                .push(self.ends.len());
        }
        self.ends.push(ends);
    }

    /// The neighbours of each node in one search. A bundle gives its ends only the first time that it is met.
    pub fn once(&self) -> impl FnMut(u32) -> Vec<u32> {
        let mut is_met = vec![false; self.ends.len()];
        move |node| {
            let mut ends = Vec::new();
            for bundle in self.of_node.get(&node).into_iter().flatten() {
                if !std::mem::replace(&mut is_met[*bundle], true) {
                    ends.extend(&self.ends[*bundle]);
                }
            }
            ends
        }
    }
}

/// The strongly connected components of the nodes that `pairs` mention, each sorted.
pub fn components(pairs: impl Iterator<Item = (u32, u32)>) -> Vec<Vec<u32>> {
    let mut graph = DiGraph::<u32, ()>::new();
    let mut indices: FxHashMap<u32, NodeIndex> = FxHashMap::default();
    for (from, to) in pairs {
        let [from, to] =
            [from, to].map(|node| *indices.entry(node).or_insert_with(|| graph.add_node(node)));
        graph.add_edge(from, to, ());
    }
    // petgraph's Tarjan recurses; its Kosaraju does not.
    let sorted = |component: Vec<NodeIndex>| {
        let mut nodes: Vec<_> = component.into_iter().map(|index| graph[index]).collect();
        nodes.sort_unstable();
        nodes
    };
    let mut components: Vec<_> = petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .map(sorted)
        .collect();
    components.sort_unstable();
    components
}

/// A breadth-first search. With sorted neighbours, each path is the first of the shortest.
pub struct Search {
    /// The nodes reached, nearest first.
    pub order: Vec<u32>,
    /// For each node: the one before it, and the start.
    came_from: FxHashMap<u32, (u32, u32)>,
}

impl Search {
    pub fn new<I: IntoIterator<Item = u32>>(
        starts: impl IntoIterator<Item = u32>,
        mut next: impl FnMut(u32) -> I,
    ) -> Self {
        let mut search = Self {
            order: Vec::new(),
            came_from: FxHashMap::default(),
        };
        for start in starts {
            search.visit(start, (start, start));
        }
        let mut done = 0;
        while let Some(node) = search.order.get(done).copied() {
            let start = search.came_from[&node].1;
            for neighbour in next(node) {
                search.visit(neighbour, (node, start));
            }
            done += 1;
        }
        search
    }

    fn visit(&mut self, node: u32, from: (u32, u32)) {
        self.came_from.entry(node).or_insert_with(|| {
            self.order.push(node);
            from
        });
    }

    pub fn reaches(&self, node: u32) -> bool {
        self.came_from.contains_key(&node)
    }

    pub fn start_of(&self, node: u32) -> Option<u32> {
        Some(self.came_from.get(&node)?.1)
    }

    /// From a reached node back to its start.
    pub fn path_back(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |node| {
            self.came_from
                .get(node)
                .map(|it| it.0)
                .filter(|from| from != node)
        })
    }

    pub fn path_to(&self, node: u32) -> Option<Vec<u32>> {
        let mut path: Vec<_> = self.path_back(node).collect();
        path.reverse();
        self.reaches(node).then_some(path)
    }
}

/// What one start reaches, itself aside.
#[derive(Default, Clone)]
pub struct Reach {
    pub count: usize,
    /// The lowest-numbered nodes.
    pub sample: Vec<u32>,
    pub is_lower_bound: bool,
}

/// Searches from 64 starts at a time, one bit each. Past `steps`, only direct neighbours are counted.
pub fn reach_from_each(
    adjacency: &Adjacency,
    starts: &[u32],
    sample: usize,
    steps: &mut usize,
) -> Vec<Reach> {
    let mut reaches = vec![Reach::default(); starts.len()];
    let (mut masks, mut is_queued) = (
        vec![0u64; adjacency.nodes()],
        vec![false; adjacency.nodes()],
    );
    for (starts, reaches) in starts.chunks(64).zip(reaches.chunks_mut(64)) {
        let (mut queue, mut touched) = (VecDeque::new(), Vec::new());
        let mut spread = |node: u32,
                          mask: u64,
                          masks: &mut [u64],
                          queue: &mut VecDeque<u32>,
                          is_queued: &mut [bool]| {
            for next in adjacency.of(node).iter().map(|next| *next as usize) {
                if mask & !masks[next] != 0 {
                    touched.extend((masks[next] == 0).then_some(next as u32));
                    masks[next] |= mask;
                    queue.extend(
                        (!std::mem::replace(&mut is_queued[next], true)).then_some(next as u32),
                    );
                }
            }
        };
        for (bit, start) in starts.iter().enumerate() {
            spread(*start, 1 << bit, &mut masks, &mut queue, &mut is_queued);
        }
        let mut unfinished = 0;
        while let Some(node) = queue.pop_front() {
            is_queued[node as usize] = false;
            let (mask, cost) = (masks[node as usize], adjacency.of(node).len());
            match steps.checked_sub(cost) {
                Some(left) => {
                    *steps = left;
                    spread(node, mask, &mut masks, &mut queue, &mut is_queued);
                }
                None => unfinished |= mask,
            }
        }
        touched.sort_unstable();
        for node in touched {
            let mut mask = std::mem::take(&mut masks[node as usize]);
            while mask != 0 {
                let bit = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                if starts[bit] != node {
                    let reach = &mut reaches[bit];
                    reach.count += 1;
                    reach.sample.extend((reach.count <= sample).then_some(node));
                }
            }
        }
        for (bit, reach) in reaches.iter_mut().enumerate() {
            reach.is_lower_bound = unfinished >> bit & 1 == 1;
        }
    }
    reaches
}

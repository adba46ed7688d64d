//! The names by which code can ask for a definition without saying which one it means.

use rustc_hash::FxHashMap;
use rustc_hash::FxHashSet;

use crate::graph::calls::Nodes;
use crate::languages::support;
use crate::languages::testing::Trigger;
use crate::model::index::Kind;

/// A shorter fixed start, such as `"_" + name`, says too little to be worth following.
const SHORTEST_PREFIX: usize = 2;

pub struct Vocabulary<'a> {
    sorted: Vec<&'a str>,
    numbers: FxHashMap<&'a str, u32>,
}

/// The words of a view, sorted.
pub fn of<'a>(nodes: &Nodes<'a>) -> Vec<&'a str> {
    let mut words = FxHashSet::default();
    for (file, symbols) in nodes.sources() {
        let Some(language) = nodes.semantics.names.view.class(file).language() else {
            continue;
        };
        for definition in &symbols.definitions {
            if definition.parent.is_some()
                || matches!(definition.kind, Kind::Method)
                || definition.receiver.is_some()
            {
                words.insert(symbols.text(definition.name));
            }
            if let Trigger::Word(name) | Trigger::Fixture { name, .. } =
                (support(language).testing.trigger)(symbols, definition)
            {
                words.insert(name);
            }
        }
    }
    let mut sorted = Vec::from_iter(words);
    sorted.sort_unstable();
    sorted
}

impl<'a> Vocabulary<'a> {
    pub fn new(sorted: Vec<&'a str>) -> Self {
        Self {
            numbers: sorted.iter().copied().zip(0..).collect(),
            sorted,
        }
    }

    pub fn count(&self) -> u32 {
        self.sorted.len() as u32
    }

    pub fn number(&self, word: &str) -> Option<u32> {
        self.numbers.get(word).copied()
    }

    /// The words that a string holds: itself, the parts of a path, or all that start like one with a computed end.
    pub fn in_string(&self, text: &str) -> Vec<u32> {
        let mut found: Vec<_> = text
            .split(['.', ':'])
            .filter_map(|part| self.number(part))
            .collect();
        let prefix = text
            .strip_suffix('*')
            .and_then(|start| start.rsplit(['.', ':']).next());
        if let Some(prefix) = prefix.filter(|prefix| prefix.len() >= SHORTEST_PREFIX) {
            let first = self.sorted.partition_point(|word| *word < prefix);
            let count = self.sorted[first..]
                .iter()
                .take_while(|word| word.starts_with(prefix))
                .count();
            found.extend(first as u32..(first + count) as u32);
        }
        found
    }
}

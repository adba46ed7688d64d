//! The names by which code can ask for a definition without saying which one it means.

use rustc_hash::FxHashMap;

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

impl<'a> Vocabulary<'a> {
    pub fn of(nodes: &Nodes<'a>) -> Self {
        let mut numbers = FxHashMap::default();
        for (file, symbols) in nodes.sources() {
            let Some(language) = nodes.semantics.names.view.class(file).language() else {
                continue;
            };
            for definition in &symbols.definitions {
                if definition.parent.is_some()
                    || matches!(definition.kind, Kind::Method)
                    || definition.receiver.is_some()
                {
                    numbers.insert(symbols.text(definition.name), 0);
                }
                if let Trigger::Word(name) | Trigger::Fixture { name, .. } =
                    (support(language).testing.trigger)(symbols, definition)
                {
                    numbers.insert(name, 0);
                }
            }
        }
        let mut sorted: Vec<_> = numbers.keys().copied().collect();
        sorted.sort_unstable();
        for (number, word) in (0..).zip(&sorted) {
            numbers.insert(word, number);
        }
        Self { sorted, numbers }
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

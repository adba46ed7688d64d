//! The `paths` of a tsconfig. Large monorepos have thousands of keys, so a lookup does not try them all.

use rustc_hash::FxHashMap;

use crate::base::path;

#[derive(Default)]
pub struct PathMap {
    exact: FxHashMap<String, Vec<String>>,
    /// For what a key has before its star: what it has after it, and its targets.
    starred: FxHashMap<String, Vec<(String, Vec<String>)>>,
    /// Of the keys of `starred`, longest first.
    prefix_lengths: Vec<usize>,
}

impl PathMap {
    pub fn new<'k>(entries: impl Iterator<Item = (&'k str, Vec<String>)>) -> Self {
        let mut map = Self::default();
        for (key, targets) in entries {
            match key.split_once('*') {
                Some((prefix, suffix)) => map
                    .starred
                    .entry(prefix.into())
                    .or_default()
                    .push((suffix.into(), targets)),
                None => _ = map.exact.insert(key.into(), targets),
            }
        }
        map.prefix_lengths = map.starred.keys().map(String::len).collect();
        map.prefix_lengths
            .sort_unstable_by(|one, other| other.cmp(one));
        map.prefix_lengths.dedup();
        map
    }

    /// Whether a key other than a catch-all claims a specifier.
    pub fn claims(&self, specifier: &str) -> bool {
        let prefixes = self
            .prefix_lengths
            .iter()
            .filter_map(|length| specifier.get(..*length));
        let mut own = prefixes
            .filter(|prefix| !matches!(*prefix, "" | "@"))
            .filter_map(|prefix| self.starred.get(prefix));
        self.exact.contains_key(specifier)
            || own.any(|keys| keys.iter().any(|(suffix, _)| specifier.ends_with(suffix)))
    }

    /// The paths that a specifier is given: by an exact key, else by the longest prefix.
    pub fn places(&self, specifier: &str) -> impl Iterator<Item = String> {
        let by_prefix = |length: &usize| {
            let (prefix, rest) = specifier.split_at_checked(*length)?;
            let keys = self.starred.get(prefix)?;
            keys.iter()
                .find_map(|(suffix, targets)| Some((targets, rest.strip_suffix(suffix)?)))
        };
        let exact = self.exact.get(specifier).map(|targets| (targets, ""));
        exact
            .or_else(|| self.prefix_lengths.iter().find_map(by_prefix))
            .into_iter()
            .flat_map(|(targets, star)| {
                targets
                    .iter()
                    .filter_map(move |target| path::join("", &target.replacen('*', star, 1)))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_key_beats_the_longest_prefix_that_fits() {
        let keys = [
            ("*", "any/*"),
            ("@a/*.svg", "icons/*"),
            ("@a/*", "a/*"),
            ("@a/b/*.css", "css/*"),
            ("@a/b", "b"),
        ];
        let map = PathMap::new(
            keys.into_iter()
                .map(|(key, target)| (key, vec![target.to_owned()])),
        );
        let places = ["é", "@a/x.svg", "@a/b/c", "@a/b/c.css", "@a/b"]
            .map(|it| map.places(it).collect::<String>());
        assert_eq!(places, ["any/é", "icons/x", "a/b/c", "css/c", "b"]);
    }
}

//! How the change itself rewrote the uses of the names that came and went, which tells whether it meant a rename.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::likeness::{ANY, Reach, Version};
use crate::model::index::Kind;
use crate::model::view::FileId;

/// A use that only one version of a file has.
#[derive(Clone, Copy)]
pub struct Site {
    /// In the after view.
    pub file: FileId,
    /// In its own version. An import has none.
    pub offset: Option<u32>,
    /// Digests of the expression around it and of the definition that it lies in, with every name in question left open.
    surroundings: u64,
    owner: u64,
}

#[derive(Default)]
pub struct Rewrites<'a> {
    vanished: FxHashMap<&'a str, Vec<Site>>,
    appeared: FxHashMap<&'a str, Vec<Site>>,
}

/// What the change did with the uses of one name, as far as another name goes.
#[derive(Default)]
pub struct Evidence {
    /// The files in which a use has the new name, and is otherwise as it was.
    pub sent_in: Vec<FileId>,
    /// Some use became one of the new name that reads otherwise.
    pub is_contradicted: bool,
}

impl<'a> Rewrites<'a> {
    pub fn add(&mut self, then: &Version<'_>, now: &Version<'_>, names: &FxHashSet<&'a str>) {
        let (olds, news) = (sites(then, now.file, names), sites(now, now.file, names));
        for (own, other, only) in [
            (&olds, &news, &mut self.vanished),
            (&news, &olds, &mut self.appeared),
        ] {
            let mut counts = FxHashMap::<_, usize>::default();
            other.iter().for_each(|(name, site)| {
                *counts
                    .entry((*name, site.surroundings, site.owner))
                    .or_default() += 1
            });
            for (name, site) in own {
                match counts
                    .get_mut(&(*name, site.surroundings, site.owner))
                    .filter(|count| **count > 0)
                {
                    Some(count) => *count -= 1,
                    None => only.entry(name).or_default().push(*site),
                }
            }
        }
    }

    /// The tests pick out the sites that can be uses of the old and of the new thing.
    pub fn evidence(
        &self,
        (old, was_use): (&str, &dyn Fn(&Site) -> bool),
        (new, is_use): (&str, &dyn Fn(&Site) -> bool),
    ) -> Evidence {
        let (Some(olds), Some(news)) = (self.vanished.get(old), self.appeared.get(new)) else {
            return Evidence::default();
        };
        let (olds, news) = (
            Vec::from_iter(olds.iter().filter(|site| was_use(site))),
            Vec::from_iter(news.iter().filter(|site| is_use(site))),
        );
        let key = |site: &&Site| (site.file, site.surroundings);
        let (old_keys, new_keys): (FxHashSet<_>, FxHashSet<_>) = (
            olds.iter().map(key).collect(),
            news.iter().map(key).collect(),
        );
        let is_in_code = |site: &&&Site| site.offset.is_some();
        let unmatched: FxHashSet<_> = olds
            .iter()
            .filter(is_in_code)
            .filter(|site| !new_keys.contains(&key(site)))
            .map(|site| (site.file, site.owner))
            .collect();
        // A use that went from one definition, and a like one that came in another, are two uses.
        let places: FxHashSet<_> = olds.iter().map(|site| (key(site), site.owner)).collect();
        let mut sent_in: Vec<_> = news
            .iter()
            .filter(|site| places.contains(&(key(site), site.owner)))
            .map(|site| site.file)
            .collect();
        sent_in.sort_unstable();
        sent_in.dedup();
        Evidence {
            sent_in,
            is_contradicted: news.iter().filter(is_in_code).any(|site| {
                !old_keys.contains(&key(site)) && unmatched.contains(&(site.file, site.owner))
            }),
        }
    }
}

fn sites<'a>(
    version: &Version<'_>,
    file: FileId,
    names: &FxHashSet<&'a str>,
) -> Vec<(&'a str, Site)> {
    let (symbols, mut found) = (version.symbols, Vec::new());
    let open = |text: &str| {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        FxBuildHasher.hash_one(Vec::from_iter(
            words.map(|word| if names.contains(word) { ANY } else { word }),
        ))
    };
    for import in version.state.facts.imports(version.file) {
        let taken = import
            .selectors
            .iter()
            .filter_map(|selector| names.get(selector.name.as_str()));
        found.extend(taken.map(|name| {
            (
                *name,
                Site {
                    file,
                    offset: None,
                    surroundings: open(&import.specifier),
                    owner: 0,
                },
            )
        }));
    }
    let mut definitions: Vec<_> = symbols
        .definitions
        .iter()
        .filter(|definition| definition.kind != Kind::Shape)
        .collect();
    definitions.sort_by_key(|definition| definition.span.start);
    let (mut later, mut around) = (definitions.into_iter().peekable(), Vec::new());
    for (index, token) in version.source().1.iter().enumerate() {
        let Some(name) = names.get(version.word(index)) else {
            continue;
        };
        // `{ width: size }` is what the shorthand `{ size }` becomes, and says nothing of either name.
        let is_paired = |colon: usize, other: usize| {
            other < version.source().1.len()
                && version.word(colon) == ":"
                && version.word(other) != *name
                && names.contains(version.word(other))
        };
        if is_paired(index + 1, index + 2) || (index > 1 && is_paired(index - 1, index - 2)) {
            continue;
        }
        around.extend(std::iter::from_fn(|| {
            later.next_if(|definition| definition.span.start <= token.start)
        }));
        while around
            .pop_if(|definition| definition.span.end <= token.start)
            .is_some()
        {}
        let surroundings = version
            .text(version.around(index, Reach::Expression))
            .without(|word| names.contains(word));
        let owner = around
            .last()
            .map_or(0, |definition| open(symbols.text(definition.qualified)));
        found.push((
            *name,
            Site {
                file,
                offset: Some(token.start),
                surroundings: FxBuildHasher.hash_one(surroundings),
                owner,
            },
        ));
    }
    found
}

//! The files and folders that a change took away, by the ends of their paths.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::path;
use crate::capture::IgnoreRules;
use crate::change::Change;
use crate::model::view::FileId;

pub struct Places<'c> {
    change: &'c Change<'c>,
    /// By its last name, each deleted file and each folder that they emptied, with a file that was there.
    lost: FxHashMap<&'c str, Vec<(&'c str, FileId)>>,
    stems: FxHashSet<&'c str>,
    /// The after view's files and folders that have one of those names.
    namesakes: OnceLock<FxHashMap<&'c str, Vec<&'c str>>>,
    ignored: OnceLock<Option<IgnoreRules>>,
}

fn ends_with(place: &str, tail: &str) -> bool {
    place
        .strip_suffix(tail)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

impl<'c> Places<'c> {
    pub fn lost_by(change: &'c Change<'c>) -> Self {
        let (before, after) = (change.before, change.after);
        let (mut lost, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for old in change
            .files
            .iter()
            .copied()
            .filter(|file| !after.view.has(*file))
        {
            let emptied = path::ancestors(before.path(old))
                .take_while(|place| !place.is_empty() && after.view.within(place).next().is_none());
            for place in emptied.filter(|place| seen.insert(*place)) {
                lost.entry(path::file_name(place))
                    .or_default()
                    .push((place, old));
            }
        }
        Self {
            change,
            stems: lost
                .keys()
                .map(|name| path::without_extension(name))
                .collect(),
            lost,
            namesakes: OnceLock::new(),
            ignored: OnceLock::new(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'c str> {
        self.lost.keys().copied()
    }

    pub fn has(&self, name: &str) -> bool {
        self.lost.contains_key(name)
    }

    pub fn has_stem(&self, stem: &str) -> bool {
        self.stems.contains(stem)
    }

    /// A file that was at a lost place, or in it.
    pub fn at(&self, place: &str) -> Option<FileId> {
        self.lost
            .get(path::file_name(place))?
            .iter()
            .find(|(own, _)| *own == place)
            .map(|(_, file)| *file)
    }

    /// The same, where one lost place alone ends so.
    pub fn only_ending_with(&self, tail: &str) -> Option<FileId> {
        let mut all = self
            .lost
            .get(path::file_name(tail))?
            .iter()
            .filter(|(place, _)| ends_with(place, tail));
        all.next()
            .filter(|_| all.next().is_none())
            .map(|(_, file)| *file)
    }

    /// Whether some path of the after view ends as a lost one did.
    pub fn is_still_there(&self, tail: &str) -> bool {
        let namesakes = self.namesakes.get_or_init(|| {
            let (view, mut namesakes) = (self.change.after.view, FxHashMap::<_, Vec<_>>::default());
            for place in view
                .files()
                .flat_map(|file| path::ancestors(view.path(file)))
                .filter(|place| self.has(path::file_name(place)))
            {
                let own = namesakes.entry(path::file_name(place)).or_default();
                own.extend((own.last() != Some(&place)).then_some(place));
            }
            namesakes
        });
        namesakes
            .get(path::file_name(tail))
            .is_some_and(|places| places.iter().any(|place| ends_with(place, tail)))
    }

    /// Whether a deleted file is now built or supplied by each user.
    pub fn is_ignored(&self, file: FileId) -> bool {
        let rules = self
            .ignored
            .get_or_init(|| IgnoreRules::of(self.change.after.view).ok());
        rules
            .as_ref()
            .is_some_and(|rules| rules.covers(self.change.before.path(file)))
    }
}

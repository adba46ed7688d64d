//! Numbers the distinct contents of a run's views, so that each is read once.

use rustc_hash::FxHashMap;

use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::cache::Key;
use crate::config::Settings;
use crate::model::facts;
use crate::model::language::Dialect;
use crate::model::view::{FileId, View};

/// One content to read, and a place where it stands.
#[derive(Clone, Copy)]
pub struct Wanted<'v> {
    pub key: Key,
    pub view: &'v View,
    pub file: FileId,
    pub dialect: Dialect,
}

pub fn wanted(view: &View, file: FileId) -> Option<Wanted<'_>> {
    let dialect = view.class(file).dialect?;
    let content = view
        .entry(file)
        .filter(|entry| !entry.mode.is_opaque())?
        .content;
    let mut key = Key::default();
    key[..18].copy_from_slice(&content.0[..18]);
    key[18] = dialect as u8;
    key[19..].copy_from_slice(&facts::VERSION.to_le_bytes()[..5]);
    Some(Wanted {
        key,
        view,
        file,
        dialect,
    })
}

pub struct Slots<'s, 'v> {
    settings: &'s Settings,
    /// A slot is an index into this.
    pub distinct: Vec<Wanted<'v>>,
    by_key: FxHashMap<Key, u32>,
}

impl<'s, 'v> Slots<'s, 'v> {
    pub fn new(settings: &'s Settings) -> Self {
        Self {
            settings,
            distinct: Vec::new(),
            by_key: FxHashMap::default(),
        }
    }

    /// Gives new content the next slot. `None` for a file that has no facts.
    pub fn assign(&mut self, view: &'v View, file: FileId) -> Option<u32> {
        let wanted = wanted(view, file).filter(|_| !self.settings.excludes(view.path(file)))?;
        Some(*self.by_key.entry(wanted.key).or_insert_with(|| {
            self.distinct.push(wanted);
            self.distinct.len() as u32 - 1
        }))
    }

    /// For each view, the slot of each file id.
    pub fn assign_all(&mut self, views: &[&'v View]) -> Result<Vec<Vec<Option<u32>>>> {
        self.by_key.reserve(views[0].id_count());
        self.distinct.reserve(views[0].id_count());
        let mut all: Vec<Vec<Option<u32>>> = Vec::new();
        for view in views {
            let mut own = vec![None; view.id_count()];
            let mut sources = 0;
            for file in view.files() {
                let slot = match all.first() {
                    Some(first) if views[0].entry(file) == view.entry(file) => first[file.index()],
                    _ => self.assign(view, file),
                };
                own[file.index()] = slot;
                sources += usize::from(slot.is_some() && view.class(file).language().is_some());
            }
            check_count(sources)?;
            all.push(own);
        }
        Ok(all)
    }
}

fn check_count(sources: usize) -> Result<()> {
    if sources <= limits::SOURCE_FILES {
        return Ok(());
    }
    let message = format!(
        "the view has {sources} source files, over the limit of {}",
        limits::SOURCE_FILES
    );
    let next_step = "add vendored or generated folders to targets.exclude in .opcore.json";
    Err(Error::new(IssueCode::ViewFileLimit, message, next_step).with_limit(limits::SOURCE_FILES))
}

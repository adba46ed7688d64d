//! The `.gitattributes` that a merge goes by: those of its result, whichever side is checked out.

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat};
use gix::worktree::stack::state::attributes::Source;

use super::objects::Objects;
use crate::base::path;
use crate::model::view::{Entry, Listing};

const NAME: &str = ".gitattributes";

pub struct MergeAttributes<'r> {
    pub stack: gix::AttributeStack<'r>,
    default_driver: Option<String>,
}

impl<'r> MergeAttributes<'r> {
    /// Of a file that both sides change, the target's version holds.
    pub fn of(
        git: &'r gix::Repository,
        objects: &Objects,
        ancestor: &Listing,
        into: &Listing,
        target: &Listing,
    ) -> gix::Result<Self> {
        let mut index = gix::index::State::new(git.object_hash());
        let mut places: Vec<_> = into
            .iter()
            .chain(target)
            .map(|(place, _)| place)
            .filter(|place| path::file_name(place) == NAME)
            .collect();
        places.sort_unstable();
        places.dedup();
        for place in places {
            let version = |listing: &Listing| -> Option<Entry> {
                Some(listing[listing.binary_search_by_key(&place, |(own, _)| own).ok()?].1)
            };
            let changed_side = if version(target) == version(ancestor) {
                into
            } else {
                target
            };
            if let Some(entry) = version(changed_side).filter(|entry| !entry.mode.is_opaque()) {
                let id: ObjectId = objects.id_of(entry.content);
                index.dangerously_push_entry(
                    Stat::default(),
                    id,
                    Flags::empty(),
                    Mode::FILE,
                    place.as_bytes().as_bstr(),
                );
            }
        }
        Ok(Self {
            stack: git.attributes_only(&index, Source::IdMapping)?,
            default_driver: git
                .config_snapshot()
                .string("merge.default")
                .map(|name| name.to_string()),
        })
    }

    /// The name of the driver that Git would merge a file with, where one is named.
    pub fn driver_of(&mut self, place: &BStr) -> Option<String> {
        let mut found = self.stack.selected_attribute_matches(["merge"]);
        self.stack
            .at_entry(place, None)
            .ok()?
            .matching_attributes(&mut found);
        let state = found.iter_selected().next()?.assignment.state;
        match state.as_bstr() {
            Some(name) => Some(name.to_string()),
            None => self
                .default_driver
                .clone()
                .filter(|_| state.is_unspecified()),
        }
    }
}

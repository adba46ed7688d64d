//! Ranks the unknown sites by how likely each is to lead to something that a change affects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::origins::Origins;
use crate::graph::calls::UnknownCall;
use crate::graph::walk::Search;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::query::calls::Calls;
use crate::query::links::AppliedLink;
use crate::query::unknown::{self, wanted_name};
use crate::report::Side;
use crate::report::query::{Affected, UnknownReason, UnknownSite};

/// Lowest first: the kind of suspicion, and then two distances from the change.
type Rank = (u8, usize, usize);

pub struct Suspects<'c, 'a> {
    calls: &'c Calls<'a>,
    reached: &'c Search,
    origin_count: usize,
    /// The distance of the nearest affected node of each name. The flag says that it is a module's.
    by_name: FxHashMap<(Option<Language>, bool, &'c str), usize>,
    by_file: FxHashMap<FileId, usize>,
}

impl<'c, 'a> Suspects<'c, 'a> {
    /// `reached` starts with the `origin_count` nodes that changed.
    pub fn new(calls: &'c Calls<'a>, reached: &'c Search, origin_count: usize) -> Self {
        let mut suspects = Self {
            calls,
            reached,
            origin_count,
            by_name: FxHashMap::default(),
            by_file: FxHashMap::default(),
        };
        for (distance, node) in reached.order.iter().copied().enumerate() {
            let file = calls.graph.file(node);
            let is_module = calls.graph.definition(node).is_none();
            let key = (
                suspects.language(file),
                is_module,
                unknown::name_of(calls, node),
            );
            suspects.by_name.entry(key).or_insert(distance);
            suspects.by_file.entry(file).or_insert(distance);
        }
        suspects
    }

    /// The sites to look at first, and how many there are in all.
    pub fn work_list(
        mut self,
        origins: &'c Origins,
        affected: &'c [Affected],
    ) -> (Vec<UnknownSite>, usize) {
        let calls = self.calls;
        for (file, name) in &origins.nodes {
            self.add_former(*file, name.as_deref());
        }
        for node in affected.iter().filter(|node| node.view == Side::Before) {
            let (path, name) = match node.id.split_once('#') {
                Some((path, name)) => (path, Some(name)),
                None => (&*node.id, None),
            };
            if let Some(file) = calls.state.view.id_of(path) {
                self.add_former(file, name);
            }
        }

        let files = self.by_file.keys();
        let languages: FxHashSet<_> = files.filter_map(|file| self.language(*file)).collect();
        let mut sites = Vec::new();
        for (manifest, _) in &origins.manifests {
            sites.push(((0, 0, 0), changed_configuration(*manifest)));
        }
        for site in unknown::all_sites(calls) {
            sites.extend(self.rank(&site, &languages).map(|rank| (rank, site)));
        }
        let is_used = |link: &AppliedLink| {
            let target = calls
                .graph
                .find(link.target_file, link.target_name.as_deref());
            target.is_some_and(|target| self.reached.reaches(target))
        };
        let name = |node| calls.graph.name(node);
        unknown::work_list(calls.state, &calls.links, sites, name, is_used)
    }

    fn language(&self, file: FileId) -> Option<Language> {
        self.calls.state.view.class(file).language()
    }

    /// What only the before view has can still be called by its name.
    fn add_former(&mut self, file: FileId, qualified: Option<&'c str>) {
        let name = match qualified.and_then(|name| name.rsplit('.').next()) {
            Some(name) => name,
            None => unknown::name_of(self.calls, file.0),
        };
        let key = (self.language(file), qualified.is_none(), name);
        self.by_name.entry(key).or_insert(0);
        self.by_file.entry(file).or_insert(self.reached.order.len());
    }

    /// `languages` are those of the affected files. `None` for a site that cannot lead to any of them.
    fn rank(&self, site: &UnknownCall<'a>, languages: &FxHashSet<Language>) -> Option<Rank> {
        if site.is_virtual && self.reached.reaches(site.enclosing) {
            return None;
        }
        let in_file = self.by_file.get(&site.file).copied();
        if let Some(distance) = self.distance_by_name(site) {
            let kind = if distance < self.origin_count { 0 } else { 1 };
            return Some((kind, distance, in_file.unwrap_or(usize::MAX)));
        }
        let language = self.language(site.file);
        if site.reason.is_unbounded() && language.is_some_and(|own| languages.contains(&own)) {
            return Some((2, in_file.unwrap_or(usize::MAX), 0));
        }
        if site.is_virtual || site.is_read {
            return None;
        }
        in_file.map(|distance| (3, distance, 0))
    }

    fn distance_by_name(&self, site: &UnknownCall<'a>) -> Option<usize> {
        let (language, name) = (self.language(site.file), wanted_name(site)?);
        let named = |is_module| self.by_name.get(&(language, is_module, name)).copied();
        let is_import =
            site.enclosing == site.file.0 && site.reason == UnknownReason::UnresolvedImport;
        if is_import {
            named(false).or(named(true))
        } else {
            named(false)
        }
    }
}

fn changed_configuration(file: FileId) -> UnknownCall<'static> {
    UnknownCall {
        file,
        enclosing: file.0,
        line: 1,
        callee: "",
        reason: UnknownReason::ConfigurationChanged,
        is_virtual: false,
        is_read: false,
    }
}

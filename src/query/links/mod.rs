//! Links: what a reader has asserted about where an unknown call lands. They only ever add edges.

pub mod edit;
mod file;

use std::collections::BTreeMap;

pub use file::LinksFile;

use self::file::{StoredLink, line_hash};
use crate::analysis::State;
use crate::base::error::Result;
use crate::base::named::Named as _;
use crate::base::text::Lines;
use crate::graph::calls::UnknownCall;
use crate::languages::name_rules;
use crate::model::facts::{Form, Import};
use crate::model::index::{Symbols, last_name};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::query::{LinkState, LinkStatus, UnknownReason};

pub struct AppliedLink {
    pub file: FileId,
    pub line: u32,
    callee: String,
    pub enclosing: Option<String>,
    pub target: String,
    pub target_file: FileId,
    pub target_name: Option<String>,
}

#[derive(Default)]
pub struct Links {
    /// Sorted by file and line.
    pub applied: Vec<AppliedLink>,
    /// One for each stored link, in the file's order.
    pub statuses: Vec<LinkStatus>,
}

/// The calls of one file, as links see them.
struct CallSites<'a> {
    state: &'a State<'a>,
    file: FileId,
    text: String,
    lines: Lines,
    /// The lines of the calls, by enclosing definition and callee.
    calls: BTreeMap<(&'a str, &'a str), Vec<u32>>,
}

impl<'a> CallSites<'a> {
    fn new(state: &'a State<'a>, file: FileId, symbols: &'a Symbols) -> Result<Self> {
        let text = state.view.text(file)?.unwrap_or_default();
        let mut calls: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for (used, callee) in symbols
            .uses()
            .iter()
            .filter_map(|used| Some((used, symbols.text(used.call.as_ref()?.callee))))
        {
            let enclosing = used.owner.map_or("", |owner| {
                symbols.text(symbols.definition(owner).qualified)
            });
            calls
                .entry((enclosing, callee))
                .or_default()
                .push(used.line);
        }
        for lines in calls.values_mut() {
            lines.sort_unstable();
            lines.dedup();
        }
        Ok(Self {
            state,
            file,
            lines: Lines::new(&text),
            text,
            calls,
        })
    }

    fn hash(&self, line: u32) -> String {
        line_hash(self.lines.text(&self.text, line))
    }

    /// The lines that hold this call and have this text.
    fn lines_like(
        &self,
        enclosing: &'a str,
        callee: &'a str,
        hash: &'a str,
    ) -> impl Iterator<Item = u32> {
        self.calls
            .get(&(enclosing, callee))
            .into_iter()
            .flatten()
            .copied()
            .filter(move |line| self.hash(*line) == hash)
    }

    /// A named member must be the target. Anything else that is called may hold any function.
    fn fits(&self, callee: &str, line: u32, target_name: Option<&str>) -> bool {
        let is_computed = |import: &Import| {
            matches!(import.form, Form::Computed | Form::Pattern)
                && (import.line..=import.last_line).contains(&line)
        };
        let loads_a_module = self.state.facts.imports(self.file).iter().any(is_computed);
        match (last_name(callee), target_name) {
            _ if loads_a_module => true,
            (_, None) => false,
            (Some((member, true)), Some(target)) => is_named(target, member),
            _ => true,
        }
    }
}

/// Whether calling `name` can run the definition: by its own name, or for a constructor by its class's.
fn is_named(qualified: &str, name: &str) -> bool {
    let mut parts = qualified.rsplit('.');
    let last = parts.next();
    last == Some(name)
        || (last.is_some_and(|last| {
            Language::ALL
                .iter()
                .any(|language| name_rules(*language).constructs(last))
        }) && parts.next() == Some(name))
}

fn split_target(target: &str) -> (String, Option<&str>) {
    let (path, name) = target
        .split_once('#')
        .map_or((target, None), |(path, name)| (path, Some(name)));
    (path.replace("%23", "#"), name)
}

impl Links {
    /// The links of a state's own view.
    pub fn of(state: &State<'_>) -> Result<Self> {
        Self::check(state, &file::read(state.view)?)
    }

    fn check(state: &State<'_>, stored: &[StoredLink]) -> Result<Self> {
        let mut links = Self::default();
        let mut sites: Option<CallSites<'_>> = None;
        for link in stored {
            let holder =
                source_at(state, &link.path).and_then(|file| Some((file, state.symbols(file)?)));
            if sites.as_ref().map(|sites| sites.file) != holder.map(|(file, _)| file) {
                sites = match holder {
                    Some((file, symbols)) => Some(CallSites::new(state, file, symbols)?),
                    None => None,
                };
            }
            let line = sites.as_ref().and_then(|sites| {
                sites
                    .lines_like(&link.enclosing, &link.callee, &link.line_hash)
                    .nth(link.occurrence)
            });
            let outcome = match (&sites, line) {
                (None, _) if state.view.find(&link.path).is_some() => {
                    Err((LinkState::Stale, "its file is not read"))
                }
                (None, _) => Err((LinkState::Stale, "its file is gone")),
                (_, None) => Err((LinkState::Stale, "its line was edited or removed")),
                (Some(sites), Some(line)) => applied(state, link, sites, line)
                    .map_err(|reason| (LinkState::Rejected, reason)),
            };
            let (state, reason) = match outcome {
                Ok(applied) => {
                    links.applied.push(applied);
                    (LinkState::Applied, None)
                }
                Err((state, reason)) => (state, Some(reason.to_owned())),
            };
            links.statuses.push(LinkStatus {
                path: link.path.as_str().into(),
                line: line.unwrap_or(link.line),
                target: link.target.clone(),
                state,
                reason,
            });
        }
        links.applied.sort_by_key(|link| (link.file, link.line));
        Ok(links)
    }

    /// The links that speak for a site.
    pub fn at<'s>(&'s self, site: &'s UnknownCall<'_>) -> impl Iterator<Item = &'s AppliedLink> {
        let place = (site.file, site.line);
        let on_line = self.applied[self
            .applied
            .partition_point(|link| (link.file, link.line) < place)..]
            .iter()
            .take_while(move |link| (link.file, link.line) == place);
        on_line.filter(|link| {
            link.callee == site.callee || site.reason == UnknownReason::DynamicImport
        })
    }
}

fn source_at(state: &State<'_>, path: &str) -> Option<FileId> {
    state
        .view
        .find(path)
        .filter(|file| state.language(*file).is_some())
}

/// A link whose call is now on a line, or the reason to reject it.
fn applied(
    state: &State<'_>,
    link: &StoredLink,
    sites: &CallSites<'_>,
    line: u32,
) -> std::result::Result<AppliedLink, &'static str> {
    let (target_path, target_name) = split_target(&link.target);
    let declares = |file: &FileId| {
        let mut nodes = state.symbols(*file).into_iter().flat_map(Symbols::nodes);
        target_name.is_none_or(|name| nodes.any(|(_, own)| own == name))
    };
    let target_file = source_at(state, &target_path)
        .filter(declares)
        .ok_or("its target is not declared")?;
    if !sites.fits(&link.callee, line, target_name) {
        return Err("its callee names another member");
    }
    Ok(AppliedLink {
        file: sites.file,
        line,
        callee: link.callee.clone(),
        enclosing: Some(link.enclosing.clone()).filter(|name| !name.is_empty()),
        target: link.target.clone(),
        target_file,
        target_name: target_name.map(String::from),
    })
}

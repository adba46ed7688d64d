//! The work list: the places where the graph may lack an edge, cut down to those that matter to one answer.

use super::calls::Calls;
use super::links::{AppliedLink, Links};
use crate::analysis::State;
use crate::base::limits::UNKNOWN_SITES;
use crate::base::path;
use crate::graph::calls::{NodeId, UnknownCall};
use crate::languages::support;
use crate::model::edge::GapKind;
use crate::model::facts::Form;
use crate::model::index::last_name;
use crate::model::view::FileId;
use crate::report::query::{UnknownReason, UnknownSite};

/// The imports of a file that could lead anywhere. One with a fixed folder is not among them: its matches are edges.
pub fn open_imports<'a>(
    state: &'a State<'_>,
    file: FileId,
) -> impl Iterator<Item = UnknownCall<'a>> {
    let site = move |line, callee, reason| UnknownCall {
        file,
        enclosing: file.0,
        line,
        callee,
        reason,
        is_virtual: false,
        is_read: false,
    };
    let imports = state.references(file).iter().filter_map(move |reference| {
        let (kind, place) = (reference.outcome.gap()?, state.site(file, reference.import));
        let reason = match (
            kind,
            state
                .import(file, reference.import)
                .map(|import| import.form),
        ) {
            (GapKind::External | GapKind::NodeBuiltin, _) => return None,
            (GapKind::UnsupportedDynamic, Some(Form::Pattern | Form::Glob))
                if state.has_pattern_edges =>
            {
                return None;
            }
            (GapKind::UnsupportedDynamic, _) | (_, Some(Form::Pattern | Form::Glob)) => {
                UnknownReason::DynamicImport
            }
            _ => UnknownReason::UnresolvedImport,
        };
        Some(site(place.line, place.specifier, reason))
    });
    state
        .failure_line(file)
        .map(|line| site(line, "", UnknownReason::ParseFailure))
        .into_iter()
        .chain(imports)
}

pub fn all_sites<'a>(calls: &Calls<'a>) -> impl Iterator<Item = UnknownCall<'a>> {
    calls.graph.unknown.iter().copied().chain(
        calls
            .state
            .facts
            .files()
            .flat_map(|file| open_imports(calls.state, file)),
    )
}

/// The name that whatever the site lands on must have.
pub fn wanted_name<'a>(site: &UnknownCall<'a>) -> Option<&'a str> {
    let is_path = site.reason == UnknownReason::UnresolvedImport && site.callee.contains('/');
    if is_path {
        Some(path::without_extension(path::file_name(site.callee)))
    } else {
        last_name(site.callee).map(|(name, _)| name)
    }
}

/// The name by which a call or an import would ask for a node.
pub fn name_of<'a>(calls: &Calls<'a>, node: NodeId) -> &'a str {
    let file = calls.state.path(calls.graph.file(node));
    let language = calls.state.language(calls.graph.file(node));
    let module = path::file_name(language.map_or(path::without_extension(file), |language| {
        support(language).spelling.location(file)
    }));
    calls
        .graph
        .definition(node)
        .map_or(module, |(symbols, definition)| {
            symbols.text(definition.name)
        })
}

/// The first of the sites, lowest rank first, and how many there are. `is_used` says which links the answer uses.
pub fn work_list<R: Ord + Copy>(
    state: &State<'_>,
    links: &Links,
    mut sites: Vec<(R, UnknownCall<'_>)>,
    name_of: impl Fn(NodeId) -> String,
    is_used: impl Fn(&AppliedLink) -> bool,
) -> (Vec<UnknownSite>, usize) {
    sites.retain(|(_, site)| !links.at(site).any(&is_used));
    sites.sort_unstable_by_key(|(rank, site)| {
        (
            *rank,
            site.file,
            site.line,
            site.callee,
            site.reason,
            site.enclosing,
        )
    });
    sites.dedup_by_key(|(_, site)| (site.file, site.line, site.callee));
    let describe = |(_, site): &(R, UnknownCall<'_>)| UnknownSite {
        path: state.path(site.file).clone(),
        line: site.line,
        text: site.callee.to_owned(),
        enclosing: name_of(site.enclosing),
        reasons: vec![site.reason],
        linked: links.at(site).map(|link| link.target.clone()).collect(),
    };
    (
        sites.iter().take(UNKNOWN_SITES).map(describe).collect(),
        sites.len(),
    )
}

//! `opcore link`: adds, lists and removes links. A refused link writes nothing.

use super::file::{self, StoredLink};
use super::{CallSites, Links, is_named, split_target};
use crate::analysis::{Analysis, Options};
use crate::base::error::Result;
use crate::base::files::lock;
use crate::base::named::Named as _;
use crate::base::text::listed;
use crate::capture::{Repository, Selection};
use crate::graph::calls::NodeId;
use crate::languages::name_rules;
use crate::model::index::last_name;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::query::answer;
use crate::query::argument::{self, bad};
use crate::query::calls::Calls;
use crate::report::query::{LinkReport, LinkSchema, LinkState, LinkStatus};

pub enum Action {
    Add {
        site: String,
        target: String,
    },
    Remove {
        site: String,
        target: Option<String>,
    },
    Prune,
    List,
}

pub fn run(selection: &Selection, options: &Options<'_>, action: &Action) -> Result<LinkReport> {
    let root = Repository::discover(&selection.repository)?
        .root()?
        .to_owned();
    let _turn = lock(&root)?;
    let stored = file::read_from(&root)?;
    let (kept, report) = answer(selection, options, |analysis| {
        apply(analysis, selection, action, stored.clone())
    })?;
    if kept != stored {
        file::write(&root, kept)?;
    }
    Ok(report)
}

fn apply(
    analysis: &Analysis<'_>,
    selection: &Selection,
    action: &Action,
    mut stored: Vec<StoredLink>,
) -> Result<(Vec<StoredLink>, LinkReport)> {
    let mut added = None;
    if let Action::Add { site, target } = action {
        let link = new_link(analysis, selection, site, target)?;
        let known = stored.iter().position(|old| {
            StoredLink {
                line: link.line,
                ..old.clone()
            } == link
        });
        added = known.or(Some(stored.len()));
        if known.is_none() {
            stored.push(link);
        }
    }
    let statuses = Links::check(&analysis.after, &stored)?.statuses;
    let is_removed: Vec<bool> = match action {
        Action::Add { .. } | Action::List => vec![false; stored.len()],
        Action::Prune => statuses
            .iter()
            .map(|status| status.state != LinkState::Applied && !has_unread_end(analysis, status))
            .collect(),
        Action::Remove { site, target } => {
            links_at(analysis, selection, &statuses, site, target.as_deref())?
        }
    };
    let added = added
        .map(|index| statuses[index].clone())
        .into_iter()
        .collect();
    let mut report = LinkReport {
        schema: LinkSchema::V1,
        added,
        removed: Vec::new(),
        links: Vec::new(),
    };
    let mut kept = Vec::new();
    for ((link, status), is_removed) in stored.into_iter().zip(statuses).zip(is_removed) {
        if is_removed {
            report.removed.push(status);
        } else {
            report.links.push(status);
            kept.push(link);
        }
    }
    report.links.sort_by(|one, other| {
        (&one.path, one.line, &one.target).cmp(&(&other.path, other.line, &other.target))
    });
    Ok((kept, report))
}

/// A link cannot be checked while a file at either end is there but not read: excluded, ignored or too large.
fn has_unread_end(analysis: &Analysis<'_>, link: &LinkStatus) -> bool {
    let state = &analysis.after;
    let (target, _) = split_target(&link.target);
    [&*link.path, &*target].into_iter().any(|path| {
        let is_on_disk = || {
            analysis
                .capture
                .root
                .iter()
                .any(|root| root.join(path).is_file())
        };
        state
            .view
            .find(path)
            .map_or_else(is_on_disk, |file| state.symbols(file).is_none())
    })
}

fn split_site(site: &str) -> Result<(&str, u32)> {
    let split = site
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, line.parse().ok().filter(|line| *line > 0)?)));
    split.ok_or_else(|| {
        bad(
            format!("`{site}` is not FILE:LINE"),
            "write the site as `opcore impact` lists it, such as `src/hub.py:12`",
        )
    })
}

fn new_link(
    analysis: &Analysis<'_>,
    selection: &Selection,
    site: &str,
    target: &str,
) -> Result<StoredLink> {
    let (state, (path, line)) = (&analysis.after, split_site(site)?);
    let calls = Calls::new(state, Links::default());
    let (file, symbols) = match argument::files(analysis, selection, path)?[..] {
        [file] if let Some(symbols) = calls.graph.symbols(file) => (file, symbols),
        _ => {
            return Err(bad(
                format!("`{path}` is not a source file"),
                "name the file that holds the call",
            ));
        }
    };
    let node = match calls.nodes(analysis, selection, target)?[..] {
        [node] if state.language(calls.graph.file(node)).is_some() => node,
        _ => {
            return Err(bad(
                format!("`{target}` is not a definition or a source file"),
                "write the target as `path#name`",
            ));
        }
    };

    let sites = CallSites::new(state, file, symbols)?;
    let (enclosing, callee) = call_to(&calls, &sites, (file, line), node, site)?;
    let line_hash = sites.hash(line);
    let alike = sites.lines_like(enclosing, callee, &line_hash);
    let occurrence = alike.take_while(|earlier| *earlier < line).count();
    Ok(StoredLink {
        path: state.path(file).to_string(),
        enclosing: enclosing.to_owned(),
        callee: callee.to_owned(),
        target: calls.graph.name(node),
        line_hash,
        occurrence,
        line,
    })
}

/// The call on a line that most likely leads to a target, as its enclosing definition and its callee.
fn call_to<'s>(
    calls: &Calls<'_>,
    sites: &CallSites<'s>,
    (file, line): (FileId, u32),
    target: NodeId,
    site: &str,
) -> Result<(&'s str, &'s str)> {
    let on_line = sites
        .calls
        .iter()
        .filter(|(_, lines)| lines.contains(&line));
    let on_line: Vec<_> = on_line.map(|(call, _)| *call).collect();
    if on_line.is_empty() {
        let next_step =
            "give the line on which the callee's last name stands, as `opcore impact` lists it";
        return Err(bad(format!("there is no call at {site}"), next_step));
    }

    let definition = calls.graph.definition(target);
    let target_name = definition.map(|(symbols, it)| symbols.text(it.qualified));
    let is_unknown = |callee: &str| {
        let mut unknown = calls.graph.unknown.iter();
        unknown.any(|it| (it.file, it.line, it.callee) == (file, line, callee))
    };
    let has_its_name = |callee: &str| match (last_name(callee), target_name) {
        (Some((name, _)), Some(target)) => is_named(target, name),
        _ => false,
    };
    let fitting = on_line.iter().filter(|(_, callee)| {
        sites.fits(callee, line, target_name)
            && (is_unknown(callee) || has_its_name(callee) || loads_a_module(callee))
    });
    if let Some(best) =
        fitting.min_by_key(|(_, callee)| (!has_its_name(callee), !is_unknown(callee)))
    {
        return Ok(*best);
    }
    let callees: Vec<_> = on_line
        .iter()
        .map(|(_, callee)| format!("`{callee}`"))
        .collect();
    let (callees, target) = (listed(&callees, 5), calls.graph.name(target));
    Err(bad(
        format!("{site} calls {callees}, which cannot be `{target}`"),
        "a named callee must have the target's name, and only a computed import can lead to a whole file",
    ))
}

/// For each link, whether it stands at a site and leads to a target. It is an error if none does.
fn links_at(
    analysis: &Analysis<'_>,
    selection: &Selection,
    statuses: &[LinkStatus],
    site: &str,
    target: Option<&str>,
) -> Result<Vec<bool>> {
    let (path, line) = split_site(site)?;
    let files = argument::files_at(analysis, selection, path);
    let path = files
        .first()
        .map_or(path, |file| analysis.after.path(*file));
    let is_target = |own: &str| match own.strip_suffix(target.unwrap_or(own)) {
        Some(start) => start.is_empty() || start.ends_with(['#', '.', '/']),
        None => false,
    };
    let is_meant = |it: &LinkStatus| *it.path == *path && it.line == line && is_target(&it.target);
    if !statuses.iter().any(is_meant) {
        return Err(bad(
            format!("there is no such link at {site}"),
            "`opcore link --list` shows where each one is now",
        ));
    }
    Ok(statuses.iter().map(is_meant).collect())
}

fn loads_a_module(callee: &str) -> bool {
    let name = last_name(callee).map_or("", |(name, _)| name);
    Language::ALL
        .iter()
        .any(|language| name_rules(*language).loads_module(name))
}

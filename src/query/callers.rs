//! `opcore callers`: who uses a definition, line by line.

use std::collections::hash_map::Entry;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::argument::{self, Named};
use super::links::Links;
use crate::analysis::{Analysis, Options, State};
use crate::base::error::Result;
use crate::base::text::{Lines, abridge};
use crate::capture::Selection;
use crate::capture::{Base, Target};
use crate::graph::calls::{NodeId, Nodes};
use crate::graph::fixtures::FixtureIndex;
use crate::languages::testing;
use crate::model::index::types::Form;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{DefinitionId, Expression, Kind, Symbols};
use crate::model::view::FileId;
use crate::report::callers::{
    Caller, CallersReport, CallersSchema, PossibleCaller, PossibleReason,
};
use crate::report::query::Certainty;
use crate::semantic::References;
use crate::semantic::Symbol;
use crate::semantic::{Meaning, Value};

pub const DEFAULT_LIMIT: usize = 100;
const WIDEST_LINE: usize = 120;

pub struct Question {
    pub node: String,
    pub depth: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    file: FileId,
    line: u32,
    enclosing: NodeId,
}

/// A use, and the node that it is known to be of.
type ResolvedUse = (NodeId, Site, Certainty);

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    question: &Question,
) -> Result<CallersReport> {
    // The commit under a worktree has been resolved before, and most of that still holds.
    let base = if matches!(selection.target, Target::Worktree) {
        Base::Natural
    } else {
        Base::None
    };
    super::answer(
        &Selection {
            base,
            ..selection.clone()
        },
        options,
        |analysis| ask(analysis, selection, question),
    )
}

pub fn ask(
    analysis: &Analysis<'_>,
    selection: &Selection,
    question: &Question,
) -> Result<CallersReport> {
    let state = &analysis.after;
    let nodes = Nodes::new(state.semantics());
    let (asked, field) = match argument::named(&nodes, analysis, selection, &question.node)? {
        Named::Nodes(asked) => (asked, None),
        Named::Field(holder, name) => (vec![holder], Some(name)),
    };
    let subject = if let [only] = asked[..] {
        nodes.symbol(only)
    } else {
        None
    };
    let links = Links::of(state)?;
    let (mut possible, mut searched) = (Vec::new(), FxHashSet::default());
    let uses_of = |level: &FxHashSet<NodeId>| {
        let wanted = level
            .iter()
            .filter_map(|node| nodes.symbol(*node))
            .collect();
        let mut sources = nodes
            .semantics
            .files_naming(&wanted, &other_names(&nodes, &wanted, field.as_deref()));
        let fixtures = FixtureIndex::of(&nodes, &sources);
        let requests = sources
            .iter()
            .flat_map(|(file, symbols)| fixtures.requests(&nodes, *file, symbols))
            .map(|request| {
                (
                    request.to,
                    Site {
                        file: nodes.file(request.from),
                        line: request.line,
                        enclosing: request.from,
                    },
                    Certainty::Resolved,
                )
            });
        let mut known: Vec<_> = requests
            .chain(imports_and_links(state, &nodes, &links, level))
            .collect();
        sources.retain(|(file, _)| searched.insert(*file));
        for (sure, doubted) in sources
            .into_par_iter()
            .map(|(file, symbols)| uses_in(&nodes, file, symbols, subject, field.as_deref()))
            .collect::<Vec<_>>()
        {
            known.extend(sure);
            possible.extend(doubted);
        }
        known
    };
    let callers = by_depth(&nodes, &asked, uses_of, question.depth);
    let sure = callers.iter().filter(|(depth, ..)| *depth == 1);
    let possible = without_sure(possible, sure.map(|(_, site, _)| *site));

    let mut lines = SourceLines {
        state,
        files: FxHashMap::default(),
    };
    let mut report = CallersReport {
        schema: CallersSchema::V1,
        node: if let [only] = asked[..] {
            nodes.name(only) + &field.map_or(String::new(), |it| format!(".{it}"))
        } else {
            question.node.clone()
        },
        callers: Vec::new(),
        possible: Vec::new(),
        caller_count: callers.len(),
        possible_count: possible.len(),
        truncated: callers.len().max(possible.len()) > question.limit,
    };
    for (depth, site, certainty) in callers.into_iter().take(question.limit) {
        report.callers.push(Caller {
            id: nodes.name(site.enclosing),
            path: state.path(site.file).clone(),
            line: site.line,
            text: lines.at(site)?,
            depth,
            certainty,
        });
    }
    for (reason, site) in possible.into_iter().take(question.limit) {
        report.possible.push(PossibleCaller {
            id: nodes.name(site.enclosing),
            path: state.path(site.file).clone(),
            line: site.line,
            text: lines.at(site)?,
            reason,
        });
    }
    Ok(report)
}

/// The names besides their own by which some definitions are asked for: a field's, and those of fixtures.
fn other_names<'a>(
    nodes: &Nodes<'a>,
    wanted: &FxHashSet<Symbol>,
    field: Option<&'a str>,
) -> Vec<&'a str> {
    let homes: FxHashSet<_> = wanted.iter().map(|symbol| symbol.file).collect();
    let fixtures = homes.into_iter().flat_map(|file| {
        testing::fixtures(&nodes.semantics, file)
            .into_iter()
            .map(move |found| (file, found))
    });
    let own = fixtures.filter(|(file, (_, fixture))| {
        wanted.iter().any(|symbol| {
            symbol.file == *file && std::ptr::eq(symbol.definition(&nodes.semantics), *fixture)
        })
    });
    own.map(|(_, (name, _))| name).chain(field).collect()
}

/// The uses of some nodes, then the uses of the definitions that hold those, and so on.
fn by_depth(
    nodes: &Nodes<'_>,
    asked: &[NodeId],
    mut uses_of: impl FnMut(&FxHashSet<NodeId>) -> Vec<ResolvedUse>,
    deepest: usize,
) -> Vec<(usize, Site, Certainty)> {
    let files: FxHashSet<_> = asked
        .iter()
        .filter(|node| nodes.symbol(**node).is_none())
        .map(|it| FileId(*it))
        .collect();
    let mut level: FxHashSet<NodeId> = asked.iter().copied().collect();
    level.extend(
        files
            .iter()
            .flat_map(|file| nodes.definitions_in(*file))
            .map(|(node, _)| node),
    );
    let (mut seen, mut listed, mut found) = (level.clone(), FxHashSet::default(), Vec::new());
    let mut known = Vec::new();
    for depth in 1..=deepest {
        known.extend(uses_of(&level));
        let mut sites: Vec<_> = known
            .iter()
            .filter(|(of, site, _)| level.contains(of) && !files.contains(&site.file))
            .collect();
        sites.sort_unstable_by_key(|(_, site, certainty)| (*site, *certainty));
        level.clear();
        for (_, site, certainty) in sites {
            if listed.insert((site.file, site.line)) {
                found.push((depth, *site, *certainty));
            }
            if nodes.symbol(site.enclosing).is_some() && seen.insert(site.enclosing) {
                level.insert(site.enclosing);
            }
        }
        if level.is_empty() {
            break;
        }
    }
    found
}

fn imports_and_links(
    state: &State<'_>,
    nodes: &Nodes<'_>,
    links: &Links,
    of: &FxHashSet<NodeId>,
) -> Vec<ResolvedUse> {
    let mut known = Vec::new();
    for edge in state
        .graph
        .edges
        .iter()
        .filter(|edge| of.contains(&edge.to.0))
    {
        let site = Site {
            file: edge.holder,
            line: state.site(edge.holder, edge.import).line,
            enclosing: edge.holder.0,
        };
        known.push((edge.to.0, site, Certainty::Resolved));
    }
    for link in &links.applied {
        let target = nodes.find(link.target_file, link.target_name.as_deref());
        if let Some((target, enclosing)) =
            target.zip(nodes.find(link.file, link.enclosing.as_deref()))
        {
            known.push((
                target,
                Site {
                    file: link.file,
                    line: link.line,
                    enclosing,
                },
                Certainty::Asserted,
            ));
        }
    }
    known
}

/// A file's uses whose targets are known, and those that may be of `subject`. With a field of it, only that field's uses count as its own.
fn uses_in<'a>(
    nodes: &Nodes<'a>,
    file: FileId,
    symbols: &'a Symbols,
    subject: Option<Symbol>,
    field: Option<&str>,
) -> (Vec<ResolvedUse>, Vec<(PossibleReason, Site)>) {
    let reader = Reader {
        nodes,
        file,
        symbols,
        references: References::of(&nodes.semantics, file, symbols),
    };
    let language_of = |file| nodes.semantics.names.view.class(file).language();
    let subject = subject.filter(|subject| language_of(subject.file) == language_of(file));
    let (mut known, mut possible) = (Vec::new(), Vec::new());
    let site = |owner: Option<DefinitionId>, line| Site {
        file,
        line,
        enclosing: owner.map_or(file.0, |id| nodes.node(Symbol { file, id })),
    };
    // The fields of an alias are those of the type that it stands for.
    let declarer = |holder| {
        nodes
            .semantics
            .lineage(holder)
            .types
            .into_iter()
            .find(|own| field.is_some_and(|name| own.declares(&nodes.semantics, name)))
    };
    let sure = |target, site| (nodes.node(target), site, Certainty::Resolved);
    for used in symbols
        .uses()
        .iter()
        .filter(|used| !used.marks.contains(Marks::IN_EXPORT_LIST))
    {
        let (site, name) = (
            site(used.owner, used.line),
            symbols.last_name_of(used.expression),
        );
        known.extend(
            reader
                .references
                .targets(used)
                .into_iter()
                .filter(|it| field.is_none() || Some(*it) != subject)
                .map(|it| sure(it, site)),
        );
        match (subject, field) {
            (Some(subject), None) if name == Some(subject.name(&nodes.semantics)) => {
                possible.extend(reader.doubt(used, subject).map(|reason| (reason, site)))
            }
            (Some(holder), Some(_)) if name == field => {
                match reader.references.get(used.expression) {
                    meaning
                        if meaning.field_of.is_some() && meaning.field_of == declarer(holder) =>
                    {
                        known.push(sure(holder, site))
                    }
                    Meaning {
                        field_of: None,
                        names: None,
                        value: Value::Unknown(_) | Value::Foreign,
                        ..
                    } => possible.push((PossibleReason::PropertyRead, site)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    // The keys of literals and patterns.
    for (application, (holder, field)) in symbols
        .applications
        .iter()
        .filter(|it| it.form != Form::Choice)
        .filter_map(|it| Some((it, subject.zip(field)?)))
    {
        let is_of_holder = || {
            reader
                .references
                .get(application.subject)
                .certain_symbol()
                .is_some_and(|it| {
                    nodes
                        .semantics
                        .lineage(it)
                        .types
                        .iter()
                        .any(|own| Some(*own) == declarer(holder))
                })
        };
        let keys = application
            .named
            .iter()
            .filter(|(name, _)| symbols.text(*name) == field && is_of_holder());
        known.extend(keys.map(|(_, line)| sure(holder, site(application.owner, line.line))));
    }
    (known, possible)
}

struct Reader<'r, 'a> {
    nodes: &'r Nodes<'a>,
    file: FileId,
    symbols: &'a Symbols,
    references: References<'a>,
}

impl Reader<'_, '_> {
    /// For a use that has the subject's name.
    fn doubt(&self, used: &Use, subject: Symbol) -> Option<PossibleReason> {
        let (semantics, meaning) = (&self.nodes.semantics, self.references.get(used.expression));
        let own = subject.definition(semantics);
        let is_member = matches!(own.kind, Kind::Method | Kind::Property) || own.receiver.is_some();
        if let Some(other) = meaning
            .names
            .filter(|other| other.name(semantics) == subject.name(semantics))
        {
            return (is_member && self.may_stand_for(subject, other))
                .then_some(PossibleReason::ThroughBase);
        }
        // Where a module can be called or loaded by a call, it is a value that any variable may hold.
        let can_hold_modules = semantics.names.rules(self.file).call_member().is_some();
        match self.symbols.expression(used.expression) {
            Expression::Member(..)
                if meaning.value == Value::External || !(is_member || can_hold_modules) =>
            {
                None
            }
            Expression::Member(..) if used.call.is_some() => Some(PossibleReason::UnknownReceiver),
            Expression::Member(..) => Some(PossibleReason::PropertyRead),
            _ if matches!(meaning.value, Value::Unknown(_))
                || used.marks.contains(Marks::UNSURE) =>
            {
                Some(PossibleReason::UnresolvedName)
            }
            _ => None,
        }
    }

    /// Whether a call of `other`, which has the same name, may run `method`.
    fn may_stand_for(&self, method: Symbol, other: Symbol) -> bool {
        let semantics = &self.nodes.semantics;
        let (Some(base), Some(own)) = (other.holder(semantics), method.holder(semantics)) else {
            return false;
        };
        // Most interfaces are met by having their methods, with nothing written to say so.
        let has_interface = [base, own]
            .iter()
            .any(|holder| holder.kind(semantics) == Kind::Interface);
        other != method && (has_interface || semantics.lineage(own).types.contains(&base))
    }
}

struct SourceLines<'s> {
    state: &'s State<'s>,
    files: FxHashMap<FileId, (Lines, String)>,
}

impl SourceLines<'_> {
    fn at(&mut self, site: Site) -> Result<String> {
        let (lines, text) = match self.files.entry(site.file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let text = self.state.view.text(site.file)?.unwrap_or_default();
                place.insert((Lines::new(&text), text))
            }
        };
        Ok(abridge(lines.text(text, site.line), WIDEST_LINE))
    }
}

/// One possible use for each line that has no sure one, ordered by reason.
fn without_sure(
    mut possible: Vec<(PossibleReason, Site)>,
    sure: impl Iterator<Item = Site>,
) -> Vec<(PossibleReason, Site)> {
    let is_sure: FxHashSet<_> = sure.map(|site| (site.file, site.line)).collect();
    possible.retain(|(_, site)| !is_sure.contains(&(site.file, site.line)));
    possible.sort_unstable_by_key(|(reason, site)| (*site, *reason));
    possible.dedup_by_key(|(_, site)| (site.file, site.line));
    possible.sort_by_key(|(reason, _)| *reason);
    possible
}

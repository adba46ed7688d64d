//! Tells code from what tests and generators only read, which may be incomplete or wrong on purpose.

use crate::base::path;
use crate::change::Change;
use crate::graph::walk::Search;
use crate::model::code::RuleCode;
use crate::model::edge::EdgeKind;
use crate::model::language::holds_only_inputs;
use crate::model::language::is_declaration;
use crate::model::language::{is_named_as_test, is_test};
use crate::model::view::FileId;
use crate::report::{Finding, Ground};

pub enum Standing {
    Code,
    /// A compiler may be told to skip it.
    Declarations,
    LikelyInput,
    Input,
}

const ABOUT_CODE: [RuleCode; 9] = [
    RuleCode::BrokenImport,
    RuleCode::MissingName,
    RuleCode::MissingMember,
    RuleCode::CallMismatch,
    RuleCode::UnmetContract,
    RuleCode::DuplicateName,
    RuleCode::UnusedName,
    RuleCode::UndeclaredDependency,
    RuleCode::SyntaxError,
];

/// Only what the change wrote is in question. An input that it breaks from afar did work before.
pub fn standing_of(change: &Change<'_>, finding: &Finding) -> Standing {
    let (after, place) = (change.after, &*finding.path);
    let file = after
        .view
        .find(place)
        .filter(|it| ABOUT_CODE.contains(&finding.code) && change.is_written(*it));
    let Some(file) = file.filter(|_| !is_named_as_test(place)) else {
        return Standing::Code;
    };
    let node = after.node_of(file);
    // The outermost such folder, if nothing outside it and no test leads to the file.
    let is_alone_in = |is_named_so: fn(&str, bool) -> bool| {
        let is_below_tests = |it: &str| {
            it.split('/')
                .any(|it| is_called(it, &["test", "tests", "testing", "testdata", "spec", "e2e"]))
        };
        let folders = path::ancestors(path::parent(place));
        folders
            .filter(|it| is_named_so(path::file_name(it), is_below_tests(it)))
            .last()
            .is_some_and(|folder| {
                let users = Search::new([node.0], |it| {
                    let edges = after.graph.edges_into(FileId(it));
                    edges
                        .filter(|it| it.kind != EdgeKind::Asset)
                        .map(|it| it.from.0)
                })
                .order;
                let mut places = users.into_iter().map(|it| after.path(FileId(it)));
                places.all(|it| path::is_within(it, folder) && !is_named_as_test(it))
            })
    };
    let is_isolated = || {
        is_test(place)
            && finding.ground == Some(Ground::Closed)
            && finding.cause.is_none()
            && finding.code != RuleCode::BrokenImport
            && after.graph.edges_from(node).is_empty()
            && after.graph.importers().of(node.0).is_empty()
    };
    if is_alone_in(|name, is_below_tests| {
        holds_only_inputs(name) || (is_below_tests && is_called(name, &["fixture", "fixtures"]))
    }) {
        Standing::Input
    } else if is_alone_in(may_hold_inputs) || is_isolated() {
        Standing::LikelyInput
    } else if is_declaration(place) && finding.ground == Some(Ground::Closed) && !finding.is_lost {
        Standing::Declarations
    } else {
        Standing::Code
    }
}

fn may_hold_inputs(folder: &str, is_below_tests: bool) -> bool {
    let for_tests = [
        "data",
        "roots",
        "samples",
        "inputs",
        "outputs",
        "resources",
        "snapshots",
        "cases",
    ];
    matches!(folder, "template" | "templates") || (is_below_tests && for_tests.contains(&folder))
}

/// Whether one of some words is among those that a folder's name is made of.
fn is_called(folder: &str, words: &[&str]) -> bool {
    folder
        .split(['_', '-', '.'])
        .any(|word| words.contains(&word))
}

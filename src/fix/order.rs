//! Keeps the names of an import, and the lines of imports, in the order that they had.

use super::draft::Draft;
use super::effects::Effect;
use crate::base::splice::Splice;
use crate::languages::rewriting::{Statement, unquoted};
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::syntax::grammar::Role;
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

/// Things that may change places, each with the text that it is sorted by.
type Run<'s> = Vec<(String, Node<'s>)>;
type Order = fn(&str) -> (u8, String);

/// By code points, without regard to case, and with constants, types and the rest apart.
const ORDERS: [Order; 4] = [
    |text| (0, text.into()),
    |text| (0, text.to_lowercase()),
    |text| (case_of(text), text.to_lowercase()),
    |text| (2 - case_of(text), text.into()),
];

fn case_of(name: &str) -> u8 {
    match name.starts_with(char::is_uppercase) {
        true => u8::from(name.contains(char::is_lowercase)),
        false => 2,
    }
}

/// Whether more modules, or more names, follow one that they should precede. That spares most files two parses.
pub fn is_disturbed(earlier: &[Import], now: &[Import]) -> bool {
    let faults = |imports: &[Import], order: &Order| {
        let written = || imports.iter().filter(|import| import.form != Form::Path);
        let count = |texts: Vec<&str>| {
            texts
                .windows(2)
                .filter(|pair| order(pair[0]) > order(pair[1]))
                .count()
        };
        let of_names = written().map(|import| {
            count(
                import
                    .selectors
                    .iter()
                    .map(|selector| selector.name.as_str())
                    .collect(),
            )
        });
        (
            of_names.sum::<usize>(),
            count(written().map(|import| import.specifier.as_str()).collect()),
        )
    };
    ORDERS
        .iter()
        .map(|order| (faults(earlier, order), faults(now, order)))
        .any(|(old, new)| new.0 > old.0 || new.1 > old.1)
}

pub fn repair(draft: &Draft<'_, '_>) -> Option<()> {
    let view = draft.bench.change.analysis.after.view;
    let original = view.read(draft.file)?;
    let (code, grammar) = (draft.rewriting.code)(&original, view.class(draft.file).dialect?);
    let syntax = parse(&code, grammar).ok()?;
    let earlier = (draft.rewriting.statements)(&syntax);
    let is_new = |node: Node<'_>| {
        !earlier
            .iter()
            .any(|statement| statement.node.text() == node.text())
    };
    let mut splices = sorted(&names(&earlier), &names(draft.statements), |_| true);
    if splices.is_empty() {
        // A line that moves past another changes the order in which their modules load.
        splices = sorted(&lines(&earlier), &lines(draft.statements), |run| {
            run.iter()
                .all(|(_, node)| !is_new(*node) || !acts(draft, *node))
        });
    }
    draft.add(RuleCode::MissingName, "", splices);
    Some(())
}

fn acts(draft: &Draft<'_, '_>, statement: Node<'_>) -> bool {
    let own = (0..)
        .zip(draft.imports)
        .filter(|(_, import)| import.line == statement.line());
    let (files, _) = draft
        .bench
        .loaded_by(draft.file, own.map(|(index, _)| index));
    files
        .into_iter()
        .any(|file| draft.bench.effect_of(file) == Effect::Certain)
}

/// Sorts the runs by an order that all the earlier ones kept.
fn sorted(
    earlier: &[Run<'_>],
    now: &[Run<'_>],
    may_move: impl Fn(&Run<'_>) -> bool,
) -> Vec<Splice> {
    let keeps = |runs: &[Run<'_>], order: &Order| {
        runs.iter()
            .all(|run| run.is_sorted_by_key(|(text, _)| order(text)))
    };
    let orders = Vec::from_iter(ORDERS.iter().filter(|order| keeps(earlier, order)));
    let Some(order) = orders
        .first()
        .filter(|_| !earlier.is_empty() && !orders.iter().any(|order| keeps(now, order)))
    else {
        return Vec::new();
    };
    let rearranged = |run: &Run<'_>| {
        let mut wanted = run.clone();
        wanted.sort_by_key(|(text, _)| order(text));
        Vec::from_iter(
            run.iter()
                .zip(wanted)
                .filter(|((_, place), (_, node))| place != node)
                .map(|((_, place), (_, node))| Splice::new(place.span(), node.text())),
        )
    };
    now.iter()
        .filter(|run| may_move(run))
        .flat_map(rearranged)
        .collect()
}

fn names<'s>(statements: &[Statement<'s>]) -> Vec<Run<'s>> {
    let plain = statements.iter().filter(|statement| {
        !statement
            .node
            .descendants()
            .any(|node| node.role() == Role::Comment)
    });
    let runs = plain.flat_map(|statement| {
        statement
            .items
            .chunk_by(|one, next| one.node.parent() == next.node.parent())
    });
    let named = runs.map(|run| {
        Vec::from_iter(
            run.iter()
                .filter(|item| item.is_named && item.name.text() != "self")
                .map(|item| {
                    (
                        item.node.syntax.text[if item.node.text().starts_with("type ") {
                            item.name.span()
                        } else {
                            item.node.span()
                        }]
                        .replace(" as ", "\0"),
                        item.node,
                    )
                }),
        )
    });
    named.filter(|run| run.len() > 1).collect()
}

fn lines<'s>(statements: &[Statement<'s>]) -> Vec<Run<'s>> {
    let is_alone = |statement: &Statement<'_>| {
        let (node, syntax) = (statement.node, statement.node.syntax);
        !statement.items.is_empty()
            && !statement.has_attribute()
            && syntax.text[syntax
                .lines
                .span(syntax.text, node.line(), node.last_line())]
            .trim()
                == node.text()
    };
    let are_joined = |one: &Statement<'_>, next: &Statement<'_>| {
        one.node.last_line() + 1 == next.node.line()
            && one.head() == next.head()
            && is_alone(one)
            && is_alone(next)
    };
    let key = |statement: &Statement<'s>| {
        (
            statement
                .module
                .map_or(statement.node.text(), unquoted)
                .to_owned(),
            statement.node,
        )
    };
    statements
        .chunk_by(are_joined)
        .filter(|run| run.len() > 1)
        .map(|run| run.iter().map(key).collect())
        .collect()
}

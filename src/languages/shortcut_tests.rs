//! A repair spares itself parses. What it gets in their place must be what they would give.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::{extract, reads_alike, support};
use crate::analysis::fixture::{capture, options};
use crate::analysis::{Analysis, Purpose};
use crate::base::respelling::Respelling;
use crate::base::splice::{self, Splice};
use crate::base::text::word_offsets;
use crate::base::words::WordSearch;
use crate::model::facts::FileFacts;
use crate::model::index::Symbols;
use crate::model::view::FileId;
use crate::syntax::hollow::parse_around;
use crate::syntax::parse::parse;
use crate::syntax::tree::Syntax;

/// One project with every file of the cases that repair, judge or follow names.
fn samples() -> String {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
    let text = ["repairs", "kept_meaning", "shapes", "calls", "members"]
        .map(|topic| fs::read_to_string(cases.join(format!("{topic}.txt"))).unwrap())
        .concat();
    let files = text.split("\n//- ").skip(1).enumerate();
    files
        .filter(|(_, file)| !file.lines().next().unwrap().ends_with(" gone"))
        .map(|(number, file)| format!("//- {number}/{}\n", file.split("\n--- ").next().unwrap()))
        .collect()
}

/// Gives a check each file's text and each name that it uses and some file declares. The check says whether it applied.
fn count_checked(check: impl Fn(&Analysis<'_>, FileId, &str, &str) -> bool + Sync) -> usize {
    let capture = capture(&[&samples()]);
    let analysis = Analysis::of(&capture, &options(), Purpose::Gate).unwrap();
    let all = Vec::from_iter(
        analysis
            .after
            .sources()
            .filter_map(|file| analysis.after.symbols(file)),
    );
    let declared = BTreeSet::from_iter(
        all.iter()
            .flat_map(|own| own.definitions.iter().map(|it| own.text(it.name))),
    );
    let in_file = |file: FileId| {
        let (text, symbols) = (
            capture.after.read(file).unwrap(),
            analysis.after.symbols(file).unwrap(),
        );
        let names = symbols
            .uses()
            .iter()
            .filter_map(|used| symbols.last_name_of(used.expression));
        let names =
            BTreeSet::from_iter(names.filter(|name| {
                declared.contains(name) && word_offsets(&text, name).next().is_some()
            }));
        names
            .into_iter()
            .filter(|name| check(&analysis, file, &text, name))
            .count()
    };
    Vec::from_iter(analysis.after.sources())
        .into_par_iter()
        .map(in_file)
        .sum()
}

/// All the facts of a file, one field to a line, but for the digests of its tokens.
fn described(facts: &FileFacts, symbols: &Symbols) -> Vec<String> {
    let lists = format!(
        "{:#?}",
        (
            &*facts.module.imports,
            symbols.uses(),
            &*symbols.bindings,
            &*symbols.references,
            &*symbols.applications,
            &*symbols.macro_calls
        )
    );
    let mut fields = serde_json::json!([facts.module, facts.surface(), symbols]);
    for digest in ["/0/outline", "/1/tokens", "/2/outside", "/2/statements"] {
        fields.pointer_mut(digest).unwrap().take();
    }
    fields[2].as_object_mut().unwrap().retain(|name, _| {
        !["uses", "bindings", "references", "applications"].contains(&name.as_str())
    });
    for definition in fields[2]["definitions"].as_array_mut().unwrap() {
        definition
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !name.ends_with("digest"));
    }
    for export in fields[1]["exports"].as_array_mut().unwrap() {
        export
            .pointer_mut("/members/fingerprint")
            .map(serde_json::Value::take);
    }
    let texts = String::from_utf8(symbols.encode_texts().into())
        .unwrap()
        .replace(' ', "\n");
    format!("{texts}{lists}{fields:#}")
        .lines()
        .map(String::from)
        .collect()
}

#[test]
fn respelled_facts_are_those_of_the_respelled_text() {
    let checked = count_checked(|analysis, file, text, old| {
        let (facts, new) = (&analysis.after.facts, format!("{old}_too"));
        let dialect = facts.view.class(file).dialect.unwrap();
        let splices =
            Vec::from_iter(word_offsets(text, old).map(|at| Splice::new(at..at + old.len(), &new)));
        let edited = splice::apply(text, 0..text.len(), &splices);
        let derived = Respelling::of(text, &Vec::from_iter(&splices), &edited)
            .filter(|edit| reads_alike(dialect, old, &new) && facts.only_uses(file, edit))
            .and_then(|edit| facts.respelled(file, &edit));
        let Some(derived) = derived else {
            return false;
        };
        let records = extract(Some(edited.as_bytes()), dialect);
        let symbols = Symbols::decode(&records.symbols, &records.texts).unwrap();
        let expected = described(&FileFacts::decode(records.module).unwrap(), &symbols);
        let found = described(&derived.facts, derived.symbols.get().unwrap());
        assert_eq!(found, expected, "`{old}` in {text}");
        true
    });
    assert!(checked > 150, "{checked}");
}

#[test]
fn a_hollow_tree_has_the_same_nodes_around_its_words() {
    let checked = count_checked(|analysis, file, text, word| {
        let dialect = analysis.after.view.class(file).dialect.unwrap();
        if dialect.is_component() || analysis.after.facts.module(file).unwrap().is_damaged() {
            return false;
        }
        let rewriting = &support(dialect.home()).rewriting;
        let grammar = (rewriting.code)(text, dialect).1;
        let tokens = analysis
            .store
            .tokens_of(analysis.after.view, file, text)
            .unwrap();
        let Some(hollow) = parse_around(text, &tokens, &WordSearch::new([word]), grammar) else {
            return false;
        };
        let seen = |syntax: &Syntax<'_>| {
            let nearest = |at| {
                let node = syntax.node_at(at);
                (
                    node.span(),
                    Vec::from_iter(
                        node.lineage()
                            .take(3)
                            .map(|it| (it.kind(), it.field_name())),
                    ),
                )
            };
            let imports = (rewriting.statements)(syntax)
                .into_iter()
                .map(|it| it.node.span());
            (
                Vec::from_iter(
                    word_offsets(text, word)
                        .filter(|at| syntax.node_at(*at).span().start == *at)
                        .map(nearest),
                ),
                Vec::from_iter(imports),
            )
        };
        assert_eq!(
            seen(&hollow),
            seen(&parse(text, grammar).unwrap()),
            "`{word}` in {text}"
        );
        true
    });
    assert!(checked > 150, "{checked}");
}

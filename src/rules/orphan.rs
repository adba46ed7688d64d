//! A top-level definition or a file that has just lost its last user.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Check, Needs, Output, Rule, finding};
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::has_word;
use crate::change::Change;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::edge::GapKind;
use crate::model::facts::Form;
use crate::model::index::{Holder, Kind};
use crate::model::language::{Language, is_auxiliary, is_declaration, is_settings_file};
use crate::model::view::FileId;
use crate::report::Place;
use crate::resolve::{Outcome, Reference};
use crate::semantic::{Lookup, Target};
use crate::semantic::{Semantics, Symbol};

pub static RULE: Rule = Rule {
    summary: "A definition or a file had a user, and the change took the last one away.",
    example: "# main.py drops the only call of a helper, and util.py keeps\ndef _pad(): ...",
    cure: "delete it, unless something that opcore cannot see still uses it",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before, change.after);
    let old_semantics = before.semantics();
    let (mut dropped, mut dropped_files) = (BTreeSet::new(), BTreeSet::new());
    for old in change
        .sources()
        .filter(|file| before.language(*file).is_some())
    {
        let kept = change
            .new_file(old)
            .map(|new| words(after, new))
            .unwrap_or_default();
        if words(before, old).iter().any(|word| !kept.contains(word)) {
            let used = used_by(&old_semantics, old, |word| !kept.contains(word));
            dropped.extend(
                used.into_iter()
                    .filter(|it| !kept.contains(it.name(&old_semantics))),
            );
        }
        dropped_files.extend(
            before
                .graph
                .edges_from(before.node_of(old))
                .iter()
                .filter_map(|edge| change.new_node(edge.to)),
        );
    }
    // A file that cannot be read may still hold the user.
    if change.sources().any(|file| {
        after
            .facts
            .module(file)
            .is_some_and(|it| it.fault.is_some())
    }) {
        return;
    }

    dropped_files.retain(|file| {
        let stem = path::file_name(path::without_extension(after.path(*file)));
        is_orphan_file(after, *file) && !is_named_outside_code(change, *file, stem)
    });
    for file in &dropped_files {
        let path = after.path(*file);
        output.findings.push(finding(
            RuleCode::Orphan,
            Place::new(path, 1, 1, ""),
            "nothing imports this file any more".into(),
            path.to_string(),
        ));
    }
    let candidates: Vec<_> = dropped
        .iter()
        .filter_map(|it| Some((change.new_file(it.file)?, it.name(&old_semantics))))
        .collect();
    let used = still_used(after, candidates.iter().map(|(_, name)| *name).collect());
    for (file, name) in candidates
        .into_iter()
        .filter(|(file, name)| !used.contains(name) && !dropped_files.contains(file))
    {
        if let Some(line) = line_if_orphan(after, file, name)
            && !is_named_outside_code(change, file, name)
        {
            let (path, message) = (after.path(file), format!("nothing uses `{name}` any more"));
            output.findings.push(finding(
                RuleCode::Orphan,
                Place::new(path, line, line, ""),
                message,
                format!("{path}\0{name}"),
            ));
        }
    }
}

/// Every name that a file uses or imports, and every word of its strings.
fn words<'s>(state: &'s State<'_>, file: FileId) -> FxHashSet<&'s str> {
    let split =
        |text: &'s str| text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$');
    let mut words = FxHashSet::default();
    for import in state.facts.imports(file) {
        words.extend(
            import
                .selectors
                .iter()
                .map(|selector| selector.name.as_str()),
        );
        words.extend(import.specifier.split("::").skip(1));
    }
    if let Some(symbols) = state.symbols(file) {
        words.extend(
            symbols
                .uses()
                .iter()
                .filter_map(|used| symbols.last_name_of(used.expression)),
        );
        words.extend(symbols.strings().flat_map(|(_, text)| split(text)));
        words.extend(
            symbols
                .definitions
                .iter()
                .flat_map(|it| symbols.decorators(it))
                .flat_map(split),
        );
    }
    words.extend(
        state
            .facts
            .surface(file)
            .into_iter()
            .flat_map(|it| &it.markup_names)
            .map(|name| name.as_str()),
    );
    words
}

/// The top-level definitions of other files that a file imports, or names by one of some words.
fn used_by(
    semantics: &Semantics<'_>,
    file: FileId,
    is_asked: impl Fn(&str) -> bool,
) -> Vec<Symbol> {
    let (names, mut used) = (&semantics.names, Vec::new());
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        for selector in 0..import.selectors.len() as u32 {
            if let Lookup::Found(found) = names.imported(file, index, Some(selector))
                && let [Target::Declared(module, name)] = &found.targets[..]
            {
                used.extend(semantics.declared(*module, &name));
            }
        }
    }
    if let Some(symbols) = semantics.symbols(file) {
        for expression in symbols.uses().iter().map(|it| it.expression) {
            if symbols.last_name_of(expression).is_some_and(&is_asked) {
                used.extend(semantics.resolve(file, expression).names);
            }
        }
    }
    used.retain(|it| it.symbols(semantics).holder(it.id) == Some(Holder::FILE));
    used
}

/// Those of some names that any source still has among its words.
fn still_used<'n>(state: &State<'_>, mut names: FxHashSet<&'n str>) -> FxHashSet<&'n str> {
    let mut used = FxHashSet::default();
    if names.is_empty() {
        return used;
    }
    let mentioning: Vec<_> = Language::ALL
        .iter()
        .flat_map(|language| state.facts.mentioning_any(*language, &names))
        .collect();
    for file in mentioning {
        let words = words(state, file);
        used.extend(names.extract_if(|name| words.contains(name)));
        if names.is_empty() {
            break;
        }
    }
    used
}

fn is_exempt(state: &State<'_>, file: FileId, name: Option<&str>) -> bool {
    let (Some(language), Some(module)) = (state.language(file), state.facts.module(file)) else {
        return true;
    };
    let place = state.path(file);
    is_auxiliary(place)
        || is_declaration(place)
        || module.is_generated
        || (support(language).packages.is_published)(&state.facts, file, name)
        || may_match_pattern(state, file)
}

/// Whether a glob or a computed name may load a file, going by the last folder that it spells out.
fn may_match_pattern(state: &State<'_>, file: FileId) -> bool {
    let place = state.path(file);
    let peers = state
        .sources()
        .filter(|it| state.language(*it) == state.language(file));
    let is_dynamic = |it: &&Reference| it.outcome == Outcome::Gap(GapKind::UnsupportedDynamic);
    peers.into_iter().any(|importer| {
        let imports = state.references(importer).iter().filter(is_dynamic);
        let imports = imports.filter_map(|it| state.import(importer, it.import));
        imports
            .filter(|it| matches!(it.form, Form::Glob | Form::Pattern))
            .any(|import| {
                let fixed = import.specifier.split(['*', '{']).next().unwrap_or("");
                match fixed
                    .rsplit(['/', '.'])
                    .nth(1)
                    .filter(|it| it.starts_with(char::is_alphanumeric))
                {
                    Some(folder) => place.split(['/', '.']).any(|it| it == folder),
                    None => {
                        path::is_within(place, path::parent(state.path(importer)))
                            || fixed.starts_with("..")
                    }
                }
            })
    })
}

/// Whether a word stands where a tool reads it though no code does: in a manifest, a page, assembly or a directive.
fn is_named_outside_code(change: &Change<'_>, file: FileId, word: &str) -> bool {
    const DIRECTIVES: [&str; 6] = [
        "@import",
        "import(",
        "@type",
        "@param",
        "go:linkname",
        "//export",
    ];
    let (view, folder) = (change.after.view, path::parent(change.after.path(file)));
    let above = path::ancestors(folder).flat_map(|it| view.children(it));
    let pages = view
        .files()
        .filter(|it| path::extension(view.path(*it)) == "html");
    let mut files = above.chain(pages).chain(change.files.iter().copied());
    files.any(|other| {
        let place = view.path(other);
        let is_read_by_tools = is_settings_file(place)
            || matches!(path::extension(place), "html" | "s" | "S" | "sh" | "");
        let is_source = view.class(other).language().is_some();
        let is_near = change.is_edited(other) || path::parent(place) == folder;
        // Assembly puts `const_` before a constant's name.
        let names_it = |line: &str| has_word(line, word) || line.contains(&format!("const_{word}"));
        let counts = |line: &&str| !is_source || DIRECTIVES.iter().any(|it| line.contains(it));
        let is_wanted = if is_source { is_near } else { is_read_by_tools };
        is_wanted
            && view
                .text(other)
                .ok()
                .flatten()
                .is_some_and(|it| it.lines().filter(counts).any(names_it))
    })
}

fn is_orphan_file(state: &State<'_>, file: FileId) -> bool {
    if !state.graph.importers().of(file.0).is_empty() || is_exempt(state, file, None) {
        return false;
    }
    let stem = path::file_name(path::without_extension(state.path(file)));
    let is_named_in_string = |other: FileId| {
        other != file
            && state
                .symbols(other)
                .is_some_and(|it| it.strings().any(|(_, text)| has_word(text, stem)))
    };
    let is_script = state
        .facts
        .module(file)
        .is_some_and(|module| module.is_script);
    !is_script
        && !state
            .language(file)
            .into_iter()
            .flat_map(|it| state.facts.mentioning(it, stem))
            .any(is_named_in_string)
}

fn line_if_orphan(state: &State<'_>, file: FileId, name: &str) -> Option<u32> {
    let (facts, symbols) = (state.facts.get(file)?, state.symbols(file)?);
    let definition = symbols.definition(symbols.declared_in(Holder::FILE, name)?);
    // It may be exported under another name, passed on by a star, or registered by a decorator.
    let has_other_name =
        facts.surface().exports.iter().any(|it| {
            it.local.as_deref() == Some(name) || (it.name == "default" && name == "default")
        });
    let is_passed_on = state
        .imports_of(file)
        .filter_map(|edge| state.import(edge.holder, edge.import))
        .any(|import| {
            import.form == Form::ReExport && import.selectors.iter().any(|it| !it.is_named())
        });
    let may_be_registered = definition.kind != Kind::Type
        && !definition.decorators.is_empty()
        && definition.signature.is_none();
    (!has_other_name && !is_passed_on && !may_be_registered && !is_exempt(state, file, Some(name)))
        .then_some(definition.line)
}

//! A top-level definition or a file that has just lost its last user.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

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
use crate::semantic::Lookup;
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
        let mut counts = FxHashMap::<_, isize>::default();
        names_in(before, old).for_each(|name| *counts.entry(name).or_default() += 1);
        change
            .new_file(old)
            .into_iter()
            .flat_map(|new| names_in(after, new))
            .for_each(|name| *counts.entry(name).or_default() -= 1);
        dropped.extend(
            used_by(&old_semantics, old, |name| {
                counts.get(name).is_some_and(|lost| *lost > 0)
            })
            .into_iter()
            .filter_map(|(_, symbol)| symbol),
        );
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
    let semantics = after.semantics();
    let kept = |old: &Symbol| {
        semantics
            .declared(change.new_file(old.file)?.into(), old.name(&old_semantics))
            .filter(|_| old.symbols(&old_semantics).holder(old.id) == Some(Holder::FILE))
    };
    let mut candidates: FxHashSet<_> = dropped
        .iter()
        .filter_map(kept)
        .filter(|symbol| !dropped_files.contains(&symbol.file))
        .collect();
    drop_used(after, &mut candidates);
    for (file, name) in BTreeSet::from_iter(candidates)
        .into_iter()
        .map(|symbol| (symbol.file, symbol.name(&semantics)))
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

/// The last name of each use and of each import, as often as it stands in a file.
fn names_in<'s>(state: &'s State<'_>, file: FileId) -> impl Iterator<Item = &'s str> {
    let imported = state
        .facts
        .imports(file)
        .iter()
        .flat_map(|import| &import.selectors)
        .map(|selector| selector.name.as_str());
    let used = state.symbols(file).into_iter().flat_map(|symbols| {
        symbols
            .uses()
            .iter()
            .filter_map(|used| symbols.last_name_of(used.expression))
    });
    imported.chain(used)
}

/// The uses and imports of some names in a file, each with the definition that it certainly means, if there is one.
fn used_by<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    is_asked: impl Fn(&str) -> bool,
) -> Vec<(&'a str, Option<Symbol>)> {
    let (names, mut found) = (&semantics.names, Vec::new());
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        for (at, selector) in (0..)
            .zip(&import.selectors)
            .filter(|(_, selector)| is_asked(&selector.name))
        {
            let lookup = names.imported(file, index, Some(at));
            let is_one = matches!(&lookup, Lookup::Found(found) if found.targets.len() == 1);
            found.push((
                selector.name.as_str(),
                semantics
                    .value_of_lookup(lookup)
                    .definition()
                    .filter(|_| is_one),
            ));
        }
        // A path may lead through a name.
        let inner = import
            .segments()
            .skip(1)
            .filter(|segment| is_asked(segment) && !import.specifier.ends_with(segment));
        found.extend(inner.map(|segment| (segment, None)));
    }
    for symbols in semantics.symbols(file).into_iter() {
        let named = symbols.uses().iter().filter_map(|used| {
            Some((
                symbols
                    .last_name_of(used.expression)
                    .filter(|name| is_asked(name))?,
                used.expression,
            ))
        });
        found.extend(named.map(|(name, expression)| {
            let meaning = semantics.resolve(file, expression);
            (name, meaning.names.filter(|_| meaning.is_sure))
        }));
    }
    found
}

/// Keeps the definitions that nothing uses, or may use: by a name that cannot be resolved, in a string, or in markup.
fn drop_used(state: &State<'_>, candidates: &mut FxHashSet<Symbol>) {
    let semantics = state.semantics();
    let names: FxHashSet<_> = candidates
        .iter()
        .map(|symbol| symbol.name(&semantics))
        .collect();
    let languages = Language::ALL.iter().filter(|_| !names.is_empty());
    for file in languages.flat_map(|language| state.facts.mentioning_any(*language, &names)) {
        let Some(symbols) = state.symbols(file).filter(|_| !candidates.is_empty()) else {
            continue;
        };
        let texts = symbols.strings().map(|(_, text)| text).chain(
            symbols
                .definitions
                .iter()
                .flat_map(|definition| symbols.decorators(definition)),
        );
        let mut spelled: FxHashSet<_> = texts
            .flat_map(|text| {
                text.split(|letter: char| {
                    !letter.is_alphanumeric() && letter != '_' && letter != '$'
                })
            })
            .collect();
        spelled.extend(
            state
                .facts
                .surface(file)
                .into_iter()
                .flat_map(|surface| &surface.markup_names)
                .map(|name| name.as_str()),
        );
        for (name, symbol) in used_by(&semantics, file, |name| names.contains(name)) {
            match symbol.filter(|symbol| symbol.name(&semantics) == name) {
                Some(symbol) => _ = candidates.remove(&symbol),
                None => _ = spelled.insert(name),
            }
        }
        candidates.retain(|symbol| !spelled.contains(symbol.name(&semantics)));
    }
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
    const DIRECTIVES: [&str; 7] = [
        "# type:",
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
        .filter(|it| matches!(path::extension(view.path(*it)), "html" | "ipynb"));
    let mut files = above.chain(pages).chain(change.files.iter().copied());
    files.any(|other| {
        let place = view.path(other);
        let is_read_by_tools = is_settings_file(place)
            || matches!(
                path::extension(place),
                "html" | "ipynb" | "s" | "S" | "sh" | ""
            );
        let is_source = view.class(other).language().is_some();
        let is_near = change.is_edited(other) || path::parent(place) == folder;
        // Assembly puts `const_` before a constant's name.
        let names_it = |line: &str| has_word(line, word) || line.contains(&format!("const_{word}"));
        let counts = |line: &&str| !is_source || DIRECTIVES.iter().any(|it| line.contains(it));
        let is_wanted = if is_source { is_near } else { is_read_by_tools };
        is_wanted
            && view
                .read(other)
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

//! A second definition of a name, which the language refuses or which hides the first.

use rustc_hash::FxHashMap;

use super::Rule;
use super::examination::{CHECK, Description, Examined, Fault, Views};
use crate::languages::checker::Absence;
use crate::model::code::{Level, RuleCode};
use crate::model::index::scopes::Binding;
use crate::model::index::uses::Marks;
use crate::model::view::FileId;
use crate::report::Place;
use crate::semantic::Symbol;
use crate::semantic::{Lookup, Target};

pub static RULE: Rule = Rule {
    summary: "A name is defined twice in one scope. It is an error where the language refuses that, and a warning where the second only hides the first.",
    example: "const vat = 2;\nconst vat = 3;",
    cure: "remove one of the two, or rename it",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    if file.is_whole() {
        within_scopes(file, faults);
    }
    if file.state.resolution.units.is_member(file.file) {
        within_package(file, faults);
    }
}

fn twice<'f>(name: &'f str, line: u32, first: Place, level: Level) -> Fault<'f> {
    let message = format!("`{name}` is defined twice");
    let description = move |_: &Views<'_, '_>| {
        Some(Description {
            cause: Some(first.clone()),
            ..Description::new(format!("`{name}` is defined twice"), RULE.cure.into())
        })
    };
    Fault {
        absence: Box::new(move || {
            if level == Level::Error {
                Absence::Closed
            } else {
                Absence::Likely
            }
        }),
        describe: Box::new(description),
        ..Fault::plain(RuleCode::DuplicateName, line, name, message, String::new())
    }
}

fn first_place(file: &Examined<'_, '_>, home: FileId, line: u32) -> Place {
    Place::new(file.state.path(home), line, line, "first defined here")
}

fn within_scopes<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let (symbols, mut latest) = (file.symbols, FxHashMap::default());
    for second in symbols
        .bindings
        .iter()
        .filter(|it| !it.marks.contains(Marks::MAY_DECLARE))
    {
        for space in second.spaces.iter() {
            let first: Option<&Binding> =
                latest.insert((second.scope, &second.name, space.bits()), second);
            let scope = symbols.scopes[second.scope.index()].kind;
            if let Some(first) = first
                && let Some(level) = file.checker.clash(
                    file.user(second.at.line, second.marks),
                    scope,
                    first,
                    second,
                )
            {
                faults.push(twice(
                    &second.name,
                    second.at.line,
                    first_place(file, file.file, first.at.line),
                    level,
                ));
                break;
            }
        }
    }
}

/// The files of a package share their names and their methods. The later file is blamed, as the compiler blames it.
fn within_package<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let (semantics, symbols) = (file.semantics, file.symbols);
    for definition in symbols
        .definitions
        .iter()
        .filter(|it| it.parent.is_none() && !it.is_local)
    {
        let name = symbols.text(definition.name);
        let namesakes: Vec<Symbol> = match (
            definition.receiver,
            semantics.names.lookup(file.file.into(), name),
        ) {
            _ if matches!(name, "init" | "_") => continue,
            (Some(receiver), _) => {
                if definition.is_repeated {
                    faults.push(twice(
                        name,
                        definition.last_line,
                        first_place(file, file.file, definition.line),
                        Level::Error,
                    ));
                }
                let holder = semantics.resolve(file.file, receiver).certain_symbol();
                holder
                    .and_then(|it| semantics.extensions(it)?.members.get(name).cloned())
                    .unwrap_or_default()
            }
            (None, Lookup::Found(found)) if found.targets.len() > 1 => {
                let declared = |it: &Target| {
                    if let Target::Declared(home, own) = it {
                        semantics.declared(*home, own)
                    } else {
                        None
                    }
                };
                found.targets.iter().filter_map(declared).collect()
            }
            _ => continue,
        };
        let is_earlier = |it: &&Symbol| {
            file.state.path(it.file) < file.state.path(file.file)
                && file
                    .checker
                    .are_built_together(semantics, it.file, file.file)
        };
        if let Some(first) = namesakes.iter().find(is_earlier) {
            faults.push(twice(
                name,
                definition.line,
                first_place(file, first.file, first.definition(semantics).line),
                Level::Error,
            ));
        }
    }
}

//! Python runs a module from top to bottom, and an import of one that has started gives what it has bound so far.

use super::names::{doubt_of, module_at, package_folder};
use crate::base::path;
use crate::base::text::quoted;
use crate::languages::loading::{Action, LoadStep, Loading};
use crate::model::facts::{Form, Selector, Timing};
use crate::model::index::Holder;
use crate::model::index::scopes::{Binding, BindingKind};
use crate::model::index::uses::{Failures, Marks};
use crate::model::index::{Expression, Symbols};
use crate::model::view::{FileId, View};
use crate::resolve::{Outcome, Part};
use crate::semantic::Semantics;
use crate::semantic::{Lookup, Names, Target};
use crate::semantic::{Meaning, Value};

pub static LOADING: Loading = Loading {
    steps,
    prelude,
    starts_anywhere: true,
    is_preloaded: |view, test, leads_in| {
        let found = |folder, name| view.find(&path::child(folder, name));
        // Django loads every application first.
        path::ancestors(path::parent(view.path(test))).any(|it| {
            found(it, "conftest.py").is_some_and(leads_in) || found(it, "manage.py").is_some()
        })
    },
    command,
};

/// The `__init__.py` of each package above a file, outermost first.
fn prelude(view: &View, file: FileId) -> Vec<FileId> {
    let folders =
        path::ancestors(path::parent(view.path(file))).filter(|folder| !folder.is_empty());
    let initialisers = folders.map(|folder| view.find(&path::child(folder, "__init__.py")));
    let mut packages: Vec<_> = initialisers
        .skip_while(Option::is_none)
        .map_while(|found| found)
        .filter(|it| *it != file)
        .collect();
    packages.reverse();
    packages
}

fn command(view: &View, file: FileId) -> String {
    let top = prelude(view, file).first().copied().unwrap_or(file);
    let root = path::parent(package_folder(view.path(top)).unwrap_or(view.path(top)));
    let place = package_folder(view.path(file)).unwrap_or(path::without_extension(view.path(file)));
    let module = path::below(place, root).unwrap_or(place).replace('/', ".");
    let is_plain = module
        .chars()
        .all(|it| it.is_alphanumeric() || matches!(it, '_' | '.'));
    let program = if is_plain {
        format!("\"import {module}\"")
    } else {
        quoted(&format!("import {module}"))
    };
    match root {
        "" => format!("python -c {program}"),
        _ => format!("PYTHONPATH={} python -c {program}", quoted(root)),
    }
}

fn steps<'a>(semantics: &Semantics<'a>, file: FileId, with_uses: bool) -> Vec<LoadStep<'a>> {
    let names = &semantics.names;
    let mut steps = Vec::new();
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        if import.timing != Timing::Load || import.form != Form::Declaration {
            continue;
        }
        let is_sure = !import.is_optional && !import.is_conditional;
        let mut add = |action| {
            steps.push(LoadStep {
                position: import.line,
                line: import.line,
                action,
            })
        };
        for reference in names.imports.references(file, index).iter() {
            let Outcome::Edge(target, _) = reference.outcome else {
                continue;
            };
            add(if is_sure {
                Action::Load(target)
            } else {
                Action::MayLoad(target)
            });
            let taken = match reference.part {
                _ if !with_uses || !is_sure => &[],
                Part::Name(at, _) => std::slice::from_ref(&import.selectors[at as usize]),
                Part::Whole => &import.selectors[..],
                _ => &[],
            };
            for selector in taken.iter().filter(|it| it.is_named()) {
                if let Some(action) = read(names, target, &selector.name) {
                    add(action);
                }
            }
        }
    }
    if with_uses && let Some(symbols) = semantics.symbols(file) {
        steps.extend(attribute_reads(semantics, file, symbols));
        steps.sort_by_key(|step| step.position);
    }
    steps
}

/// Each `module.name` that loading is sure to evaluate.
fn attribute_reads<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    symbols: &'a Symbols,
) -> Vec<LoadStep<'a>> {
    let mut skipped = Marks::DEFERRED | Marks::CONDITIONAL | Marks::WRITTEN | Marks::UNSURE;
    if semantics
        .names
        .facts
        .surface(file)
        .is_some_and(|surface| surface.postpones_annotations)
    {
        skipped |= Marks::IN_TYPE;
    }
    let mut steps = Vec::new();
    for used in symbols
        .uses()
        .iter()
        .filter(|used| !used.marks.intersects(skipped))
    {
        let Expression::Member(base, name, _) = symbols.expression(used.expression) else {
            continue;
        };
        let mut guards = symbols
            .guards
            .iter()
            .filter(|it| (it.first_line..=it.last_line).contains(&used.line));
        if let Meaning {
            value: Value::Module(module),
            is_sure: true,
            ..
        } = semantics.resolve(file, base)
            && !guards.any(|guard| guard.against.intersects(Failures::NAME))
            && let Some(action) = read(&semantics.names, module.file, symbols.text(name))
        {
            steps.push(LoadStep {
                position: used.line,
                line: used.line,
                action,
            });
        }
    }
    steps
}

/// `None` when the read cannot fail for coming too early, or nothing is sure of it.
fn read<'a>(names: &Names<'a>, module: FileId, name: &'a str) -> Option<Action<'a>> {
    let facts = names
        .facts
        .get(module)
        .filter(|facts| doubt_of(facts).is_none())?;
    let is_submodule = package_folder(names.view.path(module))
        .is_some_and(|it| module_at(names.view, &path::child(it, name)).is_some());
    if is_submodule {
        return None;
    }
    let mut lines: Vec<_> = facts
        .bindings(name)
        .iter()
        .map(|binding| line_after(names, module, binding))
        .collect();
    for star in facts.imports_binding(Selector::ALL) {
        let may_offer = |target: &Target| match target {
            Target::Module(source) => !matches!(names.lookup(*source, name), Lookup::Absent),
            _ => true,
        };
        if let Lookup::Found(sources) =
            names.imported(module, star.import_index, Some(star.selector_index))
            && sources.targets.iter().any(may_offer)
        {
            lines.push(star.import.last_line);
        }
    }
    Some(Action::Read {
        module,
        name,
        position: lines.into_iter().min()?,
    })
}

/// The line after which a name is bound as its module runs. Zero when a function binds it.
fn line_after(names: &Names<'_>, module: FileId, binding: &Binding) -> u32 {
    let line = binding.at.line;
    let import = || {
        names
            .facts
            .imports(module)
            .iter()
            .find(|import| (import.line..=import.last_line).contains(&line))
            .map(|import| import.last_line)
    };
    let definition = || {
        let symbols = names.facts.symbols(module)?;
        let definition = symbols.definition(symbols.declared_in(Holder::FILE, &binding.name)?);
        (!definition.is_repeated && definition.line == line).then_some(definition.last_line)
    };
    match binding.kind {
        _ if binding.marks.contains(Marks::DEFERRED) => 0,
        BindingKind::Import => import().unwrap_or(line),
        _ => definition().unwrap_or(line),
    }
}

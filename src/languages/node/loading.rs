//! An ES module runs after all that it imports, depth first. In a cycle, one of them has not run yet.

use crate::base::path;
use crate::base::text::quoted;
use crate::languages::loading::{Action, LoadStep, Loading};
use crate::model::edge::EdgeKind;
use crate::model::facts::Form;
use crate::model::index::Expression;
use crate::model::index::uses::Marks;
use crate::model::language::is_settings_file;
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Semantics;
use crate::semantic::{Meaning, Value};

pub static LOADING: Loading = Loading {
    steps,
    prelude: |_, _| Vec::new(),
    starts_anywhere: false,
    is_preloaded: |view, test, _| {
        let nearby =
            path::ancestors(path::parent(view.path(test))).flat_map(|it| view.children(it));
        let mut settings = nearby
            .filter(|it| is_settings_file(view.path(*it)))
            .filter_map(|it| view.read(it));
        let signs = [
            "setupFiles",
            "preload",
            "--require",
            "--import",
            "\"require\": [",
            "require:",
        ];
        settings.any(|text| signs.iter().any(|it| text.contains(it)))
    },
    command: |view, file| {
        let runner = if super::names::is_javascript(view.path(file)) {
            "node"
        } else {
            "npx --no-install tsx"
        };
        format!("{runner} {}", quoted(&format!("./{}", view.path(file))))
    },
};

const NOT_READ: Marks = Marks::DEFERRED
    .union(Marks::IN_TYPE)
    .union(Marks::CONDITIONAL)
    .union(Marks::IN_EXPORT_LIST);

fn steps<'a>(semantics: &Semantics<'a>, file: FileId, with_uses: bool) -> Vec<LoadStep<'a>> {
    let names = &semantics.names;
    let (mut steps, mut later) = (Vec::new(), Vec::new());
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        for reference in names.imports.references(file, index).iter() {
            let step = |action| LoadStep {
                position: 0,
                line: import.line,
                action,
            };
            match (reference.outcome, import.form) {
                (Outcome::Edge(target, EdgeKind::Runtime), Form::Require) => {
                    later.push(step(Action::MayLoad(target)))
                }
                (Outcome::Edge(target, EdgeKind::Runtime), _) => {
                    steps.push(step(Action::Load(target)))
                }
                // A mock takes a module out of the order, before anything else is loaded.
                (Outcome::Implicit(target), _) => steps.insert(0, step(Action::MayLoad(target))),
                _ => {}
            }
        }
    }
    steps.extend(later);
    // A component's script runs when the component is made, not when it is loaded.
    let is_component = names
        .view
        .class(file)
        .dialect
        .is_some_and(|dialect| dialect.is_component());
    if !with_uses || is_component {
        return steps;
    }
    let Some(symbols) = semantics.symbols(file) else {
        return steps;
    };

    for used in symbols
        .uses()
        .iter()
        .filter(|used| !used.marks.intersects(NOT_READ))
    {
        let is_import = match symbols.expression(used.expression) {
            Expression::Name(..) => true,
            Expression::Member(base, _, _) => {
                matches!(semantics.value_of(file, base), Value::Module(_))
            }
            _ => false,
        };
        if is_import
            && let Meaning {
                value: Value::Definition(symbol),
                is_sure: true,
                ..
            } = semantics.resolve(file, used.expression)
            && symbol.file != file
            && symbol.definition(semantics).is_lexical
        {
            let action = Action::Read {
                module: symbol.file,
                name: symbol.name(semantics),
                position: 0,
            };
            steps.push(LoadStep {
                position: used.line,
                line: used.line,
                action,
            });
        }
    }
    steps
}

//! Lists the names that a file wants of local modules, each with what a lookup makes of it.

use rustc_hash::FxHashMap;

use crate::model::facts::{self, Import};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, ExpressionId, Symbols};
use crate::model::view::FileId;
use crate::names::definitions::Definitions;
use crate::names::values::{Evaluator, Meaning, Value};
use crate::names::{Checks, Lookup, ModuleId, Names, Route, Target, declares};
use crate::resolve::{Outcome, Part};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Import,
    /// `module.name`.
    Member,
    /// A name with no import, such as a Go package's own.
    Bare,
}

#[derive(Clone)]
pub struct Want<'a> {
    pub module: ModuleId,
    pub name: &'a str,
    pub form: Form,
    pub line: u32,
    pub last_line: u32,
    pub import: Option<u32>,
    pub lookup: Lookup<'a>,
    /// Resolution could not rule out a submodule of this name.
    pub is_doubted: bool,
    /// Resolution found neither a submodule nor a binding, so `broken_import` looks at it too.
    is_unresolved: Option<bool>,
}

impl Want<'_> {
    /// Whether this is `from package import x` where `x` was a submodule, or can only be meant as one.
    pub fn is_submodule_import(&self, former: &[Target<'_>]) -> bool {
        self.is_unresolved
            .is_some_and(|is_only_dots| match former.first() {
                Some(target) => {
                    matches!(target, Target::Module(module) if module.file != self.module.file)
                }
                None => is_only_dots,
            })
    }
}

pub fn wants<'a>(
    definitions: &Definitions<'a>,
    file: FileId,
    is_asked: impl Fn(&str) -> bool,
) -> Vec<Want<'a>> {
    let names = &definitions.names;
    let checks = names.rules(file).checks(names, file);
    let mut wants = Vec::new();
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        let is_checked = match import.form {
            facts::Form::Declaration | facts::Form::ReExport | facts::Form::Path => {
                checks.imported_names
            }
            facts::Form::Call => checks.members,
            _ => false,
        };
        if is_checked && !import.is_optional {
            add_imported(names, file, (index, import), &is_asked, &mut wants);
        }
    }
    if let Some(symbols) = definitions.symbols(file) {
        let sure = symbols
            .uses()
            .iter()
            .filter(|used| !used.marks.intersects(Marks::WRITTEN | Marks::UNSURE));
        let asked =
            sure.filter(|used| symbols.last_name_of(used.expression).is_some_and(&is_asked));
        // A large file has each expression many times.
        let mut known = FxHashMap::default();
        for used in asked {
            let want = known
                .entry((used.expression, may_be_in_class_body(used)))
                .or_insert_with(|| want_of_use(definitions, file, symbols, used, checks));
            wants.extend(want.clone().map(|want| Want {
                line: used.line,
                last_line: used.line,
                ..want
            }));
        }
    }
    wants
}

fn add_imported<'a>(
    names: &Names<'a>,
    file: FileId,
    (index, import): (u32, &'a Import),
    is_asked: &impl Fn(&str) -> bool,
    wants: &mut Vec<Want<'a>>,
) {
    let is_path = import.specifier.contains("::");
    let selectors = (0..)
        .zip(&import.selectors)
        .filter(|(_, it)| is_path || (it.is_named() && is_asked(&it.name)));
    let mut selectors: Vec<_> = selectors.map(|(at, _)| Some(at)).collect();
    if import.form == facts::Form::Path {
        selectors.push(None);
    }
    if is_path && !import.segments().any(is_asked) {
        return;
    }
    for selector in selectors {
        let routes = names.rules(file).route(names, file, index, selector);
        let ends: Option<Vec<_>> = routes.iter().map(|route| end_of(names, route)).collect();
        // A name that exists under any `cfg` or on any platform exists.
        let rank = |end: &(_, _, Lookup<'_>)| match end.2 {
            Lookup::Found(_) => 0,
            Lookup::Unknown(_) => 1,
            Lookup::Absent => 2,
        };
        let Some((module, name, lookup)) = ends.into_iter().flatten().min_by_key(rank) else {
            continue;
        };
        let references = names.imports.references(file, index);
        let own = references
            .iter()
            .find(|it| matches!(it.part, Part::Name(at, _) if Some(at) == selector));
        wants.push(Want {
            module,
            name,
            form: Form::Import,
            line: import.line,
            last_line: import.last_line,
            import: Some(index),
            lookup,
            is_doubted: own.is_some_and(|it| matches!(it.outcome, Outcome::Gap(_))),
            is_unresolved: own
                .filter(|it| it.outcome == Outcome::Missing)
                .map(|_| import.specifier.chars().all(|it| it == '.')),
        });
    }
}

/// The last name on a route that is looked up in a module. `None` when the route leads through no local module.
fn end_of<'a>(names: &Names<'a>, route: &Route<'a>) -> Option<(ModuleId, &'a str, Lookup<'a>)> {
    let Target::Module(mut module) = route.start else {
        return None;
    };
    let mut path = route.path.iter().peekable();
    loop {
        let name = path.next()?;
        let lookup = names.lookup(module, name);
        match &lookup {
            Lookup::Found(found)
                if path.peek().is_some()
                    && let [Target::Module(inner)] = found.targets[..] =>
            {
                module = inner
            }
            _ => return Some((module, name, lookup)),
        }
    }
}

fn want_of_use<'a>(
    definitions: &Definitions<'a>,
    file: FileId,
    symbols: &'a Symbols,
    used: &Use,
    checks: Checks,
) -> Option<Want<'a>> {
    let names = &definitions.names;
    let (module, name, form, lookup) = match symbols.expression(used.expression) {
        Expression::Member(base, name) if checks.members && is_plain_path(symbols, base) => {
            let Meaning {
                value: Value::Module(module),
                is_sure: true,
                ..
            } = Evaluator::new(definitions).meaning(file, base)
            else {
                return None;
            };
            (
                module,
                symbols.text(name),
                Form::Member,
                names.lookup(module, symbols.text(name)),
            )
        }
        Expression::Name(name, scope) if checks.bare_names => {
            let (module, name) = (ModuleId { file, scope }, symbols.text(name));
            let lookup = names.lookup_inside(module, name);
            // The body of a Python class sees the class's own names.
            let is_in_class_body = checks.has_class_scope && may_be_in_class_body(used);
            if !matches!(lookup, Lookup::Found(_))
                && (names.rules(file).is_built_in(name)
                    || is_in_class_body && has_member(symbols, name))
            {
                return None;
            }
            (module, name, Form::Bare, lookup)
        }
        _ => return None,
    };
    Some(Want {
        module,
        name,
        form,
        line: used.line,
        last_line: used.line,
        import: None,
        lookup,
        is_doubted: false,
        is_unresolved: None,
    })
}

fn may_be_in_class_body(used: &Use) -> bool {
    used.owner.is_some() && !used.marks.contains(Marks::DEFERRED)
}

/// Only a name, or names joined by dots, can stand for a module with certainty.
fn is_plain_path(symbols: &Symbols, expression: ExpressionId) -> bool {
    match symbols.expression(expression) {
        Expression::Member(base, _) => is_plain_path(symbols, base),
        other => matches!(other, Expression::Name(..) | Expression::Path(..)),
    }
}

fn has_member(symbols: &Symbols, name: &str) -> bool {
    declares(symbols, name)
        || symbols
            .fields
            .iter()
            .any(|field| symbols.text(field.name) == name)
}

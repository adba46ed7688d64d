//! Lists the names that a file asks of local modules, each with what a lookup makes of it.

use rustc_hash::FxHashMap;

use crate::languages::checker::{Bar, User};
use crate::languages::support;
use crate::model::facts::Timing;
use crate::model::facts::{self, Import};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, ExpressionId, Symbols};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::semantic::Semantics;
use crate::semantic::Value;
use crate::semantic::{Lookup, ModuleId, Names, Route, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Import,
    /// `module.name`.
    Member,
}

#[derive(Clone)]
pub struct Request<'a> {
    pub module: ModuleId,
    pub name: &'a str,
    pub form: Form,
    pub line: u32,
    pub last_line: u32,
    pub import: Option<u32>,
    pub lookup: Lookup,
    /// Why the name is absent for this user, though the module has it.
    pub bar: Option<Bar>,
    /// Resolution could not rule out a submodule of this name, or that another module is meant.
    pub is_doubted: bool,
    /// Resolution found neither a submodule nor a binding, so `broken_import` looks at it too.
    is_unresolved: Option<bool>,
}

impl Request<'_> {
    /// Whether this is `from package import x` where `x` was a submodule, or can only be meant as one.
    pub fn is_submodule_import(&self, former: &[Target]) -> bool {
        self.is_unresolved
            .is_some_and(|is_only_dots| match former.first() {
                Some(target) => {
                    matches!(target, Target::Module(module) if module.file != self.module.file)
                }
                None => is_only_dots,
            })
    }
}

pub fn requests<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    is_asked: impl Fn(&str) -> bool,
) -> Vec<Request<'a>> {
    let names = &semantics.names;
    let checks = names.rules(file).checks(names, file);
    let mut requests = Vec::new();
    for (index, import) in (0..).zip(names.facts.imports(file)) {
        let is_checked = match import.form {
            facts::Form::Declaration | facts::Form::ReExport | facts::Form::Path => {
                checks.imported_names
            }
            facts::Form::Call => checks.members,
            facts::Form::Require => checks.imported_names,
            _ => false,
        };
        if is_checked && !import.is_optional {
            add_imported(names, file, (index, import), &is_asked, &mut requests);
        }
    }
    let Some((symbols, language)) = semantics
        .symbols(file)
        .zip(names.view.class(file).language())
    else {
        return requests;
    };
    let apply_bar = |request: &mut Request<'a>, marks: Marks| {
        if let Lookup::Found(found) = &request.lookup {
            let user = User {
                semantics,
                file,
                symbols,
                line: request.line,
                marks,
                is_imported: true,
            };
            request.bar = support(language)
                .checker
                .bar(user, request.module.file, request.name, &found.targets)
                .filter(|_| request.module != file.into());
        }
        if request.bar.is_some() {
            request.lookup = Lookup::Absent;
        }
    };
    for request in &mut requests {
        let import = request
            .import
            .map(|it| &names.facts.imports(file)[it as usize]);
        apply_bar(
            request,
            if import.is_some_and(|it| it.timing == Timing::Never) {
                Marks::ERASED
            } else {
                Marks::empty()
            },
        );
    }
    let sure = symbols
        .uses()
        .iter()
        .filter(|used| checks.bare_names && !used.marks.intersects(Marks::WRITTEN | Marks::UNSURE));
    // A large file has each expression many times.
    let mut known = FxHashMap::default();
    for used in sure.filter(|used| symbols.last_name_of(used.expression).is_some_and(&is_asked)) {
        let request = known
            .entry(used.expression)
            .or_insert_with(|| request_of_use(semantics, file, symbols, used));
        if let Some(mut request) = request.clone() {
            // Where no checker holds code to a module's members, only the loss of one is sure.
            (request.line, request.last_line, request.is_doubted) =
                (used.line, used.line, !checks.members);
            apply_bar(&mut request, used.marks);
            requests.push(request);
        }
    }
    requests
}

fn add_imported<'a>(
    names: &Names<'a>,
    file: FileId,
    (index, import): (u32, &'a Import),
    is_asked: &impl Fn(&str) -> bool,
    requests: &mut Vec<Request<'a>>,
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
        let rank = |end: &(_, _, Lookup)| match end.2 {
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
        requests.push(Request {
            module,
            name,
            form: Form::Import,
            line: import.line,
            last_line: import.last_line,
            import: Some(index),
            lookup,
            bar: None,
            is_doubted: own
                .is_some_and(|it| matches!(it.outcome, Outcome::Gap(_) | Outcome::Undeclared(_)))
                || (is_path && import.is_conditional),
            is_unresolved: own
                .filter(|it| it.outcome == Outcome::Missing)
                .map(|_| import.specifier.chars().all(|it| it == '.')),
        });
    }
}

/// The last name on a route that is looked up in a module. `None` when the route leads through no local module.
fn end_of<'a>(names: &Names<'a>, route: &Route<'a>) -> Option<(ModuleId, &'a str, Lookup)> {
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

fn request_of_use<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    symbols: &'a Symbols,
    used: &Use,
) -> Option<Request<'a>> {
    let Expression::Member(base, name, _) = symbols.expression(used.expression) else {
        return None;
    };
    let meaning = is_plain_path(symbols, base).then(|| semantics.resolve(file, base))?;
    let (Value::Module(module), true, name) = (meaning.value, meaning.is_sure, symbols.text(name))
    else {
        return None;
    };
    let (line, lookup) = (used.line, semantics.names.lookup(module, name));
    Some(Request {
        module,
        name,
        form: Form::Member,
        line,
        last_line: line,
        import: None,
        lookup,
        bar: None,
        is_doubted: false,
        is_unresolved: None,
    })
}

/// Only a name, or names joined by dots, can stand for a module with certainty.
fn is_plain_path(symbols: &Symbols, expression: ExpressionId) -> bool {
    match symbols.expression(expression) {
        Expression::Member(base, _, _) => is_plain_path(symbols, base),
        other => matches!(other, Expression::Name(..) | Expression::Path(..)),
    }
}

//! Whether a bare Python name that nothing binds can be there all the same, as a built-in or a global that other code sets.

use super::names::{has_computed_setattr, package_folder};
use super::plain::{is_foreign, unmangled};
use crate::base::path;
use crate::languages::checker::{Absence, User, assigned_objects, is_among};
use crate::model::index::scopes::Reference;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, ExpressionId, Kind, Symbols};
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::semantic::{Symbol, Value};

const HOLDERS_OF_BUILT_INS: &str = "builtins __builtins__ __builtin__ six.moves.builtins";
/// Each sets an attribute of its first argument.
const SETTERS: &str = "setattr unittest.mock.patch.object mock.patch.object";
const RUNNERS_OF_CODE: &str =
    "execfile six.exec_ runpy.run_path importlib.util.spec_from_file_location";
/// The arguments of `Literal`, and the later ones of `Annotated`, are values.
const FORMS_OF_VALUES: &str =
    "typing typing.Annotated typing.Literal typing_extensions.Annotated typing_extensions.Literal";
/// The names that a tool gives the script or the settings file that it runs.
const FROM_RUNNERS: &str =
    "c get_config tags spark sc sqlContext dbutils displayHTML profile env Import Export snakemake";

pub fn absence(user: User<'_, '_>, name: &str) -> Absence {
    let (place, is_quoted) = (user.path(), user.marks.contains(Marks::QUOTED));
    // The code in a manual often leaves out what its reader is to supply.
    let is_excerpt = path::has_folder(place, &["doc", "docs", "docs_src"]);
    if is_bound_mangled(user, name)
        || (is_quoted && is_beside_form_of_values(user))
        || (name == "_"
            && user
                .mentioning("install")
                .into_iter()
                .any(|(file, _)| imports_gettext(user, file)))
        || user
            .mentioning(name)
            .into_iter()
            .any(|other| installs(user, other, name))
    {
        Absence::Supplied
    } else if is_quoted || is_excerpt || calls_injector(user) {
        Absence::Likely
    } else if !user.is_imported
        && (is_among(FROM_RUNNERS, name) || (!is_test(place) && is_run_by_name(user)))
    {
        Absence::Open
    } else {
        Absence::Closed
    }
}

fn is_bound_mangled(user: User<'_, '_>, name: &str) -> bool {
    let symbols = user.symbols;
    let mut around = symbols
        .definitions
        .iter()
        .filter(|own| own.kind == Kind::Class && (own.line..=own.last_line).contains(&user.line));
    around.any(|class| {
        symbols
            .bindings
            .iter()
            .any(|binding| unmangled(&binding.name, symbols.text(class.name)) == Some(name))
    })
}

fn is_beside_form_of_values(user: User<'_, '_>) -> bool {
    let is_form = |reference: &Reference| {
        let form = user
            .semantics
            .foreign_name_in(user.file.into(), user.symbols.name_of(reference));
        form.is_some_and(|form| is_among(FORMS_OF_VALUES, &form))
    };
    user.symbols
        .references
        .iter()
        .filter(|reference| reference.at.line == user.line)
        .any(is_form)
}

fn imports_gettext(user: User<'_, '_>, file: FileId) -> bool {
    user.semantics
        .names
        .facts
        .imports(file)
        .iter()
        .any(|import| import.specifier == "gettext")
}

/// Whether a file goes to the entries of some table, and does not only walk it or pass it on.
fn opens_table(symbols: &Symbols, is_table: impl Fn(ExpressionId) -> bool) -> bool {
    symbols
        .expressions
        .iter()
        .any(|expression| match *expression {
            Expression::Member(table, method, _) => {
                is_among("update setdefault", symbols.text(method)) && is_table(table)
            }
            Expression::Index(table) => is_table(table),
            _ => false,
        })
}

/// Whether a file puts a name among the built-ins, or into the user's module.
fn installs(user: User<'_, '_>, (file, symbols): (FileId, &Symbols), name: &str) -> bool {
    let (semantics, place) = (user.semantics, user.path());
    let is_built_ins = |object| {
        semantics
            .foreign_name(file, object)
            .is_some_and(|holder| is_among(HOLDERS_OF_BUILT_INS, &holder))
    };
    let is_holder = |object| {
        semantics.value_of(file, object) == Value::Module(user.file.into()) || is_built_ins(object)
    };
    let is_given_built_ins = |used: &Use| {
        used.call
            .as_ref()
            .and_then(|call| call.objects.first())
            .is_some_and(|first| is_built_ins(*first))
    };
    let is_table = |table: ExpressionId| match symbols.expression(table) {
        Expression::Member(object, member, _) => {
            symbols.text(member) == "__dict__" && is_built_ins(object)
        }
        Expression::Call(callee) => {
            is_foreign(semantics, file, callee, "vars")
                && symbols
                    .uses()
                    .iter()
                    .any(|used| used.expression == callee && is_given_built_ins(used))
        }
        _ => is_built_ins(table),
    };
    // A method that leads nowhere, as a fixture's does, may set what it is given.
    let sets = |used: &Use| {
        is_given_built_ins(used)
            && (is_foreign(semantics, file, used.expression, SETTERS)
                || semantics.foreign_name(file, used.expression).is_none())
    };
    let module = path::file_name(package_folder(place).unwrap_or(path::without_extension(place)));
    assigned_objects(symbols, name).any(is_holder)
        || (symbols.strings().any(|(_, text)| text == name)
            && (opens_table(symbols, is_table)
                || symbols.uses().iter().any(sets)
                || imports_gettext(user, file)
                || has_computed_setattr(&semantics.names, file, module)))
}

/// Whether a file calls a function that writes to the globals of its caller.
fn calls_injector(user: User<'_, '_>) -> bool {
    let semantics = user.semantics;
    let injects = |function: Symbol| {
        let symbols = function.symbols(semantics);
        let is_table = |table: ExpressionId| matches!(symbols.expression(table), Expression::Member(_, member, _) if symbols.text(member) == "f_globals");
        symbols
            .uses()
            .iter()
            .any(|used| used.owner == Some(function.id) && is_table(used.expression))
            && opens_table(symbols, is_table)
    };
    let mut calls = user
        .symbols
        .uses()
        .iter()
        .filter(|used| used.call.is_some());
    !user.mentioning("f_globals").is_empty()
        && calls.any(|call| {
            semantics
                .value_of(user.file, call.expression)
                .definition()
                .is_some_and(injects)
        })
}

/// Whether a file that runs other code has the user's name in a string.
fn is_run_by_name(user: User<'_, '_>) -> bool {
    let (semantics, own) = (user.semantics, path::file_name(user.path()));
    let runs_code = |file, used: &Use| {
        is_foreign(semantics, file, used.expression, RUNNERS_OF_CODE)
            || semantics.symbols(file).is_some_and(|symbols| {
                symbols.expression(used.expression) == Expression::Reflective
            })
    };
    // A project's own wrapper counts too.
    let is_wrapper = |function: Symbol| {
        function
            .symbols(semantics)
            .uses()
            .iter()
            .any(|used| used.owner == Some(function.id) && runs_code(function.file, used))
    };
    user.mentioning(own).into_iter().any(|(file, symbols)| {
        let mut calls = symbols.uses().iter().filter(|used| used.call.is_some());
        symbols
            .strings()
            .any(|(_, text)| path::file_name(text) == own)
            && calls.any(|call| {
                runs_code(file, call)
                    || semantics
                        .value_of(file, call.expression)
                        .definition()
                        .is_some_and(is_wrapper)
            })
    })
}

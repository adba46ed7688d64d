//! Literals and elements that lack something required, and counts of results and of type arguments.

use rustc_hash::FxHashSet;

use crate::base::text::unraw;
use crate::base::text::{counted, listed};
use crate::model::index::uses::Marks;
use crate::rules::receivers::is_overridden;

use crate::languages::checker::Absence;
use crate::languages::checker::assigned_objects;
use crate::model::code::RuleCode;
use crate::model::index::Kind;
use crate::model::index::types::{Application, Form, Modifiers};
use crate::model::language::is_declaration;
use crate::rules::examination::{Examined, Fault};
use crate::rules::missing_member::type_name;
use crate::semantic::Symbol;
use crate::semantic::Value;

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    for (application, subject) in file.applications() {
        let (symbols, definition) = file.semantics.definition(subject);
        let (given, name) = (
            application.positional as usize,
            symbols.text(definition.name),
        );
        let is_certain = !definition.is_repeated && !definition.modifiers.contains(Modifiers::OPEN);
        let is_called = || {
            file.references.get(application.subject).value == Value::Instance(subject)
                || definition.kind.is_function()
        };
        let results = definition.results.as_ref().map(Vec::len).filter(|count| {
            is_certain
                && definition.signature.is_some()
                && *count != given
                && !(application.has_spread && *count > given)
                && is_called()
        });
        let fields = symbols.fields_of(subject.id).len();
        let (least, most) = definition.type_parameters;
        let (message, help) = match application.form {
            Form::Literal | Form::Element
                if !application.has_spread
                    && given == 0
                    && !file.references.is_partial(application.subject) =>
            {
                faults.extend(lacking(file, application, subject));
                continue;
            }
            Form::Literal | Form::SparseLiteral
                if is_certain
                    && definition.modifiers.contains(Modifiers::RECORD)
                    && !application.has_spread
                    && given > 0
                    && given != fields =>
            {
                // A struct may have several blank fields.
                if symbols.field(subject.id, "_").is_some() {
                    continue;
                }
                (
                    format!(
                        "`{name}` has {}, but is written with {given}",
                        counted(fields, "field")
                    ),
                    "give one value for each field".to_owned(),
                )
            }
            Form::Callback { results: own }
                if is_certain
                    && let Some(wanted) = definition
                        .results
                        .as_ref()
                        .map(|results| (definition.parameters().len(), results.len()))
                    && wanted != (given, own as usize)
                    && is_called() =>
            {
                (
                    format!(
                        "this function has {} and {}, where one with {} and {} is expected",
                        counted(given, "parameter"),
                        counted(own as usize, "result"),
                        wanted.0,
                        wanted.1
                    ),
                    "give it the parameters and results of the type that it is passed as"
                        .to_owned(),
                )
            }
            Form::Results
                if let Some(count) = results
                    && !is_overridden(file.semantics, subject) =>
            {
                (
                    format!(
                        "`{name}` gives {}, where {given} {} taken",
                        counted(count, "result"),
                        if given == 1 { "is" } else { "are" }
                    ),
                    format!(
                        "take {}, or change what `{name}` returns",
                        counted(count, "result")
                    ),
                )
            }
            Form::Return if let Some(count) = results => (
                format!(
                    "`{name}` must return {}, but returns {given} here",
                    counted(count, "value")
                ),
                "return one value for each result".to_owned(),
            ),
            Form::TypeArguments
                if is_certain
                    && definition.kind.is_type()
                    && !(least..=most).contains(&application.positional)
                    && is_typed(file, subject) =>
            {
                let wanted = if application.positional < least {
                    least
                } else {
                    most
                };
                (
                    format!(
                        "`{name}` takes {}, but is given {given}",
                        counted(wanted as usize, "type argument")
                    ),
                    "give what it takes, or give its parameters defaults".to_owned(),
                )
            }
            _ => continue,
        };
        faults.push(Fault {
            cause: Some(subject),
            ..Fault::plain(
                RuleCode::CallMismatch,
                application.line,
                name,
                message,
                help,
            )
        });
    }
}

fn is_typed(file: &Examined<'_, '_>, subject: Symbol) -> bool {
    let names = &file.semantics.names;
    // An interface in a declaration file may only add to one of a library.
    names.rules(subject.file).checks(names, subject.file).calls
        && !is_declaration(names.view.path(subject.file))
}

fn lacking<'f>(
    file: &'f Examined<'_, '_>,
    literal: &Application,
    subject: Symbol,
) -> Option<Fault<'f>> {
    let semantics = file.semantics;
    let definition = subject.definition(semantics);
    if !definition.modifiers.contains(Modifiers::RECORD)
        || definition.kind == Kind::Constant
        || definition.is_repeated
    {
        return None;
    }
    let mut given: FxHashSet<_> = literal
        .named
        .iter()
        .map(|(name, _)| unraw(file.symbols.text(*name)))
        .collect();
    let members = file
        .checker
        .expected_keys(semantics, subject, literal.form)
        .into_iter()
        .filter(|member| given.insert(unraw(member.name)));
    let missing: Vec<_> = members
        .filter(|it| !it.modifiers.contains(Modifiers::OPTIONAL))
        .map(|it| it.name)
        .collect();
    let (first, name) = (*missing.first()?, type_name(semantics, subject));
    let (quoted, what) = (
        Vec::from_iter(missing.iter().map(|it| format!("`{it}`"))),
        if literal.form == Form::Element {
            "element"
        } else {
            "literal"
        },
    );
    let message = format!(
        "this {what} lacks {}, which {name} requires",
        listed(&quoted, 5)
    );
    let fault = Fault::plain(
        RuleCode::CallMismatch,
        literal.line,
        first,
        message,
        format!("add `{first}` where it is lacking, or make it optional"),
    );
    let has_defaults = move || {
        semantics.symbols(subject.file).is_some_and(|home| {
            assigned_objects(home, "defaultProps").next().is_some()
                || home
                    .fields
                    .iter()
                    .any(|field| home.text(field.name) == "defaultProps")
        })
    };
    let (is_element, line) = (literal.form == Form::Element, literal.line);
    let absence = move || {
        if is_element && has_defaults() {
            Absence::Supplied
        } else {
            file.checker
                .strength_of_types(file.user(line, Marks::empty()))
        }
    };
    Some(Fault {
        cause: Some(subject),
        absence: Box::new(absence),
        ..fault
    })
}

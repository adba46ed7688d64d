//! A use of a method, field, variant, key or prop that its type does not have.

mod keys;
mod reach;
pub mod untyped;

pub use self::untyped::find as find_untyped;

use super::Rule;
use super::examination::{CHECK, Description, Examined, Fault, Views, has_new_maker};
use crate::base::named::nearest;
use crate::base::path;
use crate::change::definitions::{Certainty, Subject};
use crate::languages::checker::Absence;
use crate::model::index::types::Access;
use crate::model::index::uses::Use;
use crate::semantic::Value;

use crate::languages::checker::User;

use crate::model::code::RuleCode;
use crate::model::index::types::{Form, Modifiers};
use crate::model::index::uses::{Failures, Marks};
use crate::model::index::{Expression, Kind};
use crate::rules::successor;
use crate::semantic::{Semantics, Symbol};

pub static RULE: Rule = Rule {
    summary: "Code uses a method, field, variant, key or prop that its type does not have.",
    example: "# till.py renames the method `open` to `unlock`, and shop.py still has\nTill().open()",
    cure: "use a member that the type has, or add this one to it",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let symbols = file.symbols;
    if !file.checks.bare_names {
        return;
    }
    for used in file
        .uses()
        .filter(|it| !it.marks.contains(Marks::MAY_BE_SUPPLIED))
    {
        let meaning = file.references.get(used.expression);
        let name = symbols.last_name_of(used.expression);
        let lacking = meaning
            .lacking
            .filter(|_| meaning.is_sure)
            .or_else(|| lacking_base(file, used))
            .or_else(|| {
                meaning
                    .field_of
                    .filter(|it| is_only_assigned(file, *it, name.unwrap_or("")))
            });
        if let (Some(holder), Some(name)) = (lacking, name)
            && !(used.marks.contains(Marks::WRITTEN)
                && file
                    .checker
                    .lets_assignment_add(file.user(used.line, used.marks)))
            && !name.starts_with('#')
        {
            faults.extend(missing(
                file,
                file.user(used.line, used.marks),
                holder,
                name,
                Some(used),
            ));
        }
    }
    keys::find(file, faults);
    reach::find(file, faults);
    imported_variants(file, faults);
    model_keywords(file, faults);
    for (application, holder) in file.applications() {
        let is_element = application.form == Form::Element;
        if !matches!(
            application.form,
            Form::Literal | Form::SparseLiteral | Form::Element
        ) || (is_element && application.has_spread)
        {
            continue;
        }
        let (semantics, lineage) = (file.semantics, file.semantics.lineage(holder));
        let is_record = holder.modifiers(semantics).contains(Modifiers::RECORD)
            && holder.kind(semantics) != Kind::Constant;
        if !is_record {
            continue;
        }
        for (name, line) in application
            .named
            .iter()
            .map(|(name, at)| (symbols.text(*name), at.line))
        {
            if !file
                .checker
                .takes_key(semantics, &lineage, application.form, name)
            {
                faults.extend(missing(
                    file,
                    file.user(line, Marks::empty()),
                    holder,
                    name,
                    None,
                ));
            }
        }
    }
}

/// The one base of a class, where `super` is asked for a member that it does not have.
fn lacking_base(file: &Examined<'_, '_>, used: &Use) -> Option<Symbol> {
    let Expression::Member(object, name, Access::Any) = file.symbols.expression(used.expression)
    else {
        return None;
    };
    let Value::Super(class) = file.references.get(object).value else {
        return None;
    };
    let [base] = class.definition(file.semantics).bases[..] else {
        return None;
    };
    let base = file
        .semantics
        .resolve(class.file, base)
        .certain_symbol()
        .filter(|base| base.kind(file.semantics) == Kind::Class)?;
    (!file
        .semantics
        .lineage(base)
        .declares(file.semantics, file.symbols.text(name)))
    .then_some(base)
}

/// Whether a typed class assigns a field that neither it nor a base declares.
fn is_only_assigned(user: &Examined<'_, '_>, class: Symbol, name: &str) -> bool {
    let semantics = user.semantics;
    let is_undeclared = |holder: Symbol| {
        let field = holder.symbols(semantics).field(holder.id, name);
        field.is_some_and(|it| it.modifiers.contains(Modifiers::UNDECLARED))
    };
    let members = || {
        semantics
            .lineage(class)
            .types
            .into_iter()
            .flat_map(|it| it.members(semantics))
    };
    class.file == user.file
        && user.checks.calls
        && is_undeclared(class)
        && class.kind(semantics) == Kind::Class
        && members().all(|it| it.name != name || it.modifiers.contains(Modifiers::UNDECLARED))
}

/// The keywords of a class that takes only its fields.
fn model_keywords<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let semantics = file.semantics;
    for used in file.uses() {
        let meaning = file.references.get(used.expression);
        let arguments = used.call.as_ref().and_then(|it| it.arguments.as_ref());
        let (Some(arguments), Some(model)) = (arguments, meaning.value.definition()) else {
            continue;
        };
        if arguments.keywords.is_empty() || !meaning.is_sure || model.kind(semantics) != Kind::Class
        {
            continue;
        }
        let lineage = semantics.lineage(model);
        if !file.checker.takes_only_fields(semantics, &lineage) {
            continue;
        }
        for name in arguments.keywords.iter().map(|it| file.symbols.text(*it)) {
            if !lineage.declares(semantics, name) {
                faults.extend(missing(
                    file,
                    file.user(used.line, used.marks),
                    model,
                    name,
                    None,
                ));
            }
        }
    }
}

/// Rust's `use Coin::Penny`.
fn imported_variants<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let (semantics, names) = (file.semantics, &file.semantics.names);
    for (index, import) in (0..).zip(names.facts.imports(file.file)) {
        let mut segments = import.specifier.rsplit("::");
        let (Some(name), Some(_parent), [selector]) =
            (segments.next(), segments.next(), &import.selectors[..])
        else {
            continue;
        };
        if !selector.is_named() {
            continue;
        }
        let [route] = &names
            .rules(file.file)
            .route(names, file.file, index, Some(0))[..]
        else {
            continue;
        };
        let end = semantics.follow(route);
        if let Some(holder) = end
            .lacking
            .filter(|_| end.is_sure && route.path.last() == Some(&name))
        {
            faults.extend(missing(
                file,
                file.user(import.line, Marks::empty()),
                holder,
                name,
                None,
            ));
        }
    }
}

fn missing<'f>(
    file: &'f Examined<'_, '_>,
    user: User<'f, '_>,
    holder: Symbol,
    name: &'f str,
    used: Option<&Use>,
) -> Option<Fault<'f>> {
    let (semantics, lineage) = (file.semantics, file.semantics.lineage(holder));
    let is_damaged = |it: &Symbol| {
        file.state
            .facts
            .module(it.file)
            .is_some_and(|it| it.fault.is_some())
    };
    if !lineage.is_whole || lineage.types.iter().any(is_damaged) {
        return None;
    }
    let (line, marks, expression) = (
        user.line,
        user.marks,
        used.map(|used| file.symbols.expression(used.expression)),
    );
    let trust = Some(used.map_or(Absence::Closed, |used| file.trust_in_receiver(used)))
        .filter(|trust| *trust > Absence::Supplied)?;
    Some(Fault {
        code: RuleCode::MissingMember,
        line,
        last_line: line,
        name,
        detail: holder.name(semantics).into(),
        failure: Failures::MEMBER,
        cause: Some(holder),
        absence: Box::new(move || {
            file.checker
                .member(file.user(line, marks), &lineage, name, expression)
                .min(trust)
        }),
        describe: Box::new(move |views| Some(describe(views, holder, name))),
    })
}

fn describe(views: &Views<'_, '_>, holder: Symbol, name: &str) -> Description {
    let (change, subject, lineage) = (
        views.change,
        type_name(views.after, holder),
        views.after.lineage(holder),
    );
    let is_own = |subject: Subject| match subject {
        Subject::Definition(member) => member
            .holder(views.after)
            .is_some_and(|own| lineage.types.contains(&own)),
        Subject::FieldOf(own) => lineage.types.contains(&own),
        Subject::ParameterOf(_) => false,
    };
    let rename = change
        .succession()
        .renames_of(name)
        .iter()
        .find(|rename| is_own(rename.subject));
    let former_types = change
        .former(holder)
        .map(|former| views.before.lineage(former).types)
        .unwrap_or_default();
    let declarer = former_types
        .iter()
        .find(|former| former.declares(views.before, name));
    // What only wrapped the member of a base from another package leaves that one behind.
    let was_wrapper = !lineage.foreign.is_empty()
        && declarer.is_some_and(|former| former.symbols(views.before).asks_base_for(name));
    let is_lost = rename.is_some() || (declarer.is_some() && !was_wrapper);
    if let Some(rename) = rename.filter(|rename| rename.certainty == Certainty::Sure) {
        let message = format!(
            "`{name}` of {subject} was renamed to `{}`, but is still used",
            rename.new
        );
        // One that calls its base's member of the old name shows that the base has it.
        return Description {
            is_lost,
            is_renamed: !rename
                .subject
                .symbol()
                .symbols(views.after)
                .asks_base_for(name),
            cause: Some(successor::place(change, rename)),
            ..Description::new(message, successor::help(rename))
        };
    }
    let message = if is_lost {
        format!("`{name}` was removed from {subject}, but is still used")
    } else {
        format!("{subject} has no `{name}`")
    };
    let others = || {
        lineage
            .members(views.after)
            .into_iter()
            .map(|member| member.name)
            .filter(|other| *other != name)
    };
    let guess = || Some(format!("did you mean `{}`?", nearest(name, others())?));
    let help = if is_lost {
        rename.map(successor::help)
    } else {
        guess()
    };
    Description {
        is_lost,
        may_be_made: is_lost && lineage.types.iter().any(|own| has_new_maker(views, *own)),
        ..Description::new(
            message,
            help.unwrap_or_else(|| {
                format!(
                    "{} `{name}` to {subject}, or stop using it",
                    if is_lost { "restore" } else { "add" }
                )
            }),
        )
    }
}

pub fn type_name(semantics: &Semantics<'_>, subject: Symbol) -> String {
    match subject.name(semantics) {
        "{…}" => "the type that is expected here".into(),
        "default" => "the default export".into(),
        "{props}" => format!(
            "the component {}",
            path::file_name(semantics.names.view.path(subject.file))
        ),
        name => format!("`{name}`"),
    }
}

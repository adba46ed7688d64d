//! A type that lacks what its interface, trait or abstract base requires, or a `match` that lacks a variant.

mod overrides;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use super::examination::{CHECK, Examined, Fault};
use super::examination::{Description, Views};
use super::missing_member::type_name;
use crate::base::text::counted;
use crate::change::Change;
use crate::languages::checker::Refusal;
use crate::model::index::uses::Use;

use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::types::{Application, Form, Modifiers};
use crate::model::index::uses::{Failures, Marks};
use crate::model::index::{Definition, Expression, Kind};
use crate::semantic::Member;
use crate::semantic::Symbol;
use crate::semantic::Value;

pub static RULE: Rule = Rule {
    summary: "A type lacks a member that its interface, trait or abstract base requires, or a `match` lacks a variant.",
    example: "// the interface Drawer gains `shut(): void`, and there is still\nclass Till implements Drawer { count() { return 0; } }",
    cure: "add what is missing, or make it optional or give it a default",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    let semantics = file.semantics;
    for (application, subject) in file.applications() {
        let owner = application.owner.map(|id| Symbol {
            file: file.file,
            id,
        });
        match application.form {
            Form::Derivable => faults.extend(derived_too(file, application, subject)),
            Form::Match => arms(file, application, subject, faults),
            Form::Implementation if subject.kind(semantics) == Kind::Interface => {
                implementation(file, application, subject, faults)
            }
            Form::Implements
                if let Some(class) =
                    owner.filter(|_| !file.references.is_partial(application.subject)) =>
            {
                interface(file, application.line, class, subject, faults)
            }
            Form::Conversion(value)
                if subject.modifiers(semantics).contains(Modifiers::ABSTRACT) =>
            {
                let meaning = file.references.get(value);
                if let (Value::Instance(own), true, false) = (
                    meaning.value,
                    meaning.is_sure,
                    file.references.is_partial(application.subject),
                ) {
                    interface(file, application.line, own, subject, faults);
                    faults.extend(needs_pointer(file, application, own, subject));
                }
            }
            _ => {}
        }
    }
    if !file.checks.calls {
        return;
    }
    let is_made = |used: &&Use| {
        used.call.is_some()
            && !file.names_own_class(used.expression)
            && !matches!(
                file.symbols.expression(used.expression),
                Expression::Local(_)
            )
    };
    let mut unmet_by_class = FxHashMap::default();
    for used in file.uses().filter(is_made) {
        let meaning = file.references.get(used.expression);
        if let (Value::Definition(class), true) = (
            meaning.value,
            meaning.is_sure && meaning.names == meaning.value.definition(),
        ) {
            let lacking = unmet_by_class
                .entry(class)
                .or_insert_with(|| left_abstract(file, Refusal::AsItIsCalled, class));
            faults.extend(
                lacking
                    .iter()
                    .map(|member| abstract_fault(file, used.line, class, member)),
            );
        }
    }
    for (id, class) in (0..)
        .zip(&file.symbols.definitions)
        .filter(|(_, it)| it.kind == Kind::Class && !it.bases.is_empty())
    {
        overrides::find(
            file,
            change,
            Symbol {
                file: file.file,
                id,
            },
            faults,
        );
        marked_overrides(
            file,
            Symbol {
                file: file.file,
                id,
            },
            faults,
        );
        if !class.modifiers.contains(Modifiers::ABSTRACT) {
            let own = Symbol {
                file: file.file,
                id,
            };
            let lacking = left_abstract(file, Refusal::AsItIsDeclared, own);
            faults.extend(
                lacking
                    .iter()
                    .map(|member| abstract_fault(file, class.line, own, member)),
            );
        }
    }
}

fn unmet<'f>(
    line: u32,
    name: &'f str,
    contract: Symbol,
    message: String,
    help: String,
) -> Fault<'f> {
    Fault {
        cause: Some(contract),
        failure: Failures::CALL,
        ..Fault::plain(RuleCode::UnmetContract, line, name, message, help)
    }
}

/// A member that a type must have and does not seem to. Its language says whether something may supply it.
fn lacks<'f>(
    file: &'f Examined<'_, '_>,
    line: u32,
    own: Symbol,
    required: Member<'f>,
) -> Fault<'f> {
    let (semantics, name) = (file.semantics, required.name);
    let (subject, contract) = (
        type_name(semantics, own),
        type_name(semantics, required.holder),
    );
    let fault = unmet(
        line,
        name,
        required.holder,
        format!("{subject} lacks `{name}`, which {contract} requires"),
        format!("add `{name}` to {subject}"),
    );
    let absence = move || match file.checker.member(
        file.user(line, Marks::empty()),
        &semantics.lineage(own),
        name,
        None,
    ) {
        Absence::Closed => Absence::Closed,
        _ => Absence::Supplied,
    };
    Fault {
        absence: Box::new(absence),
        ..fault
    }
}

fn interface<'f>(
    file: &'f Examined<'_, '_>,
    line: u32,
    own: Symbol,
    contract: Symbol,
    faults: &mut Vec<Fault<'f>>,
) {
    let semantics = file.semantics;
    let (has, needs) = (semantics.lineage(own), semantics.lineage(contract));
    if own == contract
        || !has.is_whole
        || needs.is_partial
        || contract.definition(semantics).is_repeated
    {
        return;
    }
    let mut seen = FxHashSet::default();
    for member in needs
        .types
        .iter()
        .flat_map(|it| it.members(semantics))
        .filter(|it| seen.insert(it.name))
    {
        let is_required = !member
            .modifiers
            .intersects(Modifiers::OPTIONAL | Modifiers::STATIC)
            && member.name != semantics.names.rules(own.file).constructor();
        if is_required && !has.declares(semantics, member.name) {
            faults.push(lacks(file, line, own, member));
        } else if let Some(base) = member.definition {
            let method = semantics.member(Value::Instance(own), member.name);
            faults.extend(
                method
                    .names
                    .filter(|_| method.is_sure)
                    .and_then(|method| overrides::misfit(file, line, method, base)),
            );
        }
    }
}

fn needs_pointer<'f>(
    file: &'f Examined<'_, '_>,
    conversion: &Application,
    own: Symbol,
    contract: Symbol,
) -> Option<Fault<'f>> {
    let semantics = file.semantics;
    let is_of_pointer = |required: &&Member<'_>| {
        let method = own.member(semantics, required.name);
        method.is_some_and(|method| method.modifiers.contains(Modifiers::OF_POINTER))
            && semantics
                .member(Value::Instance(own), required.name)
                .is_sure
    };
    let required = conversion
        .is_by_value
        .then(|| semantics.lineage(contract).members(semantics))?;
    let name = required.iter().find(is_of_pointer)?.name;
    let message = format!(
        "only a pointer to {} has `{name}`, which {} requires",
        type_name(semantics, own),
        type_name(semantics, contract)
    );
    Some(unmet(
        conversion.line,
        name,
        own,
        message,
        "write `&` before the value".into(),
    ))
}

fn left_abstract<'a>(file: &Examined<'_, 'a>, moment: Refusal, class: Symbol) -> Vec<Member<'a>> {
    let semantics = file.semantics;
    if class.kind(semantics) != Kind::Class || class.definition(semantics).bases.is_empty() {
        return Vec::new();
    }
    let lineage = semantics.lineage(class);
    let (mut required, given): (Vec<_>, Vec<_>) = lineage
        .members(semantics)
        .into_iter()
        .partition(|member| member.modifiers.contains(Modifiers::ABSTRACT));
    if !lineage.is_whole
        || required.is_empty()
        || file.checker.refusal_of_abstract(semantics, &lineage) != moment
    {
        return Vec::new();
    }
    required.retain(|wanted| {
        let meets = |own: &Member<'_>| {
            own.name == wanted.name && !(own.holder == wanted.holder && own.definition.is_none())
        };
        !wanted.modifiers.contains(Modifiers::OPTIONAL) && !given.iter().any(meets)
    });
    required
}

fn abstract_fault<'f>(
    file: &Examined<'_, '_>,
    line: u32,
    class: Symbol,
    required: &Member<'f>,
) -> Fault<'f> {
    let (subject, contract) = (
        type_name(file.semantics, class),
        type_name(file.semantics, required.holder),
    );
    let message = format!(
        "{subject} lacks `{}`, which {contract} leaves abstract",
        required.name
    );
    unmet(
        line,
        required.name,
        required.holder,
        message,
        format!("add `{}` to {subject}", required.name),
    )
}

fn marked_overrides<'f>(file: &'f Examined<'_, '_>, class: Symbol, faults: &mut Vec<Fault<'f>>) {
    let semantics = file.semantics;
    for member in class
        .members(semantics)
        .into_iter()
        .filter(|it| it.modifiers.contains(Modifiers::OVERRIDE))
    {
        let lineage = semantics.lineage(class);
        if lineage.is_whole
            && lineage.types.len() > 1
            && !lineage.types[1..]
                .iter()
                .any(|it| it.declares(semantics, member.name))
        {
            let (name, base) = (member.name, lineage.types[1]);
            let message = format!(
                "`{name}` is marked `override`, but {} does not have it",
                type_name(semantics, base)
            );
            let fault = unmet(
                member.line,
                name,
                base,
                message,
                "rename it as the base did, or take `override` away".into(),
            );
            faults.push(Fault {
                absence: lacks(file, member.line, base, member).absence,
                ..fault
            });
        }
    }
}

fn implementation<'f>(
    file: &'f Examined<'_, '_>,
    block: &Application,
    contract: Symbol,
    faults: &mut Vec<Fault<'f>>,
) {
    let (semantics, symbols) = (file.semantics, file.symbols);
    let (home, definition) = semantics.definition(contract);
    if definition.is_repeated || definition.modifiers.contains(Modifiers::OPEN) {
        return;
    }
    let (items, name_of_trait) = (
        Vec::from_iter(
            home.members_of(contract.id)
                .map(|(_, it)| (home.text(it.name), it)),
        ),
        type_name(semantics, contract),
    );
    for (name, item) in &items {
        let is_required = item.modifiers.contains(Modifiers::ABSTRACT)
            && !item.modifiers.contains(Modifiers::OPTIONAL)
            && !item.is_repeated;
        if is_required
            && !block.has_spread
            && !block
                .named
                .iter()
                .any(|(own, _)| symbols.text(*own) == *name)
        {
            faults.push(unmet(
                block.line,
                name,
                contract,
                format!("this `impl` of {name_of_trait} lacks `{name}`"),
                format!("add `{name}` here, or give it a default in the trait"),
            ));
        }
    }
    for (name, line) in block
        .named
        .iter()
        .map(|(name, at)| (symbols.text(*name), at.line))
    {
        let own = symbols
            .definitions
            .iter()
            .find(|it| it.line == line && symbols.text(it.name) == name);
        let counts = |it: &Definition| {
            it.signature
                .as_ref()
                .filter(|_| !it.is_repeated)
                .map(|it| it.parameters.len())
        };
        let problem = match items.iter().find(|(other, _)| *other == name) {
            None if !block.has_spread => format!("{name_of_trait} has no `{name}`"),
            Some((_, item))
                if let Some((wanted, given)) = counts(item).zip(own.and_then(counts))
                    && wanted != given =>
            {
                format!(
                    "`{name}` takes {} here, but {wanted} in {name_of_trait}",
                    counted(given, "parameter")
                )
            }
            _ => continue,
        };
        faults.push(unmet(
            line,
            name,
            contract,
            problem,
            "make the `impl` agree with its trait".into(),
        ));
    }
}

fn derived_too<'f>(
    file: &'f Examined<'_, '_>,
    block: &Application,
    subject: Symbol,
) -> Option<Fault<'f>> {
    let name = file.symbols.text(block.named.first()?.0);
    let message = format!(
        "`{name}` is both derived and implemented for {}",
        type_name(file.semantics, subject)
    );
    file.checker
        .is_derived(file.user(block.line, Marks::empty()), subject, name)
        .then(|| {
            unmet(
                block.line,
                name,
                subject,
                message,
                "keep only the derive, or only the `impl`".into(),
            )
        })
}

fn arms<'f>(
    file: &'f Examined<'_, '_>,
    block: &Application,
    subject: Symbol,
    faults: &mut Vec<Fault<'f>>,
) {
    let (home, definition) = file.semantics.definition(subject);
    let variants = home.fields_of(subject.id);
    let named: Vec<_> = block
        .named
        .iter()
        .map(|(name, _)| file.symbols.text(*name))
        .collect();
    // An arm that names a constant may stand for any variant.
    if definition.is_repeated
        || definition.modifiers.contains(Modifiers::OPEN)
        || !named.iter().all(|it| home.field(subject.id, it).is_some())
    {
        return;
    }
    for variant in variants.iter().filter(|it| {
        it.modifiers.contains(Modifiers::VARIANT) && !it.modifiers.contains(Modifiers::OPTIONAL)
    }) {
        let (name, holder) = (home.text(variant.name), home.text(definition.name));
        if !named.contains(&name) {
            let (message, help) = (
                format!("a `match` on `{holder}` has no arm for `{name}`"),
                format!("add an arm for `{holder}::{name}`"),
            );
            let fault = unmet(block.line, name, subject, message.clone(), help.clone());
            // A type argument may make a variant one that cannot exist.
            let absence = if definition.type_parameters.1 > 0 {
                Absence::Open
            } else {
                Absence::Closed
            };
            let describe = move |views: &Views<'_, '_>| {
                let is_lost = views
                    .change
                    .former(subject)
                    .is_some_and(|former| !former.declares(views.before, name));
                Some(Description {
                    is_lost,
                    ..Description::new(message.clone(), help.clone())
                })
            };
            faults.push(Fault {
                absence: Box::new(move || absence),
                describe: Box::new(describe),
                ..fault
            });
        }
    }
}

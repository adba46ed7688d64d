//! A key that is read by subscript, and that the mapping lacks.

use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::types::{Application, Form, Opening};
use crate::model::index::uses::Failures;
use crate::model::index::{Expression, ExpressionId};
use crate::rules::examination::{Examined, Fault};
use crate::rules::receivers::is_overridden;
use crate::semantic::{Semantics, Symbol, Value};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let reads = file
        .symbols
        .applications
        .iter()
        .filter(|application| application.form == Form::Key);
    faults.extend(reads.filter_map(|read| missing(file, read)));
}

/// The function that writes a mapping out, or the class that lists its keys.
fn source_of(file: &Examined<'_, '_>, mapping: ExpressionId) -> Option<Symbol> {
    let (semantics, meaning) = (file.semantics, file.references.get(mapping));
    if let (Value::Instance(class), true) = (meaning.value, meaning.is_sure) {
        return file.checker.lists_keys(semantics, class).then_some(class);
    }
    let callee = match file.symbols.expression(mapping) {
        Expression::Opened(call, Opening::Await) => file.symbols.expression(call).base()?,
        Expression::Call(callee) => callee,
        _ => return None,
    };
    let function = file.references.get(callee).certain_symbol()?;
    let definition = function.definition(semantics);
    (definition.kind.is_function()
        && !definition.choices.is_empty()
        && definition.signature.is_some()
        && !definition.is_repeated)
        .then_some(function)
}

fn has_key(semantics: &Semantics<'_>, source: Symbol, key: &str) -> bool {
    let (symbols, definition) = semantics.definition(source);
    symbols.choices(definition).any(|own| own == key)
        || (definition.kind.is_type() && semantics.lineage(source).declares(semantics, key))
}

fn missing<'f>(file: &'f Examined<'_, '_>, read: &'f Application) -> Option<Fault<'f>> {
    let (semantics, symbols, key) = (
        file.semantics,
        file.symbols,
        file.symbols.text(read.named.first()?.0),
    );
    let source =
        source_of(file, read.subject).filter(|source| !has_key(semantics, *source, key))?;
    let absence = move || {
        // The function may set the key, or test for it.
        let is_read_at = |line: u32| {
            symbols.applications.iter().any(|other| {
                other.form == Form::Key
                    && other.line == line
                    && other.named.iter().any(|(own, _)| symbols.text(*own) == key)
            })
        };
        let is_named_otherwise = symbols
            .strings()
            .any(|(used, text)| text == key && used.owner == read.owner && !is_read_at(used.line));
        match source.kind(semantics).is_function() {
            _ if is_named_otherwise || is_overridden(semantics, source) => Absence::Supplied,
            true => Absence::Open,
            false => Absence::Likely,
        }
    };
    let name = source.name(semantics);
    let fault = Fault::plain(
        RuleCode::MissingMember,
        read.line,
        key,
        format!("the key `{key}` is read, but `{name}` does not give it"),
        format!("read a key that `{name}` gives, or add `{key}` there"),
    );
    Some(
        Fault {
            failure: Failures::VALUE,
            ..fault
        }
        .against(source, absence)
        .lost_if(move |views| {
            views
                .change
                .former(source)
                .is_some_and(|former| has_key(views.before, former, key))
        }),
    )
}

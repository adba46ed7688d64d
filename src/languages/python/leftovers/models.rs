//! The keywords of queries and the lists of fields that name a field which a Django model lost.

use std::sync::LazyLock;

use regex::Regex;

use super::SOURCE;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind};
use crate::model::facts::Name;
use crate::model::index::Expression;
use crate::model::view::FileId;

/// The start of a call whose keywords are fields. Names such as `get` are a query's only on a manager.
static QUERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b(filter|exclude|get_or_create|update_or_create|Q|get_object_or_404|get_list_or_404)|(objects|_set|\))\s*\.a?(get|create|update))\($").expect("a valid regex")
});
/// The start of a list or a call whose strings are fields.
static FIELDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((\b|_)(fields|exclude|ordering|list_display|list_filter|list_editable|unique_together)\s*=\s*[\[(]|\b(order_by|values|values_list|only|defer|select_related|prefetch_related|F)\()$").expect("a valid regex")
});

struct Fields(Vec<Name>);

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let of_models = sides.names.all.iter().filter(|(name, lost)| {
        let symbols = lost.symbol.symbols(sides.before);
        let maker = symbols.field(lost.symbol.id, name).filter(|_| lost.is_field).map(|field| symbols.expression(field.value));
        matches!(maker, Some(Expression::Call(callee)) if sides.before.foreign_name(lost.symbol.file, callee).is_some_and(|maker| maker.starts_with("django.") && !maker.starts_with("django.forms")))
    });
    Some(Box::new(Fields(
        of_models.map(|(name, _)| name.clone()).collect(),
    )))
}

impl Losses for Fields {
    fn words(&self) -> Vec<&str> {
        self.0.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Index.only_if(kind == SOURCE)
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |(column, word): (usize, &str)| {
            let name = word
                .split("__")
                .find(|part| self.0.iter().any(|own| own == part))?;
            let (opening, rest) = (
                line.openings(column).next()?,
                &line.content[column + word.len()..],
            );
            let is_keyword =
                rest.starts_with('=') && !rest.starts_with("==") && QUERY.is_match(opening);
            let is_listed = line.content[..column]
                .trim_end_matches(['-', '^', '='])
                .ends_with(['"', '\''])
                && rest.starts_with(['"', '\''])
                && FIELDS.is_match(opening);
            let is_annotated = || {
                ["annotate(", "alias("]
                    .iter()
                    .flat_map(|call| line.text.split(call).skip(1))
                    .any(|arguments| arguments.trim_start().starts_with(&format!("{name}=")))
            };
            let lost = ((is_keyword || is_listed) && !is_annotated())
                .then(|| sides.names.undeclared(sides.after, name))??;
            Some(Stale::of_name(word, "a model's field", lost))
        };
        line.words().filter_map(stale).collect()
    }
}

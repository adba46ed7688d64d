//! Whether a change brought something that may write what it removed.

use super::Views;
use crate::languages::support;
use crate::model::index::uses::Use;
use crate::model::index::{Expression, Symbols};
use crate::semantic::Symbol;

/// Whether a file has more macro calls or reflection at its top level than it had.
pub fn makes_more(then: &Symbols, now: &Symbols) -> bool {
    let count = |symbols: &Symbols| {
        let is_maker = |used: &&Use| match symbols.expression(used.expression) {
            Expression::Macro(_) => used.owner.is_none(),
            Expression::Reflective => true,
            _ => matches!(
                symbols.last_name_of(used.expression),
                Some("globals" | "locals" | "vars")
            ),
        };
        symbols.uses().iter().filter(is_maker).count()
    };
    count(now) > count(then)
}

/// Whether a type has gained a decorator, or its file a macro call, that may write members.
pub fn has_new_maker(views: &Views<'_, '_>, holder: Symbol) -> bool {
    let language = views.change.after.language(holder.file);
    let Some((former, language)) = views.change.former(holder).zip(language) else {
        return false;
    };
    let makers = |decorator| support(language).checker.member_makers(decorator);
    let earlier = Vec::from_iter(former.decorators(views.before).flat_map(makers));
    holder
        .decorators(views.after)
        .flat_map(makers)
        .any(|maker| !earlier.contains(&maker))
        || makes_more(former.symbols(views.before), holder.symbols(views.after))
}

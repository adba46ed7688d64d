//! Follows a dotted string, such as `"shop.cart.Cart"` or the entry point `"shop.cli:main"`, to what it names.

use super::names::module_at;
use crate::base::path;
use crate::base::text::is_word_byte;
use crate::model::index::Kind;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::query::UnknownReason;
use crate::resolve::Resolution;
use crate::semantic::Semantics;
use crate::semantic::Value;
use crate::semantic::{Lookup, Spelled};

pub fn follow(
    semantics: &Semantics<'_>,
    resolution: &Resolution,
    file: FileId,
    text: &str,
) -> Option<Spelled> {
    let names = &semantics.names;
    let mut parts = text.split(['.', ':']);
    let roots = resolution.roots(Language::Python, parts.next()?)?;
    if !text
        .split(['.', ':'])
        .all(|part| !part.is_empty() && part.bytes().all(is_word_byte))
    {
        return None;
    }
    let shared = |root: &&String| {
        path::ancestors(root)
            .find(|it| path::is_within(names.view.path(file), it))
            .map_or(0, str::len)
    };
    let root = roots.iter().max_by_key(shared)?;

    let mut spelled = Spelled {
        steps: vec![semantics.value_of_target(&module_at(names.view, root)?)],
        is_whole: false,
        is_absent: false,
    };
    let mut location = Some(root.clone());
    for part in parts {
        let holder = *spelled.steps.last()?;
        // An importer takes the submodule, even where the package binds its name to something else.
        location = location.map(|above| path::child(&above, part));
        let submodule = location
            .as_ref()
            .and_then(|place| module_at(names.view, place));
        let next = match submodule {
            Some(ref target) => semantics.value_of_target(target),
            None => semantics.member(holder, part).value,
        };
        if submodule.is_none() && matches!(next, Value::Unknown(_) | Value::Foreign) {
            spelled.is_absent = match holder {
                Value::Module(module) => matches!(names.lookup(module, part), Lookup::Absent),
                Value::Definition(class) if class.kind(semantics) == Kind::Class => {
                    matches!(
                        semantics.inherited(holder, part),
                        Err(Value::Unknown(UnknownReason::UnknownReceiver))
                    )
                }
                _ => matches!(holder, Value::Folder(..)),
            };
            return Some(spelled);
        }
        spelled.steps.push(next);
    }
    spelled.is_whole = true;
    Some(spelled)
}

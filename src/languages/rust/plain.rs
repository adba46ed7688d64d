//! The attributes, derives and macros whose effects are known. Only through these can an absence be proved.

use super::extract::attributes::{applied, derives, is_built_in, is_wrapping, name_of};
use crate::languages::checker::is_among;
use crate::model::index::types::Modifiers;
use crate::model::index::{Kind, Symbols};

/// Each implements one trait whose items are known.
const STANDARD_DERIVES: &str =
    "Debug Clone Copy PartialEq Eq PartialOrd Ord Hash Default Serialize Deserialize Error";
/// These implement traits, and add no name to their module.
const IMPLEMENTING_DERIVES: &str =
    "Display From Into Deref DerefMut Parser Args Subcommand ValueEnum JsonSchema";
/// These only instruct one of those derives.
const HELPERS: &str = "serde clap command error";

/// Whether an attribute is known to add neither a name to its module nor a method to its type.
pub fn adds_nothing(attribute: &str) -> bool {
    is_plain(attribute, |derive| is_among(STANDARD_DERIVES, derive))
}

/// The macros of an attribute that may add methods.
pub fn method_makers(attribute: &str) -> Vec<&str> {
    let unknown = derives(attribute).filter(|derive| !is_among(STANDARD_DERIVES, derive));
    let others = applied(attribute).into_iter().filter(|own| !is_known(own));
    unknown.chain(others.map(name_of)).collect()
}

fn is_plain(attribute: &str, is_plain_derive: impl Fn(&str) -> bool) -> bool {
    applied(attribute).into_iter().all(is_known) && derives(attribute).all(is_plain_derive)
}

fn is_known(attribute: &str) -> bool {
    let name = name_of(attribute);
    is_built_in(attribute)
        || is_wrapping(attribute)
        || is_among(HELPERS, name)
        || is_among(
            "derive instrument proc_macro proc_macro_attribute proc_macro_derive",
            name,
        )
}

/// Whether a derive or an attribute in a file may make names, or use some that the text does not show.
pub fn has_unknown_macros(symbols: &Symbols) -> bool {
    let adds_no_name = |attribute| {
        is_plain(attribute, |derive| {
            is_among(STANDARD_DERIVES, derive) || is_among(IMPLEMENTING_DERIVES, derive)
        })
    };
    symbols.definitions.iter().any(|item| {
        match (item.parent.filter(|_| !item.is_local), item.receiver) {
            (None, None) => !symbols.decorators(item).all(adds_no_name),
            // An attribute on an `impl` leaves each of its methods open.
            (_, Some(_)) => {
                item.kind == Kind::Method
                    && item.modifiers.contains(Modifiers::OPEN)
                    && item.decorators.is_empty()
            }
            _ => false,
        }
    })
}

//! The bases and decorators of other packages whose effects are known. Only through these can an absence be proved.

use crate::languages::checker::is_among;
use crate::model::index::Expression;
use crate::model::index::ExpressionId;
use crate::model::view::FileId;
use crate::semantic::{Lineage, Semantics, Symbol};

/// The members of the built-in collections, numbers and strings.
pub const OF_BUILT_IN_TYPES: &str = include_str!("builtin_members.txt");
const OF_ENUMS: &str = "name value _name_ _value_ _member_map_ _member_names_ _value2member_map_ _missing_ _sort_order_";
const OF_NAMED_TUPLES: &str = "_asdict _field_defaults _fields _make _replace count index";
const OF_MODELS: &str = "construct copy dict from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs validate";
const OF_EXCEPTIONS: &str = "add_note args with_traceback";

/// These add no member that the class does not declare, special ones aside.
const CLASS_DECORATORS: &str = "abc.ABCMeta attr.define attr.frozen attr.mutable attr.s attrs.define attrs.frozen attrs.mutable dataclasses.dataclass \
    enum.unique functools.total_ordering typing.final typing.runtime_checkable zope.interface.implementer";
/// These leave what a function takes as it is.
const FUNCTION_DECORATORS: &str = "classmethod staticmethod abc.abstractmethod contextlib.asynccontextmanager contextlib.contextmanager \
    functools.cache functools.lru_cache typing.final typing.no_type_check typing.override";

/// The index reads `dict` and its kin as literals.
const BUILT_IN_TYPE: &str = "a built-in type";
pub const MODEL: &str = "pydantic.BaseModel";

/// The full name of each base that lies outside the view, or "" where it has none.
pub fn foreign_bases(semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> Vec<String> {
    let name = |written: &Option<_>| {
        let (file, base) = (*written)?;
        match semantics.symbols(file)?.expression(base) {
            Expression::Literal => Some(BUILT_IN_TYPE.into()),
            _ => semantics.foreign_name(file, base).map(standard),
        }
    };
    lineage
        .foreign_places
        .iter()
        .map(|written| name(written).unwrap_or_default())
        .collect()
}

fn standard(name: String) -> String {
    name.replace("typing_extensions.", "typing.")
}

/// Whether a plain base has a member. `None` for any other base.
pub fn base_has(base: &str, member: &str) -> Option<bool> {
    Some(match base {
        "object" | "abc.ABC" | "typing.Generic" | "typing.Protocol" => {
            is_among("register mro _abc_impl", member)
        }
        "enum.Enum" | "enum.Flag" => is_among(OF_ENUMS, member),
        "enum.IntEnum" | "enum.IntFlag" | "enum.StrEnum" => {
            is_among(OF_ENUMS, member) || is_among(OF_BUILT_IN_TYPES, member)
        }
        BUILT_IN_TYPE => is_among(OF_BUILT_IN_TYPES, member),
        "typing.NamedTuple" => is_among(OF_NAMED_TUPLES, member),
        "Exception" | "BaseException" | "ValueError" | "RuntimeError" | "TypeError"
        | "KeyError" => is_among(OF_EXCEPTIONS, member),
        // pydantic reserves these two prefixes.
        MODEL => {
            member.starts_with("model_") || member.starts_with('_') || is_among(OF_MODELS, member)
        }
        _ => return None,
    })
}

fn are_decorators_among(semantics: &Semantics<'_>, symbol: Symbol, plain: &str) -> bool {
    let is_plain = |name: String| {
        is_among(plain, &name)
            || name
                .rsplit_once('.')
                .is_some_and(|(holder, _)| holder == "pytest.mark")
    };
    semantics
        .foreign_decorators(symbol)
        .into_iter()
        .all(|(name, _)| name.map(standard).is_some_and(is_plain))
}

pub fn is_plain_class(semantics: &Semantics<'_>, class: Symbol) -> bool {
    are_decorators_among(semantics, class, CLASS_DECORATORS)
}

pub fn is_plain_function(semantics: &Semantics<'_>, function: Symbol) -> bool {
    are_decorators_among(semantics, function, FUNCTION_DECORATORS)
}

/// Whether an expression is one of some built-ins or names of other packages, whatever the file calls it.
pub fn is_foreign(
    semantics: &Semantics<'_>,
    file: FileId,
    expression: ExpressionId,
    names: &str,
) -> bool {
    semantics
        .foreign_name(file, expression)
        .is_some_and(|name| is_among(names, name.strip_prefix("builtins.").unwrap_or(&name)))
}

/// `__name`, for the `_Class__name` that a class reads it as.
pub fn unmangled<'n>(name: &'n str, class: &str) -> Option<&'n str> {
    name.strip_prefix('_')?
        .strip_prefix(class.trim_start_matches('_'))
        .filter(|private| private.starts_with("__"))
}

//! What Python and pytest run without being told to by name.

use crate::base::text::quoted_strings;
use crate::languages::checker::is_among;
use crate::languages::testing::Trigger;
use crate::model::index::{Definition, Kind, Symbols};

/// These give back what they decorate, or a wrapper, and keep no list of it.
const PLAIN_DECORATORS: &str = "property setter getter deleter staticmethod classmethod abstractmethod abstractproperty \
    cached_property cache lru_cache wraps total_ordering contextmanager asynccontextmanager dataclass overload override \
    final runtime_checkable no_type_check deprecated unique singledispatch dataclass_transform inlineCallbacks implementer \
    api_view atomic authentication_classes cache_control cache_page csrf_exempt csrf_protect ensure_csrf_cookie login_not_required login_required \
    method_decorator never_cache permission_classes permission_required require_GET require_POST require_http_methods require_safe \
    sensitive_post_parameters staff_member_required user_passes_test vary_on_cookie vary_on_headers xframe_options_exempt";
/// The standard library calls these on files, mappings, iterators and the like that it is handed.
const PROTOCOL_METHODS: &str = "read readline readlines readinto write writelines flush close seek tell fileno isatty \
    readable writable seekable keys items values get send throw filter format emit _missing_";
const LONG_SPECIAL_NAMES: &str = "init_subclass class_getitem set_name post_init attrs_post_init attrs_pre_init reduce_ex \
    getnewargs_ex length_hint mro_entries release_buffer";
const PASSIVE_BASES: &str = "object ABC Generic Protocol NamedTuple TypedDict Enum IntEnum StrEnum Flag IntFlag type \
    Exception BaseException Warning str int float bytes tuple list set frozenset";

pub fn is_passive_base(name: &str) -> bool {
    is_among(PASSIVE_BASES, name) || name.ends_with("Error")
}

fn last_name(decorator: &str) -> &str {
    let callee = decorator.split('(').next().unwrap_or(decorator);
    callee.rsplit('.').next().unwrap_or(callee)
}

pub fn is_plain_decorator(decorator: &str) -> bool {
    is_among(PLAIN_DECORATORS, last_name(decorator))
}

pub fn trigger<'a>(symbols: &'a Symbols, definition: &'a Definition) -> Trigger<'a> {
    let name = symbols.text(definition.name);
    if let Some(fixture) = symbols
        .decorators(definition)
        .find(|it| last_name(it).ends_with("fixture"))
    {
        let alias = fixture
            .split_once("name=")
            .and_then(|(_, rest)| quoted_strings(rest).next());
        return Trigger::Fixture {
            name: alias.unwrap_or(name),
            is_automatic: fixture.contains("autouse"),
        };
    }
    let is_plain = |decorator: &str| {
        is_plain_decorator(decorator)
            || ["attr.", "attrs."]
                .iter()
                .any(|package| decorator.trim_start_matches('@').starts_with(package))
            || decorator.contains("mark.")
            || decorator.starts_with("metaclass")
    };
    let may_be_registered = !symbols.decorators(definition).all(is_plain);
    // Libraries make up longer names, such as `__rich_repr__`, and ask for them as for any other method.
    let is_special = match name
        .strip_prefix("__")
        .and_then(|rest| rest.strip_suffix("__"))
    {
        Some(inner) => !inner.contains('_') || is_among(LONG_SPECIAL_NAMES, inner),
        None => false,
    };
    match definition.kind {
        Kind::Method | Kind::Property
            if may_be_registered || is_special || is_among(PROTOCOL_METHODS, name) =>
        {
            Trigger::Holder
        }
        Kind::Method | Kind::Property => Trigger::Nothing,
        _ if may_be_registered => Trigger::Loading,
        Kind::Function if is_special || name.starts_with("pytest_") || is_module_hook(name) => {
            Trigger::Loading
        }
        Kind::Class => Trigger::Word(name),
        _ => Trigger::Nothing,
    }
}

fn is_module_hook(name: &str) -> bool {
    matches!(
        name,
        "setup_module" | "teardown_module" | "setUpModule" | "tearDownModule" | "load_tests"
    )
}

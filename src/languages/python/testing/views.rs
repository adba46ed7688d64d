//! Django's views: a table of URLs only names them, and they run when a test sends a request.

use rustc_hash::FxHashSet;

use super::triggers::is_plain_decorator;
use crate::languages::checker::is_among;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::{Semantics, Value};

const ROUTING_MODULES: &str = "django.urls django.conf.urls rest_framework rest_framework.routers";
const ROUTES: &str = "django.urls.path django.urls.re_path django.conf.urls.url";
/// Listing a class among the routes may call these.
const RUN_BY_LISTING: [&str; 4] = ["__init__", "__new__", "as_view", "get_extra_actions"];
/// The members and the fixtures by which a test comes to a client, a server or the routes themselves.
const WAYS_IN: &str = "client async_client admin_client api_client live_server live_server_url django_app django_app_factory tp tp_api callback url_patterns";
const DISPATCHERS: &str = "django.urls.resolve django.urls.get_resolver django.core.handlers.wsgi.WSGIHandler \
    django.core.management.call_command django.core.management.execute_from_command_line django.core.management.load_command_class django.core.management.ManagementUtility";
/// Of all that other packages offer for tests, these are known to send nothing.
const PASSIVE_TOOLS: &str = "pytest unittest django.test.TestCase django.test.SimpleTestCase django.test.TransactionTestCase django.test.RequestFactory \
    django.test.override_settings django.test.modify_settings django.test.tag django.test.utils django.test.client.RequestFactory \
    rest_framework.test.APITestCase rest_framework.test.APITransactionTestCase rest_framework.test.APIRequestFactory rest_framework.test.force_authenticate";

/// The expressions of a file that stand for views in its routes, and for nothing else.
pub fn routed(
    semantics: &Semantics<'_>,
    file: FileId,
    symbols: &Symbols,
) -> FxHashSet<ExpressionId> {
    let (mut routed, mut passed_otherwise) = (FxHashSet::default(), FxHashSet::default());
    let imports = semantics.names.facts.imports(file);
    if !imports
        .iter()
        .any(|import| is_among(ROUTING_MODULES, &import.specifier))
    {
        return routed;
    }
    for (used, call) in symbols
        .uses()
        .iter()
        .filter_map(|used| Some((used, used.call.as_ref()?)))
    {
        if !used.marks.contains(Marks::DEFERRED)
            && takes_view(semantics, file, symbols, used.expression)
        {
            routed.extend(
                call.objects
                    .iter()
                    .flat_map(|view| parts_of_view(semantics, file, symbols, *view)),
            );
        } else {
            passed_otherwise.extend(call.objects.iter().copied());
        }
        let is_function = semantics
            .value_of(file, used.expression)
            .definition()
            .is_some_and(|callee| callee.kind(semantics) != Kind::Class);
        passed_otherwise.extend(is_function.then_some(used.expression));
    }
    &routed - &passed_otherwise
}

fn takes_view(
    semantics: &Semantics<'_>,
    file: FileId,
    symbols: &Symbols,
    callee: ExpressionId,
) -> bool {
    let is_router = |object| {
        let made = match symbols.expression(object) {
            Expression::Name(..) => semantics
                .resolve(file, object)
                .names
                .filter(|own| own.file == file)
                .and_then(|own| own.definition(semantics).value),
            _ => Some(object),
        };
        let class =
            made.and_then(|made| semantics.foreign_name(file, symbols.expression(made).base()?));
        class.is_some_and(|class| class.starts_with("rest_framework.routers."))
    };
    match (
        semantics.foreign_name(file, callee),
        symbols.expression(callee),
    ) {
        (Some(name), _) => {
            is_among(ROUTES, &name) || (name.starts_with("django.") && is_plain_decorator(&name))
        }
        (None, Expression::Member(object, method, _)) => {
            symbols.text(method) == "register" && is_router(object)
        }
        _ => false,
    }
}

/// `index`, or both `Index.as_view` and `Index`. None where the listing itself runs some of the view's code.
fn parts_of_view(
    semantics: &Semantics<'_>,
    file: FileId,
    symbols: &Symbols,
    view: ExpressionId,
) -> Vec<ExpressionId> {
    let parts = match symbols.expression(view) {
        Expression::Call(callee) => match symbols.expression(callee) {
            Expression::Member(class, method, _) if symbols.text(method) == "as_view" => {
                vec![class, callee, view]
            }
            _ => vec![callee, view],
        },
        _ => vec![view],
    };
    let is_inert = semantics
        .value_of(file, parts[0])
        .definition()
        .is_some_and(|own| match own.kind(semantics) {
            Kind::Class => !RUN_BY_LISTING
                .iter()
                .any(|hook| semantics.lineage(own).declares(semantics, hook)),
            kind => kind == Kind::Function,
        });
    if is_inert { parts } else { Vec::new() }
}

pub fn is_way_in(name: &str) -> bool {
    is_among(WAYS_IN, name)
}

/// It guesses toward more: any other package's tool for tests, client or server is taken to send requests.
pub fn sends_requests(semantics: &Semantics<'_>, file: FileId, used: &Use, value: Value) -> bool {
    let Some(symbols) = semantics.symbols(file) else {
        return true;
    };
    let may_send = |name: String| {
        let mut holders = name
            .match_indices('.')
            .map(|(end, _)| &name[..end])
            .chain([name.as_str()]);
        is_among(DISPATCHERS, &name)
            || (["test", "client", "server"]
                .iter()
                .any(|sign| name.to_lowercase().contains(sign))
                && !holders.any(|holder| is_among(PASSIVE_TOOLS, holder)))
    };
    let is_whole = !used.marks.contains(Marks::RECEIVER);
    matches!(symbols.expression(used.expression), Expression::Member(_, member, _) if is_way_in(symbols.text(member)))
        || (is_whole
            && matches!(value, Value::External | Value::Foreign)
            && semantics
                .foreign_name(file, used.expression)
                .is_some_and(may_send))
}

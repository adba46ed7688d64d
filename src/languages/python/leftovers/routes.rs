//! The names of Django's routes, which `reverse`, `redirect` and `{% url %}` look up.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::SOURCE;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, line_with};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::semantic::Semantics;

/// In the order of the text: the start of a list, an `app_name`, the name of a route, and a list that is included under a namespace.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?mx) ^(?<list>\w+)\s*\+?=\s*\[ | ^app_name\s*=\s*["'](?<app>[\w-]+) | \bname\s*=\s*["'](?<name>[\w.-]+)["']
        | include\(\s*\(\s*(?<included>\w+)\s*,\s*["'](?<space>[\w-]+)["']\s*,?\s*\)(\s*,\s*namespace\s*=\s*["'](?<instance>[\w-]+))?"#).expect("a valid regex")
});
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(\b(reverse|reverse_lazy|redirect|resolve_url)\(\s*(viewname\s*=\s*)?|\{%\s*url\s+).$",
    )
    .expect("a valid regex")
});

#[derive(PartialEq, Eq, Hash)]
struct Route {
    /// The innermost, where the route's own file gives one.
    namespace: Option<String>,
    name: String,
}

struct Routes {
    lost: Vec<(Route, (FileId, u32))>,
    left: FxHashSet<Route>,
    /// The files of routes as they are now, joined.
    text: String,
}

fn routes_in(text: &str) -> Vec<Route> {
    let all = Vec::from_iter(DECLARATION.captures_iter(text));
    let app = all.iter().find_map(|found| found.name("app"));
    let (mut list, mut routes) = (None, Vec::new());
    for found in &all {
        list = found.name("list").map(|own| own.as_str()).or(list);
        if let Some(name) = found.name("name") {
            let inclusion = all.iter().find(|other| {
                list.is_some() && other.name("included").map(|own| own.as_str()) == list
            });
            let namespace = inclusion
                .and_then(|inclusion| inclusion.name("instance").or(inclusion.name("space")))
                .or(app);
            routes.push(Route {
                namespace: namespace.map(|own| own.as_str().into()),
                name: name.as_str().into(),
            });
        }
    }
    routes
}

fn text_of_routes(semantics: &Semantics<'_>, files: Vec<FileId>) -> Vec<(FileId, String)> {
    let (view, facts) = (semantics.names.view, semantics.names.facts);
    let files = files.into_iter().filter(|file| {
        facts.imports(*file).iter().any(|import| {
            import.specifier.starts_with("django.") && import.specifier.contains("urls")
        })
    });
    files
        .filter_map(|file| {
            Some((
                file,
                view.read(file)
                    .filter(|text| text.contains("urlpatterns"))?,
            ))
        })
        .collect()
}

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let mut lost = Vec::new();
    for (file, then) in text_of_routes(sides.before, sides.files.to_vec()) {
        let now = sides.after.names.view.read(file).unwrap_or_default();
        // A router or another package's routes may have taken over.
        let has_more = |call: &str| now.matches(call).count() > then.matches(call).count();
        if !has_more("include(") && !has_more(".register(") {
            let kept = routes_in(&now);
            lost.extend(
                routes_in(&then)
                    .into_iter()
                    .filter(|route| !kept.contains(route))
                    .map(|route| {
                        let line = line_with(&then, &route.name);
                        (route, (file, line))
                    }),
            );
        }
    }
    let files = (!lost.is_empty()).then(|| {
        text_of_routes(
            sides.after,
            sides
                .after
                .names
                .facts
                .mentioning(Language::Python, "urlpatterns"),
        )
    })?;
    let left: FxHashSet<_> = files.iter().flat_map(|(_, text)| routes_in(text)).collect();
    lost.retain(|(route, _)| !left.contains(route));
    Some(Box::new(Routes {
        lost,
        left,
        text: files.into_iter().map(|(_, text)| text).collect(),
    }))
}

impl Routes {
    /// A route with no namespace of its own may get one where its file is included.
    fn is_asked_for(&self, route: &Route, namespace: Option<&str>) -> bool {
        match (route.namespace.as_deref(), namespace) {
            (None, Some(asked)) => {
                ['"', '\''].iter().any(|quote| {
                    self.text
                        .contains(&format!("namespace={quote}{asked}{quote}"))
                }) && self
                    .left
                    .iter()
                    .all(|other| other.namespace.as_deref() != Some(asked))
            }
            (own, asked) => own == asked,
        }
    }
}

impl Losses for Routes {
    fn words(&self) -> Vec<&str> {
        self.lost
            .iter()
            .map(|(route, _)| route.name.as_str())
            .collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Index
            .only_if(kind == SOURCE)
            .max(Reading::Text.only_if(kind == TextKind::Template))
    }

    fn stale_on(&self, _: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |(column, written): (usize, &str)| {
            let mut parts = written.rsplit(':');
            let (name, namespace) = (parts.next()?, parts.next());
            let (_, former) = self
                .lost
                .iter()
                .find(|(route, _)| route.name == name && self.is_asked_for(route, namespace))?;
            LOOKUP
                .is_match(line.before(column))
                .then(|| Stale::new(written, "a route that is no longer there", *former))
        };
        line.quoted().filter_map(stale).collect()
    }
}

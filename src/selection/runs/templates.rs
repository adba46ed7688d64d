//! The members that a server's templates ask for, as `{{ order.total }}` does.

use std::sync::LazyLock;

use regex::Regex;

use crate::graph::workbook::{Topic, Workbook};
use crate::model::facts::FactTable;
use crate::model::language::is_template;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}|<%.*?%>").expect("a valid regex"));
static MEMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.(\w+)").expect("a valid regex"));

pub fn members(facts: &FactTable<'_>, workbook: &Workbook) -> Vec<String> {
    let view = facts.view;
    let templates = Vec::from_iter(
        view.files()
            .filter(|file| is_template(view.path(*file)))
            .map(|file| (file, 0)),
    );
    let asked_in = |index: usize| -> Vec<String> {
        let text = view.read(templates[index].0).unwrap_or_default();
        TAG.find_iter(&text)
            .flat_map(|tag| MEMBER.captures_iter(tag.as_str()))
            .map(|found| found[1].into())
            .collect()
    };
    workbook
        .by_file(Topic::Templates, facts, &templates, asked_in)
        .concat()
}

//! The tools as a client lists them.

use std::borrow::Cow;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::arguments::{
    AffectedArguments, ApiArguments, CallersArguments, ChangeArguments, ConflictsArguments,
    FixArguments, ImpactArguments, LinkArguments, PathArguments, SenseArguments, TestsArguments,
};
use crate::base::schema;

fn tool<T: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
    let Value::Object(mut input) = schema::of_input::<T>() else {
        unreachable!("arguments are structs")
    };
    input.retain(|key, _| key != "$schema" && key != "title");
    if let Value::Object(own) = input.entry("properties").or_insert(json!({})) {
        if takes_change(name) {
            own.extend(change_properties());
        }
        for property in own.values_mut().filter_map(Value::as_object_mut) {
            property.shift_remove("default");
        }
    }
    Tool::new(name, description, input).with_annotations(
        ToolAnnotations::new()
            .read_only(!matches!(name, "link" | "fix"))
            .open_world(false),
    )
}

/// Whether a tool takes the arguments that choose a change, besides its own.
pub fn takes_change(tool: &str) -> bool {
    matches!(tool, "sense" | "impact" | "tests" | "affected" | "api")
}

pub fn change_properties() -> JsonObject {
    schema::of_input::<ChangeArguments>()["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
}

pub fn names() -> Vec<Cow<'static, str>> {
    all().into_iter().map(|it| it.name).collect()
}

pub fn list(is_brief: bool) -> Vec<Tool> {
    let mut tools = all();
    if is_brief {
        let brief = json!({ "type": "boolean", "description": "false gives the whole answer, which may be very large." });
        for tool in tools.iter_mut().filter(|tool| tool.name != "link") {
            std::sync::Arc::make_mut(&mut tool.input_schema)["properties"]["brief"] = brief.clone();
        }
    }
    tools
}

fn all() -> Vec<Tool> {
    vec![
        tool::<SenseArguments>(
            "sense",
            "What the change introduced: broken imports and calls, import cycles, copied code, swollen interfaces, stale documents.",
        ),
        tool::<ImpactArguments>(
            "impact",
            "The files and definitions that the change can reach, and the unknown call sites that may add more.",
        ),
        tool::<CallersArguments>(
            "callers",
            "Who uses a definition: each use with its line, then the possible ones.",
        ),
        tool::<PathArguments>(
            "path",
            "The shortest chain by which one node depends on another.",
        ),
        tool::<TestsArguments>("tests", "The test files that the change can affect."),
        tool::<AffectedArguments>(
            "affected",
            "The declared surfaces (pages, stories, services) that the change can alter.",
        ),
        tool::<LinkArguments>(
            "link",
            "Record in .opcore-links.json where an unknown call lands, or manage such links.",
        ),
        tool::<ConflictsArguments>(
            "conflicts",
            "What would break if this worktree were merged with each other one, uncommitted work included.",
        ),
        tool::<FixArguments>(
            "fix",
            "Finish a half-done rename or move in the worktree, and mend its imports. It writes files.",
        ),
        tool::<ApiArguments>(
            "api",
            "What the change breaks in, or adds to, each published package.",
        ),
    ]
}

//! Reads a configuration into its types, so that every error can name the key, the value and the fix.

use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::file::Sections;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::named::nearest;
use crate::base::schema::of_input;
use crate::base::text::abridge;
use crate::model::code::RuleCode;
use crate::model::language::CONFIG_FILE;

/// Keys that other tools keep in the same file.
pub const FOREIGN_KEYS: [&str; 4] = ["$schema", "verify", "providers", "native"];

pub fn fault(key: &str, problem: impl std::fmt::Display, next_step: impl Into<String>) -> Error {
    let subject = if key.is_empty() {
        "the top level".to_owned()
    } else {
        format!("`{key}`")
    };
    let message = format!("{CONFIG_FILE}: {subject} {problem}");
    Error::new(IssueCode::BadConfiguration, message, next_step).with_paths([CONFIG_FILE.into()])
}

pub fn schema() -> Value {
    let mut sections = of_input::<Sections>();
    let levels = json!({ "enum": RuleCode::all_prefixes() });
    sections["properties"]["rules"]["propertyNames"] = levels.clone();
    sections["properties"]["overrides"]["items"]["properties"]["rules"]["propertyNames"] = levels;
    for key in FOREIGN_KEYS {
        sections["properties"][key] = json!({ "description": "Accepted and ignored." });
    }
    let workflow = json!({ "type": "object", "properties": sections["properties"], "additionalProperties": false });
    sections["title"] = CONFIG_FILE.into();
    sections["properties"]["schemaVersion"] = json!({ "enum": [1] });
    sections["properties"]["workflows"] =
        json!({ "type": "object", "additionalProperties": workflow });
    sections
}

/// The sections at the top level, or those of one workflow. `prefix` goes before each key in an error.
pub fn sections(layer: &Value, prefix: &str) -> Result<Sections> {
    let Some(mut own) = layer.as_object().cloned() else {
        return Err(fault(
            prefix.trim_end_matches('.'),
            format!("is {layer}, but must be an object"),
            "write it as { … }",
        ));
    };
    own.retain(|key, _| !FOREIGN_KEYS.contains(&key.as_str()));
    let defaults = json!(Sections::default());
    // serde would take a list for the fields of a section, in order.
    if let Some((key, list)) = own
        .iter()
        .find(|(key, it)| it.is_array() && defaults[key].is_object())
    {
        return Err(fault(
            &format!("{prefix}{key}"),
            format!("is {list}, but must be an object"),
            "write it as { … }",
        ));
    }
    serde_path_to_error::deserialize(&own).map_err(|error| {
        let (mut value, mut name) = (layer, "");
        for segment in error.path() {
            match segment {
                Segment::Seq { index } => value = &value[index],
                Segment::Map { key } => (value, name) = (&value[key], key),
                _ => {}
            }
        }
        // serde lists what it knows in backticks, after what it was given.
        let cause = error.inner().to_string();
        let (given, expected) = cause.split_once("expected ").unwrap_or((&cause, ""));
        let known = || expected.split('`').skip(1).step_by(2);
        let near = |typed: &str| {
            known()
                .find(|it| it.ends_with(&format!(".{typed}")))
                .or(nearest(typed, known()))
        };
        let (key, shown) = (
            format!("{prefix}{}", error.path()),
            abridge(&value.to_string(), 80),
        );
        if given.starts_with("unknown field") {
            let next_step = near(name)
                .map_or(format!("remove it; a key here is {expected}"), |it| {
                    format!("did you mean `{it}`?")
                });
            return fault(
                &key,
                format!("is not a known key (its value is {shown})"),
                next_step,
            );
        } else if expected.is_empty() {
            return fault(&key, format!("has a {cause}"), "add it");
        }
        let expected = match expected {
            "a boolean" => "true or false",
            "a sequence" => "a list, [ … ]",
            _ if expected == "a map" || expected.starts_with("struct") => "an object, { … }",
            _ => expected,
        };
        let next_step = value
            .as_str()
            .and_then(near)
            .map_or(format!("make it {expected}, or remove it"), |it| {
                format!("did you mean \"{it}\"?")
            });
        fault(
            &key,
            format!("is {shown}, but must be {expected}"),
            next_step,
        )
    })
}

//! Reads a configuration into its types, so that every error can name the key, the value and the fix.

use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::file::Sections;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::json::{entries, items, strings};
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
    serde_path_to_error::deserialize(&own).map_err(|error| explain(layer, error.path(), prefix))
}

/// Says what is wrong at a place that serde has refused, by what the schema asks for there.
fn explain(layer: &Value, place: &serde_path_to_error::Path, prefix: &str) -> Error {
    let (whole, key) = (schema(), format!("{prefix}{place}"));
    let (mut value, mut wanted) = (layer, &whole);
    for segment in place {
        (value, wanted) = match segment {
            Segment::Seq { index } => (&value[index], &wanted["items"]),
            Segment::Map { key: name } => {
                let listed = entries(&wanted["properties"])
                    .map(|(own, _)| own.as_str())
                    .filter(|own| !FOREIGN_KEYS.contains(own));
                let known: Vec<_> = listed
                    .chain(strings(&wanted["propertyNames"]["enum"]))
                    .collect();
                if !known.is_empty() && !known.contains(&name.as_str()) {
                    let next_step = closest(name, &known).map_or(
                        format!("remove it; a key here is {}", one_of(&known)),
                        |near| format!("did you mean `{near}`?"),
                    );
                    return fault(
                        &key,
                        format!(
                            "is not a known key (its value is {})",
                            abridge(&value[name].to_string(), 80)
                        ),
                        next_step,
                    );
                }
                (
                    &value[name],
                    wanted["properties"]
                        .get(name)
                        .unwrap_or(&wanted["additionalProperties"]),
                )
            }
            _ => (value, wanted),
        };
    }
    if let Some(missing) = strings(&wanted["required"])
        .into_iter()
        .find(|name| value.is_object() && value.get(name).is_none())
    {
        return fault(&key, format!("has a missing field `{missing}`"), "add it");
    }
    let variants = items(&wanted["oneOf"]).iter().chain([wanted]);
    let choices: Vec<_> = variants
        .flat_map(|variant| {
            strings(&variant["enum"])
                .into_iter()
                .chain(variant["const"].as_str())
        })
        .collect();
    let expected = match wanted["type"].as_str() {
        _ if !choices.is_empty() => one_of(&choices),
        Some("boolean") => "true or false".into(),
        Some("array") => "a list, [ … ]".into(),
        Some("object") => "an object, { … }".into(),
        Some("integer") => format!(
            "a whole number from {} to {}",
            wanted["minimum"], wanted["maximum"]
        ),
        _ => "a string".into(),
    };
    let next_step = value
        .as_str()
        .and_then(|typed| closest(typed, &choices))
        .map_or(format!("make it {expected}, or remove it"), |near| {
            format!("did you mean \"{near}\"?")
        });
    fault(
        &key,
        format!(
            "is {}, but must be {expected}",
            abridge(&value.to_string(), 80)
        ),
        next_step,
    )
}

fn closest<'k>(typed: &str, known: &[&'k str]) -> Option<&'k str> {
    known
        .iter()
        .copied()
        .find(|own| own.ends_with(&format!(".{typed}")))
        .or(nearest(typed, known.iter().copied()))
}

fn one_of(choices: &[&str]) -> String {
    match choices {
        [one, other] => format!("`{one}` or `{other}`"),
        _ => format!("one of `{}`", choices.join("`, `")),
    }
}

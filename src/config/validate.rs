//! Checks a configuration against its own schema, so that every error can name the key, the value and the fix.

use serde_json::{Value, json};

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

/// The schema is finite and has no references, which bounds the recursion.
pub fn check(value: &Value, schema: &Value, key: &str) -> Result<()> {
    let wrong = |expected: String| {
        Err(fault(
            key,
            format!(
                "is {}, but must be {expected}",
                abridge(&value.to_string(), 80)
            ),
            format!("make it {expected}, or remove it"),
        ))
    };
    if let Some(allowed) = schema["enum"]
        .as_array()
        .filter(|allowed| !allowed.contains(value))
    {
        let choices = allowed
            .iter()
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" or ");
        return match value
            .as_str()
            .and_then(|typed| nearest(typed, strings(&schema["enum"])))
        {
            Some(near) => Err(fault(
                key,
                format!("is {value}, but must be {choices}"),
                format!("did you mean \"{near}\"?"),
            )),
            None if key == "schemaVersion" && value.as_u64() > Some(1) => Err(fault(
                key,
                format!("is {value}, but this opcore reads only 1"),
                "upgrade opcore, or set it to 1",
            )),
            None => wrong(choices),
        };
    }
    match (schema["type"].as_str(), value) {
        (Some("object"), Value::Object(_)) => check_object(value, schema, key),
        (Some("array"), Value::Array(list)) => {
            list.iter().enumerate().try_for_each(|(index, item)| {
                check(item, &schema["items"], &format!("{key}[{index}]"))
            })
        }
        (Some("integer"), _)
            if !(schema["minimum"].as_u64()..=schema["maximum"].as_u64())
                .contains(&value.as_u64()) =>
        {
            wrong(format!(
                "a whole number from {} to {}",
                schema["minimum"], schema["maximum"]
            ))
        }
        (Some("string"), Value::String(_))
        | (Some("boolean"), Value::Bool(_))
        | (Some("integer") | None, _) => Ok(()),
        (Some("object"), _) => wrong("an object, { … }".into()),
        (Some("array"), _) => wrong("a list, [ … ]".into()),
        (Some("boolean"), _) => wrong("true or false".into()),
        (Some(_), _) => wrong("a string".into()),
    }
}

fn check_object(value: &Value, schema: &Value, key: &str) -> Result<()> {
    let known: Vec<&str> = entries(&schema["properties"])
        .map(|(name, _)| name.as_str())
        .chain(strings(&schema["propertyNames"]["enum"]))
        .collect();
    for (name, inner) in entries(value) {
        let inner_key = if key.is_empty() {
            name.clone()
        } else {
            format!("{key}.{name}")
        };
        if !known.is_empty() && !known.contains(&name.as_str()) {
            let with_ending = known
                .iter()
                .copied()
                .find(|code| code.ends_with(&format!(".{name}")));
            let next_step = match with_ending.or_else(|| nearest(name, known.iter().copied())) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("remove it; the keys here are {}", known.join(", ")),
            };
            return Err(fault(
                &inner_key,
                format!(
                    "is not a known key (its value is {})",
                    abridge(&inner.to_string(), 40)
                ),
                next_step,
            ));
        }
        check(
            inner,
            schema["properties"]
                .get(name)
                .unwrap_or(&schema["additionalProperties"]),
            &inner_key,
        )?;
    }
    match items(&schema["required"])
        .iter()
        .filter_map(Value::as_str)
        .find(|name| value.get(name).is_none())
    {
        Some(name) => Err(fault(
            key,
            format!("has no `{name}`"),
            format!("add \"{name}\""),
        )),
        None => Ok(()),
    }
}

//! Strict reading of the JSON that users write: a repeated key is an error, where serde would keep the last.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub fn parse_strict(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str::<Strict>(text).map(|strict| strict.0)
}

/// Why a manifest cannot be read.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Malformed {
    pub line: u32,
    pub reason: String,
}

impl Malformed {
    pub fn new(line: usize, reason: impl fmt::Display) -> Self {
        Self {
            line: line.max(1) as u32,
            reason: super::text::abridge(&reason.to_string(), 200),
        }
    }
}

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl From<serde_json::Error> for Malformed {
    fn from(cause: serde_json::Error) -> Self {
        Self::new(cause.line(), cause)
    }
}

/// JSON with comments and trailing commas, as in `tsconfig.json`. A file with no value is an empty object.
pub fn parse_commented(text: &str) -> Result<Value, Malformed> {
    Ok(commented(text)?.unwrap_or_else(|| Value::Object(Map::new())))
}

pub fn parse_strict_commented(text: &str) -> Result<Value, Malformed> {
    commented::<Strict>(text).map(|strict| strict.map_or(Value::Null, |strict| strict.0))
}

fn commented<T: de::DeserializeOwned>(text: &str) -> Result<Option<T>, Malformed> {
    let options = jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    jsonc_parser::parse_to_serde_value(text, &options)
        .map_err(|cause| Malformed::new(cause.line_display(), cause))
}

pub fn parse_toml<T: de::DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    toml::from_str(text).map_err(|cause: toml::de::Error| {
        let line = super::text::Lines::new(text).line_of(cause.span().map_or(0, |span| span.start));
        Malformed::new(
            line as usize,
            format_args!("{} at line {line}", cause.message()),
        )
    })
}

/// JavaScript may cut a string inside a surrogate pair, and writes the half as an escape that serde refuses.
pub fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("the pattern is valid")
    });
    ESCAPE.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    })
}

/// A string or a list of strings.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Indented, with a final newline.
pub fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types have only string keys") + "\n"
}

struct Strict(Value);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StrictVisitor).map(Strict)
    }
}

struct StrictVisitor;

impl<'de> Visitor<'de> for StrictVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Strict(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` is repeated")));
            }
            object.insert(key, access.next_value::<Strict>()?.0);
        }
        Ok(object.into())
    }
}

/// Merges as JavaScript tools' own helpers do: objects by key, and lists one after the other.
pub fn merge(target: &mut Value, addition: Value) {
    match (target, addition) {
        (Value::Object(target), Value::Object(addition)) => {
            for (key, value) in addition {
                merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(target), Value::Array(addition)) => target.extend(addition),
        (target, addition) if target.is_null() || !addition.is_null() => *target = addition,
        _ => {}
    }
}

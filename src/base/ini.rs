//! INI files as Python's tools read them: a value goes on over indented lines.

use configparser::ini::Ini;
use serde_json::Value;

/// Sections of string values. `Null` when the text is malformed.
pub fn parse(text: &str) -> Value {
    let mut reader = Ini::new_cs();
    reader.set_multiline(true);
    reader
        .read(text.to_owned())
        .map_or(Value::Null, |sections| {
            let mut all = serde_json::json!(sections);
            all.sort_all_objects();
            all
        })
}

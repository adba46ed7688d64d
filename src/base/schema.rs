//! JSON Schemas generated from types: Draft 2020-12, with closed objects.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// For what users write: self-contained, and a field with a default may be left out.
pub fn of_input<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true))
}

/// For what opcore prints.
pub fn of_output<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let close = |schema: &mut Schema| {
        if schema.get("properties").is_some() {
            schema.insert("additionalProperties".into(), false.into());
        }
        // `uint32` and its kin are not standard formats, and strict validators refuse them.
        schema.remove("format");
    };
    settings
        .with_transform(RecursiveTransform(close))
        .into_generator()
        .into_root_schema_for::<T>()
        .into()
}

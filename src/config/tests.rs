use proptest::prelude::*;

use super::*;
use crate::analysis::fixture::{mutate, seeded};
use crate::model::code::{RuleCode, RuleLevel};

const FULL: &str = r#"{
  "$schema": "x", "verify": {"any": null}, "schemaVersion": 1,
  "sense": {"importantFanIn": 3, "maxModuleExports": 30},
  "coverage": {"allowPartial": false},
  "targets": {"exclude": ["./vendor/", "gen"]},
  "resolve": {"aliases": {"@/": "src/"}, "pythonRoots": ["."]},
  "rules": {"sense": "warn", "sense.duplication.token_region": "off"},
  "overrides": [{"paths": ["**/*.test.ts"], "rules": {"sense": "off"}}, {"paths": ["core"], "rules": {"sense.duplication": "error"}}],
  "boundaries": [{"from": ["a/**"], "forbid": ["b/**"], "why": "layers"}],
  "workflows": {"ci": {"sense": {"maxModuleExports": 15}, "targets": {"exclude": ["docs"]}}}
}"#;

fn settings(text: &str, choices: &Choices) -> Result<Settings> {
    Config::parse(text)?.settings(choices)
}

#[test]
fn objects_merge_by_key_and_lists_are_replaced() {
    let choices = Choices {
        workflow: Some("ci".into()),
        strict: true,
        allow_partial: true,
        ..Choices::default()
    };
    let merged = settings(FULL, &choices).unwrap();
    assert_eq!(
        (
            merged.values.sense.important_fan_in,
            merged.values.sense.max_module_exports
        ),
        (3, 15)
    );
    assert!(
        merged.is_strict()
            && merged.values.coverage.allow_partial
            && merged.excludes("docs/x")
            && !merged.excludes("vendor/x")
    );
    let origins = Config::parse(FULL).unwrap().explain(&choices).unwrap();
    let origin = |key: &str| {
        origins
            .iter()
            .find(|setting| setting.key == format!("sense.{key}"))
            .unwrap()
            .origin
    };
    assert_eq!(
        [
            "maxShapeMembers",
            "importantFanIn",
            "maxModuleExports",
            "resolution"
        ]
        .map(origin),
        [
            Origin::Default,
            Origin::File,
            Origin::Workflow,
            Origin::Flag
        ]
    );
}

#[test]
fn the_last_override_beats_the_longest_prefix() {
    let settings = settings(FULL, &Choices::default()).unwrap();
    let levels =
        |code| ["a.ts", "a.test.ts", "core/a.test.ts"].map(|path| settings.level(code, path));
    assert_eq!(
        levels(RuleCode::TokenRegion),
        [RuleLevel::Off, RuleLevel::Off, RuleLevel::Error]
    );
    assert_eq!(
        levels(RuleCode::RuntimeCycle),
        [RuleLevel::Warn, RuleLevel::Off, RuleLevel::Off]
    );
}

#[test]
fn errors_name_the_key_the_value_and_the_fix() {
    for (from, to, named) in [
        (
            "importantFanIn",
            "importantFanin",
            ["sense.importantFanin", "3", "`importantFanIn`"],
        ),
        (": 3,", ": 0,", ["sense.importantFanIn", "is 0", "from 1"]),
        (
            ": 15",
            ": \"15\"",
            [
                "workflows.ci.sense.maxModuleExports",
                "\"15\"",
                "whole number",
            ],
        ),
        (
            "false",
            "null",
            ["coverage.allowPartial", "null", "true or false"],
        ),
        (
            "\"warn\"",
            "\"warm\"",
            ["rules.sense", "\"warm\"", "\"warn\"?"],
        ),
        (
            "sense.duplication.token_region",
            "token_region",
            [
                "rules.token_region",
                "off",
                "sense.duplication.token_region",
            ],
        ),
        (
            "\"gen\"",
            "\"gen/**\"",
            ["targets.exclude", "gen/**", "literally"],
        ),
        (
            "\"docs\"",
            "\"../docs\"",
            ["workflows.ci.targets.exclude", "../docs", "root"],
        ),
        ("a/**", "a/{", ["boundaries[0]", "a/{", "**"]),
        (
            "\"coverage\"",
            "\"sense\"",
            ["`sense`", "repeated", "line 4"],
        ),
        (
            "\"ci\"",
            "\"precommit\"",
            ["workflows.precommit", "never", "pre-commit"],
        ),
    ] {
        let error = settings(&FULL.replace(from, to), &Choices::default())
            .err()
            .unwrap();
        let text = format!("{} {}", error.message, error.next_step);
        assert!(named.iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn bindings_and_restated_defaults_are_no_change_of_policy() {
    let differences = |text: &str| {
        Config::parse(text)
            .unwrap()
            .policy_differences(&Config::default())
    };
    assert!(
        differences(
            r#"{"documentation": {"bindings": [{"source": "a", "document": "b"}]}, "sense": {"importantFanIn": 10}}"#
        )
        .is_empty()
    );
    assert_eq!(
        differences(r#"{"sense": {"importantFanIn": 11}}"#),
        ["sense.importantFanIn"]
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_mutated_file_is_accepted_or_refused_by_name(edits in prop::collection::vec(any::<(usize, usize, usize)>(), 1..3)) {
        let text = mutate(FULL.as_bytes(), &edits, &["", "x", "-", "9", "*", "..", "[", "null", "é"]);
        if let Err(error) = settings(&String::from_utf8_lossy(&text), &Choices::default()) {
            prop_assert!(error.message.starts_with(CONFIG_FILE) && !error.next_step.is_empty());
        }
    }
}

//! Keeps what is known of one language out of the code that all of them share.

use std::path::Path;

use regex::Regex;

/// The languages' folders, the two files that register them, and code that is not about the analysed repository's languages.
const EXEMPT: &str = r"(?x)^(
    languages/(node|python|rust|go)/ | languages/mod\.rs | model/language\.rs
    # Surfaces are the pages of JavaScript frameworks, and opcore itself is built by Cargo and installed by npm.
    | selection/surfaces/ | build\.rs | integrations/init/install\.rs
    | cases/ | rules/tests/ | analysis/fixture\.rs | .*tests\.rs
)";
const NAMES: &str = r"\b(Language::(Node|Python|Rust|Go)|Dialect::(TypeScript|Tsx|Vue|Svelte|Astro|Python|Rust|Go)|languages::(node|python|rust|go))\b";
const LITERALS: &str = r#"(?x)"(
    (py|pyi|rs|go|tsx?|jsx?|mjs|cjs|vue|svelte)
    | [^"\ ]*( \.(py|pyi|go|tsx?|jsx?|mjs|cjs|vue|svelte) | (\}|mod|lib|main)\.rs | package\.json | Cargo\.(toml|lock) | go\.(mod|sum|work)
        | pyproject\.toml | setup\.cfg | tsconfig\.json | node_modules/? | __\w+__ )
)""#;

fn faults_in(text: &str) -> Vec<String> {
    let product = text.split("\nmod tests {").next().unwrap();
    let code: String = product
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    [NAMES, LITERALS]
        .iter()
        .flat_map(|pattern| {
            Vec::from_iter(
                Regex::new(pattern)
                    .unwrap()
                    .find_iter(&code)
                    .map(|found| found.as_str().to_owned()),
            )
        })
        .collect()
}

fn gather(root: &Path, folder: &Path, faults: &mut Vec<String>) {
    let exempt = Regex::new(EXEMPT).unwrap();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path
            .strip_prefix(root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        if path.is_dir() {
            gather(root, &path, faults);
        } else if name.ends_with(".rs") && !exempt.is_match(&name) {
            faults.extend(
                faults_in(&std::fs::read_to_string(&path).unwrap())
                    .iter()
                    .map(|fault| format!("{name}: {fault}")),
            );
        }
    }
}

#[test]
fn shared_code_names_no_language_ending_or_manifest() {
    let (root, mut faults) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        Vec::new(),
    );
    gather(&root, &root, &mut faults);
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn each_kind_of_leak_is_seen() {
    let leaks = r#"if language == Language::Go && name == "Cargo.toml" { format!("{stem}.py") } else { "__init__" }"#;
    assert_eq!(faults_in(leaks).len(), 4);
}

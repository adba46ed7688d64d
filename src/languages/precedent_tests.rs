//! What one view takes over from another must be what resolving it alone gives.

use proptest::prelude::*;

use crate::analysis::fixture::{capture, options, seeded};
use crate::analysis::{Analysis, Purpose, State};
use crate::model::language::Language;
use crate::resolve::Outcome;

/// Files with the text that they always have, and the lines that they may have. `$` in a line stands for one of the names.
struct Shape {
    files: &'static [(&'static str, &'static str)],
    lines: &'static [&'static str],
    names: &'static [&'static str],
}

const RUST: Shape = Shape {
    files: &[
        ("src/lib.rs", "mod ant; mod bee; mod cow; use self::ant::*;"),
        ("src/ant.rs", "pub mod elk; use super::bee::*;"),
        (
            "src/ant/elk.rs",
            "use super::*; fn f() { fox::go(); bee::go(); }",
        ),
        (
            "src/bee.rs",
            "use crate::cow::*; pub mod den { pub mod elk {} }",
        ),
        ("src/cow.rs", "use crate::bee::den::Kit;"),
    ],
    lines: &[
        "pub use crate::$::*;",
        "use $::*;",
        "pub use crate::$ as fox;",
        "pub use crate::bee::den as $;",
        "pub use crate::ant::$;",
        "use crate::cow::$::Thing;",
        "use $::Thing;",
        "use crate::bee::den::Kit as $;",
        "use ::$::Thing;",
        "fn g() { $::go(); }",
        "fn h() { use crate::$; fox::go(); }",
    ],
    names: &["ant", "bee", "cow", "elk", "fox", "den"],
};

const TYPESCRIPT: Shape = Shape {
    files: &[
        (
            "ant.ts",
            "import { Kit } from './bee'; export { Kit as Pup };",
        ),
        ("bee.ts", "export * from './cow';"),
        ("cow.ts", ""),
        ("elk.ts", "import { Pup } from './ant'; export { Pup };"),
        ("fox.ts", "export { Kit, Pup } from './cow';"),
        ("cow.js", ""),
    ],
    lines: &[
        "export type $ = 1;",
        "export const $ = 1;",
        "export const enum $ { A }",
        "export { Kit as $ } from './fox';",
        "export { default as $ } from './cow';",
        "import type { $ } from './elk'; export default $;",
        "import { $ } from './bee'; use($);",
        "import { Cub } from './bee'; use(Cub); export { Cub as $ };",
        "export * from './fox';",
    ],
    names: &["Kit", "Pup", "Cub"],
};

type Lines = Vec<(usize, usize)>;

fn lines() -> impl Strategy<Value = Lines> {
    prop::collection::vec((0..60usize, 0..60usize), 0..3)
}

fn file(shape: &Shape, index: usize, lines: &Lines) -> String {
    let (path, fixed) = shape.files[index % shape.files.len()];
    let mut text = format!("//- {path}\n");
    for (line, name) in lines {
        let name = shape.names[name % shape.names.len()];
        text += &shape.lines[line % shape.lines.len()].replace('$', name);
        text += "\n";
    }
    text + fixed + "\n"
}

fn references(state: &State<'_>) -> Vec<String> {
    let mut all = Vec::new();
    for file in state.sources() {
        for reference in state.references(file) {
            let outcome = match reference.outcome {
                Outcome::Edge(target, kind) => format!("{} {kind}", state.path(target)),
                Outcome::Implicit(target) => state.path(target).to_string(),
                Outcome::Undeclared(_) | Outcome::Presumed(_) => "elsewhere".into(),
                other => format!("{other:?}"),
            };
            let (import, part) = (reference.import, reference.part);
            all.push(format!(
                "{} {import:?} {part:?} {outcome}",
                state.path(file)
            ));
        }
    }
    for edge in &state.graph.edges {
        let (from, to) = (state.path(edge.from), state.path(edge.to));
        all.push(format!("{from} -> {to} {} {:?}", edge.kind, edge.import));
    }
    let resolution = &state.resolution;
    for file in state.sources() {
        let (path, node) = (state.path(file), state.path(state.node_of(file)));
        let is_built = !resolution.unbuilt.contains(&file);
        all.push(format!("{path} in {node}, built: {is_built}"));
    }
    for problem in &resolution.problems {
        all.push(format!("{} is malformed", state.path(problem.file)));
    }
    all.push(format!("{:?}", resolution.roots(Language::Python, "zoo")));
    all
}

/// The view before a change takes over from the one after it.
fn taken_over_and_alone(before: &str, change: &str) -> (Vec<String>, Vec<String>) {
    let (both, alone) = (capture(&[before, change]), capture(&[before]));
    let [both, alone] =
        [&both, &alone].map(|it| Analysis::of(it, &options(), Purpose::Gate).unwrap());
    (references(&both.befores[0]), references(&alone.after))
}

fn project(shape: &Shape, lines: &[Lines]) -> String {
    let files = (0..shape.files.len()).map(|index| file(shape, index, &lines[index]));
    files.collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_edit_to_rust(all in prop::collection::vec(lines(), 6), edited in 0..60usize, new in lines()) {
        let before = project(&RUST, &all) + "//- Cargo.toml\n[package]\nname = 'zoo'\nedition = '2021'";
        let (taken, alone) = taken_over_and_alone(&before, &file(&RUST, edited, &new));
        prop_assert_eq!(taken, alone);
    }

    #[test]
    fn an_edit_to_typescript(all in prop::collection::vec(lines(), 6), edited in 0..60usize, new in lines()) {
        let (taken, alone) = taken_over_and_alone(&project(&TYPESCRIPT, &all), &file(&TYPESCRIPT, edited, &new));
        prop_assert_eq!(taken, alone);
    }

    #[test]
    fn a_typescript_file_that_goes(all in prop::collection::vec(lines(), 6), gone in 0..6usize) {
        let change = format!("//- {} gone", TYPESCRIPT.files[gone].0);
        let (taken, alone) = taken_over_and_alone(&project(&TYPESCRIPT, &all), &change);
        prop_assert_eq!(taken, alone);
    }
}

#[test]
fn a_change_in_one_language_leaves_all_that_is_known_of_the_others() {
    let project = "//- Cargo.toml\n[package]\nname = 'zoo'\n//- src/lib.rs\nmod ant;\n//- src/ant.rs\n\n//- src/stray.rs\n
//- go.mod\nmodule zoo\n//- bee/a.go\npackage bee\n//- bee/b.go\npackage bee\n//- main.go\npackage main\nimport \"zoo/bee\"
//- zoo/__init__.py\nfrom . import cow\n//- zoo/cow.py\n\n//- elk.ts\nimport './fox';\n//- fox.ts\n\n";
    for manifest in ["{}", "{"] {
        for change in [
            "//- src/lib.rs\nmod stray;",
            "//- main.go\npackage main",
            "//- zoo/__init__.py\nimport os",
            "//- elk.ts\nimport 'fs';",
        ] {
            let before = format!("{project}//- package.json\n{manifest}");
            let (taken, alone) = taken_over_and_alone(&before, change);
            assert_eq!(taken, alone, "{change}");
        }
    }
}

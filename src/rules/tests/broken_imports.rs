//! Which imports a change certainly breaks.

use super::{CHAIN, GO, check, config};

#[test]
fn renaming_a_go_module_breaks_the_imports_of_its_old_name() {
    check(
        GO,
        "//- go.mod\nmodule x.dev/m/v2",
        &["error broken_import a/a.go:2"],
    );
    check(
        GO,
        "//- go.mod\nmodule x.dev/m/v2\nrequire x.dev/m v1.0.0",
        &[],
    );
    check(
        GO,
        "//- go.mod\nmodule x.dev/n\n//- a/a.go\npackage a\nimport _ \"x.dev/n/b\"\nimport _ \"y.dev/z\"",
        &["warn undeclared_dependency a/a.go:3"],
    );
}

#[test]
fn a_manifest_that_cannot_be_read_breaks_no_import() {
    check(
        GO,
        "//- go.mod\nmodul (((",
        &["error syntax_error go.mod:1"],
    );
    let workspace = r#"//- package.json
{"workspaces": ["p/*"]}
//- m.js
import 'b/s';
import './x.js';
//- x.js
//- p/b/package.json
{"name": "b", "exports": {"./s": "./q.js"}}
//- p/b/q.js
"#;
    check(
        workspace,
        "//- p/b/package.json\n{",
        &["error syntax_error p/b/package.json:2"],
    );
    check(
        workspace,
        "//- p/b/package.json\n{\n//- x.js gone",
        &[
            "error broken_import m.js:2",
            "error syntax_error p/b/package.json:2",
        ],
    );
    let beside_old_damage = format!("{workspace}//- p/c/package.json\n{{\n//- p/c/c.js\n");
    let unexported = "//- p/b/package.json\n{\"name\": \"b\", \"exports\": {\"./t\": \"./q.js\"}}";
    check(
        &beside_old_damage,
        unexported,
        &["error broken_import m.js:1"],
    );
}

#[test]
fn a_stylesheet_can_suppress_its_findings() {
    let sheet = "//- package.json\n{}\n//- a.css\n/* opcore-ignore sense.broken_import: the build writes it */\n@import './b.css';\n@import './c.css';";
    check(
        "",
        sheet,
        &[
            "error broken_import a.css:3",
            "suppressed broken_import a.css:2",
        ],
    );
}

#[test]
fn broken_imports_fire_when_certain() {
    check(CHAIN, "//- b.ts gone", &["error broken_import a.ts:1"]);
    check(
        CHAIN,
        "//- b.ts\nimport './typo';",
        &["error broken_import b.ts:1"],
    );
    check(
        "//- util.py\n//- app.py\nimport util",
        "//- util.py gone",
        &["error broken_import app.py:1"],
    );
    check(
        "//- p/__init__.py\nX = 1\n//- app.py\nfrom p import X",
        "//- p/__init__.py\nY = 1",
        &["error missing_name app.py:1"],
    );
    check(GO, "//- b/b.go gone", &["error broken_import a/a.go:2"]);
    check(
        "//- src/lib.rs\nmod a;\n//- src/a.rs\n",
        "//- src/a.rs gone",
        &["error broken_import src/lib.rs:1"],
    );
}

#[test]
fn broken_imports_stay_quiet_when_unsure() {
    check(
        "//- a.ts\nimport './gone';",
        "//- a.ts\n\nimport './gone';",
        &[],
    );
    check(
        "//- a.ts\nimport './gone';\nrun();",
        "//- a.ts gone\n//- lib/a.ts\nimport '../gone';\nrun();",
        &[],
    );
    check(
        "//- .gitignore\ngen/",
        "//- a.ts\nimport './gen/client';",
        &[],
    );
    check(
        "//- tsconfig.json\n{\"extends\": \"./.kit/tsconfig.json\"}",
        "//- a.ts\nimport './$types';",
        &[],
    );
    check(
        &config(r#""targets": {"exclude": ["vendor"]}"#),
        "//- a.ts\nimport './vendor/x';",
        &[],
    );
    check(
        "//- six.py\n//- app.py\nimport six",
        "//- six.py gone\n//- requirements.txt\nsix==1.16",
        &[],
    );
    check(
        "//- p/__init__.py\n//- p/fast.pyx",
        "//- p/a.py\nfrom .fast import f",
        &[],
    );
    check(
        "//- p/__init__.py",
        "//- p/a.py\ntry:\n    from .fast import f\nexcept ImportError:\n    pass",
        &[],
    );
}

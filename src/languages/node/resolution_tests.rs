use crate::languages::resolution_tests::{check, resolve};

#[test]
fn a_referenced_project_governs_the_files_that_it_includes() {
    check(
        r#"//- tsconfig.json
{"files": [], "references": [{"path": "./tsconfig.app.json"}]}
//- tsconfig.app.json
{"include": ["app"], "compilerOptions": {"baseUrl": "app", "rootDirs": ["app", "made"]}}
//- app/a.ts
import 'b'; import './c';
//- app/b.ts
//- made/c.ts"#,
        &[
            "app/a.ts -> app/b.ts runtime",
            "app/a.ts -> made/c.ts runtime",
        ],
    );
}

#[test]
fn pnpm_members_need_no_node_modules() {
    let project = "//- pnpm-workspace.yaml\npackages:\n  - 'p/*' # all\n//- p/a/package.json\n{\"dependencies\": {\"b\": \"workspace:*\"}}\n//- p/a/x.js\nrequire('b');\n//- p/b/package.json\n{\"name\": \"b\", \"main\": \"lib/index.js\"}\n//- p/b/src/index.ts";
    check(project, &["p/a/x.js -> p/b/src/index.ts runtime"]);
}

#[test]
fn a_committed_node_modules_folder_supplies_undeclared_names() {
    let project = "//- package.json\n{\"dependencies\": {\"kit\": \"1\"}}\n//- node_modules/kit/index.js\n\
        //- src/node_modules/util-x.js\n//- src/node_modules/ui/package.json\n{\"exports\": \"./ui.js\"}\n\
        //- src/node_modules/ui/ui.js\n//- src/a/a.js\nimport 'kit'; import 'ui'; import 'util-x';\n//- b.js\nimport 'ui';";
    check(
        project,
        &[
            "src/a/a.js -> src/node_modules/ui/ui.js runtime",
            "src/a/a.js -> src/node_modules/util-x.js runtime",
            "b.js unresolved ui",
        ],
    );
}

#[test]
fn a_require_parameter_counts_for_a_loader_but_not_in_a_bundle() {
    check(
        "//- a.js\ndefine(function (require) { require('./b'); });\n//- b.js",
        &["a.js -> b.js deferred"],
    );
    check(
        "//- a.js\nrun({ 1: [function (require) { require('./b'); }] });\n//- b.js",
        &[],
    );
}

#[test]
fn erased_imports_are_type_only() {
    let kind = |config: &str, code: &str| {
        let project = format!(
            "//- tsconfig.json\n{{\"compilerOptions\": {{{config}}}}}\n//- a.tsx\n{code}\n//- b.ts\nexport * from './c';\n\
             //- c.ts\nexport class V {{}}\nexport interface T {{}}\n\
             export namespace Types {{ export type A = 1; namespace B {{}} }}\n\
             export namespace Values {{ export namespace B {{ export const c = 1; }} }}"
        );
        resolve(&project, false)[0]
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    let metadata = "\"emitDecoratorMetadata\": true";
    for (config, code, expected) in [
        ("", "import { V } from './b'; let v: V;", "type_only"),
        ("", "import { V } from './b'; new V();", "runtime"),
        (
            "",
            "import { V } from './b'; function f(V) { return V; }",
            "type_only",
        ),
        (
            "",
            "import { V } from './b'; function f(V) {} use({ V });",
            "runtime",
        ),
        ("", "export { T } from './b';", "type_only"),
        ("", "import { T } from './b'; export { T };", "type_only"),
        ("", "export { V } from './b';", "runtime"),
        ("", "function f() { return require('./b'); }", "deferred"),
        ("", "class A { b = require('./b'); }", "deferred"),
        (
            "",
            "class A { static b = module.require('./b'); }",
            "runtime",
        ),
        ("", "export import b = require('./b');", "runtime"),
        (
            "",
            "import { V } from './b'; for (const V of all) use(V);",
            "type_only",
        ),
        (
            "",
            "import { V } from './b'; { class V {} new V(); }",
            "type_only",
        ),
        (
            "",
            "import { V } from './b'; import A = V.A; import B = A.B; let b: B;",
            "type_only",
        ),
        (
            "",
            "import { V } from './b'; import A = V.A; import B = A.B; new B();",
            "runtime",
        ),
        (
            "",
            "import { V } from './b'; export import A = V.A;",
            "runtime",
        ),
        ("", "export { Types } from './b';", "type_only"),
        ("", "export { Values } from './b';", "runtime"),
        ("", "import { V } from './b'; const a = <p />;", "type_only"),
        (
            "\"jsxFactory\": \"V.h\"",
            "import { V } from './b'; const a = <p />;",
            "runtime",
        ),
        ("", "import React from './b'; const a = <p />;", "runtime"),
        (
            "\"verbatimModuleSyntax\": true",
            "import { type T } from './b';",
            "runtime",
        ),
        (
            metadata,
            "import { V } from './b'; class A { @on() run(v: V) {} }",
            "runtime",
        ),
        (
            metadata,
            "import { T } from './b'; class A { @on() run(t: T) {} }",
            "type_only",
        ),
    ] {
        assert_eq!(kind(config, code), expected, "{code}");
    }
}

#[test]
fn declarations_platforms_and_patterns() {
    check(
        "//- a.ts\nimport './x';\n//- b.ts\nimport type {} from './x';\n//- x.js\n//- x.d.ts",
        &["a.ts -> x.js runtime", "b.ts -> x.d.ts type_only"],
    );
    check(
        "//- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"x\": [\"./x.d.ts\"]}}}\n\
         //- a.ts\nimport 'x';\n//- b.ts\nimport type {} from 'x';\n//- x.js\n//- x.d.ts",
        &["a.ts -> x.js runtime", "b.ts -> x.d.ts type_only"],
    );
    check(
        "//- a.ts\nimport './x';\n//- x.ios.ts\n//- x.web.ts",
        &["a.ts -> x.ios.ts deferred", "a.ts -> x.web.ts deferred"],
    );
    check(
        "//- a.ts\nimport(`./p/${x}`);\n//- p/one.ts\n//- q.ts",
        &[
            "a.ts -> p/one.ts deferred",
            "a.ts unsupported_dynamic ./p/*",
        ],
    );
}

#[test]
fn a_computed_name_goes_through_package_imports_when_one_key_fits() {
    let project = |keys: &str| {
        format!(
            "//- package.json\n{{\"imports\": {{{keys}}}}}\n//- a.ts\nimport(`#p/${{x}}`);\n//- p/one.ts"
        )
    };
    check(
        &project(r##""#p/*": "./p/*.js""##),
        &["a.ts -> p/one.ts deferred", "a.ts unsupported_dynamic #p/*"],
    );
    check(
        &project(r##""#p/*": "./p/*.js", "#p/odd": "./a.js""##),
        &["a.ts unresolved #p/*"],
    );
}

#[test]
fn components_and_stylesheets() {
    check(
        "//- A.vue\n<!-- <script>import './no'</script> -->\n<script setup lang=\"ts\">import B from './B.svelte'</script>\n<style>@use './s/theme';</style>\n//- B.svelte\n//- s/_theme.scss\n// @import 'no';\na { background: url(../dot.png), url(data:x) }\n//- dot.png",
        &[
            "A.vue -> B.svelte runtime",
            "A.vue -> s/_theme.scss asset",
            "s/_theme.scss -> dot.png asset",
        ],
    );
}

#[test]
fn a_malformed_manifest_is_named_and_the_rest_resolves() {
    check(
        "//- tsconfig.json\n{\n//- a.ts\nimport './b';\n//- b.ts",
        &["a.ts -> b.ts runtime", "tsconfig.json malformed"],
    );
    check(
        "//- Cargo.toml\n[\n//- src/lib.rs\nmod a;\n//- src/a.rs",
        &["src/lib.rs -> src/a.rs structural", "Cargo.toml malformed"],
    );
}

use proptest::prelude::*;

use crate::analysis::fixture::{mutate, seeded};
use crate::model::facts::{Fault, FileFacts, Fingerprints, Module, Tokens};
use crate::model::index::Symbols;
use crate::model::language::Dialect;

fn module(text: &str, dialect: Dialect) -> Module {
    FileFacts::decode(super::extract(Some(text.as_bytes()), dialect).module)
        .unwrap()
        .module
}

#[test]
fn items_in_a_rust_macro_call_keep_their_place_among_the_others() {
    let text = "fn first() {}
cfg_rt! { fn second() {} cfg_io! { fn third() {} } }
impl Kit {
    cfg_rt! { fn fourth(&self) {} }
    fn fifth(&self) {}
}
cfg_rt! { mod inner { fn last() {} } }";
    let records = super::extract(Some(text.as_bytes()), Dialect::Rust);
    let symbols = Symbols::decode(&records.symbols, &records.texts).unwrap();
    let found: Vec<_> = symbols
        .nodes()
        .map(|(id, name)| (name, symbols.definition(id).line))
        .collect();
    assert_eq!(
        found,
        [
            ("first", 1),
            ("second", 2),
            ("third", 2),
            ("Kit.fourth", 4),
            ("Kit.fifth", 5),
            ("inner.last", 7)
        ]
    );
}

#[test]
fn valid_code_that_trips_a_grammar_loses_nothing() {
    let node = "import './last';";
    for (dialect, code, last) in [
        (
            Dialect::Tsx,
            "const Box = styled.div<{ wide: boolean }>`width: 1px;`;",
            node,
        ),
        (Dialect::Tsx, "const a = <p>this & that</p>;", node),
        (
            Dialect::TypeScript,
            "export type * as all from './t';",
            node,
        ),
        (
            Dialect::TypeScript,
            "export { a } from './a' with { type: 'json' };",
            node,
        ),
        (
            Dialect::TypeScript,
            "export import a = require('./a');",
            node,
        ),
        (
            Dialect::TypeScript,
            "import defer * as late from './late';",
            node,
        ),
        (
            Dialect::TypeScript,
            "interface Pipe<in out T> { item: T }",
            node,
        ),
        (
            Dialect::TypeScript,
            "async function f() { for (await using x of all()) {} }",
            node,
        ),
        (Dialect::TypeScript, "let list: import('./t').T[];", node),
        (
            Dialect::TypeScript,
            "interface Get {\n  <K extends A>(key: K): K\n  <K extends B>(key: K): K\n  in?: string\n}",
            node,
        ),
        (
            Dialect::Python,
            "class Box[T: int = bool]: ...",
            "import last",
        ),
        (Dialect::Python, "lazy import json", "import last"),
        (
            Dialect::Rust,
            "unsafe extern \"C\" { pub safe fn abs(x: i32) -> i32; }",
            "use last;",
        ),
        (
            Dialect::Rust,
            "fn f() { check(try!(run()), str![[r#\"out\"#]]); }",
            "use last;",
        ),
        (
            Dialect::Rust,
            "fn f() { let A { #[cfg(x)] b, c } = add((D, #[cfg(not(x))] e::F)); }",
            "use last;",
        ),
        (
            Dialect::Rust,
            "fn f() { g::<-1>(); g::<u8, -20>(-1); }",
            "use last;",
        ),
        (
            Dialect::Rust,
            "struct S { a: Vec::<a::B>, b: std::vec::Vec::<Vec::<u8>> }",
            "use last;",
        ),
        (
            Dialect::Rust,
            "fn f() { let x: Vec::<u8> = Vec::<u8>::new(); }",
            "use last;",
        ),
        (Dialect::Rust, "type B = A<-1>;", "use last;"),
        (
            Dialect::Rust,
            "fn f(x: Vec::<u8>) -> Option::<u8> { g::<u8>(); None::<u8> }",
            "use last;",
        ),
        (Dialect::Rust, "impl From::<u8> for A::<1> {}", "use last;"),
        (
            Dialect::Rust,
            "fn f() { let Pair::<T> { a } = p; }",
            "use last;",
        ),
        (Dialect::Rust, "struct Unit where u8: Copy;", "use last;"),
        (
            Dialect::Rust,
            "fn f() { g(|a: A, b: B<C>,| a); }",
            "use last;",
        ),
        (
            Dialect::TypeScript,
            "interface Cell<in out _t> { abstract: 1 }",
            node,
        ),
        (Dialect::TypeScript, "export { a, type } from './a';", node),
        (Dialect::TypeScript, "type K = keyof readonly 1[];", node),
        (
            Dialect::TypeScript,
            "declare module 'm' {\n  global {\n    var v: 1;\n  }\n}",
            node,
        ),
        (
            Dialect::Python,
            "a = [*b for b in c]\nfor d in *a, *c:\n    e: f[1][2]",
            "import last",
        ),
        (
            Dialect::Go,
            "package p\nimport \"last\"\nfunc (s S) Each[T any](t T) { _, _ = new(1), new([]T) }",
            "",
        ),
        (
            Dialect::Rust,
            "fn f<T: Into::<u8>>(x: <T as Into::<u8>>::X) {}",
            "use last;",
        ),
        (
            Dialect::TypeScript,
            "const m = f<<T>(x: T) => T>(1<<a, 2);",
            node,
        ),
        (
            Dialect::TypeScript,
            "const m = f<<T extends A<B>, U>(x: T) => U>(), n = f<<T, U>(x: T) => U>();",
            node,
        ),
        (
            Dialect::Go,
            "package p\nimport \"last\"\nvar x = new(1 + 2)",
            "",
        ),
    ] {
        let module = module(&format!("{code}\n{last}\n"), dialect);
        assert_eq!(
            (module.fault, module.syntax_errors),
            (None, vec![]),
            "{code}"
        );
        assert!(
            module
                .imports
                .iter()
                .any(|import| import.specifier.ends_with("last")),
            "{code}"
        );
    }
}

#[test]
fn a_specifier_is_the_value_of_its_string() {
    let module = module(
        r"import './it\'s caf\u00e9 \x41\u{1F600}\ud83d\ude00';",
        Dialect::TypeScript,
    );
    assert_eq!(module.imports[0].specifier, "./it's café A😀😀");
}

#[test]
fn damage_counts_only_where_it_may_hide_an_import_or_export() {
    for (dialect, code, is_failure) in [
        (Dialect::TypeScript, "import { a from './a", true),
        (Dialect::TypeScript, "export { a, b", true),
        (
            Dialect::TypeScript,
            "function f() { let x = ; }\nimport './a';",
            false,
        ),
        (Dialect::Python, "from a import (b,", true),
        (Dialect::Python, "import a\ndef f():\n    x = = 1", false),
        (Dialect::Rust, "use a::{b, ;", true),
        (Dialect::Rust, "fn f(x: Vec::<u8>) { let y = - ; }", false),
        (Dialect::Go, "package p\nimport (\"a\"", true),
        (Dialect::Vue, "<script>import './a'", true),
    ] {
        let module = module(code, dialect);
        assert_eq!(module.failure_line().is_some(), is_failure, "{code}");
        assert!(is_failure || !module.syntax_errors.is_empty(), "{code}");
    }
}

#[test]
fn hostile_input_ends_with_a_fault_or_with_facts() {
    let many =
        |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    assert_eq!(
        module(&"/* a ".repeat(20_000), Dialect::TypeScript).fault,
        Some(Fault::TooMuchLexing)
    );
    assert_eq!(
        module(&"a<".repeat(1_000_000), Dialect::TypeScript).fault,
        Some(Fault::TooMuchParsing)
    );
    assert_eq!(
        module(&"\0\x01".repeat(100), Dialect::Go).fault,
        Some(Fault::Binary)
    );
    assert_eq!(
        module(
            &many(70_000, &|n| format!("@use 'a{n}';")),
            Dialect::Stylesheet
        )
        .fault,
        Some(Fault::TooManyImports)
    );
    assert_eq!(
        module(
            &format!("def f():\n{}    import a", "    # note\n".repeat(20_000)),
            Dialect::Python
        )
        .imports
        .len(),
        1
    );
    let deep = format!(
        "import './a';\nlet x = {}1{};",
        "f(".repeat(20_000),
        ")".repeat(20_000)
    );
    assert_eq!(module(&deep, Dialect::TypeScript).imports.len(), 1);
    let records = super::extract(Some(deep.as_bytes()), Dialect::TypeScript);
    assert!(Symbols::decode(&records.symbols, &records.texts).is_some());
}

const SAMPLES: [(Dialect, &str); 7] = [
    (
        Dialect::TypeScript,
        include_str!("../../fixtures/shop/src/cart.ts"),
    ),
    (
        Dialect::Tsx,
        "// opcore-ignore sense: why\nconst { a } = require(`./${x}`);\nexport default () => <A b={a}>é & c</A>;\nexport type * from 'y';",
    ),
    (
        Dialect::Vue,
        "<script lang='ts' src=\"./a\">import b from 'b'</script><style scoped>@import url('c');</style>",
    ),
    (
        Dialect::Stylesheet,
        "@use 'a'; /* b */ .c { composes: d from './e'; background: url(f) } @media (g) { h {} }",
    ),
    (
        Dialect::Python,
        include_str!("../../fixtures/garden/src/garden/bed.py"),
    ),
    (
        Dialect::Rust,
        "#[path = \"a.rs\"] pub(crate) mod a;\nuse b::{c as d, self, *};\nextern crate e as f;\nimpl G for H { fn i(&self) { j!(k::l(self.m)); include_str!(\"n\") } }",
    ),
    (
        Dialect::Go,
        "//go:build a && !(b || c)\npackage p\nimport d \"e\"\n//go:embed \"f\" g\nvar H, I = d.J[k]()\ntype L struct { M; N int }\nfunc (l *L) O() { p := new(L); p.O() }",
    ),
];

const PIECES: [&str; 24] = [
    "", "\"", "'", "`", "(", ")", "{", "}", "[", "<", ">", "\n", "é", "/*", "#", "::", ".", "\\",
    "import ", "url(", "use ", "!", "=", "\u{a0}",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn mutated_source_gives_facts_that_decode(
        (dialect, text) in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec(any::<(usize, usize, usize)>(), 1..6),
        kept: prop::sample::Index,
    ) {
        let mut bytes = mutate(text.as_bytes(), &edits, &PIECES);
        bytes.truncate(kept.index(bytes.len() * 3 + 1));
        let records = super::extract(Some(&bytes), dialect);
        prop_assert!(FileFacts::decode(records.module.clone()).is_some() && Fingerprints::decode(records.prints).is_some());
        prop_assert!(Tokens::decode(&records.tokens, &crate::base::text::decode(&bytes)).is_some());
        prop_assert!(Symbols::decode(&records.symbols, &records.texts).is_some());
    }
}

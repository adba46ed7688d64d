//! Awkward shapes at two sizes. Ten times the size should cost about ten times as much.

use std::fs;

use super::measure::Bench;

const SIZES: [usize; 2] = [600, 6000];

type Files = Vec<(String, String)>;

struct Shape {
    name: &'static str,
    command: &'static str,
    /// The files at some size. Those with `OLD` in them are edited.
    files: fn(usize) -> Files,
}

const SHAPES: [Shape; 10] = [
    Shape {
        name: "a trait's method renamed above its implementations",
        command: "sense",
        files: implementations,
    },
    Shape {
        name: "a variant renamed in a TypeScript enum",
        command: "sense",
        files: wide_typescript_enum,
    },
    Shape {
        name: "every import left unused",
        command: "sense",
        files: unused_imports,
    },
    Shape {
        name: "a method renamed above a line of heirs",
        command: "sense",
        files: renamed_above_heirs,
    },
    Shape {
        name: "one method renamed in every class",
        command: "sense",
        files: renamed_in_many_classes,
    },
    Shape {
        name: "half of an enum renamed",
        command: "api",
        files: wide_enum,
    },
    Shape {
        name: "every export renamed",
        command: "sense",
        files: renamed_exports,
    },
    Shape {
        name: "a package of star imports",
        command: "impact",
        files: wide_stars,
    },
    Shape {
        name: "a chain of star imports",
        command: "impact",
        files: deep_stars,
    },
    Shape {
        name: "a chain of base classes",
        command: "impact",
        files: deep_bases,
    },
];

pub fn rows(runs: usize) {
    for Shape {
        name,
        command,
        files,
    } in SHAPES
    {
        for size in SIZES {
            let (bench, files) = (Bench::new(&format!("{name}, {size}"), runs), files(size));
            let write = |word| {
                for (path, text) in &files {
                    fs::write(bench.root.join(path), text.replace("OLD", word))
                        .expect("the folder is writable");
                }
            };
            write("old");
            for step in [
                &["init", "-q"][..],
                &["add", "-A"],
                &["commit", "-qm", "generated"],
            ] {
                bench.git(step);
            }
            write("new");
            let mut arguments = vec![command, "--json", "--no-cache"];
            arguments.extend((command == "sense").then_some("--advisory"));
            bench.row(command, bench.cold_runs(), || {
                bench.opcore(&bench.root, &arguments)
            });
        }
    }
}

fn lines(size: usize, line: impl Fn(usize) -> String) -> String {
    (0..size).map(|n| line(n) + "\n").collect()
}

fn renamed_exports(size: usize) -> Files {
    let uses = lines(size, |n| {
        format!("import {{ old{n} }} from './icons'; console.log(old{n});")
    });
    let exports = lines(size, |n| format!("export const OLD{n} = {n};"));
    vec![("icons.ts".into(), exports), ("use.ts".into(), uses)]
}

/// `m0.py` is the one that is edited.
fn modules(size: usize, first: &str, later: impl Fn(usize, usize) -> String) -> Files {
    let text = |n: usize| {
        n.checked_sub(1)
            .map_or(first.into(), |previous| later(n, previous))
    };
    (0..size).map(|n| (format!("m{n}.py"), text(n))).collect()
}

const FUNCTION: &str = "def f0():\n    return 'OLD'\n";

fn wide_stars(size: usize) -> Files {
    let mut files = modules(size, FUNCTION, |n, _| {
        format!("def f{n}():\n    return {n}\n")
    });
    files.push((
        "everything.py".into(),
        lines(size, |n| format!("from m{n} import *")),
    ));
    let user = |n| format!("from everything import *\ndef use():\n    return len(f{n}())\n");
    files.extend((0..size).map(|n| (format!("u{n}.py"), user(n))));
    files
}

fn deep_stars(size: usize) -> Files {
    modules(size, FUNCTION, |n, previous| {
        format!("from m{previous} import *\ndef f{n}():\n    return len(f{previous}())\n")
    })
}

fn deep_bases(size: usize) -> Files {
    modules(
        size,
        "class C0:\n    def step(self):\n        return 'OLD'\n",
        |n, previous| {
            format!(
                "from m{previous} import C{previous}\nclass C{n}(C{previous}):\n    def run(self):\n        return self.step()\n"
            )
        },
    )
}

fn unused_imports(size: usize) -> Files {
    let size = size / 10;
    let mut files = Vec::from_iter(
        (0..size).map(|n| (format!("m{n}.ts"), format!("export const old{n} = {n};\n"))),
    );
    let imports = lines(size, |n| format!("import {{ old{n} }} from './m{n}';"));
    files.push((
        "use.ts".into(),
        imports + &lines(size, |n| format!("console.log(OLD{n});")),
    ));
    files.push((
        ".opcore.json".into(),
        r#"{"schemaVersion": 1, "preset": "recommended"}"#.into(),
    ));
    files
}

fn renamed_above_heirs(size: usize) -> Files {
    let heirs = lines(size / 10, |n| {
        format!(
            "class C{}(C{n}):\n    def m{n}(self):\n        return self.old()",
            n + 1
        )
    });
    vec![(
        "m.py".into(),
        format!("class C0:\n    def OLD(self):\n        return 1\n{heirs}"),
    )]
}

fn renamed_in_many_classes(size: usize) -> Files {
    let pair = |n| {
        [
            (
                format!("d{n}.py"),
                format!("class A{n}:\n    def OLD(self):\n        return {n}\n"),
            ),
            (
                format!("u{n}.py"),
                format!("from d{n} import A{n}\ndef use(a: A{n}):\n    return a.old()\n"),
            ),
        ]
    };
    (0..size / 2).flat_map(pair).collect()
}

fn implementations(size: usize) -> Files {
    let types = lines(size, |n| {
        format!("pub struct S{n};\nimpl Job for S{n} {{ fn run_old(&self) {{}} }}")
    });
    vec![
        ("Cargo.toml".into(), CRATE.into()),
        (
            "lib.rs".into(),
            format!("pub trait Job {{ fn run_OLD(&self); }}\n{types}"),
        ),
    ]
}

fn wide_typescript_enum(size: usize) -> Files {
    let variants = lines(size, |n| format!("  V{n},"));
    vec![(
        "wide.ts".into(),
        format!("export enum Wide {{\n  OLD,\n{variants}}}\n"),
    )]
}

const CRATE: &str = "[package]\nname = \"wide\"\nversion = \"1.0.0\"\n[lib]\npath = \"lib.rs\"\n";

fn wide_enum(size: usize) -> Files {
    let variants = lines(size, |n| {
        format!("    V{}{n},", if n % 2 == 0 { "OLD" } else { "" })
    });
    vec![
        ("Cargo.toml".into(), CRATE.into()),
        ("lib.rs".into(), format!("pub enum Wide {{\n{variants}}}\n")),
    ]
}

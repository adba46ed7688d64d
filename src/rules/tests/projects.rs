//! Small projects that are written from a list of numbers. Each number decides one line, so changing it is an edit.

use crate::model::language::Language;

const FUNCTIONS: [&str; 3] = ["Rate", "Levy", "Floor"];
const CLASSES: [&str; 2] = ["Till", "Safe"];
const METHODS: [&str; 2] = ["Open", "Shut"];
const PARAMETERS: [&str; 2] = ["zone", "day"];
const USES: usize = 4;
const RELAYS: usize = 2;
pub const LINES: usize = RELAYS + FUNCTIONS.len() + CLASSES.len() + 1 + USES;

/// The choices that one number stands for.
struct Dice(u32);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        let value = self.0 as usize % sides;
        self.0 /= sides as u32;
        value
    }

    fn pick(&mut self, all: &[&'static str]) -> &'static str {
        all[self.roll(all.len())]
    }
}

enum Line {
    Blank,
    /// Passes on one name of an earlier module, or all of them.
    Relay {
        from: usize,
        name: Option<&'static str>,
    },
    Function {
        name: &'static str,
        arity: usize,
    },
    Class {
        name: &'static str,
        base: Option<(usize, &'static str)>,
        method: &'static str,
        arity: usize,
    },
    /// `Find`, which returns a class.
    Factory {
        from: usize,
        class: &'static str,
    },
    Call {
        from: usize,
        name: &'static str,
        arity: usize,
        by_module: bool,
    },
    MethodCall {
        from: usize,
        method: &'static str,
        arity: usize,
    },
    /// Gives a module an attribute from outside, where the language can.
    Assignment {
        from: usize,
        name: &'static str,
    },
}

/// A module takes only from earlier ones, so there is no cycle.
fn line(module: usize, place: usize, mut dice: Dice) -> Line {
    let (is_blank, from, arity) = (
        dice.roll(5) == 0,
        dice.roll(module.max(1)),
        dice.roll(6) / 4 + 1,
    );
    let (classes, factory) = (
        RELAYS + FUNCTIONS.len(),
        RELAYS + FUNCTIONS.len() + CLASSES.len(),
    );
    match place {
        _ if is_blank => Line::Blank,
        RELAYS.. if place < classes => Line::Function {
            name: FUNCTIONS[place - RELAYS],
            arity,
        },
        RELAYS.. if place < factory => Line::Class {
            name: CLASSES[place - classes],
            base: (module > 0 && dice.roll(2) == 0).then(|| (from, dice.pick(&CLASSES))),
            method: dice.pick(&METHODS),
            arity,
        },
        _ if module == 0 => Line::Blank,
        ..RELAYS if place == 0 => Line::Relay { from, name: None },
        ..RELAYS => Line::Relay {
            from,
            name: Some(dice.pick(&FUNCTIONS)),
        },
        _ if place == factory => Line::Factory {
            from,
            class: dice.pick(&CLASSES),
        },
        _ => match dice.roll(7) {
            0 => Line::Assignment {
                from,
                name: dice.pick(&FUNCTIONS),
            },
            1..4 => Line::MethodCall {
                from,
                method: dice.pick(&METHODS),
                arity,
            },
            _ => Line::Call {
                from,
                name: dice.pick(&FUNCTIONS),
                arity,
                by_module: dice.roll(2) == 0,
            },
        },
    }
}

fn list(arity: usize, item: impl Fn(&str) -> String) -> String {
    Vec::from_iter(PARAMETERS[..arity].iter().map(|name| item(name))).join(", ")
}

fn ones(arity: usize) -> String {
    list(arity, |_| "1".into())
}

fn typescript(line: Line, own: &str) -> String {
    let typed = |arity| list(arity, |name| format!("{name}: number"));
    let import = |name: &str, from| format!("import {{ {name} as {own} }} from './m{from}';");
    match line {
        Line::Blank | Line::Assignment { .. } => String::new(),
        Line::Relay { from, name: None } => format!("export * from './m{from}';"),
        Line::Relay {
            from,
            name: Some(name),
        } => format!("export {{ {name} as Passed }} from './m{from}';"),
        Line::Function { name, arity } => format!("export function {name}({}) {{}}", typed(arity)),
        Line::Class {
            name,
            base,
            method,
            arity,
        } => {
            let (import, extends) = base
                .map(|(from, base)| (import(base, from), format!("extends {own}")))
                .unwrap_or_default();
            format!(
                "{import} export class {name} {extends} {{ {method}({}) {{}} }}",
                typed(arity)
            )
        }
        Line::Factory { from, class } => format!(
            "{} export function Find(): {own} {{ throw 1; }}",
            import(class, from)
        ),
        Line::Call {
            from,
            name,
            arity,
            by_module: true,
        } => format!(
            "import * as {own} from './m{from}'; {own}.{name}({});",
            ones(arity)
        ),
        Line::Call {
            from, name, arity, ..
        } => format!("{} {own}({});", import(name, from), ones(arity)),
        Line::MethodCall {
            from,
            method,
            arity,
        } => format!(
            "{} {own}().{method}({});",
            import("Find", from),
            ones(arity)
        ),
    }
}

/// Each takes three lines.
fn python(line: Line, own: &str) -> String {
    let plain = |arity| list(arity, str::to_owned);
    let import = |name: &str, from| format!("from m{from} import {name} as {own}");
    match line {
        Line::Blank => "\n\n".into(),
        Line::Relay { from, name: None } => format!("from m{from} import *\n\n"),
        Line::Relay {
            from,
            name: Some(name),
        } => format!("from m{from} import {name} as Passed\n\n"),
        Line::Function { name, arity } => format!("def {name}({}): ...\n\n", plain(arity)),
        Line::Class {
            name,
            base,
            method,
            arity,
        } => {
            let (import, base) = base
                .map(|(from, base)| (import(base, from), own))
                .unwrap_or_default();
            format!(
                "{import}\nclass {name}({base}):\n    def {method}(self, {}): ...",
                plain(arity)
            )
        }
        Line::Factory { from, class } => {
            format!("{}\ndef Find() -> {own}: ...\n", import(class, from))
        }
        Line::Call {
            from,
            name,
            arity,
            by_module: true,
        } => format!("import m{from} as {own}\n{own}.{name}({})\n", ones(arity)),
        Line::Call {
            from, name, arity, ..
        } => format!(
            "def run_{own}():\n    {}\n    {own}({})",
            import(name, from),
            ones(arity)
        ),
        Line::MethodCall {
            from,
            method,
            arity,
        } => format!(
            "{}\n{own}().{method}({})\n",
            import("Find", from),
            ones(arity)
        ),
        Line::Assignment { from, name } => {
            format!("import m{from} as {own}\n{own}.{name} = print\n")
        }
    }
}

fn rust(line: Line, own: &str) -> String {
    let typed = |arity| list(arity, |name| format!("{name}: u8"));
    match line {
        Line::Blank | Line::Assignment { .. } => String::new(),
        Line::Relay { from, name: None } => format!("pub use crate::m{from}::*;"),
        Line::Relay {
            from,
            name: Some(name),
        } => format!("pub use crate::m{from}::{name} as Passed;"),
        Line::Function { name, arity } => format!("pub fn {name}({}) {{}}", typed(arity)),
        Line::Class {
            name,
            method,
            arity,
            ..
        } => format!(
            "pub struct {name}; impl {name} {{ pub fn {method}(&self, {}) {{}} }}",
            typed(arity)
        ),
        Line::Factory { from, class } => {
            format!("pub fn Find() -> crate::m{from}::{class} {{ loop {{}} }}")
        }
        Line::Call {
            from,
            name,
            arity,
            by_module: true,
        } => format!("fn {own}() {{ crate::m{from}::{name}({}); }}", ones(arity)),
        Line::Call {
            from, name, arity, ..
        } => format!(
            "fn run_{own}() {{ use crate::m{from}::{name} as {own}; {own}({}); }}",
            ones(arity)
        ),
        Line::MethodCall {
            from,
            method,
            arity,
        } => format!(
            "fn {own}() {{ crate::m{from}::Find().{method}({}); }}",
            ones(arity)
        ),
    }
}

/// Each is a file of its package.
fn go(line: Line) -> String {
    let typed = |arity| list(arity, |name| format!("{name} int"));
    let import = |from| format!("import other \"x.io/p/m{from}\"\n");
    match line {
        Line::Blank | Line::Relay { .. } | Line::Assignment { .. } => String::new(),
        Line::Function { name, arity } => {
            format!("func {name}({}) int {{ return 1 }}", typed(arity))
        }
        Line::Class {
            name,
            base,
            method,
            arity,
        } => {
            let (import, base) = base
                .map(|(from, base)| (import(from), format!("other.{base}")))
                .unwrap_or_default();
            format!(
                "{import}type {name} struct{{ {base} }}\nfunc ({name}) {method}({}) int {{ return 1 }}",
                typed(arity)
            )
        }
        Line::Factory { from, class } => {
            format!("{}func Find() other.{class} {{ panic(1) }}", import(from))
        }
        Line::Call {
            from,
            name,
            arity,
            by_module: true,
        } => format!("{}var _ = other.{name}({})", import(from), ones(arity)),
        Line::Call { name, arity, .. } => format!("var _ = {name}({})", ones(arity)),
        Line::MethodCall {
            from,
            method,
            arity,
        } => format!(
            "{}var _ = other.Find().{method}({})",
            import(from),
            ones(arity)
        ),
    }
}

/// `LINES` numbers make a module.
pub fn write(language: Language, numbers: &[u32]) -> String {
    let modules = 0..numbers.len() / LINES;
    let mut text = match language {
        Language::Go => "//- go.mod\nmodule x.io/p\n".to_owned(),
        Language::Rust => modules.clone().fold(
            "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2021\"\n//- src/lib.rs\n".into(),
            |text, module| format!("{text}mod m{module};\n"),
        ),
        Language::Node | Language::Python => String::new(),
    };
    for module in modules {
        text += &match language {
            Language::Node => format!("//- m{module}.ts\nexport {{}};\n"),
            Language::Python => format!("//- m{module}.py\n"),
            Language::Rust => format!("//- src/m{module}.rs\n"),
            Language::Go => String::new(),
        };
        for place in 0..LINES {
            let (line, own) = (
                line(module, place, Dice(numbers[module * LINES + place])),
                format!("own{place}"),
            );
            text += &match language {
                Language::Node => typescript(line, &own),
                Language::Python => python(line, &own),
                Language::Rust => rust(line, &own),
                Language::Go => {
                    format!("//- m{module}/f{place}.go\npackage m{module}\n{}", go(line))
                }
            };
            text.push('\n');
        }
    }
    text
}

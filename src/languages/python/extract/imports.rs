//! Finds a Python file's imports, and when each of them runs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::literal;
use crate::base::text::{abridge, has_word, is_word_byte, split_at_word};
use crate::model::facts::{Form, Import, Name, Selector, Timing};
use crate::syntax::tree::{Node, Syntax};

/// The imports, and the spans of the import statements.
pub fn read(syntax: &Syntax<'_>) -> (Vec<Import>, Vec<Range<usize>>) {
    let mut reader = ImportReader {
        imports: Vec::new(),
        guards: vec!["TYPE_CHECKING"],
        loaders: vec!["__import__".into()],
        lazy_modules: Vec::new(),
    };
    let (mut spans, mut calls) = (Vec::new(), Vec::new());
    let kinds = [
        "import_statement",
        "import_from_statement",
        "future_import_statement",
        "call",
        "assignment",
        "augmented_assignment",
    ];
    for node in syntax.nodes_of(&kinds) {
        match node.kind() {
            "import_statement" | "import_from_statement" | "future_import_statement" => {
                reader.statement(node);
                spans.push(node.span());
            }
            "call" => calls.push(node),
            "assignment" | "augmented_assignment"
                if node.field_text("left") == Some("__lazy_modules__") =>
            {
                let strings = node.descendants().filter(|part| part.kind() == "string");
                reader
                    .lazy_modules
                    .extend(strings.map(|name| name.text().trim_end_matches(['"', '\''])));
            }
            "assignment" | "augmented_assignment"
                if node.field_text("left") == Some("pytest_plugins") =>
            {
                let plugins = node.descendants().filter_map(literal);
                reader.imports.extend(plugins.map(|name| Import {
                    timing: Timing::Later,
                    ..node.import(name, Form::Implicit)
                }));
            }
            _ => {}
        }
    }
    for call in calls.iter() {
        reader.call(*call);
    }
    let mut seen = FxHashSet::default();
    reader.imports.extend(
        calls
            .into_iter()
            .filter_map(named_to_test_tool)
            .filter(|it| seen.insert(it.specifier.clone())),
    );
    (reader.imports, spans)
}

struct ImportReader<'a> {
    imports: Vec<Import>,
    /// The names of `TYPE_CHECKING` in this file.
    guards: Vec<&'a str>,
    /// The spellings of `import_module` in this file.
    loaders: Vec<String>,
    /// The strings of `__lazy_modules__` so far, each without its closing quote.
    lazy_modules: Vec<&'a str>,
}

/// Whether a string spells a module's full name. Of a relative import, only the end of that is known here.
fn spells(string: &str, specifier: &str) -> bool {
    let name = specifier.trim_start_matches('.');
    let starts: &[char] = if name == specifier {
        &['"', '\'']
    } else {
        &['.']
    };
    !name.is_empty()
        && string
            .strip_suffix(name)
            .is_some_and(|before| before.ends_with(starts))
}

fn dotted(node: Node<'_>) -> Name {
    node.leaves().map(Node::text).collect()
}

/// The name and alias of each item of an import statement.
pub fn items(statement: Node<'_>) -> impl Iterator<Item = (Name, Option<&str>)> {
    statement.fields("name").map(|item| {
        (
            dotted(item.field("name").unwrap_or(item)),
            item.field_text("alias"),
        )
    })
}

impl<'a> ImportReader<'a> {
    fn statement(&mut self, statement: Node<'a>) {
        let (timing, is_optional) = (self.timing(statement), is_guarded(statement));
        let can_be_lazy = timing == Timing::Load
            && statement.part("wildcard_import").is_none()
            && statement
                .lineage()
                .all(|above| !matches!(above.kind(), "try_statement" | "class_definition"));
        let lazy_modules = if can_be_lazy {
            self.lazy_modules.clone()
        } else {
            Vec::new()
        };
        let import = |specifier: &str, selectors| Import {
            timing: if lazy_modules.iter().any(|listed| spells(listed, specifier)) {
                Timing::Later
            } else {
                timing
            },
            is_optional,
            is_conditional: !statement.lineage().skip(1).all(|above| {
                above.index == 0
                    || matches!(
                        above.kind(),
                        "block" | "class_definition" | "decorated_definition"
                    )
            }),
            selectors,
            ..statement.import(specifier, Form::Declaration)
        };
        if statement.kind() == "import_statement" {
            for (name, alias) in items(statement) {
                if name == "importlib" || (name.starts_with("importlib.") && alias.is_none()) {
                    self.add_loader(format!("{}.import_module", alias.unwrap_or("importlib")));
                }
                self.imports.push(import(
                    &name,
                    alias
                        .map(|alias| Selector::new(Selector::MODULE, Some(alias)))
                        .into_iter()
                        .collect(),
                ));
            }
        } else if let Some(module) = statement.field("module_name").map(dotted) {
            let mut selectors: Vec<_> = statement
                .part("wildcard_import")
                .map(|_| Selector::new(Selector::ALL, None))
                .into_iter()
                .collect();
            for (name, alias) in items(statement) {
                match name.as_str() {
                    "TYPE_CHECKING" if self.guards.len() < 16 => self.guards.extend(alias),
                    "import_module" if module == "importlib" => {
                        self.add_loader(alias.unwrap_or(&name).into())
                    }
                    _ => {}
                }
                selectors.push(Selector::new(&name, alias));
            }
            self.imports.push(import(&module, selectors));
        }
    }

    fn add_loader(&mut self, name: String) {
        if !self.loaders.contains(&name) && self.loaders.len() < 16 {
            self.loaders.push(name);
        }
    }

    fn call(&mut self, call: Node<'_>) -> Option<()> {
        let callee = call
            .field_text("function")
            .filter(|callee| self.loaders.iter().any(|loader| loader == callee))?;
        let mut arguments =
            call.field("arguments")?
                .parts()
                .map(|argument| match argument.field("value") {
                    Some(value) if argument.kind() == "keyword_argument" => value,
                    _ => argument,
                });
        let first = arguments.next()?;
        let package = if callee == "__import__" {
            None
        } else {
            arguments.next()
        };
        let import = match pattern(first)
            .or_else(|| assigned_pattern(first))
            .and_then(|name| anchored(name, package))
        {
            Some(name) if name.contains('*') => call.import(&name, Form::Pattern),
            Some(name) => call.import(&name, Form::Call),
            None => call.import(&abridge(first.text(), 80), Form::Computed),
        };
        self.imports.push(Import {
            timing: Timing::Later,
            is_optional: is_guarded(call),
            ..import
        });
        Some(())
    }

    fn timing(&self, statement: Node<'_>) -> Timing {
        let is_lazy = statement.syntax.text[..statement.span().start]
            .trim_end_matches([' ', '\t'])
            .ends_with("lazy");
        let mut timing = if is_lazy { Timing::Later } else { Timing::Load };
        for node in statement.lineage() {
            let parent = node.parent();
            let test = matches!(parent.kind(), "if_statement" | "elif_clause")
                .then(|| parent.field("condition"))
                .flatten();
            match (parent.kind(), node.field_name(), test) {
                ("function_definition", ..) => timing = Timing::Later,
                (_, "consequence", Some(test)) if self.is_guard(test) => return Timing::Never,
                (_, "alternative", Some(test))
                    if test.kind() == "not_operator"
                        && test.first_part().is_some_and(|it| self.is_guard(it)) =>
                {
                    return Timing::Never;
                }
                (_, "consequence", Some(test)) if conjuncts(test).any(is_main_guard) => {
                    timing = Timing::Later
                }
                // `TYPE_CHECKING or EAGER` runs only when a switch is thrown.
                (_, "consequence", Some(test))
                    if test.field_text("operator") == Some("or")
                        && test.parts().any(|it| self.is_guard(it)) =>
                {
                    timing = Timing::Later
                }
                _ => {}
            }
        }
        timing
    }

    /// Whether a condition holds only for the type checker.
    fn is_guard(&self, test: Node<'_>) -> bool {
        conjuncts(test).any(|part| match part.kind() {
            "identifier" => self.guards.contains(&part.text()) || is_false_while_loading(part),
            "attribute" => part.field_text("attribute") == Some("TYPE_CHECKING"),
            kind => kind == "false",
        })
    }
}

/// Whether a flag, as `MYPY` often is, is set to `False` and stands nowhere else but in tests of it as the module loads.
fn is_false_while_loading(flag: Node<'_>) -> bool {
    let is_set = |name: &Node<'_>| {
        name.field_name() == "left"
            && name.parent().field_text("right") == Some("False")
            && name.parent().parent().parent().index == 0
    };
    let mentions = || {
        flag.syntax
            .nodes_of(&["identifier"])
            .filter(|name| name.text() == flag.text())
    };
    flag.parent().parent().index == 0
        && mentions().next().as_ref().is_some_and(is_set)
        && mentions()
            .skip(1)
            .all(|name| name.field_name() == "condition")
}

/// `mock.patch("a.b.name")` and its kin import the module that their string starts with.
fn named_to_test_tool(call: Node<'_>) -> Option<Import> {
    let callee = call.field("function")?;
    let takes_member = match callee.field_text("attribute").unwrap_or(callee.text()) {
        "patch" | "setattr" | "delattr" => true,
        "importorskip" | "run_module" => false,
        _ => return None,
    };
    let name = literal(call.field("arguments")?.first_part()?)?;
    let module = if takes_member {
        name.rsplit_once('.')?.0
    } else {
        name
    };
    let is_dotted = module
        .split('.')
        .all(|part| !part.is_empty() && part.bytes().all(is_word_byte));
    is_dotted.then(|| Import {
        timing: Timing::Later,
        ..call.import(module, Form::Implicit)
    })
}

/// The conditions that must all hold for `test` to.
fn conjuncts(test: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    test.walk(|node| {
        node.kind() == "parenthesized_expression" || node.field_text("operator") == Some("and")
    })
}

pub fn is_main_guard(test: Node<'_>) -> bool {
    test.kind() == "comparison_operator"
        && test.has_keyword("==")
        && test.parts().any(|side| side.text() == "__name__")
        && test.parts().any(|side| literal(side) == Some("__main__"))
}

/// Inside `try` or `suppress`, with a handler that an `ImportError` would reach, or under a test that the module exists.
fn is_guarded(import: Node<'_>) -> bool {
    let catches = |text: &str| {
        [
            "ImportError",
            "ModuleNotFoundError",
            "Exception",
            "BaseException",
        ]
        .iter()
        .any(|name| has_word(text, name))
    };
    let handles = |clause: Node<'_>| match clause.kind() {
        "except_clause" => {
            clause.field("value").is_none()
                || clause.fields("value").any(|value| catches(value.text()))
        }
        "with_clause" => {
            (clause.text().contains("suppress") || clause.text().contains("aises"))
                && catches(clause.text())
        }
        _ => false,
    };
    let is_handler = |node: Node<'_>| node.kind() == "except_clause" && handles(node);
    let mut blocks = import
        .lineage()
        .take_while(|node| node.kind() != "function_definition");
    blocks.any(|node| {
        let is_branch = matches!(node.field_name(), "consequence" | "alternative");
        let condition = is_branch
            .then(|| node.parent().field("condition"))
            .flatten();
        is_handler(node)
            || (node.field_name() == "body" && node.parent().parts().any(handles))
            || condition.is_some_and(asks_what_exists)
    })
}

/// Whether a condition looks for a module or a file, by itself or through a variable.
fn asks_what_exists(condition: Node<'_>) -> bool {
    let asks = |text: &str| {
        let signs = [
            "find_spec(",
            "find_loader(",
            "exists(",
            "is_file(",
            "isfile(",
            "sys.modules",
        ];
        signs.iter().any(|it| text.contains(it))
    };
    let is_flag = |name: Node<'_>| {
        let assignment = split_at_word(condition.syntax.text, &format!("\n{} = ", name.text()));
        assignment.is_some_and(|(_, rest)| rest.lines().next().is_some_and(asks))
    };
    asks(condition.text())
        || conjuncts(condition).any(|it| it.kind() == "identifier" && is_flag(it))
}

/// A module name with `*` for each computed part. `None` unless its start is fixed.
fn pattern(argument: Node<'_>) -> Option<String> {
    let formatted = match argument.kind() {
        "binary_operator" if argument.field_text("operator") == Some("%") => argument.field("left"),
        "call" => argument
            .field("function")
            .filter(|method| method.field_text("attribute") == Some("format"))
            .and_then(|it| it.field("object")),
        _ => None,
    };
    let mut name = String::new();
    if let Some(template) = formatted.and_then(literal) {
        name = format!("{}*", template.split(['%', '{']).next()?);
    } else {
        let is_joined = |node: Node<'_>| {
            (node.kind() == "string" && !node.is_leaf()) || node.field_text("operator") == Some("+")
        };
        for part in argument.walk(is_joined).filter(|part| !is_joined(*part)) {
            match (part.kind(), part.text().trim_matches(['{', '}'])) {
                ("string", _) => name.push_str(literal(part)?),
                ("string_content", _) => name.push_str(part.text()),
                ("" | "string_start" | "string_end", _) => {}
                // What follows is inside this package, as after a leading dot.
                (_, "__name__" | "__package__") if name.is_empty() => {}
                _ if name.ends_with('*') => {}
                _ => name.push('*'),
            }
        }
    }
    Some(name).filter(|name| !name.is_empty() && !name.starts_with('*'))
}

/// The pattern of a local variable that its function assigns once: `name = f"plugins.{x}"`.
fn assigned_pattern(variable: Node<'_>) -> Option<String> {
    let function = variable
        .lineage()
        .find(|above| above.kind() == "function_definition")
        .filter(|it| it.raw().after - it.index < 10_000)?;
    let mut bindings = function.descendants().filter(|node| {
        node.text() == variable.text() && node.kind() == "identifier" && !is_read(*node)
    });
    let only = bindings
        .next()
        .filter(|name| name.parent().kind() == "assignment" && bindings.next().is_none())?;
    pattern(only.parent().field("right")?).filter(|name| name.contains('*'))
}

fn is_read(name: Node<'_>) -> bool {
    matches!(
        name.parent().kind(),
        "argument_list" | "interpolation" | "subscript"
    ) || matches!(name.field_name(), "right" | "value" | "object")
}

/// Applies `import_module`'s `package` argument to a relative name.
fn anchored(name: String, package: Option<Node<'_>>) -> Option<String> {
    match (name.strip_prefix('.'), package) {
        (None, _) | (_, None) => Some(name),
        (Some(_), Some(package)) if matches!(package.text(), "__package__" | "__spec__.parent") => {
            Some(name)
        }
        (Some(rest), _) if rest.starts_with('.') => None,
        (Some(_), Some(package)) if package.text() == "__name__" => Some(name),
        (Some(_), Some(package)) => Some(format!("{}{name}", literal(package)?)),
    }
}

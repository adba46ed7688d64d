//! Finds the module tree, `use` declarations and qualified paths.
//!
//! It reads tokens, not nodes: the grammar gives macro arguments no structure, and real crates declare whole
//! module trees inside `cfg_if!` and its kin.

use rustc_hash::FxHashSet;

use super::context::takes_expressions;
use super::use_tree::LONGEST_PATH;
use super::{is_name, made_modules, string_value, use_tree};
use crate::base::text::unraw;
use crate::model::facts::{Context, Form, Import, ModuleItem, Name, RustFile, Selector, Timing};
use crate::model::index::scopes::ScopeId;
use crate::semantic::index::Declarations;
use crate::semantic::index::binder::Binder;
use crate::syntax::tree::{Node, Syntax};

/// Macros whose arguments are code for some other crate, or not code at all.
const QUOTING_MACROS: [&str; 6] = [
    "quote",
    "quote_spanned",
    "parse_quote",
    "parse_quote_spanned",
    "stringify",
    "syn_quote",
];

pub fn read(syntax: &Syntax<'_>, binder: &mut Binder<'_>) -> Declarations {
    let tokens: Vec<_> = syntax.root().leaves().collect();
    let mut reader = PathReader {
        tokens: &tokens,
        found: Declarations::default(),
        file: RustFile::default(),
        binder,
        unparsed_modules: Vec::new(),
        frames: vec![Frame {
            end: usize::MAX,
            ..Frame::default()
        }],
        attributes: Attributes::default(),
        seen_paths: FxHashSet::default(),
    };
    let mut at = 0;
    while at < tokens.len() {
        while reader
            .frames
            .pop_if(|frame| frame.end <= tokens[at].span().start)
            .is_some()
        {}
        at = reader.step(at);
    }
    let PathReader {
        mut found,
        mut file,
        binder,
        unparsed_modules,
        ..
    } = reader;
    binder.enclose(&unparsed_modules);
    let (scopes, numbering) = binder.number_namespaces(&mut found.module.imports);
    for scope in file
        .modules
        .iter_mut()
        .map(|module| &mut module.scope)
        .chain(&mut file.macro_scopes)
    {
        *scope = numbering.of(*scope);
    }
    file.modules.sort_by_key(|module| module.scope);
    file.macro_scopes.sort_unstable();
    file.macro_scopes.dedup();
    found.module.context = Context::Rust(RustFile { scopes, ..file });
    found
}

/// What holds up to some byte of the file.
#[derive(Clone, Copy, Default)]
struct Frame {
    end: usize,
    scope: ScopeId,
    is_conditional: bool,
    is_template: bool,
    /// In the input of a macro that may put it into a module of its own.
    may_be_moved: bool,
}

/// The attributes and visibility of the item that is about to start.
#[derive(Default)]
struct Attributes {
    span: std::ops::Range<usize>,
    paths: Vec<Name>,
    paths_are_conditional: bool,
    is_conditional: bool,
    is_public: bool,
    /// `pub(crate)` and its kin.
    is_shared: bool,
    exports_macro: bool,
    is_hidden: bool,
    /// The arguments of the last one, if its macro may make anything of a path.
    opaque_arguments: std::ops::Range<usize>,
}

struct PathReader<'a, 'b> {
    binder: &'a mut Binder<'b>,
    /// The bodies of the modules that stand among a macro's tokens.
    unparsed_modules: Vec<(std::ops::Range<usize>, Option<ScopeId>)>,
    tokens: &'a [Node<'a>],
    found: Declarations,
    file: RustFile,
    frames: Vec<Frame>,
    attributes: Attributes,
    /// By scope, and by whether they stand in a macro's body.
    seen_paths: FxHashSet<(ScopeId, bool, String)>,
}

impl<'a> PathReader<'a, '_> {
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text())
    }

    fn frame(&self) -> Frame {
        self.frames.last().copied().unwrap_or_default()
    }

    /// The index past the bracketed group that opens at `open`.
    fn past_group(&self, open: usize) -> usize {
        let end = self
            .tokens
            .get(open)
            .map_or(usize::MAX, |token| token.parent().span().end);
        self.tokens
            .partition_point(|token| token.span().start < end)
            .max(open + 1)
    }

    /// The tokens between the brackets that open at `open`.
    fn inside(&self, open: usize) -> &'a [Node<'a>] {
        let between = open + 1..self.past_group(open) - 1;
        self.tokens.get(between).unwrap_or_default()
    }

    /// Deals with the token at `at`, and gives the index of the next one to look at.
    fn step(&mut self, at: usize) -> usize {
        let token = self.tokens[at];
        let is_in_attribute = token.span().end <= self.attributes.span.end;
        match (token.text(), self.text(at + 1)) {
            ("#", "[") if !is_in_attribute => self.attribute(at),
            ("pub", "(") => {
                self.extend_item(token);
                self.attributes.is_shared = true;
                let mut restriction = self.tokens[at + 1..].iter().take(LONGEST_PATH);
                return at
                    + 2
                    + restriction
                        .position(|close| close.text() == ")")
                        .unwrap_or(0);
            }
            ("pub", _) => {
                self.extend_item(token);
                self.attributes.is_public = true;
            }
            ("mod", name) if is_name(name) && matches!(self.text(at + 2), ";" | "{") => {
                return self.module(at);
            }
            ("use", _) => return self.use_declaration(at).unwrap_or(at + 1),
            ("extern", "crate") => return self.extern_crate(at),
            ("macro_rules!", _) | ("macro_rules", "!") => {
                let name = at + 1 + usize::from(token.text() == "macro_rules");
                if std::mem::take(&mut self.attributes).exports_macro {
                    self.file.exported_macros.push(self.text(name).into());
                }
                let maker = made_modules::maker(self.text(name), self.inside(name + 1));
                self.file.module_macros.extend(maker);
                let end = self
                    .tokens
                    .get(name + 1)
                    .map_or(0, |open| open.parent().span().end);
                self.frames.push(Frame {
                    end,
                    is_template: true,
                    ..self.frame()
                });
            }
            (name, "!") if is_name(name) && matches!(self.text(at + 2), "(" | "[" | "{") => {
                return self.macro_call(at);
            }
            (name, "::") if is_name(name) || name == "$crate" => return self.path(at),
            ("{", _) => self.block(token),
            (";" | "}", _) if !is_in_attribute => self.attributes = Attributes::default(),
            _ => {}
        }
        at + 1
    }

    fn enter(&mut self, block: Node<'_>, frame: Frame) {
        self.frames.push(Frame {
            end: block.span().end,
            ..frame
        });
    }

    fn extend_item(&mut self, token: Node<'_>) {
        if self.attributes.span.is_empty() {
            self.attributes.span = token.span();
        }
    }

    fn attribute(&mut self, at: usize) {
        self.extend_item(self.tokens[at]);
        let inside = &self.tokens
            [(at + 2).min(self.tokens.len())..self.past_group(at + 1).min(self.tokens.len())];
        self.attributes.span.end = inside.last().map_or(0, |close| close.span().end);
        let name = inside
            .iter()
            .map(|token| token.text())
            .take_while(|text| is_name(text) || *text == "::")
            .last()
            .unwrap_or("");
        self.file.has_tests |= name.contains("test") || name == "bench";
        self.attributes.is_hidden |=
            name == "doc" && inside.iter().any(|token| token.text() == "hidden");
        self.attributes.is_conditional |= name == "cfg";
        if !matches!(name, "derive" | "cfg_attr")
            && let Some(open) = inside.iter().find(|token| token.text() == "(")
        {
            self.attributes.opaque_arguments = open.span().end..self.attributes.span.end;
        }
        self.attributes.exports_macro |= inside.iter().any(|token| token.text() == "macro_export");
        if name == "path" || name == "cfg_attr" {
            let paths = inside
                .windows(3)
                .filter(|three| three[0].text() == "path" && three[1].text() == "=");
            let count = self.attributes.paths.len();
            self.attributes.paths.extend(
                paths
                    .filter_map(|three| string_value(three[2]))
                    .map(Name::from),
            );
            self.attributes.paths_are_conditional |=
                name == "cfg_attr" && self.attributes.paths.len() > count;
        }
    }

    /// Takes the pending attributes for an item that is no token and ends at `last`.
    fn finish_declaration(&mut self, first: usize, last: usize) -> Attributes {
        self.extend_item(self.tokens[first]);
        let attributes = std::mem::take(&mut self.attributes);
        self.found
            .spans
            .push(attributes.span.start..self.tokens[last.min(self.tokens.len() - 1)].span().end);
        attributes
    }

    fn module(&mut self, at: usize) -> usize {
        let is_inline = self.text(at + 2) == "{";
        let attributes = if is_inline {
            std::mem::take(&mut self.attributes)
        } else {
            self.finish_declaration(at, at + 2)
        };
        let mut frame = self.frame();
        frame.is_conditional |= attributes.is_conditional;
        let body = self.tokens[at + 2];
        let parsed = self
            .binder
            .namespace_opened_at(body.span().start)
            .filter(|_| is_inline);
        let scope = parsed.unwrap_or_else(|| self.binder.add_module(frame.scope));
        self.unparsed_modules
            .extend((is_inline && parsed.is_none()).then(|| (body.parent().span(), Some(scope))));
        self.file.modules.push(ModuleItem {
            scope,
            is_inline,
            name: unraw(self.text(at + 1)).into(),
            is_published: attributes.is_public && !attributes.is_hidden,
            paths: attributes.paths,
            paths_are_conditional: attributes.paths_are_conditional,
            is_conditional: frame.is_conditional,
            is_template: frame.is_template,
            maker: None,
        });
        if is_inline {
            self.enter(self.tokens[at + 2].parent(), Frame { scope, ..frame });
        } else {
            let import = self.tokens[at].import(self.text(at + 1), Form::Module);
            self.found.module.imports.push(Import { scope, ..import });
        }
        at + 3
    }

    fn block(&mut self, open: Node<'_>) {
        let block = open.parent();
        let mut frame = Frame {
            end: block.span().end,
            ..self.frame()
        };
        let is_in_attribute = open.span().end <= self.attributes.span.end;
        frame.is_conditional |=
            !is_in_attribute && std::mem::take(&mut self.attributes).is_conditional;
        frame.scope = self
            .binder
            .namespace_opened_at(open.span().start)
            .unwrap_or(frame.scope);
        if !block.is_error() {
            self.enter(block, frame);
        }
    }

    fn add(&mut self, import: Import, is_conditional: bool) {
        let frame = self.frame();
        // A macro's body is resolved where it is called, so only a path from the crate root is known.
        if !frame.is_template || import.specifier.starts_with("crate::") {
            let timing = if is_conditional || frame.is_conditional {
                Timing::Later
            } else {
                Timing::Load
            };
            let is_conditional = match import.segments().next() {
                Some("crate") => false,
                // The compiler falls back on the primitive type where a module of its name lacks the item.
                Some("str" | "char" | "f32" | "f64") => true,
                _ => frame.may_be_moved,
            };
            self.found.module.imports.push(Import {
                scope: frame.scope,
                timing,
                is_optional: frame.is_template || import.is_optional,
                is_conditional,
                ..import
            });
        } else if import.form != Form::Path {
            self.file.macro_scopes.push(frame.scope);
        }
    }

    fn use_declaration(&mut self, at: usize) -> Option<usize> {
        let (leaves, length) = use_tree::read(&self.tokens[at + 1..])?;
        let attributes = self.finish_declaration(at, at + length);
        let form = if attributes.is_public {
            Form::ReExport
        } else {
            Form::Declaration
        };
        for leaf in leaves {
            self.file.has_globs |= leaf.selector.name == Selector::ALL;
            self.file
                .hidden_uses
                .extend(attributes.is_hidden.then_some(leaf.line));
            if attributes.is_shared {
                self.file.shared_uses.push(leaf.selector.local().into());
            }
            let import = Import {
                selectors: vec![leaf.selector],
                ..Import::new(&leaf.path.join("::"), form, leaf.line, leaf.line)
            };
            self.add(import, attributes.is_conditional);
        }
        Some(at + length + 1)
    }

    fn extern_crate(&mut self, at: usize) -> usize {
        let (name, alias) = (
            self.text(at + 2),
            (self.text(at + 3) == "as").then(|| self.text(at + 4)),
        );
        let last = at + if alias.is_some() { 5 } else { 3 };
        let attributes = self.finish_declaration(at, last);
        let import = Import {
            selectors: vec![Selector::new(name, alias)],
            ..self.tokens[at].import(name, Form::ExternCrate)
        };
        self.add(import, attributes.is_conditional);
        last + 1
    }

    fn macro_call(&mut self, at: usize) -> usize {
        let (name, arguments) = (self.text(at), self.tokens[at + 2].parent());
        if QUOTING_MACROS.contains(&name) {
            return self.past_group(at + 2);
        }
        if matches!(name, "include" | "include_str" | "include_bytes") {
            let form = if name == "include" {
                Form::Include
            } else {
                Form::Embed
            };
            self.file.has_includes |= form == Form::Include;
            let words: Vec<_> = arguments.leaves().take(LONGEST_PATH).collect();
            let import = match words
                .iter()
                .filter_map(|word| string_value(*word))
                .collect::<Vec<_>>()[..]
            {
                [file] if words.len() <= 4 => self.tokens[at].import(file, form),
                // A leading `/` stands for the package's folder, since no real absolute path is in the repository.
                ["CARGO_MANIFEST_DIR", file] if file.starts_with('/') && words.len() <= 14 => {
                    self.tokens[at].import(file, form)
                }
                _ => self.tokens[at].import(
                    &crate::base::text::abridge(&format!("{name}!{}", arguments.text()), 80),
                    Form::Computed,
                ),
            };
            self.add(import, false);
        }
        let is_item = |holder: Node<'_>| holder.index == 0 || holder.kind() == "declaration_list";
        let call = arguments.parent();
        let is_statement = call.kind() == "token_tree"
            || is_item(call.parent())
            || is_item(call.parent().parent());
        let is_body = |it: Node<'_>| {
            matches!(
                it.kind(),
                "function_item" | "impl_item" | "trait_item" | "const_item" | "static_item"
            )
        };
        let is_in_body = call
            .lineage()
            .take_while(|it| it.kind() != "mod_item")
            .any(is_body);
        if is_statement && !is_in_body && !self.frame().is_template {
            self.file.macro_scopes.push(self.frame().scope);
            self.possible_modules(at);
        }
        self.frames.push(Frame {
            end: arguments.span().end,
            is_conditional: true,
            may_be_moved: self.frame().may_be_moved || !takes_expressions(name),
            ..self.frame()
        });
        at + 2
    }

    fn possible_modules(&mut self, at: usize) {
        for (token, name) in made_modules::candidates(&self.tokens[..=at], self.inside(at + 2)) {
            let scope = self.binder.add_module(self.frame().scope);
            self.file.modules.push(ModuleItem {
                name: unraw(name).into(),
                scope,
                is_conditional: self.frame().is_conditional || self.attributes.is_conditional,
                maker: Some(self.text(at).into()),
                ..ModuleItem::default()
            });
            let import = token.import(name, Form::Module);
            self.found.module.imports.push(Import { scope, ..import });
        }
    }

    fn path(&mut self, at: usize) -> usize {
        let mut last = at;
        while self.text(last + 1) == "::" && is_name(self.text(last + 2)) {
            last += 2;
        }
        let is_global = at > 0 && self.text(at - 1) == "::";
        // `<T>::name`, `$module::name` and `value.name::<T>` start at no module.
        let is_continued = at > 0
            && (self.text(at - 1) == "."
                || (is_global && at > 1 && self.text(at - 2).starts_with(['>', '$'])));
        let is_variable = at > 0 && self.text(at - 1) == "$" && self.text(at) != "crate";
        let names_a_module = self
            .text(at)
            .starts_with(|first: char| !first.is_uppercase());
        // These start the attributes of tools, and are no crates.
        let is_tool = at > 0
            && self.text(at - 1) == "["
            && matches!(self.text(at), "rust_analyzer" | "diagnostic" | "miri");
        if last > at && names_a_module && !is_tool && !is_continued && !is_variable {
            let names = (at..=last)
                .step_by(2)
                .map(|index| unraw(self.text(index).trim_start_matches('$')));
            let path = is_global
                .then_some("")
                .into_iter()
                .chain(names)
                .collect::<Vec<_>>()
                .join("::");
            if self
                .seen_paths
                .insert((self.frame().scope, self.frame().is_template, path.clone()))
            {
                let import = self.tokens[at].import(&path, Form::Path);
                let is_optional = self
                    .attributes
                    .opaque_arguments
                    .contains(&self.tokens[at].span().start);
                self.add(
                    Import {
                        is_optional,
                        ..import
                    },
                    false,
                );
            }
        }
        // The last name may be a macro, which gets its own look.
        if last > at && self.text(last + 1) == "!" {
            last
        } else {
            last + 1
        }
    }
}

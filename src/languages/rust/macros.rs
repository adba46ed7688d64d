//! What a `macro_rules!` of the repository can declare, going by its body.

use super::extract::attributes::is_built_in;
use crate::base::text::is_word_byte;
use crate::languages::checker::{User, is_among};
use crate::model::facts::Form;
use crate::model::facts::Imported;
use crate::model::index::Symbols;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Marks;
use crate::model::index::uses::Use;
use crate::model::index::{Expression, Kind};
use crate::model::view::FileId;
use crate::semantic::Value;
use crate::semantic::{Lookup, Symbol};

const DECLARING: &str = "const enum fn let mod mut static struct trait type union";
const STANDARD: &str = "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env \
    eprint eprintln file format format_args include include_bytes include_str line matches module_path option_env panic print println stringify \
    thread_local todo try unimplemented unreachable vec write writeln";

/// The words and signs of a macro's definition.
fn tokens(user: User<'_, '_>, definition: Symbol) -> Vec<String> {
    let (text, span) = (
        user.text_of(definition.file),
        definition.definition(user.semantics).span.clone(),
    );
    let body = text
        .get(span.start as usize..span.end as usize)
        .and_then(|whole| whole.split_once("macro_rules!"))
        .map_or("!", |(_, body)| body);
    let pieces = body
        .as_bytes()
        .chunk_by(|one, next| is_word_byte(*one) && is_word_byte(*next))
        .filter(|piece| !piece[0].is_ascii_whitespace());
    pieces
        .map(|piece| String::from_utf8_lossy(piece).into())
        .collect()
}

/// Leaves out the block that follows each of some keywords.
fn without_blocks(tokens: Vec<String>, keywords: &str) -> Vec<String> {
    let (mut kept, mut is_awaited, mut depth) = (Vec::<String>::new(), false, 0);
    for token in tokens {
        match &*token {
            "{" if is_awaited || depth > 0 => (is_awaited, depth) = (false, depth + 1),
            "}" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            word => {
                is_awaited = (is_awaited && word != ";") || is_among(keywords, word);
                kept.push(token);
            }
        }
    }
    kept
}

/// What a macro writes among the items of its module.
fn outline(user: User<'_, '_>, definition: Symbol) -> Vec<String> {
    without_blocks(tokens(user, definition), "impl fn")
}

/// Whether some tokens may write more than they show: they call a macro, take an attribute of another crate, or pass on any tokens.
fn is_open(tokens: &[String]) -> bool {
    tokens
        .windows(3)
        .any(|row| match [&*row[0], &*row[1], &*row[2]] {
            [_, "!", _] | [_, "use", _] | [_, ":", "item" | "tt"] => true,
            ["#", "[", attribute] => !is_built_in(attribute) && attribute != "$",
            _ => false,
        })
}

/// The calls of macros that stand among the items of a file.
pub fn calls_among_items(symbols: &Symbols) -> impl Iterator<Item = &Use> {
    symbols.uses().iter().filter(|used| {
        // One in a macro's own body makes nothing until that macro is called.
        !used.marks.contains(Marks::DEFERRED)
            && used
                .owner
                .is_none_or(|owner| symbols.definition(owner).kind != Kind::Macro)
            && matches!(symbols.expression(used.expression), Expression::Macro(_))
    })
}

/// Whether a call of a macro may give some type a member of a name, going by the body of that macro.
pub fn may_give_member(
    user: User<'_, '_>,
    file: FileId,
    call: &Use,
    name: &str,
    is_simple_trait: fn(&str) -> bool,
) -> bool {
    user.semantics
        .value_of(file, call.expression)
        .definition()
        .is_none_or(|definition| {
            let tokens = without_blocks(tokens(user, definition), "fn");
            let mut headers = tokens
                .split(|token| token == "impl")
                .skip(1)
                .map(|rest| rest.split(|token| token == "{").next().unwrap_or(rest));
            let has_unknown_trait = headers.any(|header| {
                header.iter().any(|token| token == "for")
                    && !header
                        .iter()
                        .take_while(|token| *token != "for")
                        .any(|token| is_simple_trait(token))
            });
            has_unknown_trait
                || is_open(&tokens)
                || declares(&tokens, name)
                || declares(&tokens, "$")
        })
}

fn declares(tokens: &[String], name: &str) -> bool {
    let mut statements = tokens.split(|token| token == ";");
    tokens
        .windows(2)
        .any(|pair| is_among(DECLARING, &pair[0]) && pair[1] == name)
        || statements.any(|statement| {
            statement
                .iter()
                .skip_while(|token| *token != "use" && *token != "!")
                .any(|token| token == name)
        })
}

/// Whether the body of some macro declares or imports a name, or hands it to another macro.
pub fn may_declare(user: User<'_, '_>, name: &str) -> bool {
    user.mentioning(name).into_iter().any(|(file, symbols)| {
        let mut macros = (0..)
            .zip(&symbols.definitions)
            .filter(|(_, definition)| definition.kind == Kind::Macro);
        macros.any(|(id, _)| declares(&outline(user, Symbol { file, id }), name))
    })
}

/// Whether each macro that a file calls among its items is one of the repository's, and none of them can declare a name.
pub fn leave_undeclared(user: User<'_, '_>, name: &str) -> bool {
    let is_plain = |definition: Symbol| {
        let tokens = outline(user, definition);
        !is_open(&tokens) && !declares(&tokens, name) && !declares(&tokens, "$")
    };
    let mut calls = calls_among_items(user.symbols).peekable();
    let has_other_sources = user
        .semantics
        .names
        .facts
        .get(user.file)
        .is_none_or(|facts| {
            facts.has_star_import()
                || super::names::layout(&user.semantics.names, user.file).has_includes
        });
    !has_other_sources
        && calls.peek().is_some()
        && calls.all(|call| {
            user.semantics
                .value_of(user.file, call.expression)
                .definition()
                .is_some_and(is_plain)
        })
}

/// Whether a macro is the repository's own and says that it takes expressions, or is one of `log` or `anyhow`.
pub fn takes_expressions(user: User<'_, '_>, path: &str) -> bool {
    let (semantics, name) = (user.semantics, path.rsplit("::").next().unwrap_or(path));
    let imported = semantics
        .names
        .facts
        .get(user.file)
        .and_then(|facts| facts.imports_binding(path).next());
    let is_local = |import: Imported<'_>| {
        semantics
            .names
            .imports
            .references(user.file, import.import_index)
            .iter()
            .all(|reference| !reference.outcome.is_external())
    };
    match imported
        .map_or(path, |import| &import.import.specifier)
        .split_once("::")
    {
        Some(("log" | "anyhow", _)) => true,
        Some(("crate" | "super" | "self", _)) | None if imported.is_none_or(is_local) => {
            matches!(semantics.macro_named(user.file, name), Value::Definition(own) if own.modifiers(semantics).contains(Modifiers::TAKES_EXPRESSIONS) && !own.definition(semantics).is_repeated)
        }
        _ => false,
    }
}

/// Whether the standard library, a glob or a `#[macro_use] extern crate` may supply a macro.
pub fn may_come_from_elsewhere(user: User<'_, '_>, name: &str) -> bool {
    let names = &user.semantics.names;
    let takes_crates = |file| {
        names
            .facts
            .imports(file)
            .iter()
            .any(|import| import.form == Form::ExternCrate)
    };
    is_among(STANDARD, name)
        || matches!(
            names.lookup_inside(user.file.into(), name),
            Lookup::Unknown(_)
        )
        || names.facts.files().any(takes_crates)
}

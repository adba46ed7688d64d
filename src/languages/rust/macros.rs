//! What a `macro_rules!` of the repository can declare, going by its body.

use crate::base::text::is_word_byte;
use crate::languages::checker::{User, is_among};
use crate::model::facts::Form;
use crate::model::index::uses::Marks;
use crate::model::index::{Expression, Kind};
use crate::semantic::{Lookup, Symbol};

const DECLARING: &str = "const enum fn let mod mut static struct trait type union";
const STANDARD: &str = "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env \
    eprint eprintln file format format_args include include_bytes include_str line matches module_path option_env panic print println stringify \
    thread_local todo try unimplemented unreachable vec write writeln";

/// The words and signs of a macro's definition, without the blocks of its `impl`s, which declare no name of the module.
fn outline(user: User<'_, '_>, definition: Symbol) -> Vec<String> {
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
    let (mut tokens, mut depth_in_impl) = (Vec::<String>::new(), None);
    for token in pieces.map(String::from_utf8_lossy) {
        let starts_item = tokens
            .last()
            .is_some_and(|last| is_among("{ } ( ; ] * unsafe", last));
        depth_in_impl = match (depth_in_impl, &*token) {
            (None, "impl") if starts_item => Some(0),
            (None, _) => {
                tokens.push(token.into());
                None
            }
            (Some(depth), "{") => Some(depth + 1),
            (Some(depth), "}") => (depth > 1).then(|| depth - 1),
            (depth, _) => depth,
        };
    }
    tokens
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
        let is_open = |pair: &[String]| {
            pair[1] == "!"
                || pair[1] == "use"
                || (pair[0] == "#" && pair[1] == "[")
                || (pair[0] == ":" && is_among("item tt", &pair[1]))
        };
        !tokens.windows(2).any(is_open) && !declares(&tokens, name) && !declares(&tokens, "$")
    };
    let mut calls = user
        .symbols
        .uses()
        .iter()
        .filter(|used| {
            !used.marks.contains(Marks::DEFERRED)
                && matches!(
                    user.symbols.expression(used.expression),
                    Expression::Macro(_)
                )
        })
        .peekable();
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

//! Hides valid TypeScript that the grammar does not know. A mask that lands in a string or a comment does no harm:
//! tokens and specifiers are read from the real text.

use crate::base::text::{is_word_byte, word_offsets};
use crate::syntax::grammar::fill;
use crate::syntax::tree::Syntax;

/// How far a mask looks for the other end of a construct.
const REACH: usize = 4096;

pub fn apply(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let text = syntax.text;
    // A bare `&` in JSX. `|` is valid wherever `&` is.
    for byte in masked.iter_mut().filter(|byte| **byte == b'&') {
        *byte = b'|';
    }
    type_arguments_of_templates(text, masked);
    generic_functions_as_type_arguments(text, masked);
    type_imports(text, masked);

    newer_modifiers(text, masked);

    let before = |start: usize| text[..start].trim_end();
    using_as_name_or_in_loop(text, masked);
    for phase in ["import.defer(", "import.source("] {
        for (start, _) in text.match_indices(phase) {
            fill(
                masked,
                start + "import".len()..start + phase.len() - 1,
                b' ',
            );
        }
    }
    default_signatures(text, masked);
    keywords_as_names(text, masked);
    // Inside `declare module` the grammar has no `global`. `context` knows the block by its real text.
    for start in word_offsets(text, "global").filter(|it| text[*it..].starts_with("global {")) {
        if before(start).ends_with(['{', '}', ';', '/']) || text[..start].ends_with("  ") {
            masked[start..start + 6].copy_from_slice(b"if (_)");
        }
    }
    attributes_of_re_exports(text, masked);
    members_without_separators(text, masked);
}

/// `using` declares only where a name follows it, and the grammar lacks that in the head of a loop.
fn using_as_name_or_in_loop(text: &str, masked: &mut [u8]) {
    for start in word_offsets(text, "using") {
        let (before, rest) = (
            text[..start].trim_end(),
            text[start + "using".len()..].trim_start_matches([' ', '\t']),
        );
        let next_word = &rest[..rest.bytes().take_while(|byte| is_word_byte(*byte)).count()];
        if matches!(
            next_word,
            "" | "as" | "in" | "of" | "from" | "instanceof" | "satisfies"
        ) {
            masked[start] = b'_';
        } else if before.ends_with('(') || before.ends_with("(await") {
            masked[start..start + "const".len()].copy_from_slice(b"const");
        }
    }
}

/// The grammar wants a name for a default function that has no body: an overload, or one in a declaration.
fn default_signatures(text: &str, masked: &mut [u8]) {
    const START: &str = "export default function";
    let is_nameless = |start: &usize| {
        text[start + START.len()..]
            .trim_start_matches(' ')
            .starts_with(['(', '<'])
    };
    let starts: Vec<_> = text
        .match_indices(START)
        .map(|(start, _)| start)
        .filter(is_nameless)
        .collect();
    for (index, start) in starts.iter().copied().enumerate() {
        let has_no_body = || {
            text[start..]
                .split(['{', ';'])
                .next()
                .is_some_and(|header| text[start + header.len()..].starts_with(';'))
        };
        let line = text[start..].lines().next().unwrap_or("");
        let replacement = if text[..start].ends_with([' ', '\t']) {
            b"export function _______"
        } else if index + 1 < starts.len()
            || has_no_body()
            || (line.ends_with(';') && !line.contains('}'))
        {
            b"       function _______"
        } else {
            continue;
        };
        masked[start..start + START.len()].copy_from_slice(replacement);
    }
}

/// A member called `abstract`, or an export called `type`.
fn keywords_as_names(text: &str, masked: &mut [u8]) {
    let mut rename = |word: &str, followers: &[&str]| {
        for start in word_offsets(text, word) {
            let after = text[start + word.len()..].trim_start_matches(' ');
            if followers.iter().any(|it| after.starts_with(it)) {
                masked[start] = b'_';
            }
        }
    };
    for modifier in [
        "abstract", "accessor", "declare", "override", "readonly", "static",
    ] {
        rename(modifier, &[":", "?:", "?("]);
    }
    rename("type", &["}", ",", "as "]);
}

/// ``styled.div<Props>`…` ``
fn type_arguments_of_templates(text: &str, masked: &mut [u8]) {
    let bytes = text.as_bytes();
    for (close, _) in text.match_indices(">`") {
        let mut depth = 0;
        let inside = (1..=close)
            .rev()
            .take(REACH)
            .take_while(|at| bytes[*at] != b'`' || is_in_comment(text, *at));
        let open = inside.into_iter().find(|at| {
            depth += i32::from(bytes[*at] == b'>' && bytes[at - 1] != b'=')
                - i32::from(bytes[*at] == b'<');
            depth == 0
        });
        let follows_tag = |open: &usize| is_word_byte(bytes[open - 1]) || bytes[open - 1] == b')';
        if let Some(open) =
            open.filter(|open| *open < close && follows_tag(open) && bytes[open + 1] != b'/')
            && !text[open..close].contains("${")
        {
            fill(masked, open..close + 1, b' ');
        }
    }
}

/// In `f<<T>(x: T) => T>()` the grammar reads a shift.
fn generic_functions_as_type_arguments(text: &str, masked: &mut [u8]) {
    for (shift, _) in text.match_indices("<<") {
        let near = &text[shift + 2..text.floor_char_boundary(shift + REACH)];
        let after_names = near
            .trim_start_matches(|next: char| next.is_alphanumeric() || matches!(next, '_' | ','));
        let is_list = after_names.starts_with(">(")
            || after_names.starts_with(" extends ")
            || near[..near.len() - after_names.len()].ends_with(',');
        let line = near.lines().next().unwrap_or_default();
        if let Some(length) = line
            .find(">(")
            .filter(|length| is_list && line[*length..].contains("=>"))
        {
            fill(masked, shift + 1..shift + 2 + length + 1, b' ');
        }
    }
}

fn is_in_comment(text: &str, at: usize) -> bool {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(200))..at];
    near.rsplit('\n')
        .next()
        .is_some_and(|line| line.trim_start().starts_with(['/', '*']))
}

/// `import("x").T[]` and `f<typeof import("x")>()` become plain names, which `imports` knows by their real text.
fn type_imports(text: &str, masked: &mut [u8]) {
    for start in word_offsets(text, "import").filter(|start| text[*start..].starts_with("import("))
    {
        let near = &text[start..text.floor_char_boundary(start + REACH)];
        let Some(length) = near.find(')') else {
            continue;
        };
        let after = &near[length + 1..];
        let is_member = after.starts_with('.')
            && ![".then", ".catch", ".finally"]
                .iter()
                .any(|method| after.starts_with(method));
        if is_member || text[..start].trim_end().ends_with("typeof") {
            // Line ends too, since the grammar must see one name. Lines are counted in the real text.
            masked[start..=start + length].fill(b'_');
        }
    }
}

/// `export { a } from "x" with { type: "json" }`
fn attributes_of_re_exports(text: &str, masked: &mut [u8]) {
    for word in ["with", "assert"] {
        for start in word_offsets(text, word)
            .filter(|start| text[..*start].trim_end_matches(' ').ends_with(['"', '\'']))
        {
            let near = &text[start..text.floor_char_boundary(start + REACH)];
            if let Some(length) = near.find('}')
                && near[word.len()..].trim_start().starts_with('{')
            {
                fill(masked, start..start + length + 1, b' ');
            }
        }
    }
}

/// In an interface without semicolons, the grammar joins `<T>(x: T): T` and `in?: T` to the line before.
fn members_without_separators(text: &str, masked: &mut [u8]) {
    let (mut start, mut previous) = (0, "");
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let after_name = code
            .strip_prefix('<')
            .map(|rest| rest.trim_start_matches(char::is_alphanumeric));
        let is_generic = after_name.is_some_and(|rest| {
            code == "<"
                || [" extends ", " = ", ", ", ">("]
                    .iter()
                    .any(|next| rest.starts_with(next))
        });
        let ends_member = !previous.ends_with("=>")
            && previous
                .bytes()
                .last()
                .is_some_and(|last| is_word_byte(last) || b">])}'\"".contains(&last));
        if is_generic && ends_member && indent > 0 {
            masked[start + indent - 1] = b';';
        } else if code.starts_with("in")
            && code
                .split_once(':')
                .is_some_and(|(name, _)| !name.contains(' '))
            && !code.starts_with("interface")
        {
            masked[start + indent] = b'I';
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            previous = code;
        }
        start += line.len();
    }
}

/// Blanks the keywords that the grammar does not know in these places.
fn newer_modifiers(text: &str, masked: &mut [u8]) {
    let before = |start: usize| text[..start].trim_end();
    let mut blank_where = |word: &str, applies: &dyn Fn(&str, &str) -> bool| {
        for start in word_offsets(text, word)
            .filter(|start| applies(before(*start), text[start + word.len()..].trim_start()))
        {
            fill(masked, start..start + word.len(), b' ');
        }
    };
    let starts_name = |after: &str| {
        after.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first))
    };
    blank_where("type", &|before, after| {
        before.ends_with("export") && after.starts_with('*')
    });
    blank_where("export", &|_, after| {
        let value = after
            .strip_prefix("import ")
            .and_then(|rest| rest[..rest.floor_char_boundary(REACH)].split_once('='));
        value.is_some_and(|(_, value)| value.trim_start().starts_with("require("))
    });
    blank_where("defer", &|before, after| {
        before.ends_with("import") && after.starts_with('*')
    });
    blank_where("source", &|before, after| {
        before.ends_with("import") && starts_name(after) && !after.starts_with("from")
    });
    blank_where("in", &|before, after| {
        (before.ends_with(['<', ',']) || before.ends_with("<const") || before.ends_with("*/"))
            && starts_name(after)
    });
    blank_where("out", &|before, after| {
        let operators = [
            "as ",
            "in ",
            "instanceof ",
            "satisfies ",
            "of ",
            "extends ",
            "from ",
        ];
        (before.ends_with(['<', ','])
            || before.ends_with(" in")
            || before.ends_with("<in")
            || before.ends_with("*/"))
            && starts_name(after)
            && !operators.iter().any(|it| after.starts_with(it))
    });
    blank_where("readonly", &|before, _| before.ends_with("keyof"));
    blank_where("await", &|before, after| {
        before.ends_with('(') && after.starts_with("using ")
    });
    blank_where("accessor", &|_, after| {
        starts_name(after) || after.starts_with('#')
    });
    blank_where("override", &|before, after| {
        (before.ends_with("abstract") || before.ends_with("declare")) && starts_name(after)
    });
}

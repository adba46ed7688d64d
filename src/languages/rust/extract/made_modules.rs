//! Modules that a macro declares, as `modules!(cart till)` does by `$(mod $name;)*`.

use super::is_name;
use crate::model::facts::{ModuleMacro, Selector};
use crate::syntax::tree::Node;

/// What a macro does, if it takes nothing but names and declares a module of each.
pub fn maker(name: &str, body: &[Node<'_>]) -> Option<ModuleMacro> {
    let words = Vec::from_iter(body.iter().map(|token| token.text()));
    let is_variable = |word: &str| word.strip_prefix('$').is_some_and(is_name) && word != "$crate";
    let variable = words.windows(3).find_map(|row| match *row {
        ["mod", variable, ";"] if is_variable(variable) => Some(variable),
        _ => None,
    })?;
    let is_foreign = |word: &&str| *word == "path" || (is_variable(word) && *word != variable);
    (!words.iter().any(is_foreign)).then(|| ModuleMacro {
        name: name.into(),
        opens: words.windows(3).any(|row| row == [variable, "::", "*"]),
        is_conditional: words.contains(&"#"),
    })
}

/// The modules that a call may declare, each with its token. `path` ends with the macro's name.
/// `Selector::ALL` stands for every file of the folder.
pub fn candidates<'a>(path: &[Node<'a>], arguments: &[Node<'a>]) -> Vec<(Node<'a>, &'a str)> {
    if let [.., owner, _, name] = path
        && [owner.text(), name.text()] == ["automod", "dir"]
    {
        return vec![(*name, Selector::ALL)];
    }
    let names = arguments.iter().filter(|token| token.text() != ",");
    let is_module = |text: &str| is_name(text) && !text.starts_with(char::is_uppercase);
    names
        .map(|token| is_module(token.text()).then(|| (*token, token.text())))
        .collect::<Option<_>>()
        .unwrap_or_default()
}

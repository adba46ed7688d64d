//! What each difference between two versions of a shape means to users. What is not known to be harmless is listed.

use super::spelling::canonical;
use super::{Comparison, Verdict, calls};
use crate::base::text::{abridge, has_word};
use crate::change::definitions::{Aspect, Declared, Difference as Of};
use crate::model::index::Kind;
use crate::model::index::types::{Modifiers, Spelled};
use crate::model::index::uses::Receiver;
use crate::model::view::FileId;
use crate::report::api::Difference::{self, Added, Breaking, Changed};
use crate::semantic::Shape;

const WIDEST: usize = 100;

/// Each modifier that users can tell, what it is called, and what gaining and losing it mean.
const MODIFIERS: [(Modifiers, &str, Difference, Difference); 12] = [
    (Modifiers::ASYNC, "async", Breaking, Breaking),
    (Modifiers::UNSAFE, "`unsafe`", Breaking, Added),
    (Modifiers::CONST, "`const`", Added, Breaking),
    (Modifiers::STATIC, "static", Breaking, Breaking),
    (Modifiers::PROTECTED, "protected", Breaking, Added),
    (Modifiers::READONLY, "read-only", Breaking, Changed),
    (
        Modifiers::OF_POINTER,
        "a method of the pointer alone",
        Breaking,
        Added,
    ),
    (Modifiers::ABSTRACT, "abstract", Breaking, Added),
    (Modifiers::TUPLE, "a tuple", Breaking, Breaking),
    (
        Modifiers::UNIT,
        "a value with no brackets",
        Changed,
        Breaking,
    ),
    (Modifiers::GENERATOR, "a generator", Changed, Changed),
    (Modifiers::DEFINED, "a type of its own", Breaking, Changed),
];

/// One version of a definition or a field.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub declared: Declared<'a>,
    pub file: FileId,
}

/// Both versions of one thing, with the text of their files.
struct Pair<'p, 'a> {
    comparison: &'p Comparison<'p, 'a>,
    old: Declared<'a>,
    new: Declared<'a>,
    texts: [&'p str; 2],
    /// Users implement it, and must match it exactly.
    is_contract: bool,
    counts_arguments: bool,
}

impl<'a> Comparison<'_, 'a> {
    /// The gravest meaning of all that differs, with a sentence for each difference of that kind.
    pub(super) fn judge(
        &self,
        old: Version<'a>,
        new: Version<'a>,
        is_contract: bool,
    ) -> Option<Verdict> {
        let differences = old.declared.differences(new.declared);
        let has_other_value = matches!((old.declared, new.declared), (Declared::Definition(_, then), Declared::Definition(_, now)) if then.kind == Kind::Constant && then.declared_digest != now.declared_digest && !now.modifiers.contains(Modifiers::RECORD));
        if differences.is_empty() {
            // An alias of a type is a value too, and may only be spelled otherwise.
            let value = |semantics, version: Version<'a>| match version.declared {
                Declared::Definition(_, own) => self
                    .text_of(semantics, version.file)
                    .get(own.span.start as usize..own.span.end as usize)
                    .and_then(|text| {
                        Some(canonical(self.publishing.types, text.split_once('=')?.1))
                    }),
                Declared::Field(_) => None,
            };
            return (has_other_value
                && value(self.before, old)
                    .is_none_or(|then| Some(then) != value(self.after, new)))
            .then(|| (Changed, "its value differs".into()));
        }
        let texts = [
            self.text_of(self.before, old.file),
            self.text_of(self.after, new.file),
        ];
        let pair = Pair {
            comparison: self,
            old: old.declared,
            new: new.declared,
            texts: [&texts[0], &texts[1]],
            is_contract,
            counts_arguments: self
                .publishing
                .types
                .counts_arguments(self.change.after.path(new.file)),
        };
        let mut verdicts = Vec::from_iter(
            differences
                .iter()
                .flat_map(|difference| pair.meanings(difference)),
        );
        verdicts.sort_by_key(|(difference, _)| *difference);
        // An addition beside a doubtful change still calls for a minor version.
        let gravest = verdicts.first()?.0;
        let kind = if gravest == Changed && verdicts.iter().any(|(own, _)| *own == Added) {
            Added
        } else {
            gravest
        };
        verdicts.retain(|(own, _)| gravest != Breaking || *own == Breaking);
        Some((
            kind,
            Vec::from_iter(verdicts.into_iter().map(|(_, sentence)| sentence)).join("; "),
        ))
    }
}

impl Pair<'_, '_> {
    fn meanings(&self, difference: &Of<'_>) -> Vec<Verdict> {
        let one = match *difference {
            Of::Modifiers { gained, lost } => {
                return MODIFIERS
                    .iter()
                    .filter_map(|row| self.modifier(*row, gained, lost))
                    .chain(self.optional(gained))
                    .collect();
            }
            Of::Kind(old, new) => self.kind(old, new),
            Of::Parameters => self.parameters(),
            Of::Receiver => self.receiver(),
            Of::Written { aspect, old, new } => self.written(aspect, [old, new]),
            Of::InferredResult => Some((Changed, "its `return`s give something else".into())),
            Of::TypeParameters(old, new) => self.type_parameters(old, new),
            Of::Decorators => self.decorators(),
            Of::Choices => self
                .new
                .kind()
                .is_some_and(Kind::is_function)
                .then(|| (Changed, "the keys that it returns differ".into())),
        };
        Vec::from_iter(one)
    }

    fn text(&self, side: usize, all: &[Spelled]) -> String {
        let parts = all.iter().filter_map(|spelled| {
            self.texts[side].get(spelled.span.start as usize..spelled.span.end as usize)
        });
        Vec::from_iter(parts).join(" ")
    }

    fn results(&self) -> [String; 2] {
        [
            self.text(0, self.old.written_type()),
            self.text(1, self.new.written_type()),
        ]
    }

    fn modifier(
        &self,
        (flag, word, on_gain, on_loss): (Modifiers, &str, Difference, Difference),
        gained: Modifiers,
        lost: Modifiers,
    ) -> Option<Verdict> {
        let is_gained = (gained | lost)
            .contains(flag)
            .then_some(gained.contains(flag))?;
        let (types, results) = (self.comparison.publishing.types, self.results());
        let gives_future = ["Promise", "PromiseLike", "Future", "Awaitable", "Coroutine"]
            .iter()
            .any(|name| has_word(&results[usize::from(!is_gained)], name));
        let difference = match flag {
            Modifiers::ASYNC
                if gives_future
                    && canonical(types, &results[0]) == canonical(types, &results[1]) =>
            {
                return None;
            }
            Modifiers::ASYNC if gives_future || (!is_gained && types.awaits_anything()) => Changed,
            Modifiers::STATIC if is_gained && types.has_statics_on_instances() => Changed,
            // An interface is abstract by its kind, and an implementation must say `unsafe` as its trait does.
            Modifiers::ABSTRACT if self.old.kind() != self.new.kind() => return None,
            Modifiers::UNSAFE if self.new.kind() == Some(Kind::Interface) => Breaking,
            _ if is_gained => on_gain,
            _ => on_loss,
        };
        Some((
            difference,
            format!(
                "it is {} {word}",
                if is_gained { "now" } else { "no longer" }
            ),
        ))
    }

    fn optional(&self, gained: Modifiers) -> Option<Verdict> {
        gained
            .contains(Modifiers::OPTIONAL)
            .then(|| (Changed, "it may now be absent".into()))
    }

    fn kind(&self, old: Option<Kind>, new: Option<Kind>) -> Option<Verdict> {
        let may_hold_function = |written: &str| {
            written.is_empty()
                || written.contains("=>")
                || written.contains("Callable")
                || !self.comparison.publishing.types.is_exact()
        };
        let [then, now] = self.results();
        let difference = match (old, new) {
            (Some(Kind::Function | Kind::Method), Some(Kind::Function | Kind::Method))
            | (Some(Kind::Property), None) => return None,
            (Some(Kind::Method), Some(Kind::Property))
            | (Some(Kind::Property), Some(Kind::Method)) => Breaking,
            (Some(Kind::Method), None) if !may_hold_function(&now) => Breaking,
            (None, Some(Kind::Method)) if !may_hold_function(&then) => Breaking,
            (Some(old), Some(new))
                if self.comparison.publishing.types.is_exact()
                    && (old.is_type() != new.is_type()
                        || (old == Kind::Interface) != (new == Kind::Interface)
                        || new == Kind::Function) =>
            {
                Breaking
            }
            _ => Changed,
        };
        Some((
            difference,
            format!("it was {} and is now {}", noun(old), noun(new)),
        ))
    }

    fn shapes(&self) -> Option<[Shape<'_>; 2]> {
        match (self.old, self.new) {
            (Declared::Definition(olds, then), Declared::Definition(news, now))
                if then.kind.is_function() == now.kind.is_function() =>
            {
                Some([Shape::of(olds, then), Shape::of(news, now)])
            }
            _ => None,
        }
    }

    fn parameters(&self) -> Option<Verdict> {
        // Overloads are compared as they are written.
        let [old, new] = self
            .shapes()
            .filter(|shapes| shapes.iter().all(|shape| !shape.is_repeated))?;
        let (difference, sentence) = calls::compare(&old.parameters, &new.parameters)?;
        Some(if !self.counts_arguments && difference == Breaking {
            (Changed, sentence)
        } else if self.is_contract && difference != Breaking {
            (Breaking, format!("{sentence}, which no implementation has"))
        } else {
            (difference, sentence)
        })
    }

    fn receiver(&self) -> Option<Verdict> {
        let [old, _] = self.shapes()?;
        let was_bound = old.receiver == Some(Receiver::Instance);
        let is_told = (self.old.modifiers() ^ self.new.modifiers()).contains(Modifiers::STATIC)
            || self.old.kind() != self.new.kind();
        (!is_told).then(|| {
            (
                Breaking,
                if was_bound {
                    "it is no longer called on a value"
                } else {
                    "it must now be called on a value"
                }
                .into(),
            )
        })
    }

    fn written(&self, aspect: Aspect<'_>, spellings: [&[Spelled]; 2]) -> Option<Verdict> {
        let [old, new] = [0, 1].map(|side| self.text(side, spellings[side]));
        let [then, now] =
            [&old, &new].map(|text| canonical(self.comparison.publishing.types, text));
        let has_members = (self.old.modifiers() & self.new.modifiers()).contains(Modifiers::RECORD)
            && old.starts_with('{')
            && new.starts_with('{');
        let subject = match aspect {
            _ if then == now => return None,
            Aspect::Type if has_members => return None,
            Aspect::Receiver
                if old.is_empty()
                    || new.is_empty()
                    || !old.contains("self")
                    || then.trim_start_matches("mut") == now.trim_start_matches("mut") =>
            {
                return None;
            }
            Aspect::Receiver
                if then.starts_with('&')
                    && now != "&self"
                    && (then == "&self" || !now.starts_with('&')) =>
            {
                return Some((Breaking, format!("it took `{old}` and now takes `{new}`")));
            }
            // That a parameter may be left out is told with the parameters.
            Aspect::DefaultOf(_) if old.is_empty() || new.is_empty() => return None,
            Aspect::Overloads => return Some((Changed, "its overloads differ".into())),
            Aspect::Receiver => "its receiver".into(),
            Aspect::Type if self.new.kind().is_some_and(Kind::is_function) => "its result".into(),
            Aspect::Type => "its type".into(),
            Aspect::TypeOf(name) => format!("`{name}`"),
            Aspect::DefaultOf(name) => format!("the default of `{name}`"),
            Aspect::Bounds => "its type parameters".into(),
        };
        let shown = |text: &str| {
            if text.is_empty() {
                "not written".into()
            } else {
                format!(
                    "`{}`",
                    abridge(&Vec::from_iter(text.split_whitespace()).join(" "), WIDEST)
                )
            }
        };
        let verb = if aspect == Aspect::Bounds {
            ["were", "are"]
        } else {
            ["was", "is"]
        };
        Some((
            Changed,
            format!(
                "{subject} {} {} and {} now {}",
                verb[0],
                shown(&old),
                verb[1],
                shown(&new)
            ),
        ))
    }

    /// A function's type arguments are mostly inferred, so for those the written bounds say enough.
    fn type_parameters(
        &self,
        (needed, taken): (u32, u32),
        (now_needed, now_taken): (u32, u32),
    ) -> Option<Verdict> {
        let is_type = self.new.kind().is_some_and(Kind::is_type);
        (is_type && (now_needed > needed || now_taken < taken)).then(|| {
            (
                Breaking,
                if now_taken < taken {
                    "it takes fewer type arguments"
                } else {
                    "it needs one more type argument"
                }
                .into(),
            )
        })
    }

    fn decorators(&self) -> Option<Verdict> {
        let [old, new] = self.shapes()?.map(|shape| {
            Vec::from_iter(
                shape
                    .decorators
                    .into_iter()
                    .filter(|decorator| self.comparison.publishing.types.can_tell(decorator)),
            )
        });
        let only_in = |one: &[&str], other: &[&str], verb: &str| {
            one.iter()
                .find(|own| !other.contains(own))
                .map(|own| format!("it {verb} `{}`", abridge(own, WIDEST)))
        };
        let sentences = Vec::from_iter(
            only_in(&old, &new, "loses")
                .into_iter()
                .chain(only_in(&new, &old, "gains")),
        );
        (!sentences.is_empty()).then(|| (Changed, sentences.join("; ")))
    }
}

fn noun(kind: Option<Kind>) -> &'static str {
    match kind {
        None => "a field",
        Some(Kind::Function) => "a function",
        Some(Kind::Macro) => "a macro",
        Some(Kind::Method) => "a method",
        Some(Kind::Property) => "a property",
        Some(Kind::Class) => "a class",
        Some(Kind::Interface) => "an interface",
        Some(Kind::Type | Kind::Shape) => "a type",
        Some(Kind::Constant) => "a value",
        Some(Kind::Namespace) => "a namespace",
    }
}

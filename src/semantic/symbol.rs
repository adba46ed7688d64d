//! A handle on one definition of a state.

use super::Semantics;
use super::Shape;
use crate::model::index::types::Modifiers;
use crate::model::index::{Definition, DefinitionId, Holder, Kind, Symbols};
use crate::model::view::FileId;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Symbol {
    pub file: FileId,
    pub id: DefinitionId,
}

/// One member of a type.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub holder: Symbol,
    pub line: u32,
    pub modifiers: Modifiers,
    /// `None` for a field.
    pub definition: Option<Symbol>,
}

impl Symbol {
    /// The index of its file.
    pub fn symbols<'a>(self, semantics: &Semantics<'a>) -> &'a Symbols {
        semantics
            .symbols(self.file)
            .expect("a symbol is only made from its file's index")
    }

    pub fn definition<'a>(self, semantics: &Semantics<'a>) -> &'a Definition {
        self.symbols(semantics).definition(self.id)
    }

    pub fn kind(self, semantics: &Semantics<'_>) -> Kind {
        self.definition(semantics).kind
    }

    pub fn modifiers(self, semantics: &Semantics<'_>) -> Modifiers {
        self.definition(semantics).modifiers
    }

    pub fn name<'a>(self, semantics: &Semantics<'a>) -> &'a str {
        self.symbols(semantics)
            .text(self.definition(semantics).name)
    }

    pub fn qualified_name<'a>(self, semantics: &Semantics<'a>) -> &'a str {
        self.symbols(semantics)
            .text(self.definition(semantics).qualified)
    }

    pub fn decorators<'a>(
        self,
        semantics: &Semantics<'a>,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        self.symbols(semantics)
            .decorators(self.definition(semantics))
    }

    pub fn shape<'a>(self, semantics: &Semantics<'a>) -> Shape<'a> {
        Shape::of(self.symbols(semantics), self.definition(semantics))
    }

    /// The type that it is a member of, whether it is written inside that or apart from it.
    pub fn holder(self, semantics: &Semantics<'_>) -> Option<Self> {
        let definition = self.definition(semantics);
        let receiver = definition
            .receiver
            .and_then(|written| semantics.value_of(self.file, written).definition());
        receiver.or(definition.parent.map(|id| Self { id, ..self }))
    }

    /// What a type declares itself, and what other places add to it.
    pub fn members<'a>(self, semantics: &Semantics<'a>) -> Vec<Member<'a>> {
        let symbols = self.symbols(semantics);
        let mut fields: Vec<_> = symbols.fields_of(self.id).iter().collect();
        fields.sort_by_key(|field| field.start);
        let mut defined: Vec<_> = symbols
            .members_of(self.id)
            .map(|(id, _)| Self { id, ..self })
            .collect();
        defined.extend(
            semantics
                .extensions(self)
                .iter()
                .flat_map(|added| added.members.values().flatten()),
        );
        defined.sort_unstable();
        let fields = fields.into_iter().map(|field| Member {
            name: symbols.text(field.name),
            holder: self,
            line: field.line,
            modifiers: field.modifiers,
            definition: None,
        });
        let defined = defined.into_iter().map(|member| Member {
            name: member.name(semantics),
            holder: self,
            line: member.definition(semantics).line,
            modifiers: member.modifiers(semantics),
            definition: Some(member),
        });
        fields.chain(defined).collect()
    }

    /// The member that a type declares itself under a name.
    pub fn member<'a>(self, semantics: &Semantics<'a>, name: &str) -> Option<Member<'a>> {
        self.declares(semantics, name).then(|| {
            self.members(semantics)
                .into_iter()
                .rfind(|member| member.name == name)
        })?
    }

    /// Whether a type has a member of its own under a name.
    pub fn declares(self, semantics: &Semantics<'_>, name: &str) -> bool {
        let symbols = self.symbols(semantics);
        symbols.field(self.id, name).is_some()
            || symbols
                .declared_in(Holder::Definition(self.id), name)
                .is_some()
            || semantics
                .extensions(self)
                .is_some_and(|added| added.members.contains_key(name))
    }
}

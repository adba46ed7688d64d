//! Carries a file's index over to its respelled text.

use super::scopes::{Binding, Referent};
use super::types::{Spelled, Spellings};
use super::{Definition, Symbols, TextId};
use crate::base::respelling::Respelling;
use crate::model::facts::respell_name;

impl Symbols {
    pub fn respell(&mut self, edit: &Respelling<'_>) {
        let mut texts = Self::default();
        for old in (0..self.text_ends.len() as TextId).map(|id| self.text(id)) {
            texts.add_text(edit.of_part(old).as_deref().unwrap_or(old));
        }
        (self.texts, self.text_ends) = (texts.texts, texts.text_ends);
        for definition in &mut self.definitions {
            definition.respell(edit);
        }
        for field in &mut self.fields {
            edit.shift_offset(&mut field.start);
            field
                .written_type
                .iter_mut()
                .for_each(|own| own.respell(edit));
        }
        for used in self.uses.iter_mut() {
            edit.shift_column(used.line, &mut used.end);
        }
        for binding in self.bindings.iter_mut() {
            binding.respell(edit);
        }
        for reference in self.references.iter_mut() {
            edit.shift_column(reference.at.line, &mut reference.at.column);
            if let Referent::Free(name, _) = &mut reference.referent {
                respell_name(name, edit);
            }
        }
        for (_, at) in self.applications.iter_mut().flat_map(|own| &mut own.named) {
            edit.shift_column(at.line, &mut at.column);
        }
    }

    /// Whether a definition or a field has a name.
    pub fn declares(&self, name: &str) -> bool {
        let definitions = self.definitions.iter().map(|definition| definition.name);
        let mut names = definitions.chain(self.fields.iter().map(|field| field.name));
        names.any(|own| self.text(own) == name)
    }
}

impl Definition {
    fn respell(&mut self, edit: &Respelling<'_>) {
        edit.shift_offset(&mut self.span.start);
        edit.shift_offset(&mut self.span.end);
        let Spellings {
            written_type,
            bounds,
            receiver,
            overloads,
        } = &mut self.spellings;
        let parameters = self
            .signature
            .iter_mut()
            .flat_map(|own| &mut own.parameters);
        parameters
            .chain(&mut self.written_parameters)
            .flat_map(|own| [&mut own.written_type, &mut own.default])
            .chain([written_type, receiver])
            .flatten()
            .chain(bounds)
            .chain(overloads)
            .for_each(|spelled| spelled.respell(edit));
    }
}

impl Binding {
    pub fn respell(&mut self, edit: &Respelling<'_>) {
        respell_name(&mut self.name, edit);
        edit.shift_column(self.at.line, &mut self.at.column);
    }
}

impl Spelled {
    fn respell(&mut self, edit: &Respelling<'_>) {
        edit.shift_offset(&mut self.span.start);
        edit.shift_offset(&mut self.span.end);
        *self = Self::of(edit.text, self.span.start as usize..self.span.end as usize);
    }
}

//! The repairs that only JavaScript needs: CommonJS has other ways to import.

use crate::fix::Repairs;
use crate::fix::draft::Draft;
use crate::model::facts::Form;

pub struct Mender;

impl Repairs for Mender {
    /// A script, or a file that loads its modules by `require`, may not take a declaration.
    fn takes_imports(&self, draft: &Draft<'_, '_>) -> bool {
        let is_script = draft
            .bench
            .change
            .after
            .facts
            .surface(draft.file)
            .is_none_or(|surface| surface.has_dynamic_names);
        !draft.statements.is_empty()
            || !(is_script
                || draft
                    .imports
                    .iter()
                    .any(|import| import.form == Form::Require))
    }
}

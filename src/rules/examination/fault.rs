//! What a rule finds in one version of a file, before it is weighed against the other.

use super::Views;

use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::uses::Failures;
use crate::model::view::FileId;
use crate::report::Place;
use crate::semantic::Symbol;

/// Code that seems broken in one version of a file.
pub struct Fault<'f> {
    pub code: RuleCode,
    pub line: u32,
    /// The name stands somewhere up to here.
    pub last_line: u32,
    /// The name or member that it is about.
    pub name: &'f str,
    /// Tells it from the other faults of its code and name in the file, in both versions alike.
    pub detail: String,
    /// The failure that its author may expect.
    pub failure: Failures,
    /// The declaration that it does not fit.
    pub cause: Option<Symbol>,
    pub absence: Box<dyn Fn() -> Absence + 'f>,
    /// Called only for a fault that is new.
    pub describe: Describer<'f>,
}

pub type Describer<'f> = Box<dyn Fn(&Views<'_, '_>) -> Option<Description> + 'f>;

pub struct Description {
    pub message: String,
    pub help: String,
    /// The change removed what the code led to.
    pub is_lost: bool,
    /// It was surely renamed, so a base from another package did not have it too.
    pub is_renamed: bool,
    /// The change also brought a decorator or a macro that may make it anew.
    pub may_be_made: bool,
    pub cause: Option<Place>,
    /// A parse failure or a broken manifest hid it before.
    pub was_hidden: bool,
    /// The name was removed, but this file may have it where it cannot be seen.
    pub unread_supplier: Option<FileId>,
}

impl Description {
    pub fn new(message: String, help: String) -> Self {
        Self {
            message,
            help,
            is_lost: false,
            is_renamed: false,
            may_be_made: false,
            cause: None,
            was_hidden: false,
            unread_supplier: None,
        }
    }
}

impl<'f> Fault<'f> {
    /// Names the declaration that it does not fit, and how sure that is.
    pub fn against(self, cause: Symbol, absence: impl Fn() -> Absence + 'f) -> Self {
        Self {
            cause: Some(cause),
            absence: Box::new(absence),
            ..self
        }
    }

    /// Tells whether the code did fit, until the change reshaped that declaration.
    pub fn lost_if(self, is_lost: impl Fn(&Views<'_, '_>) -> bool + 'f) -> Self {
        let describe = self.describe;
        Self {
            describe: Box::new(move |views| {
                Some(Description {
                    is_lost: is_lost(views),
                    ..describe(views)?
                })
            }),
            ..self
        }
    }
    /// A fault that is certain, and that needs nothing of the before view to be described.
    pub fn plain(code: RuleCode, line: u32, name: &'f str, message: String, help: String) -> Self {
        Self {
            code,
            line,
            last_line: line,
            name,
            detail: message.clone(),
            failure: Failures::CALL,
            cause: None,
            absence: Box::new(|| Absence::Closed),
            describe: Box::new(move |_| Some(Description::new(message.clone(), help.clone()))),
        }
    }
}

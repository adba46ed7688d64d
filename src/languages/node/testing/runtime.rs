//! What a JavaScript program can come to though no name leads there.

use crate::languages::runtime::{Opens, Runtime, may_run_arguments};
use crate::model::index::Symbols;
use crate::model::index::uses::Use;
use crate::model::view::FileId;
use crate::semantic::{Semantics, Value};

const KEEPERS: &str = "add append push insert extend set get has delete remove put includes indexOf copy ref debug info warning error";

pub struct Engine;

impl Runtime for Engine {
    fn hands_over(&self, symbols: &Symbols, used: &Use) -> bool {
        may_run_arguments(symbols, used, KEEPERS)
    }

    fn opened_by(
        &self,
        semantics: &Semantics<'_>,
        _: FileId,
        holder: Option<Value>,
        name: &str,
    ) -> Opens {
        match holder {
            Some(Value::Module(module))
                if semantics
                    .names
                    .facts
                    .surface(module.file)
                    .is_some_and(|surface| surface.has_dynamic_names) =>
            {
                Opens::Module
            }
            None if name == "eval" => Opens::Module,
            _ => Opens::Nothing,
        }
    }
}

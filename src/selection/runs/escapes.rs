//! Where a module or an object is passed on whole, so that any of its parts may run.

use super::uses::Reader;
use crate::graph::calls::NodeId;
use crate::model::index::ExpressionId;
use crate::model::index::uses::{Call, Use};
use crate::semantic::Value;

impl Reader<'_, '_> {
    /// A module that is used as a value brings its exports.
    pub fn add_whole_module(&mut self, from: NodeId, value: Value) {
        match value {
            Value::Module(module) => self.add(from, self.layout.whole(module.file.0)),
            Value::Folder(package) => {
                self.add_folder(from, package.folder(self.layout.ground.view))
            }
            _ => {}
        }
    }

    pub fn add_folder(&mut self, from: NodeId, folder: &str) {
        for file in self.layout.ground.view.within(folder) {
            self.add(from, self.layout.whole(file.0));
        }
    }

    pub fn add_whole_object(&mut self, from: NodeId, object: ExpressionId) {
        let semantics = &self.layout.nodes.semantics;
        if let Value::Instance(class) | Value::Definition(class) =
            semantics.settled(self.references.get(object).value)
            && class.kind(semantics).is_type()
        {
            self.add(from, self.layout.whole(self.layout.nodes.node(class)));
        }
    }

    /// Another package can call any method of an object that it is handed.
    pub fn add_call(&mut self, from: NodeId, used: &Use, call: &Call) {
        if call.objects.is_empty() {
            return;
        }
        let name = self.symbols.last_name_of(used.expression).unwrap_or("");
        // A test can put a class in the place of one that other code names.
        if let ("setattr", Some(stand_in)) = (name, call.objects.last())
            && self.references.get(*stand_in).value.definition().is_some()
        {
            self.add_whole_object(from, *stand_in);
        }
        let is_outside = match self.references.get(used.expression).value {
            Value::External => true,
            // An object of unknown origin is taken for one of the view's own, if one of those has such a method.
            Value::Foreign => self.layout.words.number(name).is_none(),
            _ => false,
        };
        if is_outside && self.testing.runtime.hands_over(self.symbols, used) {
            for object in &call.objects {
                self.add_whole_object(
                    if self.routed.contains(object) {
                        self.layout.request()
                    } else {
                        from
                    },
                    *object,
                );
            }
        }
    }
}

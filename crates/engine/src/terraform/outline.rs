//! What a module declares, as its expressions name it.

use super::Module;
use super::declaration::{Name, Space};
use crate::diagnostic::Span;
use crate::value::Str;

impl Module {
    /// The names that lead to each declaration, as in `data`, `aws_region`, `this`. Outputs have none.
    pub fn referable(&self) -> impl Iterator<Item = (Vec<Str>, Option<Span>)> {
        self.graph.nodes.iter().filter_map(|node| {
            let Name { space, kind, name } = &node.name;
            let root = match space {
                Space::Variable => "var",
                Space::Local => "local",
                Space::Data => "data",
                Space::Ephemeral => "ephemeral",
                Space::Call => "module",
                Space::Resource => "",
                Space::Output => return None,
            };
            let names = [root.into(), kind.clone(), name.clone()].into_iter().filter(|name| !name.is_empty());
            Some((names.collect(), node.span))
        })
    }
}

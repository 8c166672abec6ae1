//! Holds a file's blocks and attributes to their schema.

use super::Absent::Required;
use super::Occurs::{Freely, Labelled, Once};
use super::Schema;
use crate::diagnostic::{Anchor, Fault, Range, codes, did_you_mean, fault};
use crate::syntax::Body;

impl Schema {
    /// Adds a fault for each part of `body` that does not fit, and removes the blocks among them.
    pub fn enforce(&self, body: &mut Body, header: Range, anchor: Anchor, faults: &mut Vec<Fault>) {
        let names = || self.fields.iter().map(|field| field.0).chain(self.blocks.iter().map(|block| block.0));
        for attribute in body.attributes.iter().filter(|_| !self.open) {
            let name = &attribute.name;
            if !self.fields.iter().any(|field| name == field.0) {
                let as_block =
                    names().any(|known| name == known).then(|| format!("write it as a block: `{name} {{ … }}`"));
                let fault = fault!(codes::INVALID_BLOCK, "an argument called `{name}` is not expected here");
                faults.push(
                    fault.help(as_block.or_else(|| did_you_mean(name, names()))).at(anchor.span(attribute.range)),
                );
            }
        }
        for (name, ..) in self.fields.iter().filter(|field| field.2 == Required && body.attribute(field.0).is_none()) {
            faults.push(fault!(codes::INVALID_BLOCK, "this block needs the argument `{name}`").at(anchor.span(header)));
        }
        let mut seen = 0u32;
        body.blocks.retain_mut(|block| {
            let kind = &block.kind;
            let fault = match self.blocks.iter().enumerate().find(|(_, known)| kind == known.0) {
                None => {
                    let as_attribute = names()
                        .any(|known| kind == known)
                        .then(|| format!("write it as an argument: `{kind} = {{ … }}`"));
                    fault!(codes::INVALID_BLOCK, "a block called `{kind}` is not expected here")
                        .help(as_attribute.or_else(|| did_you_mean(kind, names())))
                }
                Some((index, (_, occurs, schema))) => match (occurs, block.labels.len()) {
                    (Once, 0) if seen & (1 << index) != 0 => {
                        fault!(codes::INVALID_BLOCK, "only one `{kind}` block is allowed")
                    }
                    (Once | Freely, 0) | (Labelled | Freely, 1) => {
                        seen |= 1 << index;
                        schema.enforce(&mut block.body, block.range, anchor, faults);
                        return true;
                    }
                    (Once, _) => fault!(codes::INVALID_BLOCK, "a `{kind}` block takes no label"),
                    _ => fault!(codes::INVALID_BLOCK, "a `{kind}` block takes one label"),
                },
            };
            faults.push(fault.at(anchor.span(block.range)));
            false
        });
    }
}

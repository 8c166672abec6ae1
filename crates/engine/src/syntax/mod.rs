//! Source text to syntax trees. This is the only module that knows hcl-rs.

mod ast;
mod references;

pub(crate) use ast::*;
pub(crate) use references::Reference;

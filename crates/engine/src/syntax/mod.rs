//! Source text to syntax trees. This is the only module that knows hcl-rs.
//!
//! [`body`] reads attributes and blocks, and goes on after an error. Each value goes through three stages: [`skeleton`]
//! reduces it to the tokens that matter to the grammar, hcl-rs parses those, and [`lower`] builds our tree from the
//! result, reading every name, number and string from the source.

mod ast;
mod beginnings;
mod body;
mod computed;
mod cursor;
mod encoding;
mod extent;
mod json;
mod legacy;
mod lower;
mod position;
mod references;
mod skeleton;
mod source;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use ast::*;
pub(crate) use body::{Parsed, parse_body, parse_file};
pub(crate) use computed::parse_computed;
pub(crate) use encoding::mend_comments;
pub(crate) use json::{Shape, parse_json_body, parse_json_literals};
pub(crate) use legacy::parse_legacy;
pub(crate) use position::Position;
pub(crate) use references::Reference;
use skeleton::Scanner;
use source::Source;

use crate::diagnostic::{Anchor, Result};
use crate::limits::Limits;

/// Parses one expression, in which line breaks mean nothing.
pub(crate) fn parse_expression(text: &str, anchor: Anchor, limits: &Limits) -> Result<Expr> {
    lower::expression(&Scanner::new(Source::new(text, anchor, limits)).lone_expression()?)
}

/// Parses a template file, which has no backslash escapes. A lone `${x}` gives `x` unconverted.
pub(crate) fn parse_template(text: &str, anchor: Anchor, limits: &Limits) -> Result<Expr> {
    lower::expression(&Scanner::new(Source::new(text, anchor, limits)).bare_template()?)
}

impl Expr {
    /// A string literal read as an expression, as in `"type": "list(string)"`. Any other expression is cloned.
    pub fn reparsed(&self, anchor: Anchor, limits: &Limits) -> Result<Expr> {
        let Some(text) = self.as_literal_str() else { return Ok(self.clone()) };
        lower::expression(&Scanner::new(Source::new(text, anchor, limits).pinned(self.range)).lone_expression()?)
    }
}

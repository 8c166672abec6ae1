//! Source text to syntax trees. This is the only module that knows hcl-rs.
//!
//! A text goes through three stages: [`skeleton`] reduces it to the tokens that matter to the grammar, hcl-rs parses
//! those, and [`lower`] builds our tree from the result, reading every name, number and string from the source.

mod ast;
mod computed;
mod encoding;
mod json;
mod legacy;
mod lower;
mod references;
mod rejection;
mod skeleton;
mod source;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use ast::*;
pub(crate) use computed::parse_computed;
pub(crate) use encoding::mend_comments;
pub(crate) use json::{Shape, parse_json_body, parse_json_literals};
pub(crate) use legacy::parse_legacy;
pub(crate) use references::Reference;
use skeleton::Scanner;
use source::Source;

use crate::diagnostic::{Anchor, Result};
use crate::limits::Limits;

/// Parses a file of attributes and blocks.
pub(crate) fn parse_body(text: &str, anchor: Anchor, limits: &Limits) -> Result<Body> {
    lower::body(Scanner::new(Source::new(text, anchor, limits)).file()?)
}

/// Parses one expression, in which line breaks mean nothing.
pub(crate) fn parse_expression(text: &str, anchor: Anchor, limits: &Limits) -> Result<Expr> {
    lower::expression(Scanner::new(Source::new(text, anchor, limits)).lone_expression()?)
}

/// Parses a template file, which has no backslash escapes. A lone `${x}` gives `x` unconverted.
pub(crate) fn parse_template(text: &str, anchor: Anchor, limits: &Limits) -> Result<Expr> {
    lower::expression(Scanner::new(Source::new(text, anchor, limits)).bare_template()?)
}

impl Expr {
    /// A string literal read as an expression, as in `"type": "list(string)"`. Any other expression is cloned.
    pub fn reparsed(&self, anchor: Anchor, limits: &Limits) -> Result<Expr> {
        let Some(text) = self.as_literal_str() else { return Ok(self.clone()) };
        lower::expression(Scanner::new(Source::new(text, anchor, limits).pinned(self.range)).lone_expression()?)
    }
}

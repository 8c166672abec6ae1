//! The errors of hcl-rs, in our words and at their places in the source.

use hcl::edit::parser::Error;

use crate::diagnostic::{Fault, Range, codes};
use crate::syntax::cursor::Cursor;
use crate::syntax::skeleton::Skeleton;

pub(super) fn restate(skeleton: &Skeleton, error: &Error) -> Fault {
    let source = skeleton.source;
    let end = Range::new(skeleton.end, skeleton.end);
    // At the end of the text, the offset is that of the last byte and only the column goes past it.
    let location = error.location();
    let is_at_end = location.column() > error.line().chars().count();
    let range = skeleton.origins.get(location.offset()).copied().filter(|_| !is_at_end).unwrap_or(end);
    let cursor = Cursor { source, at: range.start as usize };
    let says = |phrase| error.message().contains(phrase);
    if says("nesting depth") {
        source.too_deep(range)
    } else if says("chained binary operators") {
        let message = "this expression has too many operators (the limit `nesting` is at most 128 for those)";
        source.locate(Fault::new(&codes::LIMIT_EXCEEDED, message), range)
    } else if says("invalid expression") {
        cursor.expected("an expression")
    } else if says("traversal operator") || says("expected identifier") {
        cursor.expected("a name")
    } else if let Some(token) = ["`:`", "`=>`", "`in`"].into_iter().find(|token| says(token)) {
        cursor.expected(token)
    } else {
        let before = skeleton.origins.get(..location.offset()).unwrap_or_default();
        cursor.unexpected(before.iter().rfind(|origin| origin.start < range.start).copied())
    }
}

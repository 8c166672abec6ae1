//! Gives hcl-rs a long list of items one item at a time.
//!
//! Objects, tuples, templates and the arguments of calls come in every length, so as wholes their skeletons hardly
//! repeat. Those of their items do.

use super::{Item, Lower, Piece, shapes};
use crate::diagnostic::Result;
use crate::syntax::ast::{Call, Expr, ExprKind};
use crate::syntax::skeleton::TERM;

/// A shorter skeleton is likely to repeat as it is.
const SHORTEST_SPLIT: usize = 14;
/// Each level reads its text once more, and each piece may nest as deeply as hcl-rs allows.
const DEEPEST_SPLIT: u32 = 6;

impl Lower<'_> {
    /// The expression that a piece of the skeleton is, inside `depth` brackets.
    pub(super) fn piece(&mut self, piece: Piece, depth: u32) -> Result<Expr> {
        let (text, range) = (&self.text[piece.clone()], self.origin(piece.clone()));
        let is_call = text.strip_prefix(TERM).is_some_and(|rest| rest.starts_with('('));
        let open = piece.start + if is_call { TERM.len() } else { 0 };
        let is_list = (is_call && !text.ends_with("...)")) || (text.starts_with('[') && !text.starts_with("[for "));
        let may_split = is_list && text.len() >= SHORTEST_SPLIT && depth < DEEPEST_SPLIT;
        let kind = if text == TERM {
            self.term(range)?
        } else if let Some(pieces) = may_split.then(|| split(self.text, open..piece.end)).flatten() {
            let (count, mut items) = (pieces.len(), pieces.into_iter().map(|piece| Item::Unparsed(piece, depth + 1)));
            if is_call {
                let (name, args) = (self.name(self.origin(piece.start..open))?, self.all(&mut items, count)?);
                ExprKind::Call(Box::new(Call { name, args, expand_last: false }))
            } else {
                self.bracketed(Some(open), &mut items, count, range)?
            }
        } else {
            let expression = shapes::parse(text).map_err(|_| self.unexpected(range))?;
            self.base = piece.start;
            return self.expr(&expression);
        };
        Ok(Expr { kind, range: self.source.place(range) })
    }

    /// Whether a piece is one name, number or plain string.
    pub(super) fn is_word(&self, piece: &Piece) -> bool {
        matches!(&self.text[piece.clone()], TERM | "in" | "if")
    }
}

/// The items between the bracket that `list` starts with and its partner; none if more follows that.
fn split(text: &str, list: Piece) -> Option<Vec<Piece>> {
    let (bytes, last) = (text.as_bytes(), list.end - 1);
    let (mut items, mut start, mut depth) = (Vec::new(), list.start + 1, 0_u32);
    let mut close = |start: usize, end: usize| items.push(start + usize::from(bytes[start] == b' ')..end);
    for (at, byte) in bytes[..last].iter().enumerate().skip(start) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => close(std::mem::replace(&mut start, at + 1), at),
            _ => {}
        }
    }
    if start < last {
        close(start, last);
    }
    Some(items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Anchor;
    use crate::limits::Limits;
    use crate::syntax::skeleton::Scanner;
    use crate::syntax::source::Source;

    #[test]
    fn pieces_come_to_the_same_tree_as_the_whole() {
        let items = [
            "-1",
            "a.b[0].c",
            "if",
            "\"x${a}%{ if b }${-c}%{ endif }%{ for k, v in [d, e] }${v}%{ endfor }\"",
            "[for k, v in a : v if k]",
            "{ for k, v in a : k => v... }",
            "{ in = 1, if = 2, \"a b\" = 3, (c) = 4, null = 5, 6 = 7, d.e = f ? g : h }",
            "f(a, b, c, d, e, f, g, h...)",
            "p::q::r(a, b, c, d, e, f, g, h)",
            "[a, b, c, d, e, f, g, h][0]",
            "f(a, b, c, d, e, f, g, h) + g(1)",
            "[[], {}, f(), \"\", a[*].b]",
        ];
        let limits = Limits::default();
        for item in items {
            let list = [item; 8].join(", ");
            for text in [item.to_owned(), format!("[{list}]"), format!("f({list},)"), format!("{{ a = [{list}] }}")] {
                let skeleton = Scanner::new(Source::new(&text, Anchor::Nowhere, &limits)).lone_expression().unwrap();
                let whole = Lower::new(&skeleton).expr(&shapes::parse(&skeleton.text).unwrap()).unwrap();
                let pieces = Lower::new(&skeleton).piece(0..skeleton.text.len(), 0).unwrap();
                assert_eq!(format!("{pieces:?}"), format!("{whole:?}"), "{text}");
            }
        }
    }
}

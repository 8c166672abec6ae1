//! Where the name under the caret is declared, or which file a path leads to.

use super::caret::{Caret, Language};
use super::values::{Named, Question};
use crate::diagnostic::{Range, Span};
use crate::syntax::{ExprKind, Step};
use crate::terragrunt::{STACK_FILE, UNIT_FILES};
use crate::value::{Marks, Str};
use crate::vfs::{FileKind, path};

pub(crate) fn definition(caret: &Caret) -> Option<Span> {
    let Some(Named { span, text, question }) = caret.named() else { return file_at(caret) };
    match &question.asked().kind {
        ExprKind::Reference(root, steps) if question.asked().range == span.range => {
            let names: Vec<Str> = [root].into_iter().chain(steps.iter().filter_map(Step::as_name)).cloned().collect();
            of_reference(caret, &question, &names)
        }
        ExprKind::Call(_) if question.asked().range.start == span.range.start => file_at(caret),
        _ => caret.assignments()?.0.variable(text.trim_matches('"'))?.span,
    }
}

/// The declaration, or for a member of its value the place where that member was named.
fn of_reference(caret: &Caret, question: &Question, names: &[Str]) -> Option<Span> {
    let leading = caret.outline(names).into_iter().filter(|declared| names.starts_with(&declared.path));
    let declared = leading.max_by_key(|declared| declared.path.len());
    let member = || {
        let (values, trace) = caret.values(question);
        trace.in_file(values.first()?.site())
    };
    match declared {
        Some(declared) if declared.path == names => declared.span,
        declared => member().or_else(|| declared?.span),
    }
}

/// The file that the string or call under the caret names, or else the one round it. A folder stands for its main file.
fn file_at(caret: &Caret) -> Option<Span> {
    const MOST_TRIED: usize = 3;
    let base = caret.unit.filter(|_| caret.language == Language::Terragrunt).map_or(caret.dir(), |unit| &unit.dir);
    let position = caret.position();
    let may_be_path =
        |kind: &ExprKind| matches!(kind, ExprKind::Literal(_) | ExprKind::Template(_) | ExprKind::Call(_));
    position.exprs.iter().rev().take_while(|expr| may_be_path(&expr.kind)).take(MOST_TRIED).find_map(|expr| {
        let value = match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            _ => caret.values(&Question::whole(expr)).0.into_iter().next()?,
        };
        let text =
            value.as_text().filter(|text| text.contains(['/', '.']) && !value.marks().has(Marks::CONFIDENTIAL))?;
        let (target, mut run) = (path::resolve(base, text), caret.run());
        let inside = UNIT_FILES.into_iter().chain([STACK_FILE, "main.tf"]).map(|name| path::child(&target, name));
        let mut files = [target.clone()].into_iter().chain(inside).filter_map(|file| run.follow(&file).ok()?);
        files.find(|(_, kind)| *kind == FileKind::File).map(|(file, _)| Span { file, range: Range::default() })
    })
}

//! What may be typed at the caret.

use std::collections::BTreeMap;

use super::caret::{Caret, Language};
use super::outline::NameKind;
use super::values::Question;
use crate::functions::{self, Dialect};
use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::terragrunt;
use crate::value::{Marks, Str, Value, is_identifier};

#[derive(Default)]
pub(crate) struct Completions<'a> {
    /// The start of a name that is already there, and that each of `names` starts with too.
    pub typed: &'a str,
    pub names: BTreeMap<Str, NameKind>,
}

pub(crate) fn complete<'a>(caret: &'a Caret) -> Completions<'a> {
    // The words come from the text, since what is being typed is often not in the tree.
    let line = caret.line_before();
    let before = line.trim_end_matches(|letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.'));
    let dotted = line[before.len()..].trim_start_matches('-');
    let (path, typed) = dotted.rsplit_once('.').map_or((None, dotted), |(path, typed)| (Some(path), typed));
    let found = match path {
        _ if !is_code_at(caret, before) => Vec::new(),
        Some(path) => members(caret, &path.split('.').map(Str::from).collect::<Vec<_>>()),
        None if before.trim().is_empty() && is_at_key(caret) => unset_variables(caret, typed),
        None => roots(caret),
    };
    let mut names = BTreeMap::new();
    for (name, kind) in found.into_iter().filter(|(name, _)| name.starts_with(typed) && is_identifier(name)) {
        names.entry(name).or_insert(kind);
    }
    Completions { typed, names }
}

/// Whether what follows `before`, which starts the caret's line, is outside heredocs, strings and comments.
fn is_code_at(caret: &Caret, before: &str) -> bool {
    let (above, below) = caret.text.split_at(caret.offset as usize);
    let line_start = above.len() - caret.line_before().len();
    let is_heredoc = |expr: &&Expr| {
        let is_text = matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Template(_));
        is_text && (expr.range.start as usize) < line_start && expr.range.of(caret.text).trim_start().starts_with("<<")
    };
    if caret.position().exprs.iter().any(is_heredoc) {
        return before.rsplit_once("${").is_some_and(|(_, code)| !code.contains('}') && is_in_code(code));
    }
    let is_in_comment = above.rsplit_once("/*").is_some_and(|(earlier, inside)| {
        !inside.contains("*/") && below.contains("*/") && is_in_code(earlier.rsplit('\n').next().unwrap_or_default())
    });
    !is_in_comment && is_in_code(before)
}

/// Whether the end of this start of a line is outside strings and comments.
fn is_in_code(line: &str) -> bool {
    let (mut rest, mut open) = (line.as_bytes(), Vec::new());
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match (open.last() == Some(&b'"'), byte, after.first()) {
            (true, b'\\', _) | (true, b'$', Some(b'$')) => rest = after.get(1..).unwrap_or_default(),
            (true, b'$' | b'%', Some(b'{')) => {
                open.push(b'{');
                rest = &after[1..];
            }
            (true, b'"', _) | (false, b'}', _) => drop(open.pop()),
            (false, b'"' | b'{', _) => open.push(*byte),
            (false, b'#', _) | (false, b'/', Some(b'/')) => return false,
            _ => {}
        }
    }
    open.last() != Some(&b'"')
}

/// Whether a word that starts a line here would be a key, and not a term of an expression.
fn is_at_key(caret: &Caret) -> bool {
    let is_object = |expr: &Expr| matches!(expr.kind, ExprKind::Object(_));
    match caret.position().exprs[..] {
        [.., outer, Expr { kind: ExprKind::Literal(_), .. }] | [.., outer] => is_object(outer),
        [] => true,
    }
}

fn unset_variables(caret: &Caret, typed: &str) -> Vec<(Str, NameKind)> {
    let Some((module, set)) = caret.assignments() else { return Vec::new() };
    let unset = module.variables().filter(|variable| variable.name == typed || !set.contains(&&variable.name));
    unset.map(|variable| (variable.name.clone(), NameKind::Variable)).collect()
}

fn roots(caret: &Caret) -> Vec<(Str, NameKind)> {
    let functions: Vec<&str> = match caret.language {
        Language::Terragrunt => functions::names(Dialect::Terragrunt).chain(terragrunt::function_names()).collect(),
        Language::Module => functions::names(Dialect::Tofu).collect(),
        Language::Variables => return Vec::new(),
    };
    let mut found: Vec<_> = caret.outline(&[]).into_iter().map(|it| (it.path[0].clone(), NameKind::Name)).collect();
    for expr in caret.position().exprs {
        if let ExprKind::For(each) = &expr.kind {
            found.extend(each.head.key.iter().chain([&each.head.value]).map(|name| (name.clone(), NameKind::Name)));
        }
    }
    found.extend(functions.into_iter().chain(["can", "try"]).map(|name| (name.into(), NameKind::Function)));
    found
}

/// What is declared below `path`, and the keys of its value.
fn members(caret: &Caret, path: &[Str]) -> Vec<(Str, NameKind)> {
    let below = caret.outline(path).into_iter().filter(|it| it.path.len() > path.len() && it.path.starts_with(path));
    let mut found: Vec<_> = below
        .map(|it| (it.path[path.len()].clone(), if it.path.len() == path.len() + 1 { it.kind } else { NameKind::Name }))
        .collect();
    // What a module declares is all that there is, whatever a mock has besides.
    let Some((question, keys)) = before_last_dot(caret, path).filter(|_| found.is_empty()) else { return found };
    let is_open = |value: &&Value| !value.marks().has(Marks::CONFIDENTIAL);
    for value in caret.values(&question).0.iter().filter(is_open) {
        if let Some(member) = keys.iter().try_fold(value, |value, key| value.get(key).filter(is_open)) {
            found.extend(member.entries().map(|(key, _)| (key.into(), NameKind::Name)));
        }
    }
    found
}

/// What to evaluate for the value before the last dot, and the keys that lead from there to that value.
fn before_last_dot<'a, 'p>(caret: &'a Caret, path: &'p [Str]) -> Option<(Question<'a>, &'p [Str])> {
    let expr = *caret.position().exprs.last()?;
    let reached = |steps: &[Step]| steps.iter().take_while(|step| step.range.start < caret.offset).count();
    let question = match &expr.kind {
        ExprKind::Unfinished(inner) => match &inner.kind {
            ExprKind::Reference(root, steps) => Question::prefix(expr, root, steps, reached(steps)),
            _ => Question::instead(expr, inner.kind.clone()),
        },
        ExprKind::Reference(root, steps) => Question::prefix(expr, root, steps, reached(steps).checked_sub(1)?),
        ExprKind::Traversal(source, steps) => {
            let steps = &steps[..reached(steps).checked_sub(1)?];
            Question::instead(expr, ExprKind::Traversal(source.clone(), steps.into()))
        }
        _ => return in_broken_value(caret, expr, path),
    };
    Some((question, &[]))
}

/// Where the value does not parse, as while a call is still open, `path` is evaluated in its place.
fn in_broken_value<'a, 'p>(caret: &'a Caret, broken: &'a Expr, path: &'p [Str]) -> Option<(Question<'a>, &'p [Str])> {
    // A local that names no other may be evaluated before them.
    if let [root, name, keys @ ..] = path
        && root == "local"
        && let Some(local) = caret.body.blocks_of("locals").find_map(|locals| locals.body.attribute(name))
    {
        return Some((Question::whole(&local.value), keys));
    }
    let (root, names) = path.split_first()?;
    let steps = names.iter().map(|name| Step::new(StepKind::Attribute(name.clone()), broken.range));
    Some((Question::instead(broken, ExprKind::Reference(root.clone(), steps.collect())), &[]))
}

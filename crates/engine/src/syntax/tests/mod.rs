//! The cases are model-written. Trees are compared in a spelling that shows their structure.

mod formats;
mod native;
mod recovery;
mod robustness;

use super::*;
use crate::diagnostic::{Fault, FileId};
use crate::value::Value;

const FILE: Anchor = Anchor::File(FileId(0));

fn list<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(separator)
}

fn show_value(value: &Value) -> String {
    value.as_unknown().map_or_else(|| serde_json::to_string(value).unwrap(), |unknown| format!("?{unknown}"))
}

fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Literal(value) => show_value(value),
        ExprKind::Template(parts) => format!("<{}>", show_parts(parts)),
        ExprKind::Wrapped(inner) => format!("({})", show(inner)),
        ExprKind::Unfinished(inner) => format!("{}.?", show(inner)),
        ExprKind::Tuple(items) => format!("[{}]", list(items, ", ", show)),
        ExprKind::Object(items) => format!("{{{}}}", list(items, ", ", |(k, v)| format!("{}: {}", show(k), show(v)))),
        ExprKind::Reference(root, steps) => format!("{root}{}", show_steps(steps)),
        ExprKind::Traversal(source, steps) => show(source) + &show_steps(steps),
        ExprKind::Call(call) => {
            format!("{}({}{})", call.name, list(&call.args, ", ", show), if call.expand_last { "..." } else { "" })
        }
        ExprKind::Unary(op, operand) => format!("{op:?}({})", show(operand)),
        ExprKind::Binary(op, operands) => format!("{op:?}({})", list(operands.iter(), ", ", show)),
        ExprKind::Conditional(operands) => format!("If({})", list(operands.iter(), ", ", show)),
        ExprKind::For(each) => {
            let key = list(&each.key, "", |key| show(key) + " => ");
            let filter = list(&each.filter, "", |filter| format!(" if {}", show(filter)));
            let dots = if each.grouped { "..." } else { "" };
            format!("For({}: {key}{}{dots}{filter})", show_loop(&each.head), show(&each.value))
        }
    }
}

fn show_loop(head: &Loop) -> String {
    format!(
        "{} in {}",
        list(head.key.iter().chain([&head.value]), ", ", |name| name.to_string()),
        show(&head.collection)
    )
}

fn show_steps(steps: &[Step]) -> String {
    list(steps, "", |step| match &step.kind {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Index(key) => format!("[{}]", show(key)),
        StepKind::Splat(each) => format!("*({})", show_steps(each)),
    })
}

fn show_parts(parts: &[Part]) -> String {
    list(parts, " ", |part| match part {
        Part::Text(text) => format!("{text:?}"),
        Part::Interpolation(expr) => show(expr),
        Part::If { condition, then, otherwise } => {
            format!("If({}, <{}>, <{}>)", show(condition), show_parts(then), show_parts(otherwise))
        }
        Part::For { head, body } => format!("For({}: <{}>)", show_loop(head), show_parts(body)),
    })
}

fn show_body(body: &Body) -> String {
    let attributes = body.attributes.iter().map(|attribute| format!("{} = {}", attribute.name, show(&attribute.value)));
    let blocks = body.blocks.iter().map(|block| {
        format!(
            "{}{} {{{}}}",
            block.kind,
            list(&block.labels, "", |label| format!(" {label:?}")),
            show_body(&block.body)
        )
    });
    list(attributes.chain(blocks), "; ", |item| item)
}

fn body(text: &str) -> Result<Body> {
    parse_body(text, FILE, &Limits::default())
}

/// The message of a fault, and the text from its place to the end of that line.
fn complaint(text: &str, fault: &Fault) -> String {
    let rest = &text[fault.span.unwrap().range.start as usize..];
    format!("{} @{}", fault.message, rest.lines().next().unwrap_or_default())
}

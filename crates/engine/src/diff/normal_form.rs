//! Digests of configuration that is not evaluated, which no comment, layout or harmless rename changes.

use crate::hashing::HashMap;
use crate::syntax::{Block, Body, Expr, ExprKind, Loop, Part, Step, StepKind};
use crate::value::{Digest, Fingerprinter, Str};

const DOMAIN: &str = "gruntle normal form v1";

/// A digest of a file in which the names of locals count.
pub(super) fn with_names(body: &Body) -> Digest {
    let mut digest = Fingerprinter::new(DOMAIN);
    NormalForm::default().body(&mut digest, body, "");
    digest.finish()
}

/// Whether two expressions are written alike but for layout and comments.
pub(super) fn is_same_expression(a: &Expr, b: &Expr) -> bool {
    let digest = |expr| {
        let mut digest = Fingerprinter::new(DOMAIN);
        NormalForm::default().expr(&mut digest, expr);
        digest.finish()
    };
    std::ptr::eq(a, b) || digest(a) == digest(b)
}

/// A digest of a Terragrunt file or a variable file in which locals count by their values.
pub(super) fn of_file(body: &Body) -> Digest {
    // A file of locals alone is there to be read by name.
    if body.attributes.is_empty() && body.blocks.iter().all(|block| block.kind == "locals") {
        return with_names(body);
    }
    let (mut form, mut digest) = (NormalForm::of(&[body]), Fingerprinter::new(DOMAIN));
    form.attributes(&mut digest, body, "");
    body.blocks.iter().filter(|block| block.kind != "locals").for_each(|block| form.block(&mut digest, block));
    form.local_values().iter().fold(&mut digest, Fingerprinter::digest).finish()
}

/// A digest of a module in which it does not matter where a block is, nor what a `moved` block has renamed it to.
pub(super) fn of_module(bodies: &[&Body]) -> Digest {
    let mut form = NormalForm::of(bodies);
    let mut parts = form.local_values();
    for block in bodies.iter().flat_map(|body| &body.blocks) {
        if block.kind != "locals" && plain_move(block).is_none() {
            let mut digest = Fingerprinter::new(DOMAIN);
            form.block(&mut digest, block);
            parts.push(digest.finish());
        }
    }
    parts.sort_unstable();
    parts.iter().fold(&mut Fingerprinter::new(DOMAIN), Fingerprinter::digest).finish()
}

/// A digest of text that does not parse, without what is surely a comment or a space.
pub(super) fn of_text(text: &str) -> Digest {
    let (mut kept, mut heredoc_end, mut is_in_comment) = (String::new(), None, false);
    for line in text.trim_start_matches('\u{feff}').lines() {
        if let Some(end) = heredoc_end {
            kept.extend([line, "\n"]);
            heredoc_end = Some(end).filter(|end| line.trim() != *end);
            continue;
        }
        is_in_comment |= line.trim_start().starts_with("/*");
        let line = match line.split_once("*/").filter(|_| is_in_comment) {
            None if is_in_comment => continue,
            rest => rest.map_or(line, |(_, rest)| rest),
        };
        is_in_comment = false;
        let (start, mut is_quoted, mut is_escaped) = (kept.len(), false, false);
        for (offset, character) in line.char_indices() {
            let rest = &line[offset..];
            // A string inside an interpolation turns the count of quotes round, so a later quote casts doubt.
            let is_outside =
                !is_quoted && (kept.len() == start || !kept[start..].contains("${") || !rest.contains('"'));
            match character {
                '#' | '/' if is_outside && (rest.starts_with('#') || rest.starts_with("//")) => break,
                _ if is_outside && character.is_whitespace() => continue,
                '"' if !is_escaped => is_quoted = !is_quoted,
                '<' if is_outside && rest.starts_with("<<") => {
                    heredoc_end = Some(rest.trim_start_matches(['<', '-']).trim())
                }
                _ => {}
            }
            is_escaped = character == '\\' && !is_escaped;
            kept.push(character);
        }
        kept.extend((kept.len() > start).then_some('\n'));
    }
    Fingerprinter::new(DOMAIN).text(&kept).finish()
}

/// A resource as `[type, name]`, or a module call as `["module", name]`.
type Declared<'a> = [&'a str; 2];

/// The two ends of a `moved` block that renames a whole block of its own module.
fn plain_move(block: &Block) -> Option<[Declared<'_>; 2]> {
    let end = |name| match &block.body.attribute(name)?.value.kind {
        ExprKind::Reference(root, steps) if steps.len() == 1 => {
            Some([root.as_str(), steps[0].as_attribute()?.as_str()])
        }
        _ => None,
    };
    (block.kind == "moved").then(|| Some([end("from")?, end("to")?]))?.filter(|[from, to]| from[0] == to[0])
}

#[derive(Default)]
struct NormalForm<'a> {
    locals: HashMap<&'a Str, &'a Expr>,
    digests: HashMap<&'a Str, Digest>,
    /// The earlier name of each block that has been moved.
    moves: HashMap<Declared<'a>, Declared<'a>>,
    depth: usize,
}

impl<'a> NormalForm<'a> {
    fn of(bodies: &[&'a Body]) -> Self {
        let blocks = || bodies.iter().flat_map(|body| &body.blocks);
        let locals = blocks().filter(|block| block.kind == "locals").flat_map(|block| &block.body.attributes);
        Self {
            locals: locals.map(|local| (&local.name, &local.value)).collect(),
            moves: blocks().filter_map(plain_move).map(|[from, to]| (to, from)).collect(),
            ..Self::default()
        }
    }

    fn local_values(&mut self) -> Vec<Digest> {
        let mut names: Vec<&Str> = self.locals.keys().copied().collect();
        names.sort_unstable();
        let mut values: Vec<Digest> = names.into_iter().filter_map(|name| self.local(name)).collect();
        values.sort_unstable();
        values
    }

    /// None for a local that is not declared. One in a cycle, or too far down a chain, counts by its name.
    fn local(&mut self, name: &Str) -> Option<Digest> {
        const LONGEST_CHAIN: usize = 32;
        let (&name, &expr) = self.locals.get_key_value(name)?;
        if !self.digests.contains_key(name) && self.depth < LONGEST_CHAIN {
            let mut digest = Fingerprinter::new(DOMAIN);
            self.digests.insert(name, Fingerprinter::new(DOMAIN).text(name).finish());
            self.depth += 1;
            self.expr(&mut digest, expr);
            self.depth -= 1;
            self.digests.insert(name, digest.finish());
        }
        self.digests.get(name).copied()
    }

    fn first_name(&self, name: Declared<'a>) -> &'a str {
        const LONGEST_CHAIN: usize = 16;
        let chain = std::iter::successors(Some(name), |name| self.moves.get(name).copied());
        chain.take(LONGEST_CHAIN).last().unwrap_or(name)[1]
    }

    fn attributes(&mut self, digest: &mut Fingerprinter, body: &'a Body, kind: &str) {
        let is_documented = matches!(kind, "variable" | "output");
        let mut attributes: Vec<_> =
            body.attributes.iter().filter(|it| !is_documented || it.name != "description").collect();
        attributes.sort_by_key(|attribute| &attribute.name);
        digest.count(attributes.len());
        attributes.into_iter().for_each(|attribute| self.expr(digest.text(&attribute.name), &attribute.value));
    }

    fn body(&mut self, digest: &mut Fingerprinter, body: &'a Body, kind: &str) {
        self.attributes(digest, body, kind);
        digest.count(body.blocks.len());
        body.blocks.iter().for_each(|block| self.block(digest, block));
    }

    fn block(&mut self, digest: &mut Fingerprinter, block: &'a Block) {
        digest.text(&block.kind).count(block.labels.len());
        match (block.kind.as_str(), &block.labels[..]) {
            ("resource", [kind, name]) => digest.text(kind).text(self.first_name([kind, name])),
            ("module", [name]) => digest.text(self.first_name(["module", name])),
            (_, labels) => labels.iter().fold(&mut *digest, |digest, label| digest.text(label)),
        };
        self.body(digest, &block.body, &block.kind);
    }

    fn all(&mut self, digest: &mut Fingerprinter, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(digest, expr));
        digest.text("end");
    }

    fn expr(&mut self, digest: &mut Fingerprinter, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(value) => _ = digest.text("literal").value(value),
            ExprKind::Template(parts) => self.parts(digest.text("template"), parts),
            ExprKind::Wrapped(inner) | ExprKind::Unfinished(inner) => self.expr(digest, inner),
            ExprKind::Tuple(items) => self.all(digest.text("tuple"), items),
            ExprKind::Object(items) => self.all(digest.text("object"), items.iter().flat_map(|(key, it)| [key, it])),
            ExprKind::Reference(root, steps) => self.reference(digest, root, steps),
            ExprKind::Traversal(source, steps) => {
                self.expr(digest.text("traversal"), source);
                self.steps(digest, steps);
            }
            ExprKind::Call(call) => {
                self.all(digest.text("call").text(&call.name).count(call.expand_last.into()), &call.args)
            }
            ExprKind::Unary(operator, operand) => self.expr(digest.text("unary").count(*operator as usize), operand),
            ExprKind::Binary(operator, operands) => {
                self.all(digest.text("binary").count(*operator as usize), &**operands)
            }
            ExprKind::Conditional(operands) => self.all(digest.text("conditional"), &**operands),
            ExprKind::For(each) => {
                self.head(digest.text("for").count(each.grouped.into()), &each.head);
                self.all(digest, &each.key);
                self.all(digest, [&each.value].into_iter().chain(&each.filter));
            }
        }
    }

    fn reference(&mut self, digest: &mut Fingerprinter, root: &'a Str, steps: &'a [Step]) {
        digest.text("reference").text(root);
        let Some(name) = steps.first().and_then(Step::as_attribute) else { return self.steps(digest, steps) };
        match (root == "local").then(|| self.local(name)).flatten() {
            Some(value) => digest.text("value").digest(&value),
            None => digest.text("name").text(self.first_name([root, name])),
        };
        self.steps(digest, &steps[1..]);
    }

    fn steps(&mut self, digest: &mut Fingerprinter, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(name) => _ = digest.text("attribute").text(name),
                StepKind::Index(key) => self.expr(digest.text("index"), key),
                StepKind::Splat(each) => self.steps(digest.text("splat"), each),
            }
        }
        digest.text("end");
    }

    fn head(&mut self, digest: &mut Fingerprinter, head: &'a Loop) {
        self.expr(digest.text(head.key.as_deref().unwrap_or_default()).text(&head.value), &head.collection);
    }

    fn parts(&mut self, digest: &mut Fingerprinter, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(text) => _ = digest.text("text").text(text),
                Part::Interpolation(expr) => self.expr(digest, expr),
                Part::If { condition, then, otherwise } => {
                    self.expr(digest.text("if"), condition);
                    self.parts(digest, then);
                    self.parts(digest, otherwise);
                }
                Part::For { head, body } => {
                    self.head(digest.text("for"), head);
                    self.parts(digest, body);
                }
            }
        }
        digest.text("end");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Anchor;

    fn module(text: &str) -> Digest {
        of_module(&[&crate::syntax::parse_body(text, Anchor::Nowhere, &Default::default()).unwrap()])
    }

    #[test]
    fn only_a_change_of_meaning_counts() {
        let old = module("locals { a = 1 }\nresource \"t\" \"x\" { v = local.a }\noutput \"o\" { value = t.x.id }");
        let moved = "moved {\n from = t.x\n to = t.y\n}\n";
        let renamed = "output \"o\" {\n description = \"d\"\n value = t.y.id # why\n}\nresource \"t\" \"y\" { v = (local.b) }\nlocals { b = 1 }";
        assert_eq!(module(&[moved, renamed].concat()), old);
        assert_ne!(module(renamed), old);
        assert_ne!(module(&[moved, renamed].concat().replace("b = 1", "b = 2")), old);
    }

    #[test]
    fn text_loses_comments_and_keeps_strings() {
        assert_eq!(of_text("a = \"x\" +\n"), of_text("/* a\n b */\n# \"note\"\n\n  a  = \"x\" + // why\n"));
        for (old, new) in [
            ("a = \"x # 1\"", "a = \"x # 2\""),
            ("a = <<E\n# 1\nE", "a = <<E\n# 2\nE"),
            ("a = \"${f(\"# 1\")}\"", "a = \"${f(\"# 2\")}\""),
        ] {
            assert_ne!(of_text(old), of_text(new), "{old}");
        }
    }
}

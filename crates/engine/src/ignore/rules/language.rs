//! `ignore` blocks. Their paths are read from the syntax and never evaluated.

use super::address::AddressPattern;
use super::flat;
use super::path::{Segment, Selector};
use super::rule::{Rule, Target};
use crate::diagnostic::{Anchor, Fault, Range, Result, codes, did_you_mean, fault};
use crate::ignore::answer::RuleSource;
use crate::ignore::schema::is_map_name;
use crate::project::{BLOCKS, Project};
use crate::syntax::{BinaryOp, Block, Expr, ExprKind, Step, StepKind, parse_body};
use crate::vfs::path;
use crate::wildcard::Glob;
use crate::world::Run;

/// What stands for the file name of rules that come as bare text.
pub(crate) const UNNAMED_RULES: &str = "(rules)";

/// The rules of the project file for the unit at a path from that file's folder.
pub(crate) fn read_project(run: &mut Run, project: &Project, unit: &str) -> Vec<Rule> {
    project.blocks("ignore").flat_map(|block| read_block(run, project.anchor, block, unit)).collect()
}

/// The rules in an absolute file, for the unit at a path from that file's folder.
pub(crate) fn read_rules_file(run: &mut Run, file: &str, unit: &str) -> Result<Vec<Rule>> {
    let content = run.read(file)?;
    let anchor = Anchor::File(content.file);
    let body = parse_body(content.hcl()?, anchor, run.limits())?;
    let blocks = body.blocks.iter().filter(|block| !BLOCKS.contains(&block.kind.as_str()));
    let arguments = body.attributes.iter().map(|attribute| (&attribute.name, attribute.range));
    for (name, range) in arguments.chain(blocks.map(|block| (&block.kind, block.range))) {
        let message = format!("a rules file holds `ignore` blocks, not `{name}`");
        run.report(Fault::new(&codes::INVALID_IGNORE_RULE, message).at(anchor.span(range)));
    }
    if body.blocks_of("ignore").next().is_none() && path::name(file) != UNNAMED_RULES {
        run.report(fault!(codes::UNUSED_IGNORE_RULE, "{} holds no `ignore` block", run.world.display(file)));
    }
    Ok(body.blocks_of("ignore").flat_map(|block| read_block(run, anchor, block, unit)).collect())
}

/// The rules of one block, if it applies to `unit`. A path with a fault is reported and left out.
fn read_block(run: &mut Run, anchor: Anchor, block: &Block, unit: &str) -> Vec<Rule> {
    let reader = Reader { anchor };
    let header = reader.header(block, unit);
    let Some((address, changes, applies)) = run.recover(header) else { return Vec::new() };
    let paths = match &changes.kind {
        ExprKind::Reference(word, steps) if word == "all" && steps.is_empty() => vec![(Ok(Vec::new()), changes.range)],
        ExprKind::Tuple(items) => reader.paths(run, items),
        _ => vec![(Err(reader.fault(changes.range, "`changes` must be a list of paths, or `all`")), changes.range)],
    };
    let mut rules = Vec::new();
    for (path, range) in paths {
        if let Some(path) = run.recover(path).filter(|_| applies) {
            let location = anchor.span(range).and_then(|span| run.world.locate(span));
            rules.push(Rule::new(Target::Address(address.clone()), path, RuleSource::Rules, location));
        }
    }
    rules
}

struct Reader {
    anchor: Anchor,
}

impl Reader {
    fn fault(&self, range: Range, message: &str) -> Fault {
        Fault::new(&codes::INVALID_IGNORE_RULE, message).at(self.anchor.span(range))
    }

    fn header<'b>(&self, block: &'b Block, unit: &str) -> Result<(AddressPattern, &'b Expr, bool)> {
        const ARGUMENTS: [&str; 2] = ["changes", "units"];
        let [address] = block.labels.as_slice() else {
            return Err(self.fault(block.range, "an `ignore` block takes one label, the address of its resources"));
        };
        let arguments = block.body.attributes.iter().map(|it| (&it.name, it.range));
        let mut strays = arguments.filter(|(name, _)| !ARGUMENTS.contains(&name.as_str()));
        if let Some((name, range)) = strays.next().or(block.body.blocks.first().map(|it| (&it.kind, it.range))) {
            let help = did_you_mean(name, ARGUMENTS).unwrap_or("it takes the arguments `changes` and `units`".into());
            let fault = fault!(codes::INVALID_IGNORE_RULE, "`{name}` does not belong in an `ignore` block");
            return Err(fault.help(help).at(self.anchor.span(range)));
        }
        let changes = block.body.attribute("changes");
        let changes = changes.ok_or_else(|| self.fault(block.range, "this `ignore` block lacks `changes`"))?;
        let applies = block.body.attribute("units").map_or(Ok(true), |units| self.names_unit(&units.value, unit))?;
        Ok((AddressPattern::parse(address), &changes.value, applies))
    }

    /// Whether a pattern matches `unit` or a folder above it.
    fn names_unit(&self, units: &Expr, unit: &str) -> Result<bool> {
        let wrong = |range| self.fault(range, "`units` must be a list of quoted paths");
        let ExprKind::Tuple(patterns) = &units.kind else { return Err(wrong(units.range)) };
        patterns.iter().try_fold(false, |found, pattern| {
            let glob = Glob::parse(&path::clean(pattern.as_literal_str().ok_or_else(|| wrong(pattern.range))?));
            let mut folders = unit.match_indices('/').map(|(end, _)| &unit[..end]).chain([unit, "."]);
            Ok(found
                || folders.any(|folder| glob.as_literal() == Some(folder) || folder != "." && glob.matches(folder)))
        })
    }

    fn paths(&self, run: &Run, items: &[Expr]) -> Vec<(Result<Vec<Segment>>, Range)> {
        let old = flat::QuotedPaths::new(items.iter().filter_map(Expr::as_literal_str));
        let read = |item: &Expr| {
            let Some(text) = item.as_literal_str() else { return Some(self.path(item)) };
            let modern = item.reparsed(self.anchor, run.limits()).and_then(|expr| self.path(&expr));
            match modern {
                _ if old.is_only_a_count(text) => None,
                Ok(path) if !old.is_prefix(text) => Some(Ok(path)),
                _ => Some(flat::path(text).map_or(modern, Ok)),
            }
        };
        items.iter().filter_map(|item| Some((read(item)?, item.range))).collect()
    }

    fn path(&self, expr: &Expr) -> Result<Vec<Segment>> {
        let ExprKind::Reference(root, steps) = &expr.kind else {
            return Err(self.fault(expr.range, "expected a path, such as `tags[\"kubernetes.io/*\"]`"));
        };
        if root == "all" && steps.is_empty() {
            return Err(self.fault(expr.range, "`all` cannot be in a list").help("write `changes = all`".to_owned()));
        }
        let mut path = vec![Segment::Attribute(root.clone())];
        self.steps(steps, &mut path)?;
        Ok(path)
    }

    fn steps(&self, steps: &[Step], path: &mut Vec<Segment>) -> Result<()> {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(name) => path.push(match path.last() {
                    Some(Segment::Attribute(map)) if is_map_name(map) => Segment::Key(Glob::literal(name)),
                    _ => Segment::Attribute(name.clone()),
                }),
                StepKind::Index(key) => path.push(self.key(key)?),
                StepKind::Splat(inner) => {
                    path.push(Segment::Each);
                    self.steps(inner, path)?;
                }
            }
        }
        Ok(())
    }

    fn key(&self, key: &Expr) -> Result<Segment> {
        let segment = match &key.kind {
            ExprKind::Literal(value) => match value.as_text() {
                Some(text) => Some(Segment::Key(Glob::parse(text))),
                None => value.as_i64().and_then(|index| index.try_into().ok()).map(Segment::Index),
            },
            ExprKind::Binary(BinaryOp::Equal, sides) => match (&sides[0].kind, &sides[1].kind) {
                (ExprKind::Reference(name, steps), ExprKind::Literal(value))
                    if steps.is_empty() && !value.is_null() =>
                {
                    let value = value.as_text().map_or_else(|| Glob::literal(&value.to_string()), Glob::parse);
                    Some(Segment::Select(Selector { attribute: name.clone(), value }))
                }
                _ => None,
            },
            _ => None,
        };
        let expected = "expected a quoted key, a whole number, `*` or a selector such as `name == \"DD_*\"`";
        segment.ok_or_else(|| self.fault(key.range, expected))
    }
}

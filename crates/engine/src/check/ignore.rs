//! Entries of `ignore_changes` that do not do what they seem to, and overrides that were left behind.

use std::cell::OnceCell;

use crate::diagnostic::{Fault, codes, fault};
use crate::hashing::HashSet;
use crate::ignore::{self, ExistingOverride, OVERRIDE_FILE, Rule, Segment, Target, is_dynamic, is_map_name, type_at};
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::{Ignored, Resource};
use crate::tree::{Deployment, LoadedModule, Session, load_modules};
use crate::value::{ExactPath, ExactStep, Type, quote_hcl};
use crate::vfs::path;
use crate::world::Run;

/// What is wrong with the project's `ignore` blocks.
pub(super) fn project_faults(session: &Session) -> Vec<Fault> {
    let mut run = Run::new(session.world);
    ignore::read_project(&mut run, session.project, ".");
    run.record.faults.into_vec()
}

pub(super) fn check(run: &mut Run, session: &Session, deployment: &Deployment) {
    let (mut seen, rules) = (HashSet::default(), OnceCell::new());
    let read_rules = || {
        let unit = path::relative(&session.project.dir, &deployment.unit.dir);
        ignore::read_project(&mut Run::new(session.world), session.project, &unit)
    };
    let caches = &session.caches.terraform;
    for loaded in load_modules(run, caches, deployment, false, &mut |_, dir| seen.insert(dir.to_owned())) {
        let existing = ignore::read_override(run, &loaded.dir);
        let plain = match existing {
            ExistingOverride::ByGruntle(..) => {
                let plain = LoadedModule { module: loaded.module.without_file(run, OVERRIDE_FILE), ..loaded.clone() };
                check_override(run, &existing, &loaded, &plain);
                plain
            }
            _ => loaded,
        };
        for resource in plain.module.resources() {
            for entry in &resource.lifecycle.ignore_changes {
                let entry = Entry { module: &plain, resource, ignored: entry, steps: &entry.path.0 };
                let fault = entry.misspelt(run).or_else(|| entry.too_wide());
                let fault = fault.or_else(|| entry.wrong_index(&|| rules.get_or_init(read_rules)));
                fault.into_iter().for_each(|fault| run.report(fault.at(entry.ignored.span)));
            }
        }
    }
}

fn check_override(run: &mut Run, existing: &ExistingOverride, overridden: &LoadedModule, plain: &LoadedModule) {
    existing.first_mark().into_iter().for_each(|mark| run.report(ignore::left_behind(mark)));
    // An override declares no resource of its own, so both modules list the same ones.
    for (resource, own) in overridden.module.resources().zip(plain.module.resources()) {
        let entries = existing.entries(resource);
        let is_masked = |entry: &&Ignored| !entries.is_empty() && !entries.contains_key(&entry.path);
        for entry in own.lifecycle.ignore_changes.iter().filter(is_masked).filter(|_| !resource.lifecycle.ignore_all) {
            let fault =
                fault!(codes::OVERRIDE_LEFT_BEHIND, "{OVERRIDE_FILE} replaces this list, and lacks `{}`", entry.path);
            run.report(fault.help("run `gruntle ignore --write-override` again".to_owned()).at(entry.span));
        }
    }
}

/// What the configuration shows a value to be.
#[derive(PartialEq)]
enum Shape {
    Map,
    Object,
    List,
}

/// What is written at some path in a resource.
enum Found<'a> {
    Argument(&'a Expr),
    /// The blocks of one kind, `dynamic` ones included.
    Blocks(Vec<&'a Block>),
    Block(&'a Block),
}

struct Entry<'a> {
    module: &'a LoadedModule,
    resource: &'a Resource,
    ignored: &'a Ignored,
    steps: &'a [ExactStep],
}

impl<'a> Entry<'a> {
    fn start(&self, length: usize) -> ExactPath {
        ExactPath(self.steps[..length].to_vec())
    }

    fn as_rule(&self, path: &str) -> String {
        let address = quote_hcl(&format!("{}{}", self.module.prefix, self.resource.address));
        format!("# gruntle.hcl\nignore {address} {{\n  changes = [{path}]\n}}")
    }

    fn find(&self, steps: &[ExactStep]) -> Option<Found<'a>> {
        fn blocks<'b>(all: impl Iterator<Item = &'b Block>, name: &str) -> Option<Found<'b>> {
            let named = |block: &&Block| block.kind == name || block.kind == "dynamic" && block.labels == [name];
            Some(all.filter(named).collect::<Vec<_>>()).filter(|blocks| !blocks.is_empty()).map(Found::Blocks)
        }
        let ([ExactStep::Attribute(root), rest @ ..], arguments) = (steps, &self.resource.arguments) else {
            return None;
        };
        let argument =
            arguments.attributes.iter().find(|(_, it)| it.name == *root).map(|(_, it)| Found::Argument(&it.value));
        let first = argument.or_else(|| blocks(arguments.blocks.iter().map(|(_, block)| &**block), root))?;
        rest.iter().try_fold(first, |found, step| match (found, step) {
            (Found::Blocks(all), ExactStep::Index(index)) if all.iter().all(|block| block.kind != "dynamic") => {
                all.get(*index).map(|block| Found::Block(block))
            }
            (Found::Block(block), ExactStep::Attribute(name)) => {
                let argument = block.body.attribute(name).map(|it| Found::Argument(&it.value));
                argument.or_else(|| blocks(block.body.blocks.iter(), name))
            }
            _ => None,
        })
    }

    /// The shape of the value that the first `length` steps lead to.
    fn shape(&self, run: &mut Run, length: usize) -> Option<Shape> {
        let steps = &self.steps[..length];
        if let [ExactStep::Attribute(root), rest @ ..] = steps
            && is_dynamic(&self.resource.kind, root)
        {
            return match type_at(&ignore::declared_type(run, self.module, self.resource, root)?, rest)? {
                Type::Map(_) => Some(Shape::Map),
                Type::Object(_) => Some(Shape::Object),
                Type::List(_) | Type::Set(_) | Type::Tuple(_) => Some(Shape::List),
                _ => None,
            };
        }
        match (self.find(steps), steps.last()?) {
            (Some(Found::Blocks(_) | Found::Argument(Expr { kind: ExprKind::Tuple(_), .. })), _) => Some(Shape::List),
            (_, ExactStep::Attribute(name)) if is_map_name(name) => Some(Shape::Map),
            _ => None,
        }
    }

    /// The first step that the tools read otherwise than it looks.
    fn misspelt(&self, run: &mut Run) -> Option<Fault> {
        let path = &self.ignored.path;
        self.steps.iter().enumerate().skip(1).find_map(|(depth, step)| match step {
            ExactStep::Index(_) => None,
            ExactStep::Attribute(name) => (self.shape(run, depth)? == Shape::Map).then(|| {
                let mut meant = path.clone();
                meant.0[depth] = ExactStep::Key(name.clone());
                fault!(codes::IGNORE_WITHOUT_EFFECT, "`{path}` does nothing, since `{}` is a map", self.start(depth))
                    .help(format!("write `{meant}`"))
            }),
            ExactStep::Key(key) => match self.shape(run, depth).filter(|_| depth + 1 == self.steps.len()) {
                Some(shape @ (Shape::List | Shape::Object)) => {
                    let whole = self.start(depth);
                    let fault = fault!(
                        codes::IGNORE_HIDES_WHOLE_VALUE,
                        "`{path}` hides every change to `{whole}`, which is no map"
                    );
                    Some(match shape {
                        Shape::List => fault
                            .help("select the element in a rule".to_owned())
                            .suggest(self.as_rule(&format!("{whole}[name == {}]", quote_hcl(key)))),
                        _ => fault.help(
                            "name an object's attribute after a dot, or make the value a map with `tomap`".to_owned(),
                        ),
                    })
                }
                _ => (key.contains('*') || key.ends_with('%')).then(|| {
                    fault!(
                        codes::IGNORE_LITERAL_WILDCARD,
                        "`{path}` names one key, since `ignore_changes` has no wildcards"
                    )
                    .help("put the pattern in a rule, and run `gruntle ignore --write-override`".to_owned())
                    .suggest(self.as_rule(&path.to_string()))
                }),
            },
        })
    }

    fn too_wide(&self) -> Option<Fault> {
        // With no tags of its own, the resource loses no edit.
        let is_all_tags = matches!(self.steps, [ExactStep::Attribute(name)] if name == "tags");
        (is_all_tags && self.find(self.steps).is_some()).then(|| {
            fault!(
                codes::IGNORE_ALL_TAGS,
                "with all of `tags` ignored, edits to this resource's own tags are never applied"
            )
            .help("ignore only the keys that others set".to_owned())
            .suggest(self.as_rule("tags[\"kubernetes.io/*\"]"))
        })
    }

    /// An index into a list from which rules select, where the block at that index is selected by none of them.
    fn wrong_index<'r>(&self, rules: &dyn Fn() -> &'r Vec<Rule>) -> Option<Fault> {
        let depth = self.steps.iter().rposition(|step| matches!(step, ExactStep::Index(_)))?;
        let (list, ExactStep::Index(index)) = (&self.steps[..depth], &self.steps[depth]) else { return None };
        let Found::Blocks(blocks) = self.find(list)? else { return None };
        let block = format!("{}{}", self.module.prefix, self.resource.address);
        let ours =
            rules().iter().filter(|rule| matches!(&rule.target, Target::Address(it) if it.block.matches(&block)));
        let selecting = ours.filter_map(|rule| match rule.pattern()?.split_at_checked(depth)? {
            (way, [Segment::Select(selector), rest @ ..]) if rest.len() + depth + 1 == self.steps.len() => {
                let mut facing = way.iter().zip(list).chain(rest.iter().zip(&self.steps[depth + 1..]));
                let is_same_place = facing.all(|(it, step)| it.may_lead_to(step));
                is_same_place.then_some((rule, selector))
            }
            _ => None,
        });
        let selecting: Vec<_> = selecting.collect();
        let may_be_selected = |element: &&Block| {
            selecting.iter().any(|(_, selector)| {
                match element.body.attribute(&selector.attribute).map(|it| &it.value.kind) {
                    Some(ExprKind::Literal(value)) => selector.admits(value),
                    other => other.is_some(),
                }
            })
        };
        let (rule, _) = selecting.first().filter(|_| blocks.iter().all(|block| block.kind != "dynamic"))?;
        (!blocks.get(*index).is_some_and(may_be_selected)).then(|| {
            let fault =
                fault!(codes::IGNORE_WRONG_INDEX, "`{}` is not the element that a rule names", self.ignored.path);
            let help = match blocks.iter().position(may_be_selected) {
                Some(position) => format!("that element is now at index {position}"),
                None => {
                    "no block here is that element: remove the entry, and run `gruntle ignore --write-override`".into()
                }
            };
            fault.note(format!("the rule is `{}`", rule.text)).help(help)
        })
    }
}

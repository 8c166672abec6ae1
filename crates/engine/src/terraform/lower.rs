//! From the arguments of a block to what it declares.

use std::sync::Arc;

use super::config::*;
use super::declaration::{Declaration, Item, Name, Space, Uses};
use super::spelling::{exact_path, spell_reference};
use super::{constant, constraint};
use crate::diagnostic::{Anchor, At, Result, codes, fault};
use crate::syntax::{Block, Expr, ExprKind, StepKind};
use crate::value::{Str, Type, Value};
use crate::world::Run;

pub(super) fn item(run: &mut Run, declaration: &Declaration, uses: &mut Uses) -> Item {
    let mut lowering = Lowering { run, declaration, rest: declaration.written.clone(), uses };
    match declaration.name.space {
        Space::Variable => Item::Variable(lowering.variable()),
        Space::Local => lowering.used(&declaration.name.name).map_or(Item::Fragment, Item::Local),
        Space::Output => Item::Output(lowering.output()),
        Space::Call => Item::Call(lowering.call()),
        Space::Resource => Item::Resource(Arc::new(lowering.resource(Mode::Managed))),
        Space::Data => Item::Resource(Arc::new(lowering.resource(Mode::Data))),
        Space::Ephemeral => Item::Resource(Arc::new(lowering.resource(Mode::Ephemeral))),
    }
}

struct Lowering<'a, 'w> {
    run: &'a mut Run<'w>,
    declaration: &'a Declaration,
    /// The arguments that have not been given a meaning yet.
    rest: Arguments,
    uses: &'a mut Uses,
}

impl Lowering<'_, '_> {
    /// Takes an argument whose references count.
    fn used(&mut self, name: &str) -> Option<Written> {
        let written = self.rest.take(name);
        self.uses.written(&written);
        written
    }

    fn required(&mut self, name: &str) -> Option<Written> {
        let written = self.used(name);
        if written.is_none() {
            let fault = fault!(codes::INVALID_BLOCK, "`{}` lacks its `{name}`", self.declaration.name);
            self.run.report(fault.at(self.declaration.span));
        }
        written
    }

    fn flag(&mut self, name: &str) -> Option<bool> {
        let written = self.rest.take(name)?;
        let value = constant::evaluate(self.run, written.anchor, &written.expr);
        let flag = value.and_then(|value| value.convert(&Type::Bool, self.run.limits())).at(written.span());
        self.run.recover(flag)?.as_bool()
    }

    /// A `sensitive` that cannot be read is most likely on its way to `true`.
    fn is_sensitive(&mut self) -> bool {
        let is_null = |it: &Written| matches!(&it.expr.kind, ExprKind::Literal(value) if value.is_null());
        let is_written = self.rest.get("sensitive").is_some_and(|written| !is_null(&written));
        self.flag("sensitive").unwrap_or(is_written)
    }

    fn conditions<'b>(&mut self, blocks: impl Iterator<Item = (Anchor, &'b Block)>) -> Vec<Condition> {
        let condition = |(anchor, block): (Anchor, &Block)| {
            let get = |name| block.body.attribute(name).map(|it| Written { expr: it.value.clone(), anchor });
            Some(Condition { holds: get("condition")?, message: get("error_message") })
        };
        let conditions: Vec<Condition> = blocks.filter_map(condition).collect();
        self.uses.written(conditions.iter().flat_map(|condition| condition.message.iter().chain([&condition.holds])));
        conditions
    }

    fn own_conditions(&mut self, kind: &str) -> Vec<Condition> {
        let blocks = self.rest.take_blocks(&[kind]);
        self.conditions(blocks.iter().map(|(anchor, block)| (*anchor, &**block)))
    }

    fn variable(&mut self) -> Variable {
        let constraint = self.rest.take("type").map(|ty| constraint::parse(self.run, ty.anchor, &ty.expr));
        let constraint = constraint.map(|parsed| self.run.recover(parsed).unwrap_or((Type::Any, Default::default())));
        let (ty, defaults) = constraint.unzip();
        self.uses.orders = false;
        let mut variable = Variable {
            name: self.declaration.name.name.clone(),
            span: self.declaration.span,
            ty,
            default: None,
            nullable: self.flag("nullable").unwrap_or(true),
            sensitive: self.is_sensitive(),
            ephemeral: self.flag("ephemeral").unwrap_or(false),
            defaults: defaults.unwrap_or_default(),
            validations: self.own_conditions("validation"),
        };
        if let Some(written) = self.rest.get("default") {
            let default = self.default(&written).and_then(|value| variable.typed(&value, self.run.limits()));
            let default = self.run.recover(default.at(written.span())).unwrap_or_else(Value::failed);
            variable.default = Some(self.run.bind(default, self.rest.span_of("default")));
        }
        variable
    }

    /// In JSON a default is plain data, whose strings are not templates.
    fn default(&mut self, written: &Written) -> Result<Value> {
        if let (true, Anchor::File(file)) = (self.declaration.is_json, written.anchor)
            && self.run.world.files.path(file).ends_with(".json")
        {
            return Value::from_json(written.expr.range.of(self.run.read_id(file)?.text()?), self.run.limits());
        }
        constant::evaluate(self.run, written.anchor, &written.expr)
    }

    fn output(&mut self) -> Output {
        self.depends_on();
        let constraint = self.rest.take("type").map(|ty| constraint::parse(self.run, ty.anchor, &ty.expr));
        Output {
            constraint: constraint.and_then(|parsed| self.run.recover(parsed)),
            name: self.declaration.name.name.clone(),
            span: self.declaration.span,
            sensitive: self.is_sensitive(),
            value: self.required("value"),
            preconditions: self.own_conditions("precondition"),
        }
    }

    /// The members of a list of references, with the quoted ones of JSON and Terraform 0.11 read as references too.
    fn references(&mut self, list: &Written) -> Vec<Written> {
        let ExprKind::Tuple(items) = &list.expr.kind else {
            self.run.report(fault!(codes::INVALID_BLOCK, "this must be a list of references").at(list.span()));
            return Vec::new();
        };
        let reference = |item: &Expr| {
            let parsed = item.reparsed(list.anchor, self.run.limits());
            Some(Written { expr: self.run.recover(parsed)?, anchor: list.anchor })
        };
        items.iter().filter_map(reference).collect()
    }

    fn depends_on(&mut self) -> Vec<Written> {
        let references = self.rest.take("depends_on").map(|list| self.references(&list)).unwrap_or_default();
        self.uses.written(&references);
        references
    }

    fn repetition(&mut self, lifecycles: &[(Anchor, Arc<Block>)]) -> Repetition {
        let enabled = last_set(lifecycles, "enabled");
        self.uses.written(&enabled);
        match (self.used("count"), self.used("for_each")) {
            (Some(count), each) => {
                if let Some(each) = each {
                    let fault = fault!(codes::INVALID_BLOCK, "a block cannot have both `count` and `for_each`");
                    self.run.report(fault.at(each.span()));
                }
                Repetition::Count(count)
            }
            (None, Some(each)) => Repetition::ForEach(each),
            (None, None) => enabled.map_or(Repetition::Once, Repetition::Enabled),
        }
    }

    fn spelt(&self, anchor: Anchor, expr: &Expr) -> Option<Str> {
        spell_reference(&expr.reparsed(anchor, self.run.limits()).ok()?)
    }

    fn call(&mut self) -> Call {
        let depends_on = self.depends_on();
        let lifecycles = self.rest.take_blocks(&["lifecycle"]);
        let providers = match self.rest.take("providers") {
            Some(Written { expr: Expr { kind: ExprKind::Object(pairs), .. }, anchor }) => {
                pairs.iter().filter_map(|(own, ours)| self.spelt(anchor, own).zip(self.spelt(anchor, ours))).collect()
            }
            _ => Vec::new(),
        };
        let (source, version, repetition) =
            (self.required("source"), self.used("version"), self.repetition(&lifecycles));
        self.uses.arguments(&self.rest);
        let (name, span) = (self.declaration.name.name.clone(), self.declaration.span);
        Call {
            name,
            span,
            source,
            version,
            arguments: std::mem::take(&mut self.rest),
            repetition,
            providers,
            depends_on,
        }
    }

    fn resource(&mut self, mode: Mode) -> Resource {
        let depends_on = self.depends_on();
        let lifecycles = self.rest.take_blocks(&["lifecycle"]);
        let blocks = self.rest.take_blocks(&["provisioner", "connection"]);
        let provider = self.rest.take("provider").and_then(|provider| self.spelt(provider.anchor, &provider.expr));
        let (repetition, lifecycle) = (self.repetition(&lifecycles), self.lifecycle(&lifecycles));
        self.uses.arguments(&self.rest);
        let Declaration { name, span, .. } = self.declaration;
        Resource {
            mode,
            kind: name.kind.clone(),
            address: ecow::eco_format!("{name}"),
            span: *span,
            arguments: std::mem::take(&mut self.rest),
            provider,
            repetition,
            lifecycle,
            provisioners: Arguments { attributes: Vec::new(), blocks },
            depends_on,
        }
    }

    /// `blocks` are the resource's own, then those of its overrides.
    fn lifecycle(&mut self, blocks: &[(Anchor, Arc<Block>)]) -> Lifecycle {
        let mut lifecycle = Lifecycle {
            prevent_destroy: last_set(blocks, "prevent_destroy"),
            create_before_destroy: last_set(blocks, "create_before_destroy"),
            forgets: last_set(blocks, "destroy").is_some_and(|flag| {
                constant::evaluate(self.run, flag.anchor, &flag.expr).is_ok_and(|flag| flag.as_bool() == Some(false))
            }),
            ..Lifecycle::default()
        };
        self.uses.written(&lifecycle.prevent_destroy);
        for (anchor, block) in blocks {
            let get = |name| block.body.attribute(name).map(|it| Written { expr: it.value.clone(), anchor: *anchor });
            if let Some(ignored) = get("ignore_changes") {
                self.ignore_changes(&ignored, &mut lifecycle);
            }
            let file = |span: Option<crate::diagnostic::Span>| span.map(|span| span.file);
            if file(anchor.span(block.range)) != file(self.declaration.span) {
                lifecycle.dropped_references.extend(get("replace_triggered_by").map(|list| list.span()));
                continue;
            }
            for reference in get("replace_triggered_by").map(|list| self.references(&list)).unwrap_or_default() {
                let parsed = triggered_by(&reference);
                if let Some(parsed) = self.run.recover(parsed) {
                    self.uses.written([&reference]);
                    lifecycle.replace_triggered_by.push(parsed);
                }
            }
            lifecycle.action_triggers.extend(block.body.blocks_of("action_trigger").map(|it| (*anchor, it.clone())));
            lifecycle.preconditions = self.conditions(block.body.blocks_of("precondition").map(|it| (*anchor, it)));
        }
        lifecycle
    }

    fn ignore_changes(&mut self, written: &Written, lifecycle: &mut Lifecycle) {
        if self.spelt(written.anchor, &written.expr).is_some_and(|word| word == "all") {
            return lifecycle.ignore_all = true;
        }
        let ignored: Vec<Ignored> = (self.references(written).iter())
            .filter_map(|entry| {
                let path = match &entry.expr.kind {
                    ExprKind::Reference(root, steps) => exact_path(Some(root), steps),
                    _ => None,
                };
                let invalid = || {
                    fault!(
                        codes::INVALID_BLOCK,
                        "`ignore_changes` takes paths with constant keys, such as `tags[\"a\"]`"
                    )
                };
                Some(Ignored { path: self.run.recover(path.ok_or_else(invalid).at(entry.span()))?, span: entry.span() })
            })
            .collect();
        if !ignored.is_empty() {
            lifecycle.ignore_changes = ignored;
        }
    }
}

fn last_set(blocks: &[(Anchor, Arc<Block>)], name: &str) -> Option<Written> {
    let set = |(anchor, block): &(Anchor, Arc<Block>)| {
        Some(Written { expr: block.body.attribute(name)?.value.clone(), anchor: *anchor })
    };
    blocks.iter().rev().find_map(set)
}

fn triggered_by(reference: &Written) -> Result<TriggeredBy> {
    let parse = || {
        let ExprKind::Reference(root, steps) = &reference.expr.kind else { return None };
        let (name, taken) = Name::referred_to(root, steps)?;
        if !matches!(name.space, Space::Resource | Space::Data) || super::scope::is_reserved(root) {
            return None;
        }
        let (key, rest) = match steps.get(taken..)? {
            [crate::syntax::Step { kind: StepKind::Index(key), .. }, rest @ ..] => (Some(key), rest),
            rest => (None, rest),
        };
        let mut allowed = true;
        key.into_iter().for_each(|key| {
            key.references(&mut |used| {
                let step = used.steps.first().and_then(|step| step.as_name()).map_or("", Str::as_str);
                allowed &= matches!((used.root.as_str(), step), ("count", "index") | ("each", "key"));
            });
        });
        // A computed step further on cannot be followed, and the attribute that holds it stands in for it.
        let path = (0..=rest.len().min(64)).rev().find_map(|length| exact_path(None, &rest[..length]))?;
        allowed.then(|| TriggeredBy {
            resource: ecow::eco_format!("{name}"),
            key: key.map(|key| Written { expr: key.clone(), anchor: reference.anchor }),
            path,
            span: reference.span(),
        })
    };
    parse().ok_or_else(|| {
        fault!(codes::INVALID_TRIGGER, "`replace_triggered_by` takes only resources, `count.index` and `each.key`")
            .help("put the value in the `input` of a `terraform_data` resource, and name that".to_owned())
            .at(reference.span())
    })
}

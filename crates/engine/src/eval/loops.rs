//! `for`, in expressions and in templates.

use super::{Evaluator, cost};
use crate::diagnostic::{At, Result, bail, codes, fault};
use crate::syntax::{ExprKind, For, Loop};
use crate::value::{Data, Marks, Number, Str, Type, Value, key_order};

/// What a loop has produced so far.
#[derive(Default)]
struct Harvest {
    items: Vec<Value>,
    entries: Vec<(Str, Value)>,
    /// The keys, values and conditions of rounds that an unknown left open.
    open: Vec<Value>,
    marks: Marks,
}

impl Evaluator<'_, '_> {
    /// The collection of a loop, and whether its members can be counted.
    pub(super) fn collection(&mut self, head: &Loop) -> Result<(Value, bool)> {
        let collection = self.value(&head.collection)?;
        let countable = match collection.data() {
            // Unknown members of a set may turn out to be one.
            Data::Seq(seq) => !seq.is_set() || seq.items().len() < 2 || collection.is_wholly_known(),
            Data::Map(_) => true,
            Data::Unknown(unknown) if !unknown.ty.is_primitive() => false,
            _ => {
                let fault =
                    fault!(codes::INVALID_VALUE, "`for` needs a collection, but this is {}", collection.describe());
                return Err(fault.at(self.span(head.collection.range)));
            }
        };
        Ok((collection, countable))
    }

    /// Runs `body` for each member. Where they cannot be counted it runs once, on a symbol for any member, so that
    /// the unknown result has an identity that covers all that the body reads.
    pub(super) fn each(
        &mut self,
        head: &Loop,
        collection: &Value,
        countable: bool,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        match collection.data() {
            _ if !countable => self.tentatively(|this| this.on_any_member(head, collection, body)),
            Data::Seq(seq) => seq.items().iter().enumerate().try_for_each(|(position, item)| {
                let key = || if seq.is_set() { item.clone() } else { Number::count(position as i64).into() };
                self.on_member(head, collection, &key, item, body)
            }),
            Data::Map(map) => map.entries().iter().try_for_each(|(key, item)| {
                self.on_member(head, collection, &|| Value::normal_string(key.clone()), item, body)
            }),
            _ => Ok(()),
        }
    }

    fn on_member(
        &mut self,
        head: &Loop,
        collection: &Value,
        key: &dyn Fn() -> Value,
        value: &Value,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (outer, reported) = (self.names.len(), self.run.record.faults.capture());
        // In the tools, the members of a sensitive collection are not sensitive inside the loop. The marks that only
        // gruntle has must still follow them, or a secret would show.
        // So must all of them for an editor, which looks inside the loop.
        let marks = if self.run.watch.is_some() { collection.marks().unseen() } else { collection.marks() };
        let marks = marks.without(Marks::SENSITIVE | Marks::MOCK);
        self.names.extend(head.key.iter().map(|name| (name.clone(), key().with_marks(marks))));
        self.names.push((head.value.clone(), value.clone().with_marks(marks)));
        // A round takes as much of the stack again as the expression around it.
        self.run.depth += 1;
        let result = self.run.spend(cost::ROUND).and_then(|()| body(self));
        self.run.depth -= 1;
        self.names.truncate(outer);
        self.run.guard_reports(reported, collection.marks());
        result.map_err(|fault| collection.marks().guard(fault))
    }

    fn on_any_member(
        &mut self,
        head: &Loop,
        collection: &Value,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // The depth keeps the symbols of nested loops over one collection apart.
        let depth = Value::from(self.names.len() as i64);
        let symbol = |role| Value::derived(role, Type::Any, [collection, &depth]);
        self.on_member(head, collection, &|| symbol("any key"), &symbol("any member"), body)
    }

    pub(super) fn for_expression(&mut self, each: &For) -> Result<Value> {
        let (collection, countable) = self.collection(&each.head)?;
        // The tools evaluate the condition even when there is nothing to filter.
        if let Some(filter) = &each.filter
            && (collection.member_count() == Some(0) || matches!(filter.kind, ExprKind::Literal(_)))
        {
            let mut check = |this: &mut Self| this.typed(filter, &Type::Bool, "the condition").map(drop);
            self.on_any_member(&each.head, &collection, &mut check)?;
        }
        let mut harvest = Harvest { marks: collection.marks(), ..Harvest::default() };
        self.each(&each.head, &collection, countable, &mut |this| this.round(each, &mut harvest))?;

        let Harvest { items, entries, open, marks } = harvest;
        let result = match &each.key {
            None => Value::tuple(items),
            Some(key) => gather(entries, each.grouped).map_err(|fault| marks.guard(fault)).at(self.span(key.range))?,
        };
        if countable && open.is_empty() {
            return self.built(result.with_marks(marks));
        }
        let operation = if each.grouped { "for grouped" } else { "for" };
        Ok(Value::derived(operation, Type::Any, open.iter().chain([&collection, &result])).with_marks(marks))
    }

    fn round(&mut self, each: &For, harvest: &mut Harvest) -> Result<()> {
        let condition = match &each.filter {
            Some(filter) => self.typed(filter, &Type::Bool, "the condition")?,
            None => true.into(),
        };
        harvest.marks |= condition.marks();
        let produce = |this: &mut Self| {
            let key = each.key.as_ref().map(|key| this.typed(key, &Type::String, "a key")).transpose()?;
            Ok((key, this.value(&each.value)?))
        };
        let (key, value) = match condition.as_bool() {
            Some(false) => return Ok(()),
            Some(true) => produce(self)?,
            None => self.tentatively(produce)?,
        };
        harvest.marks |= key.as_ref().map_or(Marks::NONE, Value::marks);
        match (key, &each.key) {
            (key, _) if condition.is_unknown() || key.as_ref().is_some_and(Value::is_unknown) => {
                let position = Value::from(harvest.items.len() as i64);
                harvest.open.extend([position, condition, key.unwrap_or(Value::NULL), value]);
            }
            (Some(key), Some(key_expr)) => {
                let value = self.run.bind(value, self.anchor.span(key_expr.range));
                harvest.entries.extend(key.as_str().map(|key| (key.clone(), value)));
            }
            _ => harvest.items.push(value),
        }
        Ok(())
    }
}

fn gather(mut entries: Vec<(Str, Value)>, grouped: bool) -> Result<Value> {
    entries.sort_by(|a, b| key_order(&a.0, &b.0));
    if grouped {
        let groups = entries.chunk_by(|a, b| a.0 == b.0).map(|group| {
            let values = Value::tuple(group.iter().map(|(_, value)| value.clone()).collect());
            (group[0].0.clone(), values.with_site(group[0].1.site()))
        });
        return Ok(Value::object(groups.collect()));
    }
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        bail!(codes::INVALID_VALUE, "two items have the key `{}`; put `...` after the value to group them", pair[0].0);
    }
    Ok(Value::object(entries))
}

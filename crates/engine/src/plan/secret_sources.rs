//! The variables and constants that secrets are made from, found in the code. A function may have changed their text
//! on the way, and the block that takes them may have no instance.

use super::Knowledge;
use super::code::{Code, Ingredient, Placed};
use super::secrets::{PLAIN_MAPS, is_flagged, is_plain_parameter, is_public};
use crate::hashing::HashSet;
use crate::schema::{Block, Shape};
use crate::syntax::{self, Expr, ExprKind};
use crate::terraform::{Evaluation, Feed, Mode, Resource, Written, block_name, evaluate_constant};
use crate::value::{Marks, Secrets, Str, Type, Value, is_secret_name};
use crate::world::Run;

/// The expressions whose values are secrets.
#[derive(Default)]
struct Uses<'a> {
    /// By what the provider says.
    sensitive: Vec<Placed<'a>>,
    /// By their names alone.
    named: Vec<Placed<'a>>,
}

impl<'a> Uses<'a> {
    /// `at` is the expression of the argument or member `name`. `schema` is that of what holds it.
    fn member(&mut self, name: &str, at: Placed<'a>, schema: Option<&Block>) {
        match schema.and_then(|block| block.get(name)).map(|it| (is_flagged(it), &it.shape)) {
            Some((true, shape)) => {
                self.sensitive.push(Placed { is_sole: at.is_sole && matches!(shape, Shape::Leaf(Type::String)), ..at });
            }
            Some((false, Shape::Nested(_, block))) => self.within(at, Some(block)),
            _ if PLAIN_MAPS.contains(&name) => {}
            None if is_secret_name(name) => self.named.push(at),
            _ => self.within(at, None),
        }
    }

    /// Looks into the objects that an expression spells out, also as the argument of a function.
    fn within(&mut self, at: Placed<'a>, schema: Option<&Block>) {
        let parts: &'a [Expr] = match &at.expr.kind {
            ExprKind::Object(items) => {
                let members =
                    items.iter().filter_map(|(key, expr)| Some((key.as_literal_str()?, Placed { expr, ..at })));
                return self.members(&members.collect::<Vec<_>>(), schema);
            }
            ExprKind::Wrapped(inner) => std::slice::from_ref(inner),
            ExprKind::Tuple(items) => items,
            ExprKind::Call(call) => &call.args,
            ExprKind::Conditional(parts) => &parts[1..],
            _ if schema.is_some_and(|block| block.attributes.iter().any(is_flagged)) => {
                return self.sensitive.push(Placed { is_sole: false, ..at });
            }
            _ => return,
        };
        parts.iter().for_each(|expr| self.within(Placed { expr, ..at }, schema));
    }

    fn members(&mut self, members: &[(&Str, Placed<'a>)], schema: Option<&Block>) {
        members.iter().for_each(|(name, at)| self.member(name, *at, schema));
        let get = |wanted: &str| members.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| it.1);
        let is_secret = get("name").and_then(|it| it.expr.as_literal_str()).is_some_and(|it| is_secret_name(it));
        self.named.extend(get("value").filter(|_| is_secret));
    }

    /// `place` puts an expression where the block is.
    fn block(&mut self, block: &'a syntax::Block, place: &dyn Fn(&'a Expr) -> Placed<'a>, outer: Option<&Block>) {
        let schema = match outer.and_then(|it| it.get(block_name(block))).map(|it| &it.shape) {
            Some(Shape::Nested(_, schema)) => Some(&**schema),
            _ => None,
        };
        let (is_dynamic, known) = (block.kind == "dynamic", self.sensitive.len());
        let contents = block.body.blocks.iter().filter(|_| is_dynamic).map(|content| &content.body);
        for body in contents.chain((!is_dynamic).then_some(&block.body)) {
            self.members(&Vec::from_iter(body.attributes.iter().map(|it| (&it.name, place(&it.value)))), schema);
            body.blocks.iter().for_each(|inner| self.block(inner, place, schema));
        }
        if is_dynamic && self.sensitive.len() > known {
            let repeated = block.body.attributes.iter().find(|it| it.name == "for_each");
            self.sensitive.extend(repeated.map(|it| Placed { is_sole: false, ..place(&it.value) }));
        }
    }
}

/// Whether the text of its sensitive arguments is a secret. That of a parameter is only if its type says so.
fn keeps_secrets(resource: &Resource, evaluation: &Evaluation) -> bool {
    let is_secure = |it: Written| it.expr.as_literal_str().is_some_and(|it| it == "SecureString");
    resource.kind != "aws_ssm_parameter"
        || resource.arguments.get("type").is_some_and(is_secure)
        || evaluation.instances.iter().any(|it| std::ptr::eq(&*it.resource, resource) && !is_plain_parameter(it))
}

impl Knowledge<'_> {
    fn uses_of_secrets<'a>(&self, code: &'a Code, evaluation: &Evaluation) -> Uses<'a> {
        let mut uses = Uses::default();
        for (prefix, module) in &code.modules {
            let resources = module.resources().filter(|it| it.mode == Mode::Managed).map(|it| {
                let schema = self.schema_of(it);
                (&it.arguments, &it.repetition, schema, keeps_secrets(it, evaluation))
            });
            let unread =
                module.calls().filter(|it| !code.modules.contains_key(&format!("{prefix}module.{}.", it.name)));
            for (arguments, repetition, schema, is_sole) in
                resources.chain(unread.map(|it| (&it.arguments, &it.repetition, None, true)))
            {
                let schema = schema.as_ref().map(|it| &*it.block);
                let place = |anchor, expr| Placed { prefix, anchor, expr, repetition, is_sole };
                for (anchor, attribute) in &arguments.attributes {
                    uses.member(&attribute.name, place(*anchor, &attribute.value), schema);
                }
                for (anchor, block) in &arguments.blocks {
                    uses.block(block, &|expr| place(*anchor, expr), schema);
                }
            }
        }
        uses
    }

    /// The variables that feed a sensitive argument, each after the prefix of its module. A text that alone makes a
    /// secret is added to `secrets`. `received` is what the root module sees as `var`, and the evaluation must have its
    /// feeds.
    pub fn secret_variables(
        &self,
        run: &mut Run,
        (code, evaluation): (&Code, &Evaluation),
        received: &Value,
        secrets: &mut Secrets,
    ) -> HashSet<Str> {
        let (mut names, mut texts) = (HashSet::default(), Vec::new());
        // Feeds see through what the code alone does not, such as a condition.
        for instance in &evaluation.instances {
            for argument in self.sensitive_arguments(instance) {
                let feeds = evaluation.feeds.of(run, instance.feed_of(argument), &|_| false).into_iter();
                let own: HashSet<&Str> =
                    feeds.filter_map(|it| if let Feed::Variable(name) = it { Some(name) } else { None }).collect();
                let is_text = instance.arguments.get(argument).is_some_and(|it| it.as_text().is_some());
                if own.len() == 1 && is_text && !is_plain_parameter(instance) {
                    texts.extend(own.iter().filter_map(|name| received.get(name).cloned()));
                }
                names.extend(own.into_iter().cloned());
            }
        }
        let Uses { sensitive, named } = self.uses_of_secrets(code, evaluation);
        let aside = &mut Run::new(run.world);
        for (uses, is_sensitive) in [(sensitive, true), (named, false)] {
            // The texts of the uses themselves are found in the instances, where their names count too.
            let own: HashSet<_> = uses.iter().map(|it| std::ptr::from_ref(it.expr)).collect();
            for ingredient in code.ingredients(run, uses) {
                match ingredient {
                    Ingredient::Variable { prefix, variable, is_sole, is_given } => {
                        names.extend(is_sensitive.then(|| ecow::eco_format!("{prefix}{}", variable.name)));
                        let value =
                            if prefix.is_empty() { received.get(&variable.name) } else { variable.default.as_ref() };
                        texts.extend(value.filter(|_| is_sole && !is_given).cloned());
                    }
                    Ingredient::Expression(it) if it.is_sole && !own.contains(&std::ptr::from_ref(it.expr)) => {
                        texts.extend(evaluate_constant(aside, it.anchor, it.expr).ok());
                    }
                    Ingredient::Expression(_) => {}
                }
            }
        }
        let unmarked = texts.iter().filter(|it| !it.marks().has(Marks::CONFIDENTIAL)).filter_map(Value::as_str);
        let texts: HashSet<&Str> = unmarked.filter(|text| !text.starts_with("arn:")).collect();
        texts.into_iter().filter(|text| !is_public(evaluation, text)).for_each(|text| secrets.add(text));
        names
    }
}

//! The variables and constants that secrets are made from, found in the code. A function may have changed their text
//! on the way, and the block that takes them may have no instance.

use std::sync::{Arc, Mutex, PoisonError};

use super::Knowledge;
use super::code::{Code, Ingredient, Placed};
use super::secrets::{PLAIN_MAPS, is_flagged, is_plain_parameter, is_public};
use crate::diagnostic::Span;
use crate::hashing::{HashMap, HashSet};
use crate::schema::{Block, Requirements, Shape, local_name};
use crate::syntax::{self, Expr, ExprKind, Part};
use crate::terraform::{
    Arguments, Caches, Detail, Evaluation, Feed, Mode, Module, Repetition, Resource, Written, block_name,
    evaluate_constant,
};
use crate::tree::Deployment;
use crate::value::{Marks, Masking, Secrets, Str, Type, Value, is_secret_name};
use crate::world::Run;

/// What the secrets of a unit are made from.
#[derive(Clone, Default)]
pub(crate) struct SecretSources {
    /// Those that feed a sensitive argument, each after the prefix of its module.
    pub variables: HashSet<Str>,
    /// Where the expressions are that feed any secret.
    pub(super) expressions: HashSet<Option<Span>>,
}

/// A unit as an apply leaves it, with the secrets marked that its values or its code show.
pub(crate) struct Searched {
    pub evaluation: Evaluation,
    pub secrets: Secrets,
    pub code: Code,
    pub sources: SecretSources,
}

/// The resources of each module that take a secret, which units with the same providers need not search for again.
#[derive(Default)]
pub(crate) struct SecretTakers(Mutex<HashMap<(usize, Requirements), Takers>>);

/// The module is kept for the sake of its identity. The numbers are positions among its resources.
type Takers = Arc<(Module, Vec<usize>)>;

/// The expressions whose values are secrets.
#[derive(Default)]
struct Uses<'a> {
    /// By what the provider says.
    sensitive: Vec<Placed<'a>>,
    /// By their names alone.
    named: Vec<Placed<'a>>,
    /// By names that may as well tell where a secret is kept, such as `SECRET_ID`.
    located: Vec<Placed<'a>>,
}

impl<'a> Uses<'a> {
    fn arguments(
        &mut self,
        (prefix, repetition): (&'a str, &'a Repetition),
        arguments: &'a Arguments,
        schema: Option<&Block>,
        is_sole: bool,
    ) {
        let place = |anchor, expr| Placed { prefix, anchor, expr, repetition, is_sole };
        arguments.attributes.iter().for_each(|(anchor, it)| self.member(&it.name, place(*anchor, &it.value), schema));
        arguments.blocks.iter().for_each(|(anchor, block)| self.block(block, &|expr| place(*anchor, expr), schema));
    }

    /// `at` is the expression of the argument or member `name`. `schema` is that of what holds it.
    fn member(&mut self, name: &str, at: Placed<'a>, schema: Option<&Block>) {
        match schema.and_then(|block| block.get(name)).map(|it| (is_flagged(it), &it.shape)) {
            Some((true, shape)) => {
                self.sensitive.push(Placed { is_sole: at.is_sole && matches!(shape, Shape::Leaf(Type::String)), ..at });
            }
            Some((false, Shape::Nested(_, block))) => self.within(at, Some(block)),
            _ if PLAIN_MAPS.contains(&name) => {}
            None if is_secret_name(name) => self.add_by_name(name, at),
            _ => self.within(at, None),
        }
    }

    fn add_by_name(&mut self, name: &str, at: Placed<'a>) {
        const PLACES: [&str; 9] = ["endpoint", "id", "ids", "location", "param", "parameter", "prefix", "uri", "url"];
        let name = name.to_ascii_lowercase();
        let has_slash = |part: &Part| matches!(part, Part::Text(text) if text.contains('/'));
        let is_path = matches!(&at.expr.kind, ExprKind::Template(parts) if parts.iter().any(has_slash));
        let is_place = PLACES.iter().any(|word| name.ends_with(word)) || (name.ends_with("key") && is_path);
        // The address of a webhook is all that it takes to call it.
        if is_place && !name.contains("webhook") { &mut self.located } else { &mut self.named }.push(at);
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
        let name = get("name").and_then(|it| it.expr.as_literal_str()).filter(|it| is_secret_name(it));
        if let Some((name, value)) = name.zip(get("value")) {
            self.add_by_name(name, value);
        }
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

/// Whether the text of its sensitive arguments is a secret. That of a parameter is only if its type says so. None for
/// a plain parameter that has no instance, and so nothing that is masked.
fn keeps_secrets(resource: &Resource, evaluation: &Evaluation) -> Option<bool> {
    if resource.kind != "aws_ssm_parameter" {
        return Some(true);
    }
    let is_secure = |it: Written| it.expr.as_literal_str().map(|it| it == "SecureString");
    let mut instances = evaluation.instances.iter().filter(|it| std::ptr::eq(&*it.resource, resource)).peekable();
    match resource.arguments.get("type").and_then(is_secure) {
        Some(false) if instances.peek().is_none() => None,
        is_secure => Some(is_secure == Some(true) || instances.any(|it| !is_plain_parameter(it))),
    }
}

/// Whether an expression puts text of its own around what it reads, as the path or the URL of a secret does.
fn adds_text(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Template(parts) => parts.iter().any(|it| matches!(it, Part::Text(text) if !text.trim().is_empty())),
        ExprKind::Wrapped(inner) => adds_text(inner),
        ExprKind::Call(call) => call.name == "format" || call.args.iter().any(adds_text),
        ExprKind::Conditional(parts) => parts[1..].iter().any(adds_text),
        _ => false,
    }
}

impl Knowledge<'_> {
    fn add_uses<'a>(&self, uses: &mut Uses<'a>, prefix: &'a str, resource: &'a Resource, is_sole: bool) {
        let schema = self.masking_schema(resource);
        uses.arguments(
            (prefix, &resource.repetition),
            &resource.arguments,
            schema.as_ref().map(|it| &*it.block),
            is_sole,
        );
    }

    /// The first resource of each provider is among them, so that every unit opens the same packs.
    fn takers(&self, module: &Module) -> Takers {
        let search = || {
            let mut providers = HashSet::default();
            let takers = module.resources().enumerate().filter(|(_, it)| it.mode == Mode::Managed).filter(|(_, it)| {
                let mut uses = Uses::default();
                self.add_uses(&mut uses, "", it, true);
                let is_first = providers.insert(local_name(&it.kind, it.provider.as_deref()));
                is_first || [uses.sensitive, uses.named, uses.located].iter().any(|uses| !uses.is_empty())
            });
            Arc::new((module.declarations(), takers.map(|(position, _)| position).collect()))
        };
        let Some((SecretTakers(shared), schemas)) = self.secret_takers.zip(self.schemas) else { return search() };
        let (key, lock) = ((module.identity(), schemas.requirements().clone()), || {
            shared.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let takers = search();
            lock().insert(key, takers.clone());
            takers
        })
    }

    fn uses_of_secrets<'a>(&self, code: &'a Code, evaluation: &Evaluation) -> Uses<'a> {
        let mut uses = Uses::default();
        for (prefix, module) in &code.modules {
            let takers = self.takers(module);
            for (_, resource) in module.resources().enumerate().filter(|(at, _)| takers.1.binary_search(at).is_ok()) {
                let Some(is_sole) = keeps_secrets(resource, evaluation) else { continue };
                self.add_uses(&mut uses, prefix, resource, is_sole);
            }
            for call in module.calls().filter(|it| !code.modules.contains_key(&format!("{prefix}module.{}.", it.name)))
            {
                uses.arguments((prefix, &call.repetition), &call.arguments, None, true);
            }
        }
        uses
    }

    /// The detail must be [`Detail::Scopes`] at least.
    pub fn search(
        self,
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        detail: (Detail, Masking),
    ) -> Searched {
        let (mut evaluation, mut secrets) = self.evaluate(run, caches, deployment, detail);
        let marked = secrets.len();
        let (code, sources) = self.secret_sources(run, caches, (deployment, &evaluation), &mut secrets);
        if secrets.len() > marked {
            let repeated = run.record.faults.capture();
            (evaluation, secrets) =
                Knowledge { secrets: Some(&secrets), ..self }.evaluate(run, caches, deployment, detail);
            run.record.faults.take(repeated);
        }
        Searched { evaluation, secrets, code, sources }
    }

    /// The code of a unit and the sources of its secrets. A text that alone makes a secret is added to `secrets`. The
    /// evaluation must have its feeds.
    pub fn secret_sources(
        &self,
        run: &mut Run,
        caches: &Caches,
        (deployment, evaluation): (&Deployment, &Evaluation),
        secrets: &mut Secrets,
    ) -> (Code, SecretSources) {
        let code = Code::with_idle_modules(&mut Run::new(run.world), caches, deployment.folder(), evaluation);
        let received = deployment.variables(run, caches);
        let (mut names, mut expressions, mut texts) = (HashSet::default(), HashSet::default(), Vec::new());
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
        let Uses { sensitive, named, located } = self.uses_of_secrets(&code, evaluation);
        let aside = &mut Run::new(run.world);
        for (uses, is_sensitive, is_place) in [(sensitive, true, false), (named, false, false), (located, false, true)]
        {
            // The texts of the uses themselves are found in the instances, where their names count too.
            let own: HashSet<_> = uses.iter().map(|it| std::ptr::from_ref(it.expr)).collect();
            for ingredient in code.ingredients(run, uses, if is_place { adds_text } else { |_| false }) {
                match ingredient {
                    Ingredient::Variable { prefix, variable, is_sole, is_given } => {
                        names.extend(is_sensitive.then(|| ecow::eco_format!("{prefix}{}", variable.name)));
                        let value =
                            if prefix.is_empty() { received.get(&variable.name) } else { variable.default.as_ref() };
                        texts.extend(value.filter(|_| is_sole && !is_given).cloned());
                    }
                    Ingredient::Expression(it) => {
                        expressions.insert(it.anchor.span(it.expr.range));
                        if it.is_sole && !own.contains(&std::ptr::from_ref(it.expr)) {
                            texts.extend(evaluate_constant(aside, it.anchor, it.expr).ok());
                        }
                    }
                }
            }
        }
        let unmarked = texts.iter().filter(|it| !it.marks().has(Marks::CONFIDENTIAL)).filter_map(Value::as_str);
        let texts: HashSet<&Str> = unmarked.filter(|text| !text.starts_with("arn:")).collect();
        texts.into_iter().filter(|text| !is_public(evaluation, text)).for_each(|text| secrets.add(text));
        (code, SecretSources { variables: names, expressions })
    }
}

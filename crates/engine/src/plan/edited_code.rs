//! Whether the code behind an argument differs between two versions, short of the variables of the root module.

use super::code::{Code, Ingredient, Placed};
use crate::address::Address;
use crate::hashing::HashMap;
use crate::syntax::{Expr, ExprKind, Reference, Step};
use crate::terraform::{Instance, block_name};
use crate::value::{Str, Value};

/// An expression in the old and in the new version, and the names that lead to the part of it that is read.
type Pair<'a> = ([Placed<'a>; 2], Vec<&'a Str>);
type PairKey<'a> = ([(&'a str, *const Expr); 2], Vec<&'a Str>);
/// None where a key is computed.
type Members<'a> = Option<HashMap<&'a Str, &'a Expr>>;

pub(crate) struct EditedCode<'a> {
    /// The old and the new.
    codes: [&'a Code; 2],
    is_same: fn(&Expr, &Expr) -> bool,
    /// Whether there is an edit in or behind each pair. Many arguments read the same locals.
    known: HashMap<PairKey<'a>, bool>,
    objects: HashMap<*const Expr, Members<'a>>,
}

impl<'a> EditedCode<'a> {
    /// `is_same` compares two expressions as they are written.
    pub fn new(codes: [&'a Code; 2], is_same: fn(&Expr, &Expr) -> bool) -> Self {
        Self { codes, is_same, known: HashMap::default(), objects: HashMap::default() }
    }

    /// `instances` are the old and the new.
    pub fn is_behind(&mut self, instances: [&'a Instance; 2], argument: &str) -> bool {
        let [old, new] = [0, 1].map(|side| written(self.codes[side], instances[side], argument));
        if !old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) {
            return true;
        }
        // None ends the pair that was last entered, which is so found to be unedited.
        let mut open: Vec<_> = old.iter().zip(&new).map(|(old, new)| Some(([old.1, new.1], Vec::new()))).collect();
        let mut entered = Vec::new();
        while let Some(next) = open.pop() {
            let Some(pair) = next.map(|pair| self.narrowed(pair)) else {
                entered.pop();
                continue;
            };
            let key = (pair.0.map(|it| (it.prefix, std::ptr::from_ref(it.expr))), pair.1.clone());
            let behind = match self.known.get(&key) {
                Some(false) => continue,
                Some(true) => None,
                None => self.read_by(&pair),
            };
            entered.push(key.clone());
            let Some(behind) = behind else {
                self.known.extend(entered.into_iter().map(|key| (key, true)));
                return true;
            };
            self.known.insert(key, false);
            open.push(None);
            open.extend(behind.into_iter().map(Some));
        }
        false
    }

    /// Steps into the objects that both versions spell out.
    fn narrowed(&mut self, ([mut old, mut new], names): Pair<'a>) -> Pair<'a> {
        // A local that is a member of itself would lengthen them without end.
        const MOST_NAMES: usize = 8;
        let mut rest = &names[..];
        while let [name, further @ ..] = rest {
            let Some(members) = self.member(old.expr, name).zip(self.member(new.expr, name)) else { break };
            ((old.expr, new.expr), rest) = (members, further);
        }
        let is_passed_on = matches!(new.expr.kind, ExprKind::Reference(..)) && rest.len() <= MOST_NAMES;
        ([old, new], if is_passed_on { rest.to_vec() } else { Vec::new() })
    }

    fn member(&mut self, object: &'a Expr, name: &Str) -> Option<&'a Expr> {
        let ExprKind::Object(items) = &object.kind else { return None };
        let members = || items.iter().map(|(key, expr)| Some((key.as_literal_str()?, expr))).collect();
        self.objects.entry(object).or_insert_with(members).as_ref()?.get(name).copied()
    }

    /// What the expression reads. None if it is edited, or the default of a variable in it.
    fn read_by(&self, (sides, rest): &Pair<'a>) -> Option<Vec<Pair<'a>>> {
        (self.is_same)(sides[0].expr, sides[1].expr).then_some(())?;
        let (mut references, mut pairs) = (Vec::new(), Vec::new());
        sides[1].expr.references(&mut |reference| references.push(reference));
        for reference in &references {
            let [(old, old_default), (new, new_default)] = [0, 1].map(|side| {
                let (mut targets, mut variables) = (Vec::new(), Vec::new());
                self.codes[side].follow(sides[side], reference, &mut targets, &mut variables);
                (targets, variables.first().and_then(used_default))
            });
            (old.len() == new.len() && old_default == new_default).then_some(())?;
            let names = names_after(reference, if references.len() == 1 { rest } else { &[] });
            pairs.extend(old.into_iter().zip(new).map(|(old, new)| ([old, new], names.clone())));
        }
        Some(pairs)
    }
}

fn used_default<'a>(ingredient: &Ingredient<'a>) -> Option<&'a Value> {
    match ingredient {
        Ingredient::Variable { prefix, variable, is_given: false, .. } if !prefix.is_empty() => {
            variable.default.as_ref()
        }
        _ => None,
    }
}

/// The names that lead into the local, variable or output of a reference, and on by `rest`, as far as they are fixed.
fn names_after<'a>(reference: &Reference<'a>, rest: &[&'a Str]) -> Vec<&'a Str> {
    let steps = match (reference.root.as_str(), reference.steps) {
        ("local" | "var", [_, steps @ ..]) => steps,
        ("module", [_, output, steps @ ..]) if output.as_attribute().is_some() => steps,
        _ => return Vec::new(),
    };
    steps.iter().map(Step::as_name).chain(rest.iter().copied().map(Some)).map_while(|name| name).collect()
}

/// The expressions of an argument, each with the names of the blocks around it and its own.
fn written<'a>(code: &'a Code, instance: &'a Instance, argument: &str) -> Vec<(Vec<&'a Str>, Placed<'a>)> {
    let (resource, module) = (&instance.resource, Address(&instance.address).modules().last());
    let prefix = module.map(|it| format!("{}.", Address(it.address).without_keys())).unwrap_or_default();
    let Some((prefix, _)) = code.module(&prefix) else { return Vec::new() };
    let place = |anchor, expr| Placed { prefix, anchor, expr, repetition: &resource.repetition, is_sole: false };
    let attributes = resource.arguments.attributes.iter().filter(|(_, it)| it.name == argument);
    let mut found: Vec<_> = attributes.map(|(anchor, it)| (Vec::new(), place(*anchor, &it.value))).collect();
    let blocks = resource.arguments.blocks.iter().filter(|(_, it)| block_name(it) == argument);
    let mut open: Vec<_> = blocks.map(|(anchor, block)| (Vec::new(), *anchor, &block.body)).collect();
    while let Some((names, anchor, body)) = open.pop() {
        let with = |name: &'a Str| [&names[..], &[name]].concat();
        found.extend(body.attributes.iter().map(|it| (with(&it.name), place(anchor, &it.value))));
        open.extend(body.blocks.iter().map(|it| (with(block_name(it)), anchor, &it.body)));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

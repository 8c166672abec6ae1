//! Writes what was observed as a pack. `crates/engine/src/schema/pack.rs` describes the format.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use crate::catalog::Provider;
use crate::declared::{Declarations, Declared};
use crate::observed::{ObservedArgument, ObservedType, Outcome, Trial};
use crate::own_code::{Doubt, Doubts};
use crate::survey::Survey;
use crate::tree::{Nesting, Node, NodeId, ROOT, Tree};

/// A look-up inflates one chunk. Smaller ones would compress worse.
const CHUNK_SIZE: usize = 48 << 10;
const BEST_COMPRESSION: u8 = 10;

/// `doubts` is none where the provider's code could not be read, which leaves every update in doubt.
pub fn write(
    provider: &Provider,
    survey: &Survey,
    declarations: &Declarations,
    doubts: Option<&Doubts>,
) -> Result<Vec<u8>> {
    let (unprobed, no_doubts) = (ObservedType::default(), BTreeMap::new());
    let (mut chunks, mut tally) = (Vec::<(&str, String)>::new(), BTreeMap::new());
    for (name, schema) in &survey.schemas.resources {
        let mut writer = TypeWriter {
            tree: &Tree::new(&schema.block),
            observed: survey.observed.get(name).unwrap_or(&unprobed),
            doubts: doubts.map(|all| all.get(name).unwrap_or(&no_doubts)),
            declared: declarations.get(name),
            blocks: Vec::new(),
            tally: &mut tally,
        };
        writer.block(ROOT);
        let line = format!("{name} {}\n", json!([writer.is_legacy(), writer.blocks]));
        match chunks.last_mut().filter(|(_, text)| text.len() < CHUNK_SIZE) {
            Some((_, text)) => text.push_str(&line),
            None => chunks.push((name, line)),
        }
    }
    let deflate = |text: &str| miniz_oxide::deflate::compress_to_vec(text.as_bytes(), BEST_COMPRESSION);
    let chunks: Vec<_> = chunks.iter().map(|(first, text)| (first, deflate(text))).collect();
    let header = json!({
        "source": provider.source,
        "version": provider.version,
        "licence": provider.licence,
        "chunks": chunks.iter().map(|(first, bytes)| json!([first, bytes.len()])).collect::<Vec<_>>(),
    });
    let mut pack = format!("gruntle-pack 1\n{header}\n").into_bytes();
    pack.extend(chunks.into_iter().flat_map(|(_, bytes)| bytes));
    let types = survey.schemas.resources.len();
    println!("{}: {} kB, {types} types, arguments {tally:?}", provider.pack_name(), pack.len().div_ceil(1000));
    Ok(pack)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Updates,
    Replaces,
    Depends,
    NoAnswer,
}

struct TypeWriter<'a> {
    tree: &'a Tree,
    observed: &'a ObservedType,
    doubts: Option<&'a BTreeMap<String, Doubt>>,
    /// None unless the type is of SDKv2 and its declaration was found.
    declared: Option<&'a BTreeMap<String, Declared>>,
    /// Each after those inside it.
    blocks: Vec<Value>,
    tally: &'a mut BTreeMap<Effect, usize>,
}

impl TypeWriter<'_> {
    fn is_legacy(&self) -> bool {
        self.observed.is_legacy || self.declared.is_some()
    }

    /// What the declaration says of an argument for which the probes got no answer.
    fn declared_effect(&self, node: &Node) -> Option<Effect> {
        let all = self.declared.filter(|_| node.path != "region")?;
        // Google merges labels and annotations into another attribute, and that is the one to force a replacement.
        let merged = [&node.path[..node.path.len() - node.name.len()], "effective_", &node.name].concat();
        let declared = all.get(&merged).filter(|it| it.forces_new.contains(&true)).or(all.get(&node.path))?;
        // To SDKv2 an edited member of a set is a new one, with all that it sets.
        let mut sets =
            self.tree.lineage(node.parent).map(|id| &self.tree[id]).filter(|it| it.nesting == Some(Nesting::Set));
        let is_inside = |path: &str, set: &Node| path == set.path || path.starts_with(&format!("{}.", set.path));
        let forces = |set: &Node| all.iter().any(|(path, it)| is_inside(path, set) && it.forces_new.contains(&true));
        match Vec::from_iter(&declared.forces_new)[..] {
            [true] => Some(Effect::Replaces),
            [false] if !sets.any(forces) => Some(Effect::Updates),
            _ => None,
        }
    }

    /// The index of the block with the children of a node.
    fn block(&mut self, id: NodeId) -> usize {
        let tree = self.tree;
        let block: Value = tree[tree[id].twin.unwrap_or(id)].children.iter().map(|&it| self.attribute(it)).collect();
        self.blocks.iter().position(|known| *known == block).filter(|_| id != ROOT).unwrap_or_else(|| {
            self.blocks.push(block);
            self.blocks.len() - 1
        })
    }

    fn attribute(&mut self, id: NodeId) -> Value {
        let (tree, unprobed) = (self.tree, ObservedArgument::default());
        let (node, probed) = (&tree[id], &tree[tree[id].twin.unwrap_or(id)]);
        let observed = self.observed.arguments.get(&probed.path).unwrap_or(&unprobed);
        let doubt = self.doubts.map_or(Some(Doubt::Mentioned), |doubts| doubts.get(&probed.path).copied());
        // AWS forces a change of `region` from code that all its types share, and does so always.
        let is_by_schema = !self.observed.is_legacy || node.nesting.is_some() || node.path == "region";
        let effect = match effect(observed, doubt, is_by_schema) {
            Effect::NoAnswer if tree.is_argument(id) => self.declared_effect(probed).unwrap_or(Effect::NoAnswer),
            effect => effect,
        };
        let declared = self.declared.and_then(|all| all.get(&probed.path));
        let conditions = declared.and_then(|it| it.conditions.as_ref()).filter(|it| !it.is_empty());
        if tree.is_argument(id) && node.nesting.is_none() && node.path != "id" {
            *self.tally.entry(effect).or_default() += 1;
        }
        let ty = match node.nesting {
            Some(nesting) => json!([nesting, self.block(id)]),
            None => node.ty.clone(),
        };
        let default = Some(&observed.default).filter(|it| node.nesting.is_none() && !is_sample(it));
        let mut flags = flags(node, observed, effect);
        flags.extend(is_sample(&observed.default).then_some('u'));
        let has_function = declared.map_or(self.is_legacy() && self.declared.is_none(), |it| !it.functions.is_empty());
        // The conditions are taken to be all that a function does to a number or a switch.
        let has_function = has_function && (conditions.is_none() || node.ty.to_string().contains("string"));
        flags.extend((has_function && node.nesting.is_none() && tree.is_argument(id)).then_some('l'));
        // The conditions say when it is overlooked.
        flags.retain(|letter| letter != 'v' || conditions.is_none());
        let mut fields = vec![json!(node.name), ty, json!(flags)];
        fields.extend([json!(default), json!(observed.recomputes), json!(conditions)]);
        while fields.pop_if(|last| last.is_null() || *last == json!([])).is_some() {}
        fields.into()
    }
}

/// Whether a default is only an echo of what the probe set elsewhere, such as the provider's project.
fn is_sample(default: &Value) -> bool {
    let text = default.to_string();
    crate::samples::is_made_up(&text) || ["inherited", "us-east-1", "00000000-0000"].iter().any(|it| text.contains(it))
}

/// `is_by_schema` says that a replacement in every trial is not due to the values that were tried.
fn effect(observed: &ObservedArgument, doubt: Option<Doubt>, is_by_schema: bool) -> Effect {
    let changes = || observed.outcomes.iter().filter(|(trial, _)| !trial.is_respelling());
    // A creation names what the schema forces, and misses what the type's code does.
    let updates = changes().any(|(&trial, &it)| it == Outcome::Update && trial != Trial::Create);
    let may_update = changes().any(|(_, &it)| it == Outcome::Update);
    let replaces = changes().any(|(_, &it)| it == Outcome::Replace);
    let is_by_code = match observed.outcomes.get(&Trial::Create) {
        Some(&outcome) => outcome != Outcome::Replace,
        None => doubt.is_some(),
    };
    match (replaces, doubt) {
        (true, _) if updates || (is_by_code && !is_by_schema) => Effect::Depends,
        (_, Some(Doubt::Forced)) => Effect::Depends,
        (true, _) => Effect::Replaces,
        (false, None) if may_update => Effect::Updates,
        (false, None) => Effect::NoAnswer,
        (false, Some(Doubt::Mentioned)) => Effect::Depends,
    }
}

fn flags(node: &Node, observed: &ObservedArgument, effect: Effect) -> String {
    let outcome = |trial| observed.outcomes.get(&trial).copied();
    let is_overlooked = |trial| outcome(trial) == Some(Outcome::Same);
    // Where the other samples made the provider overlook any change, a removal tells nothing.
    let is_kept = is_overlooked(Trial::Remove)
        && outcome(Trial::RemoveFilled) <= Some(Outcome::Same)
        && !is_overlooked(Trial::Forth);
    // Every type is first created with as little as it takes, unless the probes needed the argument.
    let was_left_out = [Trial::Add, Trial::Remove].iter().any(|trial| outcome(*trial).is_some())
        || (node.parent == ROOT && observed.outcomes.keys().eq([&Trial::Create]));
    let flags = [
        ('r', node.required),
        ('o', node.optional),
        ('c', node.computed),
        ('s', node.sensitive),
        ('w', node.write_only),
        ('u', node.optional && observed.default.is_null() && !was_left_out),
        ('=', effect == Effect::Updates),
        ('!', effect == Effect::Replaces),
        ('~', effect == Effect::Depends),
        ('k', is_kept),
        ('n', outcome(Trial::Remove).max(outcome(Trial::RemoveFilled)) > Some(Outcome::Same)),
        ('v', is_overlooked(Trial::Forth)),
        ('i', is_overlooked(Trial::OtherCase)),
        ('d', is_overlooked(Trial::TrailingDot)),
        ('j', is_overlooked(Trial::ReformattedJson)),
        ('p', is_overlooked(Trial::ReorderedPolicy)),
    ];
    flags.into_iter().filter_map(|(letter, is_set)| is_set.then_some(letter)).collect()
}

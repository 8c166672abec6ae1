//! One type's schema, as a tree of its attributes and blocks.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;
use serde_json::Value;

use crate::protocol::{Attribute, Block, NestedBlock};

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

/// In a type with more paths than this, a block that repeats under one argument is probed once.
const MANY_PATHS: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
}

#[derive(Default)]
pub struct Node {
    pub name: String,
    /// The names from the root, joined by dots.
    pub path: String,
    pub parent: NodeId,
    /// The type of a leaf, in the protocol's JSON.
    pub ty: Value,
    /// How its objects are held, unless it is a leaf.
    pub nesting: Option<Nesting>,
    pub children: Vec<NodeId>,
    /// An equal block that has the children, and is probed in place of this one.
    pub twin: Option<NodeId>,
    pub is_block: bool,
    pub holds_one: bool,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
}

pub struct Tree {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// How many paths the type has, counting every repetition.
    pub paths: usize,
}

/// Where the children of a node are described.
enum Members<'a> {
    None,
    Schema(&'a [Attribute], &'a [NestedBlock]),
    Types(serde_json::Map<String, Value>),
}

impl Tree {
    pub fn new(block: &Block) -> Self {
        let root = Node { nesting: Some(Nesting::Single), required: true, ..Node::default() };
        let mut tree = Self { nodes: vec![root], paths: count_paths(block) };
        let mut pending = VecDeque::from([(ROOT, Members::Schema(&block.attributes, &block.blocks))]);
        let mut seen = HashMap::new();
        while let Some((parent, members)) = pending.pop_front() {
            let mut children: Vec<(Node, Members)> = match members {
                Members::None => continue,
                Members::Schema(attributes, blocks) => {
                    attributes.iter().map(attribute).chain(blocks.iter().map(nested_block)).collect()
                }
                Members::Types(types) => {
                    let member = |name| Node { name, optional: true, ..Node::default() };
                    types.into_iter().map(|(name, ty)| typed(member(name), ty)).collect()
                }
            };
            children.sort_by(|a, b| a.0.name.cmp(&b.0.name));
            for (mut node, members) in children {
                let id = tree.nodes.len();
                node.parent = parent;
                node.path =
                    if parent == ROOT { node.name.clone() } else { format!("{}.{}", tree[parent].path, node.name) };
                if let (true, Members::Schema(attributes, blocks)) = (tree.paths > MANY_PATHS, &members) {
                    let mut shape = DefaultHasher::new();
                    (node.path.split('.').next(), &node.name, attributes, blocks).hash(&mut shape);
                    node.twin = Some(*seen.entry(shape.finish()).or_insert(id)).filter(|first| *first != id);
                }
                if node.twin.is_none() {
                    pending.push_back((id, members));
                }
                tree.nodes[parent].children.push(id);
                tree.nodes.push(node);
            }
        }
        tree
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        ROOT + 1..self.nodes.len()
    }

    pub fn find(&self, path: &str) -> Option<NodeId> {
        path.split('.').try_fold(ROOT, |id, name| self.child(id, name))
    }

    pub fn child(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self[id].children.iter().copied().find(|&it| self[it].name == name)
    }

    /// A node and those above it, nearest first, without the root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self[id].parent)).take_while(|&id| id != ROOT)
    }

    /// Whether a configuration can set it.
    pub fn is_argument(&self, id: NodeId) -> bool {
        self.lineage(id).all(|id| self[id].required || self[id].optional)
    }

    /// What `state` holds at a node, in every block on the way.
    pub fn values<'a>(&self, id: NodeId, state: &'a Value) -> Vec<&'a Value> {
        if id == ROOT {
            return vec![state];
        }
        let parent = self[id].parent;
        let objects = self.values(parent, state).into_iter().flat_map(|held| self[parent].objects(held));
        objects.filter_map(|object| object.get(&self[id].name)).collect()
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Node {
    /// The objects in a value of this node.
    pub fn objects<'a>(&self, value: &'a Value) -> Vec<&'a Value> {
        match (self.nesting, value) {
            (Some(Nesting::Single), Value::Object(_)) => vec![value],
            (Some(Nesting::Map), Value::Object(members)) => members.values().collect(),
            (Some(_), Value::Array(items)) => items.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// A value of this node with each of its objects changed.
    pub fn map_objects(&self, value: &Value, mut change: impl FnMut(usize, &Value) -> Value) -> Value {
        match (self.nesting, value) {
            (Some(Nesting::Single), Value::Object(_)) => change(0, value),
            (Some(Nesting::Map), Value::Object(members)) => {
                members.iter().enumerate().map(|(index, (key, it))| (key.clone(), change(index, it))).collect()
            }
            (Some(_), Value::Array(items)) => items.iter().enumerate().map(|(index, it)| change(index, it)).collect(),
            _ => value.clone(),
        }
    }

    /// What a configuration holds when it leaves this out.
    pub fn absent(&self) -> Value {
        match (self.is_block, self.nesting) {
            (true, Some(Nesting::List | Nesting::Set)) => Value::Array(Vec::new()),
            (true, Some(Nesting::Map)) => Value::Object(serde_json::Map::new()),
            _ => Value::Null,
        }
    }
}

fn count_paths(block: &Block) -> usize {
    block.attributes.len() + block.blocks.iter().map(|nested| 1 + count_paths(&nested.block)).sum::<usize>()
}

fn nesting(code: i32) -> Nesting {
    match code {
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        _ => Nesting::Single,
    }
}

fn nested_block(nested: &NestedBlock) -> (Node, Members<'_>) {
    let node = Node {
        name: nested.name.clone(),
        nesting: Some(nesting(nested.nesting)),
        is_block: true,
        holds_one: nested.max_items == 1,
        required: nested.min_items > 0,
        optional: nested.min_items == 0,
        ..Node::default()
    };
    (node, Members::Schema(&nested.block.attributes, &nested.block.blocks))
}

fn attribute(attribute: &Attribute) -> (Node, Members<'_>) {
    let common = &attribute.common;
    let node = Node {
        name: common.name.clone(),
        required: common.required,
        optional: common.optional,
        computed: common.computed,
        sensitive: common.sensitive,
        write_only: attribute.write_only,
        ..Node::default()
    };
    match &attribute.nested {
        Some(nested) => {
            (Node { nesting: Some(nesting(nested.nesting)), ..node }, Members::Schema(&nested.attributes, &[]))
        }
        None => typed(node, serde_json::from_slice(&common.ty).unwrap_or_else(|_| "dynamic".into())),
    }
}

/// Objects are opened, since their attributes can differ in effect. Any other type is a leaf.
fn typed(node: Node, ty: Value) -> (Node, Members<'static>) {
    let (nesting, object) = match ty[0].as_str() {
        Some("list") => (Nesting::List, &ty[1]),
        Some("set") => (Nesting::Set, &ty[1]),
        Some("map") => (Nesting::Map, &ty[1]),
        _ => (Nesting::Single, &ty),
    };
    match object[1].as_object().filter(|_| object[0] == "object") {
        Some(types) => (Node { nesting: Some(nesting), ..node }, Members::Types(types.clone())),
        None => (Node { ty, ..node }, Members::None),
    }
}

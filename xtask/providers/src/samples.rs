//! Values to probe with. They start as nonsense, and the provider's complaints about them say what it would take.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::protocol::Diagnostic;
use crate::tree::{NodeId, Tree};

/// Each leaf has two values to change between, and a third for when the provider computes it.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    First,
    Second,
    Computed,
}

#[derive(Clone, PartialEq)]
enum Kind {
    Word,
    Choices(Vec<Value>),
    Arn,
    Json,
    Cidr,
    Cidr6,
    Address,
    Timestamp,
    Duration,
    Uuid,
    Url,
    Digits,
}

/// Words of a complaint, and what they ask for. The first that matches counts.
const COMPLAINTS: [(&str, Kind); 14] = [
    (" arn", Kind::Arn),
    ("json", Kind::Json),
    ("ipv6", Kind::Cidr6),
    ("cidr", Kind::Cidr),
    ("ipv4", Kind::Address),
    ("valid ip", Kind::Address),
    ("rfc3339", Kind::Timestamp),
    ("rfc 3339", Kind::Timestamp),
    ("duration", Kind::Duration),
    ("uuid", Kind::Uuid),
    (" url", Kind::Url),
    ("account id", Kind::Digits),
    ("parsed as int", Kind::Digits),
    ("parseint", Kind::Digits),
];

/// Endings of the names that often hold JSON with no validator to say so.
const JSON_NAMES: [&str; 6] = ["policy", "json", "document", "definition", "policies", "policy_data"];

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"q[abc](\d+)z"));
static CHOICES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:one of|valid values):?\s*\[([^\]]+)\]"));
static LEAST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:in the range \(|at least \(?|between )(-?\d+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether a text holds one of the nonsense words.
pub fn is_made_up(text: &str) -> bool {
    WORD.is_match(text)
}

pub struct Samples<'a> {
    tree: &'a Tree,
    kinds: HashMap<NodeId, Kind>,
    /// The leaves whose values the catalog gives.
    given: Vec<NodeId>,
}

impl<'a> Samples<'a> {
    pub fn new(tree: &'a Tree, hints: impl Fn(&str) -> Option<Vec<Value>>) -> Self {
        let hinted = |id: NodeId| Some((id, Kind::Choices(hints(&tree[id].path)?)));
        let kinds: HashMap<_, _> = tree.ids().filter_map(hinted).collect();
        Self { tree, given: kinds.keys().copied().collect(), kinds }
    }

    fn kind(&self, id: NodeId) -> &Kind {
        let is_json = || JSON_NAMES.iter().any(|ending| self.tree[id].name.ends_with(ending));
        self.kinds.get(&id).unwrap_or_else(|| if is_json() { &Kind::Json } else { &Kind::Word })
    }

    /// The values that a leaf may have, where they are listed.
    pub fn choices(&self, id: NodeId) -> Option<&[Value]> {
        if let Kind::Choices(choices) = self.kind(id) { Some(choices) } else { None }
    }

    pub fn of(&self, id: NodeId, variant: Variant) -> Value {
        self.of_type(id, &self.tree[id].ty, variant)
    }

    fn of_type(&self, id: NodeId, ty: &Value, variant: Variant) -> Value {
        match (ty.as_str().or(ty[0].as_str()).unwrap_or_default(), self.kind(id)) {
            ("list" | "set", _) => json!([self.of_type(id, &ty[1], variant)]),
            ("map", _) => json!({ "key": self.of_type(id, &ty[1], variant) }),
            ("object" | "tuple", _) => Value::Null,
            ("bool", _) => (variant == Variant::First).into(),
            (_, Kind::Choices(choices)) => choices[(variant as usize).min(choices.len() - 1)].clone(),
            ("number", _) => (7 + variant as i64).into(),
            (_, kind) => text(kind, id, variant).into(),
        }
    }

    /// Takes better values for the leaves that `complaints` are about, and says whether any changed.
    pub fn learn(&mut self, complaints: &[Diagnostic]) -> bool {
        let mut has_learnt = false;
        for complaint in complaints {
            let text = complaint.text();
            // A path ends at a set, so within one only the quoted value tells which leaf is meant.
            let named = self.tree.find(&complaint.attribute.names()).filter(|&id| self.tree[id].nesting.is_none());
            let quoted = || WORD.captures(&text)?[1].parse().ok().filter(|&id| id < self.tree.nodes.len());
            let Some(id) = named.or_else(quoted) else { continue };
            if !self.given.contains(&id)
                && !self.kinds.contains_key(&id)
                && let Some(kind) = wanted(&text, self.tree[id].ty.to_string().contains("number"))
            {
                self.kinds.insert(id, kind);
                has_learnt = true;
            }
        }
        has_learnt
    }
}

fn wanted(complaint: &str, is_number: bool) -> Option<Kind> {
    if let Some(found) = CHOICES.captures(complaint) {
        let list = found[1].replace('\\', "");
        let words: Vec<&str> =
            if list.contains('"') { list.split('"').skip(1).step_by(2).collect() } else { list.split(' ').collect() };
        let words = words.into_iter().map(|word| word.trim_matches([',', '\''])).filter(|word| !word.is_empty());
        let value = |word: &str| if is_number { word.parse::<i64>().ok().map(Value::from) } else { Some(word.into()) };
        let mut choices: Vec<Value> = words.filter_map(value).collect();
        // Some providers list the keys of a map, in any order.
        choices.sort_by_key(Value::to_string);
        return (!choices.is_empty()).then_some(Kind::Choices(choices));
    }
    if is_number {
        let least = LEAST.captures(complaint)?[1].parse::<i64>().ok()?.max(1);
        return Some(Kind::Choices((least..least + 3).map(Value::from).collect()));
    }
    let complaint = complaint.to_lowercase();
    COMPLAINTS.into_iter().find(|(words, _)| complaint.contains(words)).map(|(_, kind)| kind)
}

fn text(kind: &Kind, id: NodeId, variant: Variant) -> String {
    let (word, number) = (format!("q{}{id}z", ["a", "b", "c"][variant as usize]), variant as usize + 1);
    match kind {
        Kind::Word | Kind::Choices(_) => word,
        Kind::Arn => format!("arn:aws:iam::123456789012:role/{word}"),
        Kind::Json => {
            let statement = json!({ "Action": ["s3:A", "s3:B"], "Effect": "Allow", "Resource": word });
            json!({ "Statement": [statement], "Version": "2012-10-17" }).to_string()
        }
        Kind::Cidr => format!("10.{number}.0.0/16"),
        Kind::Cidr6 => format!("2001:db8:{number}::/56"),
        Kind::Address => format!("192.0.2.{number}"),
        Kind::Timestamp => format!("209{number}-01-01T00:00:00Z"),
        Kind::Duration => format!("{number}0s"),
        Kind::Uuid => format!("00000000-0000-0000-0000-00000000000{number}"),
        Kind::Url => format!("https://{word}.invalid"),
        Kind::Digits => format!("12345678901{number}"),
    }
}

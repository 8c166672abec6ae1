//! The rules in force, indexed by the resources that they apply to.

use super::rule::{Rule, Target};
use crate::hashing::HashMap;

/// Rules, arranged so that a resource is tried only against those that can apply to it.
#[derive(Default)]
pub(crate) struct RuleSet {
    pub rules: Vec<Rule>,
    /// For each rule, its precedence when several catch one change. It does not depend on the order they were written in.
    rank: Vec<usize>,
    by_block: HashMap<String, Vec<usize>>,
    others: Vec<usize>,
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut order: Vec<usize> = (0..rules.len()).collect();
        order.sort_by_key(|id| (rules[*id].source, &rules[*id].text, rules[*id].resource()));
        let mut rule_set = Self { rank: vec![0; rules.len()], ..Self::default() };
        for (rank, id) in order.into_iter().enumerate() {
            rule_set.rank[id] = rank;
            let block =
                if let Target::Address(address) = &rules[id].target { address.block.as_literal() } else { None };
            block.map_or(&mut rule_set.others, |block| rule_set.by_block.entry(block.to_owned()).or_default()).push(id);
        }
        Self { rules, ..rule_set }
    }

    /// The rules for one instance, in order of precedence. `block` is `address` without its keys.
    pub fn applying(&self, address: &str, block: &str, provider: &str) -> Vec<usize> {
        let candidates = self.by_block.get(block).into_iter().flatten().chain(&self.others).copied();
        self.ranked(candidates.filter(|id| match &self.rules[*id].target {
            Target::Address(pattern) => pattern.matches(address, block),
            Target::Provider(key) => key == provider,
        }))
    }

    pub fn ranked(&self, ids: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut ids: Vec<usize> = ids.collect();
        ids.sort_unstable_by_key(|id| self.rank[*id]);
        ids
    }
}

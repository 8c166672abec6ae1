//! Patterns for resource addresses.

use crate::address::Address;
use crate::wildcard::Glob;

/// An address as its stretches between instance keys, each with the key that follows it.
fn split_keys(address: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let (mut start, end) = (0, address.len());
    let ends = Address(address).steps().filter(move |step| !step.key.is_empty() || step.address.len() == end);
    ends.map(move |step| (&step.block()[std::mem::replace(&mut start, step.address.len())..], step.bare_key()))
}

/// An address with wildcards. Where it has no instance key, it matches every instance.
#[derive(Clone, Debug)]
pub(crate) struct AddressPattern {
    pub text: String,
    pub block: Glob,
    /// The pattern in stretches with their keys, if it has any key.
    keyed: Vec<(Glob, Option<Glob>)>,
}

impl AddressPattern {
    pub fn parse(text: &str) -> Self {
        let stretches = split_keys(text).filter(|_| text.contains('['));
        // A key is compared as the plan prints it, where a backslash is already doubled.
        let key = |key: &str| Glob::parse(&key.replace("\\\\", "\\\\\\\\"));
        let keyed = stretches.map(|(names, instance)| (Glob::parse(names), instance.map(key))).collect();
        Self { text: text.to_owned(), block: Glob::parse(&Address(text).without_keys()), keyed }
    }

    /// `block` is `address` without its keys.
    pub fn matches(&self, address: &str, block: &str) -> bool {
        self.block.matches(block) && (self.keyed.is_empty() || self.matches_keys(address, block))
    }

    /// Whether it matches every instance that `block` has or will have.
    pub fn covers(&self, block: &str) -> bool {
        let is_any = |key: &Glob| matches!(key.as_prefix(), Some("")) || *key == Glob::parse("\"*\"");
        self.block.matches(block) && self.keyed.iter().filter_map(|(_, key)| key.as_ref()).all(is_any)
    }

    /// Each key of the pattern must face a key of the address, with matching names between them.
    fn matches_keys(&self, address: &str, block: &str) -> bool {
        let mut offset = 0;
        let keys = split_keys(address).filter_map(|(names, key)| {
            offset += names.len();
            Some((offset, key?))
        });
        let keys: Vec<_> = keys.collect();
        let mut starts = vec![0];
        for (names, key) in &self.keyed {
            let reaches = |end| starts.iter().any(|start| block.get(*start..end).is_some_and(|it| names.matches(it)));
            let Some(key) = key else { return reaches(block.len()) };
            starts = keys.iter().filter(|(end, found)| key.matches(found) && reaches(*end)).map(|it| it.0).collect();
        }
        starts.contains(&block.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_without_a_key_matches_every_instance() {
        let address = r#"module.net["a].\"b"].aws_vpc.this[1]"#;
        for (pattern, matches) in [
            ("module.net.aws_vpc.this", true),
            ("*aws_vpc.*", true),
            ("aws_vpc.*", false),
            (r#"module.net["a*"].aws_vpc.this"#, true),
            (r#"module.net["b"].aws_vpc.this"#, false),
            ("module.net.aws_vpc.this[1]", true),
            ("module.net[*].aws_vpc.this[*]", true),
            ("*[1]", true),
            ("module.net[1].aws_vpc.this", false),
            ("module.net.aws_vpc.this[10]", false),
            (address, true),
        ] {
            assert_eq!(
                AddressPattern::parse(pattern).matches(address, &Address(address).without_keys()),
                matches,
                "{pattern}"
            );
        }
    }
}

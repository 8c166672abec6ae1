//! Addresses of resources and modules, as in `module.app["eu"].helm_release.this[0]`.
//!
//! They are stored and ordered as the tools spell them. This is the one place that takes that spelling apart.

/// Stands for the keys of a block whose `count` or `for_each` is not known.
pub(crate) const ANY_KEY: &str = "[*]";
const HIDDEN_KEY: &str = "[(hidden ";

/// Stands for a key that must not be shown, by the start of its digest.
pub(crate) fn hidden_key(digest: &str) -> String {
    format!("{HIDDEN_KEY}{digest:.12})]")
}

/// Whether a key, with its brackets, is one of [`hidden_key`].
pub(crate) fn is_hidden_key(key: &str) -> bool {
    key.starts_with(HIDDEN_KEY)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address<'a>(pub &'a str);

/// A name of an address, with the instance key that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step<'a> {
    pub name: &'a str,
    /// With its brackets, or empty.
    pub key: &'a str,
    /// The address up to here, key included.
    pub address: &'a str,
}

impl<'a> Step<'a> {
    /// The address up to here, without this key.
    pub fn block(self) -> &'a str {
        &self.address[..self.address.len() - self.key.len()]
    }

    /// What stands between the brackets.
    pub fn bare_key(self) -> Option<&'a str> {
        self.key.strip_prefix('[').map(|key| key.strip_suffix(']').unwrap_or(key))
    }
}

impl<'a> Address<'a> {
    pub fn steps(self) -> impl Iterator<Item = Step<'a>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = self.0.get(start..).filter(|rest| !rest.is_empty())?;
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            let key = &after[..key_length(after)];
            let end = start + name.len() + key.len();
            start = end + usize::from(after[key.len()..].starts_with('.'));
            Some(Step { name, key, address: &self.0[..end] })
        })
    }

    /// The module instances that lead to it or that it is, outermost first, each by the step with the name of its call.
    pub fn modules(self) -> impl Iterator<Item = Step<'a>> {
        let mut steps = self.steps();
        std::iter::from_fn(move || steps.next().filter(|step| step.name == "module").and_then(|_| steps.next())).fuse()
    }

    /// What follows the modules.
    pub fn in_module(self) -> &'a str {
        self.modules().last().map_or(self.0, |module| self.0[module.address.len()..].trim_start_matches('.'))
    }

    /// The last name and its key.
    pub fn last(self) -> Step<'a> {
        self.steps().last().unwrap_or(Step { name: "", key: "", address: "" })
    }

    /// Whether it ends in a key, and so names one instance of a block that may have several.
    pub fn has_key(self) -> bool {
        self.0.ends_with(']')
    }

    pub fn has_hidden_key(self) -> bool {
        self.steps().any(|step| is_hidden_key(step.key))
    }

    /// Without any key, which names the block that the instance comes from.
    pub fn without_keys(self) -> String {
        let mut bare = String::with_capacity(self.0.len());
        for step in self.steps() {
            bare.push_str(step.name);
            bare.extend(self.0[step.address.len()..].starts_with('.').then_some('.'));
        }
        bare
    }

    /// The first block on the way to it whose keys are not known.
    pub fn uncounted_block(self) -> Option<Self> {
        self.0.contains(ANY_KEY).then(|| self.steps().find(|step| step.key == ANY_KEY))?.map(|step| Self(step.block()))
    }

    /// Whether it is `outer`, one of its instances, or something inside it.
    pub fn is_within(self, outer: &str) -> bool {
        self.0.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// Where a `moved` block takes it, if anywhere. A block with a key on either side moves one instance alone.
    pub fn moved(self, from: &str, to: &str) -> Option<String> {
        let rest = self.0.strip_prefix(from).filter(|_| self.is_within(from))?;
        let is_of_one_instance = Address(from).has_key() || Address(to).has_key();
        (!(is_of_one_instance && rest.starts_with('['))).then(|| [to, rest].concat())
    }
}

/// The length of the key that `text` starts with, which is all of it if that is never closed.
fn key_length(text: &str) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let closes = |byte: u8| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b']' && !is_quoted
    };
    if text.starts_with('[') { text.bytes().position(closes).map_or(text.len(), |end| end + 1) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_anything() {
        let address = Address(r#"module.a["x].\"y[*]"].module.b.t.n["[é"]"#);
        assert_eq!(address.without_keys(), "module.a.module.b.t.n");
        assert_eq!(Vec::from_iter(address.modules().map(|module| module.name)), ["a", "b"]);
        assert_eq!((address.in_module(), address.last().key), (r#"t.n["[é"]"#, r#"["[é"]"#));
        assert_eq!(address.uncounted_block(), None);
        assert_eq!(Address("module.a[0].t.n[*]").uncounted_block(), Some(Address("module.a[0].t.n")));
    }

    #[test]
    fn a_hidden_key_is_told_from_a_text_that_looks_like_one() {
        assert!(Address(&format!("module.a{}.t.n", hidden_key("0123456789abcdef"))).has_hidden_key());
        assert!(!Address(r#"t.n["[(hidden 0123456789ab)]"]"#).has_hidden_key());
    }

    #[test]
    fn a_move_with_a_key_takes_one_instance() {
        assert_eq!(Address("t.a[1]").moved("t.a", "t.b").as_deref(), Some("t.b[1]"));
        assert_eq!(Address("t.a[1]").moved("t.a", "t.b[0]"), None);
        assert_eq!(Address("t.ab").moved("t.a", "t.b"), None);
    }
}

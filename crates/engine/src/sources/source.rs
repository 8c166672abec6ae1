//! Source addresses of modules and stacks.

use crate::diagnostic::Span;
use crate::value::{Marks, Value};

/// A source address such as `git::https://example.com/modules.git//vpc?ref=v1`, in its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Source<'a> {
    /// What is fetched whole: all before the `//`.
    pub package: &'a str,
    /// The folder inside the package; empty for its top.
    pub subdir: &'a str,
    /// All after the `?`.
    pub query: &'a str,
    /// The `version` of a `module` block: a constraint on a registry's module.
    pub version: Option<&'a str>,
    /// Those of the value that it was read from.
    pub marks: Marks,
    pub site: Option<Span>,
}

impl<'a> Source<'a> {
    pub fn parse(address: &'a str) -> Self {
        let (address, query) = address.split_once('?').unwrap_or((address, ""));
        // A tree in memory often has `/` for its root, and then `"${get_repo_root()}/modules"` starts with two slashes.
        let bytes = address.as_bytes();
        let double_slashes = || memchr::memchr_iter(b'/', bytes).filter(|at| bytes.get(at + 1) == Some(&b'/'));
        let scheme = double_slashes().find(|at| bytes[..*at].ends_with(b":"));
        let after_scheme = scheme.map_or(usize::from(address.starts_with('/')), |at| at + 2);
        let separator = || double_slashes().find(|at| *at >= after_scheme).map(|at| at - after_scheme);
        let (package, subdir) = match end_of_shorthand(address).or_else(separator) {
            Some(slashes) => {
                (&address[..after_scheme + slashes], address[after_scheme + slashes..].trim_start_matches('/'))
            }
            None => (address, ""),
        };
        Self { package, subdir, query, version: None, marks: Marks::NONE, site: None }
    }

    /// None if the value is not known text.
    pub fn of(value: &'a Value) -> Option<Self> {
        Some(Self { marks: value.marks(), site: value.site(), ..Self::parse(value.as_text()?) })
    }

    /// The package with its query, to which the `version` of a `module` block is added.
    pub fn with_version(&self) -> String {
        let version = self.version.map(|version| format!("version={version}"));
        let query: Vec<&str> = [self.query].into_iter().chain(version.as_deref()).filter(|it| !it.is_empty()).collect();
        if query.is_empty() { self.package.to_owned() } else { format!("{}?{}", self.package, query.join("&")) }
    }

    /// The `ref` or `version` that pins the source.
    pub fn pin(&self) -> Option<&'a str> {
        let pinned = |pair: &'a str| pair.strip_prefix("ref=").or(pair.strip_prefix("version="));
        self.query.split('&').find_map(pinned).or(self.version)
    }

    /// The package as a path, if Terragrunt takes it for one. In a `module` block only `./` and `../` start a path.
    pub fn local_path(&self) -> Option<&'a str> {
        if let Some(local) = self.package.strip_prefix("file://").or(self.package.strip_prefix("file::")) {
            return Some(local);
        }
        let first = self.package.split('/').next().unwrap_or_default();
        let known_host = ["github.com", "gitlab.com", "bitbucket.org"].contains(&first)
            || first.ends_with(".amazonaws.com")
            || first.ends_with(".googleapis.com");
        (!known_host && !first.contains(':')).then_some(self.package)
    }
}

/// Where the repository's name ends in `github.com/OWNER/NAME/FOLDER`, which needs no `//`.
fn end_of_shorthand(address: &str) -> Option<usize> {
    let is_shorthand = address.strip_prefix("git::").unwrap_or(address).starts_with("github.com/");
    is_shorthand.then(|| address.match_indices('/').nth(2))?.map(|(end, _)| end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_addresses() {
        let source = Source::parse("git::https://example.com/m.git//a/b?depth=1&ref=v1");
        assert_eq!(
            (source.package, source.subdir, source.pin()),
            ("git::https://example.com/m.git", "a/b", Some("v1"))
        );
        for (address, subdir) in
            [("github.com/o/r/a/b?ref=v1", "a/b"), ("github.com/o/r//a", "a"), ("github.com/o/r", "")]
        {
            assert_eq!((Source::parse(address).package, Source::parse(address).subdir), ("github.com/o/r", subdir));
        }
        assert_eq!(Source::parse("https://github.com/o/r/archive/v1.zip").subdir, "");
        assert_eq!(Source::parse("tfr:///acme/vpc/aws?version=1").package, "tfr:///acme/vpc/aws");
        assert_eq!(Source::parse("../modules//vpc").local_path(), Some("../modules"));
        assert_eq!(Source::parse("//modules//vpc").local_path(), Some("//modules"));
        assert_eq!(Source::parse("///modules/vpc").local_path(), Some("/"));
        for remote in ["git@example.com:a/b.git", "github.com/a/b", "tfr:///a/b/c", "s3::https://example.com/a"] {
            assert_eq!(Source::parse(remote).local_path(), None);
        }
    }
}

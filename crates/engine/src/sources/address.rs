//! What a remote source names: a package, at a version.

use std::fmt::Write;

use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::Source;
use crate::functions::highest_match;

const GIT_HOSTS: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];
const ARCHIVES: [&str; 7] = [".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".txz"];
pub(crate) const OPENTOFU_REGISTRY: &str = "registry.opentofu.org";
pub(crate) const TERRAFORM_REGISTRY: &str = "registry.terraform.io";

/// How a package is downloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Getter {
    /// With git.
    Git,
    /// By the module registry protocol.
    Registry,
    /// As a zip or tar archive over HTTP.
    Archive,
    /// In a way that `gruntle fetch` does not know, such as from S3.
    Unsupported,
}

/// A remote package at a version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PackageAddress {
    /// How it is downloaded.
    pub getter: Getter,
    /// What git or an HTTP client would be given. For a registry's module it is `HOST/NAMESPACE/NAME/SYSTEM`.
    pub url: String,
    /// The git `ref`, or the constraint on a registry's module.
    pub version: Option<String>,
}

impl PackageAddress {
    /// The package of a remote source, and the folder in it. `registry` is the host for a module that names none.
    pub fn parse<'a>(source: &'a str, registry: &str) -> (Self, &'a str) {
        let source = Source::parse(source);
        (Self::of(&source, registry), source.subdir)
    }

    pub(crate) fn of(source: &Source, registry: &str) -> Self {
        let (forced, url) = match source.package.split_once("::") {
            Some((getter, url)) if getter.bytes().all(|byte| byte.is_ascii_alphanumeric()) => (getter, url),
            _ => ("", source.package),
        };
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (first, names) = (rest.split('/').next().unwrap_or_default(), rest.split('/').count());
        let is_http = matches!(scheme, "http" | "https") && matches!(forced, "" | "http" | "https");
        let is_archive = ARCHIVES.iter().any(|ending| url.ends_with(ending))
            || source.query.split('&').any(|pair| pair.starts_with("archive="));
        let is_plain = forced.is_empty() && scheme.is_empty();
        let is_scp = is_plain && first.contains('@') && first.contains(':');
        let is_git_host = GIT_HOSTS.contains(&first);
        let has_version = source.version.is_some() || source.query.split('&').any(|pair| pair.starts_with("version="));
        let whole = |url: &str| [url, if source.query.is_empty() { "" } else { "?" }, source.query].concat();

        let (getter, url) = match () {
            _ if is_http && is_archive => (Getter::Archive, whole(url)),
            // GitLab has a registry too, and only a registry's module has a version.
            _ if is_plain && first == "gitlab.com" && names == 4 && has_version => (Getter::Registry, rest.to_owned()),
            _ if is_git_host && scheme.is_empty() && matches!(forced, "" | "git") => {
                (Getter::Git, format!("https://{url}"))
            }
            _ if forced == "git" || scheme == "git" || is_scp => (Getter::Git, url.to_owned()),
            _ if is_http && (is_git_host || url.ends_with(".git")) => (Getter::Git, url.to_owned()),
            _ if scheme == "tfr" && first.is_empty() => (Getter::Registry, format!("{registry}{rest}")),
            _ if scheme == "tfr" => (Getter::Registry, rest.to_owned()),
            _ if is_plain && names == 3 && !first.contains(['.', ':']) => {
                (Getter::Registry, format!("{registry}/{rest}"))
            }
            _ if is_plain && names == 4 && !first.ends_with(".amazonaws.com") => (Getter::Registry, rest.to_owned()),
            _ => (Getter::Unsupported, whole(source.package)),
        };
        let pin = source.pin().filter(|pin| !pin.is_empty() && getter != Getter::Archive);
        Self { getter, url, version: pin.map(|pin| percent_decode_str(pin).decode_utf8_lossy().trim().to_owned()) }
    }

    /// The same package at another version.
    pub fn at(&self, version: &str) -> Self {
        Self { version: Some(version.to_owned()), ..self.clone() }
    }

    /// The highest of a registry's versions that meets the constraint.
    pub fn choose<'a>(&self, versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        highest_match(versions, self.version.as_deref().unwrap_or_default())
    }

    /// The one version that a registry's constraint admits, if it is no range.
    pub fn exact_version(&self) -> Option<&str> {
        let version = self.version.as_deref()?.trim_start_matches(['=', ' ', 'v']);
        (version.starts_with(|first: char| first.is_ascii_digit()) && !version.contains(',')).then_some(version)
    }

    /// The host and the path, which are the same over every protocol and hold no credentials.
    pub fn location(&self) -> String {
        let url = self.url.split('?').next().unwrap_or_default();
        let (host, path) = match url.split_once("://") {
            Some((_, rest)) => {
                let rest = &rest[credentials_in(rest).len()..];
                rest.split_once('/').unwrap_or((rest, ""))
            }
            None if self.getter == Getter::Git => url.split_once(':').unwrap_or(("", url)),
            None => url.split_once('/').unwrap_or((url, "")),
        };
        let host = host.rsplit('@').next().unwrap_or_default().to_ascii_lowercase();
        let host = host.strip_suffix(":22").or(host.strip_suffix(":443")).unwrap_or(&host);
        let path = path.trim_matches('/');
        let location = format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path));
        let ignores_case = self.getter == Getter::Registry || GIT_HOSTS.contains(&host);
        if ignores_case && self.getter != Getter::Archive { location.to_ascii_lowercase() } else { location }
    }

    /// What is equal for all versions of one package. The two public registries list the same modules.
    pub(crate) fn package(&self) -> String {
        self.location().replacen(TERRAFORM_REGISTRY, OPENTOFU_REGISTRY, 1)
    }

    /// The name of its folder in the store.
    pub fn store_name(&self) -> String {
        const LONGEST: usize = 200;
        const DIGEST: usize = 32;
        let digest = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..DIGEST].to_owned();
        // A query may hold a signature.
        let query = self.url.split_once('?').map(|(_, query)| digest(query));
        let kind = match self.getter {
            Getter::Git => "git",
            Getter::Registry => "registry",
            Getter::Archive | Getter::Unsupported => "url",
        };
        let version = query.as_deref().or(self.version.as_deref()).unwrap_or_default();
        let name = format!("{kind}+{}@{}", escaped(&self.location()), escaped(version));
        if name.len() <= LONGEST { name } else { [&name[..LONGEST - DIGEST], &digest(&name)].concat() }
    }
}

fn has_port(authority: &str) -> bool {
    authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

/// The start of what follows a URL's scheme, up to its `@`. A generated password may hold a slash that nobody escaped.
fn credentials_in(rest: &str) -> &str {
    let authority = rest.split('/').next().unwrap_or_default();
    let is_cut = !authority.contains('@') && authority.contains(':') && !has_port(authority);
    if is_cut { rest } else { authority }.rfind('@').map_or("", |at| &rest[..=at])
}

/// A source address as it may be shown. A token may stand where the user's name does, or in the query.
pub(crate) fn without_credentials(written: &str) -> String {
    let start = written.split('?').next().unwrap_or_default();
    let scheme = start.find("://").map(|at| at + 3).or(start.find("::").map(|at| at + 2));
    let (scheme, rest) = written.split_at(scheme.unwrap_or(0));
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    let is_in_ref = |before: &str| before.rsplit(['?', '&']).next().is_some_and(|it| it.starts_with("ref="));
    let user = match rest.split_once('@') {
        // A tag may hold one, as `vpc@1.2.0` does.
        Some((before, _)) if has_port(authority) && is_in_ref(before) => "",
        // What follows a colon may be a port, or a password with any character in it.
        Some((user, after)) if authority.split('@').next().is_some_and(|it| it.contains(':')) => {
            if user.contains('?') {
                return format!("{scheme}(sensitive)");
            }
            &rest[..user.len() + 1 + after.split('?').next().and_then(|it| it.rfind('@')).map_or(0, |at| at + 1)]
        }
        _ => authority.rfind('@').map_or("", |at| &rest[..=at]),
    };
    let (place, query) = rest[user.len()..].split_once('?').unwrap_or((&rest[user.len()..], ""));
    let address = [scheme, if matches!(user, "" | "git@") { user } else { "(sensitive)@" }, place].concat();
    let shown = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if !matches!(name, "ref" | "version" | "depth" | "archive") => format!("{name}=(sensitive)"),
        None if !pair.is_empty() => "(sensitive)".to_owned(),
        _ => pair.to_owned(),
    };
    if !written.contains('?') {
        address
    } else {
        format!("{address}?{}", query.split('&').map(shown).collect::<Vec<_>>().join("&"))
    }
}

/// Text as part of one file name, from which it can be told.
fn escaped(text: &str) -> String {
    let mut name = String::new();
    for byte in text.bytes() {
        match byte {
            b'/' => name.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"._-".contains(&byte) => name.push(byte.into()),
            _ => _ = write!(name, "%{byte:02X}"),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> PackageAddress {
        PackageAddress::parse(source, "r.example").0
    }

    #[test]
    fn every_spelling_of_a_package_has_one_name() {
        for (name, sources) in [
            (
                "git+github.com+o+r@v1",
                &[
                    "github.com/o/r//a?ref=v1",
                    "https://github.com/O/r?depth=1&ref=v1",
                    "git::https://x:token@github.com/o/r.git//a/b?ref=v1",
                    "git::https://x:to/ken@github.com/o/r?ref=v1",
                    "git@github.com:o/r.git?ref=v1",
                    "git::git@github.com:o/r.git//a?ref=v1",
                    "git::ssh://git@github.com:22/o/r.git?ref=v1",
                ][..],
            ),
            ("git+h.example%3A7999+R@a+b", &["git::ssh://git@h.example:7999/R.git?ref=a%2Fb"]),
            ("git+h.example+..+r@..+..", &["git::https://h.example/../r?ref=../.."]),
            ("registry+r.example+a+b+c@1.0", &["a/b/c//d?version=1.0", "tfr:///a/b/c?version=1.0"]),
            ("registry+h.example+a+b+c@", &["h.example/a/b/c", "tfr://h.example/a/b/c//d"]),
            ("registry+gitlab.com+a+b+c@1.0", &["gitlab.com/a/b/c?version=1.0"]),
            ("url+h.example+m.zip@", &["https://h.example/m.zip//a"]),
        ] {
            sources.iter().for_each(|source| assert_eq!(parse(source).store_name(), name, "{source}"));
        }
        assert_ne!(
            parse("https://h.example/m.zip?v=1").store_name(),
            parse("https://h.example/m.zip?v=2").store_name()
        );
        for source in
            ["s3::https://h.example/m.zip", "hg::https://h.example/m", "oci://h.example/m", "https://h.example/m"]
        {
            assert_eq!(parse(source).getter, Getter::Unsupported, "{source}");
        }
    }

    #[test]
    fn credentials_are_hidden_wherever_they_stand() {
        for (written, shown) in [
            ("git::https://x:to/ken@h.example/r?ref=v1", "git::https://(sensitive)@h.example/r?ref=v1"),
            ("https://u:12/34@h.example/r", "https://(sensitive)@h.example/r"),
            ("https://u:a@b/c@h.example/r?ref=m@1", "https://(sensitive)@h.example/r?ref=m@1"),
            ("https://u:a?b@h.example/r", "https://(sensitive)"),
            ("git::token@h.example:o/r.git", "git::(sensitive)@h.example:o/r.git"),
            ("token@h.example:o/r.git", "(sensitive)@h.example:o/r.git"),
            (
                "https://h.example/m.zip?depth=1&sshkey=a&b",
                "https://h.example/m.zip?depth=1&sshkey=(sensitive)&(sensitive)",
            ),
        ] {
            assert_eq!(without_credentials(written), shown);
        }
        for plain in [
            "git@h.example:o/r.git?ref=v1",
            "git::ssh://git@h.example/r",
            "git::https://h.example:8443/r.git?ref=vpc@1.2.0",
            "../a@b",
            "a/b/c?version=1",
            "~> 1.0",
        ] {
            assert_eq!(without_credentials(plain), plain);
        }
    }

    #[test]
    fn the_highest_match_wins_and_a_prerelease_must_be_named() {
        let versions = ["1.2.0", "v1.10.0", "2.0.0", "2.1.0-rc1", "latest"];
        for (constraint, chosen) in [
            ("", Some("2.0.0")),
            ("~> 1.2", Some("v1.10.0")),
            (">= 1, < 1.10", Some("1.2.0")),
            (">= 2.1.0-rc0", None),
            ("2.1.0-rc1", Some("2.1.0-rc1")),
            ("nonsense", None),
        ] {
            assert_eq!(parse("a/b/c").at(constraint).choose(versions), chosen, "{constraint}");
        }
    }
}

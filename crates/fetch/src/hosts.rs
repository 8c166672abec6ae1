//! The hosts that may be contacted.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

const PUBLIC: [&str; 8] = [
    "bitbucket.org",
    "codeload.github.com",
    "github.com",
    "gitlab.com",
    "objects.githubusercontent.com",
    "registry.opentofu.org",
    "registry.terraform.io",
    "release-assets.githubusercontent.com",
];

/// The protocols, hosts and ports to which connections may go.
#[derive(Clone, Debug, Default)]
pub struct AllowedHosts(BTreeSet<Origin>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub scheme: String,
    /// In lower case, with its port unless that is the protocol's own.
    pub host: String,
}

impl AllowedHosts {
    /// GitHub, GitLab, Bitbucket and the two public registries.
    pub fn public() -> Self {
        let mut hosts = Self::default();
        PUBLIC.iter().for_each(|host| _ = hosts.allow(host));
        hosts
    }

    /// Allows `HOST[:PORT]` over HTTPS and SSH, or `PROTOCOL://HOST[:PORT]` over that protocol.
    pub fn allow(&mut self, host: &str) -> Result<()> {
        let urls = match host.contains("://") {
            true => vec![host.to_owned()],
            false => vec![format!("https://{host}"), format!("ssh://{host}")],
        };
        urls.iter().try_for_each(|url| Origin::of(url).map(|origin| _ = self.0.insert(origin)))
    }

    pub(crate) fn check(&self, url: &str) -> Result<Origin> {
        let origin = Origin::of(url)?;
        let Origin { scheme, host } = &origin;
        let name = if matches!(&**scheme, "https" | "ssh") { host.clone() } else { format!("{scheme}://{host}") };
        ensure!(self.0.contains(&origin), "{name} is not allowed; if you trust it, pass `--allow-host {name}`");
        Ok(origin)
    }

    /// A registry's address names no protocol.
    pub(crate) fn scheme_for(&self, host: &str) -> &'static str {
        let allows = |scheme| self.check(&format!("{scheme}://{host}")).is_ok();
        if allows("http") { "http" } else { "https" }
    }
}

impl Origin {
    /// Refuses every URL in which git, ssh or curl might find another host than this does.
    pub fn of(url: &str) -> Result<Self> {
        let is_odd = |it: char| it.is_control() || it.is_whitespace() || "\\\"[]#".contains(it);
        ensure!(
            !url.contains(is_odd),
            "the address holds a space, a bracket or another character that must be escaped"
        );
        let (scheme, authority) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split('/').next().unwrap_or_default()),
            None => {
                let scp =
                    url.split_once(':').filter(|(host, path)| !host.contains('/') && !path.starts_with([':', '-']));
                ("ssh", scp.context("the address names no host")?.0)
            }
        };
        let own_port = match scheme {
            "https" => ":443",
            "ssh" => ":22",
            "http" => ":80",
            "git" => ":9418",
            _ => {
                bail!("only HTTPS and SSH are supported, and HTTP or git's own protocol for a host that is allowed so")
            }
        };
        let (user, host) = authority.split_once('@').unwrap_or(("", authority));
        let is_made_of = |text: &str, others: &str| {
            !text.starts_with('-') && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
        };
        let in_user = if scheme.starts_with("http") { "._-~%:+=!$&*" } else { "._-" };
        ensure!(
            is_made_of(user, in_user) && !host.is_empty() && is_made_of(host, "._-:"),
            "the address has no valid host"
        );
        Ok(Self { scheme: scheme.to_owned(), host: host.strip_suffix(own_port).unwrap_or(host).to_ascii_lowercase() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_named_is_allowed() {
        let mut hosts = AllowedHosts::default();
        ["good.example", "http://plain.example:8080"].iter().for_each(|host| hosts.allow(host).unwrap());
        for url in [
            "https://GOOD.example:443/r",
            "https://user:a%2Fb@good.example/r?x=@bad.example",
            "git@good.example:r.git",
            "ssh://git@good.example/r",
            "http://plain.example:8080/r",
        ] {
            assert!(hosts.check(url).is_ok(), "{url}");
        }
        for url in [
            "http://good.example/r",
            "git://good.example/r",
            "https://good.example:8443/r",
            "http://plain.example/r",
            "https://good.example.bad.example/r",
            "https://good.example@bad.example/r",
            "https://bad.example?@good.example/r",
            "https://bad.example#@good.example/r",
            "https://bad.example\\@good.example/r",
            "ssh://bad.example%2f@good.example/r",
            "ssh://good.example/r@[bad.example]/r",
            "-u@good.example:r",
            "good.example::helper",
            "file:///good.example",
            "../good.example:r",
            "https://good.example/\nurl = bad.example",
        ] {
            assert!(hosts.check(url).is_err(), "{url}");
        }
    }
}

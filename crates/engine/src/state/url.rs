//! URLs, split just enough to compare them and to leave their credentials out.

use super::text::{Text, is_hole};
use crate::value::Marks;

pub(super) struct Url<'a> {
    /// In lower case; empty if there is none.
    pub scheme: String,
    /// Without the password.
    pub user: &'a str,
    /// In lower case.
    pub host: String,
    pub port: &'a str,
    pub path: &'a str,
    pub query: &'a str,
    /// A password with a raw `/`, `?` or `#` may have ended the authority early, and so be part of what follows.
    may_hold_password: bool,
}

impl<'a> Url<'a> {
    pub fn parse(text: &'a str) -> Self {
        let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || is_hole(c));
        let (scheme, rest) = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (user_info, server) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, port) = server.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((server, ""));
        let before_fragment = rest.split('#').next().unwrap_or_default();
        let (path, query) = before_fragment.split_once('?').unwrap_or((before_fragment, ""));
        Self {
            scheme: scheme.to_ascii_lowercase(),
            user: user_info.split(':').next().unwrap_or_default(),
            host: host.to_ascii_lowercase(),
            port,
            path,
            query,
            may_hold_password: authority.contains(':') && rest.contains('@'),
        }
    }

    /// `text`, which was taken from this URL as `source` spells it.
    pub fn part(&self, source: &Text, text: &str) -> Text {
        let mut part = source.with(text);
        if self.may_hold_password {
            part.marks |= Marks::SECRET;
        }
        part
    }

    /// The host, and the port unless the scheme implies it.
    pub fn server(&self) -> String {
        match (self.scheme.as_str(), self.port) {
            (_, "") | ("http", "80") | ("https", "443") => self.host.clone(),
            (_, port) => format!("{}:{port}", self.host),
        }
    }
}

/// The server and path that an endpoint names, in one spelling.
pub(super) fn endpoint(text: &Text) -> Text {
    let url = Url::parse(text);
    url.part(text, &(url.server() + url.path.trim_end_matches('/')))
}

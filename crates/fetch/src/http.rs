//! GET requests through the user's `curl`. Redirects are followed here, so that each one is checked.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::hosts::Origin;
use crate::job::Job;

pub(crate) struct Response {
    /// Where the redirects ended.
    pub url: String,
    pub status: u16,
    pub body: PathBuf,
    headers: String,
}

/// The token of the host `token_for` goes along, and only while the request stays on that host.
pub(crate) fn get(job: &Job, url: &str, token_for: Option<&Origin>) -> Result<Response> {
    const MOST_REDIRECTS: usize = 8;
    let (mut url, body, headers) = (url.to_owned(), job.download("body"), job.download("headers"));
    for _ in 0..=MOST_REDIRECTS {
        let origin = job.settings.hosts.check(&url)?;
        ensure!(origin.scheme.starts_with("http"), "an HTTP request leads to another protocol");
        // On standard input, where no other user can read them.
        let mut config = format!("url = \"{url}\"\n");
        if let Some(token) = job.settings.tokens.of(&origin.host).filter(|_| token_for == Some(&origin)) {
            let is_plain = token.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
            ensure!(is_plain, "the token for {} holds a character that no token has", origin.host);
            config += &format!("header = \"Authorization: Bearer {token}\"\n");
        }
        fs::write(&body, "")?;
        let mut curl = Command::new("curl");
        curl.args(["--disable", "--silent", "--show-error", "--globoff", "--netrc-optional", "--config", "-"]);
        curl.args(["--user-agent", concat!("gruntle/", env!("CARGO_PKG_VERSION"))]);
        // It stops by itself if this process is killed.
        curl.args(["--max-time", &(job.time_left().as_secs() + 2).to_string()]);
        curl.args(["--write-out", "%{http_code} %{redirect_url}"]).arg("--output").arg(&body);
        let printed = job.run(curl.arg("--dump-header").arg(&headers), &config)?;
        match printed.split_once(' ') {
            Some((_, next)) => next.clone_into(&mut url),
            None => {
                let headers = String::from_utf8_lossy(&fs::read(headers)?).into_owned();
                return Ok(Response { url, status: printed.parse().context("curl gave no status")?, body, headers });
            }
        }
    }
    bail!("it is redirected more than {MOST_REDIRECTS} times")
}

impl Response {
    pub fn successful(self) -> Result<Self> {
        ensure!((200..300).contains(&self.status), "{} answers with HTTP {}", Origin::of(&self.url)?.host, self.status);
        Ok(self)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.headers.lines().filter_map(|line| line.split_once(':'));
        fields.rfind(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn json(&self) -> Result<serde_json::Value> {
        const LARGEST: u64 = 32 << 20;
        ensure!(self.body.metadata()?.len() <= LARGEST, "the registry's answer is too large");
        serde_json::from_slice(&fs::read(&self.body)?).context("the registry's answer is not JSON")
    }

    /// An address that this response gives, which may be relative to its own.
    pub fn resolve(&self, address: &str) -> String {
        let base = self.url.split('?').next().unwrap_or_default();
        let (scheme, rest) = base.split_once("://").unwrap_or_default();
        match address {
            _ if address.starts_with("//") => format!("{scheme}:{address}"),
            _ if address.starts_with('/') => format!("{scheme}://{}{address}", rest.split('/').next().unwrap_or(rest)),
            _ if address.starts_with("./") || address.starts_with("../") => {
                format!("{scheme}://{}/{address}", rest.rsplit_once('/').map_or(rest, |(folder, _)| folder))
            }
            _ => address.to_owned(),
        }
    }
}

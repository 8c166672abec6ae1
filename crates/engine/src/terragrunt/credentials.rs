//! Credentials in a rendered configuration, which nothing marks as sensitive.

use std::borrow::Cow;

use crate::value::{Marks, Piece, Value};

/// Whether a setting of this name holds a secret, in any backend.
fn is_secret_setting(name: &str) -> bool {
    matches!(
        name,
        "access_key"
            | "access_token"
            | "client_certificate"
            | "client_certificate_password"
            | "client_key"
            | "client_private_key_pem"
            | "client_secret"
            | "conn_str"
            | "credentials"
            | "encryption"
            | "encryption_key"
            | "exec"
            | "external_id"
            | "headers"
            | "http_auth"
            | "iam_web_identity_token"
            | "oidc_request_token"
            | "oidc_token"
            | "password"
            | "private_key"
            | "private_key_password"
            | "sas_token"
            | "secret_id"
            | "secret_key"
            | "security_token"
            | "session_token"
            | "sse_customer_key"
            | "token"
            | "web_identity_token"
    )
}

/// A rendered configuration with its backend credentials marked, wherever their text appears in it.
pub(crate) fn conceal_credentials(config: &Value) -> Value {
    let mut secrets = Vec::new();
    for name in ["remote_state", "iam_web_identity_token"] {
        config.get(name).into_iter().for_each(|value| collect(name, value, false, &mut secrets));
    }
    let generated =
        config.get("generate").into_iter().flat_map(Value::members).filter_map(|block| block.get("contents"));
    let arguments = config
        .get("terraform")
        .and_then(|terraform| terraform.get("extra_arguments"))
        .into_iter()
        .flat_map(Value::members);
    for text in generated.chain(arguments.filter_map(|block| block.get("arguments")).flat_map(Value::members)) {
        let known = known_text(text);
        if known.contains("backend") || known.contains("cloud {") {
            let assigned = known.lines().filter_map(|line| line.trim_start_matches("-backend-config=").split_once('='));
            let literal = |(name, value): (&str, &str)| is_secret_setting(name.trim()) || has_password(value);
            if assigned.into_iter().any(literal) {
                secrets.push(text.clone());
            }
        }
    }
    if secrets.is_empty() { config.clone() } else { conceal(config, &secrets) }
}

/// A string with a letter for each unknown part.
fn known_text(value: &Value) -> Cow<'_, str> {
    let pieces = value.as_unknown().map_or(&[][..], |unknown| unknown.pieces()).iter();
    let texts = pieces.map(|piece| if let Piece::Text(text) = piece { text.as_str() } else { "x" });
    value.as_text().map_or_else(|| texts.collect(), Cow::Borrowed)
}

fn has_password(url: &str) -> bool {
    if memchr::memchr(b'@', url.as_bytes()).is_none() {
        return false;
    }
    // The scheme may be left out, and a password may hold a raw `/`.
    let (has_scheme, rest) = url.split_once("://").map_or((false, url), |(_, rest)| (true, rest));
    let authority = rest.split('/').next().unwrap_or_default();
    (has_scheme && authority.contains('@')) || (authority.contains(':') && rest.contains('@'))
}

fn collect(name: &str, value: &Value, inside_secret: bool, secrets: &mut Vec<Value>) {
    let secret = inside_secret || is_secret_setting(name);
    match value.as_text() {
        Some("") => {}
        Some(text) if secret || has_password(text) || (name.ends_with("address") && text.contains('?')) => {
            secrets.push(value.clone())
        }
        _ if secret && value.is_unknown() => secrets.push(value.clone()),
        _ => {
            value.entries().for_each(|(name, member)| collect(name, member, secret, secrets));
            value.as_slice().into_iter().flatten().for_each(|item| collect(name, item, secret, secrets));
        }
    }
}

fn conceal(value: &Value, secrets: &[Value]) -> Value {
    /// A shorter secret is likely to turn up in unrelated text by chance.
    const SHORTEST_TO_SEARCH: usize = 8;
    let holds = |secret: &Value| match value.as_text().zip(secret.as_text()) {
        Some((text, secret)) if secret.len() >= SHORTEST_TO_SEARCH => text.contains(secret),
        _ => value.is_identical(secret),
    };
    if secrets.iter().any(holds) {
        value.clone().with_marks(Marks::SECRET)
    } else {
        value.map_members(|member| conceal(member, secrets))
    }
}

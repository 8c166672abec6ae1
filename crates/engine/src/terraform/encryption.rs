//! OpenTofu's `encryption` block: what it refuses, and which states it can read.

use super::spelling::spell_reference;
use super::{Evaluation, Module};
use crate::diagnostic::{Anchor, Fault, Severity, Span, codes, fault};
use crate::hashing::HashSet;
use crate::syntax::{Block, Body, ExprKind};
use crate::value::{Str, Value};

/// What a state is written with, as far as that is written out.
#[derive(Clone, Debug, PartialEq)]
enum Key {
    Unencrypted,
    Provided {
        /// The name under which the state keeps what the key provider needs to read it.
        metadata: Str,
        passphrase: Option<Str>,
    },
    /// `TF_ENCRYPTION` or an expression decides it.
    Unknown,
}

impl Key {
    fn may_read(&self, written: &Self) -> bool {
        match (self, written) {
            (Self::Provided { metadata, passphrase }, Self::Provided { metadata: old, passphrase: old_phrase }) => {
                metadata == old && passphrase.as_ref().zip(old_phrase.as_ref()).is_none_or(|(new, old)| new == old)
            }
            _ => self == written || *self == Self::Unknown || *written == Self::Unknown,
        }
    }
}

/// How a root module encrypts its state.
#[derive(Debug, Default)]
pub(crate) struct Encryption {
    /// That of the method, and then those of its fallbacks. There are none without a `state` block.
    keys: Vec<Key>,
    span: Option<Span>,
    pub faults: Vec<Fault>,
}

impl Evaluation {
    /// None if the files do not show it whole.
    pub fn encryption(&self) -> Option<Encryption> {
        let (_, root) = self.modules.first().filter(|(prefix, root)| prefix.is_empty() && root.is_complete())?;
        match root.encryption_blocks()[..] {
            [] => Some(Encryption::default()),
            [(anchor, block)] => Some(Encryption::read(anchor, block)),
            _ => None,
        }
    }
}

impl Module {
    fn encryption_blocks(&self) -> Vec<(Anchor, &Block)> {
        let settings = self.files().flat_map(|file| &file.settings).filter(|(kind, _)| kind == "terraform");
        let blocks = settings.flat_map(|(_, arguments)| &arguments.blocks);
        blocks.filter(|(_, block)| block.kind == "encryption").map(|(anchor, block)| (*anchor, &**block)).collect()
    }
}

fn literal<'a>(body: &'a Body, name: &str) -> Option<&'a Str> {
    body.attribute(name)?.value.as_literal_str()
}

/// The block of `all` that the argument `name` of `body` refers to.
fn referred<'a>(all: &'a Body, body: &Body, name: &str) -> Option<&'a Block> {
    let reference = spell_reference(&body.attribute(name)?.value)?;
    all.blocks.iter().find(|block| reference == address(block))
}

fn address(block: &Block) -> String {
    std::iter::once(&block.kind).chain(&block.labels).map(Str::as_str).collect::<Vec<_>>().join(".")
}

/// The keys of a `state` or `plan` block and of its fallbacks.
fn keys(all: &Body, target: &Block) -> Vec<Key> {
    let key = |block: &Block| {
        let method = referred(all, &block.body, "method")?;
        if method.labels.first()? == "unencrypted" {
            return Some(Key::Unencrypted);
        }
        let provider = referred(all, &method.body, "keys")?;
        let metadata = match provider.body.attribute("encrypted_metadata_alias") {
            Some(alias) => alias.value.as_literal_str()?.clone(),
            None => address(provider).into(),
        };
        Some(Key::Provided { metadata, passphrase: literal(&provider.body, "passphrase").cloned() })
    };
    let chain = std::iter::successors(Some(target), |block| block.body.blocks_of("fallback").next());
    chain.map(|block| key(block).unwrap_or(Key::Unknown)).collect()
}

impl Encryption {
    const SHORTEST_PASSPHRASE: usize = 16;

    pub fn is_declared(&self) -> bool {
        self.span.is_some()
    }

    /// This with the block that Terragrunt generates from the `encryption` of `remote_state`. None if there are two.
    pub fn with_generated(self, settings: &Value) -> Option<Self> {
        let provider = settings.get("key_provider")?.as_text().filter(|_| self.span.is_none())?;
        let passphrase = settings.get("passphrase").and_then(Value::as_str).cloned();
        let key = Key::Provided { metadata: format!("key_provider.{provider}.default").into(), passphrase };
        Some(Self { keys: vec![key], span: settings.site(), faults: Vec::new() })
    }

    fn read(anchor: Anchor, block: &Block) -> Self {
        let (all, mut faults) = (&block.body, Vec::new());
        let mut refuse = |block: &Block, message: String| {
            faults.push(fault!(codes::INVALID_ENCRYPTION, "{message}").at(anchor.span(block.range)));
        };
        let mut seen = HashSet::default();
        for twin in all.blocks.iter().filter(|block| !seen.insert(address(block))) {
            refuse(twin, format!("`{}` is declared twice", address(twin)));
        }
        for target in all.blocks.iter().filter(|block| matches!(block.kind.as_str(), "state" | "plan")) {
            let enforced = target.body.attribute("enforced").map(|attribute| &attribute.value.kind);
            let is_enforced = matches!(enforced, Some(ExprKind::Literal(flag)) if flag.as_bool() == Some(true));
            let keys = keys(all, target);
            if let Some(second) = target.body.blocks_of("fallback").nth(1) {
                refuse(second, "a second `fallback` must be inside the first".to_owned());
            }
            if is_enforced && keys.contains(&Key::Unencrypted) {
                refuse(target, format!("`{}` is `enforced`, so it cannot use the unencrypted method", target.kind));
            }
            if matches!(&keys[0], Key::Provided { passphrase: Some(text), .. } if text.len() < Self::SHORTEST_PASSPHRASE)
            {
                refuse(target, format!("the passphrase needs at least {} characters", Self::SHORTEST_PASSPHRASE));
            }
        }
        let state = all.blocks_of("state").next();
        let span = anchor.span(state.unwrap_or(block).range);
        Self { keys: state.map(|state| keys(all, state)).unwrap_or_default(), span, faults }
    }

    /// The finding, if this cannot read the state that `old` wrote.
    pub fn lockout(&self, old: &Self) -> Option<Fault> {
        let written = old.keys.first().unwrap_or(&Key::Unencrypted);
        let readers = if self.keys.is_empty() { &[Key::Unencrypted][..] } else { &self.keys };
        if readers.iter().any(|key| key.may_read(written)) {
            return None;
        }
        let (state, help) = match written {
            Key::Provided { metadata, .. } => (
                format!("is encrypted by `{metadata}`"),
                "keep the old key provider and method as a `fallback` for one apply, or keep its name with \
                 `encrypted_metadata_alias`",
            ),
            _ => ("is not encrypted".to_owned(), "add a `fallback` with the unencrypted method for one apply"),
        };
        let fault = fault!(codes::STATE_LOCKED_OUT, "the state {state}, and the new settings cannot read it");
        // The settings may have moved into `TF_ENCRYPTION`.
        let severity = if self.keys.is_empty() { Severity::Warning } else { Severity::Error };
        Some(fault.with_severity(severity).help(help.to_owned()).at(self.span))
    }
}

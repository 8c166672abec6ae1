//! Facts that travel with a value into everything computed from it.

use std::ops::{BitOr, BitOrAssign};

use super::Value;
use crate::diagnostic::Fault;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// The language's own mark, which `issensitive` sees and `nonsensitive` removes.
    pub const SENSITIVE: Self = Self(1);
    /// Masked like a sensitive value, though the language does not see it as one: a credential, a decrypted file.
    pub const SECRET: Self = Self(2);
    /// Came from an environment variable.
    pub const ENVIRONMENT: Self = Self(4);
    /// Came from `mock_outputs`.
    pub const MOCK: Self = Self(8);
    /// Came from a file that git ignores.
    pub const IGNORED_FILE: Self = Self(16);
    /// Came from an ephemeral variable, so `ephemeralasnull` drops it.
    pub const EPHEMERAL: Self = Self(64);
    /// Has the text of a secret that stands elsewhere, or is made from such a value. One version of a unit may have it
    /// where the other does not, so it hides no key of an address.
    pub const COPY_OF_SECRET: Self = Self(128);
    /// The marks of values that are not from the repository, and so must not be posted.
    pub const FOREIGN: Self = Self(Self::ENVIRONMENT.0 | Self::IGNORED_FILE.0);
    /// The marks of values that no message may quote.
    pub const CONFIDENTIAL: Self = Self(Self::SENSITIVE.0 | Self::SECRET.0 | Self::COPY_OF_SECRET.0);
    pub const ALL: Self = Self(u8::MAX);
    /// No mark, and never passed on. It says of a merged map that its foreign members are marked themselves, so that
    /// the others can be shown.
    const BY_MEMBER: Self = Self(32);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any of `marks` is set.
    pub fn has(self, marks: Self) -> bool {
        self.0 & marks.0 != 0
    }

    pub fn without(self, marks: Self) -> Self {
        Self(self.0 & !marks.0)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn only(self, marks: Self) -> Self {
        Self(self.0 & marks.0)
    }

    /// These marks where the language does not pass sensitivity on: the value is still masked.
    pub fn unseen(self) -> Self {
        if self.has(Self::SENSITIVE) { self.without(Self::SENSITIVE) | Self::SECRET } else { self }
    }

    /// Makes a fault safe that may quote values with these marks.
    pub fn guard(self, mut fault: Fault) -> Fault {
        fault.quotes_environment |= self.has(Self::FOREIGN);
        if self.has(Self::CONFIDENTIAL) { fault.censored("a value is sensitive") } else { fault }
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Value {
    /// The marks of this value itself.
    pub(crate) fn marks(&self) -> Marks {
        Marks(self.marks_and_file as u8).without(Marks::BY_MEMBER)
    }

    pub(super) fn is_marked_by_member(&self) -> bool {
        Marks(self.marks_and_file as u8).has(Marks::BY_MEMBER)
    }

    /// The marks that a member takes along when it is picked by name.
    #[inline]
    pub(crate) fn marks_for_members(&self) -> Marks {
        self.marks().without(if self.is_marked_by_member() { Marks::FOREIGN } else { Marks::NONE })
    }

    /// This map with its foreign marks on each member too, ready to be merged.
    pub(crate) fn with_foreign_members(&self) -> Self {
        let foreign = self.marks_for_members().only(Marks::FOREIGN);
        if foreign.is_empty() { self.clone() } else { self.map_members(|member| member.clone().with_marks(foreign)) }
    }

    /// This map as the merge of `parts`, whose foreign members are marked. Its keys may be foreign too.
    pub(crate) fn merged_from<'a>(self, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let foreign = parts.into_iter().fold(Marks::NONE, |marks, part| marks | part.marks()).only(Marks::FOREIGN);
        let flag = if foreign.is_empty() || self.as_map().is_none() { Marks::NONE } else { Marks::BY_MEMBER };
        self.with_marks(foreign).with_marks(flag)
    }

    /// This map in place of `original`, which has the same members in another form.
    pub(crate) fn rebuilt_from(self, original: &Self) -> Self {
        let flag = if original.is_marked_by_member() { Marks::BY_MEMBER } else { Marks::NONE };
        self.standing_for(original).with_marks(flag)
    }

    /// The marks of this value and of everything in it.
    #[inline]
    pub(crate) fn deep_marks(&self) -> Marks {
        self.marks() | self.inside().map_or(Marks::NONE, |summary| summary.marks)
    }

    /// Adds marks.
    pub(crate) fn with_marks(mut self, marks: Marks) -> Self {
        if marks.has(Marks::FOREIGN) {
            self.marks_and_file &= !u32::from(Marks::BY_MEMBER.0);
        }
        self.marks_and_file |= u32::from(marks.0);
        self
    }

    /// Removes marks from this value itself.
    pub(crate) fn without_marks(mut self, marks: Marks) -> Self {
        self.marks_and_file &= !u32::from(marks.0);
        self
    }

    /// This value itself with its marks [`Marks::unseen`].
    pub(crate) fn unseen(self) -> Self {
        if self.marks().has(Marks::SENSITIVE) {
            self.without_marks(Marks::SENSITIVE).with_marks(Marks::SECRET)
        } else {
            self
        }
    }

    /// This value under a name. One that is not from the repository is a secret if its name says so.
    #[inline]
    pub(crate) fn named(self, name: &str) -> Self {
        if self.deep_marks().has(Marks::FOREIGN) && is_secret_name(name) { self.foreign_parts_secret() } else { self }
    }

    fn foreign_parts_secret(&self) -> Self {
        match self.marks().has(Marks::FOREIGN) {
            true => self.clone().with_marks(Marks::SECRET),
            false if self.deep_marks().has(Marks::FOREIGN) => self.map_members(Self::foreign_parts_secret),
            false => self.clone(),
        }
    }

    /// A document that was decoded from text, with each member that is named like a secret marked as one.
    pub(crate) fn with_secret_keys_marked(&self) -> Self {
        let mut keys = self.entries().map(|(key, _)| key);
        self.map_members(|member| match keys.next().is_some_and(is_secret_name) {
            true => member.clone().with_marks(Marks::SECRET),
            false => member.with_secret_keys_marked(),
        })
    }

    /// Whether something is known of a part that must be masked, so that a fingerprint could give it away.
    #[inline]
    pub(crate) fn holds_known_secret(&self) -> bool {
        self.deep_marks().has(Marks::CONFIDENTIAL) && self.finds_known_secret()
    }

    fn finds_known_secret(&self) -> bool {
        match self.marks().has(Marks::CONFIDENTIAL) {
            true => self.is_partly_known(),
            false => self.members().any(Self::holds_known_secret),
        }
    }

    fn is_partly_known(&self) -> bool {
        match self.as_unknown() {
            Some(unknown) => !unknown.pieces().is_empty(),
            None if self.member_count().is_some() => self.members().any(Self::is_partly_known),
            None => !self.is_null() && self.as_text() != Some(""),
        }
    }

    /// Removes all marks at every depth.
    pub(crate) fn unmarked(&self) -> Self {
        let inside = !self.summary().marks.is_empty();
        (if inside { self.map_members(Value::unmarked) } else { self.clone() }).without_marks(Marks::ALL)
    }
}

/// Whether a variable or key of this name is likely to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const PARTS: [&str; 18] = [
        "deploykey",
        "encryptionkey",
        "pgpass",
        "signingkey",
        "sshkey",
        "accesskey",
        "apikey",
        "authorization",
        "connectionstring",
        "connstr",
        "credential",
        "passphrase",
        "passwd",
        "password",
        "privatekey",
        "secret",
        "token",
        "webhook",
    ];
    const LAST_WORDS: [&str; 10] = ["auth", "creds", "dsn", "key", "pass", "pat", "pin", "pw", "pwd", "salt"];
    // These say where a secret is kept, or name something else that is called a key.
    const PLAIN_LAST_WORDS: [&str; 9] = ["arn", "dir", "enabled", "file", "length", "name", "path", "ttl", "version"];
    const PLAIN_KEYS: [&str; 6] = ["hashkey", "partitionkey", "publickey", "rangekey", "statekey", "tagkey"];

    let is_boundary = |pair: &[u8]| {
        !pair[0].is_ascii_alphanumeric() || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    let start = name.as_bytes().windows(2).rposition(is_boundary).map_or(0, |before| before + 1);
    let last = name.get(start..).unwrap_or_default().to_ascii_lowercase();
    let joined: String = name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect();
    // `PWD` is the shell's folder, and a bare `key` is most often that of a state or a map.
    let is_plain = PLAIN_LAST_WORDS.contains(&last.as_str())
        || matches!(name, "PWD" | "key")
        || PLAIN_KEYS.iter().any(|key| joined.ends_with(key));
    let has_word = || {
        name.split(['_', '-']).any(|word| ["creds", "pass", "pw", "pwd"].iter().any(|it| word.eq_ignore_ascii_case(it)))
    };
    !is_plain && (has_word() || LAST_WORDS.contains(&last.as_str()) || PARTS.iter().any(|part| joined.contains(part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_names_of_secrets() {
        for name in [
            "DEPLOY_TOKEN",
            "TF_VAR_webhook_secret",
            "dbPassword",
            "DB_PASS",
            "apiKey",
            "STRIPE_KEY",
            "pin",
            "DB_PASS_PROD",
            "SSH_KEY_BASE64",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["REGION", "username", "PWD", "key", "secret_name", "ssh_public_key", "bypass", "TOKEN_FILE"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}

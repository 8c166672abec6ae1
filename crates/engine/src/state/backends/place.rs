//! What the rules of every backend come to: an object in a store.

use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;

/// What a part of an address says about its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::state) enum Role {
    /// Another name is another store: a bucket, a namespace.
    Name,
    /// Where the names hold, such as a region. It is shown unless `usual`, and empty leaves it to the server.
    Realm { usual: &'static str },
    /// How the store is reached. Two ways may lead to one store.
    Way,
    /// Who reaches it, which matters to a few servers. It is never shown and is no part of the id.
    Access,
}

/// A backend's answer.
pub(in crate::state) struct Place {
    pub object: Text,
    /// The argument that a user would change to get another object.
    pub selector: &'static str,
    /// What tells its store from others, each part with a label for people.
    pub store: Vec<(Role, &'static str, Text)>,
}

impl Place {
    pub(super) fn new(selector: &'static str, object: Text) -> Self {
        Self { object, selector, store: Vec::new() }
    }

    pub(super) fn with(mut self, role: Role, label: &'static str, text: impl Into<Option<Text>>) -> Self {
        self.store.extend(text.into().map(|text| (role, label, text)));
        self
    }
}

pub(super) const KEPT: &str =
    "the backend keeps it as written, while proxies and other clients may clean it and reach another object";
pub(super) const CLEANED: &str = "the backend cleans the name, so it may be that of another unit's state";

pub(super) fn refuse_outer_slash(settings: &Settings, name: &str, text: &Text) -> Result<()> {
    settings.refuse(text.starts_with('/') || text.ends_with('/'), name, text, "it starts or ends with `/`")
}

//! Where one unit's state is: an object in a store.

use super::backends::{Backend, Naming, Role, hide_query};
use super::settings::Route;
use super::text::rewrite;
use crate::diagnostic::Span;
use crate::value::{Digest, Fingerprinter, Marks, Masking, OriginKind, TextBuilder, Value};
use crate::vfs::path;
use crate::world::World;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub role: Role,
    /// It goes into the id of the state, and so is frozen.
    pub label: &'static str,
    pub value: Value,
}

impl Part {
    pub fn names_store(&self) -> bool {
        matches!(self.role, Role::Name | Role::Realm { .. })
    }
}

/// The argument that picks the object, and where it is or would be written.
#[derive(Clone, Debug)]
pub(super) struct Selector {
    pub name: &'static str,
    pub route: Route,
    pub site: Option<Span>,
    /// None where the backend's default applies.
    pub value: Option<Value>,
}

/// Only what a backend's rules put here can be printed, which keeps credentials out.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub(super) backend: &'static Backend,
    pub(super) object: Value,
    /// Stands for the scheme and the object, so that grouping all units after each edit reads no text.
    pub(super) object_key: u128,
    pub(super) store: Vec<Part>,
    pub(super) selector: Selector,
    pub(super) doubt: Option<Doubt>,
}

/// Why a real run may use another address than the one that the defaults give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// The module is written for several workspaces, and none is selected.
    Workspace,
    /// Files that could override the backend's arguments lie beside the module.
    Files,
}

impl Address {
    /// The object, then the parts of the store that are shown.
    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        let shown = self.store.iter().filter(|part| part.role != Role::Access);
        std::iter::once(&self.object).chain(shown.map(|part| &part.value))
    }

    pub(super) fn is_known(&self) -> bool {
        self.values().all(Value::is_wholly_known)
    }

    /// Whether the object is not known, for more than a default that nothing is seen to override.
    pub fn varies(&self) -> bool {
        self.object.origins().iter().any(|origin| origin.kind != OriginKind::Overridable)
    }

    /// Where the argument that picks the object is written.
    pub fn site(&self) -> Option<Span> {
        self.selector.site
    }

    pub(super) fn marks(&self) -> Marks {
        self.values().fold(Marks::NONE, |marks, value| marks | value.marks())
    }

    /// Equal for one physical object; none when part of the address is unknown.
    pub fn id(&self) -> Option<Digest> {
        self.is_known().then(|| self.digest(|part| part.role != Role::Access))
    }

    /// A digest of the object and of some parts of the store. Unknowns count as their symbols.
    pub(super) fn digest(&self, include: impl Fn(&Part) -> bool) -> Digest {
        let mut digest = Fingerprinter::new("gruntle state v1");
        digest.text(self.backend.scheme).value(&self.object);
        for part in self.store.iter().filter(|part| include(part)) {
            digest.text(part.label).value(&part.value);
        }
        digest.finish()
    }

    /// The name inside the store; none when part of it is unknown.
    pub fn object(&self, masking: Masking) -> Option<String> {
        let masked = self.object.masked(masking);
        let hide = self.backend.naming == Naming::Url && masking != Masking::Nothing;
        masked.as_text().map(|text| if hide { hide_query(text) } else { text.to_owned() })
    }

    /// The address for people, on one line, with each unknown part as `${origin}`.
    pub fn text(&self, world: &World, masking: Masking) -> String {
        let mut text = String::new();
        for piece in self.pieces(world) {
            let piece = piece.masked(masking);
            match piece.as_unknown() {
                Some(unknown) => text += &unknown.to_string(),
                None => text += piece.as_text().unwrap_or_default(),
            }
        }
        text.replace(char::is_control, "\u{fffd}")
    }

    /// The absolute path of a state that is kept in a file, if that is known and may be shown.
    pub fn file(&self) -> Option<&str> {
        self.object.as_text().filter(|_| self.backend.naming == Naming::File && self.object.marks().is_empty())
    }

    /// The same text as one string value, unmasked and with its marks.
    pub fn to_value(&self, world: &World) -> Value {
        let mut text = TextBuilder::default();
        self.pieces(world).iter().for_each(|piece| _ = text.push(piece));
        text.finish()
    }

    fn pieces(&self, world: &World) -> Vec<Value> {
        match self.backend.naming {
            Naming::File => return vec![shorten(world, &self.object)],
            Naming::Url => return vec![rewrite(&self.object, hide_query)],
            Naming::Key | Naming::Prefix | Naming::Label => {}
        }
        let mut pieces = vec![self.backend.scheme.into()];
        for part in self.store.iter().filter(|part| part.role == Role::Name) {
            pieces.extend([part.value.clone(), "/".into()]);
        }
        pieces.push(self.object.clone());
        let mut separator = " (";
        for part in &self.store {
            let value = match part.role {
                Role::Realm { usual } if part.value.as_text() != Some(usual) => part.value.clone(),
                Role::Way => shorten(world, &part.value),
                _ => continue,
            };
            pieces.extend([separator.into(), part.label.into(), " ".into(), value]);
            separator = ", ";
        }
        pieces.extend((separator == ", ").then(|| ")".into()));
        pieces
    }
}

/// A path inside the checkout as answers show it. Any other text stays as it is.
fn shorten(world: &World, value: &Value) -> Value {
    rewrite(value, |text| if path::is_within(text, world.top()) { world.display(text) } else { text.to_owned() })
}

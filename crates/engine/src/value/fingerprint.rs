//! BLAKE3 over a canonical encoding: every item has a type tag, and every text or sequence its length first.
//!
//! Users store these digests, so the encoding is frozen. A change needs a new version in the domain.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use foldhash::fast::FixedState;

use super::{Data, MapKind, SeqKind, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub [u8; 32]);

/// Lower-case hex.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Builds a digest. The encoding is gathered first, since BLAKE3 is much faster on one long input.
pub(crate) struct Fingerprinter {
    encoded: Vec<u8>,
}

impl Fingerprinter {
    /// `domain` says what is hashed and in which version, as in `gruntle state v1`.
    pub fn new(domain: &str) -> Self {
        let mut fingerprinter = Self { encoded: Vec::with_capacity(256) };
        fingerprinter.text(domain);
        fingerprinter
    }

    pub fn finish(&self) -> Digest {
        Digest(*blake3::hash(&self.encoded).as_bytes())
    }

    /// As [`Self::finish`], for an encoding that is likely to recur. Every unit that runs a module makes the same
    /// unknowns, and finding a short encoding is several times quicker than hashing it.
    pub(super) fn finish_recurring(self) -> Digest {
        const LONGEST_KEPT: usize = 512;
        const MOST_KEPT: usize = 2048;
        thread_local! {
            static DIGESTS: RefCell<HashMap<Vec<u8>, Digest, FixedState>> = RefCell::default();
        }
        if self.encoded.len() > LONGEST_KEPT {
            return self.finish();
        }
        DIGESTS.with_borrow_mut(|digests| {
            if digests.len() >= MOST_KEPT {
                digests.clear();
            }
            *digests.entry(self.encoded).or_insert_with_key(|encoded| Digest(*blake3::hash(encoded).as_bytes()))
        })
    }

    /// A digest that cannot be checked against guesses without `key`.
    pub fn finish_keyed(&self, key: &Digest) -> Digest {
        Digest(*blake3::keyed_hash(&key.0, &self.encoded).as_bytes())
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.encoded.extend_from_slice(&(count as u64).to_le_bytes());
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).encoded.extend_from_slice(bytes);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub fn digest(&mut self, digest: &Digest) -> &mut Self {
        self.encoded.extend_from_slice(&digest.0);
        self
    }

    fn tag(&mut self, tag: u8) -> &mut Self {
        self.encoded.push(tag);
        self
    }

    /// Identical values give one encoding. Marks and sites are left out.
    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value.data() {
            Data::Null(ty) => self.tag(b'0').ty(ty),
            Data::Unknown(unknown) => self.tag(b'?').ty(&unknown.ty).digest(&unknown.id),
            Data::Bool(value) => self.tag(b'b').tag(u8::from(*value)),
            Data::Number(number) => self.tag(b'n').text(&number.canonical()),
            Data::String(text) => self.tag(b's').text(text),
            Data::Seq(seq) => {
                match seq.kind() {
                    SeqKind::Tuple => self.tag(b't'),
                    SeqKind::List(element) => self.tag(b'l').ty(element),
                    SeqKind::Set(element) => self.tag(b'e').ty(element),
                };
                seq.items().iter().fold(self.count(seq.items().len()), Self::value)
            }
            Data::Map(map) => {
                match map.kind() {
                    MapKind::Object => self.tag(b'o'),
                    MapKind::Map(element) => self.tag(b'm').ty(element),
                };
                let entries = map.entries();
                entries.iter().fold(self.count(entries.len()), |this, (key, value)| this.text(key).value(value))
            }
        }
    }

    pub fn ty(&mut self, ty: &Type) -> &mut Self {
        match ty {
            Type::Any => self.tag(b'*'),
            Type::Bool => self.tag(b'B'),
            Type::Number => self.tag(b'N'),
            Type::String => self.tag(b'S'),
            Type::List(element) => self.tag(b'L').ty(element),
            Type::Set(element) => self.tag(b'E').ty(element),
            Type::Map(element) => self.tag(b'M').ty(element),
            Type::Tuple(elements) => elements.iter().fold(self.tag(b'T').count(elements.len()), Self::ty),
            Type::Object(attributes) => {
                let start = self.tag(b'O').count(attributes.len());
                attributes.iter().fold(start, |this, attribute| this.text(&attribute.name).ty(&attribute.ty))
            }
        }
    }
}

impl Value {
    pub(crate) fn fingerprint(&self) -> Digest {
        Fingerprinter::new("gruntle value v1").value(self).finish()
    }
}

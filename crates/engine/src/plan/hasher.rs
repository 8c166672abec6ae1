//! What a snapshot keeps of a value: enough to tell whether it changed, and nothing to read it from.

use std::fmt;

use super::compare::{Verdict, form, holes, normal_form};
use crate::terraform::{Family, is_pending};
use crate::value::{Digest, Fingerprinter, Str, Value};

/// Makes the digests of one snapshot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyedHasher {
    key: Option<Digest>,
}

impl KeyedHasher {
    /// 128 bits, which is plenty to tell two values apart and halves the file.
    const DIGITS: usize = 32;

    pub fn new(key: Option<&str>) -> Self {
        Self { key: key.map(|key| Fingerprinter::new("gruntle snapshot key v1").text(key).finish()) }
    }

    fn finish(&self, encoded: &Fingerprinter) -> Str {
        let digest = self.key.map_or_else(|| encoded.finish(), |key| encoded.finish_keyed(&key));
        digest.to_string()[..Self::DIGITS].into()
    }

    pub fn value(&self, value: &Value) -> Str {
        self.finish(Fingerprinter::new("gruntle snapshot v1").value(value))
    }

    fn part(&self, digest: Digest) -> Str {
        self.finish(Fingerprinter::new("gruntle snapshot part v1").digest(&digest))
    }

    /// Tells whether two hashers have the same key; none if this one has none.
    pub fn key_check(&self) -> Option<Str> {
        self.key.map(|_| self.value(&"key".into()))
    }

    pub fn argument(&self, family: Family, name: &str, value: &Value) -> ArgumentDigest {
        let normal_form = normal_form(family, name, value);
        ArgumentDigest {
            normal_form: self.value(&normal_form),
            form: form(family, name, value).map(|form| self.part(form)),
            holes: holes(&normal_form).map(|holes| self.part(holes)),
        }
    }
}

/// The digests of one argument of a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ArgumentDigest {
    normal_form: Str,
    form: Option<Str>,
    holes: Option<Str>,
}

impl ArgumentDigest {
    pub fn parse(text: &str) -> Option<Self> {
        let (text, holes) = text.split_once('?').map_or((text, None), |(text, holes)| (text, Some(holes)));
        let (normal_form, form) = text.split_once('~').map_or((text, None), |(text, form)| (text, Some(form)));
        let is_digest =
            |text: &str| text.len() == KeyedHasher::DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_valid = [Some(normal_form), form, holes].into_iter().flatten().all(is_digest);
        is_valid.then(|| Self {
            normal_form: normal_form.into(),
            form: form.map(Str::from),
            holes: holes.map(Str::from),
        })
    }

    /// Whether `value`, whose digest is `new`, differs in meaning from the value with this digest, and whether in form.
    pub(super) fn compare(&self, new: &Self, value: &Value) -> (Verdict, bool) {
        let verdict = match self.normal_form == new.normal_form {
            _ if is_pending(value) => Verdict::Yes,
            true => Verdict::No,
            false => Verdict::from(self.holes == new.holes).max(Verdict::Maybe),
        };
        (verdict, self.form != new.form)
    }
}

impl fmt::Display for ArgumentDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.normal_form)?;
        self.form.iter().try_for_each(|form| write!(f, "~{form}"))?;
        self.holes.iter().try_for_each(|holes| write!(f, "?{holes}"))
    }
}

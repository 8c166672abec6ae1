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
    /// The marks of values that no message may quote.
    pub const CONFIDENTIAL: Self = Self(Self::SENSITIVE.0 | Self::SECRET.0);
    pub const ALL: Self = Self(u8::MAX);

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

    /// These marks where the language does not pass sensitivity on: the value is still masked.
    pub fn unseen(self) -> Self {
        if self.has(Self::SENSITIVE) { self.without(Self::SENSITIVE) | Self::SECRET } else { self }
    }

    /// Makes a fault safe that may quote values with these marks.
    pub fn guard(self, mut fault: Fault) -> Fault {
        fault.quotes_environment |= self.has(Self::ENVIRONMENT);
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
        Marks(self.marks_and_file as u8)
    }

    /// The marks of this value and of everything in it.
    pub(crate) fn deep_marks(&self) -> Marks {
        self.marks() | self.summary().marks
    }

    /// Adds marks.
    pub(crate) fn with_marks(mut self, marks: Marks) -> Self {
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
        let marks = self.marks().unseen();
        self.without_marks(Marks::ALL).with_marks(marks)
    }

    /// Removes all marks at every depth.
    pub(crate) fn unmarked(&self) -> Self {
        let inside = !self.summary().marks.is_empty();
        (if inside { self.map_members(Value::unmarked) } else { self.clone() }).without_marks(Marks::ALL)
    }
}

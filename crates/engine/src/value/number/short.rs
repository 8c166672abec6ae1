//! Fractions as people and programs write them, such as `0.25`.
//!
//! Each stands for the 512-bit float nearest to it. It has so few digits that this float prints as those same digits,
//! and that two of them compare as their floats do. So only arithmetic needs the float.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigUint;

use super::{Float, LITERAL_PRECISION};

/// `digits / 10^places`, in which `places` is positive and the last digit is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub(super) struct Short {
    pub digits: i64,
    pub places: u32,
}

impl Short {
    /// Longer ones print as long runs of zeros, which the size of a value must count.
    const MOST_PLACES: u32 = 32;

    /// `digits × 10^power`, if that is a fraction and short enough.
    pub fn new(mut digits: i64, mut power: i64) -> Option<Self> {
        while digits != 0 && digits % 10 == 0 {
            (digits, power) = (digits / 10, power + 1);
        }
        let places = u32::try_from(-power).ok().filter(|places| (1..=Self::MOST_PLACES).contains(places))?;
        (digits != 0 && digits != i64::MIN).then_some(Self { digits, places })
    }

    pub fn float(self) -> Float {
        let (size, fives) = (BigUint::from(self.digits.unsigned_abs()), BigUint::from(5_u128.pow(self.places)));
        Float::ratio(self.digits < 0, &size, &fives, -i64::from(self.places), LITERAL_PRECISION)
    }

    /// The whole part, and the rest in units of the last place that any of them can have.
    fn split(self) -> (i128, i128) {
        let (digits, unit) = (i128::from(self.digits), 10_i128.pow(self.places));
        (digits / unit, digits % unit * 10_i128.pow(Self::MOST_PLACES - self.places))
    }

    /// Without its fraction.
    pub fn truncated(self) -> i64 {
        self.split().0 as i64
    }

    pub fn compare(self, other: Self) -> Ordering {
        self.split().cmp(&other.split())
    }

    pub fn compare_to_integer(self, other: i64) -> Ordering {
        self.split().cmp(&(other.into(), 0))
    }
}

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, unit) = (u128::from(self.digits.unsigned_abs()), 10_u128.pow(self.places));
        let (sign, places) = (if self.digits < 0 { "-" } else { "" }, self.places as usize);
        write!(f, "{sign}{}.{:0places$}", size / unit, size % unit)
    }
}

//! Finite binary floats of any precision, rounded to nearest with ties to even.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::float::FloatCore;
use num_traits::{ToPrimitive, Zero};

/// `mantissa × 2^exponent`, with an odd or zero mantissa of at most `precision` bits.
#[derive(Clone, Debug)]
pub(super) struct Float {
    pub negative: bool,
    pub mantissa: BigUint,
    pub exponent: i64,
    pub precision: u32,
}

impl Float {
    pub fn zero(negative: bool, precision: u32) -> Self {
        Self { negative, mantissa: BigUint::ZERO, exponent: 0, precision }
    }

    pub fn rounded(negative: bool, mut mantissa: BigUint, mut exponent: i64, precision: u32) -> Self {
        let Some(zeros) = mantissa.trailing_zeros() else { return Self::zero(negative, precision) };
        let excess = mantissa.bits().saturating_sub(precision.into());
        if excess > zeros {
            let past_half = zeros < excess - 1;
            let up = mantissa.bit(excess - 1) && (past_half || mantissa.bit(excess));
            mantissa = (mantissa >> excess) + u8::from(up);
            exponent += excess as i64;
        }
        let zeros = mantissa.trailing_zeros().unwrap_or(0);
        Self { negative, mantissa: mantissa >> zeros, exponent: exponent + zeros as i64, precision }
    }

    /// `numerator / denominator × 2^exponent`.
    pub fn ratio(negative: bool, numerator: &BigUint, denominator: &BigUint, exponent: i64, precision: u32) -> Self {
        // Two spare bits decide the rounding, and a third records that there was a remainder.
        let shift = (u64::from(precision) + 2 + denominator.bits()).saturating_sub(numerator.bits());
        let (quotient, remainder) = (numerator << shift).div_rem(denominator);
        let mantissa = (quotient << 1u8) + u8::from(!remainder.is_zero());
        Self::rounded(negative, mantissa, exponent - shift as i64 - 1, precision)
    }

    pub fn from_integer(value: BigInt, precision: u32) -> Self {
        let (sign, mantissa) = value.into_parts();
        Self::rounded(sign == Sign::Minus, mantissa, 0, precision)
    }

    pub fn from_f64(value: f64) -> Self {
        let (mantissa, exponent, sign) = value.integer_decode();
        Self::rounded(sign < 0, mantissa.into(), exponent.into(), f64::MANTISSA_DIGITS)
    }

    pub fn to_f64(&self) -> f64 {
        let near = Self::rounded(self.negative, self.mantissa.clone(), self.exponent, f64::MANTISSA_DIGITS);
        // In two halves, since the power alone may leave the range that the product is in.
        let exponent = near.exponent.clamp(-2000, 2000) as i32;
        let size = near.mantissa.to_f64().unwrap_or(0.0) * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        if self.negative { -size } else { size }
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// The position of the highest bit.
    pub fn magnitude(&self) -> i64 {
        self.mantissa.bits() as i64 + self.exponent
    }

    /// The signed value in units of `2^exponent`, less any fraction.
    fn in_units(&self, exponent: i64) -> BigInt {
        let shift = self.exponent - exponent;
        let size = if shift >= 0 { &self.mantissa << shift } else { &self.mantissa >> -shift };
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, size)
    }

    pub fn truncate(&self) -> BigInt {
        self.in_units(0)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.in_units(exponent).cmp(&other.in_units(exponent))
    }

    pub fn add(&self, other: &Self, precision: u32) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let (sign, mantissa) = (self.in_units(exponent) + other.in_units(exponent)).into_parts();
        Self::rounded(sign == Sign::Minus || (self.negative && other.negative), mantissa, exponent, precision)
    }

    pub fn multiply(&self, other: &Self, precision: u32) -> Self {
        let negative = self.negative != other.negative;
        Self::rounded(negative, &self.mantissa * &other.mantissa, self.exponent + other.exponent, precision)
    }

    /// `other` is not zero.
    pub fn divide(&self, other: &Self, precision: u32) -> Self {
        let negative = self.negative != other.negative;
        Self::ratio(negative, &self.mantissa, &other.mantissa, self.exponent - other.exponent, precision)
    }
}

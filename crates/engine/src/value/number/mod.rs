//! Numbers as the tools hold them: binary floats that each carry their own precision, 512 bits for a literal.
//!
//! Nearly every real number is a small integer or a short fraction, so those stay inline and skip the big arithmetic.

mod decimal;
mod float;
mod parse;
mod short;

use std::cmp::Ordering;
use std::sync::Arc;

use float::Float;
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use short::Short;

use crate::diagnostic::{Fault, Result, bail, codes};
use crate::limits::Limits;

const LITERAL_PRECISION: u32 = 512;
const COUNT_PRECISION: u32 = 64;

#[derive(Clone, Debug)]
pub(crate) struct Number(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// An integer whose bits all fit its precision. Never negative zero.
    Small {
        value: i64,
        precision: u32,
    },
    Short(Short),
    Big(Arc<Float>),
    Infinite {
        negative: bool,
    },
}

impl Number {
    /// An integer as if it were written in the source.
    pub fn literal(value: i64) -> Self {
        Self(Repr::Small { value, precision: LITERAL_PRECISION })
    }

    /// An integer as `length` or an index gives it, with 64 bits of precision.
    pub fn count(value: i64) -> Self {
        Self(Repr::Small { value, precision: COUNT_PRECISION })
    }

    pub fn infinity(negative: bool) -> Self {
        Self(Repr::Infinite { negative })
    }

    /// An integer with as much precision as it needs, and at least 64 bits.
    pub fn from_integer(value: BigInt) -> Self {
        let precision = u32::try_from(value.bits()).unwrap_or(u32::MAX).max(COUNT_PRECISION);
        Float::from_integer(value, precision).into()
    }

    /// None for NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        match value {
            _ if value.is_nan() => None,
            _ if value.is_infinite() => Some(Self::infinity(value < 0.0)),
            _ => Some(Float::from_f64(value).into()),
        }
    }

    fn small(value: i64, precision: u32) -> Option<Self> {
        (i64::BITS - value.unsigned_abs().leading_zeros() <= precision)
            .then_some(Self(Repr::Small { value, precision }))
    }

    /// None for an infinity.
    fn float(&self) -> Option<Float> {
        match &self.0 {
            Repr::Small { value, precision } => Some(Float::from_integer((*value).into(), *precision)),
            Repr::Short(short) => Some(short.float()),
            Repr::Big(float) => Some(Float::clone(float)),
            Repr::Infinite { .. } => None,
        }
    }

    /// The integer, if printing it as one is exact.
    pub fn as_small(&self) -> Option<i64> {
        if let Repr::Small { value, .. } = self.0 { Some(value) } else { None }
    }

    /// The integer, if this is a whole number.
    pub fn to_integer(&self) -> Option<BigInt> {
        self.is_integer().then(|| self.float()).flatten().map(|float| float.truncate())
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.as_small().or_else(|| self.to_integer()?.to_i64())
    }

    pub fn to_f64(&self) -> f64 {
        let infinity = if self.is_negative() { f64::NEG_INFINITY } else { f64::INFINITY };
        self.float().map_or(infinity, |float| float.to_f64())
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Infinite { .. })
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small { .. } => true,
            Repr::Big(float) => float.is_integer(),
            Repr::Short(_) | Repr::Infinite { .. } => false,
        }
    }

    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value == 0,
            Repr::Big(float) => float.mantissa.is_zero(),
            Repr::Short(_) | Repr::Infinite { .. } => false,
        }
    }

    /// Whether the sign is minus, as it is for `-0`.
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value < 0,
            Repr::Short(short) => short.digits < 0,
            Repr::Big(float) => float.negative,
            Repr::Infinite { negative } => *negative,
        }
    }

    /// Refuses a number that would take unbounded time to print.
    pub fn check_magnitude(&self, limits: &Limits) -> Result<()> {
        match &self.0 {
            Repr::Big(float) if float.magnitude().unsigned_abs() * 3 / 10 > u64::from(limits.number_digits) => {
                Err(too_many_digits(limits))
            }
            _ => Ok(()),
        }
    }

    /// How many bytes of text take as long to write as this number's digits take to find.
    pub(super) fn weight(&self) -> usize {
        match &self.0 {
            Repr::Small { .. } | Repr::Infinite { .. } => 0,
            Repr::Short(_) => 32,
            Repr::Big(float) => 2048 + 64 * float.magnitude().unsigned_abs().min(1 << 20) as usize,
        }
    }

    /// Whether this is a fraction that is small to hold and quick to print, yet slow to calculate with.
    pub fn is_short_fraction(&self) -> bool {
        matches!(self.0, Repr::Short(_))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small { value: a, .. }, Repr::Small { value: b, .. }) => return a.cmp(b),
            (Repr::Short(a), Repr::Short(b)) => return a.compare(*b),
            (Repr::Short(a), Repr::Small { value: b, .. }) => return a.compare_to_integer(*b),
            (Repr::Small { value: a, .. }, Repr::Short(b)) => return b.compare_to_integer(*a).reverse(),
            _ => {}
        }
        let side = |number: &Self| i8::from(number.is_infinite()) * if number.is_negative() { -1 } else { 1 };
        match (self.float(), other.float()) {
            (Some(a), Some(b)) => a.compare(&b),
            _ => side(self).cmp(&side(other)),
        }
    }

    /// Fractions are equal when they print alike, whatever their precision.
    pub fn equals(&self, other: &Self) -> bool {
        if self.is_integer() || other.is_integer() || (self.is_short_fraction() && other.is_short_fraction()) {
            return self.compare(other).is_eq();
        }
        self.to_string() == other.to_string()
    }

    /// Whether it is plain at a glance that both have one value and one precision.
    pub(super) fn is_held_as(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Small { value: a, precision: p }, Repr::Small { value: b, precision: q }) => (a, p) == (b, q),
            (Repr::Short(a), Repr::Short(b)) => a == b,
            (Repr::Big(a), Repr::Big(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Text that is the same exactly for equal numbers.
    pub fn canonical(&self) -> String {
        match self.as_small() {
            Some(small) => small.to_string(),
            None => self.to_integer().map_or_else(|| self.to_string(), |integer| integer.to_string()),
        }
    }

    pub fn negate(&self) -> Self {
        if let Repr::Small { value, precision } = self.0
            && let Some(value) = value.checked_neg().filter(|value| *value != 0)
        {
            return Self(Repr::Small { value, precision });
        }
        if let Repr::Short(short) = self.0 {
            return Self(Repr::Short(Short { digits: -short.digits, ..short }));
        }
        match self.float() {
            Some(float) => Float { negative: !float.negative, ..float }.into(),
            None => Self::infinity(!self.is_negative()),
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { self.negate() } else { self.clone() }
    }

    fn small_result(&self, other: &Self, operation: impl FnOnce(i64, i64) -> Option<i64>) -> Option<Self> {
        match (&self.0, &other.0) {
            (Repr::Small { value: a, precision: p }, Repr::Small { value: b, precision: q }) => {
                Self::small(operation(*a, *b)?, *p.max(q))
            }
            _ => None,
        }
    }

    pub fn add(&self, other: &Self) -> Result<Self> {
        if let Some(sum) = self.small_result(other, i64::checked_add) {
            return Ok(sum);
        }
        match (self.float(), other.float()) {
            (Some(a), Some(b)) => Ok(a.add(&b, a.precision.max(b.precision)).into()),
            (None, None) if self.is_negative() != other.is_negative() => {
                bail!(codes::INVALID_VALUE, "opposite infinities have no sum")
            }
            (None, _) => Ok(self.clone()),
            (_, None) => Ok(other.clone()),
        }
    }

    pub fn subtract(&self, other: &Self) -> Result<Self> {
        self.small_result(other, i64::checked_sub).map_or_else(|| self.add(&other.negate()), Ok)
    }

    pub fn multiply(&self, other: &Self) -> Result<Self> {
        let keeps_sign = |a: i64, b: i64| a.checked_mul(b).filter(|product| *product != 0 || (a >= 0 && b >= 0));
        if let Some(product) = self.small_result(other, keeps_sign) {
            return Ok(product);
        }
        match (self.float(), other.float()) {
            (Some(a), Some(b)) => {
                // A product is worked out at full precision and keeps as many bits as it uses.
                let mut product = a.multiply(&b, LITERAL_PRECISION);
                product.precision = a.precision.max(b.precision).max(product.mantissa.bits() as u32);
                Ok(product.into())
            }
            _ if self.is_zero() || other.is_zero() => bail!(codes::INVALID_VALUE, "zero times infinity is undefined"),
            _ => Ok(Self::infinity(self.is_negative() != other.is_negative())),
        }
    }

    pub fn divide(&self, other: &Self) -> Result<Self> {
        let exact = |a: i64, b: i64| (a != 0 && a.checked_rem(b)? == 0).then(|| a / b);
        if let Some(quotient) = self.small_result(other, exact) {
            return Ok(quotient);
        }
        let negative = self.is_negative() != other.is_negative();
        match (self.float(), other.float()) {
            _ if self.is_zero() && other.is_zero() => bail!(codes::INVALID_VALUE, "zero cannot be divided by zero"),
            (None, None) => bail!(codes::INVALID_VALUE, "infinity cannot be divided by infinity"),
            (Some(a), Some(b)) if !other.is_zero() => Ok(a.divide(&b, a.precision.max(b.precision)).into()),
            (Some(a), None) => Ok(Float::zero(negative, a.precision).into()),
            _ => Ok(Self::infinity(negative)),
        }
    }

    /// The remainder with the sign of `self`, worked out at the precision of `self`; none with an infinity.
    pub fn remainder(&self, other: &Self) -> Option<Self> {
        if let (Repr::Small { value, precision }, Some(divisor)) = (&self.0, other.as_small())
            && *precision >= COUNT_PRECISION
            && let Some(value) = value.checked_rem(divisor)
        {
            return Some(Self(Repr::Small { value, precision: *precision }));
        }
        let (a, b) = (self.float()?, other.float()?);
        if other.is_zero() {
            return Some(self.clone());
        }
        let times = Float::from_integer(a.divide(&b, a.precision.max(b.precision)).truncate(), a.precision);
        let whole = b.multiply(&times, a.precision);
        Some(a.add(&Float { negative: !whole.negative, ..whole }, a.precision).into())
    }

    pub fn floor(&self) -> Self {
        self.whole(-i8::from(self.is_negative()))
    }

    pub fn ceil(&self) -> Self {
        self.whole(i8::from(!self.is_negative()))
    }

    /// Truncates, and adds `step` if that dropped a fraction.
    fn whole(&self, step: i8) -> Self {
        if let Repr::Short(short) = self.0 {
            return Self::literal(short.truncated() + i64::from(step));
        }
        let Repr::Big(float) = &self.0 else { return self.clone() };
        Float::from_integer(float.truncate() + if float.is_integer() { 0 } else { step }, float.precision).into()
    }
}

impl From<Float> for Number {
    fn from(float: Float) -> Self {
        let negative_zero = float.negative && float.mantissa.is_zero();
        let fits = float.is_integer() && float.magnitude() < i64::from(i64::BITS) && !negative_zero;
        let small = fits.then(|| Self::small(float.truncate().to_i64()?, float.precision)).flatten();
        small.unwrap_or_else(|| Self(Repr::Big(Arc::new(float))))
    }
}

fn too_many_digits(limits: &Limits) -> Fault {
    Fault::limit("this number has too many digits", "number_digits", limits.number_digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text, &Limits::default()).unwrap().unwrap()
    }

    #[test]
    fn fractions_round_as_512_bit_floats() {
        assert_eq!(number("0.1").add(&number("0.2")).unwrap().to_string(), "0.3");
        assert_eq!(number("100").multiply(&number("0.04")).unwrap().floor().to_string(), "3");
        assert_eq!(number("50").multiply(&number("0.6")).unwrap().ceil().to_string(), "31");
        assert_eq!(number("1").divide(&number("3")).unwrap().to_string().len(), 157);
    }

    #[test]
    fn precision_belongs_to_each_value() {
        assert_eq!(Number::count(1).divide(&Number::count(3)).unwrap().to_string(), "0.33333333333333333334");
        let power = Number::from_f64(2f64.powi(64)).unwrap();
        assert_eq!(power.to_string(), "18446744073709550000");
        assert_eq!(power.add(&number("1")).unwrap().to_string(), "18446744073709551617");
    }

    #[test]
    fn keeps_signs() {
        assert_eq!(number("0").multiply(&number("-1")).unwrap().to_string(), "-0");
        assert_eq!(number("-7").remainder(&number("3")).unwrap().to_string(), "-1");
        assert_eq!(number("7.5").remainder(&number("2")).unwrap().to_string(), "1.5");
        assert_eq!(number("-1").divide(&number("0")).unwrap().to_string(), "-Inf");
    }

    #[test]
    fn a_short_fraction_behaves_as_its_float() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pair = || {
            let digits = random.i64(..) / 10_i64.pow(random.u32(..19)) / 10 * 10 + random.choice([5, 5, 1, 0]).unwrap();
            let text = format!("{digits}e-{}", random.u32(..36));
            (number(&text), Number::from(number(&text).float().unwrap()), text)
        };
        let mut short_ones = 0;
        for _ in 0..300 {
            let ((short, long, text), (other_short, other_long, _)) = (pair(), pair());
            short_ones += usize::from(short.is_short_fraction());
            // The zeros keep this spelling from the short form.
            assert!(number(&text.replace('e', ".00000000000000000000e")).compare(&long).is_eq(), "{text}");
            let forms = |it: &Number| {
                let rounded = [1, 3, 10, 18].map(|digits| [it.to_fixed(digits), it.to_general(Some(digits))]);
                let made = [it.floor(), it.ceil(), it.negate()].map(|it| it.canonical());
                (it.to_string(), it.to_general(None), it.to_scientific(2), it.to_fixed(170), rounded, made)
            };
            assert_eq!(forms(&short), forms(&long), "{text}");
            assert_eq!(short.compare(&other_short), long.compare(&other_long), "{text}");
            assert!(short.equals(&long), "{text}");
        }
        assert!(short_ones > 200);
        assert_eq!(size_of::<Number>(), 16);
    }

    #[test]
    fn refuses_huge_exponents_before_computing_them() {
        assert!(Number::parse("1e999999999", &Limits::default()).unwrap_err().is(&codes::LIMIT_EXCEEDED));
    }
}

//! Numbers to text.

use std::fmt;

use num_bigint::BigUint;
use num_traits::Zero;

use super::{Float, Number};

/// `0.DIGITS × 10^point`, without a sign. There are no zeros at either end of the digits, so zero has none.
#[derive(Clone, Debug)]
struct Decimal {
    digits: String,
    point: i64,
}

/// `2^exponent` as an integer and the decimal places to move its point by.
fn power_of_two(exponent: i64) -> (BigUint, i64) {
    match u32::try_from(-exponent) {
        Ok(places) => (BigUint::from(5u8).pow(places), -exponent),
        Err(_) => (BigUint::from(1u8) << exponent, 0),
    }
}

impl Decimal {
    fn new(scaled: &BigUint, places: i64) -> Self {
        let text = scaled.to_string();
        let point = if scaled.is_zero() { 0 } else { text.len() as i64 - places };
        Self { digits: text.trim_end_matches('0').to_owned(), point }
    }

    fn exact(float: &Float) -> Self {
        let (unit, places) = power_of_two(float.exponent);
        Self::new(&(&float.mantissa * unit), places)
    }

    /// The fewest digits that lie within half a unit in the last place of `float`.
    fn shortest(float: &Float) -> Self {
        if float.mantissa.is_zero() {
            return Self::exact(float);
        }
        let spare_bits = u64::from(float.precision) + 1 - float.mantissa.bits();
        let (tolerance, places) = power_of_two(float.exponent - spare_bits as i64);
        let value = (&float.mantissa << spare_bits) * &tolerance;
        // A tie reads back as the even neighbour, so only an even mantissa may use the edge of its interval.
        let close = |error: &BigUint| *error < tolerance || (spare_bits > 1 && *error == tolerance);
        let candidate = |dropped: u32| {
            let step = BigUint::from(10u8).pow(dropped);
            let below = &value % &step;
            let above = &step - &below;
            let down = &value - &below;
            let up = below > above || (below == above && (&down / &step).bit(0));
            close(if up { &above } else { &below }).then(|| if up { down + step } else { down })
        };
        // If some number of digits can be dropped, so can any smaller number.
        let (mut possible, mut impossible) = (0, (value.bits() / 3) as u32 + 2);
        while impossible - possible > 1 {
            let middle = possible.midpoint(impossible);
            *(if candidate(middle).is_some() { &mut possible } else { &mut impossible }) = middle;
        }
        Self::new(candidate(possible).as_ref().unwrap_or(&value), places)
    }

    /// Rounds half to even, keeping this many significant digits.
    fn rounded(mut self, keep: i64) -> Self {
        let Ok(keep) = usize::try_from(keep) else { return Self::new(&BigUint::ZERO, 0) };
        if keep >= self.digits.len() {
            return self;
        }
        let dropped = self.digits.split_off(keep);
        let kept = BigUint::parse_bytes(self.digits.as_bytes(), 10).unwrap_or_default();
        let up = dropped.as_str() > "5" || (dropped == "5" && kept.bit(0));
        Self::new(&(kept + u8::from(up)), keep as i64 - self.point)
    }

    fn digit(&self, position: i64) -> char {
        usize::try_from(position).ok().and_then(|at| self.digits.as_bytes().get(at)).map_or('0', |&digit| digit.into())
    }

    /// The digits at positions before `point`, or `0`, then this many places.
    fn layout(&self, point: i64, places: i64) -> String {
        let mut text: String = ((point - 1).min(0)..point).map(|at| self.digit(at)).collect();
        if places > 0 {
            text.push('.');
            text.extend((point..point + places).map(|at| self.digit(at)));
        }
        text
    }

    fn fixed(&self, places: Option<i64>) -> String {
        self.layout(self.point, places.unwrap_or(self.digits.len() as i64 - self.point))
    }

    fn scientific(&self, places: Option<i64>) -> String {
        let exponent = if self.digits.is_empty() { 0 } else { self.point - 1 };
        format!("{}e{exponent:+03}", self.layout(1, places.unwrap_or(self.digits.len() as i64 - 1)))
    }
}

impl Number {
    fn signed(&self, text: impl FnOnce(&Float) -> String) -> String {
        match self.float() {
            Some(float) if float.negative => format!("-{}", text(&float)),
            Some(float) => text(&float),
            None => (if self.is_negative() { "-Inf" } else { "+Inf" }).to_owned(),
        }
    }

    /// As `%.Nf` prints it.
    pub fn to_fixed(&self, places: u32) -> String {
        self.signed(|float| {
            let exact = Decimal::exact(float);
            let keep = exact.point + i64::from(places);
            exact.rounded(keep).fixed(Some(places.into()))
        })
    }

    /// As `%.Ne` prints it.
    pub fn to_scientific(&self, places: u32) -> String {
        self.signed(|float| Decimal::exact(float).rounded(i64::from(places) + 1).scientific(Some(places.into())))
    }

    /// As `%g` prints it, with this many significant digits or with the fewest that read back.
    pub fn to_general(&self, digits: Option<u32>) -> String {
        self.signed(|float| {
            let (decimal, widest) = match digits.map(|digits| i64::from(digits.max(1))) {
                Some(digits) => (Decimal::exact(float).rounded(digits), digits),
                None => (Decimal::shortest(float), 6),
            };
            if (-4..widest).contains(&(decimal.point - 1)) { decimal.fixed(None) } else { decimal.scientific(None) }
        })
    }
}

/// The shortest decimal that reads back as this number, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_small() {
            Some(small) => write!(f, "{small}"),
            None => f.write_str(&self.signed(|float| Decimal::shortest(float).fixed(None))),
        }
    }
}

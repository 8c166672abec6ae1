//! Numbers to text.

use std::fmt;

use num_bigint::BigUint;
use num_traits::Zero;

use super::{Float, Number, Repr, Short};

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

    fn of_short(short: Short) -> Self {
        let digits = short.digits.unsigned_abs().to_string();
        Self { point: digits.len() as i64 - i64::from(short.places), digits }
    }

    /// Digits that round as those of the float do, as long as far fewer are kept than its precision holds.
    fn near_short(short: Short, keep: i64) -> Self {
        let written = Self::of_short(short);
        if written.digits.len() as i64 != keep + 1 || !written.digits.ends_with('5') {
            return written;
        }
        // What is written is a tie, which the float is not unless it is exact.
        let (float, size) = (short.float(), BigUint::from(short.digits.unsigned_abs()));
        let scaled = float.mantissa * 10_u128.pow(short.places);
        let side = scaled.cmp(&(&size << float.exponent.unsigned_abs()));
        Self::new(&(size * 10_u8 + (side as i8 + 1) as u8 - 1_u8), i64::from(short.places) + 1)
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
    /// Lays out the digits of a finite number behind its sign.
    fn signed(&self, digits: Option<Decimal>, layout: impl FnOnce(Decimal) -> String) -> String {
        match digits.map(layout) {
            Some(text) if self.is_negative() => format!("-{text}"),
            Some(text) => text,
            None => (if self.is_negative() { "-Inf" } else { "+Inf" }).to_owned(),
        }
    }

    fn shortest(&self) -> Option<Decimal> {
        match self.0 {
            Repr::Short(short) => Some(Decimal::of_short(short)),
            _ => self.float().map(|float| Decimal::shortest(&float)),
        }
    }

    /// Rounded to as many significant digits as `keep` says, given the position of the point.
    fn rounded(&self, keep: impl Fn(i64) -> i64) -> Option<Decimal> {
        const WELL_WITHIN_PRECISION: i64 = 100;
        let short = if let Repr::Short(short) = self.0 { Some(short) } else { None };
        let digits = match short.map(|short| (short, keep(Decimal::of_short(short).point))) {
            Some((short, keep)) if keep <= WELL_WITHIN_PRECISION => Decimal::near_short(short, keep),
            _ => Decimal::exact(&self.float()?),
        };
        let keep = keep(digits.point);
        Some(digits.rounded(keep))
    }

    /// As `%.Nf` prints it.
    pub fn to_fixed(&self, places: u32) -> String {
        self.signed(self.rounded(|point| point + i64::from(places)), |digits| digits.fixed(Some(places.into())))
    }

    /// As `%.Ne` prints it.
    pub fn to_scientific(&self, places: u32) -> String {
        self.signed(self.rounded(|_| i64::from(places) + 1), |digits| digits.scientific(Some(places.into())))
    }

    /// As `%g` prints it, with this many significant digits or with the fewest that read back.
    pub fn to_general(&self, digits: Option<u32>) -> String {
        let (decimal, widest) = match digits.map(|digits| i64::from(digits.max(1))) {
            Some(digits) => (self.rounded(|_| digits), digits),
            None => (self.shortest(), 6),
        };
        self.signed(decimal, |decimal| {
            if (-4..widest).contains(&(decimal.point - 1)) { decimal.fixed(None) } else { decimal.scientific(None) }
        })
    }
}

/// The shortest decimal that reads back as this number, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Small { value, .. } => write!(f, "{value}"),
            Repr::Short(short) => write!(f, "{short}"),
            _ => f.write_str(&self.signed(self.shortest(), |digits| digits.fixed(None))),
        }
    }
}

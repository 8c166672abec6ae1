//! Text to numbers.

use num_bigint::BigUint;

use super::{Float, LITERAL_PRECISION, Number, Repr, Short, too_many_digits};
use crate::diagnostic::Result;
use crate::limits::Limits;

impl Number {
    /// Reads `12`, `+5`, `.5`, `5.`, `1e3`, `1p4` or `Inf`; none if `text` is not a number.
    pub fn parse(text: &str, limits: &Limits) -> Result<Option<Self>> {
        let negative = text.starts_with('-');
        if let Ok(small) = text.parse::<i64>()
            && (small != 0 || !negative)
        {
            return Ok(Some(Self::literal(small)));
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Ok(Some(Self::infinity(negative)));
        }
        let (digits, power) = unsigned.split_at(unsigned.find(['e', 'E', 'p', 'P']).unwrap_or(unsigned.len()));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        let exponent = power.get(1..).map_or(Ok(0), str::parse::<i64>);
        let (Ok(exponent), true) = (exponent, !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        else {
            return Ok(None);
        };
        if exponent.unsigned_abs().max(digits.len() as u64) > limits.number_digits.into() {
            return Err(too_many_digits(limits));
        }

        let (twos, tens) = if power.starts_with(['p', 'P']) { (exponent, 0) } else { (0, exponent) };
        let tens = tens - fraction.len() as i64;
        if let (0, Ok(size)) = (twos, digits.parse::<i64>())
            && let Some(short) = Short::new(if negative { -size } else { size }, tens)
        {
            return Ok(Some(Self(Repr::Short(short))));
        }
        let mantissa = BigUint::parse_bytes(digits.as_bytes(), 10).unwrap_or_default();
        let fives = BigUint::from(5u8).pow(tens.unsigned_abs() as u32);
        let float = if tens < 0 {
            Float::ratio(negative, &mantissa, &fives, twos + tens, LITERAL_PRECISION)
        } else {
            Float::rounded(negative, mantissa * fives, twos + tens, LITERAL_PRECISION)
        };
        Ok(Some(float.into()))
    }
}

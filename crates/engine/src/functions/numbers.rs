//! Functions on numbers.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::call::unsupported;
use super::signature::{Rest, function, reject, rejection};
use super::{Context, Dialect, Function};
use crate::diagnostic::{Fault, Result};
use crate::limits::cost;
use crate::value::{Number, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(abs(&Number) -> Number),
    function!(ceil(&Number) -> Number),
    function!(floor(&Number) -> Number),
    function!(log(&Number, &Number) -> Number),
    function!(max(Rest<&Number>) -> Number),
    function!(min(Rest<&Number>) -> Number),
    function!(parseint(cx, &Value, i64) -> Number),
    function!(pow(&Number, &Number) -> Number),
    function!(range(&Number, Option<&Number>, Option<&Number>) -> List),
    function!(signum(i64) -> Number),
    function!(sum(cx, &Value) -> Number),
];

/// The number without its sign.
fn abs(number: &Number) -> Number {
    number.abs()
}

/// The nearest whole number that is not less.
fn ceil(number: &Number) -> Number {
    number.ceil()
}

/// The nearest whole number that is not greater.
fn floor(number: &Number) -> Number {
    number.floor()
}

/// The greatest argument.
fn max(numbers: Rest<&Number>) -> Result<Number> {
    extreme(numbers.0, Ordering::Greater)
}

/// The least argument.
fn min(numbers: Rest<&Number>) -> Result<Number> {
    extreme(numbers.0, Ordering::Less)
}

fn extreme(numbers: &[Value], side: Ordering) -> Result<Number> {
    let numbers = numbers.iter().filter_map(Value::as_number);
    let best = numbers.reduce(|best, number| if number.compare(best) == side { number } else { best });
    best.cloned().ok_or_else(|| rejection!("at least one number is required"))
}

/// -1, 0 or 1.
fn signum(number: i64) -> Number {
    Number::count(number.signum())
}

/// The total of a list, set or tuple that is not empty.
fn sum(cx: &mut dyn Context, numbers: &Value) -> Result<Number> {
    let Some([first, rest @ ..]) = numbers.as_slice() else { reject!("a list of at least one number is required") };
    if cx.dialect() != Dialect::Tofu && first.as_number().is_none() {
        reject!("in Terragrunt the first member must be a number, not {}", first.describe());
    }
    cx.spend(cost::FRACTION * rest.iter().filter(|member| member.as_i64().is_none()).count() as u64)?;
    let number = |member: &Value| {
        let number = member.convert(&Type::Number, cx.limits())?;
        number.as_number().cloned().ok_or_else(|| rejection!("a member is null"))
    };
    rest.iter().try_fold(number(first)?, |total, member| total.add(&number(member)?))
}

/// Reads a whole number in a base from 2 to 62. Above 36, capitals follow the small letters.
fn parseint(cx: &mut dyn Context, text: &Value, base: i64) -> Result<Number> {
    let Some(text) = text.as_text() else { reject!("a string is required, not {}", text.describe()) };
    let Ok(base @ 2..=62) = u8::try_from(base) else { reject!("the base must be from 2 to 62") };
    let most = cx.limits().number_digits;
    if text.len() > most as usize {
        return Err(Fault::limit("this number has too many digits", "number_digits", most));
    }
    let digit = |byte: u8| match byte {
        b'0'..=b'9' => byte - b'0',
        b'A'..=b'Z' if base > 36 => byte - b'A' + 36,
        b'a'..=b'z' | b'A'..=b'Z' => byte.to_ascii_lowercase() - b'a' + 10,
        _ => u8::MAX,
    };
    let digits: Vec<u8> = text.strip_prefix(['-', '+']).unwrap_or(text).bytes().map(digit).collect();
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let integer = BigInt::from_radix_be(sign, &digits, base.into()).filter(|_| !digits.is_empty());
    integer.map(Number::from_integer).ok_or_else(|| rejection!("{text:?} is not a whole number in base {base}"))
}

/// `range(end)`, `range(start, end)` or `range(start, end, step)`, without the end itself.
fn range(first: &Number, second: Option<&Number>, step: Option<&Number>) -> Result<Value> {
    const MOST: usize = 1024;
    let zero = Number::count(0);
    let (start, end) = second.map_or((&zero, first), |end| (first, end));
    let unit = Number::count(if end.compare(start).is_lt() { -1 } else { 1 });
    let step = step.unwrap_or(&unit);
    let before_end = if step.compare(&zero).is_lt() { Ordering::Greater } else { Ordering::Less };
    if start.compare(end) == before_end.reverse() {
        reject!("the step leads away from the end");
    }
    let (mut numbers, mut number) = (Vec::new(), start.clone());
    while number.compare(end) == before_end {
        if numbers.len() == MOST {
            reject!("a range has at most {MOST} members");
        }
        let next = number.add(step)?;
        numbers.push(std::mem::replace(&mut number, next).into());
    }
    Ok(Value::list(Type::Number, numbers))
}

fn to_double(number: &Number) -> Result<f64> {
    let double = number.to_f64();
    if double.is_infinite() && !number.is_infinite() {
        reject!("the number does not fit in 64-bit floating point");
    }
    Ok(double)
}

fn from_double(double: f64) -> Result<Number> {
    Number::from_f64(double).ok_or_else(|| rejection!("the result is not a real number"))
}

/// The logarithm to a base, in 64-bit floating point.
fn log(number: &Number, base: &Number) -> Result<Number> {
    from_double(natural_log(to_double(number)?) / natural_log(to_double(base)?))
}

/// fdlibm's approximation, which the tools use. The platform's own may differ in the last bit.
fn natural_log(x: f64) -> f64 {
    const LN2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
    const ODD: [u64; 4] = [0x3fc2_f112_df3e_5244, 0x3fc7_4664_96cb_03de, 0x3fd2_4924_9422_9359, 0x3fe5_5555_5555_5593];
    const EVEN: [u64; 3] = [0x3fc3_9a09_d078_c69f, 0x3fcc_71c5_1d8e_78af, 0x3fd9_9999_9997_fa04];
    match x {
        0.0 => return f64::NEG_INFINITY,
        f64::INFINITY => return x,
        ..0.0 => return f64::NAN,
        _ => {}
    }
    let (mantissa, exponent) = split_double(x);
    let is_low = mantissa < std::f64::consts::FRAC_1_SQRT_2;
    let (f, k) = if is_low { (mantissa * 2.0 - 1.0, exponent - 1) } else { (mantissa - 1.0, exponent) };
    let (s, k, half_square) = (f / (2.0 + f), f64::from(k), 0.5 * f * f);
    let (s2, s4) = (s * s, (s * s) * (s * s));
    let series = |terms: &[u64]| terms.iter().fold(0.0, |sum, term| f64::from_bits(*term) + s4 * sum);
    let remainder = s2 * series(&ODD) + s4 * series(&EVEN);
    k * LN2_HIGH - ((half_square - (s * (half_square + remainder) + k * LN2_LOW)) - f)
}

/// A positive, finite `x` as a mantissa in `0.5..1` and a power of two.
fn split_double(x: f64) -> (f64, i32) {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let (x, shift) = if x.is_normal() { (x, 0) } else { (x * (1_u64 << 52) as f64, 52) };
    (f64::from_bits((x.to_bits() & !EXPONENT_BITS) | (1022 << 52)), (x.to_bits() >> 52) as i32 - 1022 - shift)
}

/// A power, in 64-bit floating point.
fn pow(base: &Number, exponent: &Number) -> Result<Number> {
    let (x, y) = (to_double(base)?, to_double(exponent)?);
    let is_exact_everywhere = x == 0.0 || x.abs() == 1.0 || x.is_infinite() || y.is_infinite();
    from_double(match y {
        _ if is_exact_everywhere || (x < 0.0 && y.fract() != 0.0) => x.powf(y),
        0.5 => x.sqrt(),
        -0.5 => 1.0 / x.sqrt(),
        _ if y.fract() != 0.0 => {
            return Err(unsupported("with a fractional exponent, whose last bit depends on the processor"));
        }
        _ => whole_power(x, y)?,
    })
}

/// By repeated squaring, since the order of the roundings decides the last bit.
fn whole_power(x: f64, y: f64) -> Result<f64> {
    let (mut power, mut square, mut remaining) = (1.0_f64, x, y.abs() as u64);
    while remaining > 0 {
        if remaining % 2 == 1 {
            power *= square;
        }
        square *= square;
        remaining /= 2;
    }
    let result = if y < 0.0 { 1.0 / power } else { power };
    if (power.is_normal() && result.is_normal()) || (power.is_infinite() && y > 0.0) {
        return Ok(result);
    }
    Err(unsupported("with a result at the edge of 64-bit floating point"))
}

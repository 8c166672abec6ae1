//! Functions on dates and times.

use super::signature::{function, reject, rejection};
use super::timestamp::{Spelling, Timestamp};
use super::{Function, NOT_IN_TEMPLATES};
use crate::diagnostic::Result;
use crate::value::Number;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(formatdate(&str, &str) -> String),
    function!(timeadd(&str, &str) -> String),
    function!(timecmp(&str, &str) -> Number).only(NOT_IN_TEMPLATES),
];

const MONTHS: &str = "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

fn parse(text: &str, spelling: Spelling) -> Result<Timestamp> {
    Timestamp::parse(text, spelling).ok_or_else(|| rejection!("{text:?} is not a time such as 2024-03-05T04:07:09Z"))
}

/// Writes a time as a pattern such as `YYYY-MM-DD` says. Letters that stand for themselves go in single quotes.
fn formatdate(pattern: &str, time: &str) -> Result<String> {
    let time = parse(time, Spelling::Rfc3339)?;
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' => quoted(rest, &mut out)?,
            _ if first.is_ascii_alphabetic() => {
                let run = &rest[..rest.len() - rest.trim_start_matches(first).len()];
                out.push_str(&field(run, &time).ok_or_else(|| rejection!("`{run}` stands for no part of a date"))?);
                run.len()
            }
            _ => {
                out.push(first);
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    Ok(out)
}

/// Copies the quoted text that `pattern` starts with, and gives its length there.
fn quoted(pattern: &str, out: &mut String) -> Result<usize> {
    if pattern.starts_with("''") {
        out.push('\'');
        return Ok(2);
    }
    let mut rest = pattern;
    while let Some(inside) = rest.strip_prefix('\'') {
        match inside.split_once('\'') {
            Some((part, after)) => {
                out.extend([part, if after.starts_with('\'') { "'" } else { "" }]);
                rest = after;
            }
            // The tools let a doubled quote close the pattern.
            None if inside.is_empty() && pattern.len() > 1 => rest = inside,
            None => reject!("a quote in the pattern is not closed"),
        }
    }
    Ok(pattern.len() - rest.len())
}

fn field(letters: &str, time: &Timestamp) -> Option<String> {
    let width = letters.len();
    let number = |value: i64| Some(format!("{value:0width$}"));
    let name = |names: &str, index: usize| {
        names.split(' ').nth(index).map(|name| if width == 3 { &name[..3] } else { name }.to_owned())
    };
    match letters {
        "YYYY" => number(time.year),
        "YY" => number(time.year % 100),
        "MMMM" | "MMM" => name(MONTHS, time.month as usize - 1),
        "MM" | "M" => number(time.month),
        "DD" | "D" => number(time.day),
        "EEEE" | "EEE" => name(WEEKDAYS, time.weekday()),
        "hh" | "h" => number(time.hour),
        "HH" | "H" => number((time.hour + 11) % 12 + 1),
        "AA" => name("AM PM", usize::from(time.hour >= 12)),
        "aa" => name("am pm", usize::from(time.hour >= 12)),
        "mm" | "m" => number(time.minute),
        "ss" | "s" => number(time.second),
        "Z" if time.offset == 0 => Some("Z".to_owned()),
        "ZZZ" if time.offset == 0 => Some("UTC".to_owned()),
        "ZZZZZ" | "Z" => Some(time.zone(":")),
        "ZZZZ" | "ZZZ" => Some(time.zone("")),
        _ => None,
    }
}

/// Adds a duration such as `1h30m`, keeping the zone.
fn timeadd(time: &str, duration: &str) -> Result<String> {
    let nanos = parse_duration(duration)
        .ok_or_else(|| rejection!("{duration:?} is not a duration such as 1h30m; the largest unit is the hour"));
    Ok(parse(time, Spelling::Rfc3339)?.plus(nanos?).to_string())
}

fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).filter(|rest| !rest.is_empty()).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_u64;
    loop {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: u64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
            return None;
        }
        let count = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
        let fraction = &fraction[..fraction.len().min(18)];
        let part = count(fraction)? as f64 * (unit as f64 / 10_u64.pow(fraction.len() as u32) as f64);
        total = total.checked_add(count(whole)?.checked_mul(unit)?)?.checked_add(part as u64)?;
        rest = after;
        if rest.is_empty() {
            return if text.starts_with('-') { 0_i64.checked_sub_unsigned(total) } else { total.try_into().ok() };
        }
    }
}

/// -1, 0 or 1 as the first time is before, at or after the second.
fn timecmp(first: &str, second: &str) -> Result<Number> {
    Ok(Number::count(parse(first, Spelling::Go)?.instant().cmp(&parse(second, Spelling::Go)?.instant()) as i64))
}

//! `format` and `formatlist`.

use std::borrow::Cow;

use num_traits::{Signed, Zero};

use super::call::check_size;
use super::signature::{Nullable, Rest, Text, function, reject, rejection};
use super::strings::{count_characters, split_characters};
use super::{Context, Function};
use crate::diagnostic::{Fault, Result};
use crate::limits::{Limits, cost};
use crate::value::{Data, Number, TextBuilder, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(format(cx, Text, Rest<Nullable>) -> String).unknown_arguments(),
    function!(formatlist(cx, Text, Rest<Nullable>) -> Strings).unknown_arguments(),
];

/// Fills in verbs such as `%s` and `%05d`. An unknown argument leaves a hole in the text.
fn format(cx: &mut dyn Context, template: Text, args: Rest<Nullable>) -> Result<Value> {
    fill(&template, args.0, cx)
}

/// Formats once for each position of the arguments that are lists, repeating the others.
fn formatlist(cx: &mut dyn Context, template: Text, args: Rest<Nullable>) -> Result<Value> {
    let may_be_list = |ty: Type| matches!(ty, Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_));
    let is_open = |arg: &Value| (arg.is_unknown() && may_be_list(arg.ty())) || arg.has_unknown_length();
    if args.0.iter().any(is_open) {
        return Ok(Value::derived("formatlist", Type::list(Type::String), std::iter::once(template.0).chain(args.0)));
    }
    let mut lengths = args.0.iter().filter_map(Value::as_slice).map(<[Value]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        reject!("all lists must have the same length");
    }
    let (mut lines, mut size) = (Vec::with_capacity(length), 0);
    for index in 0..length {
        let row: Vec<Value> =
            args.0.iter().map(|arg| arg.as_slice().map_or(arg, |items| &items[index]).clone()).collect();
        let line = fill(&template, &row, cx)?;
        size += line.size();
        check_size(size, cx.limits())?;
        lines.push(line);
    }
    Ok(Value::list(Type::String, lines))
}

fn fill(template: &Value, args: &[Value], cx: &mut dyn Context) -> Result<Value> {
    let Some(mut rest) = template.as_text() else {
        // A hole in the format itself could hold any verbs.
        return Ok(Value::derived("format", Type::String, std::iter::once(template).chain(args)));
    };
    let mut out = TextBuilder::with_capacity(rest.len() + 16 * args.len());
    let (mut next, mut used) = (0, 0);
    while let Some(percent) = memchr::memchr(b'%', rest.as_bytes()) {
        out.push_str(&rest[..percent]);
        let source = &rest[percent..];
        if let Some(after) = source.strip_prefix("%%") {
            out.push_str("%");
            rest = after;
            continue;
        }
        rest = &source[1..];
        let (limits, written) = (cx.limits(), out.size());
        let verb = Verb::parse(&mut rest, limits)?;
        let source = &source[..source.len() - rest.len()];
        next = verb.position.unwrap_or(next + 1);
        used = used.max(next);
        let Some(arg) = args.get(next - 1) else { reject!("`{source}` needs argument {next}, which is not given") };
        verb.write(source, arg, &mut out, limits).map_err(|mut fault| {
            fault.message = format!("`{source}`: {}", fault.message);
            fault
        })?;
        check_size(out.size(), limits)?;
        // The call may yet fail, and then no result shows what it took.
        cx.spend(cost::FORMAT_VERB + cost::handling((out.size() - written).max(arg.size())))?;
        cx.spend(if arg.as_number().is_some_and(Number::is_short_fraction) { cost::FORMAT_FRACTION } else { 0 })?;
    }
    if used < args.len() {
        reject!("{} values are given, and the format uses {used}", args.len());
    }
    out.push_str(rest);
    Ok(out.finish())
}

/// `%[flags][width][.precision][[position]]letter`
#[derive(Default)]
struct Verb {
    alternate: bool,
    zeros: bool,
    left: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: Option<u32>,
    precision: Option<u32>,
    position: Option<usize>,
    letter: u8,
}

fn take(rest: &mut &str, prefix: char) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_count(rest: &mut &str, limits: &Limits) -> Result<Option<u32>> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(count) if count <= limits.number_digits => Ok(Some(count)),
        _ => Err(Fault::limit("a number in this format is too large", "number_digits", limits.number_digits)),
    }
}

impl Verb {
    fn parse(rest: &mut &str, limits: &Limits) -> Result<Self> {
        let mut verb = Self::default();
        loop {
            match rest.bytes().next() {
                Some(b'#') => verb.alternate = true,
                Some(b'0') => verb.zeros = true,
                Some(b'-') => verb.left = true,
                Some(b'+') => verb.plus = "+",
                Some(b' ') if verb.plus.is_empty() => verb.plus = " ",
                Some(b' ') => {}
                _ => break,
            }
            *rest = &rest[1..];
        }
        verb.width = take_count(rest, limits)?;
        if take(rest, '.') {
            verb.precision = Some(take_count(rest, limits)?.unwrap_or(0));
        }
        if take(rest, '[') {
            let position = if rest.starts_with('0') { None } else { take_count(rest, limits)? };
            let Some(position) = position.filter(|_| take(rest, ']')) else {
                reject!("a position in a verb is a number from 1 in brackets, as in `%[2]s`");
            };
            verb.position = Some(position as usize);
        }
        match rest.bytes().next() {
            Some(letter) if b"vtbdoxXeEfgGsq".contains(&letter) => verb.letter = letter,
            _ => reject!("a `%` starts no known verb; write `%%` for a percent sign"),
        }
        *rest = &rest[1..];
        Ok(verb)
    }

    fn write(&self, source: &str, arg: &Value, out: &mut TextBuilder, limits: &Limits) -> Result<()> {
        let ty = match self.letter {
            b'v' => Type::Any,
            _ if arg.is_null() => reject!("null cannot be formatted"),
            b't' => Type::Bool,
            b's' | b'q' => Type::String,
            _ => Type::Number,
        };
        if let (b'd', Some(count @ 0..)) = (self.letter, arg.as_number().and_then(Number::as_small))
            && self.precision.is_none()
            && self.plus.is_empty()
            && !self.left
        {
            let digits = ecow::eco_format!("{count}");
            (0..self.missing(digits.len())).for_each(|_| out.push_str(if self.zeros { "0" } else { " " }));
            out.push_str(&digits);
            return Ok(());
        }
        let arg = arg.convert(&ty, limits)?;
        let as_it_is = source == "%s" || (source == "%v" && arg.ty() == Type::String);
        if as_it_is && out.push(&arg) {
            return Ok(());
        }
        if !arg.is_wholly_known() {
            out.push(&Value::derived(source, Type::String, [&arg]));
            return Ok(());
        }
        let text: Cow<str> = match (self.letter, arg.data()) {
            (b't', _) => {
                out.push(&arg);
                return Ok(());
            }
            (b's', Data::String(text)) => self.shortened(text).into(),
            (b'q', Data::String(text)) => Value::from(self.shortened(text)).to_json()?.into(),
            (b'v', Data::String(text)) if !self.alternate => text.as_str().into(),
            (b'v', Data::Number(number)) if !self.alternate => number.to_general(None).into(),
            (b'e' | b'E' | b'f' | b'g' | b'G', Data::Number(number)) => self.fraction(number).into(),
            (b'b' | b'd' | b'o' | b'x' | b'X', Data::Number(number)) => self.integer(number)?.into(),
            _ => arg.to_json()?.into(),
        };
        let missing = if ty == Type::Number { 0 } else { self.missing(count_characters(&text)) };
        let padding = if self.zeros { "0" } else { " " }.repeat(missing);
        let (first, second) = if self.left { (&*text, &*padding) } else { (&*padding, &*text) };
        out.push_str(first);
        out.push_str(second);
        Ok(())
    }

    fn missing(&self, length: usize) -> usize {
        (self.width.unwrap_or(0) as usize).saturating_sub(length)
    }

    fn shortened<'a>(&self, text: &'a str) -> &'a str {
        self.precision.filter(|count| *count > 0).map_or(text, |count| split_characters(text, count.into()).0)
    }

    fn integer(&self, number: &Number) -> Result<String> {
        let (radix, prefix) = match self.letter {
            b'b' => (2, "0b"),
            b'o' => (8, "0"),
            b'x' => (16, "0x"),
            b'X' => (16, "0X"),
            _ => (10, ""),
        };
        let integer = number.to_integer().ok_or_else(|| rejection!("a whole number is required"))?;
        if integer.is_zero() && self.precision == Some(0) {
            return Ok(String::new());
        }
        let digits = integer.magnitude().to_str_radix(radix);
        let digits = "0".repeat((self.precision.unwrap_or(0) as usize).saturating_sub(digits.len())) + &digits;
        let lead = [if integer.is_negative() { "-" } else { self.plus }, if self.alternate { prefix } else { "" }];
        Ok(self.padded_number(&lead.concat(), &digits, self.zeros && !self.left && self.precision.is_none()))
    }

    fn fraction(&self, number: &Number) -> String {
        let text = match self.letter {
            b'f' => number.to_fixed(self.precision.unwrap_or(6)),
            b'e' | b'E' => number.to_scientific(self.precision.unwrap_or(6)),
            _ => number.to_general(self.precision),
        };
        let sign = match self.plus {
            _ if number.is_negative() => "-",
            "" if number.is_infinite() => "+",
            plus => plus,
        };
        self.padded_number(sign, text.trim_start_matches(['-', '+']), self.zeros && !number.is_infinite())
    }

    fn padded_number(&self, lead: &str, digits: &str, zeros: bool) -> String {
        let missing = self.missing(lead.len() + digits.len());
        let is_upper = self.letter.is_ascii_uppercase() && digits != "Inf";
        let digits: Cow<str> = if is_upper { digits.to_ascii_uppercase().into() } else { digits.into() };
        match (zeros, self.left) {
            (true, _) => [lead, &"0".repeat(missing), &digits].concat(),
            (_, true) => [lead, &digits, &" ".repeat(missing)].concat(),
            _ => [&" ".repeat(missing), lead, &digits].concat(),
        }
    }
}

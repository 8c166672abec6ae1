//! Go's pattern syntax, rewritten for regex-lite.
//!
//! The two disagree on what is a literal and what is an error, so every literal but a letter is written as `\x{..}`,
//! every class as plain ranges and every group without its name.

use std::fmt::Write;

use crate::diagnostic::{Fault, Result};
use crate::functions::call::unsupported;
use crate::functions::signature::rejection;
use crate::value::Str;

const MOST_REPEATS: u32 = 1000;

#[derive(Default)]
pub(super) struct Translation {
    pub pattern: String,
    /// The name of each capturing group.
    pub groups: Vec<Option<Str>>,
    /// Classes such as `\pL` are cut down to their ASCII members.
    pub unicode_classes: bool,
    pub ignores_case: bool,
    pub cased_beyond_ascii: bool,
    /// Roughly how many states a match may have to follow.
    pub states: u64,
}

/// The ASCII members of a class, as the first and last character of each range.
type Members = &'static str;

const POSIX_CLASSES: &[(&str, Members)] = &[
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("ascii", "\0\x7f"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("word", "09AZ__az"),
    ("xdigit", "09AFaf"),
];

const UNICODE_CLASSES: &[(&str, Members)] = &[
    ("Any", "\0\x7f"),
    ("C Cc", "\0\x1f\x7f\x7f"),
    ("L Latin", "AZaz"),
    ("Lu", "AZ"),
    ("Ll", "az"),
    ("N Nd", "09"),
    ("P", "!#%*,/:;?@[]__{{}}"),
    ("Pc", "__"),
    ("Pd", "--"),
    ("S", "$$++<>^^``||~~"),
    ("Sc", "$$"),
    ("Z Zs", "  "),
    ("Cf Lm Lo Lt M Mc Me Mn Nl No So Zl Zp Arabic Cyrillic Greek Han Hangul Hebrew Hiragana Katakana Thai", ""),
];

pub(super) fn translate(source: &str) -> Result<Translation> {
    let mut translator = Translator { rest: source, out: Translation::default(), ranges: 0 };
    translator.run()?;
    Ok(translator.out)
}

fn invalid(why: &str) -> Fault {
    rejection!("the pattern is invalid: {why}")
}

/// What stands before a repetition operator.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Item,
    Repetition,
    /// Flags or an empty quotation after an item. Go looks past them.
    Gap,
}

/// A group or a single item, as far as repeating it matters.
#[derive(Clone, Copy)]
struct Extent {
    /// The states before it.
    start: u64,
    /// The largest product of the counts that are nested in it.
    repeats: u32,
}

struct Translator<'a> {
    rest: &'a str,
    out: Translation,
    ranges: u64,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, most: usize, test: fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.bytes().take(most).take_while(test).count());
        self.rest = rest;
        taken
    }

    fn run(&mut self) -> Result<()> {
        let (mut last, mut item, mut open) = (Last::Nothing, Extent { start: 0, repeats: 1 }, Vec::<Extent>::new());
        while let Some(character) = self.next() {
            let repetition = match character {
                '*' | '+' | '?' => Some(character.to_string()),
                '{' => self.counts(&mut item)?,
                _ => None,
            };
            if let Some(repetition) = repetition {
                match last {
                    Last::Item => {}
                    Last::Gap => return Err(unsupported("with a repetition after flags or `\\Q\\E`")),
                    _ => return Err(invalid("a repetition has nothing to repeat")),
                }
                let lazy = if self.take("?") { "?" } else { "" };
                self.out.pattern.extend([&repetition, lazy]);
                last = Last::Repetition;
                continue;
            }
            let gap = if last == Last::Nothing { last } else { Last::Gap };
            last = match character {
                '(' | '|' => Last::Nothing,
                '\\' if self.rest.starts_with("Q\\E") => gap,
                _ => Last::Item,
            };
            if let Some(group) = open.last_mut() {
                group.repeats = group.repeats.max(item.repeats);
            }
            item = Extent { start: self.out.states, repeats: 1 };
            self.out.states += 1;
            match character {
                '(' if self.group()? => open.push(item),
                '(' => last = gap,
                ')' => {
                    item = open.pop().ok_or_else(|| invalid("a `)` closes no group"))?;
                    self.out.pattern.push(')');
                }
                '|' | '^' | '$' | '.' => self.out.pattern.push(character),
                '[' => self.class()?,
                '\\' => self.escape()?,
                _ => self.literal(character),
            }
        }
        if open.is_empty() { Ok(()) } else { Err(invalid("a group is not closed")) }
    }

    fn literal(&mut self, character: char) {
        self.out.cased_beyond_ascii |= !character.is_ascii() && character.is_alphabetic();
        self.code_point(character.into());
    }

    fn code_point(&mut self, code: u32) {
        // When it ignores case, regex-lite refuses an escaped letter in a class.
        let _ = match char::from_u32(code).filter(char::is_ascii_alphabetic) {
            Some(letter) => self.out.pattern.write_char(letter),
            None => write!(self.out.pattern, "\\x{{{code:x}}}"),
        };
    }

    fn range(&mut self, first: u32, last: u32) {
        const RANGES_IN_A_STATE: u64 = 4;
        self.ranges += 1;
        self.out.states += u64::from(self.ranges.is_multiple_of(RANGES_IN_A_STATE));
        self.code_point(first);
        self.out.pattern.push('-');
        self.code_point(last);
    }

    /// `{n}`, `{n,}` or `{n,m}` after its brace. Any other brace is a literal.
    fn counts(&mut self, item: &mut Extent) -> Result<Option<String>> {
        let start = self.rest;
        let least = self.take_while(usize::MAX, u8::is_ascii_digit);
        let most = if self.take(",") { self.take_while(usize::MAX, u8::is_ascii_digit) } else { least };
        let is_padded = |digits: &str| digits.len() > 1 && digits.starts_with('0');
        if least.is_empty() || is_padded(least) || is_padded(most) || !self.take("}") {
            self.rest = start;
            return Ok(None);
        }
        match (least.parse::<u32>(), if most.is_empty() { least } else { most }.parse::<u32>()) {
            (Ok(low), Ok(high)) if low <= high && high <= MOST_REPEATS => {
                item.repeats = if high == 0 && !most.is_empty() { 1 } else { item.repeats * high.max(1) };
                if item.repeats > MOST_REPEATS {
                    return Err(invalid("nested repetition counts multiply to more than 1000"));
                }
                // An optional copy takes one state more.
                let (each, copies) = (self.out.states - item.start, u64::from(high));
                self.out.states = item.start + each * copies + u64::from(high - low);
            }
            _ => return Err(invalid("a repetition count is out of order or above 1000")),
        }
        Ok(Some(format!("{{{least},{most}}}")))
    }

    /// Whether a group opens here, as opposed to flags alone.
    fn group(&mut self) -> Result<bool> {
        if self.take("?P<") || self.take("?<") {
            let name = self.take_while(usize::MAX, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            if name.is_empty() || !self.take(">") {
                return Err(invalid("a group's name is malformed, and there is no look-behind"));
            }
            self.out.groups.push(Some(name.into()));
        } else if self.take("?") {
            let flags = self.take_while(usize::MAX, |byte| b"imsU-".contains(byte));
            let end = self.next().filter(|end| matches!(end, ':' | ')'));
            let Some(end) = end.filter(|_| !flags.ends_with('-') && flags.matches('-').count() < 2) else {
                return Err(invalid("`(?` takes the flags i, m, s and U, and there is no look-ahead"));
            };
            self.out.ignores_case |= flags.contains('i');
            let _ = write!(self.out.pattern, "(?{flags}{end}");
            return Ok(end == ':');
        } else {
            self.out.groups.push(None);
        }
        self.out.pattern.push('(');
        Ok(true)
    }

    fn escape(&mut self) -> Result<()> {
        if self.take("Q") {
            let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            self.out.states += quoted.len() as u64;
            quoted.chars().for_each(|character| self.literal(character));
        } else if let Some(anchor) = ["A", "z", "b", "B"].into_iter().find(|anchor| self.take(anchor)) {
            self.out.pattern.extend(["(?:\\", anchor, ")"]);
        } else if let Some((members, negated)) = self.class_escape()? {
            self.out.pattern.push_str(if negated { "[^" } else { "[" });
            self.members(members, false);
            self.out.pattern.push(']');
        } else {
            let character = self.character_escape()?;
            self.literal(character);
        }
        Ok(())
    }

    /// `\d`, `\pL` and their kin after the backslash, and whether the class is negated.
    fn class_escape(&mut self) -> Result<Option<(Members, bool)>> {
        let Some(letter) = self.rest.chars().next().filter(|letter| "dDsSwWpP".contains(*letter)) else {
            return Ok(None);
        };
        self.next();
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "09",
            's' => "\t\n\x0c\r  ",
            'w' => "09AZ__az",
            _ => {
                let braced = self.take("{");
                negated ^= braced && self.take("^");
                let name =
                    self.take_while(if braced { usize::MAX } else { 1 }, |byte| byte.is_ascii() && *byte != b'}');
                if name.is_empty() || (braced && !self.take("}")) {
                    return Err(invalid("`\\p` needs the name of a class"));
                }
                self.out.unicode_classes = true;
                let class = UNICODE_CLASSES.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
                class.ok_or_else(|| unsupported("with this Unicode class"))?.1
            }
        };
        Ok(Some((members, negated)))
    }

    fn character_escape(&mut self) -> Result<char> {
        let is_octal = |byte: &u8| matches!(byte, b'0'..=b'7');
        let code = match self.rest.as_bytes() {
            [b'0', ..] | [b'1'..=b'7', b'0'..=b'7', ..] => u32::from_str_radix(self.take_while(3, is_octal), 8).ok(),
            _ if self.take("x{") => u32::from_str_radix(self.take_while(usize::MAX, u8::is_ascii_hexdigit), 16)
                .ok()
                .filter(|_| self.take("}")),
            _ if self.take("x") => {
                let digits = self.take_while(2, u8::is_ascii_hexdigit);
                u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 2)
            }
            _ => self.next().and_then(|letter| match "atnvfr".find(letter) {
                Some(index) => Some([7, 9, 10, 11, 12, 13][index]),
                None => (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then_some(letter.into()),
            }),
        };
        match code {
            Some(0xd800..0xe000) => Err(unsupported("with half a surrogate pair")),
            _ => code.and_then(char::from_u32).ok_or_else(|| invalid("an escape sequence is unknown")),
        }
    }

    fn members(&mut self, members: Members, negated: bool) {
        let mut gap_start = 0;
        for pair in members.as_bytes().chunks_exact(2) {
            let (first, last) = (u32::from(pair[0]), u32::from(pair[1]));
            if !negated {
                self.range(first, last);
            } else if first > gap_start {
                self.range(gap_start, first - 1);
            }
            gap_start = last + 1;
        }
        // A class must not be empty, and a class without ASCII members meets ASCII text alone.
        if negated || members.is_empty() {
            self.range(if negated { gap_start } else { 0x80 }, char::MAX.into());
        }
    }

    fn class(&mut self) -> Result<()> {
        let opening = if self.take("^") { "[^" } else { "[" };
        self.out.pattern.push_str(opening);
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.take("]") {
            if let Some((members, negated)) = self.named_class()? {
                // Go folds case before it negates, and regex-lite would do so after.
                if negated && self.out.ignores_case && members.contains("AZ") != members.contains("az") {
                    return Err(unsupported("ignoring case in a negated class"));
                }
                self.members(members, negated);
                continue;
            }
            let first = self.class_character()?;
            let last = if !self.rest.starts_with("-]") && self.take("-") { self.class_character()? } else { first };
            if last < first {
                return Err(invalid("a range in a class is out of order"));
            }
            self.out.cased_beyond_ascii |= !last.is_ascii();
            self.range(first.into(), last.into());
        }
        self.out.pattern.push(']');
        Ok(())
    }

    fn named_class(&mut self) -> Result<Option<(Members, bool)>> {
        let start = self.rest;
        if let Some((name, rest)) = start.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            let class = POSIX_CLASSES.iter().find(|(known, _)| *known == name.strip_prefix('^').unwrap_or(name));
            return Ok(Some((class.ok_or_else(|| invalid("a `[:class:]` is unknown"))?.1, name.starts_with('^'))));
        }
        let class = if self.take("\\") { self.class_escape()? } else { None };
        if class.is_none() {
            self.rest = start;
        }
        Ok(class)
    }

    fn class_character(&mut self) -> Result<char> {
        match self.next() {
            Some('\\') => self.character_escape(),
            Some(character) => Ok(character),
            None => Err(invalid("a class is not closed")),
        }
    }
}

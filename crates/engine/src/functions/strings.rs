//! Functions on strings.

use unicode_segmentation::UnicodeSegmentation;

use super::call::check_size;
use super::signature::{Rest, Strings, Text, function, reject};
use super::{Context, Function, NOT_IN_TEMPLATES, regex};
use crate::diagnostic::Result;
use crate::limits::cost;
use crate::value::{Piece, Str, TextBuilder, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(chomp(&str) -> String),
    function!(endswith(Text, Text) -> Bool).only(NOT_IN_TEMPLATES).unknown_arguments(),
    function!(indent(cx, i64, &str) -> String),
    function!(join(cx, &Str, Rest<Strings>) -> String).unknown_members(),
    function!(lower(&str) -> String),
    function!(replace(cx, &str, &str, &str) -> String),
    function!(split(cx, &str, &str) -> Strings),
    function!(startswith(Text, Text) -> Bool).only(NOT_IN_TEMPLATES).unknown_arguments(),
    function!(strcontains(&str, &str) -> Bool).only(NOT_IN_TEMPLATES),
    function!(strrev(&str) -> String),
    function!(substr(&str, i64, i64) -> String),
    function!(title(&str) -> String),
    function!(trim(&str, &str) -> String),
    function!(trimprefix(&str, &str) -> String),
    function!(trimspace(&str) -> String),
    function!(trimsuffix(&str, &str) -> String),
    function!(upper(&str) -> String),
];

/// What the tools count as characters: grapheme clusters, from before Unicode 15.1 joined Indic conjuncts.
pub(super) fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.graphemes(true).flat_map(|mut cluster| {
        std::iter::from_fn(move || {
            let (first, rest) = cluster.split_at(first_conjunct_end(cluster));
            cluster = rest;
            (!first.is_empty()).then_some(first)
        })
    })
}

fn first_conjunct_end(cluster: &str) -> usize {
    let stand_apart = |first: char, second: char| String::from_iter([first, second]).graphemes(true).count() == 2;
    let mut pairs = cluster.chars().zip(cluster.char_indices().skip(1));
    // A letter of such a script, which is no mark and follows no prefix, has no other reason to be in the cluster.
    let joined_as_conjunct = pairs.find(|&(before, (_, next))| {
        matches!(u32::from(next), 0x900..0x1100 | 0x1700..0x2000 | 0xa980..0xac00 | 0x10a00..0x12000)
            && stand_apart('a', next)
            && stand_apart(before, 'a')
    });
    joined_as_conjunct.map_or(cluster.len(), |(_, (offset, _))| offset)
}

pub(super) fn count_characters(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\r') { text.len() } else { characters(text).count() }
}

/// The first `count` characters, and the rest.
pub(super) fn split_characters(text: &str, count: u64) -> (&str, &str) {
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    let is_simple = text.is_ascii() && !text.contains('\r');
    text.split_at(if is_simple { count.min(text.len()) } else { characters(text).take(count).map(str::len).sum() })
}

/// Removes line breaks from the end.
fn chomp(text: &str) -> &str {
    text.trim_end_matches(['\r', '\n'])
}

/// Whether the text starts with the prefix. The known start of a partly known string may settle it.
fn startswith(text: Text, prefix: Text) -> Value {
    has_affix("startswith", &text, &prefix, <[Piece]>::first, |text, prefix| text.starts_with(prefix))
}

/// Whether the text ends with the suffix. The known end of a partly known string may settle it.
fn endswith(text: Text, suffix: Text) -> Value {
    has_affix("endswith", &text, &suffix, <[Piece]>::last, |text, suffix| text.ends_with(suffix))
}

fn has_affix(
    name: &str,
    text: &Value,
    affix: &Value,
    end: fn(&[Piece]) -> Option<&Piece>,
    test: fn(&str, &str) -> bool,
) -> Value {
    match (text.as_text(), text.as_unknown().and_then(|unknown| end(unknown.pieces())), affix.as_text()) {
        (Some(text), _, Some(affix)) => test(text, affix).into(),
        (_, Some(Piece::Text(known)), Some(affix)) if known.len() >= affix.len() => test(known, affix).into(),
        _ => Value::derived(name, Type::Bool, [text, affix]),
    }
}

/// Whether `part` appears in the text.
fn strcontains(text: &str, part: &str) -> bool {
    text.contains(part)
}

/// Puts spaces after every line break.
fn indent(cx: &mut dyn Context, spaces: i64, text: &str) -> Result<String> {
    let Ok(spaces) = u64::try_from(spaces) else { reject!("the number of spaces must not be negative") };
    let breaks = text.matches('\n').count() as u64;
    check_size(spaces.saturating_mul(breaks.max(1)), cx.limits())?;
    Ok(text.replace('\n', &["\n", &" ".repeat(spaces as usize)].concat()))
}

/// The members of all lists with a separator between them.
fn join(cx: &mut dyn Context, separator: &Str, lists: Rest<Strings>) -> Result<Value> {
    if lists.0.is_empty() {
        reject!("at least one list is required");
    }
    let mut joined = TextBuilder::with_capacity(64);
    for (position, member) in lists.0.iter().flat_map(Value::members).enumerate() {
        joined.push_str(if position == 0 { "" } else { separator });
        if !joined.push(member) {
            cx.spend(cost::copying(joined.size()))?;
            reject!("member {position} is null");
        }
        check_size(joined.size(), cx.limits())?;
    }
    Ok(joined.finish())
}

/// Lower case, one code point at a time.
fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().filter_map(|letter| letter.to_lowercase().next()).collect()
}

/// Upper case, one code point at a time, so `ß` stays.
fn upper(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_uppercase() } else { text.chars().map(upper_letter).collect() }
}

fn upper_letter(letter: char) -> char {
    let later = |distance| char::from_u32(u32::from(letter) + distance);
    let mut full = letter.to_uppercase();
    match letter {
        // Greek with a subscript iota has a one-letter capital beside the two-letter one.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => later(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => later(9),
        _ if full.len() == 1 => full.next(),
        _ => None,
    }
    .unwrap_or(letter)
}

/// Capitalizes the first letter of each word. Digits and `_` are part of a word.
fn title(text: &str) -> String {
    let starts_word = |before: char| before.is_whitespace() || (before.is_ascii() && !is_word_part(before));
    let capital = |letter| match letter {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but no title case.
        '\u{10d0}'..='\u{10ff}' => letter,
        _ => upper_letter(letter),
    };
    let with_previous = text.chars().zip(std::iter::once(' ').chain(text.chars()));
    with_previous.map(|(letter, before)| if starts_word(before) { capital(letter) } else { letter }).collect()
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Replaces every occurrence of a text, or every match of `/a pattern/`.
fn replace(cx: &mut dyn Context, text: &str, search: &str, replacement: &str) -> Result<String> {
    if let Some(pattern) = search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        return regex::replace_all(cx, pattern, text, replacement);
    }
    if replacement.len() > search.len() {
        check_size((text.matches(search).count() as u64).saturating_mul(replacement.len() as u64), cx.limits())?;
    }
    Ok(text.replace(search, replacement))
}

/// The parts between separators. An empty separator gives each code point.
fn split(cx: &mut dyn Context, separator: &str, text: &str) -> Result<Value> {
    let part_size = Value::NULL.size();
    if text.len() as u64 * part_size > cx.limits().value_size {
        check_size(text.matches(separator).count() as u64 * part_size, cx.limits())?;
    }
    Ok(Value::string_list(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty())))
}

/// The characters in reverse order.
fn strrev(text: &str) -> String {
    let mut reversed = Vec::with_capacity(text.len());
    characters(text).for_each(|character| reversed.extend(character.bytes().rev()));
    reversed.reverse();
    String::from_utf8_lossy(&reversed).into_owned()
}

/// `length` characters from `offset`. A negative offset counts from the end, and a negative length takes the rest.
fn substr(text: &str, offset: i64, length: i64) -> &str {
    let start = if offset < 0 { (count_characters(text) as i64 + offset).max(0) } else { offset };
    let (_, rest) = split_characters(text, start.unsigned_abs());
    if length < 0 || (length == 0 && offset < 0) { rest } else { split_characters(rest, length.unsigned_abs()).0 }
}

/// Removes any of the given code points from both ends.
fn trim<'a>(text: &'a str, unwanted: &str) -> &'a str {
    let mut unwanted: Vec<char> = unwanted.chars().collect();
    unwanted.sort_unstable();
    text.trim_matches(|character| unwanted.binary_search(&character).is_ok())
}

/// Removes the prefix once, if it is there.
fn trimprefix<'a>(text: &'a str, prefix: &str) -> &'a str {
    text.strip_prefix(prefix).unwrap_or(text)
}

/// Removes the suffix once, if it is there.
fn trimsuffix<'a>(text: &'a str, suffix: &str) -> &'a str {
    text.strip_suffix(suffix).unwrap_or(text)
}

/// Removes white space from both ends.
fn trimspace(text: &str) -> &str {
    text.trim()
}

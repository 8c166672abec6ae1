//! Old and new values, side by side.

use crate::api::{ArgumentDiff, ArgumentEffect, UnknownPart};
use crate::value::{Marks, Value, is_identifier, quote_hcl};

const LONGEST_VALUE: usize = 100;
/// Of a text with several lines, for each side.
const MOST_LINES: usize = 12;

/// `old → new`. Each side comes with the unknowns in it.
pub(super) fn transition([old, new]: [(Option<&Value>, &[UnknownPart]); 2]) -> String {
    let is_unknown = new.0.is_some_and(|it| it.is_unknown() && !it.marks().has(Marks::CONFIDENTIAL));
    let [old, new] = [old, new].map(|(value, unknowns)| match value {
        Some(value) => spelt(value, &mut unknowns.iter()).chars().collect(),
        None => Vec::from_iter("(not set)".chars()),
    });
    let new = if is_unknown && old == new { Vec::from_iter("(perhaps another value)".chars()) } else { new };
    // Long values are cut around the place where they part.
    let shared = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let is_long = old.len().max(new.len()) > LONGEST_VALUE && old != new;
    let start = if is_long { shared.saturating_sub(LONGEST_VALUE / 3) } else { 0 };
    let cut = |text: &[char]| {
        let end = text.len().min(start + LONGEST_VALUE);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{}{}", mark(start > 0), String::from_iter(&text[start..end]), mark(end < text.len()))
    };
    format!("{} → {}", cut(&old), cut(&new))
}

/// HCL on one line. `unknowns` are those of the value, in order.
fn spelt(value: &Value, unknowns: &mut dyn Iterator<Item = &UnknownPart>) -> String {
    if value.is_wholly_known() {
        return value.to_string();
    }
    if let Some(items) = value.as_slice() {
        return format!("[{}]", items.iter().map(|item| spelt(item, unknowns)).collect::<Vec<_>>().join(", "));
    }
    if !value.is_unknown() {
        let key = |key: &str| if is_identifier(key) { key.to_owned() } else { quote_hcl(key) };
        let members = value.entries().map(|(name, member)| format!("{} = {}", key(name), spelt(member, unknowns)));
        return format!("{{ {} }}", members.collect::<Vec<_>>().join(", "));
    }
    match unknowns.next() {
        // What it is made from would read as all that it is.
        Some(part) if part.kind != "volatile" && value.marks().has(Marks::CONFIDENTIAL) => "(sensitive)".to_owned(),
        Some(UnknownPart { text: Some(text), .. }) => format!("\"{text}\""),
        Some(UnknownPart { kind: "volatile", .. }) => "(known after apply)".to_owned(),
        Some(UnknownPart { origin, .. }) => format!("({origin})"),
        None => "(unknown)".to_owned(),
    }
}

/// One line for the argument, and for a text of several lines those that differ.
pub(super) fn argument_lines(argument: &ArgumentDiff) -> Vec<String> {
    let remark = match (argument.effect, argument.certain) {
        (ArgumentEffect::Updates, true) => "",
        (ArgumentEffect::Updates, false) => " # may be the same",
        (ArgumentEffect::Replaces, true) => " # forces replacement",
        (ArgumentEffect::Replaces, false) => " # forces replacement if it differs",
        (ArgumentEffect::MayReplace, _) => " # may force replacement",
    };
    let sides = [
        (argument.before.as_ref(), &argument.before_unknowns[..]),
        (argument.after.as_ref(), &argument.after_unknowns[..]),
    ];
    let texts = sides.map(|(value, unknowns)| {
        let value = value?;
        value.as_text().or_else(|| unknowns.first().filter(|_| value.is_unknown())?.text.as_deref())
    });
    match texts {
        [Some(old), Some(new)] if old.trim_end().contains('\n') && !old.lines().eq(new.lines()) => {
            std::iter::once(format!("{}:{remark}", argument.path)).chain(differing_lines(old, new)).collect()
        }
        _ => vec![format!("{}: {}{remark}", argument.path, transition(sides))],
    }
}

/// The lines between those with which both texts start and end, short of any that both have there.
fn differing_lines(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let only = |lines: &[&str], others: &[&str]| {
        let others: crate::hashing::HashSet<&str> = others.iter().copied().collect();
        lines.iter().filter(|line| !others.contains(*line)).map(|line| (*line).to_owned()).collect::<Vec<_>>()
    };
    let (mut gone, mut come) = (only(old, new), only(new, old));
    if gone.is_empty() && come.is_empty() {
        (gone, come) = (only(old, &[]), only(new, &[]));
    }
    let side = |sign: char, lines: Vec<String>| {
        let more = lines.len().saturating_sub(MOST_LINES);
        let cut = move |line: String| format!("  {sign} {}", String::from_iter(line.chars().take(2 * LONGEST_VALUE)));
        lines.into_iter().take(MOST_LINES).map(cut).chain((more > 0).then(|| format!("  {sign} … and {more} more")))
    };
    side('-', gone).chain(side('+', come)).collect()
}

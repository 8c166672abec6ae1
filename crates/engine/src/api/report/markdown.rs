//! Users' text in Markdown that gets posted, where it must not become markup, a link or a mention.

use super::{count, visible};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;

/// `head` with the `sections` that a comment has room for, and a count of the others. Each starts with an empty line.
pub fn comment(head: String, sections: impl IntoIterator<Item = String>, noun: &str) -> String {
    let (mut page, mut left_out) = (head, 0);
    for section in sections {
        if page.len() + section.len() > MOST_BYTES { left_out += 1 } else { page += &section }
    }
    if left_out > 0 {
        page += &format!("\n{} did not fit; `--json` has all.\n", count(left_out, &format!("more {noun}")));
    }
    page
}

/// `text` as inline code.
pub fn code(text: &str) -> String {
    let text = visible(text);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A message on one line. What it quotes in backticks stays code, and so does any word that could be read as markup.
pub fn text(message: &str) -> String {
    let message = visible(message);
    let parts: Vec<&str> = message.split('`').collect();
    if parts.len().is_multiple_of(2) || parts[1..].iter().rev().skip(1).any(|part| part.is_empty()) {
        return words(&message);
    }
    let quoted = parts.iter().enumerate().map(|(index, part)| if index % 2 == 1 { code(part) } else { words(part) });
    // Two stretches of code that touch would run together.
    quoted.fold(String::new(), |line, part| {
        let gap = if line.ends_with('`') && part.starts_with('`') { " " } else { "" };
        line + gap + &part
    })
}

/// GitHub makes links and mentions of text even when it is escaped, and never of code.
fn words(text: &str) -> String {
    let word = |word: &str| {
        let inner = word.trim_start_matches(['(', '"']).trim_end_matches([')', '"', ',', '.', ':', ';', '?']);
        let is_plain = inner.chars().all(|each| each.is_alphanumeric() || "-'/…→".contains(each));
        if is_plain { word.to_owned() } else { word.replacen(inner, &code(inner), 1) }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// Lines in a fence that none of them can close.
pub fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat((longest_ticks(text) + 1).max(3));
    let lines: String = text.lines().map(|line| format!("{}\n", visible(line))).collect();
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|each| each != '`').map(str::len).max().unwrap_or(0)
}

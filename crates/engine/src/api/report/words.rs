//! The styles and phrases that all reports share.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

use super::escape::is_control;

const MOST_UNITS_NAMED: usize = 5;

/// For titles.
pub const BOLD: Style = Style::new().bold();
/// For asides.
pub const DIM: Style = Style::new().dimmed();
/// For errors, and what is destroyed.
pub const RED: Style = AnsiColor::Red.on_default();
/// For what is fine or new.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// For warnings, and what changes.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// `text` with its control characters made visible, so that it can neither start a line nor steer the terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let spell = |each: char| if is_control(each) { each.escape_default().to_string() } else { each.to_string() };
    text.chars().map(spell).collect()
}

/// `1 unit`, `2 units`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and 3 more`.
pub fn name_units(units: &[String]) -> String {
    let named = units[..units.len().min(MOST_UNITS_NAMED)].join(", ");
    if units.len() > MOST_UNITS_NAMED { format!("{named} and {} more", units.len() - MOST_UNITS_NAMED) } else { named }
}

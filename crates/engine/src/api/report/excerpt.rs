//! The lines of source that a diagnostic points at.

use super::visible;
use crate::diagnostic::Location;
use crate::host::Columns;

const MOST_LINES: u32 = 4;
/// A longer line is cut to this many characters, which start a little before the underline.
const LONGEST_LINE: usize = 136;
const CONTEXT: usize = 20;

/// A line as it is shown.
pub(super) struct Line {
    pub number: u32,
    pub source: String,
    /// Spaces, then `^` below the part that is meant. Empty if the line has no such part.
    pub underline: String,
}

/// The lines of `location` in `text`, or its first if they are many. None if they may hold a credential.
pub(super) fn excerpt(location: &Location, text: &str, columns: Columns) -> Vec<Line> {
    let Location { line: first, end_line, .. } = *location;
    let last = if end_line.saturating_sub(first) < MOST_LINES { end_line.max(first) } else { first };
    let all = text.strip_prefix('\u{feff}').unwrap_or(text).lines().skip(first.saturating_sub(1) as usize);
    let lines: Vec<&str> = all.take((last - first + 1) as usize).map(str::trim_end).collect();
    if lines.iter().all(|line| line.is_empty()) || may_hold_credential(&lines.join("\n")) {
        return Vec::new();
    }
    let show = |(number, line): (u32, &str)| {
        let characters: Vec<char> = line.chars().collect();
        let at = |column| position(&characters, column, columns);
        let indent = characters.iter().take_while(|each| each.is_whitespace()).count();
        let start = if number == first { at(location.column) } else { indent };
        let end = if number == end_line { at(location.end_column).max(start) } else { characters.len() };
        let (source, underline) = underlined(&characters, start, end);
        Line { number, source, underline: if number == first || start < end { underline } else { String::new() } }
    };
    (first..).zip(lines).map(show).collect()
}

/// How many characters come before `column`.
fn position(line: &[char], column: u32, columns: Columns) -> usize {
    let mut next = 1;
    let is_before = |each: &&char| {
        next += if columns == Columns::Utf16 { each.len_utf16() } else { 1 };
        next <= column as usize
    };
    line.iter().take_while(is_before).count()
}

fn underlined(line: &[char], start: usize, end: usize) -> (String, String) {
    let from = start.saturating_sub(CONTEXT).min(line.len().saturating_sub(LONGEST_LINE));
    let to = line.len().min(from + LONGEST_LINE);
    let spell = |part: &[char]| visible(&part.iter().collect::<String>().replace('\t', "    ")).into_owned();
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let before = format!("{}{}", dots(from > 0), spell(&line[from..start]));
    let source = format!("{before}{}{}", spell(&line[start..to]), dots(to < line.len()));
    (source, " ".repeat(width(&before)) + &"^".repeat(width(&spell(&line[start..end.min(to)])).max(1)))
}

/// How many cells of a terminal `text` takes, by the main blocks of combining and of wide characters.
fn width(text: &str) -> usize {
    let cells = |each: char| match u32::from(each) {
        0x300..=0x36f | 0x200b..=0x200d | 0xfe00..=0xfe0f => 0,
        0x2e80..=0xa4cf | 0xac00..=0xd7a3 | 0xff01..=0xff60 | 0x1f300..=0x1faff | 0x20000..=0x3fffd => 2,
        _ => 1,
    };
    text.chars().map(cells).sum()
}

/// Whether source text may spell a backend's credential, which no output shows. The place is enough to find it.
fn may_hold_credential(lines: &str) -> bool {
    const SIGNS: &str = "access_key _secret client_key conn_str credentials customer_key encryption_key external_id \
                         headers http_auth passphrase password private_key secret_id secret_key sensitive( token";
    let in_url = |rest: &str| rest.contains('@') || (rest.contains('?') && lines.contains("address"));
    let after_scheme = lines.split_once("://").or_else(|| lines.split_once("address")).map(|(_, rest)| rest);
    SIGNS.split(' ').any(|sign| lines.contains(sign)) || after_scheme.is_some_and(in_url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(text: &str, [line, column, end_line, end_column]: [u32; 4], columns: Columns) -> Vec<String> {
        let lines = excerpt(&Location { file: String::new(), line, column, end_line, end_column }, text, columns);
        lines.into_iter().flat_map(|line| [line.source, line.underline]).collect()
    }

    #[test]
    fn the_underline_is_below_its_text_whatever_comes_before() {
        let text = "\u{feff}\t\"日😀\" + b\r\n";
        for (columns, column) in [(Columns::Characters, 9), (Columns::Utf16, 10)] {
            assert_eq!(drawn(text, [1, column, 1, column + 1], columns), ["    \"日😀\" + b", "             ^"]);
        }
    }

    #[test]
    fn a_few_lines_are_shown_whole_and_of_many_only_the_first() {
        let text = "a = f(\n  1,\n\n) + g(\n)\n";
        assert_eq!(
            drawn(text, [1, 5, 4, 2], Columns::Characters),
            ["a = f(", "    ^^", "  1,", "  ^^", "", "", ") + g(", "^"]
        );
        assert_eq!(drawn(text, [1, 5, 5, 2], Columns::Characters), ["a = f(", "    ^^"]);
    }

    #[test]
    fn a_long_line_is_cut_around_the_place_and_no_place_is_out_of_bounds() {
        let text = format!("{0}x{0}", "-".repeat(1000));
        let lines = drawn(&text, [1, 1001, 1, 1002], Columns::Characters);
        assert_eq!((lines[0].len(), lines[0].find('x')), (LONGEST_LINE + 6, lines[1].find('^')));
        assert_eq!(drawn("a", [1, 9, 1, 3], Columns::Characters), ["a", " ^"]);
        assert!(drawn("a", [7, 1, 7, 2], Columns::Characters).is_empty());
    }
}

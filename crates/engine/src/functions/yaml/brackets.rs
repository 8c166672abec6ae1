//! A `]` or `}` below its key, as people write it. The tools allow that, and YAML 1.2 wants it one column further in.

use saphyr_parser::{Event, Parser};

/// `text` with a space before each line that starts by closing a collection; none if no line may do so.
pub(super) fn indent_closing(text: &str) -> Option<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let indented = |is_chosen: &dyn Fn(usize) -> bool| -> String {
        let closes = |line: &str| line.trim_start_matches(' ').starts_with([']', '}']);
        let lines = text.split_inclusive('\n').zip(1..);
        lines.flat_map(|(line, number)| [if closes(line) && is_chosen(number) { " " } else { "" }, line]).collect()
    };
    // Such a line may also be part of a block of text, which must stay as it is. Only the parser can tell.
    let trial = indented(&|_| true);
    let counts_lines_as_we_do = text.matches('\r').count() == text.matches("\r\n").count();
    (trial.len() > text.len() && counts_lines_as_we_do).then(|| {
        let events = Parser::new_from_str(&trial).map_while(Result::ok);
        let ends =
            events.filter(|(event, span)| matches!(event, Event::SequenceEnd | Event::MappingEnd) && !span.is_empty());
        let lines: Vec<usize> = ends.map(|(_, span)| span.start.line()).collect();
        indented(&|number| lines.binary_search(&number).is_ok())
    })
}

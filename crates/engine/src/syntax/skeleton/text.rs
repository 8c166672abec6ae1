//! Scans quoted strings, heredocs and template files.

use super::{Scanner, Skeleton, TERM, Until};
use crate::diagnostic::{Fault, Range, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::syntax) enum Style {
    Quoted,
    Heredoc,
    /// `<<-`.
    IndentedHeredoc,
    /// A template file, or a string of JSON.
    Bare,
}

/// What stands in `${ }` or `%{ }`. The expression of each that has one is in the skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::syntax) enum Sequence {
    Interpolation,
    If,
    Else,
    EndIf,
    For { key: Option<Range>, value: Range },
    EndFor,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::syntax) enum Segment {
    /// A template starts: the offset in the skeleton of the tuple that stands for it.
    Start(usize, Style),
    /// Text as it is written, and whether a `~` strips its start and its end.
    Text {
        range: Range,
        strip_start: bool,
        strip_end: bool,
    },
    Sequence(Sequence),
    End,
}

/// A template whose end has not been met yet.
struct Open<'a> {
    style: Style,
    /// The quote, or `<<` and the marker.
    opener: Range,
    marker: &'a str,
    /// The last sequence ended in `~}`.
    strip_next: bool,
}

/// What stopped a run of text.
enum Stop {
    /// `${` or `%{` is next.
    Sequence,
    /// The template ended with this token.
    End(Range),
}

/// The directive that ended a block of a template, or `None` and the token that ended the template.
type Ending = (Option<Sequence>, Range);

impl<'a> Scanner<'a> {
    pub fn bare_template(mut self) -> Result<Skeleton<'a>> {
        self.template(Style::Bare, self.cursor.here(), "")?;
        Ok(self.out)
    }

    pub(super) fn quoted(&mut self) -> Result<()> {
        if let Some(string) = self.plain_string() {
            self.emit_apart(TERM, string);
            return Ok(());
        }
        let quote = self.cursor.take(1);
        self.template(Style::Quoted, quote, "")
    }

    /// Takes the string that is next if it is complete and has no sequence.
    pub(super) fn plain_string(&mut self) -> Option<Range> {
        let rest = self.cursor.rest();
        let end = 1 + self.quoted_text_length(rest.get(1..)?);
        (rest.get(end) == Some(&b'"')).then(|| self.cursor.take(end + 1))
    }

    pub(super) fn heredoc(&mut self) -> Result<()> {
        let arrows = self.cursor.take(2);
        let style = if self.cursor.eat(b'-').is_some() { Style::IndentedHeredoc } else { Style::Heredoc };
        let marker = self.cursor.name().ok_or_else(|| self.cursor.expected("a heredoc marker such as `EOT`"))?;
        self.cursor.eat(b'\r');
        self.cursor.eat(b'\n').ok_or_else(|| self.cursor.expected("a line break right after the heredoc marker"))?;
        self.template(style, arrows.to(marker), marker.of(self.out.source.text))
    }

    fn template(&mut self, style: Style, opener: Range, marker: &'a str) -> Result<()> {
        self.out.segments.push(Segment::Start(self.out.text.len(), style));
        self.emit("[", opener);
        let mut open = Open { style, opener, marker, strip_next: false };
        let (directive, end) = self.nested(opener, |scanner| scanner.template_block(&mut open))?;
        if directive.is_some() {
            return Err(self.out.source.error(end, "this directive has no `if` or `for` to belong to"));
        }
        self.out.segments.push(Segment::End);
        self.emit("]", end);
        Ok(())
    }

    fn template_block(&mut self, open: &mut Open) -> Result<Ending> {
        loop {
            if let Stop::End(end) = self.text(open)? {
                return Ok((None, end));
            }
            match self.sequence(open)? {
                (Sequence::Interpolation, _) => {}
                (Sequence::If, range) => {
                    let mut ending = self.nested(range, |scanner| scanner.template_block(open))?;
                    if ending.0 == Some(Sequence::Else) {
                        ending = self.nested(range, |scanner| scanner.template_block(open))?;
                    }
                    self.check_ending(range, ending, Sequence::EndIf, "endif")?;
                }
                (Sequence::For { .. }, range) => {
                    let ending = self.nested(range, |scanner| scanner.template_block(open))?;
                    self.check_ending(range, ending, Sequence::EndFor, "endfor")?;
                }
                (directive, range) => return Ok((Some(directive), range)),
            }
        }
    }

    fn check_ending(&self, start: Range, ending: Ending, wanted: Sequence, word: &str) -> Result<()> {
        match ending {
            (Some(found), _) if found == wanted => Ok(()),
            (Some(_), range) => Err(self.out.source.error(range, format!("expected `%{{ {word} }}` here"))),
            (None, _) => Err(self.out.source.error(start, format!("this directive has no `%{{ {word} }}`"))),
        }
    }

    fn text(&mut self, open: &Open) -> Result<Stop> {
        let (range, stop) = match open.style {
            Style::Quoted => self.quoted_text(open)?,
            Style::Heredoc | Style::IndentedHeredoc => self.heredoc_text(open)?,
            Style::Bare => {
                let range = self.cursor.take(self.text_length(self.cursor.rest()));
                (range, if self.cursor.peek().is_some() { Stop::Sequence } else { Stop::End(self.cursor.here()) })
            }
        };
        if range.start < range.end {
            let strip_end = matches!((&stop, self.cursor.rest()), (Stop::Sequence, [_, _, b'~', ..]));
            self.out.segments.push(Segment::Text { range, strip_start: open.strip_next, strip_end });
        }
        Ok(stop)
    }

    fn quoted_text(&mut self, open: &Open) -> Result<(Range, Stop)> {
        let range = self.cursor.take(self.quoted_text_length(self.cursor.rest()));
        match self.cursor.peek() {
            Some(b'"') => Ok((range, Stop::End(self.cursor.take(1)))),
            Some(b'$' | b'%') => Ok((range, Stop::Sequence)),
            _ => {
                let fault = self.out.source.error(open.opener, "this string is not closed on its line");
                Err(fault.help("for text of several lines, write `\\n` or use a heredoc".to_owned()))
            }
        }
    }

    fn heredoc_text(&mut self, open: &Open) -> Result<(Range, Stop)> {
        let (source, start) = (self.out.source.text, self.cursor.at);
        let mut starts_line = source.get(..start).is_some_and(|before| before.ends_with('\n'));
        loop {
            let (rest, line_start) = (self.cursor.rest(), self.cursor.at);
            let length = self.line_text_length(rest);
            let line = self.cursor.take(length);
            let content = line.of(source);
            if content.strip_suffix('\r').unwrap_or(content).contains('\r') {
                return Err(self.out.source.error(line, "a carriage return in a heredoc must be part of a line break"));
            }
            match self.cursor.peek() {
                Some(b'$' | b'%') => return Ok((Range::new(start, self.cursor.at), Stop::Sequence)),
                _ if starts_line && content.trim() == open.marker => {
                    if self.is_file && !self.cursor.source.is_cut && self.cursor.peek().is_none() {
                        let fault =
                            self.out.source.error(line, "the line that closes a heredoc must end in a line break");
                        return Err(fault.help("add a line break at the end of the file".to_owned()));
                    }
                    let end = line_start + content.trim_end().len();
                    return Ok((Range::new(start, line_start), Stop::End(Range::new(end - open.marker.len(), end))));
                }
                Some(_) => self.cursor.at += 1,
                None => return Err(self.unclosed_heredoc(open)),
            }
            starts_line = true;
        }
    }

    fn unclosed_heredoc(&self, open: &Open) -> Fault {
        let help = format!("end it with a line that holds only `{}`", open.marker);
        self.out.source.error(open.opener, "this heredoc is never closed").unclosed().help(help)
    }

    fn sequence(&mut self, open: &mut Open) -> Result<(Sequence, Range)> {
        let is_directive = self.cursor.peek() == Some(b'%');
        let opener = self.cursor.take(2);
        self.cursor.eat(b'~');
        let sequence = if is_directive { self.directive()? } else { Sequence::Interpolation };
        self.out.segments.push(Segment::Sequence(sequence));
        if matches!(sequence, Sequence::Interpolation | Sequence::If | Sequence::For { .. }) {
            self.expression(Until::Bracket)?;
            self.emit(",", self.cursor.here());
        }
        self.cursor.skip_lines()?;
        open.strip_next = self.cursor.eat(b'~').is_some();
        Ok((sequence, opener.to(self.cursor.close(opener, b'}')?)))
    }

    fn directive(&mut self) -> Result<Sequence> {
        self.cursor.skip_lines()?;
        let before = self.cursor;
        Ok(match self.cursor.name().map(|name| name.of(self.out.source.text)) {
            Some("if") => Sequence::If,
            Some("else") => Sequence::Else,
            Some("endif") => Sequence::EndIf,
            Some("endfor") => Sequence::EndFor,
            Some("for") => {
                let first = self.loop_variable()?;
                let second = self.cursor.eat(b',').map(|_| self.loop_variable()).transpose()?;
                self.cursor.keyword("in").ok_or_else(|| self.cursor.expected("`in`"))?;
                Sequence::For { key: second.and(Some(first)), value: second.unwrap_or(first) }
            }
            _ => {
                let fault = before.expected("`if`, `else`, `endif`, `for` or `endfor` after `%{`");
                return Err(fault.help("for a literal `%{`, write `%%{`".to_owned()));
            }
        })
    }

    fn loop_variable(&mut self) -> Result<Range> {
        self.cursor.skip_lines()?;
        let name = self.cursor.name().ok_or_else(|| self.cursor.expected("a name for the variable of the loop"))?;
        self.cursor.skip_lines()?;
        Ok(name)
    }

    /// Whether the `{` at `brace` opens a sequence: it follows `$` or `%`, and that is not doubled.
    fn opens_sequence(&self, text: &[u8], brace: usize) -> bool {
        match text.get(..brace).unwrap_or_default() {
            [.., b'$', b'$'] | [.., b'%', b'%'] => false,
            [.., b'%'] => self.out.source.directives,
            before => before.ends_with(b"$"),
        }
    }

    /// Bytes up to the first sequence.
    fn text_length(&self, text: &[u8]) -> usize {
        memchr::memchr_iter(b'{', text)
            .find(|&brace| self.opens_sequence(text, brace))
            .map_or(text.len(), |brace| brace - 1)
    }

    /// Bytes up to the first sequence or line feed.
    fn line_text_length(&self, text: &[u8]) -> usize {
        let stop = |found| {
            if text.get(found) == Some(&b'\n') {
                Some(found)
            } else {
                self.opens_sequence(text, found).then(|| found - 1)
            }
        };
        memchr::memchr2_iter(b'{', b'\n', text).find_map(stop).unwrap_or(text.len())
    }

    /// Bytes up to the first sequence, closing quote or line break.
    fn quoted_text_length(&self, text: &[u8]) -> usize {
        const MAY_STOP: [bool; 256] = {
            let mut table = [false; 256];
            (table[b'"' as usize], table[b'{' as usize], table[b'\\' as usize]) = (true, true, true);
            (table[b'\n' as usize], table[b'\r' as usize]) = (true, true);
            table
        };
        let mut offset = 0;
        while let Some(skipped) = text[offset..].iter().position(|byte| MAY_STOP[usize::from(*byte)]) {
            offset += skipped;
            match text[offset] {
                b'{' if self.opens_sequence(text, offset) => return offset - 1,
                b'\\' if matches!(text.get(offset + 1), Some(b'"' | b'\\')) => offset += 2,
                b'{' | b'\\' => offset += 1,
                _ => return offset,
            }
        }
        text.len()
    }
}

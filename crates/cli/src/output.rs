//! Standard output: buffered, coloured only where wanted, and safe for text from users' files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::mpsc;

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use gruntle::{Diagnostic, Severity};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// The exit status. Wrong usage is 2, which the argument parser gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    Errors = 1,
    /// With `--exit-code`, when there are changes and no errors.
    Changes = 3,
}

impl Status {
    pub fn of<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        if diagnostics.into_iter().any(|each| each.severity == Severity::Error) { Self::Errors } else { Self::Fine }
    }
}

/// `text` with its control characters made visible, so that it can neither start a line nor steer the terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    let steers = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|each| if steers(each) { each.escape_default().to_string() } else { each.to_string() }).collect()
}

/// `1 unit`, `2 units`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `write!` to it is for people: styles are dropped unless colour is on.
pub struct Output {
    stdout: BufWriter<Stdout>,
    pub colored: bool,
}

impl Output {
    pub fn new(color: ColorChoice) -> Self {
        match color {
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
            ColorChoice::Auto => {}
        }
        let colored = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        Self { stdout: BufWriter::with_capacity(1 << 16, Stdout(io::stdout().lock())), colored }
    }

    pub fn write_fmt(&mut self, arguments: fmt::Arguments) -> io::Result<()> {
        let text = arguments.to_string();
        if self.colored { self.raw(&text) } else { write!(self.stdout, "{}", anstream::adapter::strip_str(&text)) }
    }

    /// Text for another program, exactly as it is.
    pub fn raw(&mut self, text: &str) -> io::Result<()> {
        self.stdout.write_all(text.as_bytes())
    }

    pub fn json(&mut self, document: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.stdout, document)?;
        self.raw("\n")
    }

    /// `answer` with `units` in place of its first empty object. They are encoded on several threads as they are written.
    pub fn json_with_units<U: Serialize + Sync>(
        &mut self,
        answer: &impl Serialize,
        units: &BTreeMap<String, U>,
        threads: usize,
    ) -> io::Result<()> {
        const UNITS_PER_SHARE: usize = 64;
        let encode = |share: &[(&String, &U)], text: &mut Vec<u8>| {
            serde::Serializer::collect_map(&mut serde_json::Serializer::new(text), share.iter().copied())
        };
        let frame = serde_json::to_string(answer)?;
        let (head, tail) = frame.split_at(frame.find("{}").map_or(0, |empty| empty + 1));
        let units: Vec<_> = units.iter().collect();
        let shares = units.chunks(UNITS_PER_SHARE);
        let threads = threads.clamp(1, shares.len().max(1));
        self.raw(head)?;
        std::thread::scope(|scope| {
            // The shares are dealt round, and this thread takes the first of each round.
            let helper = |turn| {
                let (sender, receiver) = mpsc::sync_channel(1);
                let mut own = shares.clone().skip(turn).step_by(threads);
                scope.spawn(move || {
                    own.try_for_each(|share| {
                        let mut text = Vec::with_capacity(share.len() << 12);
                        sender.send(encode(share, &mut text).map(|()| text))
                    })
                });
                receiver
            };
            let (helpers, mut text): (Vec<_>, _) = ((1..threads).map(helper).collect(), Vec::new());
            shares.clone().enumerate().try_for_each(|(position, share)| {
                text.clear();
                match (position % threads).checked_sub(1) {
                    Some(helper) => text = helpers[helper].recv().map_err(io::Error::other)??,
                    None => encode(share, &mut text)?,
                }
                self.raw(if position == 0 { "" } else { "," })?;
                self.stdout.write_all(&text[1..text.len() - 1])
            })
        })?;
        self.raw(tail)?;
        self.raw("\n")
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }

    /// Reports an error that kept the engine from being asked. `--json` still gets its one document.
    pub fn fail(&mut self, error: &anyhow::Error, json: bool) -> Status {
        let message = format!("{error:#}");
        // There is nowhere left to report a failure to report.
        let _ = if json {
            let diagnostic = serde_json::json!({ "severity": "error", "code": "invalid-request", "message": message });
            self.json(&serde_json::json!({ "diagnostics": [diagnostic] })).and_then(|()| self.finish())
        } else {
            writeln!(anstream::stderr(), "{RED}{BOLD}error{BOLD:#}: {}", visible(&message))
        };
        Status::Errors
    }
}

/// Standard output that takes a reader who has seen enough for no failure, so that the exit status stays the findings'.
struct Stdout(io::StdoutLock<'static>);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

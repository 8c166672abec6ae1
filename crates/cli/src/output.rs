//! Standard output and standard error: coloured only where wanted, and safe for text from users' files.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::mpsc;

use clap::ColorChoice;
use gruntle::api::Coverage;
use gruntle::api::Report;
use gruntle::api::report::Escaper;
pub use gruntle::api::report::{BOLD, DIM, RED, YELLOW, count, visible};
use gruntle::{Diagnostic, Severity};
use serde::Serialize;

const BUFFER_SIZE: usize = 1 << 16;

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

/// `write!` to it is for people: styles are dropped unless colour is on.
pub struct Output {
    stdout: Escaper<BufWriter<Stdout>>,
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
        Self { stdout: Escaper::new(BufWriter::with_capacity(BUFFER_SIZE, Stdout(io::stdout().lock()))), colored }
    }

    pub fn write_fmt(&mut self, arguments: fmt::Arguments) -> io::Result<()> {
        self.stdout.write_styled(&arguments.to_string(), self.colored)
    }

    /// Text without styles, such as Markdown. YAML and HCL must hold a tree's text only in double quotes or comments.
    pub fn raw(&mut self, text: &str) -> io::Result<()> {
        self.stdout.write_text(text)
    }

    /// The engine has escaped it already.
    pub fn report(&mut self, report: &Report) -> io::Result<()> {
        self.stdout.get_mut().write_all(report.text.as_bytes())
    }

    /// The report if there is one, or else the answer as JSON.
    pub fn answer(&mut self, answer: &impl Serialize, report: Option<&Report>) -> io::Result<()> {
        match report {
            Some(report) => self.report(report),
            None => self.json(answer),
        }
    }

    /// The last line of an answer for people.
    pub fn coverage(&mut self, coverage: &Coverage) -> io::Result<()> {
        writeln!(self, "{DIM}{}{DIM:#}", coverage.summary)
    }

    pub fn json(&mut self, document: &impl Serialize) -> io::Result<()> {
        // The encoder writes a few bytes at a time, and the filter is much faster on long stretches.
        let mut buffer = BufWriter::with_capacity(BUFFER_SIZE, &mut self.stdout);
        serde_json::to_writer(&mut buffer, document)?;
        buffer.into_inner()?.write_text("\n")
    }

    /// `answer` with `units` in place of its first empty object. They are encoded on several threads as they are written.
    pub fn json_with_units<U: Serialize + Sync>(
        &mut self,
        answer: &impl Serialize,
        units: &BTreeMap<String, U>,
        threads: usize,
    ) -> io::Result<()> {
        const UNITS_PER_SHARE: usize = 16;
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

    /// Reports an error that kept the command from finishing. `--json` still gets its one document if that can be
    /// written.
    pub fn fail(&mut self, error: &anyhow::Error, json: bool) -> Status {
        let message = format!("{error:#}");
        let cause = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        let diagnostic = serde_json::json!({ "severity": "error", "code": "invalid-request", "message": message });
        let is_reported = json
            && !cause.is_some_and(|cause| cause.is::<WriteFailed>())
            && self.json(&serde_json::json!({ "diagnostics": [diagnostic] })).and_then(|()| self.finish()).is_ok();
        if !is_reported {
            // There is nowhere left to report a failure to report.
            let _ = writeln!(stderr(), "{RED}{BOLD}error{BOLD:#}: {}", visible(&message));
        }
        Status::Errors
    }
}

/// Standard error, for `writeln!` with whole lines.
pub struct Stderr(Escaper<anstream::Stderr>);

pub fn stderr() -> Stderr {
    Stderr(Escaper::new(anstream::stderr()))
}

impl Stderr {
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) -> io::Result<()> {
        // `anstream` drops the styles where colour is not wanted.
        self.0.write_styled(&arguments.to_string(), true)
    }
}

/// Standard output that takes a reader who has seen enough for no failure, so that the exit status stays the findings'.
struct Stdout(io::StdoutLock<'static>);

#[derive(Debug)]
struct WriteFailed(io::Error);

impl fmt::Display for WriteFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot write to standard output: {}", self.0)
    }
}

impl std::error::Error for WriteFailed {}

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(otherwise),
        kind => Err(io::Error::new(kind, WriteFailed(error))),
    })
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

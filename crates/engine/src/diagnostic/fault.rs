//! Errors and warnings on their way to an answer.

use std::ops::{Deref, DerefMut};

use super::{Code, Obstacle, Severity, Span, codes};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error or a warning. It is boxed so that a `Result` stays small on the path where nothing fails.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Details {
    pub code: &'static Code,
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub suggestion: Option<String>,
    /// The text may quote the environment or a git-ignored file, so output meant for posting shows the code's summary
    /// instead.
    pub quotes_environment: bool,
    /// The limit that it is past.
    pub limit: Option<&'static str>,
    /// A limit stopped work that could have gone on to read any file.
    pub cuts_short: bool,
    /// It is about a missing file that git ignores. `try` catches it, and otherwise it is no error.
    pub is_of_ignored_file: bool,
    /// A syntax error in a file of configuration, which may therefore lack anything.
    pub leaves_gap: bool,
    /// A bracket, a comment or a heredoc is never closed.
    pub is_unclosed: bool,
    /// The file that cannot be read, as answers show it, and why.
    pub unread: Option<Box<(String, Obstacle)>>,
    /// It is that of a catalog entry which reads `values` outside any stack.
    pub lacks_values: bool,
    /// Its words are those of any fault of its code.
    pub is_censored: bool,
}

/// A [`Fault`] from a code and a format string.
macro_rules! fault {
    ($code:expr, $($message:tt)+) => { $crate::diagnostic::Fault::new(&$code, format!($($message)+)) };
}

/// Returns early with a [`Fault`].
macro_rules! bail {
    ($($fault:tt)+) => { return Err($crate::diagnostic::fault!($($fault)+)) };
}

pub(crate) use bail;
pub(crate) use fault;

impl Fault {
    #[cold]
    pub fn new(code: &'static Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            severity: code.severity,
            message: abridged(message.into()),
            span: None,
            notes: Vec::new(),
            help: None,
            suggestion: None,
            quotes_environment: false,
            limit: None,
            cuts_short: false,
            is_of_ignored_file: false,
            leaves_gap: false,
            is_unclosed: false,
            unread: None,
            lacks_values: false,
            is_censored: false,
        }))
    }

    /// `what` is past the field `name` of [`crate::limits::Limits`].
    pub fn limit(what: &str, name: &'static str, limit: impl Into<u64>) -> Self {
        let mut fault = fault!(codes::LIMIT_EXCEEDED, "{what} (the limit `{name}` is {})", limit.into());
        (fault.limit, fault.cuts_short) = (Some(name), name != "file_size");
        fault
    }

    pub fn cancelled() -> Self {
        Self::new(&codes::CANCELLED, "the evaluation was cancelled")
    }

    /// Places the fault, unless something nearer to its cause already has.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = self.span.or(span.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    pub fn suggest(mut self, hcl: impl Into<String>) -> Self {
        self.suggestion = Some(hcl.into());
        self
    }

    /// The fault as one of a file of configuration.
    pub fn in_configuration(mut self) -> Self {
        self.leaves_gap = self.is(&codes::SYNTAX);
        self
    }

    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub fn about(mut self, file: &str, obstacle: Obstacle) -> Self {
        self.unread = Some(Box::new((file.to_owned(), obstacle)));
        self
    }

    pub fn unclosed(mut self) -> Self {
        self.is_unclosed = true;
        self
    }

    /// What stands for the content that this fault keeps from being read.
    pub fn identity(&self) -> String {
        self.unread.as_deref().map_or(self.code.name.to_owned(), |(file, obstacle)| abridged(obstacle.encode(file)))
    }

    pub fn is(&self, code: &Code) -> bool {
        std::ptr::eq(self.code, code)
    }

    /// Whether both tell of one stop: a cancellation, or the same limit.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.is(earlier.code) && self.limit == earlier.limit && (self.limit.is_some() || self.is(&codes::CANCELLED))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The steps that making and keeping it take.
    pub fn cost(&self) -> u64 {
        const OWN_STEPS: u64 = 32;
        const BYTES_PER_STEP: u64 = 32;
        OWN_STEPS + self.message.len() as u64 / BYTES_PER_STEP
    }

    /// Whether the real tool would fail here too. Only then may `try`, `can` or an untaken branch swallow the fault.
    pub fn is_recoverable(&self) -> bool {
        let ours = [&codes::LIMIT_EXCEEDED, &codes::CANCELLED, &codes::CYCLE, &codes::UNSUPPORTED, &codes::UNAVAILABLE];
        !ours.iter().any(|code| self.is(code))
    }

    /// Drops all text that could quote a value.
    pub fn censored(mut self, reason: &str) -> Self {
        self.message = format!("{} (details are withheld: {reason})", self.code.summary);
        self.notes.clear();
        (self.help, self.suggestion, self.is_censored) = (None, None, true);
        self
    }
}

impl Deref for Fault {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Fault {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// A message may quote a name or a path of any length.
fn abridged(message: String) -> String {
    const KEPT_AT_EACH_END: usize = 1000;
    if message.len() <= 3 * KEPT_AT_EACH_END {
        return message;
    }
    let [head, tail] = [KEPT_AT_EACH_END, message.len() - KEPT_AT_EACH_END].map(|at| message.floor_char_boundary(at));
    format!("{} … {}", &message[..head], &message[tail..])
}

/// Attaches a place to the fault of a result.
pub(crate) trait At {
    fn at(self, span: impl Into<Option<Span>>) -> Self;
}

impl<T> At for Result<T> {
    #[inline]
    fn at(self, span: impl Into<Option<Span>>) -> Self {
        self.map_err(|fault| fault.at(span))
    }
}

/// A hint naming the candidate that `name` is most likely a misspelling of.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Every one of very many faults may ask, so each gets a bounded effort.
    const LONGEST_NAME: usize = 64;
    const MOST_CANDIDATES: usize = 1000;
    let tolerance = name.len().div_ceil(3).min(4);
    let letters = |text: &str| text.bytes().fold(0_u128, |letters, byte| letters | 1 << (byte % 128));
    let own = (name.len() <= LONGEST_NAME).then(|| letters(name))?;
    let near = candidates.into_iter().take(MOST_CANDIDATES).filter(|candidate| {
        *candidate != name
            && candidate.len().abs_diff(name.len()) <= tolerance
            && (letters(candidate) ^ own).count_ones() as usize <= tolerance + 1
    });
    let affordable = (2 * LONGEST_NAME * LONGEST_NAME) / (name.len() + 1).pow(2) + 2;
    let distances = near.take(affordable).map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    let (distance, best) = distances.min()?;
    (distance <= tolerance && distance < name.len()).then(|| format!("did you mean `{best}`?"))
}

/// The links of a cycle or path joined by arrows, with the middle of a long one left out.
pub(crate) fn chain(links: &[impl AsRef<str>]) -> String {
    const SHOWN_AT_EACH_END: usize = 4;
    let mut links: Vec<&str> = links.iter().map(AsRef::as_ref).collect();
    let gap = format!("… {} more …", links.len().saturating_sub(2 * SHOWN_AT_EACH_END));
    if links.len() > 2 * SHOWN_AT_EACH_END + 1 {
        links.splice(SHOWN_AT_EACH_END..links.len() - SHOWN_AT_EACH_END, [gap.as_str()]);
    }
    links.join(" → ")
}

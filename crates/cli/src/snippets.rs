//! Diagnostics for people, drawn with the lines that they point at.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gruntle::{Diagnostic, Location, Severity};

use crate::output::{Output, count, visible};
use crate::place;

/// Beyond this many findings of one kind, more of them teach nothing. `--json` has all.
const MOST_OF_A_KIND: usize = 20;
const MOST_UNITS_NAMED: usize = 5;
const MOST_LINES_SHOWN: u32 = 4;

/// One diagnostic for each distinct fault, naming the units that have it.
pub fn fold<'a>(by_unit: impl IntoIterator<Item = (&'a String, &'a Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    let mut units: BTreeMap<&Diagnostic, Vec<String>> = BTreeMap::new();
    for (unit, diagnostics) in by_unit {
        diagnostics.iter().for_each(|diagnostic| units.entry(diagnostic).or_default().push(unit.clone()));
    }
    let folded = units.into_iter().map(|(diagnostic, units)| {
        let mut diagnostic = diagnostic.clone();
        diagnostic.units = units;
        diagnostic
    });
    folded.collect()
}

/// `a, b and 3 more`.
pub fn name_units(units: &[String]) -> String {
    let named = units[..units.len().min(MOST_UNITS_NAMED)].join(", ");
    if units.len() > MOST_UNITS_NAMED { format!("{named} and {} more", units.len() - MOST_UNITS_NAMED) } else { named }
}

/// Each diagnostic with the other places that have the very same words. One that joins units keeps its own drawing.
fn with_repeats<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<(&'a Diagnostic, Vec<&'a Location>)> {
    let (mut all, mut firsts) = (Vec::<(_, Vec<_>)>::new(), HashMap::new());
    for diagnostic in diagnostics {
        let Diagnostic { severity, code, message, notes, help, suggestion, .. } = diagnostic;
        let place = diagnostic.location.as_ref().filter(|_| !code.contains("collision"));
        let first =
            place.map(|_| *firsts.entry((severity, code, message, notes, help, suggestion)).or_insert(all.len()));
        match first.and_then(|first| all.get_mut(first)) {
            Some((_, repeats)) => repeats.extend(place),
            None => all.push((diagnostic, Vec::new())),
        }
    }
    all
}

/// Draws diagnostics whose files are relative to `dir`.
pub fn draw<'a>(out: &mut Output, dir: &Path, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> io::Result<()> {
    draw_from(source_text, out, dir, diagnostics)
}

/// Draws them by their places alone, for files that are not those on the disk.
pub fn draw_places(out: &mut Output, dir: &Path, diagnostics: &[Diagnostic]) -> io::Result<()> {
    draw_from(|_| String::new(), out, dir, diagnostics)
}

fn draw_from<'a>(
    read: fn(&Path) -> String,
    out: &mut Output,
    dir: &Path,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> io::Result<()> {
    let mut drawn: BTreeMap<&str, usize> = BTreeMap::new();
    let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
    let mut files: HashMap<PathBuf, String> = HashMap::new();
    for (diagnostic, repeats) in with_repeats(diagnostics) {
        let of_its_kind = drawn.entry(diagnostic.code).or_default();
        *of_its_kind += 1;
        if *of_its_kind <= MOST_OF_A_KIND {
            let file = diagnostic.location.as_ref().map(|location| dir.join(&location.file));
            let text = file.clone().map(|file| &*files.entry(file).or_insert_with_key(|file| read(file)));
            let renderer = if out.colored { Renderer::styled() } else { Renderer::plain() };
            let name = |at: &Location| visible(&place::from_shell(dir, &at.file)).into_owned();
            let own = diagnostic.location.as_ref().map(name).unwrap_or_default();
            writeln!(out, "{}", renderer.render(&groups(diagnostic, own, text.map_or("", String::as_str))))?;
            for at in repeats {
                writeln!(out, "  also at {}:{}:{}", name(at), at.line, at.column)?;
            }
            writeln!(out)?;
        } else {
            *left_out.entry(diagnostic.code).or_default() += 1 + repeats.len();
        }
    }
    for (code, more) in left_out {
        writeln!(out, "… and {} of the kind {code}; --json lists all.\n", count(more, "more finding"))?;
    }
    Ok(())
}

/// A file that is not there to read is shown by its place alone.
fn source_text(file: &Path) -> String {
    let text = file.is_file().then(|| std::fs::read_to_string(file).ok()).flatten().unwrap_or_default();
    text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned()
}

fn groups<'a>(diagnostic: &'a Diagnostic, file: String, text: &'a str) -> Vec<Group<'a>> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(visible(&diagnostic.message)).id(diagnostic.code));
    if let Some(location) = &diagnostic.location {
        group = match excerpt(location, text).filter(|_| !diagnostic.message.contains("sensitive")) {
            Some(snippet) => group.element(snippet.path(file)),
            None => {
                group.element(Origin::path(file).line(location.line as usize).char_column(location.column as usize))
            }
        };
    }
    let own_file = |unit: &String| {
        diagnostic
            .location
            .as_ref()
            .is_some_and(|at| Path::new(&at.file).parent() == Some(Path::new(if unit == "." { "" } else { unit })))
    };
    let units = match &diagnostic.units[..] {
        [] => None,
        [only] if only == "." || own_file(only) => None,
        units => Some(format!("in {}: {}", count(units.len(), "unit"), name_units(units))),
    };
    for note in units.iter().chain(&diagnostic.notes) {
        group = group.element(Level::NOTE.message(visible(note).into_owned()));
    }
    let suggestion =
        diagnostic.suggestion.iter().flat_map(|hcl| hcl.lines()).map(|line| format!("\n{}", visible(line)));
    let help: String = diagnostic.help.iter().map(|help| visible(help).into_owned()).chain(suggestion).collect();
    vec![if help.is_empty() { group } else { group.element(Level::HELP.message(help)) }]
}

/// Whether source text may spell a backend's credential, which no output shows. The place is enough to find it.
fn may_hold_credential(lines: &str) -> bool {
    const SIGNS: &str = "access_key _secret client_key conn_str credentials customer_key encryption_key external_id \
                         headers http_auth passphrase password private_key secret_id secret_key sensitive( token";
    let in_url = |rest: &str| rest.contains('@') || (rest.contains('?') && lines.contains("address"));
    let after_scheme = lines.split_once("://").or_else(|| lines.split_once("address")).map(|(_, rest)| rest);
    SIGNS.split(' ').any(|sign| lines.contains(sign)) || after_scheme.is_some_and(in_url)
}

/// The first lines of the stretch, with the stretch underlined.
fn excerpt<'a>(location: &Location, text: &'a str) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let line_start =
        |line: u32| text.split_inclusive('\n').take(line.saturating_sub(1) as usize).map(str::len).sum::<usize>();
    let fits = location.end_line - location.line < MOST_LINES_SHOWN;
    let last_line = if fits { location.end_line } else { location.line };
    let (from, last) = (line_start(location.line), line_start(last_line));
    let lines = text.get(from..line_start(last_line + 1))?.trim_end();
    let offset = |start: usize, column: u32| {
        let rest = lines.get(start..).unwrap_or_default();
        rest.char_indices().nth(column.saturating_sub(1) as usize).map_or(lines.len(), |(offset, _)| start + offset)
    };
    let start = offset(0, location.column);
    let end = if fits { offset(last - from, location.end_column) } else { lines.len() };
    let annotation = AnnotationKind::Primary.span(start..end.max(start));
    (!lines.is_empty() && !may_hold_credential(lines))
        .then(|| Snippet::source(lines).line_start(location.line as usize).fold(false).annotation(annotation))
}

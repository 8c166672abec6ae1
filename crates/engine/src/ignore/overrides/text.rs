//! The override file: writing it, and recognizing one that was written before.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Entries;
use crate::diagnostic::{Fault, FileId, Range, Span, codes, fault};
use crate::ignore::sources::Declared;
use crate::terraform::Resource;
use crate::value::{ExactPath, quote_hcl};
use crate::vfs::path;
use crate::world::Run;

pub(crate) const OVERRIDE_FILE: &str = "gruntle_override.tf";

/// How a file that gruntle may replace or remove begins.
const SIGNATURE: &str = "# Written by `gruntle ignore --write-override`.";
const ONE_RUN: &str = "# this run only";

/// An override replaces a resource's own `ignore_changes`, so those are repeated.
pub(super) fn write(blocks: &[(&Declared, &Entries)]) -> String {
    let mut text = format!("{SIGNATURE} Edits are lost when it runs again.\n");
    if blocks.iter().any(|(_, entries)| entries.values().any(|one_run| *one_run)) {
        text.push_str("# Marked entries hide later edits too: after apply, run `gruntle ignore --remove-override`.\n");
    }
    for (declared, entries) in blocks {
        let mark = |one_run: Option<&bool>| if one_run == Some(&true) { format!(" {ONE_RUN}") } else { String::new() };
        let list = match entries.first_key_value().filter(|(path, _)| path.0.is_empty()) {
            Some((_, one_run)) => format!("all{}", mark(Some(one_run))),
            None => {
                let own: BTreeSet<_> = declared.own.iter().collect();
                let paths: BTreeSet<_> = own.iter().copied().chain(entries.keys()).collect();
                let line = |path| format!("      {path},{}\n", mark(entries.get(path).filter(|_| !own.contains(path))));
                format!("[\n{}    ]", paths.into_iter().map(line).collect::<String>())
            }
        };
        let header = header(&declared.address);
        let _ = write!(text, "\n{header} {{\n  lifecycle {{\n    ignore_changes = {list}\n  }}\n}}\n");
    }
    text
}

fn header(address: &str) -> String {
    let (kind, name) = address.split_once('.').unwrap_or_default();
    format!("resource {} {}", quote_hcl(kind), quote_hcl(name))
}

/// What is found under the name of the override file.
pub(crate) enum Written<'w> {
    Nothing,
    /// Something that gruntle did not write, or cannot read.
    ByOthers,
    ByGruntle(FileId, &'w str),
}

pub(crate) fn not_ours(file: &str) -> Fault {
    fault!(codes::OVERRIDE_BLOCKED, "{file} was not written by gruntle, so it is left alone")
}

pub(crate) fn read_override<'w>(run: &mut Run<'w>, dir: &str) -> Written<'w> {
    let file = path::child(dir, OVERRIDE_FILE);
    let is_listed = run.list(dir).is_ok_and(|listing| listing.iter().any(|(name, _)| name == OVERRIDE_FILE));
    if !is_listed {
        return Written::Nothing;
    }
    let content = run.read(&file).ok().and_then(|content| Some((content.file, content.text().ok()?)));
    match content {
        Some((file, text)) if text.trim_start_matches('\u{feff}').starts_with(SIGNATURE) => {
            Written::ByGruntle(file, text)
        }
        _ => Written::ByOthers,
    }
}

impl Written<'_> {
    /// The first mark of an entry that is good for one run only.
    pub fn first_mark(&self) -> Option<Span> {
        let Self::ByGruntle(file, text) = self else { return None };
        let mut marks = text.match_indices(ONE_RUN).map(|(start, _)| Range::new(start, start + ONE_RUN.len()));
        let range = marks.find(|range| text[range.end as usize..].starts_with(['\r', '\n']))?;
        Some(Span { file: *file, range })
    }

    /// The entries of `resource`, in a module loaded with this file, that come from this file.
    pub fn entries(&self, resource: &Resource) -> Entries {
        let mut entries = Entries::new();
        let Self::ByGruntle(file, text) = self else { return entries };
        let is_marked = |rest: &str| rest.lines().next().is_some_and(|line| line.trim_end().ends_with(ONE_RUN));
        for entry in &resource.lifecycle.ignore_changes {
            let rest = entry.span.filter(|span| span.file == *file).and_then(|it| text.get(it.range.start as usize..));
            entries.extend(rest.map(|rest| (entry.path.clone(), is_marked(rest))));
        }
        if resource.lifecycle.ignore_all {
            let rest =
                text.split_once(&header(&resource.address)).and_then(|(_, rest)| rest.split_once("ignore_changes = "));
            entries.extend(
                rest.filter(|(_, it)| it.starts_with("all")).map(|(_, it)| (ExactPath::default(), is_marked(it))),
            );
        }
        entries
    }
}

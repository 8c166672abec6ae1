//! `gruntle_override.tf`: its text, and what an existing one holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::address::Address;
use crate::diagnostic::{Fault, FileId, Range, Span, codes, fault};
use crate::terraform::Resource;
use crate::value::{ExactPath, quote_hcl};
use crate::vfs::path;
use crate::world::Run;

pub(crate) const OVERRIDE_FILE: &str = "gruntle_override.tf";

/// How a file that gruntle may replace or remove begins.
const SIGNATURE: &str = "# Written by `gruntle ignore --write-override`.";
const ONE_RUN: &str = "# this run only";

/// How long an entry of `ignore_changes` may stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lifetime {
    /// It hides nothing but what rules ask to hide.
    Lasting,
    /// It hides no real change of the plan at hand, but would hide later ones.
    OneRun,
}

pub(crate) type Entries = BTreeMap<ExactPath, Lifetime>;

pub(super) fn has_one_run(entries: &Entries) -> bool {
    entries.values().any(|lifetime| *lifetime == Lifetime::OneRun)
}

/// One `resource` block of the file.
pub(super) struct OverrideBlock<'a> {
    /// Within its module.
    pub address: &'a str,
    /// An override replaces a resource's own `ignore_changes`, so those are repeated.
    pub own: &'a [ExactPath],
    pub entries: &'a Entries,
}

/// `unit` is the path from the file's folder to the one unit that it is for, if that is another folder. With it the
/// file can be found even when the unit no longer parses.
pub(super) fn write(blocks: &[OverrideBlock], unit: Option<&str>) -> String {
    let mut text = format!("{SIGNATURE} Edits are lost when it runs again.\n");
    text.extend(unit.map(|unit| unit_line(unit) + "\n"));
    if blocks.iter().any(|block| has_one_run(block.entries)) {
        text.push_str("# Marked entries hide later edits too: once planned, run `gruntle ignore --remove-override`.\n");
    }
    let mark = |lifetime| if lifetime == Some(&Lifetime::OneRun) { format!(" {ONE_RUN}") } else { String::new() };
    for OverrideBlock { address, own, entries } in blocks {
        let list = match entries.get(&ExactPath::default()) {
            Some(lifetime) => format!("all{}", mark(Some(lifetime))),
            None => {
                let own: BTreeSet<_> = own.iter().collect();
                let paths: BTreeSet<_> = own.iter().copied().chain(entries.keys()).collect();
                let line = |path| format!("      {path},{}\n", mark(entries.get(path).filter(|_| !own.contains(path))));
                format!("[\n{}    ]", paths.into_iter().map(line).collect::<String>())
            }
        };
        let header = header(address);
        let _ = write!(text, "\n{header} {{\n  lifecycle {{\n    ignore_changes = {list}\n  }}\n}}\n");
    }
    text
}

fn unit_line(unit: &str) -> String {
    format!("# For the unit in {}.", quote_hcl(unit))
}

fn header(address: &str) -> String {
    let labels: Vec<String> = Address(address).steps().map(|step| quote_hcl(step.name)).collect();
    format!("resource {}", labels.join(" "))
}

/// Whether this is the name under which the command line writes a file before it renames it.
pub(super) fn is_temporary_file(name: &str) -> bool {
    let digits = name.strip_prefix(".gruntle-").and_then(|rest| rest.strip_suffix(".tmp"));
    digits.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What is found under the name of the override file.
pub(crate) enum ExistingOverride<'w> {
    Nothing,
    /// Something that gruntle did not write, or cannot read.
    ByOthers,
    ByGruntle(FileId, &'w str),
}

pub(super) fn not_ours(file: &str) -> Fault {
    fault!(codes::OVERRIDE_BLOCKED, "{file} was not written by gruntle, so it is left alone")
}

/// The fault of an override for one run that is still there, given its [`ExistingOverride::first_mark`].
pub(crate) fn left_behind(mark: Span) -> Fault {
    let fault = fault!(codes::OVERRIDE_LEFT_BEHIND, "this override was good for one run only, and hides later edits");
    fault.help("run `gruntle ignore --remove-override` on the unit, then plan again".to_owned()).at(mark)
}

pub(crate) fn read_override<'w>(run: &mut Run<'w>, dir: &str) -> ExistingOverride<'w> {
    let is_listed = run.list(dir).is_ok_and(|listing| listing.iter().any(|(name, _)| name == OVERRIDE_FILE));
    if !is_listed {
        return ExistingOverride::Nothing;
    }
    let content = run.read(&path::child(dir, OVERRIDE_FILE)).ok();
    match content.and_then(|content| Some((content.file, content.text().ok()?))) {
        Some((file, text)) if text.trim_start_matches('\u{feff}').starts_with(SIGNATURE) => {
            ExistingOverride::ByGruntle(file, text)
        }
        _ => ExistingOverride::ByOthers,
    }
}

impl ExistingOverride<'_> {
    /// The first mark of an entry that is good for one run only.
    pub fn first_mark(&self) -> Option<Span> {
        let Self::ByGruntle(file, text) = self else { return None };
        let mut marks = text.match_indices(ONE_RUN).map(|(start, _)| Range::new(start, start + ONE_RUN.len()));
        let ends_line = |rest: &str| rest.lines().next().is_none_or(|rest| rest.trim().is_empty());
        let range = marks.find(|range| ends_line(&text[range.end as usize..]))?;
        Some(Span { file: *file, range })
    }

    /// Whether the file says that it is for the unit at this path from its folder.
    pub(super) fn is_for(&self, unit: &str) -> bool {
        matches!(self, Self::ByGruntle(_, text) if text.lines().nth(1).map(str::trim_end) == Some(&unit_line(unit)))
    }

    /// The entries of `resource`, in a module loaded with this file, that come from this file.
    pub fn entries(&self, resource: &Resource) -> Entries {
        let mut entries = Entries::new();
        let Self::ByGruntle(file, text) = self else { return entries };
        let lifetime = |rest: &str| match rest.lines().next() {
            Some(line) if line.trim_end().ends_with(ONE_RUN) => Lifetime::OneRun,
            _ => Lifetime::Lasting,
        };
        for entry in &resource.lifecycle.ignore_changes {
            let rest = entry.span.filter(|span| span.file == *file).and_then(|it| text.get(it.range.start as usize..));
            entries.extend(rest.map(|rest| (entry.path.clone(), lifetime(rest))));
        }
        if resource.lifecycle.ignore_all {
            let block = text.split_once(&header(&resource.address)).map(|(_, block)| block);
            let list = block.and_then(|block| block.split_once("ignore_changes = ")).map(|(_, list)| list);
            entries.extend(list.filter(|it| it.starts_with("all")).map(|it| (ExactPath::default(), lifetime(it))));
        }
        entries
    }
}

//! The lines that a change has edited, and which of them a value goes back to.

use std::cell::{RefCell, RefMut};

use super::{Edits, MASKING};
use crate::diagnostic::{Range, Span};
use crate::hashing::HashSet;
use crate::terraform::{Applied, Detail, Instance};
use crate::terragrunt::Mocks;
use crate::tree::{Deployment, Session, Unit};
use crate::value::{Key, Value};
use crate::world::{Binding, Run, Trace};

/// The runs of lines in `new` that `old` lacks, and an empty range where lines were only removed. In code, blank lines,
/// indentation and the alignment of `=` count only inside a heredoc.
pub(super) fn hunks(old: &str, new: &str, is_code: bool) -> Vec<Range> {
    const MOST_PAIRS: usize = 1 << 22;
    let (old, new) = (lines(old, is_code), lines(new, is_code));
    let start = old.iter().zip(&new).take_while(|(a, b)| a.0 == b.0).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a.0 == b.0).count();
    let (gone, come) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let width = come.len() + 1;
    if (gone.len() + 1).saturating_mul(width) > MOST_PAIRS {
        return Vec::new();
    }
    // How many lines the rests of the two have in common, in order.
    let mut common = vec![0_u16; (gone.len() + 1) * width];
    for (from, to) in (0..gone.len()).rev().flat_map(|from| (0..come.len()).rev().map(move |to| (from, to))) {
        let at = from * width + to;
        common[at] = if gone[from].0 == come[to].0 {
            common[at + width + 1] + 1
        } else {
            common[at + width].max(common[at + 1])
        };
    }
    let (mut hunks, mut from, mut to) = (Vec::new(), 0, 0);
    while from < gone.len() || to < come.len() {
        let (first, first_gone) = (to, from);
        while (from < gone.len() || to < come.len()) && gone.get(from).map(|it| &it.0) != come.get(to).map(|it| &it.0) {
            let at = from * width + to;
            let is_added = to < come.len() && (from == gone.len() || common[at + 1] >= common[at + width]);
            *(if is_added { &mut to } else { &mut from }) += 1;
        }
        if to > first {
            hunks.push(come[first].1.to(come[to - 1].1));
        } else if from > first_gone {
            let next = new.get(start + to).or(new.last()).map_or(0, |line| line.1.start);
            hunks.push(Range { start: next, end: next });
        }
        (from, to) = ((from + 1).min(gone.len()), (to + 1).min(come.len()));
    }
    hunks
}

/// What counts of each line, in two parts, and where the line is.
fn lines(text: &str, is_code: bool) -> Vec<([&str; 2], Range)> {
    let mut end = 0;
    let mut rest = text.split_inclusive('\n').map(|line| {
        end += line.len();
        // A blank line has its break, so that it is not taken for a removal.
        let bare = Some(line.trim()).filter(|it| !it.is_empty());
        let start = end - bare.map_or(line, |_| line.trim_start()).len();
        (line.trim_end_matches(['\r', '\n']), Range::new(start, start + bare.map_or(1, str::len)))
    });
    if !is_code {
        return rest.map(|(line, range)| ([line, ""], range)).collect();
    }
    let mut lines = Vec::new();
    while let Some((line, range)) = rest.find(|(line, _)| !line.trim().is_empty()) {
        let sides = line.split_once('=').filter(|(name, _)| name.matches('"').count() % 2 == 0);
        lines.push((sides.map_or([line, ""], Into::into).map(str::trim), range));
        let Some(marker) = heredoc_marker(line) else { continue };
        let body: Vec<_> = rest.by_ref().take_while(|(line, _)| line.trim() != marker).collect();
        let filled = body.iter().filter(|(it, _)| line.contains("<<-") && !it.trim().is_empty());
        let margin = filled.map(|(it, _)| it.len() - it.trim_start().len()).min().unwrap_or(0);
        lines.extend(body.iter().map(|(line, range)| ([line.get(margin..).unwrap_or(line), ""], *range)));
    }
    lines
}

/// The word that will end the heredoc which a line opens.
fn heredoc_marker(line: &str) -> Option<&str> {
    let word = line.rsplit_once("<<")?.1.trim().trim_start_matches('-');
    crate::value::is_identifier(word).then_some(word)
}

/// Where the attribute or block ends that `text` starts with.
fn extent(text: &str) -> usize {
    let (mut depth, mut end, mut marker) = (0, 0, None);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if marker.take_if(|marker| line.trim() == *marker).is_none() && marker.is_none() {
            let unescaped = line.replace("\\\"", "");
            let count =
                |brackets: [char; 3]| unescaped.split('"').step_by(2).flat_map(|code| code.matches(brackets)).count();
            depth += count(['(', '[', '{']) as isize - count([')', ']', '}']) as isize;
            marker = heredoc_marker(line);
        }
        if depth <= 0 && marker.is_none() {
            break;
        }
    }
    end
}

/// A unit evaluated again, with the history of each value.
struct Traced {
    trace: Trace,
    unit: Unit,
    variables: Value,
    /// They take far longer, and are evaluated when first asked for.
    instances: Option<Vec<Instance>>,
}

/// Finds the edited lines behind the changes of one unit.
pub(super) struct EditFinder<'a> {
    edits: &'a Edits,
    session: &'a Session<'a>,
    unit: &'a Unit,
    traced: RefCell<Option<Traced>>,
}

impl<'a> EditFinder<'a> {
    pub fn new(edits: &'a Edits, session: &'a Session<'a>, unit: &'a Unit) -> Self {
        Self { edits, session, unit, traced: Default::default() }
    }

    /// The edit, if all that units read of the change is one line, or lines that are removed in one place.
    pub fn only(&self) -> Option<Span> {
        let (file, range) = self.edits.only_hunk()?;
        let file = self.session.world.files.id(file);
        (!range.of(self.text(file)?).contains('\n')).then_some(Span { file, range })
    }

    fn text(&self, file: crate::diagnostic::FileId) -> Option<&'a str> {
        Run::new(self.session.world).read_id(file).ok()?.hcl().ok()
    }

    /// The first edited line of the attribute or block at `site`. With `is_alone`, none if it has several edits.
    pub fn within(&self, site: Option<Span>, is_alone: bool) -> Option<Span> {
        let Span { file, range: Range { start, .. } } = site?;
        let hunks = Some(self.edits.hunks(self.session.world.files.path(file))).filter(|it| !it.is_empty())?;
        let end = start + u32::try_from(extent(self.text(file)?.get(start as usize..)?)).ok()?;
        let mut inside = hunks.iter().filter(|hunk| hunk.start < end && hunk.end > start);
        let first = inside.next().filter(|_| !is_alone || inside.next().is_none())?.start.max(start);
        Some(Span { file, range: Range { start: first, end: first } })
    }

    /// The edit behind a variable that was `before`.
    pub fn of_variable(&self, name: &str, before: Option<&Value>, after: &Value) -> Option<Span> {
        let mut path = vec![Key::Name(name.into())];
        before.into_iter().for_each(|before| first_difference(before, after, &mut path));
        self.only().or_else(|| {
            let Traced { trace, variables, .. } = &*self.traced();
            self.behind(trace, variables, &path)
        })
    }

    /// The edit behind the part at `path` of the arguments of an instance.
    pub fn of_argument(&self, address: &str, path: &[Key]) -> Option<Span> {
        self.only().or_else(|| {
            let Traced { trace, unit, instances, .. } = &mut *self.traced();
            let instances = instances.get_or_insert_with(|| {
                let (mut run, caches) = (Run::new(self.session.world), &self.session.caches.terraform);
                run.trace = Some(std::mem::take(trace));
                let deployment = Deployment::load(&mut run, unit);
                let evaluation = deployment.evaluate(&mut run, caches, Detail::Values, MASKING, &mut Applied);
                *trace = run.trace.take().unwrap_or_default();
                evaluation.instances
            });
            let instance = instances.iter().find(|it| it.address == address)?;
            // An argument that is gone has no history.
            let is_gone = instance.arguments.at_path(path).is_none();
            self.behind(trace, &instance.arguments, path)
                .or_else(|| self.within(instance.resource.span.filter(|_| is_gone), true))
        })
    }

    fn traced(&self) -> RefMut<'_, Traced> {
        let trace = || {
            let (mut run, caches) = (Run::new(self.session.world), &self.session.caches.terraform);
            run.trace.insert(Trace::default()).shares_modules = true;
            let unit = self.unit.reevaluate(&mut run, self.session, Mocks::Unknown);
            let variables = Deployment::load(&mut run, &unit).variables(&mut run, caches).clone();
            Traced { trace: run.trace.take().unwrap_or_default(), unit, variables, instances: None }
        };
        RefMut::map(self.traced.borrow_mut(), |traced| traced.get_or_insert_with(trace))
    }

    /// Asks the part of `whole` at `path` first, and then each collection around it.
    fn behind(&self, trace: &Trace, whole: &Value, path: &[Key]) -> Option<Span> {
        let mut parts = (1..=path.len()).rev().filter_map(|length| whole.at_path(&path[..length]));
        let mut seen = HashSet::default();
        parts.find_map(|part| self.in_history(trace, &part, &mut seen))
    }

    fn in_history(&self, trace: &Trace, value: &Value, seen: &mut HashSet<u32>) -> Option<Span> {
        const MOST_STEPS: usize = 200;
        let is_whole = value.member_count().is_some();
        let mut steps: Vec<_> =
            trace.history(value).take_while(|(time, _)| seen.len() < MOST_STEPS && seen.insert(*time)).collect();
        let mut first = value.site();
        steps
            .iter()
            .for_each(|(_, Binding::Named { before, .. } | Binding::Overrode { before, .. })| first = before.site());
        steps.reverse();
        let earliest = self.within(trace.in_file(first), is_whole);
        earliest.or_else(|| {
            steps.into_iter().find_map(|(_, binding)| {
                let Binding::Named { site, uses, .. } = binding else { return None };
                let own = self.within(trace.in_file(*site), true);
                own.or_else(|| uses.iter().find_map(|used| self.in_history(trace, &used.value, seen)))
            })
        })
    }
}

/// Extends `path` to the first member in which two values differ, as far as `new` has it.
fn first_difference(old: &Value, new: &Value, path: &mut Vec<Key>) {
    let names = new.entries().map(|(name, _)| Key::Name(name.into()));
    let mut keys = names.chain((0..new.as_slice().map_or(0, <[_]>::len)).map(Key::Index));
    let Some(key) = keys.find(|key| old.member(key) != new.member(key)) else { return };
    let members = old.member(&key).zip(new.member(&key));
    path.push(key);
    members.into_iter().for_each(|(old, new)| first_difference(old, new, path));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_changed_added_and_removed_lines() {
        let new = "a   = 1\n\nb = 3\nc = 3\ne = 5\nf = 6\ng = 7\n";
        let hunks = hunks("a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n", new, true);
        assert_eq!(Vec::from_iter(hunks.iter().map(|it| it.of(new))), ["b = 3", "", "f = 6\ng = 7"]);
        assert!(new[hunks[1].start as usize..].starts_with("e = 5"));
    }

    #[test]
    fn space_counts_in_texts_alone() {
        let edited = |old, new, is_code| Vec::from_iter(hunks(old, new, is_code).iter().map(|it| it.of(new)));
        let old = "a = <<-END\n  x:\n  y: 1\nEND\n";
        assert_eq!(edited(old, "a = <<-END\n  x:\n    y: 1\nEND\n", true), ["y: 1"]);
        assert_eq!(edited(old, "a = <<-END\n  x:\n\n  y: 1\nEND\n", true), ["\n"]);
        assert!(edited(old, "  a  = <<-END\r\n    x:\r\n    y: 1\r\n  END\r\n", true).is_empty());
        assert_eq!(edited("x:\ny: 1\n", "x:\n  y: 1\n", false), ["y: 1"]);
        assert_eq!(edited("[\n\"a=b\"]", "[\n\"a = b\"]", true), ["\"a = b\"]"]);
    }
}

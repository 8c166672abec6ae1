//! A matched change as an entry of `ignore_changes`. Where the tools cannot name the value itself, the entry names the nearest
//! collection around it, which would hide later edits and so is good for one run only.

use crate::ignore::changes::{Masker, Match, Place};
use crate::ignore::override_file::Lifetime;
use crate::ignore::rules::{Segment, SegmentKind};
use crate::ignore::schema::{is_list, type_at};
use crate::ignore::verdict::{Verdict, key_of};
use crate::value::{ExactPath, ExactStep, Type, is_identifier};

/// An entry of `ignore_changes` that would keep a value.
pub(super) struct Candidate {
    pub path: ExactPath,
    pub lifetime: Lifetime,
}

/// The entries that would keep `matched`, best first.
pub(super) fn candidates(verdict: &Verdict, masker: &Masker, matched: &Match, pattern: &[Segment]) -> Vec<Candidate> {
    let (mut steps, mut candidates) = (Vec::new(), Vec::new());
    let mut lifetime = Lifetime::Lasting;
    let whole = |steps: &[ExactStep]| Candidate { path: ExactPath(steps.to_vec()), lifetime: Lifetime::OneRun };
    for (depth, step) in matched.change.path.iter().enumerate() {
        let kind = pattern.get(depth).map_or(SegmentKind::Attribute, Segment::kind);
        let is_written = matches!(kind, SegmentKind::Attribute | SegmentKind::Literal);
        let step = match &step.place {
            _ if masker.hides(step) && !is_written => None,
            Place::Name(name) => member(verdict, &steps, name, depth + 1 == matched.change.path.len()),
            Place::Element { before, after, .. } => before
                .filter(|_| before == after && (is_written || is_known_list(verdict, &steps)))
                .map(ExactStep::Index),
        };
        let Some(step) = step else { return vec![whole(&steps)] };
        if matches!(step, ExactStep::Index(_)) && !is_written {
            lifetime = Lifetime::OneRun;
            // The whole list is safe against elements that move between the two plans, so it is tried first.
            candidates = Vec::from_iter((kind == SegmentKind::Selector).then(|| whole(&steps)));
        }
        steps.push(step);
    }
    let last_index = steps.iter().rposition(|step| matches!(step, ExactStep::Index(_)));
    let whole_list = last_index.map(|end| whole(&steps[..end]));
    candidates.push(Candidate { path: ExactPath(steps), lifetime });
    candidates.extend(whole_list);
    candidates
}

fn member(verdict: &Verdict, steps: &[ExactStep], name: &str, is_last: bool) -> Option<ExactStep> {
    // A guess would not do: a key on an object hides all of it, and `.name` on a map does nothing.
    let is_map = verdict.is_map_at(steps)?;
    let step = if is_map { ExactStep::Key(name.into()) } else { ExactStep::Attribute(name.into()) };
    let keys: Vec<_> = steps.iter().chain([&step]).map(key_of).collect();
    let on_both_sides = [verdict.before(), &verdict.configured].iter().all(|side| side.at_path(&keys).is_some());
    let resolves = on_both_sides || steps.is_empty() || is_map && is_last;
    Some(step).filter(|_| resolves && (is_map || is_identifier(name)))
}

fn is_known_list(verdict: &Verdict, steps: &[ExactStep]) -> bool {
    let declared = verdict.declared.zip(steps.split_first());
    match declared.and_then(|(declared, (root, rest))| type_at(declared.type_of(&key_of(root))?, rest)) {
        Some(ty) => matches!(ty, Type::List(_) | Type::Tuple(_)),
        None => matches!(steps.last(), Some(ExactStep::Attribute(name)) if is_list(&verdict.resource.kind, name)),
    }
}

//! A hit as an entry of `ignore_changes`. Where the tools cannot name the value itself, the entry names the nearest
//! collection around it, which would hide later edits and so is good for one run only.

use crate::ignore::changes::{Hit, Place, Screen, Spelling, identity};
use crate::ignore::rules::Segment;
use crate::ignore::schema::{is_dynamic, is_list, type_at};
use crate::ignore::verdict::{Verdict, key_of};
use crate::value::{ExactPath, ExactStep, Type, Value, is_identifier};
use crate::world::HashSet;

/// For each index that both lists have, whether it means the same element in both. Restoring an element over another
/// loses one and doubles the other.
pub(super) fn is_aligned(before: &[Value], after: &[Value]) -> Vec<bool> {
    if let ([_], [_]) = (before, after) {
        return vec![true];
    }
    let [old, new] = [before, after].map(|side| side.iter().map(Value::fingerprint).collect::<HashSet<_>>());
    let aligned = |(a, b): (&Value, &Value)| match (identity(a), identity(b)) {
        (None, None) => {
            a == b || before.len() == after.len() && !new.contains(&a.fingerprint()) && !old.contains(&b.fingerprint())
        }
        (a, b) => a == b,
    };
    before.iter().zip(after).map(aligned).collect()
}

/// The entries that would keep `hit`, best first, each with whether it is good for one run only.
pub(super) fn spellings(verdict: &Verdict, screen: &Screen, hit: &Hit, pattern: &[Segment]) -> Vec<(ExactPath, bool)> {
    let (mut steps, mut spellings) = (Vec::new(), Vec::new());
    let mut positional = false;
    for (depth, hop) in hit.change.trail.iter().enumerate() {
        let spelling = pattern.get(depth).map_or(Spelling::Attribute, Segment::spelling);
        let is_written = matches!(spelling, Spelling::Attribute | Spelling::Literal);
        let step = match &hop.place {
            _ if screen.hides(hop) && !is_written => None,
            Place::Name(name) => member(verdict, &steps, name, spelling, depth + 1 == hit.change.trail.len()),
            Place::Element { before, after, .. } => before
                .filter(|_| before == after && (is_written || is_known_list(verdict, &steps)))
                .map(ExactStep::Index),
        };
        let Some(step) = step else { return vec![(ExactPath(steps), true)] };
        if matches!(step, ExactStep::Index(_)) && !is_written {
            positional = true;
            // The whole list is safe against elements that move between the two plans, so it is tried first.
            spellings = Vec::from_iter((spelling == Spelling::Selector).then(|| (ExactPath(steps.clone()), true)));
        }
        steps.push(step);
    }
    let last_index = steps.iter().rposition(|step| matches!(step, ExactStep::Index(_)));
    let whole_list = last_index.map(|end| (ExactPath(steps[..end].to_vec()), true));
    spellings.push((ExactPath(steps), positional));
    spellings.extend(whole_list);
    spellings
}

fn member(verdict: &Verdict, steps: &[ExactStep], name: &str, spelling: Spelling, is_last: bool) -> Option<ExactStep> {
    let as_written = match (spelling, steps.first()) {
        // A key on an object would hide all of it, and a dynamic attribute holds objects as often as maps.
        (_, Some(ExactStep::Attribute(root))) if is_dynamic(&verdict.resource.kind, root) => None,
        (Spelling::Attribute, _) => Some(false),
        (Spelling::Literal, _) => Some(true),
        _ => None,
    };
    let is_map = verdict.is_map_at(steps).or(as_written)?;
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

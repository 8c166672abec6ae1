//! Findings about state: those of one unit, and those that take the whole tree.

use std::cell::OnceCell;
use std::sync::OnceLock;

use super::findings::{Finding, Findings};
use crate::diagnostic::{Fault, codes};
use crate::hashing::HashMap;
use crate::state::{self, Address, Collision, Holder, OlderCollisions, SecondCheckout};
use crate::tree::{Deployment, Session, Unit};
use crate::versions::{Behaviour, Versions};
use crate::world::Run;

/// What the tree-wide findings need of a unit that has an address.
pub(super) struct StateVerdict {
    address: Address,
    /// Its address under the versions that run it in its own folder, if that is another and those may be in use.
    in_place: Option<Box<Address>>,
    /// Present if the address may depend on the checkout's place, and filled once that has been tried.
    depends_on_checkout: Option<OnceLock<Option<Fault>>>,
}

pub(super) fn check(run: &mut Run, session: &Session, deployment: &Deployment) -> Option<StateVerdict> {
    let reported = run.record.faults.capture();
    let address = state::claim(run, &session.caches.terraform, deployment).address;
    // Whoever runs the tool selects the workspace, so the files are not at fault.
    run.record.faults.settle(reported, |fault| (!fault.is(&codes::STATE_NO_WORKSPACE)).then_some(fault));
    let address = address?;
    let depends_on_checkout = state::may_depend_on_checkout(session.world, &address).then(OnceLock::new);
    let in_place = state::in_place(run, &session.caches.terraform, deployment).map(Box::new);
    Some(StateVerdict { address, in_place, depends_on_checkout })
}

pub(super) fn check_together<'a>(
    session: &Session,
    verdicts: impl Iterator<Item = (&'a Unit, &'a StateVerdict)>,
    findings: &mut Findings<'a>,
) {
    let (mut holders, mut by_line, second) = (Vec::new(), HashMap::default(), OnceCell::new());
    let mut in_place = Vec::new();
    for (unit, verdict) in verdicts {
        in_place.extend(verdict.in_place.as_deref().map(|address| (holders.len(), address)));
        let holder = Holder { unit, address: &verdict.address };
        if let Some(tried) = &verdict.depends_on_checkout {
            let compare = || second.get_or_init(|| SecondCheckout::new(session.world)).compare(&holder);
            // One unit answers for all whose key the same line sets.
            let fault = by_line.entry(verdict.address.site()).or_insert_with(|| {
                let fault = tried.get().cloned().unwrap_or_else(compare);
                if !session.world.is_halted() {
                    tried.get_or_init(|| fault.clone());
                }
                fault
            });
            fault.iter().for_each(|fault| findings.add(fault, Some(unit)));
        }
        holders.push(holder);
    }
    add_collisions(session, &holders, &state::collisions(&holders), findings);
    add_older_collisions(session, &OlderCollisions::of(&holders, &in_place), findings);
}

fn add_older_collisions<'a>(session: &Session, older: &OlderCollisions<'a>, findings: &mut Findings<'a>) {
    for (mut fault, members) in state::describe_collisions(session.world, &older.holders, &older.collisions) {
        let code = &codes::STATE_POSSIBLE_COLLISION;
        (fault.code, fault.severity) = (code, code.severity);
        let versions = Versions::having(Behaviour::RunsInPlace);
        fault.message = format!("under {versions}, but not under later versions, {}", fault.message);
        findings.add_joint(fault, members.iter().map(|member| older.holders[*member].unit).collect());
    }
}

/// The findings for these collisions alone, as the project's policy has them.
pub(crate) fn collision_findings<'a>(
    session: &Session,
    holders: &[Holder<'a>],
    collisions: &[Collision],
    older: &OlderCollisions<'a>,
) -> Vec<Finding<'a>> {
    let mut findings = Findings::default();
    add_collisions(session, holders, collisions, &mut findings);
    add_older_collisions(session, older, &mut findings);
    findings.under(session)
}

fn add_collisions<'a>(
    session: &Session,
    holders: &[Holder<'a>],
    collisions: &[Collision],
    findings: &mut Findings<'a>,
) {
    for (fault, members) in state::describe_collisions(session.world, holders, collisions) {
        findings.add_joint(fault, members.iter().map(|member| holders[*member].unit).collect());
    }
}

//! Collisions as findings: who shares what, what will happen, and what to paste.

use super::Holder;
use super::address::Doubt;
use super::backends::Naming;
use super::collisions::{Collision, group};
use super::proposal::{Proposer, Target};
use super::settings::Route;
use crate::diagnostic::{Fault, codes, fault};
use crate::value::{Marks, Masking};
use crate::world::World;

/// Longer lists in a message are folded.
const MOST_NAMED: usize = 4;
const DESCRIBE_RUNS: &str = "say how the units are run, in `environment` blocks that `gruntle init` starts for you";

/// The findings for the collisions `found` among `holders`, each with the positions of its units.
pub(crate) fn describe_collisions(world: &World, holders: &[Holder], found: &[Collision]) -> Vec<(Fault, Vec<usize>)> {
    if found.is_empty() {
        return Vec::new();
    }
    let writer = Writer { world, holders, proposer: Proposer::new(world, holders) };
    // Two roots that may share a bucket do so for every key that they have in common, which is one doubt.
    let sites = |collision: &Collision| {
        let lines = writer.proposer.by_line(&collision.members);
        lines.iter().map(|units| writer.proposer.line(units[0]).users[0]).collect::<Vec<_>>()
    };
    let alike = group(0..found.len(), |at| if found[at].certain { Err(at) } else { Ok(sites(&found[at])) });
    let finding = |alike: &Vec<usize>| {
        let mut members: Vec<usize> = alike.iter().flat_map(|at| found[*at].members.iter().copied()).collect();
        members.sort_unstable();
        let mut fault = writer.describe(&found[alike[0]], alike.len() - 1);
        fault.quotes_environment = members.iter().any(|unit| holders[*unit].address.marks().has(Marks::FOREIGN));
        let first = &found[alike[0]];
        let fault = match writer.doubt(first) {
            Some(_) => fault.help(DESCRIBE_RUNS.to_owned()).at(holders[first.members[0]].address.site()),
            None => writer.advise(fault, &first.members, members.len()),
        };
        (fault, members)
    };
    alike.iter().map(finding).collect()
}

struct Writer<'a> {
    world: &'a World,
    holders: &'a [Holder<'a>],
    proposer: Proposer<'a>,
}

impl Writer<'_> {
    fn doubt(&self, collision: &Collision) -> Option<Doubt> {
        collision.members.iter().find_map(|unit| self.holders[*unit].address.doubt)
    }

    fn describe(&self, collision: &Collision, more_objects: usize) -> Fault {
        let (members, count) = (&collision.members, collision.members.len());
        let address = |unit: usize| self.holders[unit].address.text(self.world, Masking::Sensitive);
        let names = fold(members.iter().map(|unit| self.holders[*unit].unit.path.clone()));
        let harm = "each unit finds the others' resources in its state, so the second apply destroys the first unit's resources";
        if collision.certain {
            let fault = fault!(codes::STATE_COLLISION, "{count} units share the state {}", address(members[0]));
            return fault.note(harm);
        }

        let variants = group(members.iter().copied(), |unit| self.holders[unit].address.digest(|_| true));
        let mut fault = fault!(codes::STATE_POSSIBLE_COLLISION, "{names} may share the state {}", address(members[0]));
        let other = variants.iter().map(|units| units[0]).find(|unit| address(*unit) != address(members[0]));
        if let Some(other) = other {
            fault = fault.note(format!("{} has {}", self.holders[other].unit.path, address(other)));
        }
        let doubt = if self.doubt(collision) == Some(Doubt::Workspace) {
            "they are run in the default workspace"
        } else if self.doubt(collision) == Some(Doubt::Files) {
            "no backend file or variable file keeps them apart"
        } else if members.iter().any(|unit| !self.holders[*unit].address.is_known()) {
            "the unknown parts come out the same"
        } else if other.is_some() {
            "these lead to one store"
        } else {
            "their different profiles or credentials lead to one store"
        };
        fault = fault.note(format!("if {doubt}, {harm}"));
        match more_objects {
            0 => fault,
            1 => fault.note("the same goes for 1 more key from the same lines"),
            _ => fault.note(format!("the same goes for {more_objects} more keys from the same lines")),
        }
    }

    /// Places the finding at the line to change, and says how. `concerned` counts the units that it is about.
    fn advise(&self, mut fault: Fault, members: &[usize], concerned: usize) -> Fault {
        let lines = self.proposer.by_line(members);
        let unit = lines[0][0];
        let (address, users) = (self.holders[unit].address, self.proposer.line(unit).users.len());
        let (selector, name) = (&address.selector, address.selector.name);
        // No path tells apart the environments of one folder.
        let has_twins = members.windows(2).any(|it| self.holders[it[0]].unit.id == self.holders[it[1]].unit.id);
        let proposal = self.proposer.propose(unit).filter(|_| !has_twins);

        let place = |units: &Vec<usize>| {
            let location = self.holders[units[0]].address.selector.site.and_then(|site| self.world.locate(site));
            location.map_or_else(|| self.holders[units[0]].unit.path.clone(), |at| format!("{}:{}", at.file, at.line))
        };
        if lines.len() > 1 {
            fault = fault.note(format!("the same name comes from {}", fold(lines[1..].iter().map(place))));
        }
        if lines.len() > 2 || lines.get(1).is_some_and(|units| units.len() > 1) {
            fault = fault.note("those need a change of the same kind, until each unit has a name of its own");
        }
        if users > concerned {
            fault = fault.note(format!("this line serves {users} units, and a change moves the state of them all"));
        }
        if selector.value.as_ref().is_some_and(|value| value.is_unknown() || value.marks().has(Marks::FOREIGN)) {
            fault = fault.note(format!("keep in the new `{name}` any part of this one that differs between runs"));
        }
        if address.backend.naming == Naming::Url {
            fault = fault.note("`lock_address` and `unlock_address` need the same change");
        }
        fault = fault.note("a new name is a new, empty state: migrate what exists before the next apply");

        let how = match proposal.as_ref().map(|proposal| proposal.target) {
            None if has_twins => ", or each environment its own backend file or workspace",
            None => "",
            Some(Target::Line) if selector.value.is_none() => ", by adding this here",
            Some(Target::Line) if selector.route == Route::Flag => ", with this in place of the flag",
            Some(Target::Line) => ", with this in place of the line",
            Some(Target::TerraformBlock) => ", by adding this to the unit's `terraform` block",
            Some(Target::LayersBlock) => ", by adding this to the `layers` block",
        };
        fault.suggestion = proposal.map(|proposal| proposal.hcl);
        fault.help(format!("give each unit its own `{name}`{how}")).at(selector.site)
    }
}

/// `a, b and c`, or `a, b, c, d and 9996 more`.
fn fold(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let mut named: Vec<String> = items.take(if count > MOST_NAMED + 1 { MOST_NAMED } else { count }).collect();
    let last =
        if named.len() < count { format!("{} more", count - named.len()) } else { named.pop().unwrap_or_default() };
    if named.is_empty() { last } else { format!("{} and {last}", named.join(", ")) }
}

//! The `moved` blocks that the tools refuse, which only all modules of a unit together can show.

use super::Evaluation;
use crate::address::Address;
use crate::diagnostic::{Fault, Span, chain, codes, fault};
use crate::eval::evaluation_order;
use crate::hashing::{HashMap, HashSet};
use crate::value::Str;
use crate::world::Run;

#[derive(Clone, Debug)]
pub(super) struct Move {
    pub from: Str,
    pub to: Str,
    pub span: Option<Span>,
}

impl Move {
    fn invalid(&self, message: String) -> Fault {
        fault!(codes::INVALID_MOVE, "{message}").at(self.span)
    }

    /// With a key on either side it moves one instance, and otherwise a whole block.
    fn is_of_instance(&self) -> bool {
        Address(&self.from).has_key() || Address(&self.to).has_key()
    }
}

/// Whether an address is that of a module call; none if it is not that of a resource either.
pub(super) fn names_module(address: &str) -> Option<bool> {
    let names: Vec<&str> = Address(Address(address).in_module()).steps().map(|step| step.name).collect();
    matches!(names[..], [] | [_, _] | ["data" | "resource", _, _]).then_some(names.is_empty())
}

impl Evaluation {
    pub fn report_invalid_moves(&self, run: &mut Run) {
        let modules = || self.modules.iter().filter(|(prefix, _)| Address(prefix).uncounted_block().is_none());
        let mut moves: Vec<Move> = Vec::new();
        for (prefix, module) in modules() {
            let whole = |address: &Str| Str::from([prefix.as_str(), address].concat());
            let declared = module.files().flat_map(|file| &file.moves);
            moves.extend(declared.map(|it| Move { from: whole(&it.from), to: whole(&it.to), span: it.span }));
        }
        if moves.is_empty() {
            return;
        }
        let resources = self.instances.iter().filter(|it| !it.is_speculative).map(|it| it.address.as_str());
        let calls = modules().map(|(prefix, _)| prefix.trim_end_matches('.'));
        let unread = self.unread.iter().map(|module| module.address.as_str());
        let instances: HashSet<&str> = resources.chain(calls).chain(unread).collect();
        // A block counts even if it has no instance.
        let mut blocks = HashSet::default();
        for (prefix, module) in modules() {
            blocks.extend(module.resources().map(|resource| format!("{prefix}{}", resource.address)));
            blocks.extend(module.calls().map(|call| format!("{prefix}module.{}", call.name)));
        }
        let (mut by_source, mut by_target) = (HashMap::default(), HashMap::default());
        for (index, block) in moves.iter().enumerate() {
            let (Move { from, to, .. }, is_of_instance) = (block, block.is_of_instance());
            let rival_target = &moves[*by_source.entry((from, is_of_instance)).or_insert(index)].to;
            let rival_source = &moves[*by_target.entry((to, is_of_instance)).or_insert(index)].from;
            let remains =
                if is_of_instance { instances.contains(from.as_str()) } else { blocks.contains(from.as_str()) };
            let message = match () {
                _ if from == to => format!("{from} is moved to itself"),
                _ if names_module(from) != names_module(to) => {
                    format!("{from} cannot be moved to {to}, since only one of them is a module")
                }
                _ if remains => format!("{from} is moved to {to}, but is still declared"),
                _ if rival_target != to => format!("{from} is moved both to {rival_target} and to {to}"),
                _ if rival_source != from => format!("both {rival_source} and {from} are moved to {to}"),
                _ => continue,
            };
            run.report(block.invalid(message));
        }
        let next = |it: &Move| by_source.get(&(&it.to, it.is_of_instance())).copied().filter(|_| it.from != it.to);
        let mut follows: Vec<Vec<usize>> = moves.iter().map(|it| Vec::from_iter(next(it))).collect();
        // The move of a whole resource carries its instances.
        for (index, it) in moves.iter().enumerate().filter(|(_, it)| names_module(&it.from) == Some(false)) {
            let block_of =
                |address: &Str| address.rsplit_once('[').filter(|_| address.ends_with(']')).map(|it| Str::from(it.0));
            follows[index].extend(block_of(&it.to).and_then(|block| by_source.get(&(&block, false)).copied()));
            let earlier = block_of(&it.from).and_then(|block| by_target.get(&(&block, false)).copied());
            earlier.into_iter().for_each(|earlier| follows[earlier].push(index));
        }
        for cycle in evaluation_order(&follows).cycles {
            let names: Vec<&str> = cycle.iter().chain(cycle.first()).map(|index| moves[*index].from.as_str()).collect();
            let message = || format!("these are moved in a cycle: {}", chain(&names));
            cycle.first().into_iter().for_each(|first| run.report(moves[*first].invalid(message())));
        }
    }
}

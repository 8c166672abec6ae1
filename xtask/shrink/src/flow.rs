//! Which instruction may run after which.

use wasmparser::Operator;

pub struct Flow {
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
}

/// A block that has begun and not ended.
#[derive(Default)]
struct Block {
    /// Where a branch leads, if this is a loop.
    start: Option<usize>,
    /// The instructions that lead to its end. In an `if`, that is the first until an `else` is met.
    exits: Vec<usize>,
}

impl Flow {
    /// `code` must be valid.
    pub fn of(code: &[Operator]) -> Self {
        let mut flow = Self { successors: vec![Vec::new(); code.len()], predecessors: vec![Vec::new(); code.len()] };
        let mut open = vec![Block::default()];
        for (at, operator) in code.iter().enumerate() {
            let mut depths = Vec::new();
            match operator {
                Operator::Block { .. } => open.push(Block::default()),
                Operator::Loop { .. } => open.push(Block { start: Some(at), exits: Vec::new() }),
                Operator::If { .. } => open.push(Block { start: None, exits: vec![at] }),
                Operator::Else => {
                    let exits = &mut open.last_mut().expect("an `if` is open").exits;
                    flow.link(std::mem::replace(&mut exits[0], at), at + 1);
                }
                Operator::End => open.pop().into_iter().flat_map(|it| it.exits).for_each(|exit| flow.link(exit, at)),
                Operator::Br { relative_depth } | Operator::BrIf { relative_depth } => depths.push(*relative_depth),
                Operator::BrTable { targets } => depths.extend(targets.targets().flatten().chain([targets.default()])),
                _ => {}
            }
            for depth in depths {
                match open.iter_mut().nth_back(depth as usize).expect("a branch has a block") {
                    Block { start: Some(start), .. } => flow.link(at, *start),
                    Block { exits, .. } => exits.push(at),
                }
            }
            let leaves = matches!(
                operator,
                Operator::Br { .. }
                    | Operator::BrTable { .. }
                    | Operator::Else
                    | Operator::Return
                    | Operator::Unreachable
            );
            if !leaves && !open.is_empty() {
                flow.link(at, at + 1);
            }
        }
        flow
    }

    fn link(&mut self, from: usize, to: usize) {
        self.successors[from].push(to);
        self.predecessors[to].push(from);
    }
}

//! The order in which things that name each other are evaluated.

/// Nodes with each one after those it needs, and the cycles that make that impossible.
#[derive(Debug, Default)]
pub(crate) struct Order {
    /// Every node once. One in a cycle comes before some node that it needs.
    pub nodes: Vec<usize>,
    /// Cycles that share no node, each node needing the next and the last needing the first.
    pub cycles: Vec<Vec<usize>>,
}

/// Orders the nodes `0..needs.len()`. It keeps its own stack, since a chain may be as long as the input.
pub(crate) fn evaluation_order(needs: &[Vec<usize>]) -> Order {
    #[derive(Clone, Copy)]
    enum Visit {
        Waiting,
        OnPath(usize),
        Done,
    }
    let mut order = Order { nodes: Vec::with_capacity(needs.len()), cycles: Vec::new() };
    let mut visits = vec![Visit::Waiting; needs.len()];
    // Each step of the path has its node, its next edge, and how much of the path up to it is in a known cycle.
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for start in 0..needs.len() {
        if let Visit::Waiting = visits[start] {
            visits[start] = Visit::OnPath(0);
            path.push((start, 0, 0));
        }
        while let Some(&(node, edge, taken)) = path.last() {
            let depth = path.len();
            path[depth - 1].1 += 1;
            match needs[node].get(edge).map(|&needed| (needed, visits[needed])) {
                Some((needed, Visit::Waiting)) => {
                    visits[needed] = Visit::OnPath(depth);
                    path.push((needed, 0, taken));
                }
                Some((_, Visit::OnPath(from))) if from >= taken => {
                    order.cycles.push(path[from..].iter().map(|step| step.0).collect());
                    path[from..].iter_mut().zip(from + 1..).for_each(|(step, upto)| step.2 = upto);
                }
                Some(_) => {}
                None => {
                    visits[node] = Visit::Done;
                    order.nodes.push(node);
                    path.pop();
                }
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn puts_what_is_needed_first_and_names_cycles() {
        let order = evaluation_order(&[vec![2], vec![1], vec![3], vec![], vec![5], vec![4, 0]]);
        assert_eq!(order.nodes, [3, 2, 0, 1, 5, 4]);
        assert_eq!(order.cycles, [vec![1], vec![4, 5]]);
    }
}

//! Puts blocks in a weak topological order (Bourdoncle, 1993), and finds the live registers.

use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Block, BlockId, Exit, Expr, Register, Statement};

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        let direct = match self.exit {
            Exit::Goto(next) | Exit::Call { next, .. } => [Some(next), None],
            Exit::Branch(_, then, otherwise) => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        direct.into_iter().flatten().chain(self.handler.map(|(handler, _)| handler))
    }

    fn renumber(&mut self, places: &[BlockId]) {
        match &mut self.exit {
            Exit::Goto(next) | Exit::Call { next, .. } => *next = places[*next],
            Exit::Branch(_, then, otherwise) => (*then, *otherwise) = (places[*then], places[*otherwise]),
            _ => {}
        }
        self.handler = self.handler.map(|(handler, register)| (places[handler], register));
    }
}

/// The reachable blocks, in order. The first is the entry, and nothing may jump to it.
pub fn arrange(mut blocks: Vec<Block>) -> Vec<Block> {
    let (mut reached, mut discovery) = (vec![0], vec![usize::MAX; blocks.len()]);
    discovery[0] = 0;
    let mut next = 0;
    while let Some(&block) = reached.get(next) {
        let is_call = matches!(blocks[block].exit, Exit::Call { .. });
        for successor in blocks[block].successors() {
            blocks[successor].is_join = is_call || discovery[successor] != usize::MAX;
            if discovery[successor] == usize::MAX {
                discovery[successor] = reached.len();
                reached.push(successor);
            }
        }
        next += 1;
    }
    let mut order = Vec::new();
    place(&mut blocks, &reached, &discovery, &mut order);
    let mut places = vec![0; blocks.len()];
    for (place, &block) in order.iter().enumerate() {
        places[block] = place;
    }
    let mut blocks: Vec<_> = blocks.into_iter().map(Some).collect();
    let mut arranged: Vec<_> = order.iter().filter_map(|&block| blocks[block].take()).collect();
    arranged.iter_mut().for_each(|block| block.renumber(&places));
    arranged
}

fn place(blocks: &mut [Block], region: &[BlockId], discovery: &[usize], order: &mut Vec<BlockId>) {
    let mut graph = DiGraphMap::<BlockId, ()>::new();
    region.iter().for_each(|&block| _ = graph.add_node(block));
    for &block in region {
        for successor in blocks[block].successors() {
            if graph.contains_node(successor) {
                graph.add_edge(block, successor, ());
            }
        }
    }
    for mut component in kosaraju_scc(&graph).into_iter().rev() {
        component.sort_unstable_by_key(|&block| discovery[block]);
        let head = component[0];
        order.push(head);
        if component.len() > 1 || graph.contains_edge(head, head) {
            place(blocks, &component[1..], discovery, order);
            blocks[head].loop_end = Some(order.len());
        }
    }
}

pub fn find_live(blocks: &mut [Block], registers: usize) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for index in (0..blocks.len()).rev() {
            let live = live_before(&blocks[index], blocks, registers);
            has_changed |= live != blocks[index].live;
            blocks[index].live = live;
        }
    }
}

fn live_before(block: &Block, blocks: &[Block], registers: usize) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(registers);
    block.successors().for_each(|successor| live.union_with(&blocks[successor].live));
    // An exception and a result go to registers whose old values no successor needs.
    if let Some((_, exception)) = block.handler {
        live.remove(exception);
    }
    match &block.exit {
        Exit::Call { arguments, result, .. } => {
            live.remove(*result);
            arguments.iter().for_each(|argument| mark(argument, &mut live));
        }
        Exit::Branch(value, ..) | Exit::Return(value) | Exit::Throw(value) => mark(value, &mut live),
        _ => {}
    }
    for statement in block.statements.iter().rev() {
        let (written, read) = statement.operands();
        written.into_iter().for_each(|register| live.remove(register));
        read.into_iter().for_each(|value| mark(value, &mut live));
    }
    live
}

fn mark(value: &Expr, live: &mut FixedBitSet) {
    match value {
        Expr::Register(register) => live.insert(*register),
        Expr::Apply(_, operands) => operands.iter().for_each(|operand| mark(operand, live)),
        Expr::Value(_) | Expr::Object(_) => {}
    }
}

impl Statement {
    /// The register that the statement writes, and what it reads.
    pub(super) fn operands(&self) -> (Option<Register>, Vec<&Expr>) {
        match self {
            Self::Line(_) | Self::Doubt(_) => (None, vec![]),
            Self::Input { to, .. } | Self::Arbitrary(to, _) | Self::New(to, _) => (Some(*to), vec![]),
            Self::Assign(to, value)
            | Self::NewArray { to, length: value, .. }
            | Self::Length { to, array: value }
            | Self::InstanceOf { to, object: value, .. } => (Some(*to), vec![value]),
            Self::Assume(condition) => (None, vec![condition]),
            Self::Get { to, object, .. } => (Some(*to), object.iter().collect()),
            Self::Put { object, value, .. } => (None, object.iter().chain([value]).collect()),
            Self::Load { to, array, index, .. } => (Some(*to), vec![array, index]),
            Self::Store { array, index, value, .. } => (None, vec![array, index, value]),
            Self::Copy(operands, _) => (None, operands.iter().collect()),
        }
    }
}

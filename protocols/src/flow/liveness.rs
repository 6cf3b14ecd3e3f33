//! Where paths meet in a method, and which locals still matter there.

use wiretap_bytecode::{Error, Result};

use super::body::{Body, Op};

/// A bound on the edges of one method's graph, where each handler has one from every step that it covers.
const MOST_EDGES: usize = 1 << 22;

pub fn annotate(body: &mut Body) -> Result<()> {
    if body.handlers.iter().map(|handler| handler.covers.len()).sum::<usize>() > MOST_EDGES {
        return Err(Error::TooComplex);
    }
    let mut successors = Vec::with_capacity(body.steps.len());
    for index in 0..body.steps.len() {
        let (mut targets, falls_through) = body.steps[index].op.successors();
        let unverifiable = Error::Unverifiable { offset: body.steps[index].site.offset.into() };
        for &target in &targets {
            let step = body.steps.get_mut(target).ok_or(unverifiable)?;
            step.is_merge = true;
            step.is_loop_head |= target <= index;
        }
        if falls_through {
            body.steps.get(index + 1).ok_or(unverifiable)?;
            targets.push(index + 1);
        }
        successors.push(targets);
    }
    let mut catchers = vec![Vec::new(); body.steps.len()];
    for handler in &body.handlers {
        body.steps[handler.target].is_merge = true;
        body.steps[handler.target].is_loop_head |= handler.target < handler.covers.end;
        for index in handler.covers.clone() {
            body.steps[index].handlers |= handler.bit;
            catchers[index].push(handler.target);
        }
    }
    let bit = |slot: usize| 1_u128.unbounded_shl(slot as u32);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for index in (0..body.steps.len()).rev() {
            let live_at =
                |targets: &[usize]| targets.iter().fold(0, |live, &target| live | body.steps[target].live);
            let after = live_at(&successors[index]);
            let live = live_at(&catchers[index])
                | match body.steps[index].op {
                    Op::Load { slot, .. } | Op::Increment { slot, .. } | Op::Resume { slot, .. } => {
                        after | bit(slot)
                    }
                    Op::Store { slot, .. } => after & !bit(slot),
                    _ => after,
                };
            has_changed |= std::mem::replace(&mut body.steps[index].live, live) != live;
        }
    }
    Ok(())
}

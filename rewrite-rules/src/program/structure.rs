//! Finds the sequences, branches and loops among regions that jump to each other.

use std::sync::Arc;

use relive_ir::{Name, Op};

use super::{Head, Node};

/// Folds regions into one another for as long as it can. They come in reverse postorder.
pub(super) fn simplify(mut regions: Vec<Vec<Node>>, names: &mut Vec<Name>) -> Vec<Vec<Node>> {
    loop {
        let mut changed = inline_regions(&mut regions);
        for (index, region) in regions.iter_mut().enumerate() {
            changed |= close_loop(index, region) || rejoin(region, 2);
        }
        // A lone jump leaves its branch last, since that may put it ahead of a better choice.
        if !changed && !regions.iter_mut().rev().any(|region| rejoin(region, 1)) {
            break;
        }
    }
    let kept: Vec<_> = (0..regions.len())
        .filter(|&index| !regions[index].is_empty())
        .collect();
    *names = kept.iter().map(|&index| names[index].clone()).collect();
    regions.retain(|region| !region.is_empty());
    for node in regions.iter_mut().flatten() {
        node.walk_mut(&mut |head| {
            if let Head::Goto(region, _) = Arc::make_mut(head) {
                *region = kept.partition_point(|index| index < region);
            }
        });
    }
    regions
}

/// The region to which `node` jumps, unless it passes values to phis.
fn plain_target(node: &Node) -> Option<usize> {
    match &*node.head {
        Head::Goto(region, arguments) if arguments.is_empty() => Some(*region),
        _ => None,
    }
}

fn final_target(block: &[Node]) -> Option<usize> {
    plain_target(block.last()?)
}

/// Puts each region that only one jump leads to in the place of that jump.
fn inline_regions(regions: &mut [Vec<Node>]) -> bool {
    fn splice(
        block: &mut Vec<Node>,
        regions: &mut [Vec<Node>],
        jumps: &[usize],
        owner: usize,
    ) -> bool {
        let (mut changed, mut index) = (false, 0);
        while let Some(node) = block.get_mut(index) {
            if let Some(region) =
                plain_target(node).filter(|&region| jumps[region] == 1 && region != owner)
            {
                block.splice(index..=index, std::mem::take(&mut regions[region]));
                changed = true;
                continue;
            }
            node.arms
                .iter_mut()
                .for_each(|arm| changed |= splice(arm, regions, jumps, owner));
            index += 1;
        }
        changed
    }

    let mut jumps = vec![0; regions.len()];
    for node in regions.iter().flatten() {
        node.walk(&mut |head| {
            if let Head::Goto(region, _) = head {
                jumps[*region] += 1;
            }
        });
    }
    let mut changed = false;
    for owner in 0..regions.len() {
        let mut region = std::mem::take(&mut regions[owner]);
        changed |= splice(&mut region, regions, &jumps, owner);
        regions[owner] = region;
    }
    changed
}

/// Moves a jump that ends at least `least` arms of a final branch to after the branch.
fn rejoin(block: &mut Vec<Node>, least: usize) -> bool {
    let mut changed = false;
    for arm in block.iter_mut().flat_map(|node| &mut node.arms) {
        changed |= rejoin(arm, least);
    }
    let is_branch =
        |head: &Head| matches!(head, Head::If(_)) || matches!(head.op(), Some(Op::Switch { .. }));
    let Some(branch) = block.last_mut().filter(|node| is_branch(&node.head)) else {
        return changed;
    };
    if !branch.arms.iter().all(|arm| jumps_away(arm)) {
        return changed;
    }
    let targets: Vec<_> = branch
        .arms
        .iter()
        .filter_map(|arm| final_target(arm))
        .collect();
    let votes = |target: &usize| targets.iter().filter(|other| *other == target).count();
    let Some(&target) = targets
        .iter()
        .max_by_key(|target| (votes(target), std::cmp::Reverse(**target)))
    else {
        return changed;
    };
    if votes(&target) < least || (least == 1 && changed) {
        return changed;
    }
    for arm in branch
        .arms
        .iter_mut()
        .filter(|arm| final_target(arm) == Some(target))
    {
        arm.pop();
    }
    block.push(Head::Goto(target, Vec::new()).into());
    true
}

/// Whether no path runs off the end of `block`.
fn jumps_away(block: &[Node]) -> bool {
    block.last().is_some_and(|node| match &*node.head {
        Head::Goto(..) | Head::Loop(None) => true,
        Head::If(_) => node.arms.iter().all(|arm| jumps_away(arm)),
        head => {
            head.op().is_some_and(Op::is_terminator) && node.arms.iter().all(|arm| jumps_away(arm))
        }
    })
}

/// Makes a loop of a region that ends in a jump to itself.
fn close_loop(index: usize, region: &mut Vec<Node>) -> bool {
    if final_target(region) == Some(index) {
        region.pop();
        *region = vec![Node::new(Head::Loop(None), vec![std::mem::take(region)])];
        return true;
    }
    let Some(Node { head, arms }) = region.last_mut() else {
        return false;
    };
    let repeats = |arm: &Vec<Node>| arm.len() == 1 && final_target(arm) == Some(index);
    let (Head::If(condition), Some(again)) = (&**head, arms.iter().position(repeats)) else {
        return false;
    };
    let (head, rest) = (
        Head::Loop(Some((condition.clone(), again == 0))),
        arms.remove(1 - again),
    );
    region.pop();
    *region = [vec![Node::new(head, vec![std::mem::take(region)])], rest].concat();
    true
}

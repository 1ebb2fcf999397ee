//! Refinement is reflexive and transitive, and does not depend on names or on the order of blocks.

use fastrand::Rng;
use relive_checker::Verdict;
use relive_ir::{BlockId, Function, Op};
use relive_spec::model::Model;

use crate::brute_force::check_tiny;
use crate::campaign::Campaign;
use crate::catalogue::{CATALOGUE, Side};
use crate::{has_panicked, is_refuted, options, read, tiny};

/// A pair from the catalogue or a generated one, with a model.
fn some_pair(rng: &mut Rng) -> ([Side; 2], Model, String) {
    if rng.bool() {
        let test = rng.choice(CATALOGUE.iter()).unwrap();
        return (test.sides.clone(), tiny::model(rng), test.path.clone());
    }
    let (pair, model) = tiny::case(rng);
    let sides = pair.each_ref().map(|program| Side {
        module: read(&tiny::litmus(&[("f", program)], &model)),
        function: "f".into(),
    });
    (sides, model, "a generated pair".into())
}

/// Gives values and blocks each other's names, and moves all blocks but the entry.
fn scramble(function: &mut Function, rng: &mut Rng) {
    let mut names: Vec<_> = (function.locals.iter().map(|local| &local.name))
        .chain(function.blocks.iter().map(|block| &block.name))
        .map(|name| format!("_{name}"))
        .collect();
    rng.shuffle(&mut names);
    let locals = function.locals.iter_mut().map(|local| &mut local.name);
    let blocks = function.blocks.iter_mut().map(|block| &mut block.name);
    (locals.chain(blocks).zip(names)).for_each(|(name, new)| *name = new.as_str().into());

    let mut order: Vec<BlockId> = function.block_ids().collect();
    rng.shuffle(&mut order[1..]);
    function.blocks = order.iter().map(|&old| function[old].clone()).collect();
    let renumber = |block: &mut BlockId| {
        *block = BlockId(order.iter().position(|old| old == block).unwrap() as u32);
    };
    for instruction in function.instructions_mut() {
        instruction.op.successors_mut().for_each(renumber);
        if let Op::Phi { incoming, .. } = &mut instruction.op {
            incoming.iter_mut().for_each(|(_, from)| renumber(from));
            rng.shuffle(incoming);
        }
    }
}

fn scrambled(side: &Side, rng: &mut Rng) -> Side {
    let mut module = side.module.clone();
    let definitions = (module.functions.values_mut()).filter(|it| !it.is_declaration());
    definitions.for_each(|function| scramble(function, rng));
    Side {
        module: read(&module.to_string()),
        function: side.function.clone(),
    }
}

/// Saves the model and both sides, and gives the text of the target.
fn save(campaign: &Campaign, [source, target]: &[Side; 2], model: &Model) -> String {
    campaign.save("toml", &model.to_toml());
    campaign.save("src.ll", &source.module.to_string());
    let text = target.module.to_string();
    campaign.save("tgt.ll", &text);
    text
}

#[test]
fn every_program_refines_itself() {
    let campaign = Campaign::run("reflexive", 100, |campaign, rng| {
        let (sides, model, origin) = some_pair(rng);
        let source = &sides[rng.usize(..2)];
        // A copy that is equal could be proved without being run.
        let pair = [source.clone(), scrambled(source, rng)];
        let verdict = pair[0].against(&pair[1], &options(&model));
        if verdict != Verdict::Proved {
            let text = save(campaign, &pair, &model);
            if is_refuted(&verdict) || has_panicked(&verdict) {
                let why = format!("@{} of {origin} is {}", source.function, verdict.name());
                campaign.fail(&why, "tgt.ll", &text);
            }
        }
        campaign.count(verdict.name());
    });
    campaign.assert_covers("proved", 90);
}

#[test]
fn refinement_is_transitive() {
    let campaign = Campaign::run("transitive", 30, |campaign, rng| {
        let model = tiny::model(rng);
        let first = tiny::program(rng, &model);
        let (mut last, mut links) = (first.clone(), 0);
        for _ in 0..6 {
            let next = tiny::edit(rng, &last);
            if check_tiny(&last, &next, &model) == Verdict::Proved {
                (last, links) = (next, links + 1);
            }
        }
        if links < 2 {
            return campaign.count("fewer than two proved steps");
        }
        let verdict = check_tiny(&first, &last, &model);
        if is_refuted(&verdict) || has_panicked(&verdict) {
            let why = format!("{links} proved steps are together {}", verdict.name());
            let text = tiny::litmus(&[("src", &first), ("tgt", &last)], &model);
            campaign.fail(&why, "ll", &text);
        }
        campaign.count(verdict.name());
    });
    campaign.assert_covers("proved", 40);
}

#[test]
fn names_and_the_order_of_blocks_change_no_verdict() {
    let campaign = Campaign::run("scrambled", 60, |campaign, rng| {
        let (sides, model, origin) = some_pair(rng);
        let changed = [&sides[0], &sides[1]].map(|side| scrambled(side, rng));
        let [before, after] =
            [&sides, &changed].map(|[source, target]| source.against(target, &options(&model)));
        if before.name() == after.name() {
            return campaign.count("the same verdict");
        }
        let change = format!("{} becomes {}", before.name(), after.name());
        let text = save(campaign, &changed, &model);
        // Names guide the search for a proof, so one side may be undecided. Neither may be wrong.
        let both = [&before, &after];
        if (both.contains(&&Verdict::Proved) && both.into_iter().any(is_refuted))
            || both.into_iter().any(has_panicked)
        {
            campaign.fail(&format!("{origin}: {change}"), "tgt.ll", &text);
        }
        campaign.count(change);
    });
    campaign.assert_covers("the same verdict", 95);
}

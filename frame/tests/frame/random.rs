//! Random coroutines, against searches that apply the definitions literally.

use std::collections::HashSet;
use std::fmt::Write;

use fastrand::Rng;
use relive_frame::Step;
use relive_ir::{BlockId, Cfg, Function, Module};

use crate::{coroutine, frame, model, names, placement};

/// Block `i` is `b{i}`, and block `i + 1` of the function.
struct Block {
    /// With a suspend, the first is for a resume and the second for a destroy.
    next: [usize; 2],
    suspends: bool,
    code: Vec<String>,
}

fn random_blocks(random: &mut Rng) -> Vec<Block> {
    let count = random.usize(2..14);
    let mut block = |index: usize| Block {
        next: [
            if random.u8(..5) == 0 {
                random.usize(..count)
            } else {
                (index + 1).min(count - 1)
            },
            random.usize(index.saturating_sub(2)..count),
        ],
        suspends: random.u8(..4) == 0 || index == count - 1,
        code: Vec::new(),
    };
    (0..count).map(&mut block).collect()
}

fn module(blocks: &[Block]) -> Module {
    let mut text = "br label %b0\n".to_owned();
    for (
        i,
        Block {
            next: [a, b],
            suspends,
            code,
        },
    ) in blocks.iter().enumerate()
    {
        let terminator = if *suspends {
            format!(
                "%w{i} = call i8 @llvm.coro.suspend(token none, i1 false)
                 switch i8 %w{i}, label %out [i8 0, label %b{a}  i8 1, label %b{b}]"
            )
        } else {
            format!("%c{i} = call i1 @cond(); br i1 %c{i}, label %b{a}, label %b{b}")
        };
        writeln!(text, "b{i}:; {}; {terminator}", code.join(";")).unwrap();
    }
    coroutine(&text)
}

/// Whether `step`, which is given each line of code and `suspend`, ends with `None` on some path.
fn some_path<State: Copy + Eq + std::hash::Hash>(
    blocks: &[Block],
    initial: State,
    step: impl Fn(State, &str) -> Option<State>,
) -> bool {
    let (mut pending, mut seen) = (vec![(0, initial)], HashSet::new());
    while let Some((index, state)) = pending.pop() {
        if seen.insert((index, state)) {
            let block = &blocks[index];
            let mut lines = block
                .code
                .iter()
                .map(String::as_str)
                .chain(block.suspends.then_some("suspend"));
            let Some(state) = lines.try_fold(state, &step) else {
                return true;
            };
            pending.extend(block.next.map(|next| (next, state)));
        }
    }
    false
}

/// The steps of a witness must lie on a path of the control-flow graph.
fn assert_is_a_path(function: &Function, witness: &[Step]) {
    let mut at = witness[0].block;
    for step in &witness[1..] {
        for &next in &step.route.blocks {
            assert!(
                function[at].successors().any(|block| block == next),
                "{witness:?}"
            );
            at = next;
        }
        assert_eq!(at, step.block, "{witness:?}");
    }
}

#[test]
fn values_are_those_of_the_definition_and_their_witnesses_are_paths() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let mut blocks = random_blocks(&mut random);
        let dominators = Cfg::new(&module(&blocks).functions["f"]).dominators();
        let id = |index: usize| BlockId(index as u32 + 1);
        for (index, block) in blocks.iter_mut().enumerate() {
            block.code.push(format!("%v{index} = call i32 @make()"));
            let in_scope = (0..=index).filter(|&i| dominators.dominates(id(i), id(index)));
            let used = random.choice(in_scope.collect::<Vec<_>>()).unwrap();
            block.code.push(format!("call void @use(i32 %v{used})"));
        }
        let crosses = |value: &String| {
            some_path(&blocks, false, |crossed, line| match line {
                "suspend" => Some(true),
                _ if line.starts_with(&format!("%{value} ")) => Some(false),
                _ if crossed && line.ends_with(&format!("%{value})")) => None,
                _ => Some(crossed),
            })
        };
        let expected: Vec<_> = (0..blocks.len())
            .map(|i| format!("v{i}"))
            .filter(crosses)
            .collect();

        let module = module(&blocks);
        let frame = frame(&module);
        assert_eq!(
            names(&module, &frame.values),
            expected.join(" "),
            "seed {seed}"
        );
        for value in &frame.values {
            assert_is_a_path(&module.functions["f"], &value.witness);
            let mut entered = value.witness.iter().flat_map(|step| &step.route.blocks);
            assert!(
                entered.all(|&block| block != value.witness[0].block),
                "seed {seed}"
            );
        }
    }
}

/// Every reason that holds, or else `stack`.
fn valid_placements(blocks: &[Block]) -> Vec<&'static str> {
    let contents = some_path(
        blocks,
        (false, false),
        |(written, stale), line| match line {
            "load" | "keep" if stale => None,
            "store" => Some((true, false)),
            "poke" | "keep" => Some((true, stale)),
            "start" | "end" => Some((false, false)),
            "suspend" => Some((written, written)),
            _ => Some((written, stale)),
        },
    );
    let starts = some_path(blocks, (), |(), line| (line != "start").then_some(()));
    let escaped = some_path(
        blocks,
        (!starts, false),
        |(alive, escaped), line| match line {
            "suspend" if alive && escaped => None,
            "start" | "end" => Some((line == "start", escaped)),
            _ => Some((alive, escaped || line == "keep")),
        },
    );
    let address = some_path(blocks, (false, false), |(known, pinned), line| match line {
        "start" | "keep" if pinned => None,
        _ => Some((
            known || line == "keep",
            pinned || known && line == "suspend",
        )),
    });
    let reasons = [
        (contents, "contents"),
        (escaped, "escaped"),
        (address, "address"),
    ];
    let holding = reasons.iter().filter(|(holds, _)| *holds);
    let valid: Vec<_> = holding.map(|&(_, reason)| reason).collect();
    if valid.is_empty() {
        vec!["stack"]
    } else {
        valid
    }
}

#[test]
fn allocas_are_those_of_a_search_of_all_paths_and_their_witnesses_are_paths() {
    let scopes = [
        "start;store;load;end",
        "start;keep;end",
        "store;load",
        "start",
        "end",
        "store",
        "load",
        "poke",
        "keep",
    ];
    let mut outcomes = HashSet::new();
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let mut blocks = random_blocks(&mut random);
        for _ in 0..random.usize(1..6) {
            let lines = random.choice(scopes).unwrap().split(';').map(str::to_owned);
            let index = random.usize(..blocks.len());
            blocks[index].code.extend(lines);
        }
        let module = module(&blocks);
        let (found, valid) = (
            placement(&module, &model("langref")),
            valid_placements(&blocks),
        );

        assert!(
            valid.contains(&found),
            "seed {seed}: {found}, not one of {valid:?}"
        );
        for alloca in &frame(&module).allocas {
            assert_is_a_path(&module.functions["f"], &alloca.witness);
        }
        outcomes.insert(found);
    }
    assert_eq!(outcomes.len(), 4, "some outcome never came up");
}

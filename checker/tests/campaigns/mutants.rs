//! A mutant of a proved step of `opt` that behaves differently when run is not proved.

use fastrand::Rng;
use relive_checker::Verdict;
use relive_ir::{Attribute, Instruction, Module, Op, Operand};
use relive_pipeline::llvm::Step;
use relive_spec::model::Model;
use relive_spec::run::{Action, Ending, Execution, Move, Observation, Scenario, run};
use relive_spec::trace::Datum;

use crate::campaign::Campaign;
use crate::{corpus, has_panicked, is_skipped, options, read, verdict};

const STEPS_PER_PROGRAM: u64 = 6;
const MUTANTS_PER_STEP: usize = 8;

/// A program of the corpus, what `opt` does to it, and an environment to run it in.
struct Pipeline {
    steps: Vec<Step>,
    scenario: Scenario,
}

fn execute(module: &Module, scenario: &Scenario) -> Execution {
    run(module, "run", &Model::langref(), scenario).unwrap()
}

impl Pipeline {
    fn new(text: &str, rng: &mut Rng) -> Pipeline {
        let (module, mut scenario) = (read(text), Scenario::default());
        scenario.arguments.push(Datum::int(32, rng.u128(2..5)));
        scenario.step_limit = 20_000;
        // Each answer decides which call comes next.
        for answered in 0..12 {
            let events = execute(&module, &scenario).observations;
            let mut answers = events.iter().filter_map(|event| answer(event, rng));
            scenario.schedule.extend(answers.nth(answered));
        }
        Pipeline {
            steps: corpus::steps(text),
            scenario,
        }
    }
}

/// What the environment does in one of the functions that the corpus only declares.
fn answer(event: &Observation, rng: &mut Rng) -> Option<Move> {
    let action = match event.callee.as_deref()? {
        "input" | "digest" => Action::Return(Some(Datum::int(32, rng.u128(1..8)))),
        "take" => Action::Return(Some(Datum::Null)),
        "post" => Action::Resume {
            frame: String::new(),
            thread: 0,
        },
        _ => return None,
    };
    Some(Move::new(event.callee.clone(), action))
}

/// Whether `target` does something that the environment can tell from `source`. Addresses are the
/// source's to choose, so they do not count.
fn differs(source: &Execution, target: &Execution) -> bool {
    let conflict = |((_, own), (_, other)): (&(usize, Datum), &(usize, Datum))| match own {
        Datum::Int { .. } | Datum::Null => own != other,
        Datum::Address { .. } => matches!(other, Datum::Null | Datum::Poison),
        _ => false,
    };
    let mut events = source.observations.iter().zip(&target.observations);
    let stops_early = matches!(target.ending, Ending::Undefined { .. })
        && target.observations.len() < source.observations.len();
    stops_early
        || events.any(|(own, other)| {
            own.callee != other.callee || own.values.iter().zip(&other.values).any(conflict)
        })
}

/// Makes one change near the instruction at `at` and names it, if that kind of change fits there.
fn mutate(block: &mut Vec<Instruction>, at: usize, rng: &mut Rng) -> Option<&'static str> {
    let callee = block[at].op.as_call().and_then(|call| call.callee_name());
    if callee.is_some_and(|name| name.starts_with("llvm.lifetime.")) {
        let marker = block.remove(at);
        block.insert(rng.usize(..block.len()), marker);
        return Some("move a marker");
    }
    match (rng.u8(..4), &mut block[at].op) {
        (0, Op::Store { .. }) => {
            block.remove(at);
            Some("drop a store")
        }
        (0 | 1, Op::Binary { lhs, rhs, .. } | Op::ICmp { lhs, rhs, .. }) => {
            std::mem::swap(lhs, rhs);
            Some("swap operands")
        }
        (2, Op::Binary { flags, .. }) => {
            *rng.choice([&mut flags.nsw, &mut flags.nuw, &mut flags.exact])? = true;
            Some("add a flag")
        }
        (0, Op::Call(call) | Op::Invoke { call, .. }) => {
            let attribute = rng.choice([
                Attribute::NonNull,
                Attribute::NoUndef,
                Attribute::Dereferenceable(64),
            ])?;
            rng.choice(&mut call.args)?.attrs.0.push(attribute);
            Some("add an attribute")
        }
        (1, Op::Call(call) | Op::Invoke { call, .. }) => {
            let attributes = [Attribute::NoReturn, Attribute::NoUnwind];
            call.attrs.0.push(rng.choice(attributes)?);
            Some("add an attribute")
        }
        (0 | 1, op) => {
            let mut targets: Vec<_> = op.successors_mut().collect();
            rng.shuffle(&mut targets);
            let [one, other, ..] = &mut targets[..] else {
                return None;
            };
            std::mem::swap(*one, *other);
            Some("swap successors")
        }
        (3, op) => {
            let constants = op.operands_mut().filter(|it| it.as_int().is_some());
            let constant = rng.choice(constants.collect::<Vec<_>>())?;
            let relive_ir::Type::Int(bits) = constant.ty else {
                return None;
            };
            *constant = Operand::int(bits, constant.as_int()? ^ 1);
            Some("change a constant")
        }
        _ => None,
    }
}

/// Well-formed IR with one change in one of these blocks of `function`.
pub(crate) fn mutant(
    module: &Module,
    function: &str,
    blocks: &[usize],
    rng: &mut Rng,
) -> Option<(Module, &'static str)> {
    let mut function = module.function(function)?.clone();
    let kind = (0..20).find_map(|_| {
        let block = &mut function.blocks[*rng.choice(blocks)?].instructions;
        mutate(block, rng.usize(..block.len()), rng)
    })?;
    module.verify(&function).ok()?;
    let mut mutant = module.clone();
    mutant.insert_function(function);
    Some((mutant, kind))
}

fn try_step(campaign: &mut Campaign, rng: &mut Rng, step: &Step, scenario: &Scenario) {
    let (source, target) = corpus::modules(step);
    let (expected, actual) = (execute(&source, scenario), execute(&target, scenario));
    let mut changed = corpus::changed_functions(&source, &target);
    changed.retain(|name| actual.trace.iter().any(|it| it.function == *name));
    let Some(name) = rng.choice(changed) else {
        return campaign.count("steps that change no code that runs");
    };
    let options = options(&Model::langref());
    if differs(&expected, &actual) || verdict(&source, &target, name, &options) != Verdict::Proved {
        return campaign.count("steps that are not proved");
    }
    campaign.count("proved steps");
    let own_steps = actual.trace.iter().filter(|it| it.function == name);
    let blocks: Vec<_> = own_steps.map(|it| it.block).collect();
    for _ in 0..MUTANTS_PER_STEP {
        let Some((mutant, kind)) = mutant(&target, name, &blocks, rng) else {
            continue;
        };
        if !differs(&expected, &execute(&mutant, scenario)) {
            campaign.count("mutants that run alike");
            continue;
        }
        let verdict = verdict(&source, &mutant, name, &options);
        if verdict == Verdict::Proved || has_panicked(&verdict) {
            campaign.save("src.ll", &step.before.to_string());
            let why = format!("{kind} in @{name} after {}: {}", step.pass, verdict.name());
            campaign.fail(&why, "tgt.ll", &mutant.to_string());
        }
        campaign.count(format!("mutants that differ, {}", verdict.name()));
        campaign.count(format!("mutants that differ: {kind}"));
    }
}

#[test]
fn a_mutant_that_runs_differently_is_not_proved() {
    if is_skipped("llvm-22") {
        return;
    }
    let (mut programs, mut pipeline) = (corpus::programs().into_iter().cycle(), None);
    let campaign = Campaign::run("mutants", 3 * STEPS_PER_PROGRAM, |campaign, rng| {
        if campaign.seed() % STEPS_PER_PROGRAM == 0 {
            pipeline = programs.next().map(|text| Pipeline::new(&text, rng));
        }
        let Pipeline { steps, scenario } = pipeline.as_ref().unwrap();
        let step = rng.choice(steps).unwrap();
        try_step(campaign, rng, step, scenario);
    });
    campaign.assert_covers("mutants that differ, refuted", 30);
}

//! Functions that other crates build and change.

use petgraph::algo::dominators::simple_fast;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use relive_ir::{BlockId, Cfg, Function, Instruction, Op, Operand, Type};

use crate::read;

#[test]
fn an_edited_function_prints_as_valid_ir() {
    let mut module = read(
        "define i8 @f(i8 %x) {
           %1 = add i8 %x, 1
             #dbg_value(i8 %1, !0, !DIExpression(), !0)
           %2 = add i8 %x, 2
           ret i8 %2
         }
         !0 = !{}",
    );
    let function = &mut module.functions["f"];
    function.blocks[0].instructions.remove(0);
    for name in ["x", ""] {
        let result = function.add_local(name, Type::Int(8));
        function.blocks[0].instructions.insert(
            0,
            Instruction::new(
                Some(result),
                Op::Freeze {
                    value: Operand::int(8, 255),
                },
            ),
        );
    }
    let function = &module.functions["f"];
    assert_eq!(module.verify(function), Ok(()));
    assert_eq!(
        function
            .display_instruction(function.blocks[0].terminator())
            .to_string(),
        "ret i8 %2"
    );
    insta::assert_snapshot!(read(&module.to_string()), @r"
    define i8 @f(i8 %x) {
      %1 = freeze i8 -1
      %x.1 = freeze i8 -1
      %2 = add i8 %x, 2
      ret i8 %2
    }

    !0 = !{}
    ");
}

#[test]
fn a_broken_edit_is_caught() {
    let module = read("define i8 @f() {\n %v = add i8 1, 1\n ret i8 %v\n}");
    let without = |position: usize| {
        let mut function = module.functions["f"].clone();
        function.blocks[0].instructions.remove(position);
        module.verify(&function).unwrap_err().to_string()
    };
    assert_eq!(
        without(0),
        "line 3: `%v` is not defined on every path to this use"
    );
    assert_eq!(without(1), "line 2: `%0` must end in its only terminator");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dominators_agree_with_petgraphs(edges in prop::collection::vec(prop::collection::vec(0..1000_u32, 0..4), 1..14)) {
        let mut function = Function::new("f", Type::Void);
        for targets in &edges {
            let targets = targets.iter().map(|target| BlockId(target % edges.len() as u32)).collect();
            let block = function.add_block("");
            function[block].instructions.push(Instruction::new(None, Op::IndirectBr { address: Operand::int(1, 0), targets }));
        }
        let cfg = Cfg::new(&function);
        let (ours, theirs) = (cfg.dominators(), simple_fast(cfg.graph(), Cfg::node(BlockId::ENTRY)));
        for block in function.block_ids() {
            prop_assert!(cfg.successors(block).eq(function[block].successors()));
            prop_assert_eq!(ours.immediate_dominator(block).map(Cfg::node), theirs.immediate_dominator(Cfg::node(block)));
            for above in function.block_ids() {
                let expected = theirs.dominators(Cfg::node(block)).is_none_or(|mut all| all.any(|node| node == Cfg::node(above)));
                prop_assert_eq!(ours.dominates(above, block), expected);
            }
        }
    }
}

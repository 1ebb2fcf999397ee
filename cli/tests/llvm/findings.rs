//! The violations that `docs/findings.md` lists.

use crate::{Folder, listed, needs_llvm, read};

#[test]
fn each_finding_is_refuted_by_its_run_line() {
    needs_llvm!(16);
    for (name, result, needs_undef) in [
        ("suspend-result", "CoroSplitPass refuted", false),
        ("byval-alignment", "CoroSplitPass refuted", false),
        ("over-aligned-local", "CoroSplitPass refuted", false),
        ("copy-of-undef", "MemCpyOptPass refuted", true),
        ("copy-of-partial-memset", "MemCpyOptPass refuted", true),
        ("markers-on-global", "DCEPass refuted", true),
    ] {
        let folder =
            Folder::with(&[("f.ll", &read(&format!("cli/tests/llvm/findings/{name}.ll")))]);
        let (_, report) = folder.json("relive passes f.ll --opt opt-16");

        assert_eq!(listed(&report, &["pass", "verdict"]), [result], "{name}");
        if needs_undef {
            assert_eq!(
                folder
                    .run("relive passes f.ll --opt opt-16 --model poison-store")
                    .status,
                0,
                "{name}"
            );
        }
    }
}

//! Alignment alone, so that no other prover hides what it proves or fails to.

use fastrand::Rng;
use relive_spec::model::Model;

use super::{Adviser, Guesses, Hints, Obstacle, Range, Stop};
use crate::kernel::Finding;
use crate::kernel::alone::{catalogue, files, proofs};
use crate::lockstep::Claim;
use crate::prove::Guesser;

/// Spoils the hints of an honest prover.
struct Saboteur(Guesser, Rng);

impl Adviser for Saboteur {
    fn advise(
        &mut self,
        claim: Claim<'_>,
        obstacle: Option<&Obstacle>,
        spent: u64,
    ) -> Option<Hints> {
        let (mut hints, random) = (self.0.advise(claim, obstacle, spent)?, &mut self.1);
        let mut partners = Vec::from_iter(hints.partners.values().copied());
        random.shuffle(&mut partners);
        hints
            .partners
            .values_mut()
            .zip(partners)
            .for_each(|(old, new)| *old = new);
        hints.kept.retain(|_| random.bool());
        hints.inlined.extend(
            claim
                .source
                .module
                .definitions()
                .map(|it| it.name.clone())
                .filter(|_| random.bool()),
        );
        let locals = claim
            .target
            .function
            .instructions()
            .filter_map(|it| it.result);
        hints.contended.extend(locals.filter(|_| random.bool()));
        hints.ranges.extend([8, 32].map(|width| Range {
            width,
            low: 0,
            high: random.u128(1..4),
        }));
        hints.guesses = Guesses::from_bits_truncate(random.u8(..));
        Some(hints)
    }
}

fn is_proved<A: Adviser>(
    path: &std::path::Path,
    text: &str,
    adviser: impl Fn() -> A + Sync,
) -> bool {
    let all = proofs(
        path,
        text,
        Model::langref(),
        &|kernel| match kernel.align(&mut adviser()) {
            Ok(proved) => Finding::Proved(proved, Vec::new()),
            Err(Stop::Obstacle(obstacle)) => Finding::Unknown(obstacle.to_string()),
            Err(stop) => Finding::Unknown(format!("{stop:?}")),
        },
    );
    all.contains(&true)
}

#[test]
fn right_pairs_of_the_catalogue_are_aligned() {
    let right = catalogue("; EXPECT: langref proved");
    let count = right
        .filter(|(path, text)| is_proved(path, text, || Guesser::new(1)))
        .count();
    assert!(count >= 60, "only {count} pairs are proved");
}

#[test]
fn no_wrong_pair_is_aligned_whatever_the_hints() {
    let never = files("tests/world/never").filter(|it| it.1.contains("; NEVER: proved"));
    let mut count = 0;
    for (path, text) in catalogue("; EXPECT: langref refuted").chain(never) {
        count += 1;
        let saboteur = || Saboteur(Guesser::new(1), Rng::with_seed(count));
        assert!(
            !is_proved(&path, &text, || Guesser::new(1)),
            "{}",
            path.display()
        );
        assert!(
            !is_proved(&path, &text, saboteur),
            "{}, with bad hints",
            path.display()
        );
    }
    assert!(count > 400, "the tests are missing");
}

//! Runs seeded cases, counts what they covered, and keeps those that fail.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fastrand::Rng;

pub(crate) struct Campaign {
    name: &'static str,
    seed: u64,
    counts: BTreeMap<String, u64>,
    failures: Vec<String>,
}

/// How long each campaign goes on in its long mode.
pub(crate) fn long_mode() -> Option<Duration> {
    let seconds = std::env::var("RELIVE_CAMPAIGN_SECONDS").ok()?;
    Some(Duration::from_secs(
        seconds.parse().expect("a whole number of seconds"),
    ))
}

impl Campaign {
    /// Runs `case` with the seeds 0, 1, 2 and so on, and panics at the end if any failed.
    pub(crate) fn run(
        name: &'static str,
        quick_cases: u64,
        mut case: impl FnMut(&mut Campaign, &mut Rng),
    ) -> Campaign {
        let deadline = long_mode().map(|time| Instant::now() + time);
        let mut campaign = Campaign {
            name,
            seed: 0,
            counts: BTreeMap::new(),
            failures: Vec::new(),
        };
        while campaign.seed < quick_cases || deadline.is_some_and(|end| Instant::now() < end) {
            let mut rng = Rng::with_seed(campaign.seed);
            case(&mut campaign, &mut rng);
            campaign.seed += 1;
        }
        println!("{name}: {} cases {:#?}", campaign.seed, campaign.counts);
        let failures = campaign.failures.join("\n");
        assert!(failures.is_empty(), "{failures}");
        campaign
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn count(&mut self, what: impl Into<String>) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    /// Saves what reproduces the current case in a file that ends in `suffix`.
    pub(crate) fn save(&self, suffix: &str, text: &str) -> PathBuf {
        let file = format!("{}-{}.{suffix}", self.name, self.seed);
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub(crate) fn fail(&mut self, why: &str, suffix: &str, text: &str) {
        let failure = format!("{why}: {}", self.save(suffix, text).display());
        eprintln!("{failure}");
        self.failures.push(failure);
    }

    /// A campaign whose cases are mostly undecided, or all alike, would pass without testing much.
    pub(crate) fn assert_covers(&self, what: &str, percent_of_cases: u64) {
        let count = self.counts.get(what).copied().unwrap_or(0);
        assert!(
            100 * count >= percent_of_cases * self.seed,
            "only {count} of {} cases count as `{what}`",
            self.seed
        );
    }
}

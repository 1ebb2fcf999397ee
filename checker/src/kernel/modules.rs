//! Proofs about a step that turns one version of a module into the next.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};
use relive_ir::index::Symbols;
use relive_ir::{Module, Name};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use crate::aligned::Lemmas;
use crate::lockstep::Claim;
use crate::plan::Plan;
use crate::{Options, Subject, Verdict};

/// A module, with its index.
pub struct Version {
    module: Module,
    symbols: Symbols,
    /// No other version has this number.
    number: u64,
    /// Those of each step to this version, by the number of the one that it starts from.
    lemmas: Mutex<FxHashMap<u64, Arc<Lemmas>>>,
}

impl Version {
    /// Indexes `module`.
    pub fn new(module: Module) -> Version {
        let symbols = Symbols::of(&module);
        Version::of(module, symbols)
    }

    /// Indexes a later version, at the cost of what it does not share with this one.
    pub fn next(&self, module: Module) -> Version {
        let symbols = self.symbols.after(&self.module, &module);
        Version::of(module, symbols)
    }

    fn of(module: Module, symbols: Symbols) -> Version {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Version {
            module,
            symbols,
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            lemmas: Mutex::default(),
        }
    }

    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Its index.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The functions that call `name`, if nothing else can.
    fn callers(&self, name: &Name) -> Option<Vec<&Name>> {
        let only_calls = |user: &&Name| {
            let mentions = self
                .symbols
                .get(user)
                .into_iter()
                .flat_map(|it| &it.mentions);
            let code = self.module.function(user).into_iter();
            let callees = code.flat_map(|it| it.calls().filter_map(|call| call.callee_name()));
            mentions.filter(|it| *it == name).count() == callees.filter(|it| *it == name).count()
        };
        let users: Vec<_> = self.symbols.users(name).collect();
        let is_local = self.symbols.get(name).is_none_or(|it| it.is_local());
        (is_local && users.iter().all(only_calls)).then_some(users)
    }
}

/// A proof in a form that can be stored. It serves only the claim that it was made for.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    claim: [u8; 32],
    outcome: Outcome,
}

/// A hash of the running program. Two builds with one version number may disagree.
pub fn build() -> Result<blake3::Hash, &'static io::Error> {
    static BUILD: LazyLock<io::Result<blake3::Hash>> = LazyLock::new(|| {
        let program = File::open(std::env::current_exe()?)?;
        Ok(blake3::Hasher::new().update_reader(program)?.finalize())
    });
    BUILD.as_ref().copied()
}

/// A step from one version to the next, and the functions for which it has been proved so far.
pub struct Transition<'t> {
    versions: [&'t Version; 2],
    options: &'t Options,
    proved: IndexMap<Name, Outcome>,
    claims: RefCell<FxHashMap<Name, blake3::Hash>>,
}

impl<'t> Transition<'t> {
    /// A step of which nothing is proved yet.
    pub fn new(versions: [&'t Version; 2], options: &'t Options) -> Self {
        let proved = IndexMap::new();
        Transition {
            versions,
            options,
            proved,
            claims: RefCell::default(),
        }
    }

    /// Checks the function `name`, if both versions define it.
    ///
    /// A run of `opt` has thousands of steps, so this gives up on a large function sooner than [`check`](crate::check).
    pub fn check(&mut self, name: &Name) -> Option<Outcome> {
        self.follow(name, Plan::Step)
    }

    /// Makes only the attempts at a proof whose cost follows the change.
    pub fn glance_at(&mut self, name: &Name) -> Option<Outcome> {
        self.follow(name, Plan::Glance)
    }

    fn follow(&mut self, name: &Name, plan: Plan) -> Option<Outcome> {
        let [before, after] = self.versions;
        let lemmas = after
            .lemmas
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(before.number)
            .or_default()
            .clone();
        let [source, target] = self.versions.map(|it| Subject::new(&it.module, name));
        let outcome = crate::check_with(
            Claim {
                source: source?,
                target: target?,
            },
            self.options,
            &lemmas,
            plan,
        );
        if outcome.verdict == Verdict::Proved {
            self.proved.insert(name.clone(), outcome.clone());
        }
        Some(outcome)
    }

    /// The functions that call `name` in either version, if nothing else can.
    pub fn callers(&self, name: &Name) -> Option<Vec<Name>> {
        let [before, after] = self.versions.map(|it| it.callers(name));
        Some(before?.into_iter().chain(after?).cloned().collect())
    }

    /// **[kernel.callers]** An internal function has to be right only for the calls that the module
    /// makes. So the step is right for it if each chain of calls to it passes through a proved function,
    /// whose proof has run it.
    pub fn through_callers(&self, name: &Name) -> Option<Outcome> {
        let (mut met, mut next) = (IndexSet::from([name.clone()]), 0);
        let mut warnings = Vec::new();
        while let Some(name) = met.get_index(next) {
            next += 1;
            match self.proved.get(name) {
                Some(outcome) => warnings.extend(&outcome.warnings),
                None => met.extend(self.callers(name)?),
            }
        }
        warnings.dedup();
        Some(Outcome::new(Verdict::Proved, warnings, 0))
    }

    /// A hash of all that a verdict on the function `name` can depend on, which local names and lines
    /// are not. There is none if the [`build`] cannot be read.
    ///
    /// That is each symbol that either side reaches, as both sides have it. What may be assumed of a
    /// local symbol hangs on its users, so they count as reached.
    pub fn claim(&self, name: &Name) -> Option<blake3::Hash> {
        let build = build().ok()?;
        let mut claims = self.claims.borrow_mut();
        let hash = || blake3::keyed_hash(build.as_bytes(), &self.grounds(name));
        Some(*claims.entry(name.clone()).or_insert_with(hash))
    }

    /// What a [claim](Self::claim) hashes. One long input hashes many times as fast as its pieces.
    fn grounds(&self, name: &Name) -> Vec<u8> {
        let mut model = self.options.model.clone();
        (model.name, model.description) = Default::default();
        let settings = (model, self.options.step_limit, crate::z3_version());
        let mut grounds = format!("{settings:?}").into_bytes();
        let sides = self.versions.map(Version::symbols);
        for symbols in sides {
            grounds.extend(symbols.settings.as_bytes());
        }
        let (mut names, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter([name]), 0);
        while let Some(&name) = names.get_index(next) {
            next += 1;
            grounds.extend(name.len().to_le_bytes());
            grounds.extend(name.as_bytes());
            let [old, new] = sides.map(|symbols| symbols.get(name));
            let hashes = [old, new].map(|symbol| symbol.map(|it| it.hash));
            for hash in hashes {
                grounds.extend(hash.map_or([0; 32], <[u8; 32]>::from));
            }
            let distinct = [old, new.filter(|_| hashes[0] != hashes[1])];
            names.extend(distinct.into_iter().flatten().flat_map(|it| &it.mentions));
            for (symbol, symbols) in [old, new].into_iter().zip(sides) {
                if symbol.is_some_and(|it| it.is_local()) {
                    names.extend(symbols.users(name));
                }
            }
        }
        grounds
    }

    /// The receipt for the function `name`, if it has been proved.
    pub fn receipt(&self, name: &Name) -> Option<Receipt> {
        let outcome = self.proved.get(name)?.clone();
        let claim = self.claim(name)?.into();
        Some(Receipt { claim, outcome })
    }

    /// **[kernel.receipt]** A proof holds of every function that has the same [claim](Self::claim).
    pub fn redeem(&mut self, name: &Name, receipt: Receipt) -> Option<Outcome> {
        let Receipt { claim, outcome } = receipt;
        (self.claim(name)? == claim && outcome.verdict == Verdict::Proved).then(|| {
            self.proved.insert(name.clone(), outcome.clone());
            outcome
        })
    }
}

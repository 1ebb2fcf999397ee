//! Threads.

use relive_term::Term;

use crate::Rule;
use crate::machine::{Machine, THREAD_BITS};
use crate::model::Identity;

impl Machine<'_, '_> {
    /// **[thread.identity]** `readnone` results and thread-local addresses depend on the thread,
    /// which a suspend may change.
    ///
    /// Gives the thread that they see. A `coro_readnone` call sees the real one in every model.
    pub(crate) fn thread(&self, is_coro_readnone: bool) -> Term {
        let may_change = is_coro_readnone || self.model.threads.identity == Identity::MayChange;
        match self.state.strands.last() {
            Some(strand) if may_change && self.applies(Rule::Thread) => strand.thread,
            _ => Term::constant(THREAD_BITS, 0),
        }
    }
}

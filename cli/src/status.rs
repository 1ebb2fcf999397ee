//! The exit status, which scripts rely on.

use std::process::ExitCode;

pub(crate) const HELP: &str = "\
Exit status:
  0  all proved, as expected, clean or found
  1  something refuted, unexpected or flagged
  2  bad usage or input
  3  nothing refuted, but something bounded, unknown or not found, or nothing checked at all";

/// How a command ended. The status of several checks is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// All proved, as expected, clean or found.
    Success,
    /// Nothing refuted, but something bounded, unknown or not found.
    Inconclusive,
    /// Something refuted, unexpected or flagged.
    Refuted,
    /// Bad usage or input.
    BadInput,
}

/// Checking nothing is not a success.
impl FromIterator<Status> for Status {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Status {
        statuses.into_iter().max().unwrap_or(Status::Inconclusive)
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(match status {
            Status::Success => 0,
            Status::Refuted => 1,
            Status::BadInput => 2,
            Status::Inconclusive => 3,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{self, Inconclusive, Refuted, Success};

    #[test]
    fn a_refutation_outranks_a_missing_verdict_and_no_checks_is_no_success() {
        assert_eq!(Status::from_iter([Success, Refuted, Inconclusive]), Refuted);
        assert_eq!(Status::from_iter([Success, Inconclusive]), Inconclusive);
        assert_eq!(Status::from_iter([]), Inconclusive);
    }
}

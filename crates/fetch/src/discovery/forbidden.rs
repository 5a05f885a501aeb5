//! What a 403 on a guessed path means.
//!
//! An object store answers 403 for every key that it lacks, and many servers for every path with a
//! dot folder. A private site answers 403 for what it has. Only the other answers tell them apart.

use super::attempt::Attempt;

/// Whether `attempt` is a 403 that may yet turn out to mean "absent".
pub(super) fn may_mean_absent(attempt: &Attempt, all: &[Attempt]) -> bool {
    let is_hidden = |attempt: &Attempt| attempt.url.path().contains("/.");
    // A host that says 404 for a like path has a way to say "absent", and chose not to.
    let is_like_and_missing = |other: &Attempt| {
        other.status == Some(404)
            && other.answered_by == attempt.answered_by
            && is_hidden(other) == is_hidden(attempt)
    };
    attempt.status == Some(403)
        && attempt.is_guessed
        && !attempt.has_token
        && !all.iter().any(is_like_and_missing)
}

/// Marks each such 403 from a host that has served something else.
pub(super) fn settle(attempts: &mut [Attempt]) {
    for index in 0..attempts.len() {
        let attempt = &attempts[index];
        let serves =
            |other: &Attempt| other.status == Some(200) && other.answered_by == attempt.answered_by;
        attempts[index].is_taken_as_absent =
            may_mean_absent(attempt, attempts) && attempts.iter().any(serves);
    }
}

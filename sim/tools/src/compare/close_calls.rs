//! Cases in which a faithful implementation may differ from Doorstep.
//!
//! It computes in 32-bit floats, so a case counts as shifted by a little. It compares motion with 0 where Doorstep has a
//! margin, so each such comparison that is close can go either way. And it tests objects in an order of its own.

use std::collections::{BTreeSet, VecDeque};

use doorstep_formats::{Answer, Query};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_replay::Rng;

use super::change::Change;
use super::difference::{Field, agree, differing_fields};
use super::experiment::{Choices, Flips};
use super::referee::Referee;

/// How far the start and the target are shifted on each axis to see whether rounding decides a case, in metres. The
/// smaller shift finds narrow ranges that the larger steps over.
const NUDGES: [Fx; 2] = [Fx::lit("0.00005"), Fx::lit("0.00001")];
/// How many random shifts of each size are tried.
const NUDGES_OF_EACH_SIZE: usize = 24;
/// How many combinations of close calls and orders are tried, those with the fewest flipped calls first.
const MAX_CHOICES: usize = 400;

/// The answers that Doorstep, with some changes, could give to a case if chance fell otherwise.
pub(super) struct Alternatives {
    /// With the case shifted, or its numbers rounded.
    nudged: Vec<Answer>,
    /// With other close calls, or the objects in another order.
    chosen: Vec<Answer>,
}

impl Alternatives {
    pub fn of(referee: &mut Referee, query: &Query, changes: &[Change]) -> Self {
        Self { nudged: nudged(referee, query, changes), chosen: chosen(referee, query, changes) }
    }

    /// Whether `theirs` is one of them.
    pub fn include(&self, theirs: &Answer) -> bool {
        self.chosen.iter().chain(&self.nudged).any(|answer| agree(answer, theirs))
    }

    /// Whether rounding alone can send Doorstep's answer, `ours`, so far astray that `theirs` shows no fault.
    pub fn excuse_by_rounding(&self, ours: &Answer, theirs: &Answer) -> bool {
        covers(&changed_fields(ours, &self.nudged), ours, theirs)
    }

    /// Whether chance has a say in all that differs, so that a difference with no proved cause shows no fault.
    pub fn leave_in_doubt(&self, ours: &Answer, theirs: &Answer) -> bool {
        covers(&self.changed_fields(ours), ours, theirs)
    }

    /// The fields of `ours` that any of them changes.
    pub fn changed_fields(&self, ours: &Answer) -> BTreeSet<Field> {
        &changed_fields(ours, &self.nudged) | &changed_fields(ours, &self.chosen)
    }
}

fn changed_fields(ours: &Answer, others: &[Answer]) -> BTreeSet<Field> {
    others.iter().flat_map(|other| differing_fields(ours, other)).collect()
}

/// Where chance can send the body another way, it can change any field. Elsewhere it excuses only the `unstable` ones.
fn covers(unstable: &BTreeSet<Field>, ours: &Answer, theirs: &Answer) -> bool {
    unstable.contains(&Field::Pos) || differing_fields(ours, theirs).all(|field| unstable.contains(&field))
}

fn nudged(referee: &mut Referee, query: &Query, changes: &[Change]) -> Vec<Answer> {
    let mut rng = Rng::new(0);
    let shifted = NUDGES.repeat(NUDGES_OF_EACH_SIZE).into_iter().map(|most| {
        let mut shift = || Vec3::new(rng.spread(most), rng.spread(most), rng.spread(most));
        let mut nudged = query.clone();
        nudged.body.position.origin += shift();
        nudged.target += shift();
        nudged
    });
    let answer =
        |case| if changes.is_empty() { referee.answer(&case).ok() } else { referee.answer_with(&case, changes) };
    shifted.chain([query.in_single_precision()]).filter_map(answer).collect()
}

/// Flipping one call changes which calls follow, so the combinations form a tree, which is searched breadth first.
fn chosen(referee: &mut Referee, query: &Query, changes: &[Change]) -> Vec<Answer> {
    let mut pending = VecDeque::new();
    for newest_first in [false, true] {
        for flips in [Flips::BySurface, Flips::ByCall] {
            pending.push_back((Choices { newest_first, ..Choices::default() }, flips as fn(u64) -> Flips, 0_u64));
        }
        if query.is_placement {
            pending.push_back((
                Choices { newest_first, places_as_the_game: true, ..Choices::default() },
                Flips::ByCall,
                0,
            ));
        }
    }
    let mut answers = Vec::new();
    for _ in 0..MAX_CHOICES {
        let Some((choices, flips, bits)) = pending.pop_front() else { break };
        let Some(run) = referee.run(query, changes, Choices { flips: flips(bits), ..choices }, None) else { continue };
        let later_bits = u64::BITS - bits.leading_zeros()..run.close_calls.min(u64::BITS);
        pending.extend(later_bits.map(|bit| (choices, flips, bits | 1 << bit)));
        answers.push(run.answer);
    }
    answers
}

//! Where a player can get from a start, and whether they can get back.
//!
//! A [`Question`] names the landblocks to chart. Its caller makes the charts, on any threads or machines, and
//! [`Question::answer`] joins them. Nothing is called reached until a script has walked there.

mod answer;
mod proofs;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use answer::{Answer, Entry, Floor, Standing};
use doorstep_formats::with_cell_in_use;
use doorstep_physics::math::Fx;
use doorstep_physics::stream::{SimError, Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, Start};
use doorstep_physics::world::{LANDBLOCK_SIZE, LandblockId, Position};

use self::proofs::Proofs;
use doorstep_script::Follower;
use doorstep_script::navigate::{Chart, GREATEST_SKILL, Surveyor};

/// Why there can be no search.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReachError {
    /// No body can be put at the start.
    #[error(transparent)]
    Start(#[from] SimError),
    /// One that is put there never stands.
    #[error("a body at {0} does not come to rest on any ground")]
    NoGround(Position),
}

/// A search that is ready to be made.
pub struct Question {
    /// The body, and how it is surveyed for.
    pub surveyor: Surveyor,
    /// Where it spawns.
    pub spawn: Position,
    /// The landblocks to chart, in ascending order: the start's, and all that land joins to it.
    pub landblocks: Vec<LandblockId>,
    /// Those next to them that were left out for being too far.
    too_far: BTreeSet<LandblockId>,
    world: Arc<dyn WorldSource>,
    proofs: Proofs,
}

impl Question {
    /// A search from `spawn`, that goes at most `within` landblocks from it if that is given.
    ///
    /// # Errors
    /// If no body can stand there.
    pub fn new(
        world: Arc<dyn WorldSource>,
        spec: BodySpec,
        spawn: Position,
        jumps: bool,
        within: Option<u8>,
    ) -> Result<Self, ReachError> {
        let mut simulation = Simulation::new(world.clone());
        simulation.add_player(spec, Start::Spawn(spawn))?;
        let mut follower = Follower::new(simulation, 0, true);
        if !follower.rest() {
            return Err(ReachError::NoGround(spawn));
        }
        let start = follower.state().players[0].body;
        let jump_skill = jumps.then_some(spec.jump_skill.max(GREATEST_SKILL));
        let (landblocks, too_far) = joined_by_land(&*world, &start.position, within);
        let surveyor = Surveyor { spec, jump_skill, start: Some(start), entered: Some(start.position.cell) };
        Ok(Self { surveyor, spawn, landblocks, too_far, world, proofs: Proofs::new(follower) })
    }

    /// The chart of one of its landblocks.
    pub fn chart(&self, id: LandblockId) -> Chart {
        self.surveyor.chart(&self.world, id).pruned()
    }
}

/// The landblocks that a body at `start` might walk to, and the first ones that are not `within` reach.
fn joined_by_land(
    world: &dyn WorldSource,
    start: &Position,
    within: Option<u8>,
) -> (Vec<LandblockId>, BTreeSet<LandblockId>) {
    let home = start.cell.landblock();
    if start.cell.is_indoor()
        && world.landblock(home).is_some_and(|landblock| !with_cell_in_use(landblock, start.cell).has_way_out())
    {
        return (vec![home], BTreeSet::new());
    }
    let is_far =
        |id| within.is_some_and(|most| home.offset_of(id).max_abs() > Fx::int(i32::from(most) * LANDBLOCK_SIZE));
    let (mut seen, mut joined, mut too_far) = (BTreeSet::from([home]), vec![home], BTreeSet::new());
    let mut next = 0;
    while let Some(&id) = joined.get(next) {
        next += 1;
        for near in id.around(1).filter(|&near| seen.insert(near)) {
            // One that cannot be read is charted too, so that the answer says so.
            let is_land = world.landblock(near).is_some_and(|it| it.has_land() || it.fault(near.cell(1)).is_some());
            if is_land && is_far(near) {
                too_far.insert(near);
            } else if is_land {
                joined.push(near);
            }
        }
    }
    joined.sort_unstable();
    (joined, too_far)
}

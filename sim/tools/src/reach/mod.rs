//! Where a player can get from a start, and whether they can get back.
//!
//! A [`Search`] names the landblocks to chart. Its caller makes the charts, on any threads or machines, and
//! [`Search::finish`] joins them. Nothing is called reached until a script has walked there.

mod analysis;
mod causes;
mod classify;
mod proofs;
mod result;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::result::{Entry, Floor, Reach, Reachability};
use doorstep_formats::with_cell_in_use;
use doorstep_physics::math::Fx;
use doorstep_physics::stream::{LoadError, SimError, Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, Start};
use doorstep_physics::world::{LANDBLOCK_SIZE, LandblockId, Objects, Position};

pub(crate) use self::analysis::{Analysis, Ends};
pub(crate) use self::causes::{Cause, CauseKind, Culprit};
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
pub struct Search {
    /// The body, and how it is surveyed for.
    pub surveyor: Surveyor,
    /// Where the player spawns.
    pub spawn: Position,
    /// The landblock in which the body comes to rest there.
    home: LandblockId,
    /// How many landblocks from `home` the search goes, if it has a limit.
    within: Option<u8>,
    /// The start is in a dungeon, from which no walk leads out.
    is_shut_in: bool,
    /// The player may also set out from wherever a portal leads in.
    enters_everywhere: bool,
    world: Arc<dyn WorldSource>,
    proofs: Proofs,
}

impl Search {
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
        let follower = come_to_rest(&world, spec, spawn)?;
        let start = follower.state().players[0].body;
        let jump_skill = jumps.then_some(spec.jump_skill.max(GREATEST_SKILL));
        let (cell, home) = (start.position.cell, start.position.cell.landblock());
        let is_shut_in =
            cell.is_indoor() && world.landblock(home).is_some_and(|it| !with_cell_in_use(it, cell).has_way_out());
        let surveyor = Surveyor { spec, jump_skill, start: Some(start), entered: Some(start.position.cell) };
        Ok(Self {
            surveyor,
            spawn,
            home,
            within,
            is_shut_in,
            enters_everywhere: false,
            world,
            proofs: Proofs::new(follower),
        })
    }

    /// This search, for a player who also sets out from wherever a portal that is not in the search leads in.
    #[must_use]
    pub fn from_every_entrance(self) -> Self {
        Self { enters_everywhere: true, ..self }
    }

    /// The landblocks to chart, in ascending order: the start's, all that land joins to it, and the dungeons that
    /// portals lead to from those. Finding them loads each.
    pub fn landblocks(&self) -> Vec<LandblockId> {
        let (mut seen, mut joined) = (BTreeSet::from([self.home]), vec![self.home]);
        let mut next = 0;
        while let Some(&id) = joined.get(next) {
            next += 1;
            let landblock = self.world.landblock(id);
            let destinations = landblock.iter().flat_map(|it| it.mechanisms()).filter_map(|(_, it)| it.destination);
            let dungeons = destinations
                .map(|at| at.cell.landblock())
                .filter(|&to| !seen.contains(&to) && self.is_entered_dungeon(to));
            for dungeon in dungeons.collect::<BTreeSet<_>>() {
                seen.insert(dungeon);
                joined.push(dungeon);
            }
            // A dungeon is not joined to the landblocks around it.
            let around = id.around(1).filter(|&near| self.is_in_range(near));
            let has_land =
                id == self.home || landblock.is_some_and(|it| it.has_land() || it.fault(id.cell(1)).is_some());
            let land: Vec<_> = around.filter(|near| has_land && !seen.contains(near) && self.is_land(*near)).collect();
            seen.extend(&land);
            joined.extend(land);
        }
        joined.sort_unstable();
        joined
    }

    /// A list that has all the [`landblocks`](Self::landblocks), and perhaps islands, sea and dungeons too. It is made
    /// without loading any, for a shard that charts only a few.
    ///
    /// # Errors
    /// If the world's directory cannot be read.
    pub fn candidates(&self) -> Result<Vec<LandblockId>, LoadError> {
        Ok(self
            .world
            .landblock_ids()?
            .into_iter()
            .filter(|&id| self.is_in_range(id) || self.is_entered_dungeon(id))
            .collect())
    }

    /// The chart of one landblock. It is empty for sea, and for a dungeon that neither the start nor a portal is in.
    pub fn chart(&self, id: LandblockId) -> Chart {
        if id != self.home && !self.is_land(id) && !self.is_entered_dungeon(id) {
            return Chart { landblock: id.0, ..Chart::default() };
        }
        self.surveyor.chart(&self.world, id, &Objects::default()).pruned()
    }

    fn is_in_range(&self, id: LandblockId) -> bool {
        let limit = if self.is_shut_in { Some(0) } else { self.within };
        limit.is_none_or(|most| self.home.offset_of(id).max_abs() <= Fx::int(i32::from(most) * LANDBLOCK_SIZE))
    }

    fn is_entered_dungeon(&self, id: LandblockId) -> bool {
        !self.world.arrivals(id).is_empty() && !self.is_land(id)
    }

    /// A landblock that cannot be read counts as land, so that the result names it.
    fn is_land(&self, id: LandblockId) -> bool {
        self.world.landblock(id).is_some_and(|it| it.has_land() || it.fault(id.cell(1)).is_some())
    }
}

/// A follower whose body has spawned and come to rest.
pub(crate) fn come_to_rest(
    world: &Arc<dyn WorldSource>,
    spec: BodySpec,
    spawn: Position,
) -> Result<Follower, ReachError> {
    let mut simulation = Simulation::new(world.clone());
    simulation.add_player(spec, Start::Spawn(spawn))?;
    let mut follower = Follower::new(simulation, 0, true);
    if follower.rest() { Ok(follower) } else { Err(ReachError::NoGround(spawn)) }
}

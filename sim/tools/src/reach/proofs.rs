//! Walks from the start to each waypoint that a search has found. Walks share their beginnings, so each stretch is made once.

use std::collections::BTreeMap;

use doorstep_physics::tick::State;
use doorstep_physics::world::{CellId, ObjectId, Position};

use doorstep_script::navigate::{Landmark, LandmarkKind, Network, Paths, RequiredSkill};
use doorstep_script::{Follower, Steps};

/// Some steps, after those of an earlier stage.
pub(super) struct Stage {
    pub earlier: Option<usize>,
    pub steps: Steps,
    /// The most skill that a jump has taken since the start.
    pub required_skill: RequiredSkill,
    pub end: Position,
}

pub(super) struct Proofs {
    follower: Follower,
    /// The first is the start.
    pub stages: Vec<Stage>,
    /// For each node that a stage ends on, that stage and the state after it.
    known: BTreeMap<u32, (usize, State)>,
    start: State,
}

impl Proofs {
    /// `follower` is at rest at the start.
    pub fn new(follower: Follower) -> Self {
        let mut proofs = Self { start: follower.state().clone(), follower, stages: Vec::new(), known: BTreeMap::new() };
        proofs.end_stage(None);
        proofs
    }

    /// The last stage of a walk along `tree` to `node`, which there shows that the landmark is reached. A way that
    /// cannot be followed is banned from the network.
    pub fn prove(&mut self, network: &mut Network<'_>, tree: &Paths, node: u32, landmark: &Landmark) -> Option<usize> {
        let (from, legs) = network.route(tree, node, |node| self.known.contains_key(&node));
        if legs.iter().any(|leg| network.banned.contains(&leg.edge)) {
            return None;
        }
        let (mut stage, state) = self.known.get(&from).map_or((0, &self.start), |(stage, state)| (*stage, state));
        self.follower.restart(state);
        let mut rest = &legs[..];
        while let Some(first) = rest.first() {
            let count = self.follower.advance(rest);
            if count == 0 {
                network.banned.insert(first.edge);
                return None;
            }
            stage = self.end_stage(Some(stage));
            self.known.insert(rest[count - 1].node, (stage, self.follower.state().clone()));
            rest = &rest[count..];
        }
        self.show(landmark, &network.position(node)).then(|| self.end_stage(Some(stage)))
    }

    fn show(&mut self, landmark: &Landmark, at: &Position) -> bool {
        let (follower, id, feet) = (&mut self.follower, ObjectId(landmark.id), at.origin);
        let near = format!("near {} {} {} within 1 in {}", feet.x, feet.y, feet.z, at.cell.landblock());
        let was_used = follower.state().entities.toggled.contains(&id);
        let mut uses =
            |condition: String| follower.get_in_sight_of(id) && follower.use_object(id) && follower.expect(&condition);
        match landmark.kind {
            LandmarkKind::Item => uses(format!("holding {id}")),
            LandmarkKind::Door if was_used => follower.expect(&format!("open {id} and {near}")),
            LandmarkKind::Door | LandmarkKind::Character => uses(format!("selected {id} and {near}")),
            LandmarkKind::Room => follower.expect(&format!("cell {} and {near}", CellId(landmark.id))),
            LandmarkKind::Ground => follower.expect(&near),
        }
    }

    fn end_stage(&mut self, earlier: Option<usize>) -> usize {
        let (steps, required_skill) = self.follower.take_steps();
        let required_skill = required_skill.max(earlier.and_then(|earlier| self.stages[earlier].required_skill));
        self.stages.push(Stage { earlier, steps, required_skill, end: self.follower.position() });
        self.stages.len() - 1
    }
}

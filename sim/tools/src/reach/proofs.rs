//! Walks from the start to each waypoint that a search has found. Walks share their beginnings, so each stretch is made once.

use std::collections::BTreeMap;

use doorstep_physics::tick::State;
use doorstep_physics::world::{CellId, ObjectId, Position};

use doorstep_script::navigate::{Landmark, LandmarkKind, RequiredSkill};
use doorstep_script::{Follower, Steps};

use super::analysis::Analysis;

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
    /// For each node that a stage ends on, with the keys fetched by then, that stage and the state after it.
    known: BTreeMap<(u32, u64), (usize, State)>,
    start: State,
}

impl Proofs {
    /// `follower` is at rest at the start.
    pub fn new(follower: Follower) -> Self {
        let mut proofs = Self { start: follower.state().clone(), follower, stages: Vec::new(), known: BTreeMap::new() };
        proofs.end_stage(None);
        proofs
    }

    /// The last stage of a walk to `node`, which there shows that the landmark is reached. A way that
    /// cannot be followed is banned from the network.
    pub fn prove(&mut self, analysis: &mut Analysis<'_>, node: u32, landmark: &Landmark) -> Option<usize> {
        let Analysis { network, quest, starts, progress, ability, .. } = analysis;
        let (_, legs) = quest.route(network, (starts, &progress.certain), *ability, node)?;
        let last_known = legs.iter().rposition(|leg| leg.ends_edge && self.known.contains_key(&(leg.node, leg.keys)));
        let from = last_known.and_then(|index| self.known.get(&(legs[index].node, legs[index].keys)));
        let legs = &legs[last_known.map_or(0, |index| index + 1)..];
        if legs.iter().any(|leg| network.banned.contains(&leg.edge)) {
            return None;
        }
        let (mut stage, state) = from.map_or((0, &self.start), |(stage, state)| (*stage, state));
        self.follower.restart(state);
        let mut rest = legs;
        while let Some(first) = rest.first() {
            let count = self.follower.advance(rest);
            if count == 0 {
                network.banned.insert(first.edge);
                return None;
            }
            stage = self.end_stage(Some(stage));
            if let Some(last) = rest.get(count - 1).filter(|leg| leg.ends_edge) {
                self.known.insert((last.node, last.keys), (stage, self.follower.state().clone()));
            }
            rest = &rest[count..];
        }
        self.show(landmark, &network.position(node)).then(|| self.end_stage(Some(stage)))
    }

    fn show(&mut self, landmark: &Landmark, at: &Position) -> bool {
        let (follower, id, feet) = (&mut self.follower, ObjectId(landmark.id), at.origin);
        let near = format!("near {} {} {} within 1 in {}", feet.x, feet.y, feet.z, at.cell.landblock());
        if let Some((mechanism, _)) = follower.mechanism(id).filter(|_| landmark.kind.is_object()) {
            let is_worked =
                !(mechanism.by_hand || mechanism.by_touch) || follower.get_in_sight_of(id) && follower.activate(id);
            // A portal has put the body somewhere else.
            let Position { cell, origin, .. } = follower.position();
            let end = format!("near {:.3} {:.3} {:.3} within 1 in {}", origin.x, origin.y, origin.z, cell.landblock());
            return is_worked
                && follower.expect(&if landmark.kind == LandmarkKind::Item { format!("holding {id}") } else { end });
        }
        let was_used = follower.state().objects.toggled.contains(&id);
        let mut uses =
            |condition: String| follower.get_in_sight_of(id) && follower.use_object(id) && follower.expect(&condition);
        match landmark.kind {
            LandmarkKind::Item => uses(format!("holding {id}")),
            LandmarkKind::Door if was_used => follower.expect(&format!("open {id} and {near}")),
            LandmarkKind::Room => follower.expect(&format!("cell {} and {near}", CellId(landmark.id))),
            LandmarkKind::Ground => follower.expect(&near),
            _ => uses(format!("selected {id} and {near}")),
        }
    }

    fn end_stage(&mut self, earlier: Option<usize>) -> usize {
        let (steps, required_skill) = self.follower.take_steps();
        let required_skill = required_skill.max(earlier.and_then(|earlier| self.stages[earlier].required_skill));
        self.stages.push(Stage { earlier, steps, required_skill, end: self.follower.position() });
        self.stages.len() - 1
    }
}

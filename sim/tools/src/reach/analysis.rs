//! Where a player can get in some charts and get back from, before any script has walked there.

use doorstep_physics::stream::WorldSource;
use doorstep_physics::world::{BodySpec, Objects, Position};
use doorstep_script::navigate::{Chart, Landmark, Network, Paths, Progress, Quest, RequiredSkill};

use super::Reachability;

/// Where a player sets out, and what counts as having got back.
pub(crate) struct Ends {
    pub starts: Vec<u32>,
    /// A portal that leads out of the charts counts too.
    pub homes: Vec<u32>,
    /// The node from which the player may go to wherever portals lead in.
    pub lobby: Option<u32>,
}

pub(crate) struct Analysis<'c> {
    pub network: Network<'c>,
    pub quest: Quest<'c>,
    pub starts: Vec<u32>,
    pub ability: RequiredSkill,
    pub progress: Progress,
    /// The paths back, with every assumption made.
    pub back: Paths,
    /// The paths back that need no assumption.
    pub certain_back: Paths,
    spec: BodySpec,
}

impl<'c> Analysis<'c> {
    pub fn new(
        charts: &'c [Chart],
        world: &dyn WorldSource,
        spec: BodySpec,
        ability: RequiredSkill,
        ends: impl FnOnce(&Network<'c>) -> Ends,
    ) -> Self {
        let mut network = Network::new(charts.iter().collect());
        let Ends { starts, homes, lobby } = ends(&network);
        let mut quest = Quest::new(&mut network, world, &Objects::default(), 0, lobby);
        let progress = quest.solve(&mut network, &starts, &spec, ability);
        let [back, certain_back] =
            [true, false].map(|may_assume| quest.ways_back(&network, &homes, ability, may_assume));
        Self { network, quest, starts, ability, progress, back, certain_back, spec }
    }

    /// Finds the paths from the starts again, without the edges that have been banned.
    pub fn search_again(&mut self) {
        self.progress = self.quest.solve(&mut self.network, &self.starts, &self.spec, self.ability);
    }

    pub fn reachability(&self, node: u32) -> Reachability {
        match (self.progress.certain.costs[node as usize], self.back.costs[node as usize]) {
            (None, _) if self.may_reach(node) => Reachability::Assumed,
            (None, _) => Reachability::Unreached,
            (_, None) => Reachability::OneWay,
            _ => Reachability::Reached,
        }
    }

    /// Whether a player gets to a node, with every assumption made.
    pub fn may_reach(&self, node: u32) -> bool {
        self.progress.assumed.costs[node as usize].is_some()
    }

    /// Every landmark with the nodes of its footholds.
    pub fn landmarks(&self) -> impl Iterator<Item = (&'c Landmark, Vec<u32>)> {
        self.network.charts.iter().enumerate().flat_map(move |(number, &chart)| {
            let nodes =
                move |it: &Landmark| it.footholds.iter().map(|it| self.network.node(number, it.waypoint)).collect();
            chart.landmarks.iter().map(move |landmark| (landmark, nodes(landmark)))
        })
    }

    /// What must be assumed for a player to get to one of `nodes`, as one sentence.
    pub fn assumption(&self, nodes: impl Iterator<Item = u32>) -> Option<String> {
        let paths = &self.progress.assumed;
        let (_, node) = nodes.filter_map(|node| Some((paths.costs[node as usize]?, node))).min()?;
        let all = self.quest.assumptions(&self.network, paths, node).into_iter().map(|(_, text)| text);
        all.reduce(|all, next| format!("{all}, and {next}"))
    }

    /// How near to a position a player can get, in words.
    pub fn gap_to(&self, at: &Position) -> Option<String> {
        let reached = (0..self.network.graph.nodes() as u32).filter(|&node| self.may_reach(node));
        let near =
            reached.map(|node| self.network.position(node)).filter(|near| near.cell.landblock() == at.cell.landblock());
        let nearest = near.min_by_key(|near| (near.origin - at.origin).length_squared())?;
        let distance = (nearest.origin - at.origin).length();
        Some(format!("the nearest that a player gets is {} {:.2}, {distance:.2} m away", nearest.cell, nearest.origin))
    }
}

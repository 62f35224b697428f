//! The waypoints and ways found so far, and the flood on foot from each new waypoint to its neighbours.
//!
//! A way counts only if the body ends on the very spot of the waypoint that it leads to. So ways can be chained, and two
//! sides of a gap that is too narrow are never taken for one waypoint.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::Body;
use doorstep_physics::world::{CellId, LANDBLOCK_SIZE, Landblock, Position};

use super::lattice::{COARSE_SPACING, Column, Lattice};
use super::open_ground::OpenGround;
use crate::navigate::chart::{Detour, Way, Waypoint};
use crate::navigate::graph::{Graph, RequiredSkill};
use crate::navigate::walker::{Walker, is_same_position, layer};

/// The most waypoints in a chart.
pub(super) const MAX_WAYPOINTS: usize = 2_000_000;
/// The most waypoints at one height of one column.
const MAX_IN_A_COLUMN: usize = 3;
/// A chart takes in this much of the outdoors around its landblock, in metres.
const MARGIN: i32 = COARSE_SPACING;

const STRAIGHT: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const DIAGONAL: [[i32; 2]; 4] = [[1, 1], [-1, 1], [-1, -1], [1, -1]];

/// What only the survey needs to know of a waypoint.
pub(super) struct Node {
    pub body: Body,
    pub feet: Vec3,
    /// A wall or a drop stopped a walk from here to a neighbouring column.
    pub is_edge: bool,
    /// The waypoint is in or beside open country, and not on the coarse lattice.
    pub is_rim: bool,
    /// The flood goes on from here. Elsewhere that is left to the neighbouring charts.
    pub is_within: bool,
}

pub(super) struct Flood<'a> {
    pub landblock: &'a Landblock,
    pub spec: BodySpec,
    pub walker: Walker,
    pub lattice: Lattice,
    pub open_ground: OpenGround,
    /// The landblock and its margin.
    pub extent: Aabb,
    pub waypoints: Vec<Waypoint>,
    pub nodes: Vec<Node>,
    pub ways: Vec<Way>,
    /// The walks across open country that were stopped: from where, where, and on the way to where.
    pub cliff_tops: Vec<(u32, Vec3, Vec3)>,
    /// Where the first waypoint was for which there was no room in the chart.
    pub overflow: Option<CellId>,
    /// The waypoints from this number on are perches and dead ends that only jumps beyond the body's skill came down on.
    pub first_beyond_skill: usize,
    /// The flood has gone on from this many waypoints.
    expanded: usize,
}

impl<'a> Flood<'a> {
    pub fn new(world: &Arc<dyn WorldSource>, landblock: &'a Landblock, spec: BodySpec, spacing: Fx) -> Self {
        let (low, high) = (Fx::int(-MARGIN), Fx::int(LANDBLOCK_SIZE + MARGIN));
        Self {
            landblock,
            spec,
            walker: Walker::new(world, spec, landblock.id()),
            lattice: Lattice::new(spacing),
            open_ground: OpenGround::default(),
            extent: Aabb { min: Vec3::new(low, low, -MAX_COORDINATE), max: Vec3::new(high, high, MAX_COORDINATE) },
            waypoints: Vec::new(),
            nodes: Vec::new(),
            ways: Vec::new(),
            cliff_tops: Vec::new(),
            overflow: None,
            first_beyond_skill: usize::MAX,
            expanded: 0,
        }
    }

    pub fn feet(&self, waypoint: u32) -> Vec3 {
        self.nodes[waypoint as usize].feet
    }

    pub fn cell(&self, waypoint: u32) -> CellId {
        CellId(self.waypoints[waypoint as usize].cell)
    }

    pub fn stand_on(&mut self, waypoint: u32) {
        self.walker.put(self.nodes[waypoint as usize].body);
    }

    /// The waypoints of a column that are within `reach` of a height.
    pub fn waypoints_at(&self, column: Column, z: Fx, reach: Fx) -> impl Iterator<Item = u32> {
        self.lattice.waypoints(column).filter(move |&waypoint| (self.feet(waypoint).z - z).abs() <= reach)
    }

    /// The waypoints within `reach` of the height of `point`, in the columns up to `columns` away from it.
    pub fn waypoints_near(&self, point: Vec3, columns: i32, reach: Fx) -> impl Iterator<Item = u32> {
        let area = Aabb::around([point]).grown(self.lattice.spacing * columns);
        self.lattice.columns(&area).flat_map(move |column| self.waypoints_at(column, point.z, reach))
    }

    /// The graph, and for each waypoint the number of the set that a body with `ability` can move about in.
    pub fn components(&self, ability: RequiredSkill) -> (Graph, Vec<u32>) {
        let graph = Graph::of(&self.waypoints, &self.ways);
        let components = graph.components(|edge| edge.required_skill <= ability);
        (graph, components)
    }

    pub fn number_grounds(&mut self) {
        let (_, grounds) = self.components(None);
        self.waypoints.iter_mut().zip(grounds).for_each(|(waypoint, ground)| waypoint.ground = ground);
        // The charts on both sides of a border keep the coarse points, the row along the border, and small grounds.
        let mut is_large = vec![false; self.waypoints.len()];
        let column = |node: &Node| self.lattice.column(node.feet);
        for (waypoint, node) in self.waypoints.iter().zip(&self.nodes) {
            is_large[waypoint.ground as usize] |=
                !CellId(waypoint.cell).is_indoor() && self.lattice.is_coarse(column(node));
        }
        let (far_row, inner) =
            (self.lattice.column(Vec3::int(LANDBLOCK_SIZE, 0, 0))[0], self.extent.grown(Fx::int(-2 * MARGIN)));
        for (waypoint, node) in self.waypoints.iter_mut().zip(&self.nodes) {
            let on_border = column(node).iter().any(|&row| row == 0 || row == far_row);
            let is_small = !is_large[waypoint.ground as usize] && !inner.contains(node.feet);
            waypoint.shared =
                !CellId(waypoint.cell).is_indoor() && (self.lattice.is_coarse(column(node)) || on_border || is_small);
        }
    }

    /// Makes a waypoint of where the walker stands.
    pub fn add_waypoint(&mut self) -> Option<u32> {
        let (body, feet) = (self.walker.body(), self.walker.feet());
        let (cell, column) = (body.position.cell, self.lattice.column(feet));
        if self.waypoints.len() >= MAX_WAYPOINTS {
            self.overflow.get_or_insert(cell);
            return None;
        }
        let is_within = if cell.is_indoor() {
            cell.landblock() == self.landblock.id()
        } else {
            self.extent.contains(feet) || self.lattice.is_fine(column)
        };
        self.lattice.push(column);
        self.waypoints.push(Waypoint { cell: cell.0, at: feet.into(), ground: 0, shared: false });
        self.nodes.push(Node { body, feet, is_edge: false, is_rim: false, is_within });
        Some(self.waypoints.len() as u32 - 1)
    }

    pub fn add_way(&mut self, from: u32, to: u32, detour: Option<Detour>) {
        if from != to {
            self.ways.push(Way { from, to, detour: detour.map(Box::new) });
        }
    }

    /// The waypoint that the walker, which is at rest, can walk straight to from where it is. That is a new one if no
    /// other will do.
    pub fn settle(&mut self) -> Option<u32> {
        self.find_waypoint().or_else(|| {
            let feet = self.walker.feet();
            let known = self.waypoints_at(self.lattice.column(feet), feet.z, layer(&self.spec)).count();
            if known < MAX_IN_A_COLUMN { self.add_waypoint() } else { None }
        })
    }

    /// The known waypoint that the walker is at. If there is none, the walker is left where a new one should be.
    pub fn find_waypoint(&mut self) -> Option<u32> {
        let (body, feet) = (self.walker.body(), self.walker.feet());
        let column = self.lattice.column(feet);
        if !body.position.cell.is_indoor() && !self.lattice.is_fine(column) && !self.lattice.is_coarse(column) {
            for corner in self.lattice.coarse_around(feet) {
                if self.walker.walk_toward(self.lattice.middle(corner))
                    && self.lattice.column(self.walker.feet()) == corner
                {
                    return self.find_waypoint();
                }
                self.walker.put(body);
            }
        }
        let known: Vec<_> = self.waypoints_at(column, feet.z, layer(&self.spec)).collect();
        for &waypoint in &known {
            if self.walker.walk_to(self.feet(waypoint)) {
                return Some(waypoint);
            }
            self.walker.put(body);
        }
        None
    }

    /// Walks from a waypoint toward each of some points, and gives the detour that was really made.
    pub fn walk_via(&mut self, from: u32, points: &[Vec3]) -> Option<Detour> {
        self.stand_on(from);
        let mut detour = Detour::default();
        for &point in points {
            let height = self.walker.feet().z;
            if !self.walker.walk_toward(point) {
                return None;
            }
            // A walk that was stopped need go no further than it got. One that ended in a fall must be made the same way.
            let feet = self.walker.feet();
            let level = Vec3 { z: feet.z, ..point };
            let is_whole =
                is_same_position(&self.spec, feet, level) || feet.z < height - self.spec.scaled_mover().step_down;
            detour.via.push(if is_whole { level } else { feet }.into());
        }
        Some(detour)
    }

    /// Adds the straight way between two waypoints, if there is one.
    pub fn connect(&mut self, from: u32, to: u32) -> bool {
        self.stand_on(from);
        let arrives = self.is_open_between(from, to) || self.walker.walk_to(self.feet(to));
        if arrives {
            self.add_way(from, to, None);
        }
        arrives
    }

    /// Goes on from every waypoint that is new, until there are no more.
    pub fn spread(&mut self) {
        while self.expanded < self.nodes.len() {
            self.expanded += 1;
            if self.nodes[self.expanded - 1].is_within {
                self.expand(self.expanded as u32 - 1);
            }
        }
    }

    fn expand(&mut self, waypoint: u32) {
        let (indoors, column @ [x, y]) = (self.cell(waypoint).is_indoor(), self.lattice.column(self.feet(waypoint)));
        let is_coarse = !indoors && self.lattice.is_coarse(column);
        let (mut is_edge, mut is_rim) = (false, !indoors && !self.lattice.is_fine(column));
        for (index, [east, north]) in STRAIGHT.into_iter().chain(DIAGONAL).enumerate() {
            // On clear ground two straight steps do for a diagonal one.
            if index == STRAIGHT.len() && !is_edge {
                break;
            }
            let next = [x + east, y + north];
            if indoors || self.lattice.is_fine(next) {
                is_edge |= !self.step(waypoint, next, self.lattice.spacing * 2);
            } else {
                is_rim = true;
            }
        }
        if is_coarse {
            let stride = (Fx::int(COARSE_SPACING) / self.lattice.spacing).floor();
            for [east, north] in STRAIGHT {
                self.step(waypoint, [x + east * stride, y + north * stride], Fx::int(2 * COARSE_SPACING));
            }
        }
        let node = &mut self.nodes[waypoint as usize];
        (node.is_edge, node.is_rim) = (is_edge, is_rim && !is_coarse);
    }

    fn is_open_between(&self, from: u32, to: u32) -> bool {
        !self.cell(from).is_indoor()
            && !self.cell(to).is_indoor()
            && self.open_ground.spans(self.feet(from), self.feet(to))
    }

    /// Makes a waypoint on the terrain at `point` and a way to it, if that is far off over open ground. Putting the walker
    /// there costs what a short walk does.
    fn cross_open_ground(&mut self, from: u32, point: Vec3) -> bool {
        let start = self.feet(from);
        if (point - start).horizontal().max_abs() < Fx::int(COARSE_SPACING / 2)
            || self.cell(from).is_indoor()
            || !self.open_ground.spans(start, point)
        {
            return false;
        }
        let on_ground = Position::new(self.landblock.id().cell(1), Vec3 { z: Position::ON_GROUND, ..point }).rehomed();
        let stands = on_ground.is_some_and(|at| self.walker.spawn(at))
            && is_same_position(&self.spec, self.walker.feet().horizontal(), point)
            && !self.walker.body().position.cell.is_indoor();
        let Some(to) = stands.then(|| self.settle()).flatten() else { return false };
        self.add_way(from, to, None);
        true
    }

    /// Walks to a column's waypoint, or to its middle if it has none within `rise` of this height. Says whether the walker
    /// got to the middle.
    fn step(&mut self, from: u32, column: Column, rise: Fx) -> bool {
        let (start, middle) = (self.feet(from), self.lattice.middle(column));
        let known =
            self.waypoints_at(column, start.z, rise).min_by_key(|&waypoint| (self.feet(waypoint).z - start.z).abs());
        let aim = known.map_or(middle, |waypoint| self.feet(waypoint));
        if let Some(to) = known.filter(|&to| self.is_open_between(from, to)) {
            self.add_way(from, to, None);
            return is_same_position(&self.spec, aim.horizontal(), middle);
        } else if known.is_none() && self.cross_open_ground(from, middle) {
            return true;
        }
        let Some(detour) = self.walk_via(from, &[aim]) else { return false };
        let feet = self.walker.feet();
        let got_there = is_same_position(&self.spec, feet.horizontal(), middle);
        if let Some(waypoint) = known
            && is_same_position(&self.spec, feet, aim)
        {
            self.add_way(from, waypoint, None);
            return got_there;
        }
        let is_open = !self.walker.body().position.cell.is_indoor() && !self.lattice.is_fine(self.lattice.column(feet));
        if is_open && !got_there && self.lattice.is_coarse(column) {
            self.cliff_tops.push((from, feet, middle));
        }
        let has_left =
            self.lattice.column(feet) != self.lattice.column(start) || (feet.z - start.z).abs() > layer(&self.spec);
        if has_left && let Some(to) = self.settle() {
            let is_straight = got_there && is_same_position(&self.spec, feet, self.feet(to));
            self.add_way(from, to, if is_straight { None } else { Some(detour) });
        }
        got_there
    }
}

//! What each probe reports.

use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{CollisionPath, Meeting, Rule, Verdict};
use doorstep_physics::world::{CellId, Floor, Hit, Objects, Position, World};

use super::floors::cell_polygon;
use super::{FloorMiss, ProbeKind, WalkablePolygon};

/// One report of one probe. It prints as a log line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeLine {
    /// The tick that the step led to.
    pub tick: u32,
    /// The number of the player that it is about, unless it is about the world.
    pub body: Option<u32>,
    /// What the probe says.
    pub reading: Reading,
}

/// What a probe says. Points are in the landblock's coordinates unless named local.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A transition ran.
    Resolve {
        /// Where the body was.
        from: Position,
        /// Where the body wanted its feet.
        target: Vec3,
        /// Where the body is.
        result: Position,
        /// Whether a valid position was found.
        ok: bool,
        /// Whether the body stands on walkable ground.
        grounded: bool,
        /// The normal of what stopped or turned it.
        collision_normal: Option<Vec3>,
        /// The surface last run into.
        hit: Option<Hit>,
    },
    /// A body's cell changed.
    CellTransit {
        /// The cell that the body was in.
        from: CellId,
        /// Where the body is now.
        to: Position,
    },
    /// An indoor cell was loaded.
    CellCache {
        /// The cell that was loaded.
        cell: CellId,
        /// How many solid polygons the cell has.
        polygons: u32,
        /// How many nodes the cell's tree has.
        nodes: u32,
        /// How many portals the cell has.
        portals: u32,
        /// The origin of the cell's space.
        origin: Vec3,
    },
    /// A shell or a static object answered.
    Building {
        /// The cell being tested.
        cell: CellId,
        /// How the surface was met.
        how: Meeting,
        /// The surface that was met.
        hit: Hit,
    },
    /// An indoor cell's tree was tested.
    IndoorBsp {
        /// The cell that was tested.
        cell: CellId,
        /// The foot's centre.
        centre: Vec3,
        /// The foot's centre, in the cell's space.
        local: Vec3,
        /// The foot's centre at the last accepted position, in the cell's space.
        local_previous: Vec3,
        /// The foot's radius.
        radius: Fx,
        /// The verdict of the tree's test.
        verdict: Verdict,
        /// The kind of test that was made of the tree.
        path: CollisionPath,
        /// The polygon that answered, its normal in the cell's space, and how many sides it has.
        polygon: Option<(Hit, Vec3, u32)>,
    },
    /// A further cell that the spheres touch was tested.
    OtherCell {
        /// The cell that was tested first.
        primary: CellId,
        /// The further cell.
        cell: CellId,
        /// The verdict of the cell's test.
        verdict: Verdict,
    },
    /// The floor query ran for a body indoors.
    IndoorWalkable {
        /// The body's cell.
        cell: CellId,
        /// The foot's centre.
        centre: Vec3,
        /// How far down the query looked.
        reach: Fx,
        /// What the query found.
        floor: Option<Floor>,
    },
    /// The contact plane changed.
    ContactWrite {
        /// The rule that changed the contact plane.
        rule: Rule,
        /// The new plane, or `None` for no contact.
        plane: Option<Plane>,
        /// The cell in whose landblock the plane is expressed, or without one the body's cell.
        cell: CellId,
    },
    /// The floor query found nothing.
    WalkMiss(FloorMiss),
    /// The floors of an indoor cell that was loaded.
    FloorPolygons {
        /// The cell that was loaded.
        cell: CellId,
        /// The cell's walkable polygons.
        floors: Vec<WalkablePolygon>,
    },
}

impl ProbeLine {
    /// The probe that the line comes from.
    pub fn kind(&self) -> ProbeKind {
        match self.reading {
            Reading::Resolve { .. } => ProbeKind::Resolve,
            Reading::CellTransit { .. } => ProbeKind::CellTransit,
            Reading::CellCache { .. } => ProbeKind::CellCache,
            Reading::Building { .. } => ProbeKind::Building,
            Reading::IndoorBsp { .. } => ProbeKind::IndoorBsp,
            Reading::OtherCell { .. } => ProbeKind::OtherCells,
            Reading::IndoorWalkable { .. } => ProbeKind::IndoorWalkable,
            Reading::ContactWrite { .. } => ProbeKind::ContactWrite,
            Reading::WalkMiss(_) => ProbeKind::WalkMiss,
            Reading::FloorPolygons { .. } => ProbeKind::FloorPolygons,
        }
    }

    /// Whether the line is about `wanted`, or about a move into, out of or next to it.
    pub fn concerns(&self, wanted: CellId) -> bool {
        match self.reading {
            Reading::Resolve { from, result, .. } => [from.cell, result.cell].contains(&wanted),
            Reading::CellTransit { from, to } => [from, to.cell].contains(&wanted),
            Reading::OtherCell { primary, cell, .. } => [primary, cell].contains(&wanted),
            Reading::CellCache { cell, .. }
            | Reading::Building { cell, .. }
            | Reading::IndoorBsp { cell, .. }
            | Reading::IndoorWalkable { cell, .. }
            | Reading::ContactWrite { cell, .. }
            | Reading::WalkMiss(FloorMiss { cell, .. })
            | Reading::FloorPolygons { cell, .. } => cell == wanted,
        }
    }

    /// The surface that the line is about, if it is about one.
    pub fn hit(&self) -> Option<Hit> {
        match &self.reading {
            Reading::Resolve { hit, .. } => *hit,
            Reading::Building { hit, .. } | Reading::IndoorBsp { polygon: Some((hit, ..)), .. } => Some(*hit),
            Reading::IndoorWalkable { cell, floor: Some(floor), .. } => {
                Some(cell_polygon(*cell, floor.polygon, floor.plane.normal))
            }
            Reading::WalkMiss(miss) => miss.nearest.map(|floor| cell_polygon(miss.cell, floor.polygon, floor.normal)),
            _ => None,
        }
    }

    /// The corners of the polygon that it is about, in the coordinates of its owner's landblock.
    pub fn outline(&self, world: &World, objects: &Objects) -> Option<Vec<Vec3>> {
        let hit = self.hit()?;
        Some(world.ask(|view| view.outline(objects, &hit)).ok()??.1)
    }
}

//! Holds the outcome of a move against the geometry, to tell when the physics itself, or the world's data, is wrong.

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{CollisionPath, Event, Rule, Verdict};
use doorstep_physics::world::{CellId, FLOOR_REACH, Hit, Owner, WALKABLE_NORMAL_Z, World};

use super::floors::cell_polygon;
use super::nesting::{Node, nest};
use super::scene::{TOLERANCE, Touched};
use super::words::{above, cells, metres, surface_name};
use super::{Scene, walkable_polygons};

/// A way in which what the physics did disagrees with the geometry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// These cells were in the cell set, and were passed over although no cell had objected.
    SkippedCells(Vec<CellId>),
    /// The body moved into this polygon, whose tree was never asked.
    UntestedSurface(Hit),
    /// The contact plane is this polygon's as stored, not taken out of its own frame. The foot is `gap` above it.
    LocalPlane {
        /// The polygon.
        source: Hit,
        /// In metres.
        gap: Fx,
    },
    /// The contact plane is that of a floor of the body's cell that is not at the foot.
    DistantFloor {
        /// That floor.
        taken: Hit,
        /// How far the foot is above it.
        gap: Fx,
        /// The floor that the floor query finds.
        nearest: Option<Hit>,
    },
    /// A probe for ground touched one floor, and put the foot on another that it did not touch.
    UntouchedFloor {
        /// What the foot was put on.
        taken: Hit,
        /// What the probe touched.
        nearest: Hit,
        /// How far up that took the foot.
        rise: Fx,
    },
    /// The foot is off its contact plane, which is no floor of its cell.
    StrayPlane {
        /// How far above it the foot is.
        gap: Fx,
        /// The terrain that has that plane, if any does.
        terrain: Option<Hit>,
    },
    /// The body rests on one floor, with its foot inside a higher one of its cell.
    SunkInFloor {
        /// What it rests on.
        support: Hit,
        /// What it should rest on.
        higher: Hit,
    },
    /// The body rests on one floor of its cell, but the floor query gives another, or none.
    FloorQuery {
        /// What it rests on.
        support: Hit,
        /// What the query finds, and how far the foot is above resting on that.
        found: Option<(Hit, Fx)>,
    },
}

impl Doubt {
    /// A short name for its kind.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SkippedCells(_) => "skipped-cells",
            Self::UntestedSurface(_) => "untested-surface",
            Self::LocalPlane { .. } => "local-plane",
            Self::DistantFloor { .. } => "distant-floor",
            Self::UntouchedFloor { .. } => "untouched-floor",
            Self::StrayPlane { .. } => "stray-plane",
            Self::SunkInFloor { .. } => "sunk-in-floor",
            Self::FloorQuery { .. } => "floor-query",
        }
    }

    /// The evidence, and what it points at.
    pub fn describe(&self, world: &World) -> String {
        let name = |hit| surface_name(world, hit);
        match self {
            Self::SkippedCells(ids) => format!(
                "The cell set names {}, never tested although nothing had objected. The other cells are being \
                 skipped, so their walls and floors cannot stop the body.",
                cells(ids)
            ),
            Self::UntestedSurface(hit) => format!(
                "The body ends inside {}, which was never tested. A cell that the spheres reach was skipped or is \
                 missing from the cell set, or an object is not registered there.",
                name(hit)
            ),
            Self::LocalPlane { source, gap } => format!(
                "The foot is {} its own contact plane. The plane's numbers are those of {} as stored: it was left in \
                 the local frame, not taken into the landblock's.",
                above(*gap),
                name(source)
            ),
            Self::DistantFloor { taken, gap, nearest } => format!(
                "The foot is {} its own contact plane, which is that of {}. {}: another floor of the cell was taken \
                 instead of the nearest.",
                above(*gap),
                name(taken),
                nearest
                    .as_ref()
                    .map_or("No floor is in reach".to_owned(), |hit| format!("The floor query finds {}", name(hit)))
            ),
            Self::UntouchedFloor { taken, nearest, rise } => format!(
                "The probe for ground touched {}, but the foot was put on {}, {} the probe: another floor was taken \
                 instead of the nearest.",
                name(nearest),
                name(taken),
                above(*rise)
            ),
            Self::StrayPlane { gap, terrain } => format!(
                "The foot is {} its own contact plane, which is {}.",
                above(*gap),
                terrain.as_ref().map_or("no surface near it".to_owned(), |hit| format!("that of {}", name(hit)))
            ),
            Self::FloorQuery { support, found: Some((hit, gap)) } => format!(
                "The body rests on {}, but the floor query finds {}, {} {}. One of the two took another floor \
                 instead of the nearest.",
                name(support),
                name(hit),
                metres(gap.abs()),
                if *gap < Fx::ZERO { "higher" } else { "lower" }
            ),
            Self::SunkInFloor { support, higher } => format!(
                "The body rests on {}, with its foot inside {}, which is higher. Another floor was taken instead of the \
                 nearest.",
                name(support),
                name(higher)
            ),
            Self::FloorQuery { support, found: None } => format!(
                "The body rests on {}, but the floor query finds nothing. It took another floor instead of the \
                 nearest, or the cell's tree has lost that polygon.",
                name(support)
            ),
        }
    }
}

impl Scene<'_> {
    /// All that is doubtful about the body, which `events` brought to where it is.
    pub fn doubts(&self, events: &[Event]) -> Vec<Doubt> {
        let mut skipped = Vec::new();
        find_skipped(&nest(events), &mut skipped);
        skipped.sort_unstable();
        skipped.dedup();
        let skipped = (!skipped.is_empty()).then_some(Doubt::SkippedCells(skipped));
        let ground = self.doubt_plane().or_else(|| self.doubt_floor());
        [skipped, self.doubt_overlap(events), self.doubt_probes(events), ground].into_iter().flatten().collect()
    }

    fn doubt_overlap(&self, events: &[Event]) -> Option<Doubt> {
        events.iter().find(|event| matches!(event, Event::SubStepEnd { verdict: Verdict::Ok, .. }))?;
        let asked =
            |wanted| events.iter().any(|event| matches!(event, Event::TreeQuery { owner, .. } if *owner == wanted));
        // What stands outdoors, such as a shell, may cut through rooms. An ethereal body may stand in a door.
        let exempt = |owner: Owner| {
            let solid = owner.landblock().and_then(|id| self.world.get(id)?.solid(owner));
            (self.body.position.cell.is_indoor() && solid.is_some_and(|solid| !solid.home.is_indoor()))
                || (self.mover.ethereal && matches!(owner, Owner::Entity(_)))
        };
        let cores = self
            .mover
            .spheres_at(&self.body.position)
            .map(|sphere| Sphere { radius: sphere.radius - TOLERANCE, ..sphere });
        let mut touched = cores.flat_map(|core| self.polygons_touching(core)).map(|touched| touched.hit);
        touched.find(|hit| !asked(hit.owner) && !exempt(hit.owner)).map(Doubt::UntestedSurface)
    }

    fn doubt_probes(&self, events: &[Event]) -> Option<Doubt> {
        let Sphere { centre: Vec3 { z: height, .. }, radius } = self.mover.foot;
        events.windows(2).find_map(|pair| {
            let [
                Event::Acted { rule: Rule::RestOnPolygon, origin, .. },
                Event::TreeQuery { path: CollisionPath::StepDown, centre, hit: Some(taken), .. },
            ] = *pair
            else {
                return None;
            };
            // Floors only push a foot up. On stairs each pushes it into the next, which it did not touch at first.
            let climbable = -TOLERANCE..self.mover.step_up.max(self.mover.step_down);
            let rise = Some(origin.z + height - centre.z).filter(|rise| !climbable.contains(rise))?;
            let touched: Vec<_> =
                self.polygons_touching(Sphere { centre, radius }).into_iter().map(|touched| touched.hit).collect();
            let is_taken = |hit: &Hit| (hit.owner, hit.part, hit.polygon) == (taken.owner, taken.part, taken.polygon);
            let nearest = touched.iter().find(|hit| hit.owner == taken.owner && hit.normal.z >= WALKABLE_NORMAL_Z)?;
            (!touched.iter().any(is_taken)).then_some(Doubt::UntouchedFloor { taken, nearest: *nearest, rise })
        })
    }

    fn doubt_plane(&self) -> Option<Doubt> {
        let gap = self.gap().filter(|_| self.support().is_none())?;
        let (stored, plane) = (self.body.contact?.plane, self.contact_plane()?);
        // The plane may have been turned into the landblock's frame, and only not moved there.
        let is_local = |touched: &Touched| {
            [touched.stored, Plane { d: touched.stored.d, ..touched.plane }]
                .iter()
                .any(|local| self.agree(local, &stored) && !self.agree(local, &touched.plane))
        };
        if let Some(source) = self.underfoot().into_iter().find(is_local) {
            return Some(Doubt::LocalPlane { source: source.hit, gap });
        }
        let nearest = self.floor_query().map(|(hit, _)| hit);
        Some(match self.floor_with(&plane).filter(|&taken| Some(taken) != nearest) {
            Some(taken) => Doubt::DistantFloor { taken, gap, nearest },
            None => Doubt::StrayPlane { gap, terrain: self.terrain_with(&plane) },
        })
    }

    fn doubt_floor(&self) -> Option<Doubt> {
        if !self.body.is_grounded() {
            return None;
        }
        let cell = self.cell()?;
        let found = self.floor_query();
        if found.is_some_and(|(_, gap)| gap.abs() < TOLERANCE) {
            return self.doubt_sinking();
        }
        let support = self.support()?;
        // Standing on furniture or on a neighbour's floor, a body may well be above the floors of its own cell.
        let sunk = found.is_some_and(|(_, gap)| gap < Fx::ZERO);
        let rests_on_own = support.owner == Owner::Cell(cell.id) && self.bearing().contains(&support);
        (sunk || rests_on_own).then_some(Doubt::FloorQuery { support, found })
    }

    /// The floor query gives the floor that the body rests on even if a higher one cuts through its foot.
    fn doubt_sinking(&self) -> Option<Doubt> {
        let (foot, own) = (self.foot(), Owner::Cell(self.body.position.cell));
        let sunk = self.polygons_touching(Sphere { radius: foot.radius - TOLERANCE, ..foot });
        let is_floor = |touched: &Touched| {
            touched.hit.owner == own
                && touched.plane.normal.z >= WALKABLE_NORMAL_Z
                && touched.plane.distance(foot.centre) > Fx::ZERO
        };
        let higher = sunk.into_iter().find(is_floor)?.hit;
        Some(Doubt::SunkInFloor { support: self.support().filter(|&support| support != higher)?, higher })
    }

    /// The floor that the floor query finds in the body's cell, and how far the foot is above resting on it.
    fn floor_query(&self) -> Option<(Hit, Fx)> {
        let (cell, foot) = (self.cell()?, self.foot());
        let floor = cell.floor_below(&foot, FLOOR_REACH)?;
        Some((cell_polygon(cell.id, floor.polygon, floor.plane.normal), foot.centre.z - floor.centre.z))
    }

    fn floor_with(&self, plane: &Plane) -> Option<Hit> {
        let cell = self.cell()?;
        let floor = walkable_polygons(cell).find(|floor| self.agree(&floor.plane, plane))?;
        Some(cell_polygon(cell.id, floor.id, floor.plane.normal))
    }
}

/// Adds the cells that a walk over a cell set should have tested and did not.
fn find_skipped(level: &[Node<'_>], skipped: &mut Vec<CellId>) {
    let is_set = |node: &Node<'_>| matches!(node, Node::Event(Event::CellSet { .. }));
    for (index, node) in level.iter().enumerate() {
        match node {
            Node::Rule(act) => find_skipped(&act.inside, skipped),
            Node::Event(Event::CellSet { cells, containing }) => {
                let own = level[..index].iter().rev().find_map(cell_tested).or(*containing);
                let after = &level[index + 1..];
                let untested = untested(cells, &after[..after.iter().position(is_set).unwrap_or(after.len())]);
                // The body's own cell was tested before the set was found.
                if untested.len() > 1 {
                    skipped.extend(untested.into_iter().filter(|&cell| Some(cell) != own));
                }
            }
            Node::Event(_) => {}
        }
    }
}

fn cell_tested(node: &Node<'_>) -> Option<CellId> {
    match node {
        Node::Event(Event::TreeQuery { cell, .. } | Event::Terrain { cell, .. }) => Some(*cell),
        _ => None,
    }
}

/// Those of `set` that `walk` does not test, unless it had a reason to stop.
fn untested(set: &[CellId], walk: &[Node<'_>]) -> Vec<CellId> {
    let (mut left, mut refilled) = (set.to_vec(), false);
    for node in walk {
        match node {
            // A step up in the middle of the walk refills the set.
            Node::Rule(act) => refilled |= !act.inside.is_empty(),
            Node::Event(Event::OtherCell { verdict, .. }) if refilled || *verdict != Verdict::Ok => return Vec::new(),
            Node::Event(Event::OtherCell { cell, .. }) => left.retain(|member| member != cell),
            Node::Event(_) => {}
        }
    }
    left
}

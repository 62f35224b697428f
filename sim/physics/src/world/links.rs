//! What a landblock's cells hold once its neighbours are known: their own objects, and those that reach in.
//!
//! An object reaches no further than the landblocks next to its own, so a landblock's links depend on nine
//! landblocks and never on the order in which they were loaded.

use std::sync::Arc;

use super::box_search::{cells_of, cells_reached, land_cells_under};
use super::landblock::{PlacedObject, placed_objects};
use super::ray_index::RayIndex;
use super::{CELL_SIZE, CellLookup, LANDBLOCK_SIZE, Landblock, LandblockId, Owner, Solid, StaticObject};
use crate::geometry::Aabb;
use crate::math::{Fx, Vec3};
use crate::rules::{Rules, Switch};

/// A solid as seen from a landblock that it is in or reaches into.
#[derive(Clone, Debug)]
pub struct Obstacle {
    /// A box in that landblock's coordinates. Spheres that miss it get no answer from the solid.
    pub reach: Aabb,
    /// The solid, which is in its own landblock's coordinates.
    pub solid: Arc<Solid>,
}

#[derive(Debug)]
pub(super) struct Links {
    /// The objects registered in each cell, oldest first: the 64 outdoor cells, then the indoor ones.
    pub(super) obstacles: Box<[Box<[Obstacle]>]>,
    pub(super) rays: RayIndex,
    /// What a ray also meets if it starts in a leftover cell.
    pub(super) leftover_rays: RayIndex,
}

/// A world of only the landblock being linked and the one whose objects are being registered.
struct Pair<'w>([&'w Landblock; 2]);

impl<'w> CellLookup<'w> for Pair<'w> {
    fn landblock(&self, id: LandblockId) -> Option<&'w Landblock> {
        self.0.into_iter().find(|landblock| landblock.id() == id)
    }
}

impl Links {
    /// `around` holds `landblock` and those of its neighbours that exist, in ascending order.
    pub(super) fn new<'w>(landblock: &'w Landblock, around: impl Iterator<Item = &'w Landblock>, rules: Rules) -> Self {
        let id = landblock.id();
        let mut obstacles = vec![Vec::new(); 64 + landblock.contents().cells.len()];
        let mut visible = landblock.solids().to_vec();
        for source in around {
            let (offset, foreign) = (id.offset_of(source.id()), source.id() != id);
            for PlacedObject { owner, home, object } in placed_objects(source.id(), source.contents()) {
                let Some(solid) = source.solid(owner) else { continue };
                // Enlarged scenery can overhang cells, and landblocks, that the search for its cells does not find.
                let bounds = solid.bounds.moved(offset);
                let is_scenery_here = source.scenery_object(owner).is_some() && is_over_landblock(&bounds);
                if foreign && !is_scenery_here && !may_reach_in(&object, offset) {
                    continue;
                }
                let pair = Pair([landblock, source]);
                let mut cells = cells_of(&pair, home, &object);
                if object.model.solid_throughout {
                    cells.extend(cells_reached(landblock, source, solid));
                }
                if is_scenery_here && rules.has(Switch::ScenerySolidThroughout) {
                    cells.extend(land_cells_under(id, &bounds));
                }
                cells.sort_unstable();
                cells.dedup();
                let is_leftover = source.is_leftover(home);
                cells.retain(|&cell| cell.landblock() == id && (!is_leftover || landblock.is_leftover(cell)));
                for list in cells.iter().filter_map(|&cell| pair.cell(cell)).map(|cell| cell.list as usize) {
                    obstacles[list].push(Obstacle { reach: solid.reach.moved(offset), solid: solid.clone() });
                }
                if foreign && (!cells.is_empty() || is_scenery_here) {
                    visible.push(solid.clone());
                }
            }
            let shells = source.solids().iter().filter(|solid| foreign && matches!(solid.owner, Owner::Building(..)));
            visible.extend(shells.filter(|shell| is_over_landblock(&shell.bounds.moved(offset))).cloned());
        }
        Self {
            obstacles: obstacles.into_iter().map(Vec::into_boxed_slice).collect(),
            rays: RayIndex::new(id, visible),
            leftover_rays: RayIndex::new(id, landblock.leftover_solids().to_vec()),
        }
    }
}

/// A cheap and generous test that spares most of the neighbours' objects a search.
fn may_reach_in(object: &StaticObject, offset: Vec3) -> bool {
    let parts = object.model.parts.iter().flat_map(|part| {
        let corners = part.bounds.corners().into_iter().chain([Vec3::ZERO]);
        corners.map(|corner| part.frame.to_parent(corner))
    });
    let cylinders = &object.model.cylinders;
    let points = parts.chain(cylinders.iter().map(|cylinder| cylinder.base));
    let widest = cylinders.iter().map(|cylinder| cylinder.radius).max().unwrap_or_default();
    let around = Aabb::around(points.map(|point| object.frame.to_parent(point) + offset));
    is_over_landblock(&around.grown(widest + Fx::int(CELL_SIZE + 1)))
}

fn is_over_landblock(area: &Aabb) -> bool {
    let side = Fx::int(LANDBLOCK_SIZE);
    area.max.x >= Fx::ZERO && area.max.y >= Fx::ZERO && area.min.x <= side && area.min.y <= side
}

//! Finds the surfaces and the terrain near a point.

use std::cell::Cell;
use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::world::{CellId, LANDBLOCK_SIZE, Landblock, LandblockId, Objects};

use super::blocks::{Block, BlockCache};
use super::boxes::{Area, Boxes};
use super::cells::distance_outside;
use super::surface::{NearSurface, Surface};
use super::terrain::TerrainPoint;

/// Solids are gathered this far beyond what was asked for, in metres, so that the list serves for some ticks.
const SPARE: Fx = Fx::int(2);
/// The slot of the landblock in focus among its neighbours.
const HOME: usize = 4;
/// The indices of a surface that is not among those of the landblocks.
const NOWHERE: (usize, usize) = (usize::MAX, 0);

/// The geometry of a world, with one small area in focus. Points are in the coordinates of the landblock in focus.
///
/// What is cached never changes an answer or the order of answers.
pub struct Geometry {
    cache: Arc<BlockCache>,
    home: Option<LandblockId>,
    /// The landblock in focus and its neighbours, by column and then by row.
    around: [Option<Arc<Block>>; 9],
    /// The leftover cell that the body in focus is in. Without one, leftover cells are not seen.
    leftover: Option<CellId>,
    /// The area that `near` covers.
    area: Option<Aabb>,
    /// For each solid in `area`, the slot of its landblock in `around` and its index there.
    near: Boxes<(usize, usize)>,
    /// The surface that [`has_surface`](Self::has_surface) last found: its solid's index in `near`, and its own there.
    last_found: Cell<(usize, usize)>,
    /// The objects, as far as commands have added, changed or removed any.
    objects: Objects,
    /// The surfaces of the `objects` in `area`, each with the offset into its landblock.
    live: Boxes<(Surface, Vec3)>,
}

impl Geometry {
    /// The geometry of `source`, with nothing in focus.
    pub fn new(source: Arc<dyn WorldSource>) -> Self {
        Self::with_cache(Arc::new(BlockCache::new(source)))
    }

    /// A copy of this geometry with a focus of its own. The two share what they load.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self::with_cache(self.cache.clone())
    }

    fn with_cache(cache: Arc<BlockCache>) -> Self {
        let (around, near, last_found, objects, live) = Default::default();
        Self { cache, home: None, around, leftover: None, area: None, near, last_found, objects, live }
    }

    /// The world.
    pub fn source(&self) -> &Arc<dyn WorldSource> {
        &self.cache.source
    }

    /// Takes in the objects that commands have added or changed. Call it before [`focus`](Self::focus).
    #[inline]
    pub fn set_objects(&mut self, objects: &Objects) {
        let is_same = || objects.rest_alike(&self.objects) && objects.moving() == self.objects.moving();
        if (objects.has_changes() || self.objects.has_changes()) && !is_same() {
            self.objects.clone_from(objects);
            self.area = None;
        }
    }

    /// The objects that were last [taken in](Self::set_objects). Their doors may since have moved.
    pub(crate) fn objects(&self) -> &Objects {
        &self.objects
    }

    /// Prepares for questions about `area` of landblock `home`.
    #[inline]
    pub fn focus(&mut self, home: LandblockId, area: Aabb) {
        if self.home != Some(home) {
            self.around = self.cache.around(home);
            (self.home, self.leftover, self.area) = (Some(home), None, None);
        }
        if !self.area.is_some_and(|known| known.union(area) == known) {
            self.gather(area.grown(SPARE));
        }
    }

    /// [`focus`](Self::focus) for a body in `cell`, which sees leftover cells only if `cell` is one.
    #[inline]
    pub fn focus_from(&mut self, cell: CellId, area: Aabb) {
        self.focus(cell.landblock(), area);
        let leftover = Some(cell).filter(|&cell| self.landblock().is_some_and(|home| home.is_leftover(cell)));
        if self.leftover != leftover {
            self.leftover = leftover;
            self.gather(area.grown(SPARE));
        }
    }

    fn gather(&mut self, area: Aabb) {
        self.near.clear();
        self.live.clear();
        self.area = Some(area);
        if let Some(home) = self.home.filter(|_| self.objects.has_changes()) {
            for solid in self.cache.live_solids(&self.objects, home, &area) {
                let offset = solid.home.landblock().offset_of(home);
                for surface in Surface::all_of(&solid) {
                    self.live.push(surface.bounds.moved(-offset), (surface, offset));
                }
            }
        }
        for (slot, block) in self.around.iter().enumerate() {
            let offset = offset_into(slot);
            let moved = area.moved(offset);
            let Some(block) = block.as_ref().filter(|block| block.bounds.is_some_and(|all| all.meets(&moved))) else {
                continue;
            };
            let sees_leftovers = self.leftover.is_some_and(|cell| block.landblock.is_leftover(cell));
            block.solids.find_map(&Area::new(moved), |index, indexed| {
                if sees_leftovers || !block.landblock.is_leftover(indexed.solid.home) {
                    self.near.push(indexed.solid.bounds.moved(-offset), (slot, index));
                }
                None::<()>
            });
        }
    }

    /// The first answer that `visit` gives for the surfaces whose boxes meet `area`, which must be in focus.
    #[inline(always)]
    pub fn find_map<'s, T>(&'s self, area: Aabb, mut visit: impl FnMut(NearSurface<'s>) -> Option<T>) -> Option<T> {
        self.search(area, |_, near| visit(near))
    }

    /// The surfaces whose boxes meet `area`, which must be in focus.
    pub fn surfaces(&self, area: Aabb) -> Vec<NearSurface<'_>> {
        let mut found = Vec::new();
        self.find_map(area, |near| {
            found.push(near);
            None::<()>
        });
        found
    }

    /// Whether any surface whose box meets `area` is `wanted`. The surface that was found last time is tried first.
    #[inline(always)]
    pub(crate) fn has_surface(&self, area: Aabb, wanted: impl Fn(NearSurface<'_>) -> bool) -> bool {
        self.last_found().is_some_and(|near| near.surface.bounds.meets(&area.moved(near.offset)) && wanted(near))
            || self.search(area, |indices, near| wanted(near).then(|| self.last_found.set(indices))).is_some()
    }

    /// Shows `visit` each surface, with its solid's index in `near` and its own index in the solid.
    #[inline(always)]
    fn search<'s, T>(
        &'s self,
        area: Aabb,
        mut visit: impl FnMut((usize, usize), NearSurface<'s>) -> Option<T>,
    ) -> Option<T> {
        let at_home = Area::new(area);
        let fixed = self.near.find_map(&at_home, |solid_index, &(slot, index)| {
            let offset = offset_into(slot);
            let moved = (slot != HOME).then(|| Area::new(area.moved(offset)));
            self.surfaces_of(slot, index)?.find_map(moved.as_ref().unwrap_or(&at_home), |surface_index, surface| {
                visit((solid_index, surface_index), NearSurface { surface, offset })
            })
        });
        fixed.or_else(|| {
            self.live
                .find_map(&at_home, |_, (surface, offset)| visit(NOWHERE, NearSurface { surface, offset: *offset }))
        })
    }

    #[inline(always)]
    fn last_found(&self) -> Option<NearSurface<'_>> {
        let (solid_index, surface_index) = self.last_found.get();
        let &(_, (slot, index)) = self.near.entries().get(solid_index)?;
        let (_, surface) = self.surfaces_of(slot, index)?.entries().get(surface_index)?;
        Some(NearSurface { surface, offset: offset_into(slot) })
    }

    #[inline(always)]
    fn surfaces_of(&self, slot: usize, index: usize) -> Option<&Boxes<Surface>> {
        Some(self.around[slot].as_ref()?.solids.entries()[index].1.surfaces())
    }

    /// The landblock in focus, if it exists.
    #[inline]
    pub fn landblock(&self) -> Option<&Landblock> {
        self.around[HOME].as_ref().map(|block| &*block.landblock)
    }

    /// The terrain over or under `point`, which must be in the landblock in focus or a neighbour.
    #[inline]
    pub fn terrain_at(&self, point: Vec3) -> Option<TerrainPoint> {
        let slot = slot_of(point)?;
        self.around[slot].as_ref()?.terrain_at(point + offset_into(slot))
    }

    /// Whether anything leads from the outdoors into the cells of the landblock that the surface `near` is in.
    pub(crate) fn has_doorways(&self, near: NearSurface<'_>) -> bool {
        let mut blocks = self.around.iter().enumerate().filter(|&(slot, _)| offset_into(slot) == near.offset);
        blocks.any(|(_, block)| block.as_ref().is_some_and(|block| block.has_doorways))
    }

    /// Whether the world has a landblock at `point`.
    pub(crate) fn extends_to(&self, point: Vec3) -> bool {
        slot_of(point).is_some_and(|slot| self.around[slot].is_some())
    }

    /// The height of the lowest solid in the landblock in focus and its neighbours.
    pub(crate) fn lowest(&self) -> Option<Fx> {
        self.around.iter().flatten().filter_map(|block| Some(block.bounds?.min.z)).min()
    }

    /// The first indoor cell of the landblock in focus that holds `point`, give or take `margin`.
    pub(crate) fn room_around(&self, point: Vec3, margin: Fx) -> Option<CellId> {
        let landblock = self.landblock()?;
        let cells = landblock.cells_seen_from(self.leftover.unwrap_or(landblock.id().cell(1)));
        let mut near = cells.filter(|(_, bounds)| bounds.grown(margin).contains(point));
        near.find(|(cell, _)| distance_outside(cell, point) <= margin).map(|(cell, _)| cell.id)
    }
}

/// What to add to a point of the landblock in focus to have it in the coordinates of the landblock in `slot`.
#[inline]
fn offset_into(slot: usize) -> Vec3 {
    const STEPS: [i32; 3] = [LANDBLOCK_SIZE, 0, -LANDBLOCK_SIZE];
    if slot == HOME { Vec3::ZERO } else { Vec3::int(STEPS[slot / 3], STEPS[slot % 3], 0) }
}

/// The slot of the landblock whose square holds `point`.
#[inline]
fn slot_of(point: Vec3) -> Option<usize> {
    if (0..LANDBLOCK_SIZE).contains(&point.x.floor()) && (0..LANDBLOCK_SIZE).contains(&point.y.floor()) {
        return Some(HOME);
    }
    let [column, row] = [point.x, point.y].map(|part| part.floor().div_euclid(LANDBLOCK_SIZE) + 1);
    ((0..3).contains(&column) && (0..3).contains(&row)).then(|| (3 * column + row) as usize)
}

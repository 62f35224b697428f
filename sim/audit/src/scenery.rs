//! The audit's own index of a world: which surfaces and which ground are near a point.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::world::{CELL_SIZE, CellId, EnvCell, LANDBLOCK_SIZE, Landblock, LandblockId, Owner, Terrain};

use super::boxes::{Area, Boxes};
use super::surface::{Face, Surface, SurfaceName};

/// Solids are gathered this far beyond what was asked for, so that the list serves for some ticks.
const SPARE: Fx = Fx::int(2);
/// The place of the landblock in focus among its neighbours.
const HOME: usize = 4;
/// The index starts afresh when it knows this many landblocks.
pub const MAX_LANDBLOCKS: usize = 2048;

/// One landblock, with its polygons taken out of their trees.
struct Block {
    landblock: Arc<Landblock>,
    /// The surfaces of each solid.
    solids: Boxes<Boxes<Surface>>,
    /// How many of those are in use. The rest belong to leftover cells.
    live_solids: usize,
    bounds: Option<Aabb>,
    /// Two for each outdoor cell, or none.
    triangles: Vec<Option<Face>>,
    /// A bit for each outdoor cell whose diagonal runs from south-west to north-east.
    rising: u64,
    has_doorways: bool,
}

impl Block {
    fn new(landblock: Arc<Landblock>) -> Self {
        let (mut solids, mut live_solids) = (Boxes::default(), 0);
        for solid in landblock.solids().iter().chain(landblock.leftover_solids()) {
            let surfaces = Surface::all_of(solid);
            if let Some(bounds) = surfaces.iter().map(|surface| surface.bounds).reduce(Aabb::union) {
                solids.push(bounds, surfaces.into_iter().map(|surface| (surface.bounds, surface)).collect());
            }
            if !landblock.is_leftover(solid.home) {
                live_solids = solids.entries().len();
            }
        }
        let cut = |terrain: &Terrain| {
            let corners = (1..=64).flat_map(|index| terrain.triangles(landblock.id().cell(index)));
            corners.map(|corners| Face::new(&corners.map(|corner| terrain.vertex(corner)))).collect()
        };
        let is_rising = |terrain: &Terrain, square: u16| {
            let [first, second] = terrain.triangles(landblock.id().cell(square + 1));
            let mut diagonal = first.into_iter().filter(|corner| second.contains(corner)).map(|it| terrain.vertex(it));
            diagonal.next().zip(diagonal.next()).is_some_and(|(one, other)| one.x - other.x == one.y - other.y)
        };
        let rising = (0..64).filter(|&square| landblock.terrain().is_some_and(|it| is_rising(it, square)));
        Self {
            rising: rising.fold(0, |bits, square| bits | 1 << square),
            bounds: solids.entries().iter().map(|solid| solid.0).reduce(Aabb::union),
            triangles: landblock.terrain().map(cut).unwrap_or_default(),
            has_doorways: landblock.contents().buildings.iter().any(|building| !building.portals.is_empty()),
            landblock,
            solids,
            live_solids,
        }
    }
}

/// The terrain under a point.
#[derive(Clone, Copy, Debug)]
pub struct Land {
    pub name: SurfaceName,
    pub normal: Vec3,
    /// How far the point is in front of the triangle's plane.
    pub height: Fx,
    pub water_depth: Fx,
    pub open_sea: bool,
}

/// A surface, and what to add to a point of the landblock in focus to have it in the surface's coordinates.
pub(super) type Placed<'a> = (&'a Surface, Vec3);

/// Answers in the coordinates of the landblock in focus. What it has cached never changes an answer or its order.
pub struct Scenery {
    source: Arc<dyn WorldSource>,
    blocks: BTreeMap<LandblockId, Option<Arc<Block>>>,
    home: Option<LandblockId>,
    /// The landblock in focus and its neighbours, by column and then by row.
    around: [Option<Arc<Block>>; 9],
    /// The leftover cell that the body in focus is in. Without one, leftover cells are not seen.
    leftover: Option<CellId>,
    /// What `near` covers.
    area: Option<Aabb>,
    /// The place in `around` and the number of each solid in `area`.
    near: Boxes<(usize, usize)>,
    /// The place in `near` and the number of the surface that was last [wanted](Self::has_surface).
    favourite: Cell<(usize, usize)>,
}

impl Scenery {
    pub fn new(source: Arc<dyn WorldSource>) -> Self {
        Self {
            source,
            blocks: BTreeMap::new(),
            home: None,
            around: Default::default(),
            leftover: None,
            area: None,
            near: Boxes::default(),
            favourite: Cell::default(),
        }
    }

    /// Prepares for questions about `area` of landblock `home`.
    #[inline]
    pub fn focus(&mut self, home: LandblockId, area: Aabb) {
        if self.home != Some(home) {
            self.move_to(home);
        }
        if !self.area.is_some_and(|known| known.union(area) == known) {
            self.gather(area.grown(SPARE));
        }
    }

    /// [`focus`](Self::focus) for a body in `cell`, which sees leftover cells only if it is one.
    #[inline]
    pub fn focus_from(&mut self, cell: CellId, area: Aabb) {
        self.focus(cell.landblock(), area);
        let leftover = Some(cell).filter(|&cell| self.landblock().is_some_and(|home| home.is_leftover(cell)));
        if self.leftover != leftover {
            self.leftover = leftover;
            self.gather(area.grown(SPARE));
        }
    }

    fn move_to(&mut self, home: LandblockId) {
        if self.blocks.len() > MAX_LANDBLOCKS {
            self.blocks.clear();
        }
        let (column, row) = home.grid();
        self.around = std::array::from_fn(|slot| {
            let id = LandblockId::at(column + slot as i32 / 3 - 1, row + slot as i32 % 3 - 1)?;
            let load = || self.source.landblock(id).map(|landblock| Arc::new(Block::new(landblock)));
            self.blocks.entry(id).or_insert_with(load).clone()
        });
        (self.home, self.leftover, self.area) = (Some(home), None, None);
    }

    fn gather(&mut self, area: Aabb) {
        self.near.clear();
        self.area = Some(area);
        for (slot, block) in self.around.iter().enumerate() {
            let Some(block) = block else { continue };
            let offset = offset_into(slot);
            let theirs = area.moved(offset);
            if !block.bounds.is_some_and(|all| all.meets(&theirs)) {
                continue;
            }
            let sees_all = self.leftover.is_some_and(|cell| block.landblock.is_leftover(cell));
            block.solids.find_map(&Area::new(theirs), |number, _| {
                if sees_all || number < block.live_solids {
                    self.near.push(block.solids.entries()[number].0.moved(-offset), (slot, number));
                }
                None::<()>
            });
        }
    }

    /// The first answer that `visit` gives for the surfaces whose boxes meet `area`, which must be in focus.
    #[inline(always)]
    pub fn find_map<'s, T>(&'s self, area: Aabb, mut visit: impl FnMut(Placed<'s>) -> Option<T>) -> Option<T> {
        self.search(area, |_, placed| visit(placed))
    }

    /// The surfaces whose boxes meet `area`, which must be in focus.
    pub fn surfaces(&self, area: Aabb) -> Vec<Placed<'_>> {
        let mut found = Vec::new();
        self.find_map(area, |placed| {
            found.push(placed);
            None::<()>
        });
        found
    }

    /// Whether any surface whose box meets `area` is `wanted`. The one that was last time is tried first.
    #[inline(always)]
    pub fn has_surface(&self, area: Aabb, wanted: impl Fn(Placed<'_>) -> bool) -> bool {
        if let Some(placed @ (surface, offset)) = self.favourite()
            && surface.bounds.meets(&area.moved(offset))
            && wanted(placed)
        {
            return true;
        }
        self.search(area, |found, placed| wanted(placed).then(|| self.favourite.set(found))).is_some()
    }

    /// Shows `visit` each surface with its solid's place in `near`, and its own number.
    #[inline(always)]
    fn search<'s, T>(
        &'s self,
        area: Aabb,
        mut visit: impl FnMut((usize, usize), Placed<'s>) -> Option<T>,
    ) -> Option<T> {
        let ours = Area::new(area);
        self.near.find_map(&ours, |place, &(slot, number)| {
            let (offset, moved) = (offset_into(slot), (slot != HOME).then(|| Area::new(area.moved(offset_into(slot)))));
            self.solid(slot, number)?
                .find_map(moved.as_ref().unwrap_or(&ours), |number, surface| visit((place, number), (surface, offset)))
        })
    }

    #[inline(always)]
    fn favourite(&self) -> Option<Placed<'_>> {
        let (place, number) = self.favourite.get();
        let &(_, (slot, solid)) = self.near.entries().get(place)?;
        Some((&self.solid(slot, solid)?.entries().get(number)?.1, offset_into(slot)))
    }

    #[inline(always)]
    fn solid(&self, slot: usize, number: usize) -> Option<&Boxes<Surface>> {
        Some(&self.around[slot].as_ref()?.solids.entries()[number].1)
    }

    /// The landblock in focus, if it exists.
    #[inline]
    pub fn landblock(&self) -> Option<&Landblock> {
        self.around[HOME].as_ref().map(|block| &*block.landblock)
    }

    pub fn room_name(&self, cell: CellId) -> Option<String> {
        self.source.room_name(cell)
    }

    /// Whether anything leads from the outdoors into the cells of the landblock that `surface` is in.
    pub fn has_doorways(&self, surface: &Surface) -> bool {
        let mut blocks = self.around.iter().flatten();
        blocks.any(|block| block.has_doorways && Some(block.landblock.id()) == surface.name.owner.landblock())
    }

    /// Whether the world has a landblock at `point`.
    pub fn extends_to(&self, point: Vec3) -> bool {
        slot_of(point).is_some_and(|slot| self.around[slot].is_some())
    }

    /// The height of the lowest solid in the landblock in focus and its neighbours.
    pub fn lowest(&self) -> Option<Fx> {
        self.around.iter().flatten().filter_map(|block| Some(block.bounds?.min.z)).min()
    }

    /// The terrain over or under `point`.
    #[inline]
    pub fn land(&self, point: Vec3) -> Option<Land> {
        let slot = slot_of(point)?;
        let (block, point) = (self.around[slot].as_ref()?, point + offset_into(slot));
        let terrain = block.landblock.terrain()?;
        let [column, row] = [point.x, point.y].map(|part| (part.floor() / CELL_SIZE) as usize);
        let square = 8 * column + row;
        let cell = block.landblock.id().cell(square as u16 + 1);
        let (x, y) = (point.x - Fx::int(column as i32 * CELL_SIZE), point.y - Fx::int(row as i32 * CELL_SIZE));
        let part = usize::from(if block.rising >> square & 1 == 1 { y > x } else { x + y > Fx::int(CELL_SIZE) });
        let triangle = block.triangles[2 * square + part].as_ref()?;

        let is_wet = |east: usize, north: usize| terrain.wet()[9 * (column + east) + row + north];
        let [east, north] = [point.x, point.y].map(|part| usize::from(part.floor() % CELL_SIZE >= CELL_SIZE / 2));
        let water_depth = match [is_wet(0, 0), is_wet(0, 1), is_wet(1, 0), is_wet(1, 1)] {
            [false, false, false, false] => Fx::ZERO,
            [true, true, true, true] => const { Fx::lit("0.9") },
            _ if is_wet(east, north) => const { Fx::lit("0.45") },
            _ => const { Fx::lit("0.1") },
        };
        Some(Land {
            name: SurfaceName { owner: Owner::Terrain(cell), part: part as u16, polygon: None },
            normal: triangle.normal,
            height: triangle.height(point),
            water_depth,
            open_sea: terrain.is_open_sea(),
        })
    }

    /// The first indoor cell of the landblock in focus that holds `point`, give or take `margin`.
    pub fn room_around(&self, point: Vec3, margin: Fx) -> Option<CellId> {
        let landblock = self.landblock()?;
        let cells = landblock.cells_seen_from(self.leftover.unwrap_or(landblock.id().cell(1)));
        let mut near = cells.filter(|(_, bounds)| bounds.grown(margin).contains(point));
        near.find(|(cell, _)| distance_outside(cell, point) <= margin).map(|(cell, _)| cell.id)
    }
}

/// How far `point` is behind the worst of the planes that bound `cell`; negative inside.
#[inline]
pub(super) fn distance_outside(cell: &EnvCell, point: Vec3) -> Fx {
    let local = cell.frame.to_local(point);
    let behind = cell.shape.volume.planes.iter().map(|plane| -(plane.normal.dot(local) + plane.d));
    behind.reduce(Fx::max).unwrap_or_default()
}

/// The box that reaches `reach` from `point` each way.
#[inline]
pub fn box_around(point: Vec3, reach: Fx) -> Aabb {
    Aabb { min: point, max: point }.grown(reach)
}

#[inline]
fn offset_into(slot: usize) -> Vec3 {
    const STEPS: [i32; 3] = [LANDBLOCK_SIZE, 0, -LANDBLOCK_SIZE];
    if slot == HOME { Vec3::ZERO } else { Vec3::int(STEPS[slot / 3], STEPS[slot % 3], 0) }
}

#[inline]
fn slot_of(point: Vec3) -> Option<usize> {
    if (0..LANDBLOCK_SIZE).contains(&point.x.floor()) && (0..LANDBLOCK_SIZE).contains(&point.y.floor()) {
        return Some(HOME);
    }
    let [column, row] = [point.x, point.y].map(|part| part.floor().div_euclid(LANDBLOCK_SIZE) + 1);
    ((0..3).contains(&column) && (0..3).contains(&row)).then(|| (3 * column + row) as usize)
}

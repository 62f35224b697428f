//! One landblock, indexed for queries. It knows nothing of its neighbours, so worlds and threads can share it.

use std::sync::Arc;

use super::hull::{Hull, Zone};
use super::terrain::square_of;
use super::{
    Building, CellId, CellRef, Contents, Entity, EntityId, EntityKind, EnvCell, Fault, Hit, LandblockId, Object,
    Obstacle, Owner, PosedTree, Shapes, Solid, SolidKind, Terrain, digest,
};
use crate::geometry::Aabb;
use crate::math::{EPSILON, Frame, Fx, Vec3};

/// A building, as a body outside needs it.
#[derive(Debug)]
pub(crate) struct BuildingSlot {
    /// Its place in the list of buildings.
    index: usize,
    /// Its shell, if that is solid.
    pub shell: Option<Obstacle>,
    /// For each way in, the index of the cell behind it and where a sphere must be to touch that.
    pub(super) ways_in: Box<[(u16, Zone)]>,
}

/// A 192 m square of the world, with the indoor cells that it owns.
#[derive(Debug)]
pub struct Landblock {
    id: LandblockId,
    contents: Contents,
    /// For each indoor index from the first, the cell's place in the list; past the end if there is none.
    pub(super) slots: Box<[u16]>,
    /// The box around each indoor cell's faces and portals.
    cell_bounds: Box<[Aabb]>,
    hulls: Box<[Hull]>,
    /// For each outdoor cell, its building's place in `building_slots`; past the end if there is none.
    plot_slots: [u8; 64],
    building_slots: Box<[BuildingSlot]>,
    /// In order of owner, which for objects and entities is their order of registration.
    solids: Box<[Arc<Solid>]>,
    has_way_out: bool,
    digest: u64,
}

impl Landblock {
    /// Indexes what a loader read. Of indoor cells with the same id the first is kept, and those of other landblocks
    /// are dropped.
    #[doc(hidden)]
    pub fn new(id: LandblockId, mut contents: Contents) -> Self {
        contents.cells.retain(|cell| cell.id.landblock() == id && cell.id.is_indoor() && cell.id.is_valid());
        contents.cells.sort_by_key(|cell| cell.id);
        contents.cells.dedup_by_key(|cell| cell.id);
        contents.entities.truncate(1 << u16::BITS);
        let number = |cell: &EnvCell| usize::from(cell.id.index() - CellId::FIRST_INDOOR);
        let mut slots = vec![u16::MAX; contents.cells.last().map_or(0, |cell| number(cell) + 1)];
        contents.cells.iter().zip(0..).for_each(|(cell, slot)| slots[number(cell)] = slot);

        let neighbour = |index: u16| {
            contents.cells.get(usize::from(*slots.get(usize::from(index.wrapping_sub(CellId::FIRST_INDOOR)))?))
        };
        let hulls = contents.cells.iter().map(|cell| Hull::new(cell, neighbour)).collect();

        let (mut plot_slots, mut building_slots) = ([u8::MAX; 64], Vec::new());
        // Of the buildings in one cell, the last counts.
        for (index, building) in contents.buildings.iter().enumerate().rev() {
            let home = outdoor_home(id, &building.shell.frame);
            let Some(home) = home.filter(|&home| plot_slots[square_of(home)] == u8::MAX) else { continue };
            let shell =
                Solid::of_object(Owner::Building(id, index as u32), home, SolidKind::Static, &building.shell, 1);
            let way_in = |index| (index, neighbour(index).map_or(Zone::EVERYWHERE, Zone::of));
            plot_slots[square_of(home)] = building_slots.len() as u8;
            building_slots.push(BuildingSlot {
                index,
                shell: shell.map(|solid| Obstacle { reach: solid.reach, solid: Arc::new(solid) }),
                ways_in: building.portals.iter().map(|portal| way_in(portal.cell)).collect(),
            });
        }

        let rooms = contents.cells.iter().filter_map(|cell| {
            let faces = PosedTree { tree: cell.shape.tree.clone()?, frame: cell.frame, scale: Fx::ONE };
            Solid::new(Owner::Cell(cell.id), cell.id, SolidKind::Static, cell.frame, Shapes::Trees(vec![faces]))
        });
        let movable = placed_objects(id, &contents)
            .filter_map(|(owner, home, kind, object)| Solid::of_object(owner, home, kind, object, usize::MAX));
        let shells = building_slots.iter().filter_map(|slot| Some(slot.shell.as_ref()?.solid.clone()));
        let mut solids: Vec<_> = rooms.chain(movable).map(Arc::new).chain(shells).collect();
        solids.sort_by_key(|solid| solid.owner);

        let cell_bounds = contents.cells.iter().map(cell_bounds).collect();
        let has_way_out = contents.cells.iter().any(|cell| cell.portals.iter().any(|portal| portal.to.is_none()));
        let digest = digest::of(&contents);
        Self {
            id,
            contents,
            slots: slots.into(),
            cell_bounds,
            hulls,
            plot_slots,
            building_slots: building_slots.into(),
            solids: solids.into(),
            has_way_out,
            digest,
        }
    }

    /// Its id.
    #[inline]
    pub fn id(&self) -> LandblockId {
        self.id
    }

    /// A hash of all that bears on movement and picking, the models that it uses included. It is never zero.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Its entities, with their ids.
    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.contents.entities.iter().zip(0..=u16::MAX).map(|(entity, index)| (EntityId::new(self.id, index), entity))
    }
}

#[doc(hidden)]
impl Landblock {
    /// What it holds, with the indoor cells in ascending order.
    #[inline]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Its terrain, if it has any.
    #[inline]
    pub fn terrain(&self) -> Option<&Terrain> {
        self.contents.terrain.as_deref()
    }

    /// The indoor cell with the given index.
    #[inline]
    pub fn cell(&self, index: u16) -> Option<&EnvCell> {
        self.contents.cells.get(self.slot(index)?)
    }

    /// The indoor cell's place in the list of [`Self::contents`].
    #[inline]
    fn slot(&self, index: u16) -> Option<usize> {
        self.slots.get(usize::from(index.wrapping_sub(CellId::FIRST_INDOOR))).map(|&slot| slot.into())
    }

    /// The indoor cell with the given index, for searches.
    #[inline(always)]
    pub(super) fn cell_ref(&self, index: u16) -> Option<CellRef<'_>> {
        let slot = self.slot(index)?;
        let cell = self.contents.cells.get(slot)?;
        Some(CellRef { id: self.id.cell(index), list: 64 + slot as u32, landblock: self, indoor: Some(cell) })
    }

    /// The hull of one of its indoor cells.
    #[inline(always)]
    pub(super) fn hull(&self, cell: &CellRef<'_>) -> &Hull {
        &self.hulls[cell.list as usize - 64]
    }

    /// Each indoor cell, with the box around its faces and portals.
    pub fn cells_with_bounds(&self) -> impl Iterator<Item = (&EnvCell, &Aabb)> {
        self.contents.cells.iter().zip(&self.cell_bounds)
    }

    /// The first indoor cell that holds `point`, by a scan of them all.
    pub fn cell_around(&self, point: Vec3) -> Option<&EnvCell> {
        let holds = |cell: &EnvCell| cell.shape.volume.contains(cell.frame.to_local(point));
        self.cells_with_bounds().find(|(cell, bounds)| bounds.contains(point) && holds(cell)).map(|(cell, _)| cell)
    }

    /// The building that belongs to an outdoor cell.
    pub fn building(&self, cell: CellId) -> Option<&Building> {
        self.building_slot(cell).map(|slot| &self.contents.buildings[slot.index])
    }

    /// The same, for moves.
    #[inline]
    pub(crate) fn building_slot(&self, cell: CellId) -> Option<&BuildingSlot> {
        self.building_slots.get(usize::from(self.plot_slots[square_of(cell)]))
    }

    /// Everything solid that belongs to it but terrain: cells, shells, objects, then entities.
    pub fn solids(&self) -> &[Arc<Solid>] {
        &self.solids
    }

    /// The solid of the given owner.
    pub fn solid(&self, owner: Owner) -> Option<&Arc<Solid>> {
        self.solids.binary_search_by_key(&owner, |solid| solid.owner).ok().map(|index| &self.solids[index])
    }

    /// The corners of the polygon that `hit` names, if it names one of this landblock's.
    pub fn outline(&self, hit: &Hit) -> Option<Vec<Vec3>> {
        if let Owner::Terrain(cell) = hit.owner {
            let terrain = self.terrain()?;
            return Some(terrain.triangles(cell).get(usize::from(hit.part))?.map(|index| terrain.vertex(index)).into());
        }
        let posed = self.solid(hit.owner)?.trees().get(usize::from(hit.part))?;
        posed
            .tree
            .polygons()
            .iter()
            .find(|polygon| Some(polygon.id()) == hit.polygon)
            .map(|polygon| posed.outline(polygon))
    }

    /// Whether any indoor cell opens to the outdoors. A dungeon has none that does.
    pub fn has_way_out(&self) -> bool {
        self.has_way_out
    }

    /// What went wrong in reading `cell`, if anything did.
    #[inline]
    pub fn fault(&self, cell: CellId) -> Option<&Fault> {
        self.contents.faults.iter().find(|fault| fault.cell.is_none_or(|broken| broken == cell))
    }
}

/// The objects and solid entities of a landblock, each with its home cell, in order of registration.
pub(super) fn placed_objects(
    id: LandblockId,
    contents: &Contents,
) -> impl Iterator<Item = (Owner, CellId, SolidKind, &Object)> {
    let outdoors = contents.objects.iter().map(move |object| (outdoor_home(id, &object.frame), object));
    let indoors = contents.cells.iter().flat_map(|cell| cell.objects.iter().map(|object| (Some(cell.id), object)));
    let numbered = outdoors.chain(indoors).zip(0..);
    let statics = numbered
        .filter_map(move |((home, object), index)| Some((Owner::Object(id, index), home?, SolidKind::Static, object)));
    let entities = contents.entities.iter().zip(0..=u16::MAX).filter(|(entity, _)| entity.kind != EntityKind::Item);
    statics.chain(entities.map(move |(entity, index)| {
        let id = EntityId::new(id, index);
        (Owner::Entity(id), entity.cell, SolidKind::Entity(id, entity.kind), &entity.object)
    }))
}

/// The cell that an outdoor object at `frame` belongs to, unless it stands outside its landblock and is dropped.
pub fn outdoor_home(id: LandblockId, frame: &Frame) -> Option<CellId> {
    id.cell(1).rehome(frame.origin).map(|(home, _)| home).filter(|home| home.landblock() == id)
}

fn cell_bounds(cell: &EnvCell) -> Aabb {
    let faces =
        cell.shape.tree.iter().filter(|tree| !tree.polygons().is_empty()).flat_map(|tree| tree.bounds().corners());
    let openings = cell.portals.iter().flat_map(|portal| portal.outline.iter().copied());
    Aabb::around(faces.chain(openings).map(|point| cell.frame.to_parent(point))).grown(EPSILON)
}

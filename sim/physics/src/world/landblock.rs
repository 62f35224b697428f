//! One landblock, indexed for queries. It knows nothing of its neighbours, so worlds and threads can share it.

use std::sync::Arc;

use super::coarse_box::CoarseBox;
use super::hull::Hull;
use super::terrain::square_of;
use super::{
    Building, CellId, CellRef, Contents, EnvCell, Fault, FirstObject, Flags, Hit, LandblockId, Mechanism, Object,
    ObjectId, Obstacle, Owner, PosedTree, SceneryObject, Shapes, Solid, SolidKind, StaticObject, Terrain, digest,
};
use crate::geometry::Aabb;
use crate::math::{EPSILON, Frame, Fx, Vec3, mark_unlikely};
use crate::rules::{Rules, Switch};

/// A building, as a body outside needs it.
#[derive(Debug)]
pub(crate) struct BuildingSlot {
    /// The building's place in the list of buildings.
    index: usize,
    /// The building's shell, if that is solid.
    pub shell: Option<Obstacle>,
    /// For each way in, the index of the cell behind it and where a sphere must be to touch that.
    pub(super) ways_in: Box<[(u16, CoarseBox)]>,
}

/// An indoor cell, as a move needs it.
#[derive(Debug)]
pub(crate) struct Room {
    pub(super) hull: Option<Hull>,
    /// The room's walls, floor and ceiling.
    pub faces: Option<PosedTree>,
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
    rooms: Box<[Room]>,
    /// For each outdoor cell, its building's place in `building_slots`; past the end if there is none.
    building_of_square: [u8; 64],
    building_slots: Box<[BuildingSlot]>,
    /// The solids in use and then the solids of leftover cells, each group in order of owner.
    solids: Box<[Arc<Solid>]>,
    /// How many of the solids are in use.
    live_solids: usize,
    /// The object number of the landblock's first piece of scenery.
    first_scenery: u32,
    has_way_out: bool,
    /// The id and the place in the list of each first object that has a mechanism, in order of id.
    mechanisms: Box<[(ObjectId, usize)]>,
    first_digest: u64,
    whole_digest: u64,
}

impl Landblock {
    /// Indexes what a loader read. Of indoor cells with the same id the first is kept, and those of other landblocks
    /// are dropped.
    pub fn new(id: LandblockId, mut contents: Contents) -> Self {
        contents.cells.retain(|cell| cell.id.landblock() == id && cell.id.is_indoor() && cell.id.is_valid());
        contents.cells.sort_by_key(|cell| cell.id);
        contents.cells.dedup_by_key(|cell| cell.id);
        contents.first_objects.truncate(1 << u16::BITS);
        let number = |cell: &EnvCell| usize::from(cell.id.index() - CellId::FIRST_INDOOR);
        let mut slots = vec![u16::MAX; contents.cells.last().map_or(0, |cell| number(cell) + 1)];
        contents.cells.iter().zip(0..).for_each(|(cell, slot)| slots[number(cell)] = slot);

        let neighbour = |index: u16| {
            contents.cells.get(usize::from(*slots.get(usize::from(index.wrapping_sub(CellId::FIRST_INDOOR)))?))
        };
        let cell_bounds: Box<[Aabb]> = contents.cells.iter().map(cell_bounds).collect();
        let rooms = contents
            .cells
            .iter()
            .zip(&cell_bounds)
            .map(|(cell, bounds)| Room {
                hull: Hull::new(cell, bounds.centre(), neighbour),
                faces: PosedTree::of_cell(cell),
            })
            .collect();

        let (mut building_of_square, mut building_slots) = ([u8::MAX; 64], Vec::new());
        // Of the buildings in one cell, the last counts.
        for (index, building) in contents.buildings.iter().enumerate().rev() {
            let home = outdoor_home(id, &building.shell.frame);
            let Some(home) = home.filter(|&home| building_of_square[square_of(home)] == u8::MAX) else { continue };
            let owner = Owner::Building(id, index as u32);
            let shell = Solid::of_static(owner, home, &building.shell, Fx::ONE);
            let way_in = |index| (index, neighbour(index).map_or(CoarseBox::EVERYWHERE, CoarseBox::of));
            building_of_square[square_of(home)] = building_slots.len() as u8;
            building_slots.push(BuildingSlot {
                index,
                shell: shell.map(|solid| Obstacle { reach: solid.reach, solid: Arc::new(solid) }),
                ways_in: building.portals.iter().map(|portal| way_in(portal.cell)).collect(),
            });
        }

        contents.scenery.retain(|scenery| {
            outdoor_home(id, &scenery.object.frame).is_some_and(|home| building_of_square[square_of(home)] == u8::MAX)
        });

        let interiors = contents.cells.iter().filter_map(|cell| {
            let faces = PosedTree::of_cell(cell)?;
            Solid::new(Owner::Cell(cell.id), cell.id, SolidKind::Static, cell.frame, Shapes::Trees(vec![faces]))
        });
        let fixed = static_objects(id, &contents)
            .filter_map(|(placed, scale)| Solid::of_static(placed.owner, placed.home, &placed.object, scale));
        let first = tested_objects(&contents).filter_map(|first| Solid::of_object(&first.object, &first.model, true));
        let shells = building_slots.iter().filter_map(|slot| Some(slot.shell.as_ref()?.solid.clone()));
        let mut solids: Vec<_> = interiors.chain(fixed).chain(first).map(Arc::new).chain(shells).collect();
        let is_leftover = |cell: CellId| contents.leftover_cells.contains(&cell);
        solids.sort_by_key(|solid| (is_leftover(solid.home), solid.owner));
        let live_solids = solids.partition_point(|solid| !is_leftover(solid.home));

        let mut live_cells = contents.cells.iter().filter(|cell| !is_leftover(cell.id));
        let has_way_out = live_cells.any(|cell| cell.portals.iter().any(|portal| portal.to.is_none()));
        let first_digest = digest::first(&contents);
        let listed = contents.first_objects.iter().zip(0..).filter(|(first, _)| first.mechanism.is_some());
        let mut mechanisms: Box<[_]> = listed.map(|(first, index)| (first.object.id, index)).collect();
        mechanisms.sort_unstable();
        Self {
            id,
            mechanisms,
            first_scenery: first_scenery(&contents),
            whole_digest: digest::extended(first_digest, &contents),
            contents,
            slots: slots.into(),
            cell_bounds,
            rooms,
            building_of_square,
            building_slots: building_slots.into(),
            solids: solids.into(),
            live_solids,
            has_way_out,
            first_digest,
        }
    }

    /// The landblock's id.
    #[inline]
    pub fn id(&self) -> LandblockId {
        self.id
    }

    /// A hash of all that bears on movement and picking under `rules`, the models that it uses included, as a recording
    /// keeps it. It is never zero.
    pub fn digest_under(&self, rules: Rules) -> u64 {
        if rules.has(Switch::WholeDigest) { self.whole_digest } else { self.first_digest }
    }

    /// Whether the landblock's outdoor cells are there to be walked in. Nobody can be at sea, or on the blank terrain
    /// that comes with a dungeon. With no terrain there may still be objects to stand on.
    pub fn has_land(&self) -> bool {
        let contents = &self.contents;
        let (has_rooms, is_bare) =
            (!contents.cells.is_empty(), contents.buildings.is_empty() && contents.objects.is_empty());
        match self.terrain() {
            Some(terrain) => !(terrain.is_open_sea() || has_rooms && is_bare && terrain.heights() == &[Fx::ZERO; 81]),
            None => !has_rooms && !is_bare,
        }
    }

    /// An estimate of the memory that it takes once it is linked to its neighbours, without the models and the shapes
    /// of cells, which landblocks share.
    pub fn memory_bytes(&self) -> usize {
        // Each solid is also posed, listed in a few cells, and indexed for rays.
        let solid = size_of::<Solid>() + size_of::<PosedTree>() + 4 * size_of::<Obstacle>();
        let contents = &self.contents;
        size_of::<Self>()
            + self.terrain().map_or(0, size_of_val)
            + size_of_val(&contents.objects[..])
            + size_of_val(&contents.scenery[..])
            + size_of_val(&contents.cells[..])
            + size_of_val(&contents.first_objects[..])
            + size_of_val(&self.rooms[..])
            + self.solids.len() * solid
    }

    /// The objects that the landblock begins with.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.contents.first_objects.iter().map(|first| &first.object)
    }

    /// The first object that has this id, with its model.
    pub fn first_object(&self, id: ObjectId) -> Option<&FirstObject> {
        let listed = self.mechanisms.binary_search_by_key(&id, |&(id, _)| id).map(|found| self.mechanisms[found].1);
        self.contents.first_objects.get(listed.unwrap_or(id.index())).filter(|first| first.object.id == id)
    }

    /// The first objects that have a mechanism, each with its mechanism, in order of id.
    pub fn mechanisms(&self) -> impl Iterator<Item = (&Object, &Arc<Mechanism>)> {
        let listed = self.mechanisms.iter().map(|&(_, index)| &self.contents.first_objects[index]);
        listed.filter_map(|first| Some((&first.object, first.mechanism.as_ref()?)))
    }
}

impl Landblock {
    /// What the landblock holds, with the indoor cells in ascending order.
    #[inline]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// The landblock's terrain, if it has any.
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

    /// What a move needs of one of its indoor cells.
    #[inline(always)]
    pub(crate) fn room(&self, cell: &CellRef<'_>) -> &Room {
        &self.rooms[cell.list as usize - 64]
    }

    /// Whether `cell` is one of its leftover cells.
    #[inline]
    pub fn is_leftover(&self, cell: CellId) -> bool {
        self.contents.leftover_cells.contains(&cell)
    }

    /// Each indoor cell in use, with the box around its faces and portals.
    pub fn cells_with_bounds(&self) -> impl Iterator<Item = (&EnvCell, &Aabb)> {
        self.cells_seen_from(self.id.cell(1))
    }

    /// The cells that exist for a body in `from`, with their boxes: the leftover ones too, if it is in one of them.
    pub fn cells_seen_from(&self, from: CellId) -> impl Iterator<Item = (&EnvCell, &Aabb)> {
        let sees_all = self.contents.leftover_cells.is_empty() || self.is_leftover(from);
        self.contents
            .cells
            .iter()
            .zip(&self.cell_bounds)
            .filter(move |(cell, _)| sees_all || !self.is_leftover(cell.id))
    }

    /// The first indoor cell in use that holds `point`, by a scan of them all.
    pub fn cell_around(&self, point: Vec3) -> Option<&EnvCell> {
        self.cell_around_from(self.id.cell(1), point)
    }

    /// The first cell that holds `point`, of those that exist for a body in `from`.
    pub(super) fn cell_around_from(&self, from: CellId, point: Vec3) -> Option<&EnvCell> {
        let holds = |cell: &EnvCell| cell.shape.volume.contains(cell.frame.to_local(point));
        self.cells_seen_from(from).find(|(cell, bounds)| bounds.contains(point) && holds(cell)).map(|(cell, _)| cell)
    }

    /// The building that belongs to an outdoor cell.
    pub fn building(&self, cell: CellId) -> Option<&Building> {
        self.building_slot(cell).map(|slot| &self.contents.buildings[slot.index])
    }

    /// The shell and the ways in of the building that belongs to an outdoor cell.
    #[inline]
    pub(crate) fn building_slot(&self, cell: CellId) -> Option<&BuildingSlot> {
        self.building_slots.get(usize::from(self.building_of_square[square_of(cell)]))
    }

    /// Everything solid that is in use in it but terrain: cells, shells, objects, scenery, then its first objects.
    pub fn solids(&self) -> &[Arc<Solid>] {
        &self.solids[..self.live_solids]
    }

    /// The faces and objects of its leftover cells.
    pub fn leftover_solids(&self) -> &[Arc<Solid>] {
        &self.solids[self.live_solids..]
    }

    /// The solids that exist for a body in `from`: those of leftover cells too, if it is in one of them.
    pub fn solids_seen_from(&self, from: CellId) -> &[Arc<Solid>] {
        if self.is_leftover(from) { &self.solids } else { self.solids() }
    }

    /// The solid of the given owner.
    pub fn solid(&self, owner: Owner) -> Option<&Arc<Solid>> {
        [self.solids(), self.leftover_solids()].into_iter().find_map(|solids| {
            solids.binary_search_by_key(&owner, |solid| solid.owner).ok().map(|index| &solids[index])
        })
    }

    /// The corners of the polygon that `hit` names, if it names one of this landblock's.
    pub fn outline(&self, hit: &Hit) -> Option<Vec<Vec3>> {
        if let Owner::Terrain(cell) = hit.owner {
            let terrain = self.terrain()?;
            return Some(terrain.triangles(cell).get(usize::from(hit.part))?.map(|index| terrain.vertex(index)).into());
        }
        self.solid(hit.owner)?.outline(hit)
    }

    /// The landblock's generated objects, each with the name of its solid, if it has one.
    pub fn scenery(&self) -> impl Iterator<Item = (Owner, &SceneryObject)> {
        (self.first_scenery..).map(|number| Owner::Static(self.id, number)).zip(&self.contents.scenery)
    }

    /// The generated object that `owner` names, if it names one of this landblock's.
    pub fn scenery_object(&self, owner: Owner) -> Option<&SceneryObject> {
        match owner {
            Owner::Static(id, number) if id == self.id => {
                self.contents.scenery.get(number.checked_sub(self.first_scenery)? as usize)
            }
            _ => None,
        }
    }

    /// Whether any indoor cell in use opens to the outdoors. A dungeon has none that does.
    pub fn has_way_out(&self) -> bool {
        self.has_way_out
    }

    /// What went wrong in reading `cell`, if anything did.
    #[inline]
    pub fn fault(&self, cell: CellId) -> Option<&Fault> {
        self.contents.faults.iter().find(|fault| {
            mark_unlikely();
            fault.cell.is_none_or(|broken| broken == cell)
        })
    }
}

/// A static object or a first object, as it is registered in cells.
pub(super) struct PlacedObject {
    pub owner: Owner,
    pub home: CellId,
    pub object: StaticObject,
}

/// A landblock's static objects with their scales, in order of registration: outdoor ones, scenery, then indoor ones.
fn static_objects(id: LandblockId, contents: &Contents) -> impl Iterator<Item = (PlacedObject, Fx)> {
    let placed = move |number, home, object: &StaticObject| PlacedObject {
        owner: Owner::Static(id, number),
        home,
        object: object.clone(),
    };
    let listed = contents.objects.iter().map(|object| (object, Fx::ONE)).zip(0..);
    let scenery = contents.scenery.iter().map(|it| (&it.object, it.scale)).zip(first_scenery(contents)..);
    let outdoors = listed.chain(scenery).filter_map(move |((object, scale), number)| {
        Some((placed(number, outdoor_home(id, &object.frame)?, object), scale))
    });
    let furniture = contents.cells.iter().flat_map(|cell| cell.objects.iter().map(|object| (cell.id, object)));
    let indoors = furniture.zip(contents.objects.len() as u32..);
    outdoors.chain(indoors.map(move |((home, object), number)| (placed(number, home, object), Fx::ONE)))
}

/// The first objects that a body can meet.
fn tested_objects(contents: &Contents) -> impl Iterator<Item = &FirstObject> {
    contents
        .first_objects
        .iter()
        .filter(|first| !first.object.flags().contains(Flags::ETHEREAL | Flags::IGNORES_COLLISIONS))
}

/// All that a landblock registers in cells, in order: its static objects, then its first objects.
pub(super) fn placed_objects(id: LandblockId, contents: &Contents) -> impl Iterator<Item = PlacedObject> {
    static_objects(id, contents).map(|(placed, _)| placed).chain(tested_objects(contents).map(|first| PlacedObject {
        owner: Owner::Object(first.object.id),
        home: first.object.cell(),
        object: first.placed(),
    }))
}

/// Scenery is numbered after the listed objects, so that those have the same numbers with it and without.
fn first_scenery(contents: &Contents) -> u32 {
    (contents.objects.len() + contents.cells.iter().map(|cell| cell.objects.len()).sum::<usize>()) as u32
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

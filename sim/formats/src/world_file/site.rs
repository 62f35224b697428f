//! The landblocks of a world while it is being built, and where a place is among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::math::{Angle, Frame, Fx, Rotation, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::world::{
    CellId, Contents, EnvCell, Hollow, LANDBLOCK_SIZE, Landblock, LandblockId, Model, Owner, Position, StaticObject,
};

use super::facets::Mesh;
use super::hollows::placed;
use super::mechanisms::Wiring;
use super::mistake::{Checked, Path};
use super::models::Made;
use super::plan::Place;
use super::spaces::Spaces;
use super::warnings::{Warning, Warnings};
use crate::{Appearance, Colour, DrawnWorld, Piece};

/// A ground floor is this far above the terrain, as in the game.
pub(super) const FLOOR_LIFT: Fx = Fx::lit("0.02");
/// The most objects that a file adds to a landblock, and the most objects in one.
pub(super) const MAX_THINGS: usize = 8192;
/// The most faces that a whole plan is drawn with. A landblock full of characters takes about half of these.
const MAX_FACES: usize = 3_000_000;

/// What a mesh shows. Objects are numbered outdoors first, so their owners are known only at the end.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Known(Owner),
    /// The nth object of its cell, or of the outdoors.
    Object(usize),
}

#[derive(Default)]
pub(super) struct Lot {
    pub contents: Contents,
    pub ground: Option<Box<[Colour; 81]>>,
    /// What was here before the plan: a landblock of the base world, or a raw one.
    pub original: Option<Arc<Landblock>>,
    meshes: Vec<(Subject, CellId, Frame, Mesh)>,
    added_objects: usize,
}

#[derive(Default)]
pub(super) struct Site {
    pub base: Option<Arc<dyn DrawnWorld>>,
    /// The rules that decide what is derived.
    pub rules: Rules,
    pub lots: BTreeMap<LandblockId, Lot>,
    pub warnings: Warnings<Path>,
    /// What is wired up once all is placed.
    pub wiring: Vec<Wiring>,
    faces: usize,
}

/// The frame that a layout is given in, and its rooms.
pub(super) struct Setting<'a> {
    pub landblock: LandblockId,
    pub origin: Vec3,
    pub heading: Angle,
    pub spaces: &'a Spaces,
}

impl Setting<'_> {
    pub fn frame(&self) -> Frame {
        Frame { origin: self.origin, rotation: Rotation::from_heading(self.heading) }
    }
}

pub(super) fn frame_of(position: &Position) -> Frame {
    Frame { origin: position.origin, rotation: Rotation::from_heading(position.heading) }
}

/// Whether something that stands at `origin` is in `cell`, although its floor may be a little higher.
fn holds(cell: &EnvCell, origin: Vec3) -> bool {
    cell.shape.volume.contains(cell.frame.to_local(origin + Vec3::vertical(FLOOR_LIFT * 2)))
}

impl Site {
    pub fn new(base: Option<Arc<dyn DrawnWorld>>, raw: Vec<Landblock>, rules: Rules) -> Self {
        let lots = raw.into_iter().map(|landblock| (landblock.id(), Lot::over(Arc::new(landblock))));
        Self { base, rules, lots: lots.collect(), ..Self::default() }
    }

    /// The landblock, if the plan or its base has it.
    pub fn lot(&mut self, id: LandblockId) -> Option<&mut Lot> {
        if !self.lots.contains_key(&id) {
            self.lots.insert(id, Lot::over(self.base.as_ref()?.landblock(id)?));
        }
        self.lots.get_mut(&id)
    }

    /// The height of the terrain at a point in the coordinates of `landblock`.
    pub fn ground(&self, landblock: LandblockId, point: Vec3) -> Option<Fx> {
        let (cell, point) = landblock.cell(1).rehome(point)?;
        let height = |contents: &Contents| Some(contents.terrain.as_ref()?.ground(cell, point)?.plane.height_at(point));
        match self.lots.get(&cell.landblock()) {
            Some(lot) => height(&lot.contents),
            None => height(self.base.as_ref()?.landblock(cell.landblock())?.contents()),
        }
    }

    /// Where `place` is in the world, and in which cell.
    pub fn locate(&mut self, path: &Path, setting: &Setting<'_>, place: &Place) -> Checked<Position> {
        let given = path.point("at", Vec3::new(place.x, place.y, place.z.unwrap_or_default()))?;
        match place.cell {
            Some(cell) if place.z.is_some() => {
                return self.locate_pasted(&path.key("at"), Position { cell, origin: given, heading: place.heading });
            }
            // Map coordinates.
            Some(cell) => {
                let spaces = &Spaces::default();
                let outdoors =
                    Setting { landblock: cell.landblock(), origin: Vec3::ZERO, heading: Angle::ZERO, spaces };
                return self.locate(path, &outdoors, &Place { cell: None, ..*place });
            }
            None => {}
        }

        let path = path.key("at");
        let floor = place.z.or_else(|| setting.spaces.floor_at(place.x, place.y));
        let mut origin = setting.frame().to_parent(Vec3 { z: floor.unwrap_or_default(), ..given });
        if floor.is_none() {
            let nothing = || path.mistake(format!("there is no floor or terrain at [{}, {}]", place.x, place.y));
            origin.z = self.ground(setting.landblock, origin).ok_or_else(nothing)?;
        }
        let position = Position { cell: setting.landblock.cell(1), origin, heading: setting.heading + place.heading };
        // A dungeon's cells may lie outside its landblock's square, and a building's lie within their own.
        for at in [position].into_iter().chain(position.rehomed()) {
            let mut cells = self.lot(at.cell.landblock()).into_iter().flat_map(|lot| &lot.contents.cells);
            if let Some(cell) = cells.find(|cell| holds(cell, at.origin)) {
                let lift = Vec3::vertical(if floor.is_none() { FLOOR_LIFT } else { Fx::ZERO });
                return Ok(Position { cell: cell.id, origin: at.origin + lift, ..at });
            }
        }
        self.outdoors(&path, position)
    }

    fn locate_pasted(&mut self, path: &Path, position: Position) -> Checked<Position> {
        let cell = position.cell;
        if self.rules.has(Switch::PastedPlaceFindsRoom)
            && let Some(room) = self.other_room_holding(&position)
        {
            let cause = format!("this location is in cell {room}, not {cell}, and was corrected");
            self.warnings.0.push((path.clone(), Warning::Always(cause)));
            return Ok(Position { cell: room, ..position });
        }
        let lot = self.lot(cell.landblock());
        if !lot.is_some_and(|lot| !cell.is_indoor() || lot.contents.cells.iter().any(|known| known.id == cell)) {
            return path.refuse(format!("this world has no cell {cell}"));
        }
        let is_at_home = cell.is_indoor() || position.rehomed().is_some_and(|at| at.cell == cell);
        if is_at_home { Ok(position) } else { self.outdoors(path, position) }
    }

    /// The room that holds `position`, unless that names a room which does.
    fn other_room_holding(&mut self, position: &Position) -> Option<CellId> {
        let contents = &self.lot(position.cell.landblock())?.contents;
        let mut rooms = contents.cells.iter().filter(|cell| holds(cell, position.origin));
        if rooms.clone().any(|room| room.id == position.cell) {
            return None;
        }
        // A dungeon may merely have the same coordinates as the open air.
        let is_open_air = !position.cell.is_indoor() && contents.terrain.is_some();
        rooms.find(|room| room.seen_outside || !is_open_air).map(|room| room.id)
    }

    /// `position` in the land cell over or under it.
    pub fn outdoors(&mut self, path: &Path, position: Position) -> Checked<Position> {
        let has_ground =
            |at: &Position| self.lot(at.cell.landblock()).is_some_and(|lot| lot.contents.terrain.is_some());
        position.rehomed().filter(has_ground).ok_or_else(|| path.mistake("this is in no room, and over no terrain"))
    }

    /// The landblock of a position that has been located.
    pub fn lot_at(&mut self, at: &Position) -> &mut Lot {
        self.lots.entry(at.cell.landblock()).or_default()
    }

    /// What `made` is at a position that has been located.
    pub fn object_at(&mut self, at: &Position, made: &Made) -> StaticObject {
        let (frame, solid_throughout) = (frame_of(at), self.rules.has(Switch::PropsSolidThroughout));
        self.add_hollows(at.cell.landblock(), &frame, &made.hollows);
        StaticObject { model: Arc::new(Model { solid_throughout, ..made.model.clone() }), frame }
    }

    /// Tells `home` of hollows that stand at `frame` in it, and every other landblock that they reach over.
    pub fn add_hollows<'a>(&mut self, home: LandblockId, frame: &Frame, hollows: impl IntoIterator<Item = &'a Hollow>) {
        if !self.rules.has(Switch::NoRoomInHollows) {
            return;
        }
        for hollow in hollows.into_iter().map(|hollow| placed(hollow, frame)) {
            let square = |point: Vec3| {
                let [east, north] = [point.x, point.y].map(|part| part.floor().div_euclid(LANDBLOCK_SIZE));
                (home.grid().0 + east, home.grid().1 + north)
            };
            let ((west, south), (east, north)) = (square(hollow.bounds.min), square(hollow.bounds.max));
            let under =
                (west..=east).flat_map(|column| (south..=north).filter_map(move |row| LandblockId::at(column, row)));
            for id in under.filter(|&id| id != home).chain([home]) {
                if let Some(lot) = self.lot(id) {
                    lot.contents.hollows.push(placed(&hollow, &Frame::at(id.offset_of(home))));
                }
            }
        }
    }

    pub fn add_object(&mut self, path: &Path, at: &Position, made: &Made) -> Checked<()> {
        let object = self.object_at(at, made);
        let (lot, frame) = (self.lot_at(at), object.frame);
        lot.added_objects += 1;
        if lot.added_objects > MAX_THINGS {
            return path.refuse(format!("a landblock holds at most {MAX_THINGS} objects"));
        }
        let cell = lot.contents.cells.iter_mut().find(|cell| cell.id == at.cell);
        let objects = cell.map_or(&mut lot.contents.objects, |cell| &mut cell.objects);
        objects.push(object);
        let subject = Subject::Object(objects.len() - 1);
        self.draw(path, subject, at.cell, frame, made.mesh.clone())
    }

    /// Everything that a plan adds is drawn, so this is where its size is bounded.
    pub fn draw(&mut self, path: &Path, subject: Subject, home: CellId, frame: Frame, mesh: Mesh) -> Checked<()> {
        self.faces += mesh.drawing.faces.len();
        if self.faces > MAX_FACES {
            return path.refuse(format!("with this, the world is drawn with more than {MAX_FACES} faces"));
        }
        self.lots.entry(home.landblock()).or_default().meshes.push((subject, home, frame, mesh));
        Ok(())
    }
}

impl Lot {
    fn over(original: Arc<Landblock>) -> Self {
        Self { contents: original.contents().clone(), original: Some(original), ..Self::default() }
    }

    /// The landblock, and the looks of what the plan put there.
    pub fn finish(self, id: LandblockId) -> (Landblock, Appearance) {
        let landblock = Landblock::new(id, self.contents);
        let firsts = first_objects(landblock.contents());
        let pieces = self.meshes.into_iter().map(|(subject, home, frame, Mesh { drawing, surfaces })| {
            let owner = match subject {
                Subject::Known(owner) => owner,
                Subject::Object(index) => Owner::Static(id, firsts.get(&home).unwrap_or(&0) + index as u32),
            };
            Piece { owner, home, frame, scale: Vec3::splat(Fx::ONE), drawing, surfaces }
        });
        let appearance = Appearance { ground: self.ground, pieces: pieces.collect(), ..Appearance::default() };
        (landblock, appearance)
    }
}

/// For each indoor cell, the number of its first object.
pub(super) fn first_objects(contents: &Contents) -> BTreeMap<CellId, u32> {
    let mut count = contents.objects.len();
    let first = |cell: &doorstep_physics::world::EnvCell| {
        count += cell.objects.len();
        (cell.id, (count - cell.objects.len()) as u32)
    };
    contents.cells.iter().map(first).collect()
}

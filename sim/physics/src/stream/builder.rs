//! A landblock from polygons that the caller has in memory.

use std::sync::Arc;

use super::LoadError;
use crate::bsp::{Tree, Volume};
use crate::geometry::{Aabb, Polygon};
use crate::math::{Frame, Fx, MAX_COORDINATE, Vec3};
use crate::world::{
    Building, BuildingPortal, CellShape, Contents, EnvCell, Landblock, LandblockId, Model, Portal, StaticObject,
    Terrain, outdoor_home,
};

/// A vertex of a room may be this far behind one of its walls, in metres.
const CONVEX_SLACK: Fx = Fx::lit("0.01");
/// The most walls and openings of one room.
const MAX_SIDES: usize = 256;

/// Makes a [`Landblock`] of your own geometry. Collect landblocks into a `MemoryWorld`, or serve them from a
/// `WorldSource` of yours.
///
/// Everything is in the landblock's coordinates. A face is a flat, convex polygon whose vertices run anticlockwise as
/// seen from free space.
#[derive(Clone, Debug)]
pub struct LandblockBuilder {
    id: LandblockId,
    contents: Contents,
}

impl LandblockBuilder {
    /// A landblock with nothing in it, not even ground.
    pub fn new(id: LandblockId) -> Self {
        Self { id, contents: Contents::default() }
    }

    /// Gives the landblock ground: 9 by 9 vertices, 24 m apart. The vertex of column x and row y has the index 9x + y.
    ///
    /// # Errors
    /// If a height is beyond ±8,192 m.
    pub fn terrain(&mut self, heights: [Fx; 81], under_water: [bool; 81]) -> Result<(), LoadError> {
        if let Some(index) = heights.iter().position(|height| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(height)) {
            return Err(self.error("terrain", format_args!("height {index} is beyond ±{MAX_COORDINATE} m")));
        }
        self.contents.terrain = Some(Box::new(Terrain::new(self.id, heights, under_water)));
        Ok(())
    }

    /// Adds a solid mesh outdoors.
    ///
    /// # Errors
    /// If a face is no polygon, or the middle of the mesh is outside the landblock.
    pub fn object(&mut self, faces: &[Vec<Vec3>]) -> Result<(), LoadError> {
        let object = self.outdoor_mesh(&format!("object {}", self.contents.objects.len()), faces)?;
        self.contents.objects.push(object);
        Ok(())
    }

    /// Adds the indoor cell with this `index`, from 0x0100 up: a convex space that its walls and openings enclose.
    /// Each opening is a face with the index of the room beyond it, or `None` for outdoors.
    ///
    /// # Errors
    /// If the index is taken or is no indoor cell's, a face is no polygon, there are more than 256, or the room is not
    /// convex.
    pub fn room(
        &mut self,
        index: u16,
        walls: &[Vec<Vec3>],
        openings: &[(Vec<Vec3>, Option<u16>)],
    ) -> Result<(), LoadError> {
        let (id, place) = (self.id.cell(index), format!("room 0x{index:04X}"));
        if !id.is_indoor() || !id.is_valid() || self.find_room(index).is_some() {
            return Err(self.error(&place, "the index must be from 0x0100 to 0xFFFD, and not yet taken"));
        }
        if !(4..=MAX_SIDES).contains(&(walls.len() + openings.len())) {
            return Err(self.error(&place, format_args!("it must have 4 to {MAX_SIDES} walls and openings")));
        }
        let faces = walls.iter().chain(openings.iter().map(|(face, _)| face));
        let mut sides = self.polygons(&place, faces.cloned())?;
        let corners: Vec<Vec3> = sides.iter().flat_map(|side| side.vertices().iter().copied()).collect();
        let hides_a_corner = |side: &Polygon| corners.iter().any(|&at| side.plane().distance(at) < -CONVEX_SLACK);
        if let Some(number) = sides.iter().position(hides_a_corner) {
            return Err(self.error(&place, format_args!("face {number} faces outward, or the room is not convex")));
        }

        let volume = Volume { planes: sides.iter().map(|side| *side.plane()).collect() };
        let portals = sides.split_off(walls.len()).into_iter().zip(openings).map(|(side, &(_, to))| Portal {
            to,
            plane: *side.plane(),
            faces_inward: true,
            outline: side.vertices().into(),
        });
        let portals: Vec<_> = portals.collect();
        let tree = if sides.is_empty() { None } else { Some(self.tree(&place, sides)?) };
        self.contents.cells.push(EnvCell {
            id,
            frame: Frame::IDENTITY,
            shape: Arc::new(CellShape { tree, volume }),
            visible: portals.iter().filter_map(|portal| portal.to).collect(),
            seen_outside: portals.iter().any(|portal| portal.to.is_none()),
            portals,
            objects: Vec::new(),
        });
        Ok(())
    }

    /// Adds a solid mesh, such as a ramp or a table, to a room that has been added.
    ///
    /// # Errors
    /// If there is no such room, or a face is no polygon.
    pub fn furniture(&mut self, room: u16, faces: &[Vec<Vec3>]) -> Result<(), LoadError> {
        let place = format!("furniture of room 0x{room:04X}");
        let slot = self.find_room(room).ok_or_else(|| self.error(&place, "add the room first"))?;
        let object = self.mesh(&place, faces)?;
        self.contents.cells[slot].objects.push(object);
        Ok(())
    }

    /// Adds the outside of a building, through which bodies reach those of its `rooms` that open outdoors. As in the
    /// game, it belongs to the 24 m cell under its middle, which holds no other building and should hold its doors.
    ///
    /// # Errors
    /// As for [`object`](Self::object), or if a room has not been added or the cell has a building.
    pub fn building(&mut self, shell: &[Vec<Vec3>], rooms: &[u16]) -> Result<(), LoadError> {
        let place = format!("building {}", self.contents.buildings.len());
        let shell = self.outdoor_mesh(&place, shell)?;
        let home = outdoor_home(self.id, &shell.frame);
        if self.contents.buildings.iter().any(|other| outdoor_home(self.id, &other.shell.frame) == home) {
            return Err(self.error(&place, "another building has its middle in the same 24 m cell"));
        }
        let mut portals = Vec::new();
        for &cell in rooms {
            let missing = || self.error(&place, format_args!("add room 0x{cell:04X} first"));
            let room = &self.contents.cells[self.find_room(cell).ok_or_else(missing)?];
            let ways_out = room.portals.iter().zip(0..).filter(|(opening, _)| opening.to.is_none());
            portals.extend(ways_out.map(|(_, portal)| BuildingPortal { cell, portal }));
        }
        self.contents.buildings.push(Building { shell, portals });
        Ok(())
    }

    /// The landblock.
    ///
    /// # Errors
    /// If an opening leads to a room that was not added.
    pub fn build(self) -> Result<Landblock, LoadError> {
        for room in &self.contents.cells {
            if let Some(index) = room.visible.iter().find(|&&index| self.find_room(index).is_none()) {
                let place = format!("room 0x{:04X}", room.id.index());
                return Err(self.error(&place, format_args!("it opens into room 0x{index:04X}, which was not added")));
            }
        }
        Ok(Landblock::new(self.id, self.contents))
    }

    fn find_room(&self, index: u16) -> Option<usize> {
        self.contents.cells.iter().position(|cell| cell.id.index() == index)
    }

    fn outdoor_mesh(&self, place: &str, faces: &[Vec<Vec3>]) -> Result<StaticObject, LoadError> {
        let object = self.mesh(place, faces)?;
        match outdoor_home(self.id, &object.frame) {
            Some(_) => Ok(object),
            None => Err(self.error(place, "its middle is outside the landblock")),
        }
    }

    /// An object that stands at the middle of its faces, since that decides which cell it belongs to.
    fn mesh(&self, place: &str, faces: &[Vec<Vec3>]) -> Result<StaticObject, LoadError> {
        if self.polygons(place, faces.iter().cloned())?.is_empty() {
            return Err(self.error(place, "it has no faces"));
        }
        let origin = Aabb::around(faces.iter().flatten().copied()).centre();
        let local = faces.iter().map(|face| face.iter().map(|&vertex| vertex - origin).collect());
        let tree = self.tree(place, self.polygons(place, local)?)?;
        Ok(StaticObject { model: Arc::new(Model::of_tree(0, tree)), frame: Frame { origin, ..Frame::IDENTITY } })
    }

    fn polygons(&self, place: &str, faces: impl Iterator<Item = Vec<Vec3>>) -> Result<Vec<Polygon>, LoadError> {
        let polygon = |(number, face): (usize, _)| {
            Polygon::new(number as u16, face).map_err(|cause| self.error(&format!("{place}, face {number}"), cause))
        };
        faces.enumerate().map(polygon).collect()
    }

    fn tree(&self, place: &str, polygons: Vec<Polygon>) -> Result<Arc<Tree>, LoadError> {
        Tree::compile(polygons).map(Arc::new).map_err(|cause| self.error(place, cause))
    }

    fn error(&self, place: &str, cause: impl std::fmt::Display) -> LoadError {
        LoadError::at(format_args!("landblock {}", self.id), place, cause)
    }
}

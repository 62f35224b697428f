//! The records of the portal file that give things their shape, as stored.

use doorstep_physics::rules::Rules;

use super::Parsed;
use super::mesh::{StoredPolygon, Vertices};
use super::numbers::StoredFrame;
use super::reader::Reader;
use super::trees::{StoredTree, TreeKind};

/// The most parts, cylinders or spheres in a Setup.
const MAX_SHAPES: usize = 1024;
const DEFAULT_POSE: u32 = 0;
const RESTING_POSE: u32 = 101;

/// A CellStruct: the shape of an indoor cell.
pub(super) struct Structure<'b> {
    pub key: u32,
    pub vertices: Vertices<'b>,
    pub drawn: Vec<StoredPolygon<'b>>,
    pub portal_keys: Vec<u16>,
    pub cell_tree: StoredTree<'b>,
    pub solid: Vec<StoredPolygon<'b>>,
    pub physics_tree: StoredTree<'b>,
    /// The game draws no shape that lacks one.
    pub has_drawing_tree: bool,
}

/// A GfxObj: one mesh.
pub(super) struct Mesh<'b> {
    pub surfaces: Vec<u32>,
    pub vertices: Vertices<'b>,
    pub physics: Option<(Vec<StoredPolygon<'b>>, StoredTree<'b>)>,
    pub drawing: Option<(Vec<StoredPolygon<'b>>, StoredTree<'b>)>,
    /// The id of the mesh's record of detail levels.
    pub detail_levels: Option<u32>,
}

/// A GfxObj that stands for another up to some distance from the camera.
pub(super) struct DetailLevel {
    /// 0 is nothing at all.
    pub mesh: u32,
    pub greatest_distance: f32,
}

/// Meshes assembled into an object.
pub(super) struct Setup {
    pub free_heading: bool,
    /// An object that a server makes of this Setup collides by the trees of its parts.
    pub has_physics_tree: bool,
    pub parts: Vec<SetupPart>,
    /// Base, radius and height.
    pub cylinders: Vec<[f32; 5]>,
    pub spheres: Vec<[f32; 4]>,
    pub height: f32,
    pub radius: f32,
    pub step_up: f32,
    pub step_down: f32,
    /// A sphere around the whole object.
    pub sorting_sphere: [f32; 4],
    /// The id of the Setup's MotionTable, or 0.
    pub motion_table: u32,
}

pub(super) struct SetupPart {
    pub mesh: u32,
    pub scale: [f32; 3],
    /// Where the part is when the object stands still.
    pub frame: StoredFrame,
}

/// The CellStructs of an Environment.
pub(super) fn environment(id: u32, bytes: &[u8], rules: Rules) -> Parsed<Vec<Structure<'_>>> {
    Reader::record(id, bytes, |reader| reader.list("cell shapes", 56, |reader| Structure::parse(reader, rules)))
}

/// A GfxObj's detail levels, the nearest first.
pub(super) fn detail_levels(id: u32, bytes: &[u8]) -> Parsed<Vec<DetailLevel>> {
    Reader::record(id, bytes, |reader| {
        reader.list("detail levels", 20, |reader| {
            let (mesh, _mode, [_least, _ideal, greatest_distance]) = (reader.u32()?, reader.u32()?, reader.floats()?);
            Ok(DetailLevel { mesh, greatest_distance })
        })
    })
}

impl<'b> Structure<'b> {
    fn parse(reader: &mut Reader<'b>, rules: Rules) -> Parsed<Self> {
        let [key, drawn, solid, portals] = [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
        let vertices = Vertices::parse(reader)?;
        let drawn = StoredPolygon::parse_many(reader, drawn)?;
        let portal_keys = reader.many("portals", portals, 2, Reader::u16)?;
        reader.align()?;
        let cell_tree = StoredTree::parse(reader, TreeKind::Cell, rules)?;
        let solid = StoredPolygon::parse_many(reader, solid)?;
        let physics_tree = StoredTree::parse(reader, TreeKind::Physics, rules)?;
        let has_drawing_tree = reader.u32()? != 0;
        if has_drawing_tree {
            StoredTree::parse(reader, TreeKind::Drawing, rules)?;
        }
        reader.align()?;
        Ok(Self { key, vertices, drawn, portal_keys, cell_tree, solid, physics_tree, has_drawing_tree })
    }
}

impl<'b> Mesh<'b> {
    pub fn parse(id: u32, bytes: &'b [u8], rules: Rules) -> Parsed<Self> {
        let polygons_and_tree = |reader: &mut Reader<'b>, kind| -> Parsed<_> {
            let count = reader.packed_count()?;
            Ok((StoredPolygon::parse_many(reader, count)?, StoredTree::parse(reader, kind, rules)?))
        };
        Reader::record(id, bytes, |reader| {
            let (flags, surface_count) = (reader.u32()?, reader.packed_count()?);
            let surfaces = reader.many("surfaces", surface_count, 4, Reader::u32)?;
            let vertices = Vertices::parse(reader)?;
            let physics = (flags & 0x1 != 0).then(|| polygons_and_tree(reader, TreeKind::Physics)).transpose()?;
            reader.skip(12)?;
            let drawing = (flags & 0x2 != 0).then(|| polygons_and_tree(reader, TreeKind::Drawing)).transpose()?;
            let detail_levels = (flags & 0x8 != 0).then(|| reader.u32()).transpose()?;
            Ok(Self { surfaces, vertices, physics, drawing, detail_levels })
        })
    }
}

impl Setup {
    pub fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let flags = reader.u32()?;
            let mut parts = reader.list("parts", 4, |reader| {
                Ok(SetupPart { mesh: reader.u32()?, scale: [1.0; 3], frame: [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0] })
            })?;
            reader.skip(if flags & 0x1 != 0 { 4 * parts.len() } else { 0 })?;
            if flags & 0x2 != 0 {
                for part in &mut parts {
                    part.scale = reader.floats()?;
                }
            }
            reader.listed_items("holding locations", 36)?;
            reader.listed_items("connection points", 36)?;
            pose(reader, &mut parts)?;
            let cylinders = reader.list("cylinders", 20, Reader::floats)?;
            let spheres = reader.list("spheres", 16, Reader::floats)?;
            if parts.len().max(cylinders.len()).max(spheres.len()) > MAX_SHAPES {
                return Err(format!("it has more than the limit of {MAX_SHAPES} parts, cylinders or spheres"));
            }
            let [height, radius, step_up, step_down] = reader.floats()?;
            let sorting_sphere = reader.floats()?;
            reader.skip(16)?;
            reader.listed_items("lights", 48)?;
            reader.skip(2 * 4)?;
            let motion_table = reader.u32()?;
            reader.skip(2 * 4)?;
            Ok(Self {
                free_heading: flags & 0x4 != 0,
                has_physics_tree: flags & 0x8 != 0,
                parts,
                cylinders,
                spheres,
                height,
                radius,
                step_up,
                step_down,
                sorting_sphere,
                motion_table,
            })
        })
    }
}

/// Reads the placements, and puts the parts in the resting one or else the default one.
fn pose(reader: &mut Reader<'_>, parts: &mut [SetupPart]) -> Parsed<()> {
    let mut at_rest = false;
    let placements = reader.list("placements", 8 + 28 * parts.len(), |reader| {
        let key = reader.u32()?;
        at_rest |= key == RESTING_POSE;
        for part in parts.iter_mut() {
            let frame = reader.floats()?;
            if key == if at_rest { RESTING_POSE } else { DEFAULT_POSE } {
                part.frame = frame;
            }
        }
        reader.list("hooks", 8, skip_hook).map(drop)
    });
    placements.map(drop)
}

/// An animation hook stores no length, so its kind must be known even to pass over it.
pub(super) fn skip_hook(reader: &mut Reader<'_>) -> Parsed<()> {
    let (kind, _direction) = (reader.u32()?, reader.u32()?);
    let payload = match kind {
        4 | 17 => 0,
        1 | 2 | 6 | 14..=16 | 18 | 25 => 4,
        12 | 19 | 23 => 8,
        8 | 10 | 20 | 22 | 24 => 12,
        7 | 9 | 11 | 21 => 16,
        3 => 28,
        13 | 26 => 40,
        5 => {
            let (_part, packed_id) = (reader.u16()?, reader.u16()?);
            if packed_id & 0x8000 == 0 { 0 } else { 2 }
        }
        _ => return reader.refuse(8, format_args!("it has an animation hook of kind {kind}, and 1 to 26 are known")),
    };
    reader.skip(payload)
}

//! The dump of one cell or one mesh. Planes are worked out from the vertices, as they are for DAT files.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::bsp::{Tree, Volume};
use doorstep_physics::geometry::{Plane, Polygon, PolygonError};
use doorstep_physics::math::{Frame, Rotation, Vec3};
use doorstep_physics::world::{CellId, CellShape, EnvCell, Model, Portal};

use crate::bounds;
use crate::json::{Field, Read};

const OUTDOORS: u16 = 0xFFFF;
const FACES_INWARD: u16 = 0x2;
/// As in the game's own records.
const MAX_PORTALS: usize = 255;

pub(super) fn cell(dump: &Field<'_>) -> Read<EnvCell> {
    let id_field = dump.get("CellId")?;
    let id = id_field.cell()?;
    if !id.is_indoor() {
        return id_field.refuse(format_args!("{id} is not an indoor cell"));
    }
    let drawn = dump.maybe("PortalPolygons", polygons)?.unwrap_or_default();
    let drawn: BTreeMap<_, _> = drawn.iter().map(|polygon| (polygon.id(), polygon)).collect();
    let portals = dump.get("Portals")?.each(|field| portal(field, &drawn))?;
    if portals.len() > MAX_PORTALS {
        return Err(format!("it has {} portals, and the limit is {MAX_PORTALS}", portals.len()));
    }
    let tree = tree(dump)?;
    let inward = portals.iter().map(|portal| if portal.faces_inward { portal.plane } else { -portal.plane });
    let volume = Volume { planes: tree.polygons().iter().map(|polygon| *polygon.plane()).chain(inward).collect() };
    let visible = dump.maybe("VisibleCellIds", |ids| ids.each(Field::id))?.unwrap_or_default();
    Ok(EnvCell {
        id,
        frame: frame(&dump.get("WorldTransform")?)?,
        shape: Arc::new(CellShape { tree: (!tree.polygons().is_empty()).then_some(tree), volume }),
        portals,
        visible: visible.into_iter().map(|id| CellId(id).index()).collect(),
        seen_outside: false,
        objects: Vec::new(),
    })
}

pub(super) fn model(dump: &Field<'_>) -> Read<Model> {
    let (id, tree) = (dump.get("GfxObjId")?.id()?, tree(dump)?);
    Ok(if tree.polygons().is_empty() { Model { id, ..Model::default() } } else { Model::of_tree(id, tree) })
}

fn tree(dump: &Field<'_>) -> Read<Arc<Tree>> {
    let field = dump.get("ResolvedPolygons")?;
    Tree::compile(polygons(&field)?).map(Arc::new).or_else(|error| field.refuse(error))
}

/// Reads a list of polygons. Polygons without area are left out: they have no plane, and nothing can touch them.
fn polygons(list: &Field<'_>) -> Read<Vec<Polygon>> {
    let read = list.each(|field| {
        let vertices = field.get("Vertices")?.each(Field::point)?;
        if let Some(count) = field.maybe("NumPoints", |count| count.whole(u32::MAX))?
            && count as usize != vertices.len()
        {
            return field.refuse(format_args!("`NumPoints` is {count}, but it has {} vertices", vertices.len()));
        }
        match Polygon::new(field.get("Id")?.whole(u16::MAX)?, vertices) {
            Ok(polygon) => Ok(Some(polygon)),
            Err(PolygonError::NoArea) => Ok(None),
            Err(error) => field.refuse(error),
        }
    })?;
    Ok(read.into_iter().flatten().collect())
}

fn portal(field: &Field<'_>, drawn: &BTreeMap<u16, &Polygon>) -> Read<Portal> {
    let (to, key) = (field.get("OtherCellId")?.id()? as u16, field.get("PolygonId")?.whole(u16::MAX)?);
    let Some(polygon) = drawn.get(&key) else {
        return field.refuse(format_args!("its polygon {key} is not among the `PortalPolygons`, or has no area"));
    };
    let plane: Plane = *polygon.plane();
    let faces_inward = field.get("Flags")?.whole(u16::MAX)? & FACES_INWARD != 0;
    Ok(Portal { to: (to != OUTDOORS).then_some(to), plane, faces_inward, outline: polygon.vertices().into() })
}

/// The matrix is for row vectors, so its rows are where the cell's axes point, and then its origin.
fn frame(matrix: &Field<'_>) -> Read<Frame> {
    let row = |row: u8| -> Read<Vec3> {
        let [x, y, z] = [1, 2, 3].map(|column| matrix.get(&format!("M{row}{column}"))?.number(bounds::coordinate));
        Ok(Vec3::new(x?, y?, z?))
    };
    let [x, y, z] = [row(1)?, row(2)?, row(3)?];
    // Three unit vectors span a volume of 1 only if they are square to each other, and not mirrored.
    let volume = x.cross(y).dot(z);
    if ![x, y, z].iter().all(|axis| bounds::is_near_unit(&axis.to_array()))
        || !bounds::is_near_unit(&[volume.max(Default::default())])
    {
        return matrix.refuse("it scales, shears or mirrors the cell, and may only turn and move it");
    }
    let rows = [Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z)];
    Ok(Frame { origin: row(4)?, rotation: Rotation::from_rows(rows) })
}

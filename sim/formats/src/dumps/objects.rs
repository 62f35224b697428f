//! `objects.json`, which says what the dumps do not: where meshes stand, and single faces of objects that have no dump.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::bsp::Tree;
use doorstep_physics::geometry::Polygon;
use doorstep_physics::math::{Angle, Frame, Fx, Rotation, Vec3};
use doorstep_physics::world::{CELL_SIZE, CellId, Contents, LandblockId, Model, StaticObject};

use crate::bounds;
use crate::json::{Field, Read};

/// How far a face that a person wrote may be from flat and convex, in metres.
const FACE_TOLERANCE: Fx = Fx::lit("0.01");
/// The most placements, and the most surfaces.
const MAX_OBJECTS: usize = 1 << 14;

type Landblocks = BTreeMap<LandblockId, Contents>;

/// Adds the placements, and after them the surfaces.
pub(super) fn place(file: &Field<'_>, model: &dyn Fn(u32) -> Option<Arc<Model>>, all: &mut Landblocks) -> Read<()> {
    file.check_spelling(&["placements", "surfaces"], &["name", "about"])?;
    let list = |key| match file.maybe(key, |list| list.each(|item| Ok(item.clone())))?.unwrap_or_default() {
        items if items.len() <= MAX_OBJECTS => Ok(items),
        items => Err(format!("it has {} {key}, and the limit is {MAX_OBJECTS}", items.len())),
    };
    let (placements, surfaces) = (list("placements")?, list("surfaces")?);
    let mut landblocks: Vec<_> = all.keys().copied().collect();
    if landblocks.is_empty() {
        let named = placements.iter().map(|item| (item, "cell")).chain(surfaces.iter().map(|item| (item, "owner")));
        landblocks.extend(named.filter_map(|(item, key)| Some(item.get(key).ok()?.cell().ok()?.landblock())));
        landblocks.dedup();
    }
    for placement in &placements {
        placement.check_spelling(&["gfxobj", "origin", "yaw_degrees", "cell"], &["name", "about"])?;
        let id = placement.get("gfxobj")?.id()?;
        let Some(model) = model(id) else { return placement.refuse(format_args!("0x{id:08X}.gfxobj.json is missing")) };
        let cell = match (placement.maybe("cell", Field::cell)?, &landblocks[..]) {
            (Some(cell), _) => cell,
            (None, [only]) => only.cell(1),
            (None, _) => return placement.refuse("it needs a `cell`, because the world is not in just one landblock"),
        };
        let yaw = placement.maybe("yaw_degrees", |yaw| yaw.number(bounds::coordinate))?.unwrap_or_default();
        let rotation = Rotation::from_heading(Angle::from_degrees(-yaw));
        add(
            placement,
            cell,
            StaticObject { model, frame: Frame { origin: placement.get("origin")?.point()?, rotation } },
            all,
        )?;
    }
    for surface in &surfaces {
        let owner = surface.get("owner")?.cell()?;
        add(surface, owner, face(&surface.get("vertices")?, owner)?, all)?;
    }
    Ok(())
}

/// An object of one polygon, whose corners are in the landblock's coordinates.
fn face(vertices: &Field<'_>, owner: CellId) -> Read<StaticObject> {
    let polygon = Polygon::new(0, vertices.each(Field::point)?).or_else(|error| vertices.refuse(error))?;
    if polygon.warp() > FACE_TOLERANCE || !polygon.is_convex(FACE_TOLERANCE) {
        return vertices.refuse("they must make a flat, convex polygon");
    }
    let mut model = Model::of_tree(0, Arc::new(Tree::compile(vec![polygon]).or_else(|error| vertices.refuse(error))?));
    // An outdoor object belongs to the cell under its origin, so that moves to the owner while the face stays put.
    let (column, row) = owner.grid();
    let middle = |number: i32| number % 8 * CELL_SIZE + CELL_SIZE / 2;
    let origin = if owner.is_indoor() { Vec3::ZERO } else { Vec3::int(middle(column), middle(row), 0) };
    model.parts[0].frame = Frame::at(-origin);
    Ok(StaticObject { model: Arc::new(model), frame: Frame::at(origin) })
}

/// Gives `object`, which is in the coordinates of `cell`'s landblock, to that cell or to the outdoor one under it.
fn add(field: &Field<'_>, cell: CellId, mut object: StaticObject, all: &mut Landblocks) -> Read<()> {
    if cell.is_indoor() {
        let home = all.get_mut(&cell.landblock()).and_then(|found| found.cells.iter_mut().find(|home| home.id == cell));
        let Some(home) = home else { return field.refuse(format_args!("its cell {cell} has no dump")) };
        home.objects.push(object);
    } else {
        let Some((home, origin)) = cell.rehome(object.frame.origin) else {
            return field.refuse("its origin is beyond the edge of the world");
        };
        object.frame.origin = origin;
        all.entry(home.landblock()).or_default().objects.push(object);
    }
    Ok(())
}

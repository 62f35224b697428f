//! Reads the raw form, which states landblocks exactly and derives nothing. [`export`](super::export) writes it.

use std::sync::Arc;

use doorstep_physics::bsp::{Node, Tree, Volume};
use doorstep_physics::geometry::{Aabb, Cylinder, Plane, Polygon, Sphere};
use doorstep_physics::math::{Frame, Fx, MAX_COORDINATE, Rotation, Vec3};
use doorstep_physics::world::{
    Behaviour, Building, BuildingPortal, CellId, CellShape, Contents, EnvCell, Fault, FirstObject, Hollow, Landblock,
    LandblockId, Model, ObjectId, Part, Portal, SceneryObject, StaticObject, Terrain,
};

use super::table::{Read, Table, Value};

/// The most that a part of a direction can be. Stored normals and rotations are not quite of unit length.
const DIRECTION: Fx = Fx::int(4);
/// The most that a radius, or a plane's distance from the origin, can be.
const DISTANCE: Fx = Fx::int(4 * MAX_COORDINATE.floor());

/// What landblocks refer to by number.
#[derive(Default)]
struct Shared {
    trees: Vec<Arc<Tree>>,
    models: Vec<Arc<Model>>,
}

pub(super) fn landblocks(value: Value<'_>) -> Read<Vec<Landblock>> {
    let table = value.table("tree model landblock")?;
    let mut shared = Shared { trees: table.list("tree", tree)?, models: Vec::new() };
    shared.models = table.list("model", |value| shared.model(value))?;
    let mut seen = std::collections::BTreeSet::new();
    table.list("landblock", |value| {
        let landblock = shared.landblock(value)?;
        if seen.insert(landblock.id()) { Ok(landblock) } else { Err(value.misread("this landblock is given twice")) }
    })
}

/// Numbers, each within its own limit either side of zero.
fn bounded<const N: usize>(value: Value<'_>, form: &str, limits: [Fx; N]) -> Read<[Fx; N]> {
    let numbers: [Fx; N] = value.numbers(form)?;
    match numbers.into_iter().zip(limits).find(|(number, limit)| number.abs() > *limit) {
        Some((number, limit)) => Err(value.misread(format!("{number} is beyond ±{limit}"))),
        None => Ok(numbers),
    }
}

fn point(value: Value<'_>) -> Read<Vec3> {
    bounded(value, "[x, y, z]", [MAX_COORDINATE; 3]).map(Vec3::from)
}

fn plane(value: Value<'_>) -> Read<Plane> {
    let [x, y, z, d] = bounded(value, "a normal and a distance", [DIRECTION, DIRECTION, DIRECTION, DISTANCE])?;
    Ok(Plane { normal: Vec3::new(x, y, z), d })
}

fn sphere(value: Value<'_>) -> Read<Sphere> {
    let [x, y, z, radius] = bounded(value, "[x, y, z, radius]", [DISTANCE; 4])?;
    Ok(Sphere { centre: Vec3::new(x, y, z), radius })
}

fn frame(table: &Table<'_>) -> Read<Frame> {
    let rotation = table.maybe("rotation", |value| bounded(value, "a matrix, row by row", [DIRECTION; 9]))?;
    let rows = |parts: [Fx; 9]| [0, 3, 6].map(|at| Vec3::new(parts[at], parts[at + 1], parts[at + 2]));
    Ok(Frame {
        origin: table.or("origin", point, Vec3::ZERO)?,
        rotation: rotation.map(rows).map_or(Rotation::IDENTITY, Rotation::from_rows),
    })
}

fn cell_id(value: Value<'_>, landblock: LandblockId) -> Read<CellId> {
    let cell = CellId(value.whole()?);
    if cell.is_valid() && cell.landblock() == landblock {
        Ok(cell)
    } else {
        value.must_be(&format!("a cell of landblock {landblock}"))
    }
}

fn numbered<T>(value: Value<'_>, list: &[Arc<T>]) -> Read<Arc<T>> {
    let found = list.get(value.whole::<u32>()? as usize).cloned();
    found.map_or_else(|| value.must_be(&format!("less than {}, as they are counted from 0", list.len())), Ok)
}

fn tree(value: Value<'_>) -> Read<Arc<Tree>> {
    let table = value.table("polygons nodes")?;
    let polygons = table.list("polygons", |value| {
        let table = value.table("id points")?;
        Polygon::new(table.need("id", Value::whole)?, table.list("points", point)?)
            .map_err(|error| value.misread(error))
    })?;
    let tree = match table.maybe("nodes", |nodes| nodes.list(node))? {
        Some(nodes) => Tree::new(polygons, nodes),
        None => Tree::compile(polygons),
    };
    tree.map(Arc::new).map_err(|error| value.misread(error))
}

fn node(value: Value<'_>) -> Read<Node> {
    if value.get("plane").is_some() {
        let table = value.table("plane bound front back")?;
        let (front, back) = (table.maybe("front", Value::whole)?, table.maybe("back", Value::whole)?);
        return Ok(Node::Split {
            plane: table.need("plane", plane)?,
            bound: table.need("bound", sphere)?,
            front,
            back,
        });
    }
    let table = value.table("bound solid polygons")?;
    Ok(Node::Leaf {
        bound: table.need("bound", sphere)?,
        solid: table.or("solid", Value::flag, false)?,
        polygons: table.list("polygons", Value::whole)?.into(),
    })
}

fn hollow(value: Value<'_>) -> Read<Hollow> {
    let table = value.table("min max planes shell")?;
    Ok(Hollow {
        volume: Volume { planes: table.list("planes", plane)?.into() },
        bounds: Aabb { min: table.need("min", point)?, max: table.need("max", point)? },
        is_shell: table.or("shell", Value::flag, false)?,
    })
}

fn terrain(table: &Table<'_>, id: LandblockId) -> Read<Option<Box<Terrain>>> {
    let heights = table.maybe("heights", |value| bounded(value, "9 columns of 9", [MAX_COORDINATE; 81]))?;
    let wet = table.list("wet", |value| match value.whole::<u8>()? {
        vertex @ 0..81 => Ok(usize::from(vertex)),
        _ => value.must_be("numbers of vertices, from 0 to 80"),
    })?;
    Ok(heights.map(|heights| Box::new(Terrain::new(id, heights, std::array::from_fn(|vertex| wet.contains(&vertex))))))
}

impl Shared {
    fn model(&self, value: Value<'_>) -> Read<Arc<Model>> {
        let table = value.table("id parts cylinders spheres solid_throughout")?;
        let cylinder = |value| {
            let [x, y, z, radius, height] = bounded(value, "[x, y, z, radius, height]", [MAX_COORDINATE; 5])?;
            Ok(Cylinder { base: Vec3::new(x, y, z), radius, height })
        };
        Ok(Arc::new(Model {
            stated_size: None,
            id: table.or("id", Value::whole, 0)?,
            parts: table.list("parts", |value| self.part(value))?,
            cylinders: table.list("cylinders", cylinder)?,
            spheres: table.list("spheres", sphere)?,
            solid_throughout: table.or("solid_throughout", Value::flag, false)?,
        }))
    }

    fn part(&self, value: Value<'_>) -> Read<Part> {
        let table = value.table("tree origin rotation scale bound min max")?;
        let scale = |value: Value<'_>| match value.number()? {
            scale if (Part::MIN_SCALE..=Part::MAX_SCALE).contains(&scale) => Ok(scale),
            _ => value.must_be(&format!("from {} to {}", Part::MIN_SCALE, Part::MAX_SCALE)),
        };
        Ok(Part {
            tree: table.maybe("tree", |value| numbered(value, &self.trees))?,
            frame: frame(&table)?,
            scale: table.or("scale", scale, Fx::ONE)?,
            bound: table.need("bound", sphere)?,
            bounds: Aabb { min: table.need("min", point)?, max: table.need("max", point)? },
        })
    }

    fn placed(&self, table: &Table<'_>) -> Read<StaticObject> {
        Ok(StaticObject { model: table.need("model", |value| numbered(value, &self.models))?, frame: frame(table)? })
    }

    fn objects(&self, table: &Table<'_>) -> Read<Vec<StaticObject>> {
        table.list("objects", |value| self.placed(&value.table("model origin rotation")?))
    }

    fn scenery(&self, value: Value<'_>) -> Read<SceneryObject> {
        let table = value.table("model origin rotation scale column row scene entry")?;
        let object = self.placed(&table)?;
        let scale = |value: Value<'_>| match value.number()? {
            scale if object.model.allows_scale(scale) => Ok(scale),
            _ => {
                value.must_be(&format!("from {} to {}, and keep its model in bounds", Part::MIN_SCALE, Part::MAX_SCALE))
            }
        };
        Ok(SceneryObject {
            scale: table.or("scale", scale, Fx::ONE)?,
            vertex: [table.or("column", Value::whole, 0)?, table.or("row", Value::whole, 0)?],
            scene: table.or("scene", Value::whole, 0)?,
            entry: table.or("entry", Value::whole, 0)?,
            object,
        })
    }

    fn landblock(&self, value: Value<'_>) -> Read<Landblock> {
        let table = value.table("id heights wet objects scenery leftover_cells faults building cell entity hollows")?;
        let id = table.need("id", |value| {
            let (column, row) = LandblockId(value.whole()?).grid();
            LandblockId::at(column, row).map_or_else(|| value.must_be("a landblock, of which neither byte is 0xFF"), Ok)
        })?;
        let mut seen = std::collections::BTreeSet::new();
        let contents = Contents {
            terrain: terrain(&table, id)?,
            buildings: table.list("building", |value| self.building(value))?,
            objects: self.objects(&table)?,
            scenery: table.list("scenery", |value| self.scenery(value))?,
            leftover_cells: table.list("leftover_cells", |value| cell_id(value, id))?.into_iter().collect(),
            cells: table.list("cell", |value| match self.cell(value, id)? {
                cell if cell.id.is_indoor() && seen.insert(cell.id) => Ok(cell),
                cell => Err(value.misread(format!("cell {} is outdoors, or is given twice", cell.id))),
            })?,
            first_objects: {
                let index = std::cell::Cell::new(0_u16);
                table.list("entity", |value| {
                    self.first_object(value, ObjectId::new(id, index.replace(index.get().wrapping_add(1))))
                })?
            },
            hollows: table.list("hollows", hollow)?,
            faults: table.list("faults", |value| {
                let table = value.table("cell message")?;
                Ok(Fault {
                    cell: table.maybe("cell", |cell| cell_id(cell, id))?,
                    message: table.need("message", Value::text)?,
                })
            })?,
            ..Contents::default()
        };
        Ok(Landblock::new(id, contents))
    }

    fn building(&self, value: Value<'_>) -> Read<Building> {
        let table = value.table("model origin rotation portals")?;
        let portals = table.list("portals", |value| {
            let table = value.table("cell portal")?;
            Ok(BuildingPortal { cell: table.need("cell", Value::whole)?, portal: table.need("portal", Value::whole)? })
        })?;
        Ok(Building { shell: self.placed(&table)?, portals })
    }

    fn cell(&self, value: Value<'_>, landblock: LandblockId) -> Read<EnvCell> {
        let table = value.table("id origin rotation tree volume portals visible seen_outside objects")?;
        let portal = |value: Value<'_>| {
            let table = value.table("to plane faces_inward outline")?;
            Ok(Portal {
                to: table.maybe("to", Value::whole)?,
                plane: table.need("plane", plane)?,
                faces_inward: table.or("faces_inward", Value::flag, false)?,
                outline: table.list("outline", point)?.into(),
            })
        };
        let tree = table.maybe("tree", |value| numbered(value, &self.trees))?;
        Ok(EnvCell {
            id: table.need("id", |value| cell_id(value, landblock))?,
            frame: frame(&table)?,
            shape: Arc::new(CellShape { tree, volume: Volume { planes: table.list("volume", plane)?.into() } }),
            portals: table.list("portals", portal)?,
            visible: table.list("visible", Value::whole)?,
            seen_outside: table.or("seen_outside", Value::flag, false)?,
            objects: self.objects(&table)?,
        })
    }

    fn first_object(&self, value: Value<'_>, id: ObjectId) -> Read<FirstObject> {
        let table = value.table("name kind cell model origin rotation selection open open_centre")?;
        let selection = table.need("selection", sphere)?;
        let door = Behaviour::Door {
            starts_open: table.or("open", Value::flag, false)?,
            open_shift: table.or("open_centre", point, selection.centre)? - selection.centre,
        };
        let kinds = [("character", Behaviour::None), ("item", Behaviour::Item), ("door", door)];
        let (name, behaviour) = (table.need("name", Value::text)?, table.need("kind", |kind| kind.choice(&kinds))?);
        let cell = table.need("cell", |value| cell_id(value, id.landblock()))?;
        Ok(FirstObject::new(id, &name, behaviour, cell, self.placed(&table)?, selection))
    }
}

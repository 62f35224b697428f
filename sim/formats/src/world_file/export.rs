//! Writes the part of any world that a run touched as a world file in the raw form, bit for bit.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::bsp::{Node, Tree};
use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Frame, Fx, Rotation, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::world::{
    Behaviour, CellId, EnvCell, FirstObject, Hollow, Landblock, Model, Owner, Part, Position, SceneryObject,
    StaticObject,
};

use super::mistake::FARTHEST;
use super::read::VERSION;
use super::site::first_objects;

/// A world file in which a run that touched only `cells` and `owners` of `world` gives the same hashes.
///
/// It has those cells and owners, the buildings and terrain of those cells, and the cells one portal away, with their
/// trees as they are. Every object of their landblocks is kept, so that none changes its id. Colours are not.
pub fn export_world(
    world: &dyn WorldSource,
    cells: &BTreeSet<CellId>,
    owners: &BTreeSet<Owner>,
    start: Option<Position>,
) -> String {
    let start = start.filter(|start| start.origin.max_abs() <= FARTHEST);
    let cells: &BTreeSet<_> = &cells.iter().copied().chain(start.map(|start| start.cell)).collect();
    let homes = world.homes();
    let ids = cells.iter().map(|cell| cell.landblock()).chain(owners.iter().filter_map(|&owner| homes.of_owner(owner)));
    let mut writer = Writer::default();
    let mut landblocks = String::new();
    for landblock in ids.collect::<BTreeSet<_>>().into_iter().filter_map(|id| world.landblock(id)) {
        landblocks += &writer.landblock(&landblock, &Kept::new(&landblock, cells, owners));
    }
    let start = start.map_or(String::new(), |start| format!("start = \"{start}\"\n"));
    format!("version = {VERSION}\n{start}\n[raw]\n{landblocks}{}{}", writer.models.text, writer.trees.text)
}

/// What is written of one landblock.
struct Kept<'a> {
    cells: BTreeSet<CellId>,
    owners: &'a BTreeSet<Owner>,
}

impl<'a> Kept<'a> {
    fn new(landblock: &Landblock, touched: &BTreeSet<CellId>, owners: &'a BTreeSet<Owner>) -> Self {
        let id = landblock.id();
        let mut cells: BTreeSet<_> = touched.iter().copied().filter(|cell| cell.landblock() == id).collect();
        for &owner in owners {
            cells.extend(
                if let Owner::Terrain(cell) = owner { Some(cell) } else { None }.filter(|cell| cell.landblock() == id),
            );
            let Some(solid) = landblock.solid(owner) else { continue };
            cells.insert(solid.home);
            // An object finds the cells that it is in through portals, so it needs those that it passes through.
            if matches!(owner, Owner::Static(..) | Owner::Object(_)) {
                let near = landblock.cells_seen_from(solid.home).filter(|(_, bounds)| bounds.meets(&solid.bounds));
                cells.extend(near.map(|(cell, _)| cell.id));
            }
        }
        for cell in cells.clone() {
            let beyond = landblock.cell(cell.index()).into_iter().flat_map(|cell| &cell.portals);
            cells.extend(beyond.filter_map(|portal| portal.to).map(|index| id.cell(index)));
        }
        Self { cells, owners }
    }
}

/// Tables that are written once each, and referred to by number.
#[derive(Default)]
struct Numbered {
    numbers: BTreeMap<String, usize>,
    text: String,
}

impl Numbered {
    fn add(&mut self, kind: &str, table: String) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(table).or_insert_with_key(|table| {
            self.text += &format!("\n[[raw.{kind}]] # {next}\n{table}");
            next
        })
    }
}

#[derive(Default)]
struct Writer {
    trees: Numbered,
    models: Numbered,
}

/// Keys and their values, as TOML. Those that are empty are left out.
#[derive(Default)]
struct Fields(Vec<String>);

impl Fields {
    fn with(self, key: &str, value: impl ToString) -> Self {
        self.maybe(key, Some(value))
    }

    fn maybe(mut self, key: &str, value: Option<impl ToString>) -> Self {
        let value = value.map(|value| value.to_string()).filter(|value| value != "[]" && value != "false");
        self.0.extend(value.map(|value| format!("{key} = {value}")));
        self
    }

    /// A list with an item to a line.
    fn rows(self, key: &str, rows: impl Iterator<Item = String>) -> Self {
        let rows: String = rows.map(|row| format!("  {row},\n")).collect();
        self.maybe(key, (!rows.is_empty()).then(|| format!("[\n{rows}]")))
    }

    fn frame(self, frame: &Frame) -> Self {
        let rows = frame.rotation.rows().into_iter().flat_map(Vec3::to_array);
        self.maybe("origin", (frame.origin != Vec3::ZERO).then(|| point(frame.origin)))
            .maybe("rotation", (frame.rotation != Rotation::IDENTITY).then(|| list(rows)))
    }

    fn inline(self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    fn lines(self) -> String {
        self.0.into_iter().map(|field| field + "\n").collect()
    }

    fn under(self, heading: &str) -> String {
        format!("\n[[raw.{heading}]]\n{}", self.lines())
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn point(point: Vec3) -> String {
    list(point.to_array())
}

fn points(points: &[Vec3]) -> String {
    list(points.iter().copied().map(point))
}

fn plane(plane: &Plane) -> String {
    list(plane.normal.to_array().into_iter().chain([plane.d]))
}

fn sphere(sphere: &Sphere) -> String {
    list(sphere.centre.to_array().into_iter().chain([sphere.radius]))
}

fn hollow(hollow: &Hollow) -> String {
    let bounds = Fields::default().with("min", point(hollow.bounds.min)).with("max", point(hollow.bounds.max));
    bounds.with("planes", list(hollow.volume.planes.iter().map(plane))).with("shell", hollow.is_shell).inline()
}

fn index(index: u16) -> String {
    format!("0x{index:04X}")
}

fn quoted(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() || "\"\\".contains(c) { format!("\\u{:04X}", u32::from(c)) } else { c.into() };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

impl Writer {
    fn landblock(&mut self, landblock: &Landblock, kept: &Kept<'_>) -> String {
        let (id, contents) = (landblock.id(), landblock.contents());
        let outdoors = || kept.cells.iter().filter(|cell| !cell.is_indoor());
        let mut fields = Fields::default().with("id", id);
        if let Some(terrain) = landblock.terrain()
            && outdoors().next().is_some()
        {
            let columns = terrain.heights().chunks(9).map(|column| list(column).trim_matches(['[', ']']).to_owned());
            fields = fields.rows("heights", columns).with("wet", list((0..81).filter(|&vertex| terrain.wet()[vertex])));
        }
        let solids: Vec<_> = kept.owners.iter().filter_map(|&owner| landblock.solid(owner)).collect();
        let hollows = contents.hollows.iter().filter(|it| solids.iter().any(|solid| solid.bounds.meets(&it.bounds)));
        fields = fields.rows("hollows", hollows.map(hollow));
        let faults = contents.faults.iter().filter(|fault| fault.cell.is_none_or(|cell| kept.cells.contains(&cell)));
        let faults = faults
            .map(|fault| Fields::default().maybe("cell", fault.cell).with("message", quoted(&fault.message)).inline());
        let is_kept = |number: u32| kept.owners.contains(&Owner::Static(id, number));
        let scenery = landblock.scenery().filter(|(owner, _)| kept.owners.contains(owner));
        let mut text = self
            .objects(fields, &contents.objects, 0, &is_kept)
            .rows("scenery", scenery.map(|(_, scenery)| self.scenery(scenery)))
            .with("leftover_cells", list(contents.leftover_cells.intersection(&kept.cells)))
            .rows("faults", faults)
            .under("landblock");

        for building in outdoors().filter_map(|&cell| landblock.building(cell)) {
            let portals = building
                .portals
                .iter()
                .map(|way| Fields::default().with("cell", index(way.cell)).with("portal", way.portal).inline());
            text +=
                &self.object(Fields::default(), &building.shell).rows("portals", portals).under("landblock.building");
        }
        let firsts = first_objects(contents);
        for cell in contents.cells.iter().filter(|cell| kept.cells.contains(&cell.id)) {
            let fields = self.cell(cell);
            text += &self.objects(fields, &cell.objects, firsts[&cell.id], &is_kept).under("landblock.cell");
        }
        contents
            .first_objects
            .iter()
            .fold(text, |text, object| text + &self.first_object(object).under("landblock.entity"))
    }

    fn cell(&mut self, cell: &EnvCell) -> Fields {
        let portals = cell.portals.iter().map(|portal| {
            let fields = Fields::default().maybe("to", portal.to.map(index)).with("plane", plane(&portal.plane));
            fields.with("faces_inward", portal.faces_inward).with("outline", points(&portal.outline)).inline()
        });
        Fields::default()
            .with("id", cell.id)
            .frame(&cell.frame)
            .maybe("tree", cell.shape.tree.as_ref().map(|tree| self.tree(tree)))
            .rows("volume", cell.shape.volume.planes.iter().map(plane))
            .rows("portals", portals)
            .with("visible", list(cell.visible.iter().copied().map(index)))
            .with("seen_outside", cell.seen_outside)
    }

    fn first_object(&mut self, first: &FirstObject) -> Fields {
        let (object, selection) = (&first.object, first.object.placed_pick_sphere().unwrap_or_default());
        let fields = Fields::default().with("name", quoted(object.name()));
        let fields = match object.behaviour {
            Behaviour::None => fields.with("kind", quoted("character")),
            Behaviour::Item => fields.with("kind", quoted("item")),
            Behaviour::Door { starts_open, open_shift } => fields
                .with("kind", quoted("door"))
                .with("open", starts_open)
                .with("open_centre", point(selection.centre + open_shift)),
        };
        self.object(fields.with("cell", object.cell()), &first.placed()).with("selection", sphere(&selection))
    }

    /// Adds the `objects` that are kept. They are numbered from `first`.
    fn objects(
        &mut self,
        fields: Fields,
        objects: &[StaticObject],
        first: u32,
        is_kept: &dyn Fn(u32) -> bool,
    ) -> Fields {
        let kept = objects.iter().zip(first..).filter(|&(_, number)| is_kept(number));
        fields.rows("objects", kept.map(|(object, _)| self.object(Fields::default(), object).inline()))
    }

    fn scenery(&mut self, scenery: &SceneryObject) -> String {
        self.object(Fields::default(), &scenery.object)
            .with("scale", scenery.scale)
            .with("column", scenery.vertex[0])
            .with("row", scenery.vertex[1])
            .with("scene", format!("0x{:08X}", scenery.scene))
            .with("entry", scenery.entry)
            .inline()
    }

    fn object(&mut self, fields: Fields, object: &StaticObject) -> Fields {
        fields.with("model", self.model(&object.model)).frame(&object.frame)
    }

    fn model(&mut self, model: &Model) -> usize {
        let cylinders =
            model.cylinders.iter().map(|post| list(post.base.to_array().into_iter().chain([post.radius, post.height])));
        let fields = Fields::default()
            .maybe("id", (model.id != 0).then(|| format!("0x{:08X}", model.id)))
            .rows("parts", model.parts.iter().map(|part| self.part(part)))
            .rows("cylinders", cylinders)
            .rows("spheres", model.spheres.iter().map(sphere))
            .with("solid_throughout", model.solid_throughout);
        self.models.add("model", fields.lines())
    }

    fn part(&mut self, part: &Part) -> String {
        Fields::default()
            .maybe("tree", part.tree.as_ref().map(|tree| self.tree(tree)))
            .frame(&part.frame)
            .maybe("scale", (part.scale != Fx::ONE).then_some(part.scale))
            .with("bound", sphere(&part.bound))
            .with("min", point(part.bounds.min))
            .with("max", point(part.bounds.max))
            .inline()
    }

    fn tree(&mut self, tree: &Tree) -> usize {
        let polygons = tree.polygons().iter().map(|polygon| {
            Fields::default().with("id", polygon.id()).with("points", points(polygon.vertices())).inline()
        });
        let nodes = tree.nodes().iter().map(|node| {
            let fields = match node {
                Node::Split { plane: divider, front, back, .. } => {
                    Fields::default().with("plane", plane(divider)).maybe("front", *front).maybe("back", *back)
                }
                Node::Leaf { solid, polygons, .. } => {
                    Fields::default().with("solid", solid).with("polygons", list(polygons))
                }
            };
            fields.with("bound", sphere(node.bound())).inline()
        });
        self.trees.add("tree", Fields::default().rows("polygons", polygons).rows("nodes", nodes).lines())
    }
}

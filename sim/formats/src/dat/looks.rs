//! What there is to draw. It is read apart from the physics, so a run with no window never pays for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::world::{CellId, EnvCell, Landblock, Object, Owner, outdoor_home};

use super::cache::Cache;
use super::cell_records::{Land, StoredCell};
use super::container::Container;
use super::images::StoredSurface;
use super::landblocks::LAND;
use super::mesh::{StoredPolygon, Vertices};
use super::portal_records::{
    Mesh, Setup, Structure, {self},
};
use super::shapes::{SPARE_BYTES, is_shared};
use super::{Parsed, numbers, pixels};
use crate::{Appearance, Colour, Drawing, Face, Piece, Surface};

const UNSCALED: Vec3 = Vec3::splat(Fx::ONE);
const ROAD: u32 = 0x8F7E64;

/// A colour for each terrain type, as red, green and blue. The game blends textures instead.
#[rustfmt::skip]
const GROUND: [u32; 32] = [
    // Barren rock, grassland, ice, lush grass, marsh, mud, obsidian, packed dirt.
    0x7D766C, 0x6A8A44, 0xC4DAE4, 0x52843A, 0x56643E, 0x584430, 0x343238, 0x8A704E,
    // Patchy dirt, patchy grass, yellow sand, grey sand, rocky sand, sedimentary rock, half-barren rock, snow.
    0x84764C, 0x78864A, 0xD2BC80, 0xACA694, 0xB49E74, 0x9A785A, 0x7A7A60, 0xECF0F4,
    // Running, standing, shallow, still and deep water; forest floor, false water, sea slime.
    0x487CA4, 0x427292, 0x4684A8, 0x4A86A0, 0x264C7C, 0x465C32, 0x487CA4, 0x4E6E58,
    // Clay, two volcanic grounds, blue ice, moss, dark moss, hive, wasteland.
    0xA07454, 0x483834, 0x5E3428, 0x96C0DC, 0x5C7C40, 0x3C5632, 0x5A603C, 0x76685A,
];

/// One mesh of a model.
#[derive(Clone)]
struct DrawnPart {
    frame: Frame,
    scale: Vec3,
    drawing: Arc<Drawing>,
    surfaces: Arc<[Surface]>,
}

pub(super) struct Looks {
    models: Cache<Arc<[DrawnPart]>>,
    environments: Cache<Arc<BTreeMap<u32, Arc<Drawing>>>>,
    surfaces: Cache<Surface>,
}

impl Looks {
    pub fn new() -> Self {
        Self {
            models: Cache::new(SPARE_BYTES),
            environments: Cache::new(SPARE_BYTES),
            surfaces: Cache::new(SPARE_BYTES),
        }
    }

    pub fn of(&self, cells: &Container, portal: &Container, landblock: &Landblock) -> Appearance {
        self.models.trim(|parts| parts.iter().any(|part| is_shared(&part.drawing)));
        self.environments.trim(|drawings| drawings.values().any(is_shared));
        self.surfaces.trim(|_| false);

        let (id, contents) = (landblock.id(), landblock.contents());
        let mut pieces: Vec<_> = contents.cells.iter().filter_map(|cell| self.room(cells, portal, cell)).collect();
        let mut draw = |owner, home: Option<CellId>, object: &Object| {
            let Some(home) = home else { return };
            pieces.extend(self.model(portal, object.model.id).iter().cloned().map(|part| {
                let DrawnPart { frame, scale, drawing, surfaces } = part;
                Piece { owner, home, frame: object.frame.place(&frame), scale, drawing, surfaces }
            }));
        };
        let under = |object: &Object| outdoor_home(id, &object.frame);
        for (building, index) in contents.buildings.iter().zip(0..) {
            draw(Owner::Building(id, index), under(&building.shell), &building.shell);
        }
        let outdoors = contents.objects.iter().map(|object| (under(object), object));
        let indoors = contents.cells.iter().flat_map(|cell| cell.objects.iter().map(|object| (Some(cell.id), object)));
        for ((home, object), index) in outdoors.chain(indoors).zip(0..) {
            draw(Owner::Object(id, index), home, object);
        }
        Appearance { ground: cells.load(id.cell(LAND).0, Land::parse).ok().map(|land| ground(&land)), pieces }
    }

    fn room(&self, cells: &Container, portal: &Container, cell: &EnvCell) -> Option<Piece> {
        let stored = cells.load(cell.id.0, StoredCell::parse).ok()?;
        let drawings = self.environments.get(stored.environment, || {
            let (drawings, size) = portal.load_weighed(stored.environment, |bytes| {
                let structures = portal_records::environment(stored.environment, bytes)?;
                Ok(structures.iter().filter_map(|shape| Some((shape.key, Arc::new(of_room(shape).ok()?)))).collect())
            });
            (Arc::new(drawings.unwrap_or_default()), size)
        });
        Some(Piece {
            owner: Owner::Cell(cell.id),
            home: cell.id,
            frame: cell.frame,
            scale: UNSCALED,
            drawing: drawings.get(&stored.structure)?.clone(),
            surfaces: self.surfaces(portal, &stored.surfaces),
        })
    }

    fn model(&self, portal: &Container, id: u32) -> Arc<[DrawnPart]> {
        self.models.get(id, || {
            let (parts, size) = portal.load_weighed(id, |bytes| {
                if id >> 24 == 1 {
                    self.mesh(portal, &Mesh::parse(id, bytes)?)
                } else {
                    Ok(self.setup(portal, &Setup::parse(id, bytes)?))
                }
            });
            (parts.unwrap_or_default().into(), size)
        })
    }

    fn mesh(&self, portal: &Container, mesh: &Mesh<'_>) -> Parsed<Vec<DrawnPart>> {
        let (drawing, surfaces) = (Arc::new(of_mesh(mesh)?), self.surfaces(portal, &mesh.surfaces));
        Ok(vec![DrawnPart { frame: Frame::IDENTITY, scale: UNSCALED, drawing, surfaces }])
    }

    fn setup(&self, portal: &Container, setup: &Setup) -> Vec<DrawnPart> {
        let parts = setup.parts.iter().filter(|part| part.mesh >> 24 == 1).filter_map(|part| {
            let (frame, scale) = (numbers::frame(part.frame).ok()?, numbers::vector(part.scale).ok()?);
            Some(DrawnPart { frame, scale, ..self.model(portal, part.mesh).first()?.clone() })
        });
        parts.collect()
    }

    fn surfaces(&self, portal: &Container, ids: &[u32]) -> Arc<[Surface]> {
        let read =
            |id| portal.load(id, StoredSurface::parse).map_or(Surface::Plain(pixels::STAND_IN), |it| it.surface(id));
        ids.iter().map(|&id| self.surfaces.get(id, || (read(id), 0))).collect()
    }
}

fn ground(land: &Land) -> Box<[Colour; 81]> {
    Box::new(std::array::from_fn(|vertex| {
        let colour = if land.on_road[vertex] { ROAD } else { GROUND[usize::from(land.terrain_types[vertex])] };
        (colour << 8 | 0xFF).to_be_bytes()
    }))
}

pub(super) fn of_room(room: &Structure<'_>) -> Parsed<Drawing> {
    drawing(&room.vertices, &room.drawn, &room.portal_keys.iter().copied().collect())
}

pub(super) fn of_mesh(mesh: &Mesh<'_>) -> Parsed<Drawing> {
    let drawn = mesh.drawing.as_ref();
    drawn.map_or(Ok(Drawing::default()), |(polygons, tree)| {
        drawing(&mesh.vertices, polygons, &tree.portal_keys().collect())
    })
}

fn drawing(vertices: &Vertices<'_>, polygons: &[StoredPolygon<'_>], portals: &BTreeSet<u16>) -> Parsed<Drawing> {
    let mut faces = Vec::with_capacity(polygons.len());
    for polygon in polygons.iter().filter(|polygon| !portals.contains(&polygon.key)) {
        let corners = vertices.corners(polygon)?;
        if corners.len() < 3 {
            continue;
        }
        let face = |side| Face { vertices: corners.clone(), uvs: vertices.uvs(polygon, side), surface: side.surface };
        faces.push(face(&polygon.front));
        faces.extend(polygon.back.as_ref().map(face).map(|mut back| {
            back.vertices.reverse();
            back.uvs.reverse();
            back
        }));
    }
    Ok(Drawing { faces })
}

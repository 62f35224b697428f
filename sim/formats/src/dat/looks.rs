//! What there is to draw. It is read apart from the physics, so a run with no window never pays for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::rules::Rules;
use doorstep_physics::world::{CellId, EnvCell, Landblock, Owner, StaticObject, outdoor_home};

use super::cache::Cache;
use super::cell_records::{Land, StoredCell};
use super::container::Container;
use super::images::StoredSurface;
use super::landblocks::LAND;
use super::mesh::{StoredPolygon, Vertices};
use super::portal_records::{self, Mesh, Setup, Structure};
use super::shapes::{SPARE_BYTES, detail_levels, is_shared};
use super::{Parsed, numbers, pixels};
use crate::{Appearance, Colour, Drawing, DrawnPart, Face, Piece, Surface};

/// Looks bear on no result, so they are read in the same way under all rules.
const RULES: Rules = Rules::MENDED;
const SURFACE_TEXTURES: RangeInclusive<u32> = 0x0500_0000..=0x05FF_FFFF;
const NO_SURFACE: u16 = 0xFFFF;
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

/// How the openings of cells and buildings are told from their walls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// As in the game: their faces that have no image are left out.
    Textured,
    /// In files with no texture at all that would leave out everything, so the faces that are portals are left out.
    Plain,
}

/// How a Surface looks on a loose object, and on a cell or a building.
#[derive(Clone, Copy)]
struct Covering {
    on_object: Surface,
    on_structure: Surface,
}

/// One mesh of a model, and the surfaces that it has if the model is a building.
#[derive(Clone)]
struct ModelPart {
    drawn: DrawnPart,
    on_structure: Arc<[Surface]>,
}

pub(super) struct Looks {
    style: OnceLock<Style>,
    models: Cache<Arc<[ModelPart]>>,
    environments: Cache<Arc<BTreeMap<u32, Arc<Drawing>>>>,
    surfaces: Cache<Covering>,
}

impl Looks {
    pub fn new() -> Self {
        Self {
            style: OnceLock::new(),
            models: Cache::new(SPARE_BYTES),
            environments: Cache::new(SPARE_BYTES),
            surfaces: Cache::new(SPARE_BYTES),
        }
    }

    pub fn of(&self, cells: &Container, portal: &Container, landblock: &Landblock) -> Appearance {
        self.models.trim(|parts| parts.iter().any(|part| is_shared(&part.drawn.drawing)));
        self.environments.trim(|drawings| drawings.values().any(is_shared));
        self.surfaces.trim(|_| false);

        let (id, contents) = (landblock.id(), landblock.contents());
        let mut pieces: Vec<_> = contents.cells.iter().filter_map(|cell| self.room(cells, portal, cell)).collect();
        let mut draw = |owner, home: Option<CellId>, object: &StaticObject| {
            let Some(home) = home else { return };
            pieces.extend(self.model(portal, object.model.id).iter().cloned().map(|part| {
                let DrawnPart { frame, scale, drawing, surfaces } = part.drawn;
                let surfaces = if matches!(owner, Owner::Building(..)) { part.on_structure } else { surfaces };
                Piece { owner, home, frame: object.frame.place(&frame), scale, drawing, surfaces }
            }));
        };
        let under = |object: &StaticObject| outdoor_home(id, &object.frame);
        for (building, index) in contents.buildings.iter().zip(0..) {
            draw(Owner::Building(id, index), under(&building.shell), &building.shell);
        }
        let outdoors = contents.objects.iter().map(|object| (under(object), object));
        let indoors = contents.cells.iter().flat_map(|cell| cell.objects.iter().map(|object| (Some(cell.id), object)));
        for ((home, object), index) in outdoors.chain(indoors).zip(0..) {
            draw(Owner::Static(id, index), home, object);
        }
        let planted: BTreeSet<_> = contents.scenery.iter().map(|scenery| scenery.object.model.id).collect();
        let parts_of = |model| self.model(portal, model).iter().map(|part| part.drawn.clone()).collect();
        Appearance {
            ground: cells.load(id.cell(LAND).0, Land::parse).ok().map(|land| ground(&land)),
            pieces,
            scenery_models: planted.into_iter().map(|model| (model, parts_of(model))).collect(),
        }
    }

    pub fn parts_of(&self, portal: &Container, setup: &Setup) -> Vec<DrawnPart> {
        self.setup(portal, setup).into_iter().map(|part| part.drawn).collect()
    }

    fn style(&self, portal: &Container) -> Style {
        *self.style.get_or_init(|| {
            let mut style = Style::Plain;
            portal.scan(SURFACE_TEXTURES, &mut |_| style = Style::Textured);
            style
        })
    }

    fn room(&self, cells: &Container, portal: &Container, cell: &EnvCell) -> Option<Piece> {
        let stored = cells.load(cell.id.0, |id, bytes| StoredCell::parse(id, bytes, RULES)).ok()?;
        let drawings = self.environments.get(stored.environment, || {
            let (drawings, size) = portal.load_weighed(stored.environment, |bytes| {
                let drawn =
                    |shape: &Structure<'_>| Some((shape.key, Arc::new(of_room(shape, self.style(portal)).ok()?)));
                Ok(portal_records::environment(stored.environment, bytes, RULES)?.iter().filter_map(drawn).collect())
            });
            (Arc::new(drawings.unwrap_or_default()), size)
        });
        Some(Piece {
            owner: Owner::Cell(cell.id),
            home: cell.id,
            frame: cell.frame,
            scale: UNSCALED,
            drawing: drawings.get(&stored.structure)?.clone(),
            surfaces: stored.surfaces.iter().map(|&id| self.covering(portal, id).on_structure).collect(),
        })
    }

    fn model(&self, portal: &Container, id: u32) -> Arc<[ModelPart]> {
        self.models.get(id, || {
            let (parts, size) = portal.load_weighed(id, |bytes| {
                if id >> 24 == 1 {
                    Ok(vec![self.closest_level(portal, id, &Mesh::parse(id, bytes, RULES)?)?])
                } else {
                    Ok(self.setup(portal, &Setup::parse(id, bytes)?))
                }
            });
            (parts.unwrap_or_default().into(), size)
        })
    }

    /// The GfxObj `id` as it is seen from close by. A marker's own level reaches no distance, and its next is nothing.
    fn closest_level(&self, portal: &Container, id: u32, mesh: &Mesh<'_>) -> Parsed<ModelPart> {
        let levels = detail_levels(portal, mesh);
        let closest = levels.iter().find(|level| level.greatest_distance > 0.0);
        match closest.map_or(if levels.is_empty() { id } else { 0 }, |level| level.mesh) {
            0 => Ok(self.part(portal, Drawing::default(), &[])),
            level if level == id => self.mesh(portal, mesh),
            level => portal
                .load(level, |id, bytes| self.mesh(portal, &Mesh::parse(id, bytes, RULES)?))
                .or_else(|_| self.mesh(portal, mesh)),
        }
    }

    fn mesh(&self, portal: &Container, mesh: &Mesh<'_>) -> Parsed<ModelPart> {
        Ok(self.part(portal, of_mesh(mesh, self.style(portal))?, &mesh.surfaces))
    }

    fn part(&self, portal: &Container, drawing: Drawing, surfaces: &[u32]) -> ModelPart {
        let coverings = surfaces.iter().map(|&id| self.covering(portal, id));
        let surfaces = coverings.clone().map(|covering| covering.on_object).collect();
        ModelPart {
            drawn: DrawnPart { frame: Frame::IDENTITY, scale: UNSCALED, drawing: Arc::new(drawing), surfaces },
            on_structure: coverings.map(|covering| covering.on_structure).collect(),
        }
    }

    fn setup(&self, portal: &Container, setup: &Setup) -> Vec<ModelPart> {
        let parts = setup.parts.iter().filter(|part| part.mesh >> 24 == 1).filter_map(|stored| {
            let mut part = self.model(portal, stored.mesh).first()?.clone();
            part.drawn.frame = numbers::frame(stored.frame, RULES).ok()?;
            part.drawn.scale = numbers::vector(stored.scale).ok()?;
            Some(part)
        });
        parts.collect()
    }

    fn covering(&self, portal: &Container, id: u32) -> Covering {
        let read = || {
            let Ok(stored) = portal.load(id, StoredSurface::parse) else {
                let stand_in = Surface::Plain(pixels::STAND_IN);
                return Covering { on_object: stand_in, on_structure: stand_in };
            };
            let on_object = stored.surface(id);
            let is_left_out = self.style(portal) == Style::Textured && !stored.has_image();
            Covering { on_object, on_structure: if is_left_out { Surface::Hidden } else { on_object } }
        };
        self.surfaces.get(id, || (read(), 0))
    }
}

fn ground(land: &Land) -> Box<[Colour; 81]> {
    Box::new(std::array::from_fn(|vertex| {
        let colour = if land.on_road[vertex] { ROAD } else { GROUND[usize::from(land.terrain_types[vertex])] };
        (colour << 8 | 0xFF).to_be_bytes()
    }))
}

pub(super) fn of_room(room: &Structure<'_>, style: Style) -> Parsed<Drawing> {
    match style {
        Style::Textured if !room.has_drawing_tree => Ok(Drawing::default()),
        _ => drawing(&room.vertices, &room.drawn, room.portal_keys.iter().copied().collect(), style),
    }
}

pub(super) fn of_mesh(mesh: &Mesh<'_>, style: Style) -> Parsed<Drawing> {
    let Some((polygons, tree)) = &mesh.drawing else { return Ok(Drawing::default()) };
    drawing(&mesh.vertices, polygons, tree.portal_keys().collect(), style)
}

fn drawing(
    vertices: &Vertices<'_>,
    polygons: &[StoredPolygon<'_>],
    portals: BTreeSet<u16>,
    style: Style,
) -> Parsed<Drawing> {
    let is_drawn = |polygon: &&StoredPolygon<'_>| match style {
        Style::Textured => polygon.front.surface != NO_SURFACE,
        Style::Plain => !portals.contains(&polygon.key),
    };
    let mut faces = Vec::with_capacity(polygons.len());
    for polygon in polygons.iter().filter(is_drawn) {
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

//! Turns a landblock into a few meshes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use doorstep_physics::world::EnvCell;
use doorstep_sim::load::{Colour, DrawnWorld};
use doorstep_sim::looks::{Appearance, DrawnPart, Piece, Surface};
use doorstep_sim::{Behaviour, CellId, Form, Frame, Landblock, Owner, Solid};
use glam::{Affine3A, Vec2, Vec3};

use super::carve::{Room, carve, sealed_cells};
use super::mesh::{Corner, Finish, Material, Mesh, Pass, bounds_of, normal_of};
use super::planting::{PartKey, plantings};
use super::terrain::add_terrain;
use super::{Image, Pattern};
use crate::space::{scalar, transform, vector};

/// Everything indoors is drawn this much too high, in metres, so that a floor level with the terrain does not flicker.
const INDOOR_LIFT: f32 = 0.02;
/// For a face whose surface is missing or cannot be read.
const STAND_IN: Colour = [188, 178, 164, 255];

/// What to add to a point of `cell` to draw it.
pub fn lift(cell: CellId) -> Vec3 {
    Vec3::Z * if cell.is_indoor() { INDOOR_LIFT } else { 0.0 }
}

/// A landblock's looks, in its own coordinates.
pub struct Baked {
    pub landblock: Arc<Landblock>,
    /// The cells from which no portal leads outdoors.
    pub sealed: BTreeSet<CellId>,
    /// The outdoors, and the cells that lead there.
    pub open: Mesh,
    /// The sealed cells.
    pub dungeon: Mesh,
    /// The leftover cells, which are seen only from within one.
    pub leftover: Mesh,
    /// Where each part of its scenery stands.
    pub plantings: Vec<(PartKey, Affine3A)>,
    /// The parts of scenery that no landblock baked before had needed.
    pub parts: Vec<(PartKey, Mesh)>,
    /// The objects that the world gives a shape to.
    pub objects: BTreeMap<doorstep_sim::ObjectId, Mesh>,
    /// The textures that no landblock baked before had needed.
    pub images: Vec<(u32, Image)>,
}

/// Bakes the landblocks of one world, on any thread.
pub struct Baker {
    pub source: Arc<dyn DrawnWorld>,
    /// How each texture met so far is drawn, or `None` if it cannot be read.
    textures: Mutex<BTreeMap<u32, Option<Pass>>>,
    /// The models of scenery that have been baked.
    models: Mutex<BTreeSet<u32>>,
}

impl Baker {
    pub fn new(source: Arc<dyn DrawnWorld>) -> Self {
        Self { source, textures: Mutex::default(), models: Mutex::default() }
    }

    pub fn bake(&self, landblock: Arc<Landblock>) -> Baked {
        let (appearance, sealed) = (self.source.appearance(&landblock), sealed_cells(&landblock));
        let rooms = Room::all(&landblock, &sealed);
        let (open, dungeon, leftover, objects, mut images) = Default::default();
        let (plantings, parts) = (plantings(&landblock, &appearance), self.new_parts(&appearance, &mut images));
        let mut baked = Baked {
            landblock: landblock.clone(),
            sealed,
            open,
            dungeon,
            leftover,
            plantings,
            parts,
            objects,
            images: Vec::new(),
        };
        add_terrain(&mut baked.open, &landblock, appearance.ground.as_deref(), &rooms);
        for piece in &appearance.pieces {
            let role = role_of(piece, &landblock, &rooms);
            self.add_piece(baked.mesh_for(piece.owner, piece.home), piece, role, &mut images);
        }
        let has_parts = |model| appearance.scenery_models.get(&model).is_some_and(|parts| !parts.is_empty());
        let planted = landblock.scenery().filter(|(_, scenery)| has_parts(scenery.object.model.id));
        let drawn: BTreeSet<_> =
            appearance.pieces.iter().map(|piece| piece.owner).chain(planted.map(|(owner, _)| owner)).collect();
        for solid in landblock.solids().iter().chain(landblock.leftover_solids()) {
            if !drawn.contains(&solid.owner) && !matches!(solid.owner, Owner::Object(_)) {
                add_round_shapes(baked.mesh_for(solid.owner, solid.home), solid);
            }
        }
        landblock.cells_with_bounds().for_each(|(cell, _)| add_sills(&mut baked.open, cell));
        Baked { images, ..baked }
    }

    /// The meshes of the scenery models that are met for the first time, each part about its own origin.
    fn new_parts(&self, appearance: &Appearance, images: &mut Vec<(u32, Image)>) -> Vec<(PartKey, Mesh)> {
        let is_new = |model: u32| self.models.lock().unwrap_or_else(PoisonError::into_inner).insert(model);
        let mut meshes = Vec::new();
        for (&model, parts) in appearance.scenery_models.iter().filter(|&(&model, _)| is_new(model)) {
            for (part, DrawnPart { scale, drawing, surfaces, .. }) in parts.iter().cloned().enumerate() {
                // Any land cell will do as its home, which decides only that daylight falls on it.
                let home = CellId(1);
                let piece =
                    Piece { owner: Owner::Terrain(home), home, frame: Frame::IDENTITY, scale, drawing, surfaces };
                let mut mesh = Mesh::default();
                self.add_piece(&mut mesh, &piece, Role::Natural, images);
                meshes.push((PartKey { model, part }, mesh));
            }
        }
        meshes
    }

    fn add_piece(&self, mesh: &mut Mesh, piece: &Piece, role: Role<'_>, images: &mut Vec<(u32, Image)>) {
        let (to_landblock, scale) = (placing(piece), vector(piece.scale));
        for face in &piece.drawing.faces {
            let local: Vec<_> = face.vertices.iter().map(|&vertex| vector(vertex)).collect();
            let points: Vec<_> = local.iter().map(|&point| to_landblock(point)).collect();
            let (normal, surface) = (normal_of(&points), piece.surfaces.get(usize::from(face.surface)).copied());
            let grain = |colour| match role {
                Role::Shell(_) => Pattern::suiting(colour, normal, true),
                Role::Built => Pattern::suiting(colour, normal, false),
                Role::Natural => Pattern::Plaster,
                Role::Figure => Pattern::Blank,
            };
            let finish = self.finish(surface, grain, images).indoors(piece.home.is_indoor());
            if normal == Vec3::ZERO || finish.colour[3] == 0 {
                continue;
            }
            let (axes, own_uvs) = match finish.material {
                Material::Pattern(pattern) => (pattern.axes(&local), &[][..]),
                Material::Texture(_) => (Pattern::Blank.axes(&local), &face.uvs[..]),
            };
            let corners = points.iter().zip(&local).enumerate().map(|(index, (&position, &local))| {
                let uv = own_uvs.get(index).copied().unwrap_or_else(|| axes.map(|axis| axis.dot(local * scale)));
                Corner { position, uv: Vec2::from(uv) }
            });
            for part in carve(corners.collect(), normal, if let Role::Shell(rooms) = role { rooms } else { &[] }) {
                let vertices: Vec<_> = part.into_iter().map(|corner| finish.vertex(corner, normal)).collect();
                mesh.fan(&finish, &vertices);
            }
        }
    }

    fn finish(
        &self,
        surface: Option<Surface>,
        grain: impl Fn(Colour) -> Pattern,
        images: &mut Vec<(u32, Image)>,
    ) -> Finish {
        let plain = |colour| (Pass::Opaque, Material::Pattern(grain(colour)), colour);
        let (pass, material, colour) = match surface {
            Some(Surface::Plain(colour)) => plain(colour),
            Some(Surface::Image { id, opacity }) => match self.pass_of(id, images) {
                Some(pass) => (pass, Material::Texture(id), [255, 255, 255, opacity]),
                None => plain(STAND_IN),
            },
            Some(Surface::Additive { id, opacity }) if self.pass_of(id, images).is_some() => {
                (Pass::Additive, Material::Texture(id), [255, 255, 255, opacity])
            }
            Some(Surface::Additive { .. } | Surface::Hidden) => plain([0; 4]),
            None => plain(STAND_IN),
        };
        Finish {
            pass: if colour[3] < 255 { pass.max(Pass::Translucent) } else { pass },
            material,
            colour,
            traits: [0; 4],
        }
    }

    fn pass_of(&self, texture: u32, images: &mut Vec<(u32, Image)>) -> Option<Pass> {
        *self.textures.lock().unwrap_or_else(PoisonError::into_inner).entry(texture).or_insert_with(|| {
            let image = Image::new(self.source.texture(texture).ok()?)?;
            let pass = image.pass();
            images.push((texture, image));
            Some(pass)
        })
    }
}

impl Baked {
    fn mesh_for(&mut self, owner: Owner, home: CellId) -> &mut Mesh {
        match owner {
            Owner::Object(id) => self.objects.entry(id).or_default(),
            _ if self.landblock.is_leftover(home) => &mut self.leftover,
            _ if self.sealed.contains(&home) => &mut self.dungeon,
            _ => &mut self.open,
        }
    }
}

/// What a piece is, which decides the grain of its plain faces.
#[derive(Clone, Copy)]
enum Role<'a> {
    /// The outside of a building, from which these rooms are cut.
    Shell(&'a [Room]),
    /// A room, furniture or a door.
    Built,
    /// A tree or a rock.
    Natural,
    /// A character or an item.
    Figure,
}

fn role_of<'a>(piece: &Piece, landblock: &Landblock, rooms: &'a [Room]) -> Role<'a> {
    let stands_around_a_room = || {
        let (place, points) = (placing(piece), piece.drawing.faces.iter().flat_map(|face| &face.vertices));
        let bounds = bounds_of(points.map(|&point| place(vector(point))));
        rooms.iter().any(|room| room.is_within(bounds))
    };
    match piece.owner {
        Owner::Building(..) => Role::Shell(rooms),
        owner if landblock.scenery_object(owner).is_some() => Role::Natural,
        // Cell dumps have no buildings: their shells are plain objects that stand around the rooms.
        Owner::Static(..) if !piece.home.is_indoor() && !rooms.is_empty() && stands_around_a_room() => {
            Role::Shell(rooms)
        }
        Owner::Object(id) => match landblock.first_object(id).map(|first| first.object.behaviour) {
            Some(Behaviour::Door { .. }) => Role::Built,
            _ => Role::Figure,
        },
        _ => Role::Built,
    }
}

/// Takes a point of a piece's mesh to where it is drawn in the landblock.
fn placing(piece: &Piece) -> impl Fn(Vec3) -> Vec3 {
    let (place, scale, lift) = (transform(&piece.frame), vector(piece.scale), lift(piece.home));
    move |local| place.transform_point3(local * scale) + lift
}

/// Shows a solid's cylinders or spheres, so that nothing blocks unseen.
fn add_round_shapes(mesh: &mut Mesh, solid: &Solid) {
    if solid.trees().is_empty() {
        add_surfaces(mesh, solid, lift(solid.home), solid.home.is_indoor());
    }
}

/// All the surfaces of a solid that has no looks of its own.
pub fn mesh_of_solid(solid: &Solid) -> Mesh {
    let mut mesh = Mesh::default();
    add_surfaces(&mut mesh, solid, Vec3::ZERO, false);
    mesh
}

fn add_surfaces(mesh: &mut Mesh, solid: &Solid, raised: Vec3, indoors: bool) {
    let (wood, stone) =
        (Finish::plain([140, 100, 64]).indoors(indoors), Finish::plain([146, 142, 134]).indoors(indoors));
    for surface in solid.surfaces() {
        match surface.form {
            Form::Polygon { corners, .. } => {
                mesh.polygon(&wood, &Vec::from_iter(corners.into_iter().map(|corner| vector(corner) + raised)))
            }
            Form::Cylinder(cylinder) => {
                mesh.cylinder(&wood, vector(cylinder.base) + raised, scalar(cylinder.radius), scalar(cylinder.height))
            }
            Form::Sphere(sphere) => {
                mesh.ball(&stone, vector(sphere.centre) + raised, Vec3::splat(scalar(sphere.radius)))
            }
        }
    }
}

/// Closes the slit that a raised floor leaves under each way out.
fn add_sills(mesh: &mut Mesh, cell: &EnvCell) {
    let place = transform(&cell.frame);
    for portal in cell.portals.iter().filter(|portal| portal.to.is_none()) {
        let outward =
            place.transform_vector3(vector(portal.plane.normal)) * if portal.faces_inward { -1.0 } else { 1.0 };
        // Just behind the shell, which would otherwise flicker against it under a window.
        let shift = lift(cell.id) - outward * 0.003;
        let points: Vec<_> =
            portal.outline.iter().map(|&point| place.transform_point3(vector(point)) + shift).collect();
        let [lowest, _] = bounds_of(points.iter().copied());
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            if outward.z.abs() < 0.1 && from.z.max(to.z) < lowest.z + 0.01 {
                let (left, right) = if (to - from).cross(Vec3::Z).dot(outward) > 0.0 { (from, to) } else { (to, from) };
                let down = Vec3::Z * -0.1;
                mesh.polygon(&Finish::plain([120, 108, 92]), &[left + down, right + down, right, left]);
            }
        }
    }
}

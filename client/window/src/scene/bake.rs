//! Turns a landblock into a few meshes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use doorstep_formats::{Colour, DrawnWorld, Piece, Surface};
use doorstep_physics::world::{EntityKind, EnvCell, Shapes, Solid};
use doorstep_sim::{CellId, Landblock, Owner};
use glam::{Vec2, Vec3};

use super::carve::{Room, carve, sealed_cells};
use super::mesh::{Corner, Finish, Material, Mesh, Pass, bounds_of, normal_of};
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
    /// The entities that the world gives a shape to, by their place in the landblock's list.
    pub entities: BTreeMap<usize, Mesh>,
    /// The textures that no landblock baked before had needed.
    pub images: Vec<(u32, Image)>,
}

/// Bakes the landblocks of one world, on any thread.
pub struct Baker {
    pub source: Arc<dyn DrawnWorld>,
    /// How each texture met so far is drawn, or `None` if it cannot be read.
    textures: Mutex<BTreeMap<u32, Option<Pass>>>,
}

impl Baker {
    pub fn new(source: Arc<dyn DrawnWorld>) -> Self {
        Self { source, textures: Mutex::default() }
    }

    pub fn bake(&self, landblock: Arc<Landblock>) -> Baked {
        let (appearance, sealed) = (self.source.appearance(&landblock), sealed_cells(&landblock));
        let rooms = Room::all(&landblock, &sealed);
        let (open, dungeon, entities, images) = Default::default();
        let mut baked = Baked { landblock: landblock.clone(), sealed, open, dungeon, entities, images };
        add_terrain(&mut baked.open, &landblock, appearance.ground.as_deref(), &rooms);
        for piece in &appearance.pieces {
            self.add_piece(&mut baked, piece, &rooms);
        }
        let drawn: BTreeSet<_> = appearance.pieces.iter().map(|piece| piece.owner).collect();
        for solid in landblock.solids().iter().filter(|solid| !drawn.contains(&solid.owner)) {
            if !matches!(solid.owner, Owner::Entity(_)) {
                add_round_shapes(baked.mesh_for(solid.owner, solid.home), solid);
            }
        }
        landblock.contents().cells.iter().for_each(|cell| add_sills(&mut baked.open, cell));
        baked
    }

    fn add_piece(&self, baked: &mut Baked, piece: &Piece, rooms: &[Room]) {
        let (place, scale) = (transform(&piece.frame), vector(piece.scale));
        let to_landblock = |local: Vec3| place.transform_point3(local * scale) + lift(piece.home);
        let is_shell = match piece.owner {
            Owner::Building(..) => true,
            // Cell dumps have no buildings: their shells are plain objects that stand around the rooms.
            Owner::Object(..) if !piece.home.is_indoor() && !rooms.is_empty() => {
                let points = piece.drawing.faces.iter().flat_map(|face| &face.vertices);
                let bounds = bounds_of(points.map(|&point| to_landblock(vector(point))));
                rooms.iter().any(|room| room.is_within(bounds))
            }
            _ => false,
        };
        let is_built = match piece.owner {
            Owner::Entity(id) => baked
                .landblock
                .contents()
                .entities
                .get(id.index())
                .is_some_and(|entity| matches!(entity.kind, EntityKind::Door { .. })),
            _ => true,
        };
        for face in &piece.drawing.faces {
            let local: Vec<_> = face.vertices.iter().map(|&vertex| vector(vertex)).collect();
            let points: Vec<_> = local.iter().map(|&point| to_landblock(point)).collect();
            let (normal, surface) = (normal_of(&points), piece.surfaces.get(usize::from(face.surface)).copied());
            let grain = |colour| if is_built { Pattern::suiting(colour, normal, is_shell) } else { Pattern::Blank };
            let finish = self.finish(surface, grain, &mut baked.images).indoors(piece.home.is_indoor());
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
            for part in carve(corners.collect(), normal, if is_shell { rooms } else { &[] }) {
                let vertices: Vec<_> = part.into_iter().map(|corner| finish.vertex(corner, normal)).collect();
                baked.mesh_for(piece.owner, piece.home).fan(&finish, &vertices);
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
            None => plain(STAND_IN),
        };
        Finish { pass: if colour[3] < 255 { Pass::Translucent } else { pass }, material, colour, traits: [0; 4] }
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
            Owner::Entity(id) => self.entities.entry(id.index()).or_default(),
            _ if self.sealed.contains(&home) => &mut self.dungeon,
            _ => &mut self.open,
        }
    }
}

/// Shows a solid's cylinders or spheres, so that nothing blocks unseen.
fn add_round_shapes(mesh: &mut Mesh, solid: &Solid) {
    let (raised, finish) = (lift(solid.home), |colour| Finish::plain(colour).indoors(solid.home.is_indoor()));
    match &solid.shapes {
        Shapes::Trees(_) => {}
        Shapes::Cylinders(cylinders) => cylinders.iter().for_each(|cylinder| {
            let base = vector(cylinder.base) + raised;
            mesh.cylinder(&finish([140, 100, 64]), base, scalar(cylinder.radius), scalar(cylinder.height));
        }),
        Shapes::Spheres(spheres) => spheres.iter().for_each(|sphere| {
            mesh.ball(&finish([146, 142, 134]), vector(sphere.centre) + raised, Vec3::splat(scalar(sphere.radius)));
        }),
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

//! What moves: players, characters, items and doors. Their animation is for the eye alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::world::View;
use doorstep_sim::{
    Behaviour, Body, BodySpec, Flags, LandblockId, MotionTable, Object, ObjectId, Position, Shape, TICKS_PER_SECOND,
    WorldSource,
};
use glam::{Affine3A, Vec3};

use super::camera::Camera;
use super::gpu::{Draw, MeshKey, Store};
use super::legs;
use super::moment::{Moment, Pose};
use super::scene::{Hinge, Stance, lift, mesh_of_solid};
use super::scenery::Block;
use super::space::{corner, radians, scalar, transform, vector};

const PLAYER_TINTS: [[u8; 3]; 6] =
    [[52, 104, 190], [200, 66, 54], [230, 176, 48], [60, 158, 130], [150, 84, 180], [228, 226, 216]];
const CHARACTER_TINTS: [[u8; 3]; 4] = [[164, 62, 52], [88, 128, 70], [196, 150, 70], [118, 82, 140]];
const ITEM_TINT: [u8; 3] = [250, 196, 70];
const MISSILE_TINT: [u8; 3] = [255, 120, 40];
/// Half the length of a missile as it is drawn, and the least half of its width, in metres.
const MISSILE_SIZE: (f32, f32) = (0.45, 0.06);
/// The height of the person that [`Stance`] poses, in metres.
const FIGURE_HEIGHT: f32 = 1.83;
/// How long a door takes to swing, in seconds. It is solid or not from the first tick.
const SWING_SECONDS: f32 = 0.35;
/// A figure whose head is nearer to the camera than this, in metres, would fill the picture.
pub const TOO_NEAR: f32 = 0.9;

/// How far along each animation is.
#[derive(Default)]
pub struct Cast {
    /// Each player's limbs, and how far its light has changed to that of a room.
    players: Vec<(Stance, f32)>,
    /// The limbs of each creature that is moving or coming to a stand.
    creatures: BTreeMap<ObjectId, Stance>,
    /// The MotionTables that players move by, or nothing for one that cannot be read.
    tables: BTreeMap<u32, Option<Arc<MotionTable>>>,
    /// How far open each door is.
    doors: BTreeMap<ObjectId, f32>,
    /// The shapes that have been given a mesh, each with its hinge as a door, or nothing for one that has no surface.
    shapes: BTreeMap<Shape, Option<Hinge>>,
    /// How long the last frame took, in seconds. It is infinite for a still picture, in which all has settled.
    pub elapsed: f32,
}

impl Cast {
    pub fn add_players(
        &mut self,
        draws: &mut Vec<Draw>,
        world: &dyn WorldSource,
        moment: &Moment<'_>,
        camera: &Camera,
    ) {
        self.players.resize(moment.current.players.len(), Default::default());
        let ease = legs::ease(12.0, self.elapsed);
        for (number, (player, (stance, indoors))) in moment.current.players.iter().zip(&mut self.players).enumerate() {
            if !player.present {
                continue;
            }
            let Some(pose) = moment.pose(number) else { continue };
            if let Some(animation) = &player.legs.animation
                && let Some(table) =
                    self.tables.entry(animation.table).or_insert_with(|| world.motion_table(animation.table).ok())
            {
                legs::follow_animation(stance, animation, table, self.elapsed);
            } else {
                legs::follow_speed(stance, pose.stride.truncate().length() * TICKS_PER_SECOND as f32, self.elapsed);
            }
            stance.flight += (f32::from(!player.body.is_grounded()) - stance.flight) * ease;
            *indoors += (f32::from(pose.cell.is_indoor()) - *indoors) * ease;

            let (feet, size) = (pose.feet_from(camera.anchor()) + lift(pose.cell), height_of(player) / FIGURE_HEIGHT);
            let place = Affine3A::from_translation(feet) * Affine3A::from_rotation_z(-pose.heading);
            let seen = camera.eye.distance(feet + Vec3::Z * 1.5) > TOO_NEAR;
            let look = Draw { tint: player_tint(number), indoors: *indoors, seen, ..Draw::new(MeshKey::Gem, place) };
            add_figure(draws, look, size, *stance);
        }
    }

    /// Adds the objects that stand in `block`: those in its dungeon, or those that are not.
    pub fn add_objects(
        &mut self,
        draws: &mut Vec<Draw>,
        store: &mut Store,
        view: &View<'_>,
        block: &Block,
        now: &Surroundings<'_>,
    ) {
        let shift = Affine3A::from_translation(corner(now.anchor, block.landblock.id()));
        let objects = &now.moment.current.objects;
        for object in view.objects_in(objects, block.landblock.id()) {
            let id = object.id;
            if block.sealed.contains(&object.cell()) != now.in_dungeon || objects.holder(id).is_some() {
                continue;
            }
            let (indoors, glow) =
                (f32::from(object.cell().is_indoor()), if now.hovered == Some(id) { 0.3 } else { 0.0 });
            let pose = now.moment.pose_of(object);
            let shift = shift * to_pose(object, &pose);
            let look = Draw { indoors, glow, ..Draw::new(MeshKey::Gem, shift) };
            let Some((mesh, place, hinge)) = self.mesh_of(store, view, block, object) else {
                add_stand_in(draws, look, view, object, self.stance_of(id, &pose), now.seconds);
                continue;
            };
            let swing = hinge.map_or(Affine3A::IDENTITY, |hinge| {
                let goal = f32::from(objects.is_open(id, object.behaviour));
                let (openness, step) = (self.doors.entry(id).or_insert(goal), self.elapsed / SWING_SECONDS);
                *openness += (goal - *openness).clamp(-step, step);
                hinge.swing(*openness)
            });
            draws.push(Draw { mesh, place: shift * place * swing, ..look });
        }
    }

    fn stance_of(&mut self, id: ObjectId, pose: &Pose) -> Stance {
        let mut stance = self.creatures.remove(&id).unwrap_or_default();
        legs::follow_speed(&mut stance, pose.stride.truncate().length() * TICKS_PER_SECOND as f32, self.elapsed);
        if stance.swing > 0.001 {
            self.creatures.insert(id, stance);
        }
        stance
    }

    /// The mesh of `object`, what takes that mesh to the object's place, and a door's hinge in the mesh's own space.
    /// A creature, a missile or an item that its world gives no looks has none.
    fn mesh_of(
        &mut self,
        store: &mut Store,
        view: &View<'_>,
        block: &Block,
        object: &Object,
    ) -> Option<(MeshKey, Affine3A, Option<Hinge>)> {
        let place = Affine3A::from_translation(lift(object.cell()))
            * transform(&object.frame())
            * Affine3A::from_scale(Vec3::splat(scalar(object.spec.scale)));
        if let Shape::Like(id) = object.shape
            && let (Some(&hinge), Some(first)) = (block.shaped.get(&id), block.landblock.first_object(id))
        {
            let baked_at = Affine3A::from_translation(lift(first.object.cell())) * transform(&first.object.frame());
            return Some((MeshKey::Object(block.landblock.id(), id), place * baked_at.inverse(), hinge));
        }
        let is_stand_in = object.flags().intersects(Flags::CREATURE | Flags::MISSILE) || object.shape == Shape::Spheres;
        if is_stand_in || object.behaviour == Behaviour::Item {
            return None;
        }
        let key = MeshKey::Shape(object.shape);
        // A model that is not loaded yet must not be remembered as having no surface.
        view.model(object.shape)?;
        let hinge = *self.shapes.entry(object.shape).or_insert_with(|| {
            let at_origin = Body::at(Position::new(object.cell(), doorstep_sim::Vec3::ZERO));
            let solid = view.solid_of(&Object::new(object.id, object.shape, BodySpec::default(), at_origin))?;
            let mesh = mesh_of_solid(&solid);
            store.add_mesh(key, &mesh);
            Some(Hinge::at_left_edge(mesh.points()))
        });
        hinge.map(|hinge| (key, place, matches!(object.behaviour, Behaviour::Door { .. }).then_some(hinge)))
    }
}

/// What decides how objects are drawn in a frame.
pub struct Surroundings<'a> {
    pub anchor: LandblockId,
    pub moment: Moment<'a>,
    pub in_dungeon: bool,
    pub hovered: Option<ObjectId>,
    pub seconds: f32,
}

/// The colour of a player's clothes and trail.
pub fn player_tint(number: usize) -> [u8; 3] {
    PLAYER_TINTS[number % PLAYER_TINTS.len()]
}

/// From a player's feet to the top of its spheres, in metres.
pub fn height_of(player: &Object) -> f32 {
    let mover = player.spec.scaled_mover();
    let top = mover.head.unwrap_or(mover.foot);
    scalar(top.centre.z + top.radius).max(0.1)
}

/// What takes an object from where the tick left it to `pose`.
fn to_pose(object: &Object, pose: &Pose) -> Affine3A {
    Affine3A::from_translation(pose.feet)
        * Affine3A::from_rotation_z(radians(object.body.position.heading) - pose.heading)
        * Affine3A::from_translation(-vector(object.origin()))
}

/// Draws a creature as a figure, a missile as a dart, and any other object that has no mesh as a gem.
fn add_stand_in(draws: &mut Vec<Draw>, look: Draw, view: &View<'_>, object: &Object, stance: Stance, seconds: f32) {
    let raised = look.place * Affine3A::from_translation(lift(object.cell()));
    if object.flags().contains(Flags::CREATURE) {
        let height =
            view.solid_of(object).map_or(FIGURE_HEIGHT, |solid| scalar(solid.bounds.max.z - object.origin().z));
        let (place, tint) =
            (raised * transform(&object.frame()), CHARACTER_TINTS[object.id.index() % CHARACTER_TINTS.len()]);
        add_figure(draws, Draw { place, tint, ..look }, height / FIGURE_HEIGHT, stance);
    } else if object.flags().contains(Flags::MISSILE) {
        let width = scalar(object.mover().foot.radius).max(MISSILE_SIZE.1);
        let dart = transform(&object.frame()) * Affine3A::from_scale(Vec3::new(width, MISSILE_SIZE.0, width));
        draws.push(Draw { place: raised * dart, tint: MISSILE_TINT, glow: 0.6, ..look });
    } else {
        let size = Vec3::splat(scalar(object.pick_sphere.unwrap_or(object.mover().foot).radius) * 0.7);
        let spin = Affine3A::from_scale_rotation_translation(
            size,
            glam::Quat::from_rotation_z(seconds),
            vector(object.centre()),
        );
        draws.push(Draw { place: raised * spin, tint: ITEM_TINT, glow: look.glow + 0.25, ..look });
    }
}

fn add_figure(draws: &mut Vec<Draw>, look: Draw, size: f32, stance: Stance) {
    let whole = look.place * Affine3A::from_scale(Vec3::splat(size));
    draws.extend(stance.limbs().map(|(limb, place)| Draw { mesh: MeshKey::Limb(limb), place: whole * place, ..look }));
}

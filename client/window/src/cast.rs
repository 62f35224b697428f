//! What moves: players, characters, items and doors. Their animation is for the eye alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_sim::{
    Entities, Entity, EntityId, EntityKind, LandblockId, MotionTable, Player, TICKS_PER_SECOND, WorldSource,
};
use glam::{Affine3A, Vec3};

use super::camera::Camera;
use super::gpu::{Draw, MeshKey};
use super::legs;
use super::moment::Moment;
use super::scene::{Stance, lift};
use super::scenery::Block;
use super::space::{corner, scalar, transform, vector};

const PLAYER_TINTS: [[u8; 3]; 6] =
    [[52, 104, 190], [200, 66, 54], [230, 176, 48], [60, 158, 130], [150, 84, 180], [228, 226, 216]];
const CHARACTER_TINTS: [[u8; 3]; 4] = [[164, 62, 52], [88, 128, 70], [196, 150, 70], [118, 82, 140]];
const ITEM_TINT: [u8; 3] = [250, 196, 70];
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
    /// The MotionTables that players move by, or nothing for one that cannot be read.
    tables: BTreeMap<u32, Option<Arc<MotionTable>>>,
    /// How far open each door is.
    doors: BTreeMap<EntityId, f32>,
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
            if let Some(animation) = &player.gait.animation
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

    /// Adds the entities of `block` that are in its dungeon, or those that are not.
    pub fn add_entities(&mut self, draws: &mut Vec<Draw>, block: &Block, now: &Surroundings<'_>) {
        let shift = Affine3A::from_translation(corner(now.anchor, block.landblock.id()));
        for (id, entity) in block.landblock.entities() {
            if block.sealed.contains(&entity.cell) != now.in_dungeon || now.entities.holder(id).is_some() {
                continue;
            }
            let (indoors, glow) = (f32::from(entity.cell.is_indoor()), if now.hovered == Some(id) { 0.3 } else { 0.0 });
            let look = Draw { indoors, glow, ..Draw::new(MeshKey::Entity(id), shift) };
            match block.shaped.get(&id) {
                Some(Some(hinge)) => {
                    let goal = f32::from(now.entities.is_open(id, entity.kind));
                    let (openness, step) = (self.doors.entry(id).or_insert(goal), self.elapsed / SWING_SECONDS);
                    *openness += (goal - *openness).clamp(-step, step);
                    draws.push(Draw { place: shift * hinge.swing(*openness), ..look });
                }
                Some(None) => draws.push(look),
                None => add_stand_in(draws, look, id, entity, now.seconds),
            }
        }
    }
}

/// What decides how entities are drawn in a frame.
pub struct Surroundings<'a> {
    pub anchor: LandblockId,
    pub entities: &'a Entities,
    pub in_dungeon: bool,
    pub hovered: Option<EntityId>,
    pub seconds: f32,
}

/// The colour of a player's clothes and trail.
pub fn player_tint(number: usize) -> [u8; 3] {
    PLAYER_TINTS[number % PLAYER_TINTS.len()]
}

/// From a player's feet to the top of its spheres, in metres.
pub fn height_of(player: &Player) -> f32 {
    let mover = player.spec.scaled_mover();
    let top = mover.head.unwrap_or(mover.foot);
    scalar(top.centre.z + top.radius).max(0.1)
}

/// Draws an entity that its world gives no shape.
fn add_stand_in(draws: &mut Vec<Draw>, look: Draw, id: EntityId, entity: &Entity, seconds: f32) {
    let raised = look.place * Affine3A::from_translation(lift(entity.cell));
    if entity.kind == EntityKind::Character {
        let height =
            entity.object.model.cylinders.first().map_or(FIGURE_HEIGHT, |body| scalar(body.base.z + body.height));
        let (place, tint) =
            (raised * transform(&entity.object.frame), CHARACTER_TINTS[id.index() % CHARACTER_TINTS.len()]);
        add_figure(draws, Draw { place, tint, ..look }, height / FIGURE_HEIGHT, Stance::default());
    } else {
        let size = Vec3::splat(scalar(entity.selection.radius) * 0.7);
        let spin = Affine3A::from_scale_rotation_translation(
            size,
            glam::Quat::from_rotation_z(seconds),
            vector(entity.selection.centre),
        );
        draws.push(Draw { mesh: MeshKey::Gem, place: raised * spin, tint: ITEM_TINT, glow: look.glow + 0.25, ..look });
    }
}

fn add_figure(draws: &mut Vec<Draw>, look: Draw, size: f32, stance: Stance) {
    let whole = look.place * Affine3A::from_scale(Vec3::splat(size));
    draws.extend(stance.limbs().map(|(limb, place)| Draw { mesh: MeshKey::Limb(limb), place: whole * place, ..look }));
}

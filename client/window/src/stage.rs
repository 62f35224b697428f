//! Makes a picture of a moment. It has a copy of the world of its own, so that where the camera looks never decides
//! what the simulation loads, or what a recording depends on.

use std::sync::Arc;

use doorstep_io::output::printable;
use doorstep_physics::world::CellLookup;
use doorstep_sim::load::DrawnWorld;
use doorstep_sim::{Behaviour, ObjectId, Objects, Streamer};
use glam::{Affine3A, Vec2, Vec3};

use super::camera::{Camera, Rig};
use super::cast::{Cast, Surroundings, height_of, player_tint};
use super::gpu::{Draw, MeshKey, Picture, Store};
use super::moment::Moment;
use super::overlays::{Annotations, Ink, Pen, player_name};
use super::picking::{is_in_sight, object_under};
use super::scene::{Limb, gem, ring};
use super::scenery::{REACH, Scenery};
use super::space::{corner, fixed, scalar, vector};

const SELECTED: Pen = Pen([255, 208, 80, 255], 3.0, 0.2);
const HOVERED: Pen = Pen([255, 255, 255, 190], 2.0, 0.0);
/// Other players are named up to this far away, in metres.
const NAMED: f32 = 40.0;

/// A name over something's head.
#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// The pixel under the label's middle.
    pub at: Vec2,
    pub colour: [u8; 3],
}

/// What is asked of one frame.
#[derive(Clone, Copy)]
pub struct Cue<'a> {
    pub moment: Moment<'a>,
    pub annotations: &'a Annotations,
    /// The size of the picture, in pixels.
    pub size: Vec2,
    pub cursor: Option<Vec2>,
    /// Seconds since the last frame, or `None` for a still picture, which waits until all is loaded.
    pub elapsed: Option<f32>,
}

pub struct Stage {
    pub world: Streamer,
    pub rig: Rig,
    scenery: Scenery,
    cast: Cast,
    seconds: f32,
}

impl Stage {
    pub fn new(source: Arc<dyn DrawnWorld>, rig: Rig, store: &mut Store) -> Self {
        [Limb::Trunk, Limb::Arm, Limb::Leg]
            .into_iter()
            .for_each(|limb| store.add_mesh(MeshKey::Limb(limb), &limb.mesh()));
        store.add_mesh(MeshKey::Gem, &gem());
        Self {
            world: Streamer::new(source.clone()),
            rig,
            scenery: Scenery::new(source),
            cast: Cast::default(),
            seconds: 0.0,
        }
    }

    /// The object under a pixel of the last picture.
    pub fn object_under(&mut self, moment: &Moment<'_>, cursor: Vec2) -> Option<ObjectId> {
        let camera = self.rig.camera;
        self.world.ask(|view| object_under(view, &moment.current.objects, &camera, cursor)).ok().flatten()
    }

    /// What an object is called.
    pub fn name_of(&mut self, objects: &Objects, id: ObjectId) -> String {
        self.world
            .with(|world| Ok(world.object(objects, id)?.map(|object| printable(object.name()))))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    pub fn compose(&mut self, store: &mut Store, cue: Cue<'_>) -> (Picture, Vec<Label>) {
        let Cue { moment, annotations, .. } = cue;
        self.cast.elapsed = cue.elapsed.unwrap_or(f32::INFINITY);
        self.seconds = (self.seconds + cue.elapsed.unwrap_or(0.0)) % 86_400.0;
        let camera = self.rig.follow(&mut self.world, &moment, cue.size, self.cast.elapsed);
        let (anchor, hovered) = (camera.anchor(), cue.cursor.and_then(|cursor| self.object_under(&moment, cursor)));

        let in_dungeon = self.scenery.is_sealed(store, camera.cell);
        let below = anchor.cell(1).rehome(fixed(camera.eye)).map_or(anchor, |(cell, _)| cell.landblock());
        let (centre, reach) = if in_dungeon { (anchor, 0) } else { (below, REACH) };
        self.scenery.stream(store, centre, reach, cue.elapsed.is_none());
        self.scenery.trim(store, [anchor, centre]);
        self.world.trim([anchor].into_iter());

        let mut draws = Vec::new();
        self.cast.add_players(&mut draws, &**self.world.source(), &moment, &camera);
        let around = Surroundings { anchor, moment, in_dungeon, hovered, seconds: self.seconds };
        let mut blocks: Vec<_> = centre.around(reach).filter_map(|id| Some((id, self.scenery.block(id)?))).collect();
        blocks.sort_by_key(|&(id, _)| corner(centre, id).length() as u32);
        let mut planted = Vec::new();
        for (id, block) in blocks {
            let place = Affine3A::from_translation(corner(anchor, id));
            if in_dungeon {
                draws.push(Draw::new(MeshKey::Dungeon(id), place));
            } else {
                draws.push(Draw::new(MeshKey::Open(id), place));
                planted.extend(block.plantings.iter().map(|&(part, at)| Draw::new(MeshKey::Part(part), place * at)));
            }
            if block.landblock.is_leftover(camera.cell) {
                draws.push(Draw::new(MeshKey::Leftover(id), place));
            }
            // A fault of the world is the simulation's to report.
            let first = draws.len();
            let _ = self.world.ask(|view| {
                draws.truncate(first);
                self.cast.add_objects(&mut draws, store, view, block, &around);
            });
        }
        // Copies of a mesh that follow each other are drawn in one call.
        planted.sort_by_key(|draw| draw.mesh);
        draws.append(&mut planted);

        let mut ink = Ink { anchor, vertices: Vec::new() };
        // Asking for the player's landblock loads its neighbours too. A fault there is the simulation's to report.
        let _ = self.world.ask(|view| anchor.around(1).filter_map(|id| view.landblock(id)).count());
        ink.add_overlays(self.world.world(), &moment, annotations, in_dungeon);
        let selected = moment.player().and_then(|player| player.selection);
        let marked = [(selected, SELECTED), (hovered.filter(|_| hovered != selected), HOVERED)];
        let mut labels: Vec<_> =
            marked.into_iter().filter_map(|(id, pen)| self.mark(&mut ink, &moment, id?, pen)).collect();
        labels.extend(name_players(&moment, &camera, &annotations.names));

        let lantern =
            moment.pose(moment.followed).map_or(camera.eye, |pose| (pose.feet + Vec3::Z * 1.9).lerp(camera.eye, 0.25));
        (Picture { camera, draws, ink: ink.vertices, daylight: !in_dungeon, lantern, seconds: self.seconds }, labels)
    }

    /// Draws a ring under an object, and gives its name if that is in sight.
    fn mark(&mut self, ink: &mut Ink, moment: &Moment<'_>, id: ObjectId, pen: Pen) -> Option<Label> {
        let (camera, objects) = (self.rig.camera, &moment.current.objects);
        let object = self.world.world().object(objects, id).ok()??;
        let sphere = objects.pick_sphere(object)?;
        let (centre, radius) = (ink.place(object.cell(), sphere.centre), scalar(sphere.radius));
        let foot = centre.with_z(vector(object.origin()).z + 0.05);
        let width = if object.behaviour == Behaviour::Item { radius } else { radius * 0.7 };
        ink.patch(pen, &ring(foot, Vec3::X * width, Vec3::Y * width)[1..]);

        let (at, _) = camera.project(centre + Vec3::Z * (radius + 0.05))?;
        let in_sight = self.world.ask(|view| is_in_sight(view, objects, &camera, id, centre)).unwrap_or(false);
        let Pen([red, green, blue, _], ..) = pen;
        Some(Label {
            text: self.name_of(objects, id),
            at,
            colour: if in_sight { [red, green, blue] } else { [190; 3] },
        })
    }
}

fn name_players<'a>(
    moment: &'a Moment<'_>,
    camera: &'a Camera,
    names: &'a [String],
) -> impl Iterator<Item = Label> + 'a {
    let others = moment
        .current
        .players
        .iter()
        .enumerate()
        .filter(|&(number, player)| player.present && number != moment.followed);
    others.filter_map(|(number, player)| {
        let head = moment.pose(number)?.feet_from(camera.anchor()) + Vec3::Z * (height_of(player) + 0.1);
        let (at, _) = camera.project(head).filter(|&(_, depth)| depth < NAMED)?;
        Some(Label { text: player_name(names, number), at, colour: player_tint(number).map(|part| part / 2 + 128) })
    })
}

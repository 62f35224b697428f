//! The camera, and picking on the screen.

use doorstep_formats::VILLAGE_TOUR;
use doorstep_script::{Runner, Script};
use doorstep_sim::replay::{Driver, Flow, Tick};
use doorstep_sim::{InputEvent, InputFrame, Object, ObjectId, Streamer};
use glam::{Vec2, Vec3};

use super::{BEFORE_THE_INN, spawn, village};
use crate::Moment;
use crate::camera::{Camera, Rig, Viewpoint};
use crate::cast::TOO_NEAR;
use crate::picking::object_under;
use crate::space::{scalar, vector};

struct Onlooker {
    driver: Driver,
    world: Streamer,
    camera: Camera,
}

impl Onlooker {
    fn new(at: &str, viewpoint: Viewpoint, size: Vec2) -> Self {
        let village = village();
        let (driver, mut world) = (spawn(&village, at), Streamer::new(village.source));
        let camera = Rig::new(viewpoint).follow(&mut world, &Moment::still(driver.state(), 0), size, 0.0);
        Self { driver, world, camera }
    }

    fn find(&self, name: &str) -> (ObjectId, Object) {
        let landblock = self.world.source().landblock(self.camera.anchor()).unwrap();
        landblock.objects().find(|object| object.name() == name).map(|object| (object.id, object.clone())).unwrap()
    }

    /// What a click selects, this many pixels from the middle of the object `name`.
    fn click(&mut self, name: &str, offset: Vec2) -> Option<String> {
        let (pixel, _) = self.camera.project(vector(self.find(name).1.centre())).unwrap();
        let picked = |view: &doorstep_physics::world::View<'_>| {
            let id = object_under(view, &self.driver.state().objects, &self.camera, pixel + offset)?;
            Some(view.first_object(id)?.name().to_owned())
        };
        self.world.ask(picked).unwrap()
    }
}

#[test]
fn a_click_selects_through_the_open_door_but_not_through_a_wall_or_the_closed_door() {
    for (viewpoint, size) in
        [(Viewpoint::First, Vec2::new(320.0, 200.0)), (Viewpoint::Third, Vec2::new(2560.0, 1440.0))]
    {
        assert_eq!(Onlooker::new("0xA9B40026 [107 122 94]", viewpoint, size).click("Innkeeper", Vec2::ZERO), None);

        let mut guest = Onlooker::new(BEFORE_THE_INN, viewpoint, size);
        assert_eq!(guest.click("Innkeeper", Vec2::ZERO).as_deref(), Some("Innkeeper"));
        let events = vec![InputEvent::Select(Some(guest.find("Inn door").0)), InputEvent::Use];
        guest.driver.step(&[InputFrame { events, ..InputFrame::IDLE }], &mut []).unwrap();
        assert_eq!(guest.click("Innkeeper", Vec2::ZERO).as_deref(), Some("Inn door"));
    }
}

#[test]
fn a_click_may_miss_by_eight_pixels_and_reaches_fifty_metres() {
    let mut near = Onlooker::new("0xA9B40025 [103 106 94]", Viewpoint::First, Vec2::new(1280.0, 720.0));
    let sphere = near.find("Farmer").1.placed_pick_sphere().unwrap();
    let half =
        scalar(sphere.radius) * near.camera.focal_length() / near.camera.project(vector(sphere.centre)).unwrap().1;
    assert_eq!(near.click("Farmer", Vec2::splat(-half - 7.5)).as_deref(), Some("Farmer"));
    assert_eq!(near.click("Farmer", Vec2::new(-half - 8.5, 0.0)), None);

    let from = |at| Onlooker::new(at, Viewpoint::First, Vec2::splat(500.0)).click("Farmer", Vec2::ZERO);
    assert_eq!([from("0xA9B40023 [103 68 94]"), from("0xA9B40023 [103 64 94]")], [Some("Farmer".into()), None]);
}

#[test]
fn a_wall_pushes_the_camera_in() {
    let gap = |at| {
        let onlooker = Onlooker::new(at, Viewpoint::Third, Vec2::ONE);
        (vector(onlooker.driver.state().players[0].body.position.origin) - onlooker.camera.eye).dot(Vec3::Y)
    };
    assert!(gap("0xA9B40025 [101 110 94]") > 3.9);
    // With its back 1.4 m from the common room's south wall, less the camera's radius.
    let indoors = gap("0xA9B4010A [107 127 94.02]");
    assert!((0.8..1.11).contains(&indoors), "{indoors}");
}

#[test]
fn on_stairs_the_camera_keeps_the_player_in_view() {
    let (village, size) = (village(), Vec2::new(800.0, 500.0));
    let script = Script::parse("tour", VILLAGE_TOUR).unwrap();
    let mut driver = script.start(village.source.clone()).unwrap();
    let (mut rig, mut world) = (Rig::new(Viewpoint::Third), Streamer::new(village.source));
    let (mut on_stairs, mut unseen) = (0, Vec::new());
    let mut look = |tick: &mut Tick<'_>| {
        let moment = Moment { previous: tick.before, ..Moment::still(tick.state(), 0) };
        let (camera, pose) = (rig.follow(&mut world, &moment, size, 1.0 / 30.0), moment.pose(0).unwrap());
        if pose.cell.is_indoor() && pose.stride.z.abs() > 0.001 {
            on_stairs += 1;
            let in_picture = |height| {
                let pixel = camera.project(pose.feet + Vec3::Z * height).map(|(pixel, _)| pixel);
                pixel.is_some_and(|pixel| pixel.cmpge(Vec2::ZERO).all() && pixel.cmple(size).all())
            };
            let is_drawn = camera.eye.distance(pose.feet + Vec3::Z * 1.5) > TOO_NEAR;
            if !(is_drawn && in_picture(1.1) && in_picture(1.8)) {
                unseen.push((tick.state().tick, camera.eye - pose.feet, camera.pitch));
            }
        }
        Ok(Flow::Continue)
    };
    driver.run(&mut Runner::new(&script), &mut [&mut look]).unwrap();
    assert!(on_stairs > 50 && unseen.is_empty(), "of {on_stairs} ticks on stairs, unseen at {unseen:?}");
}

//! What is baked, and what is drawn of it.

use std::sync::Arc;

use clap::{Args, FromArgMatches};
use doorstep_io::worlds::{self, OpenWorld};
use doorstep_physics::math;
use doorstep_physics::world::{Contents, Terrain};
use doorstep_sim::load::DrawnWorld;
use doorstep_sim::looks::{Appearance, Drawing, Face, Piece, Surface, Texture};
use doorstep_sim::{Frame, Fx, InputFrame, Landblock, LandblockId, LoadError, Owner, WorldSource};
use glam::Vec3;

use super::{spawn, village};
use crate::overlays::Annotations;
use crate::scene::{Baked, Baker, Material, Pass};
use crate::space::{fixed, scalar, vector};
use crate::{Framing, Moment, Quality, Size, still};

const HOME: LandblockId = LandblockId(0xA9B4);

fn town() -> OpenWorld {
    worlds::open(Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/town")), None).unwrap()
}

fn bake(source: &Arc<dyn DrawnWorld>, id: LandblockId) -> Baked {
    Baker::new(source.clone()).bake(source.landblock(id).unwrap())
}

/// The heights at which an upright line crosses level triangles that pass `filter`.
fn levels(baked: &Baked, x: f32, y: f32, filter: impl Fn(Pass) -> bool) -> Vec<f32> {
    let batches = baked.open.batches.iter().filter(|((pass, _), _)| filter(*pass));
    let crossed = batches.flat_map(|(_, vertices)| vertices.chunks(3)).filter(|triangle| {
        let [a, b, c] = [0, 1, 2].map(|at| (Vec3::from(triangle[at].position) - Vec3::new(x, y, 0.0)).truncate());
        triangle[0].normal[2].abs() > 0.999
            && [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)].iter().all(|side| side * triangle[0].normal[2] > 0.0)
    });
    crossed.map(|triangle| triangle[0].position[2]).collect()
}

#[test]
fn floors_are_drawn_two_centimetres_high_and_the_simulation_never_sees_it() {
    let world = town();
    let baked = bake(&world.source, HOME);
    let mut driver = spawn(&world, "0xA9B40101 [57.4 182.8 94.1]");
    driver.step(&[InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }], &mut []).unwrap();
    let body = driver.state().players[0].body;
    let floor = -scalar(body.contact.unwrap().plane.d);
    assert!((floor - 94.02).abs() < 1e-4 && (scalar(body.position.origin.z) - 94.025).abs() < 1e-4);
    let drawn = levels(&baked, 57.4, 182.8, |pass| pass != Pass::Ground);
    assert!(
        drawn.iter().any(|z| (z - 94.04).abs() < 1e-4) && !drawn.iter().any(|z| (z - floor).abs() < 0.01),
        "{drawn:?}"
    );
}

#[test]
fn no_ground_or_shell_crosses_a_room() {
    for world in [village(), town()] {
        let (baked, mut below_ground) = (bake(&world.source, HOME), 0);
        for (cell, bounds) in baked.landblock.cells_with_bounds() {
            let [x, y, _] = bounds.centre().to_f64().map(|part| part as f32 + 0.013);
            let is_inside = |z: &f32| {
                [-0.03, 0.03]
                    .iter()
                    .all(|up| cell.shape.volume.contains(cell.frame.to_local(fixed(Vec3::new(x, y, z + up)))))
            };
            below_ground += usize::from(is_inside(&93.95));
            let ground = levels(&baked, x, y, |pass| pass == Pass::Ground);
            assert!(!ground.iter().any(|z| is_inside(&(z - 0.05))), "{}", cell.id);
        }
        assert!(below_ground > 0, "no cell reaches through the ground, so nothing was tested");
    }
    // Over the town's cellar ramp nothing level is left between the cellar's floor and the back room's ceiling.
    let over_the_ramp = levels(&bake(&town().source, HOME), 56.5, 176.0, |_| true);
    assert!(!over_the_ramp.is_empty() && !over_the_ramp.iter().any(|z| (93.0..95.0).contains(z)), "{over_the_ramp:?}");
}

#[test]
fn a_dungeon_is_baked_apart_from_the_outdoors() {
    let baked = bake(&town().source, LandblockId(0x0163));
    assert_eq!(baked.sealed.len(), 106);
    assert!(baked.open.batches.keys().all(|(pass, _)| *pass == Pass::Ground) && !baked.dungeon.batches.is_empty());
    assert!(bake(&town().source, HOME).sealed.is_empty());
}

#[test]
fn scenery_is_baked_as_one_mesh_for_each_part_and_placed_where_it_is_solid() {
    let woods =
        worlds::open(Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/woods")), None).unwrap().source;
    let (baker, landblock) = (Baker::new(woods.clone()), woods.landblock(LandblockId(0x80C3)).unwrap());
    let [first, again] = [(); 2].map(|()| baker.bake(landblock.clone()));
    assert!(first.plantings.len() > 5 * first.parts.len() && again.parts.is_empty());
    assert!(first.plantings.iter().all(|(key, _)| first.parts.iter().any(|(baked, _)| baked == key)));

    let solid_parts =
        landblock.scenery().filter_map(|(owner, _)| landblock.solid(owner)).flat_map(|solid| solid.trees());
    let mut enlarged = 0;
    for posed in solid_parts {
        let corner = Vec3::new(1.0, 2.0, 3.0);
        let expected = vector(posed.to_landblock(fixed(corner)));
        let is_drawn =
            first.plantings.iter().any(|(_, place)| place.transform_point3(corner).distance(expected) < 1e-3);
        assert!(is_drawn, "{expected}");
        enlarged += usize::from(posed.scale > Fx::lit("1.1"));
    }
    assert!(enlarged > 5);
}

#[test]
fn a_leftover_cell_is_baked_apart_and_cuts_no_ground() {
    let world = town();
    let contents = world.source.landblock(HOME).unwrap().contents().clone();
    let leftover_cells = contents.cells.iter().map(|cell| cell.id).collect();
    let baked =
        Baker::new(world.source.clone()).bake(Arc::new(Landblock::new(HOME, Contents { leftover_cells, ..contents })));
    assert!(!baked.leftover.batches.is_empty() && bake(&world.source, HOME).leftover.batches.is_empty());
    let over_the_cellar = levels(&baked, 56.5, 176.0, |_| true);
    assert!(over_the_cellar.iter().all(|&z| z > 93.0), "{over_the_cellar:?}");
    assert_eq!(levels(&baked, 56.5, 176.0, |pass| pass == Pass::Ground).len(), 1);
}

/// A lawn with six screens in a row, 4 m ahead of (96, 90), and a blue wall behind them.
struct Gallery;

impl Gallery {
    /// Red over green; a lattice with holes; half-clear red; one that cannot be read; red light; and none.
    const SCREENS: [Surface; 6] = [
        Surface::Image { id: 1, opacity: 255 },
        Surface::Image { id: 2, opacity: 255 },
        Surface::Image { id: 1, opacity: 128 },
        Surface::Image { id: 9, opacity: 255 },
        Surface::Additive { id: 1, opacity: 255 },
        Surface::Hidden,
    ];
}

impl WorldSource for Gallery {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        let terrain = Some(Box::new(Terrain::new(id, [Fx::ZERO; 81], [false; 81])));
        Some(Arc::new(Landblock::new(id, Contents { terrain, ..Contents::default() })))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        Ok(vec![HOME])
    }
}

impl DrawnWorld for Gallery {
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        let face = |left: i32, right: i32, y: i32, surface| Face {
            vertices: [(left, 0), (right, 0), (right, 3), (left, 3)].map(|(x, z)| math::Vec3::int(x, y, z)).into(),
            uvs: vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]],
            surface,
        };
        let spans = [(93, 94), (94, 96), (96, 98), (98, 99), (99, 100), (92, 93)];
        let screens = spans.into_iter().zip(0..).map(|((left, right), surface)| face(left, right, 94, surface));
        let piece = Piece {
            owner: Owner::Static(landblock.id(), 0),
            home: landblock.id().cell(1),
            frame: Frame::IDENTITY,
            scale: math::Vec3::splat(Fx::ONE),
            drawing: Arc::new(Drawing { faces: screens.chain([face(88, 104, 96, 6)]).collect() }),
            surfaces: Self::SCREENS.into_iter().chain([Surface::Plain([0, 0, 255, 255])]).collect(),
        };
        Appearance { pieces: vec![piece], ..Appearance::default() }
    }

    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        let pixel = |index: u32| match (id, index % 64, index / 64) {
            (1, _, y) => Some(if y < 48 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }),
            (2, x, y) => Some(if (x % 32).abs_diff(16).pow(2) + (y % 16).abs_diff(8).pow(2) * 2 < 110 {
                [0; 4]
            } else {
                [255, 255, 0, 255]
            }),
            _ => None,
        };
        let pixels =
            (0..64 * 64).map(pixel).collect::<Option<_>>().ok_or_else(|| LoadError::new(id, "no such texture"))?;
        Ok(Texture { width: 64, height: 64, pixels })
    }
}

#[test]
fn each_texture_is_decoded_once_and_drawn_as_its_opacity_asks() {
    let baker = Baker::new(Arc::new(Gallery));
    let [first, second] = [HOME, LandblockId(0xA9B5)].map(|id| baker.bake(Gallery.landblock(id).unwrap()));
    assert_eq!((first.images.len(), second.images.len()), (2, 0));
    let textured: Vec<_> =
        second.open.batches.into_keys().filter(|key| matches!(key.1, Material::Texture(_))).collect();
    let expected = [(Pass::Opaque, 1), (Pass::CutOut, 2), (Pass::Translucent, 1), (Pass::Additive, 1)];
    assert_eq!(textured, expected.map(|(pass, id)| (pass, Material::Texture(id))));
}

#[test]
#[ignore = "needs a graphics adapter; .ci/window runs it"]
fn textures_cut_outs_and_glass_reach_the_picture() {
    let world = OpenWorld { source: Arc::new(Gallery), ..village() };
    let driver = spawn(&world, "0xA9B40024 [96 90 0]");
    let flags =
        Framing::augment_args(clap::Command::new("test")).get_matches_from(["test", "--camera=first", "--pitch=0"]);
    let (framing, moment) = (Framing::from_arg_matches(&flags).unwrap(), Moment::still(driver.state(), 0));
    for quality in [Quality::Low, Quality::High] {
        let file =
            still(world.source.clone(), moment, &Annotations::default(), &framing, Size([640, 360]), quality).unwrap();
        let mut pixels = vec![0; 640 * 360 * 3];
        png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        // Which of red, green and blue are bright at a point of the screens. A metre there is 78 pixels.
        let bright = |x: f32, z: f32| {
            let at = 3 * (640 * (180.0 - 78.0 * (z - 1.5)) as usize + (320.0 + 78.0 * (x - 96.0)) as usize);
            [0, 1, 2].map(|channel| u8::from(pixels[at + channel] > 70))
        };
        assert_eq!([bright(93.5, 2.0), bright(93.5, 0.3)], [[1, 0, 0], [0, 1, 0]], "upright, and in its own colours");
        assert_eq!([bright(95.0, 1.87), bright(95.5, 1.87)], [[1, 1, 0], [0, 0, 1]], "the wall shows through a hole");
        assert_eq!([bright(97.0, 1.8), bright(98.5, 1.8)], [[1, 0, 1], [1, 1, 1]], "glass, and the stand-in");
        assert_eq!([bright(99.5, 1.8), bright(92.5, 1.8)], [[1, 0, 1], [0, 0, 1]], "added light, and a hidden face");
    }
}

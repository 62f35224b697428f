//! Ordinary locations, names and sizes.

use doorstep_sim::geometry::Aabb;
use doorstep_sim::load::plan::{Course, Direction, Plan, Room, Slope};
use doorstep_sim::{Angle, CellId, Fx, LandblockId, Position, Rules, Vec3, WorldFile, WorldSource};
use doorstep_tests::sandbox;

const LOFT: &str = r#"terrain = { height = 94 }
[[building]]
at = [60, 60]
room = [{ name = "hall", x = [-3, 3], y = [-3, 3] }, { name = "loft", x = [-3, 3], y = [-3, 3], floor = 3.3 }]"#;

fn run(world: &str, script: &str) {
    let sandbox = sandbox!();
    sandbox.write("world.toml", world);
    sandbox.write("a.walk", format!("world world.toml\n{script}"));
    sandbox.run("run a.walk --record a.rec").with_status(0);
    sandbox.run("script a.rec -o again.walk").with_status(0);
    sandbox.run("diff a.rec again.walk").with_status(0);
}

#[test]
fn an_id_that_ends_in_zeros_is_the_land_cell_at_the_point() {
    let cell = |text: &str| text.parse::<Position>().map(|at| at.cell).ok();
    assert_eq!(cell("0xA9B40000 [101 99 94]"), Some(CellId(0xA9B4_0025)));
    assert_eq!(cell("VALUES (0x7A9B4000, 412, 2847145984, 101, 99, 94, 1, 0, 0, 0)"), Some(CellId(0xA9B4_0025)));
    assert_eq!(cell("0xA9B40000 [200 1 94]"), Some(CellId(0xAAB4_0001)));
    assert_eq!((cell("0x00000000 [1 1 1]"), cell("0x00010000 [-1 1 1]")), (None, None));
    run(LOFT, "spawn 0xA9B40000 [101 99 94]\nexpect cell 0xA9B40025\nwait 1");
}

#[test]
fn the_height_after_map_coordinates_is_used() {
    let height = |text: &str| text.parse::<Position>().map(|at| at.height().map(Fx::to_f64)).ok();
    assert_eq!(height("42.3N, 33.5E, 97.25Z"), Some(Some(97.25)));
    assert_eq!(height("at 42.3N 33.5E -2.5 z."), Some(Some(-2.5)));
    assert_eq!(height("42.3N, 33.5E, 3 times in the jazz club"), Some(None));
    assert_eq!((height("42.3N, 33.5E, 97,25Z"), height("42.3N, 33.5E, 9000Z")), (None, None));
    run(LOFT, "spawn 42.30N, 33.50E, 97.33Z\nexpect in loft\nteleport 42.30N, 33.50E\nexpect in hall");

    let text = format!("start = \"42.30N, 33.50E, 97.33Z\"\n{LOFT}");
    let start =
        |rules| WorldFile::parse_under("loft", &text, rules, |_| Err("")).unwrap().start().unwrap().origin.z.floor();
    assert_eq!([start(Rules::MENDED), start(Rules::numbered(2).unwrap())], [97, 94]);
}

#[test]
fn a_name_or_a_note_may_hold_a_quotation_mark_and_any_kind_of_space() {
    let world = "room = [{ name = 'The \"Inn\" #2', x = [0, 5], y = [0, 5] }, { name = 'Great\u{A0}hall', x = [6, 9], y = [0, 5] }]
        item = [{ name = 'Tom’s “key”', at = [2, 2] }]";
    run(
        world,
        r#"spawn "The \"Inn\" #2" # here
        mark "he said \"stuck\" # twice"
        select "Tom's \"key\""
        expect in "the \"inn\" #2" and not in "Great hall" and selected "Tom's \"key\"""#,
    );
}

#[test]
fn a_plan_can_have_a_turned_stair() {
    let mut plan = Plan::default();
    plan.layout.rooms.push(Room::new(Aabb { min: Vec3::int(0, 0, 0), max: Vec3::int(12, 12, 9) }));
    let course = Course { at: [Fx::int(3); 2], heading: Angle::from_degrees(Fx::int(30)), count: 2, turn: Fx::int(45) };
    let space = Aabb { min: Vec3::int(-1, 0, 0), max: Vec3::int(1, 3, 2) };
    plan.layout.stairs.push(Slope { space, up: Direction::North, course: Some(course), steps: None, colour: None });
    let text = "room = [{ x = [0, 12], y = [0, 12], height = 9 }]
        stairs = [{ at = [3, 3], heading = 30, width = 2, length = 3, z = [0, 2], count = 2, turn = 45 }]";
    let digest = |world: WorldFile| world.landblock(LandblockId(0xA9B4)).unwrap().digest_under(Rules::MENDED);
    assert_eq!(digest(plan.build().unwrap()), digest(WorldFile::parse("stairs", text).unwrap()));
}

#[test]
fn a_dungeon_of_2000_rooms_and_a_landblock_of_8192_characters_are_read() {
    let list = |count, item: &dyn Fn(i32, i32) -> String| {
        (0..count).map(|n| item(n % 100, n / 100)).collect::<Vec<_>>().join(",\n")
    };
    let rooms = list(2000, &|x, y| format!("{{ x = [{}, {}], y = [{}, {}] }}", 2 * x, 2 * x + 1, 2 * y, 2 * y + 1));
    let dungeon = WorldFile::parse("dungeon", &format!("room = [{rooms}]")).unwrap();
    assert_eq!(dungeon.landblock(LandblockId(0xA9B4)).unwrap().cells_with_bounds().count(), 2000);

    let characters = list(8192, &|x, y| format!("{{ name = \"Guard\", at = [{}, {}] }}", x + 1, y + 1));
    let square = WorldFile::parse("square", &format!("character = [{characters}]")).unwrap();
    assert_eq!(square.landblock(LandblockId(0xA9B4)).unwrap().objects().count(), 8192);
}

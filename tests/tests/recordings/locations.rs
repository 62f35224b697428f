//! Every form of location, wherever one is taken, and the cell that a body then gets.

use doorstep_io::worlds;
use doorstep_sim::{Angle, BodySpec, CellId, Fx, Position, Simulation, Start, Vec3};
use doorstep_tests::sandbox;

/// Each is the village street, at (100, 100, 94.005).
const FORMS: [&str; 9] = [
    "0xA9B40025 [100 100 94.005]",
    "@teleloc 0xA9B40025 100 100 94.005",
    "/* @teleloc 0xA9B40025 [100.000000 100.000000 94.005000] 1.000000 0.000000 0.000000 0.000000 */",
    "0xA9B40025, 100, 100, 94.005, 1, 0, 0, 0",
    "`0xA9B40025 [100 100 94.005] 1 0 0 0`",
    "0xA9B40025 [100 100 94.005] 1 0 0 0 - the village street",
    "[12:01] Your location is: 0xa9b40025 [100, 100, 94.005].",
    "VALUES (0x7A9B4000, 412, 2847146021, 100, 100, 94.005, 1, 0, 0, 0, False, '2021-11-01 00:00:00');",
    "A9B40025 100 100 94.005 heading 0",
];

#[test]
fn every_form_is_read_wherever_a_location_is_taken() {
    let sandbox = sandbox!();
    let street = Position::new(CellId(0xA9B4_0025), Vec3::new(Fx::int(100), Fx::int(100), Fx::lit("94.005")));
    let mut script = String::from("spawn 0xA9B40025 [100 102 94]\nrun\n");
    for form in FORMS {
        assert_eq!(form.parse(), Ok(street), "{form}");
        script += &format!("face {form}\nexpect heading 180\ngoto {form}\nexpect near 100 100\n");
        script += &format!("teleport {form}\nexpect near {form}\ngoto 100 102\n");
        sandbox.write("a.toml", format!("start = \"{form}\"\nterrain = {{ height = 94 }}"));
        assert_eq!(worlds::open(Some("a.toml"), Some(sandbox.folder())).unwrap().source.start(), Some(street));
    }
    sandbox.write("a.walk", script);
    sandbox.run("run a.walk").with_status(0);
}

#[test]
fn map_coordinates_mean_the_ground_in_the_middle_of_a_land_cell() {
    for (text, cell, x, y) in [
        ("42.1N, 33.6E", 0xA9B4_0019, "84", "12"),
        ("stuck at 33.6e 42.1n!", 0xA9B4_0019, "84", "12"),
        ("42.125 N, 33.61 E", 0xA9B4_0019, "86.4", "18"),
        ("101.9S,101.9W", 0x0000_0001, "12", "12"),
    ] {
        let at: Position = text.parse().unwrap();
        assert_eq!((at.cell, at.height()), (CellId(cell), None), "{text}");
        assert!((at.origin.horizontal() - Vec3::new(x.parse().unwrap(), y.parse().unwrap(), Fx::ZERO)).is_tiny());
        assert_eq!(at.map_coordinates().unwrap().parse::<Position>().unwrap().cell, at.cell);
    }
    let sandbox = sandbox!();
    sandbox.write(
        "a.toml",
        "start = '42.1N, 33.6E'\nterrain = { height = 7 }\nitem = [{ name = 'Key', at = '42.11N 33.6E' }]",
    );
    sandbox.write(
        "a.walk",
        "world a.toml\nexpect near 84 12 7\ngoto Key\nexpect near 84 14.4 7\nteleport 42.2N 33.6E\nexpect near 84 36 7",
    );
    sandbox.run("run a.walk").with_status(0);
    sandbox.run("pick --world a.toml --at 42.1N,33.6E --toward 84 14.4 7.1").with_status(0).saying("Key");
    sandbox.run("pick --world a.toml --at 2.1N,3.6E --toward 1 1 1").with_status(2).saying("no terrain");
}

#[test]
fn mistakes_in_a_location_are_named() {
    for (text, cause) in [
        ("the inn", "a location looks like"),
        ("0xA9B40050 [1 2 3]", "is no cell"),
        ("0xA9B40147 [1 2]", "found 2"),
        ("0xA9B40147 [1,5 2 3]", "has a comma"),
        ("0xA9B40147 [1 2 1e5]", "is beyond"),
        ("0xA9B40147 [1 2 3] 0 0 0 0", "a rotation is"),
        ("42,1N 33,6E", "with a point"),
        ("142.1N, 33.6E", "the map runs"),
    ] {
        let error = text.parse::<Position>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    let turned: Position = "0xA9B40147 [141 10 90.95] 0.707107 0 0 -0.707107".parse().unwrap();
    assert_eq!(turned.heading, Angle::from_degrees(Fx::int(90)));
    let sandbox = sandbox!();
    for (script, said) in [
        ("goto Kitchen door", "quotation marks"),
        ("goto Nobody", "no object near the body is called `Nobody`"),
        ("face 0xA9B40025 [1 2]", "found 2"),
        ("start 42.1N, 33.6E", "needs a height"),
    ] {
        sandbox.write("a.walk", script);
        sandbox.run("run a.walk").with_status(2).saying("line 1").saying(said);
    }
}

#[test]
fn a_corrected_cell_is_told() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "spawn 0xA9B40026 [102.5 131 94]\nwait 1\nteleport 0xA9B40999 [102.5 131 94]");
    let said = sandbox.run("run a.walk").with_status(0).saying("spawns in cell 0xA9B4010A, not 0xA9B40026");
    said.saying("tick 2: player 0 is put in cell 0xA9B4010A, not 0xA9B40999");
}

#[test]
fn no_spawn_in_the_village_is_left_outdoors_in_a_room() {
    let village = worlds::open(None, None).unwrap().source;
    let landblock = village.landblock(CellId(0xA9B4_0025).landblock()).unwrap();
    let (mut simulation, mut indoors) = (Simulation::new(village), 0);
    for point in 0..900 {
        let feet = Vec3::new(
            Fx::int(76) + Fx::lit("1.63") * (point % 30),
            Fx::int(100) + Fx::lit("1.43") * (point / 30),
            Fx::int(94),
        );
        simulation.state_mut().players.clear();
        simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(CellId(0xA9B4_0025), feet))).unwrap();
        let player = simulation.state().players[0].clone();
        let (at, foot) = (player.body.position, player.spec.mover.foot_at(&player.body.position));
        assert_eq!(at.cell.is_indoor(), landblock.cell_around(foot.centre).is_some(), "from {feet} to {at}");
        indoors += usize::from(at.cell.is_indoor());
    }
    assert!(indoors > 30, "{indoors}");
}

#[test]
fn map_coordinates_far_off_the_map_do_not_wrap_round_onto_it() {
    assert!("1789.57N, 1.0E".parse::<Position>().unwrap_err().to_string().contains("the map runs from"));
}

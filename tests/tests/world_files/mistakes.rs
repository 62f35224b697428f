//! Every mistake is named with its line. In each case, that is the line marked `#!`.

use doorstep_formats::plan::{Building, Layout, Opening, Place, Plan, Room};
use doorstep_physics::geometry::Aabb;
use doorstep_sim::{Fx, Vec3, WorldFile};

const HUT: &str = "[[building]]\nat = [60, 60]\n[[building.room]]\nname = 'hall'\nx = [-3, 3]\ny = [-2, 2]\n";

#[track_caller]
fn check(text: &str, cause: &str) {
    let text = text.replace("HUT", HUT);
    let line = 1 + text.lines().position(|line| line.contains("#!")).unwrap();
    let error = WorldFile::parse("w.toml", &text).err().expect("it should be refused").to_string();
    assert!(error.starts_with(&format!("w.toml: line {line}: ")) && error.contains(cause), "line {line}: {error}");
}

#[test]
fn of_form() {
    check("HUT hieght = 3 #!", "unknown key `hieght`: `room` takes name, x, y, floor, height");
    check("#! Nothing but a comment.\n\n", "is empty");
    check("HUT height =\u{A0}3 #!", "U+00A0");
    check("```toml #!\nversion = 1", "Markdown fence");
    check("\n[terrian] #!", "unknown key `terrian`");
    check("HUT height = 3\nHeight = 4 #!", "`height` is given twice");
    check("HUT height = 2,5 #!", "not valid TOML");
    check("HUT height = '3' #!", "`height` must be a number");
    check("HUT height = nan #!", "within ±1000000");
    check("HUT height = 1e300 #!", "within ±1000000");
    check("HUT colour = 'red' #!", "in hex");
    check("\n[[room]] #!\nx = [0, 1]", "this `room` needs `y`");
    check("[[room]]\ny = [0, 1]\nx = [0, 1, 2] #!", "2 numbers");
    check("[[ramp]]\nx = [0, 1]\ny = [0, 1]\nz = [0, 1]\nup = 'left' #!", "\"north\" or \"east\"");
    check("\nversion = 2 #!\nteleporter = 1", "`version` must be 1");
    check("\nstart = '0xA9B40001 [1,5 2 3]' #!", "has a comma");
    check("\nbase = 'game' #!", "cannot open the base");
    check(&format!("\nx = {} #!", "[".repeat(100_000)), "not valid TOML");
}

#[test]
fn of_range() {
    check("HUT floor = 0\nheight = -1 #!", "`height` must be from 0.01 to 512, not -1");
    check("[[room]]\ny = [0, 1]\nx = [4, 2] #!", "`x` runs from 4 to 2");
    check("[[room]]\ny = [0, 1]\nx = [5000, 5001] #!", "from -4096 to 4096");
    let forest = format!("[[model]]\nname = 'a'\nparts = [{}]\n", "{ sphere = 1 },".repeat(64));
    let row = "\nmodel = 'a'\nat = [9, 9]\ncount = 256\nstep = [0, 0]\n";
    check(&format!("{forest}[[prop]]{row}[[prop]]{row}[[prop]] #!{row}"), "3000000 faces");
    check("[terrain]\nrings = 9 #!", "from 0 to 4");
    check("\nlandblock = 0xFF01 #!", "0xFF");
    check("[[stairs]]\nx = [0, 1]\ny = [0, 1]\nz = [0, 1]\nup = 'east'\nsteps = 0 #!", "from 1 to 128");
    check("[[prop]]\nat = [9, 9]\nsphere = 0 #!", "`sphere` must be from 0.01");
    check("[[item]]\nat = [9, 9]\nname = \"a\\u001b\" #!", "printable");
}

#[test]
fn of_rooms_and_openings() {
    check("HUT [[building.room]] #!\nx = [2, 5]\ny = [0, 1]", "overlaps room \"hall\"");
    check("HUT [[building.doorway]]\nat = [0, 0] #!", "this doorway is in no wall");
    check("HUT [[building.doorway]]\nat = [0, 2, 7] #!", "at height 7");
    check("HUT [[building.doorway]] #!\nat = [2.8, 2.1]", "its x runs from 2.1 to 3.5, the wall's from -3 to 3");
    check("HUT [[building.window]] #!\nat = [0, 2]\nsill = 2.5", "its z runs from 2.5 to 3.5");
    check("HUT [[building.doorway]]\nat = [0, 2]\n[[building.window]] #!\nat = [1, 2]", "overlaps another opening");
    check("HUT [[building.floor_opening]] #!\nx = [0, 1]\ny = [0, 1]", "is in no floor");
    check("room = [{ x = [0, 4], y = [0, 4] }]\ndoorway = [\n{ at = [2, 0] }, #!\n]", "leads nowhere");
    let tower = "room = [{x=[0,4], y=[0,4]}, {x=[0,4], y=[0,4], floor=3.2}, {x=[0,4], y=[0,4], floor=6.4}]";
    check(&format!("{tower}\nfloor_opening = [{{ x = [0, 1], y = [0, 1] }}] #!"), "both 3.2 and 6.4");
    let wing = "[[building.room]]\nx = [3.1, 6]\ny = [-5, 2]\n";
    check(&format!("HUT {wing}[[building.doorway]] #!\nat = [2.3, -2.1]\nwidth = 1.4\n"), "outer wall");
}

#[test]
fn of_polygons() {
    check("[[polygon]]\npoints = [[0,0,0], [4,0,0], [4,4,1], [0,4,0]] #!", "not flat");
    check("[[polygon]]\npoints = [[0,0,0], [4,0,0], [1,1,0], [0,4,0]] #!", "not convex");
    check("[[polygon]]\npoints = [[0,0,0], [1,1,1], [2,2,2]] #!", "no area");
    check("[[polygon]]\npoints = [[0,0,0], [1,1,1]] #!", "3 to 128 points");
}

#[test]
fn of_placing() {
    check(&HUT.replace("[60, 60]", "[70, 60] #!"), "must keep to x 48.5 to 71.5 there, but run from 66.7 to 73.3");
    check(&format!("HUT {}", HUT.replace("[60, 60]", "[52, 52] #!")), "already has a building");
    let hill = "[[terrain.bank]]\nx = [48, 72]\ny = [72, 72]\nheight = 6\n";
    check(&format!("{hill}HUT [[building.doorway]] #!\nat = [0, 2]"), "below the ground");
    check("\n[[terrain.pond]] #!\nx = [30, 40]\ny = [30, 40]\ndepth = 1", "holds no vertex");
    check("[[terrain.heights]]\nrows = [[1]]\nat = [10, 0] #!", "multiples of 24");
    check("[[prop]]\nat = [9, 9]\nmodel = 'oak' #!", "no [[model]] is called \"oak\"");
    check("[[prop]]\nsphere = 1\nat = [900, 9] #!", "no floor or terrain");
    check("\nstart = '0xA9B40100 [1 2 3]' #!", "no cell 0xA9B40100");
}

#[test]
fn of_the_raw_form() {
    check("[[raw.landblock]]\nid = 0x0101\nobjects = [{ model = 0 }] #!", "less than 0");
    check("[[raw.landblock]]\nid = 0x0101\n[[raw.landblock.cell]]\nid = 0x02020100 #!", "a cell of landblock 0x0101");
    check("\n[[raw.tree]] #!\nnodes = [{ plane = [0,0,1,0], bound = [0,0,0,1], front = 0 }]", "out of order");
    check("[[raw.tree]]\nnodes = [{ plane = [0,0,9,0], bound = [0,0,0,1] }] #!", "beyond ±4");
}

#[test]
fn the_builder_names_a_path_where_a_file_has_a_line() {
    let layout = Layout {
        rooms: vec![Room::new(Aabb { min: Vec3::int(-3, -3, 0), max: Vec3::int(3, 3, 3) })],
        doorways: [3, 0].map(|y| Opening::doorway(Place::at(Fx::ZERO, Fx::int(y)))).into(),
        ..Layout::default()
    };
    let plan = Plan { buildings: vec![Building::new(Place::at(Fx::int(60), Fx::int(60)), layout)], ..Plan::default() };
    let error = plan.build().err().unwrap().to_string();
    assert!(error.starts_with("plan: building 1, doorway 2, at: this doorway is in no wall"), "{error}");
}

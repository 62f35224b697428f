//! What loads, but with a warning.

use doorstep_tests::sandbox;

use crate::{walk, world};

fn two_rooms(doorways: &str) -> String {
    format!("room = [{{ x = [0, 6], y = [0, 4] }}, {{ x = [0, 6], y = [4.3, 8] }}]\ndoorway = [{doorways}]")
}

#[test]
fn a_doorway_gets_a_warning_just_when_the_body_cannot_pass() {
    let sandbox = sandbox!();
    for (size, body, warning) in [
        ("width = 0.95", "", Some("it is 0.95 m wide, and the body 0.96 m")),
        ("width = 0.96", "", None),
        ("height = 1.83", "", Some("it is 1.83 m high, and the body 1.835 m")),
        ("height = 1.835", "", None),
        ("width = 0.95", "body scale 0.9", None),
        ("width = 1.4", "body scale 1.3", Some("it is 2.2 m high, and the body 2.3855 m")),
    ] {
        sandbox.write("a.toml", two_rooms(&format!("{{ at = [3, 4], {size} }}")));
        sandbox.write("a.walk", format!("world a.toml\n{body}\ngoto 3 6\nexpect near 3 6"));
        let said = sandbox.run("run a.walk").with_status(warning.is_some().into());
        match warning {
            Some(cause) => drop(said.saying(&format!("warning: a.toml: line 2: this doorway is too small: {cause}"))),
            None => assert_eq!(said.err, ""),
        }
    }
    assert_eq!(sandbox.run("info").with_status(0).err, "");
}

#[test]
fn narrow_doorways_that_touch_are_one_wide_one() {
    let text = two_rooms("{ at = [2.6, 4], width = 0.8 }, { at = [3.4, 4], width = 0.8 }");
    walk(&world(&text), "goto 3 6\nexpect near 3 6");
    let sandbox = sandbox!();
    sandbox.write("a.toml", text);
    assert_eq!(sandbox.run("info --world a.toml").with_status(0).err, "");
}

#[test]
fn what_is_placed_with_the_wrong_cell_goes_in_its_room() {
    let sandbox = sandbox!();
    sandbox.write("a.toml", format!("{}\nstart = '0xA9B40177 [3 6 0]'", two_rooms("")));
    let said = sandbox.run("info --world a.toml").with_status(0).saying("0xA9B40101 [3");
    said.saying("line 3: this location is in cell 0xA9B40101, not 0xA9B40177, and was corrected");
}

//! What `reach` says of a world.

use doorstep_tests::sandbox::{Said, Sandbox};
use serde_json::Value;

use crate::{KEEP, with_world};

fn reach(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("reach --world world.toml --json {flags}")).with_status(0).json()
}

fn names<'a>(answer: &'a Value, list: &str) -> Vec<&'a str> {
    answer[list]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kind"] != "ground")
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

fn entry<'a>(answer: &'a Value, list: &str, name: &str) -> &'a Value {
    answer[list].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("{answer:#}"))
}

#[test]
fn every_yes_has_a_script_that_walks_there() {
    let sandbox = with_world(KEEP);
    let answer = reach(&sandbox, "--out proofs");
    assert_eq!(names(&answer, "reached"), ["hall", "store", "Store door", "Rope"]);
    assert_eq!(names(&answer, "one_way"), ["crypt"]);
    assert_eq!(names(&answer, "unreached"), ["vault", "Gold"]);
    assert_eq!((&answer["complete"], &answer["resolution"]["spacing"]), (&true.into(), &0.5.into()));
    for found in answer["reached"].as_array().unwrap().iter().chain(answer["one_way"].as_array().unwrap()) {
        let end =
            sandbox.run(&format!("run {} --check --json", found["script"].as_str().unwrap())).with_status(0).json();
        assert!(found["kind"] != "room" || end["bodies"][0]["cell"] == found["cell"], "{found}");
    }
    let plan = sandbox.read("proofs/plan.svg");
    assert!(["reached", "one-way", "unreached"].iter().all(|class| plan.contains(&format!("<path class=\"{class}\""))));
    assert!(plan.contains("Gold: unreached") && plan.contains("z = -7.0 m"));
}

#[test]
fn a_walker_stops_at_the_brink_and_a_start_can_be_given() {
    let sandbox = with_world(KEEP);
    assert_eq!(names(&reach(&sandbox, "--no-jump"), "unreached"), ["crypt", "vault", "Gold"]);
    let said = Said::by(sandbox.command("reach --world world.toml --no-jump --json --at").arg("0xA9B40103 [8 1 0]"));
    assert_eq!(names(&said.json(), "reached"), ["vault", "Gold"]);
}

#[test]
fn the_least_jump_skill_is_enough_and_much_less_is_not() {
    let sandbox = with_world(
        r#"start = { at = [1, 1] }
        room = [{ name = "yard", x = [0, 4], y = [0, 2], height = 9 }, { name = "loft", x = [4.3, 6.5], y = [0, 2], floor = 3, height = 6 }]
        doorway = [{ at = [4.15, 1, 3], width = 2, height = 5 }]"#,
    );
    let with_skill = |skill: u64| {
        Said::by(sandbox.command("reach --world world.toml --json --body").arg(format!("jump-skill {skill}"))).json()
    };
    // A jump of 3 m takes a skill of 199, and a foot catches the rim from a little lower.
    let skill = entry(&with_skill(300), "reached", "loft")["jump_skill"].as_u64().unwrap();
    assert!((165..=205).contains(&skill), "{skill}");
    assert_eq!(names(&with_skill(skill + 5), "reached"), ["yard", "loft"]);
    let needed = entry(&with_skill(140), "unreached", "loft")["jump_skill"].as_u64().unwrap();
    assert!(needed.abs_diff(skill) <= 10, "{needed} and {skill}");
}

#[test]
fn a_doorway_is_passed_if_the_body_fits_wherever_it_is_in_the_wall() {
    for (width, middle, scale, passes) in
        [(1.0, 1.0, 1.0, true), (1.0, 1.37, 1.0, true), (0.9, 1.25, 1.0, false), (0.9, 1.25, 0.8, true)]
    {
        let rooms = "room = [{ x = [0, 2.5], y = [0, 2] }, { name = \"beyond\", x = [0, 2.5], y = [2.3, 4.5] }]";
        let sandbox = with_world(&format!("{rooms}\ndoorway = [{{ at = [{middle}, 2.15], width = {width} }}]"));
        let said = Said::by(
            sandbox.command("reach --world world.toml --no-jump --strict --body").arg(format!("scale {scale}")),
        );
        said.with_status(i32::from(!passes)).saying(if passes { "2 of 2 rooms" } else { "room \"beyond\"" });
    }
}

#[test]
fn a_pit_in_a_room_is_one_way_and_the_rest_of_the_room_is_not() {
    let sandbox = with_world(
        r#"start = { at = [1, 1, 6] }
        room = [{ name = "cave", x = [0, 5], y = [0, 2], height = 9 }]
        block = [{ x = [0, 2.5], y = [0, 2], z = [0, 6] }]"#,
    );
    let answer = reach(&sandbox, "");
    let pit = entry(&answer, "one_way", "cave");
    assert!(pit["partly"] == true && pit["pos"][2].as_f64().unwrap() < 0.1, "{pit}");
    assert_eq!(names(&answer, "reached"), ["cave"]);
}

#[test]
fn strict_fails_until_every_exception_is_accepted() {
    let sandbox = with_world(KEEP);
    let strict = |exceptions: &str| {
        sandbox.write("accepted.txt", exceptions);
        sandbox.run("reach --world world.toml --no-jump --strict --accept accepted.txt")
    };
    strict("vault\ngold\none-way crypt\n").with_status(1).saying("line 3: `one-way crypt` matches nothing");
    strict("\u{FEFF}# Secret\r\nUnreached \"Vault\" # so far\r\n\r\n0xa9b40102\r\nGold\r\n")
        .with_status(0)
        .saying("(accepted)");
    strict("\"vault\n").with_status(2).saying("accepted.txt: line 1: a quotation mark is not closed");
}

#[test]
fn a_search_that_is_cut_short_says_where() {
    let sandbox = with_world("start = { at = [96, 96] }\n[terrain]\nheight = 10\nrings = 1");
    let answer = reach(&sandbox, "--landblocks 0 --no-jump");
    assert!(
        answer["complete"] == false && answer["gave_up"][0]["cause"].as_str().unwrap().contains("too far"),
        "{answer}"
    );
}

#[test]
fn it_answers_for_the_games_rules_and_says_so() {
    let sandbox =
        with_world(&std::fs::read_to_string(doorstep_tests::repository("recordings/traps/shaft.toml")).unwrap());
    let area = |flags: &str| {
        let answer = reach(&sandbox, flags);
        let floors = answer["reached"].as_array().unwrap().iter().filter_map(|it| it["area"].as_f64());
        (answer["rules"].as_str().unwrap().starts_with("original"), floors.sum::<f64>())
    };
    let (usual, mended) = (area(""), area("--rules mended"));
    assert!(usual.0 && !mended.0 && usual.1 < mended.1, "{usual:?} {mended:?}");
    sandbox.run("reach --world world.toml --no-jump").saying("world world.toml, rules original-");
}

#[test]
fn it_says_what_it_covered_and_does_not_pass_on_nothing() {
    let field = with_world("terrain = { height = 10 }");
    field
        .run("reach --world world.toml --strict")
        .with_status(0)
        .saying("no room or object")
        .saying("(36864 square metres");
    // A cell with no name that is this low counts as a window, not as a room.
    let crawl = with_world("room = [{ x = [0, 3], y = [0, 3], height = 1 }]");
    Said::by(crawl.command("reach --world world.toml --strict --body").arg("scale 0.4"))
        .with_status(1)
        .saying("nothing was checked");
}

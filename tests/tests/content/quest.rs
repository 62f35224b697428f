//! Playing a quest: `travel`, `reach`, and the findings of `lint` that come of it.

use std::collections::BTreeSet;
use std::path::MAIN_SEPARATOR;

use serde_json::Value;

use crate::*;

const LINT: &str = "lint --world crypt.toml --content sql --json";

#[test]
fn the_guide_leads_from_a_broken_crypt_to_a_clean_one() {
    let sandbox = sandbox!();
    for file in ["crypt.toml", "weenies.sql", "0200.sql"] {
        sandbox.write(file, read(&format!("docs/content/{file}")));
    }
    let guide = read("docs/content.md").replace("./0200.sql", &format!(".{MAIN_SEPARATOR}0200.sql"));
    let guide = guide.replace("proofs/plan.svg and", &format!("proofs{MAIN_SEPARATOR}plan.svg and"));
    let (broken, mended) = guide.split_once("Mend those three things").unwrap();
    assert_eq!(sandbox.check_examples(".", broken), 1);
    for (from, to) in MENDS {
        assert!(mended.contains(to.lines().last().unwrap()), "the guide does not say {to}");
        sandbox.edit("0200.sql", from, to);
    }
    assert_eq!(sandbox.check_examples(".", mended), 2);

    let files = fs::read_dir(sandbox.path("proofs")).unwrap().map(|entry| entry.unwrap().file_name());
    let scripts: Vec<_> = files.filter_map(|name| name.into_string().ok()).filter(|it| it.ends_with(".walk")).collect();
    assert!(scripts.len() >= 8, "{scripts:?}");
    for script in scripts {
        sandbox.run(&format!("run proofs/{script} --check")).with_status(0);
    }
}

#[test]
fn travel_fetches_the_key_and_pulls_the_lever() {
    walk(&crypt(""), "travel tomb\nexpect holding 0x70200002\nexpect open 0x70200003").with_status(0);
    walk(&broken_crypt(), "travel tomb").with_status(1).saying("none was found");
}

#[test]
fn a_gate_that_shuts_too_soon_is_a_race() {
    let sandbox = crypt(&property(800_005, "float", 11, "0.4"));
    sandbox.edit("sql/2 0200.sql", "0x02000101, 19, 8, 1", "0x02000100, 1, 8, 1");
    assert_eq!(faults(&sandbox.run(LINT).with_status(1)), ["error race 0x70200003"]);
    sandbox.edit("sql/3 more.sql", "0.4", "30");
    assert_eq!(faults(&sandbox.run(LINT).with_status(0)), [""; 0]);
}

#[test]
fn a_dungeon_whose_only_portal_leads_back_into_it_has_no_way_out() {
    let sandbox = crypt("");
    sandbox.edit("sql/1 weenies.sql", "0xA9B40019, 84, 7.1, 94.005", "0x02000100, 3, 3, 0.005");
    let found = faults(&sandbox.run(LINT).with_status(1));
    assert!(found.len() == 1 && found[0].starts_with("error one-way"), "{found:?}");
}

#[test]
fn every_fault_that_is_planted_in_the_town_is_found_and_nothing_else() {
    let expected: Value = serde_json::from_str(&read("tests/data/town-pack/expected.json")).unwrap();
    let sandbox = sandbox!();
    let mut command = sandbox.command("lint --json --at");
    command.arg(expected["start"].as_str().unwrap());
    command.arg("--world").arg(repository("tests/data/town"));
    command.arg("--content").arg(repository("tests/data/town-pack/sql"));
    let result = Said::by(&mut command).with_status(1).json();

    let graded = |list: &Value| -> BTreeSet<String> {
        // With no stock, a weenie that no file defines may be a stock one.
        let counts = |it: &&Value| it["severity"] != "note" && it["kind"] != "missing weenie";
        list.as_array().unwrap().iter().filter(counts).map(|it| format!("{} {}", it["severity"], it["guid"])).collect()
    };
    assert_eq!(graded(&result["findings"]), graded(&expected["faults"]));
}

//! What `lint` finds, and what it leaves alone.

use crate::*;

#[test]
fn without_a_world_the_checks_of_rows_are_made_and_the_rest_are_named() {
    let at = |x: u32| format!("0x02000100, {x}, 3, 0");
    let rows = [
        instance(0x7020_0010, 800_006, &at(1), true),
        instance(0x7030_0000, 800_006, &at(2), false),
        instance(0x7020_0011, 800_006, &at(2), false),
        link(0x7020_0003, 0x7020_0999),
        instance(0x7020_0012, 800_006, &at(3), false).replace("1, 0, 0, 0", "0, 0, 0, 0"),
        instance(0x7020_0013, 800_006, "0x02000000, 200, 3, 0", false),
        weenie(1, 7, "Unfinished") + &instance(0x7020_0014, 1, &at(4), false),
        // A stock weenie may be a generator, so neither it nor its child is a fault.
        instance(0x7020_0015, 4142, &at(5), false)
            + &instance(0x7020_0016, 800_007, &at(6), true)
            + &link(0x7020_0015, 0x7020_0016),
    ];
    let sandbox = crypt(&rows.concat());
    assert_eq!(
        faults(&sandbox.run("lint --content sql --json").with_status(1)),
        [
            "error never-spawns 0x70200010",
            "warning guid-range 0x70300000",
            "warning doubled 0x70300000",
            "warning bad-link 0x70200003",
            "warning bad-rotation 0x70200012",
            "error cannot-spawn 0x70200013",
            "error no-destination 0x70200014",
        ]
    );
    let said = sandbox.run("lint --content sql").saying("3 more.sql:1: error: \"Lever\" 0x70200010 is flagged");
    said.saying("are not checked: 4142").saying("not checked, since there is no --world");

    sandbox.write("accepted", "never-spawns Lever\n0x70200013\nno-destination # for now");
    sandbox
        .run("lint --content sql --accept accepted")
        .with_status(0)
        .saying("0 errors, 4 warnings, 1 note, 3 accepted");
    sandbox.run("lint --content sql --accept accepted --strict").with_status(1);
}

#[test]
fn a_fault_of_the_stock_is_reported_only_where_the_content_causes_it() {
    let sandbox = crypt(&instance(0x7020_0010, 800_006, "0x02000100, 1, 3, 0", true));
    let lint = |sql: &str| {
        sandbox.write("own.sql", sql);
        sandbox.run("lint --stock sql --content own.sql --json")
    };
    assert_eq!(faults(&lint(&property(800_006, "int", 1, "1")).with_status(0)), [""; 0]);
    assert_eq!(faults(&lint("DELETE FROM weenie WHERE class_Id = 800007")), ["error missing-weenie 0x70200000"]);
    let said = lint(&("DELETE FROM weenie WHERE class_Id = 800002;\n".to_owned() + &weenie(800_002, 7, "Surface")));
    assert_eq!(faults(&said), ["error no-destination 0x70200005"]);
    assert_eq!(
        (&said.json()["findings"][0]["file"], &said.json()["findings"][0]["line"]),
        (&"own.sql".into(), &2.into())
    );
}

#[test]
fn the_position_that_it_suggests_is_sound() {
    for place in [
        "0x02000100, 5, 2, -1.2",
        "0x02000100, 5, 2, -0.3",
        "0x02000100, 0.2, 2, 0.005",
        "0x02000100, -3, 2, 0",
        "0x02000102, 5, 2, 0",
    ] {
        let sandbox = crypt(&instance(0x7020_0010, 800_007, place, false));
        let result = sandbox.run("lint --world crypt.toml --content sql --json").json();
        let finding = result["findings"].as_array().unwrap().iter().find(|it| it["guid"] == "0x70200010").unwrap();
        let words: Vec<_> =
            finding["teleloc"].as_str().unwrap().split([' ', '[', ']']).filter(|word| !word.is_empty()).collect();
        assert_eq!((words[1], words[3]), ("0x02000100", "2.000000"), "{finding}");
        sandbox.edit("sql/3 more.sql", place, &words[1..5].join(", "));
        let said = sandbox.run("lint --world crypt.toml --content sql --strict").with_status(0);
        assert!(!said.out.contains("0x70200010"), "{}", said.out);
    }
}

#[test]
fn a_generator_in_a_wall_takes_its_children_with_it() {
    let row = "INSERT INTO weenie_properties_generator (object_Id, probability, weenie_Class_Id) VALUES (1, -1, 3666);";
    let rows = instance(0x7020_0010, 1, "0x02000100, 5, -2, 0", false)
        + &instance(0x7020_0011, 800_007, "0x02000100, 5, 2, 0", true);
    let sandbox = crypt(&(weenie(1, 1, "Generator") + row + &rows + &link(0x7020_0010, 0x7020_0011)));
    let said = sandbox.run("lint --world crypt.toml --content sql --json").with_status(1);
    assert_eq!(faults(&said), ["error cannot-spawn 0x70200010", "warning never-spawns 0x70200011"]);
}

//! Server content: reading its SQL, spawning it, playing it, and `lint`.

mod lint;
mod mechanisms;
mod quest;
mod spawning;
mod sql;

use std::fs;

use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{repository, sandbox};

const PLACE: &str = "obj_Cell_Id, origin_X, origin_Y, origin_Z, angles_W, angles_X, angles_Y, angles_Z";
/// The edits by which the guide mends its crypt.
const MENDS: [(&str, &str); 3] = [
    ("5, 8, -1.2", "5, 8, 0.005"),
    ("0x02000101, 15, 2", "0x02000100, 8, 2"),
    (
        "/* Surface */;",
        "/* Surface */;\nINSERT INTO `landblock_instance_link` (`parent_GUID`, `child_GUID`) VALUES (0x70200003, 0x70200004);",
    ),
];

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// A sandbox with the files of the guide, as they are before it mends them.
fn broken_crypt() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("crypt.toml", read("docs/content/crypt.toml"));
    sandbox.write("sql/1 weenies.sql", read("docs/content/weenies.sql"));
    sandbox.write("sql/2 0200.sql", read("docs/content/0200.sql"));
    sandbox
}

/// The mended crypt, with some `more` SQL after it.
fn crypt(more: &str) -> Sandbox {
    let sandbox = broken_crypt();
    MENDS.iter().for_each(|(from, to)| sandbox.edit("sql/2 0200.sql", from, to));
    sandbox.write("sql/3 more.sql", more);
    sandbox
}

/// Runs a script in the crypt, from where its portal lands, and checks the invariants.
fn walk(sandbox: &Sandbox, steps: &str) -> Said {
    sandbox.write("test.walk", format!("world crypt.toml\ncontent sql\nspawn 0x02000100 [2 5 0.005]\nrun\n{steps}"));
    sandbox.run("run test.walk --check")
}

/// The row of an instance that faces north. `place` is a cell and a point.
fn instance(guid: u32, weenie: u32, place: &str, is_child: bool) -> String {
    format!(
        "INSERT INTO landblock_instance (guid, weenie_Class_Id, {PLACE}, is_Link_Child) \
         VALUES ({guid}, {weenie}, {place}, 1, 0, 0, 0, {is_child});\n"
    )
}

fn link(parent: u32, child: u32) -> String {
    format!("INSERT INTO landblock_instance_link (parent_GUID, child_GUID) VALUES ({parent}, {child});\n")
}

/// The row of a property, in the table that ends in `table`.
fn property(weenie: u32, table: &str, key: u16, value: &str) -> String {
    format!("INSERT INTO weenie_properties_{table} (object_Id, type, value) VALUES ({weenie}, {key}, {value});\n")
}

/// A weenie with a name, whose Setup is the human's if it is a creature.
fn weenie(class_id: u32, kind: u32, name: &str) -> String {
    format!("INSERT INTO weenie (class_Id, class_Name, type) VALUES ({class_id}, 'ace{class_id}', {kind});\n")
        + &property(class_id, "string", 1, &format!("'{name}'"))
        + &property(class_id, "d_i_d", 1, if kind == 10 { "0x02000001" } else { "0x02000999" })
}

/// The severity, the kind and the guid of each finding that is more than a note.
fn faults(said: &Said) -> Vec<String> {
    let result = said.json();
    let findings = result["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
    findings.map(|it| ["severity", "kind", "guid"].map(|field| it[field].as_str().unwrap_or("-")).join(" ")).collect()
}

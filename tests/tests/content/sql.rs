//! What is read, and what is refused.

use std::io::{Cursor, Write};

use doorstep_formats::content::{Content, ContentReader};
use doorstep_sim::Fx;

use crate::*;

/// The mended crypt, and then these files, which are numbered from 2.
fn after_crypt(files: &[&[u8]]) -> Content {
    let mut reader = ContentReader::default();
    reader.run("weenies.sql", read("docs/content/weenies.sql").as_bytes());
    reader.run("0200.sql", read("docs/content/0200.sql").as_bytes());
    files.iter().for_each(|bytes| reader.run("more.sql", bytes));
    reader.finish()
}

fn counts(content: &Content) -> [usize; 3] {
    [content.weenies().len(), content.instances().len(), content.link_count()]
}

#[test]
fn the_forms_of_drafts_and_dumps_are_read_however_they_were_saved() {
    let text = read("tests/data/samples/forms.sql");
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), windows.as_bytes(), &utf16, text.replace('\n', "\r").as_bytes()] {
        let content = after_crypt(&[bytes]);
        assert_eq!((content.problems(), counts(&content)), (&[][..], [10, 9, 2]));
        let weenie = |class_id| content.weenie(class_id).unwrap();
        assert_eq!(weenie(800_010).name(), "It's; -- a /* chest */ \"#1\"");
        assert!(weenie(800_011).is_hidden() && !weenie(800_010).is_locked());
        assert_eq!(weenie(800_012).scale(), Fx::ONE / 2);
        let chest = content.instance(0x7020_0010).unwrap();
        assert_eq!((chest.place.cell.0, chest.place.angles[3], chest.source.line), (0x0200_0100, -4.37114E-08, 31));
    }
}

#[test]
fn what_mysql_refuses_is_named_by_its_line_and_costs_its_file_alone() {
    let int = "INSERT INTO weenie_properties_int (object_Id, type, value) VALUES";
    let action = "INSERT INTO weenie_properties_emote_action (emote_Id, `order`, type) VALUES";
    for (sql, line, cause) in [
        (format!("{int} (9, 1, 1);\n, (9, 2, 1);"), 2, "follows a `;`"),
        (format!("{int} (9, 1, 1)\n(9, 2, 1);"), 2, "expected `,` before another row"),
        (format!("{int} (9, 1, 1),\n(9, 1, 2);"), 2, "with this key already"),
        (format!("{int} (9, 1);"), 1, "2 values for 3 columns"),
        (format!("{int} (8, 1, 1);"), 1, "weenie 8, which no earlier row"),
        (format!("{int} (9, 1, NULL);"), 1, "`value` cannot be NULL"),
        (format!("{int} (9, 1, 0x80000000);"), 1, "`value` takes -2147483648 to 2147483647"),
        (format!("{int} (9, 1, 'many');"), 1, "takes a number"),
        (format!("{int} (9, 1, Flase);"), 1, "`Flase` is no value"),
        (format!("{int} (9, 1, {}1);", "(".repeat(100_000)), 1, "expected a value"),
        (format!("{action} (@parent_id, 0, 3);"), 1, "LAST_INSERT_ID"),
        (format!("{action} (77, 0, 3);"), 1, "has no emote"),
        ("\n/* never closed".into(), 2, "never closed"),
        ("\n\nINSERT INTO quest VALUES ('it's');".into(), 3, "expected `,` or `)`"),
        ("<<<<<<< HEAD".into(), 1, "merge conflict"),
        ("INSERT\u{A0}INTO weenie".into(), 1, "U+00A0"),
        ("INSERT INTO weenie_properties_ints VALUES (1);".into(), 1, "no table"),
        ("INSERT INTO weenie (class_Id, class_Nme) VALUES (1, 'a');".into(), 1, "no column `class_Nme`"),
        ("INSERT INTO weenie (class_Id) VALUES (1);".into(), 1, "`class_Name` is missing"),
        ("INSERT INTO weenie (class_Id, class_Name) VALUES (800001, 'a');".into(), 1, "already, at weenies.sql:4"),
        ("INSERT INTO weenie (class_Id, class_Name) VALUES (1, 'CryptKey');".into(), 1, "that of weenie 800004"),
        ("DELETE FROM weenie WHERE class_Id = 1\nINSERT INTO weenie VALUES (1);".into(), 2, "expected `;`"),
        (instance(0x7020_0000, 9, "1, 0, 0, 0", false), 1, "0x70200000 is taken"),
        (link(5, 6), 1, "from 0x00000005, which no earlier row places"),
        (link(0x7020_0000, 6).repeat(2), 2, "linked to 0x00000006 already"),
    ] {
        let before = "DELETE FROM weenie WHERE class_Id = 800002; INSERT INTO weenie (class_Id, class_Name) VALUES (9, 'nine'); ";
        let content = after_crypt(&[format!("{before}{sql}").as_bytes(), weenie(10, 1, "Later").as_bytes()]);
        let [problem] = content.problems() else { panic!("{sql}: {:?}", content.problems()) };
        assert!(problem.is_refused && problem.text.contains(cause), "{problem:?}");
        assert_eq!((problem.source.file, problem.source.line, counts(&content)), (2, line, [8, 6, 0]), "{problem:?}");
        assert!(content.weenie(800_002).is_some() && content.weenie(9).is_none());
    }
}

#[test]
fn deletes_cascade_as_the_database_has_them() {
    let linked = link(0x7020_0003, 0x7020_0004);
    for (sql, expected) in [
        ("DELETE FROM weenie WHERE class_Id = 800003", [6, 6, 1]),
        ("DELETE FROM landblock_instance WHERE landblock = 512", [7, 0, 0]),
        ("DELETE FROM landblock_instance WHERE (guid >= 0x70200004 AND guid <= 0x70200FFF)", [7, 4, 1]),
        ("DELETE FROM landblock_instance WHERE guid > 0x70200003 AND guid < 0x70200004", [7, 6, 1]),
        ("DROP TABLE IF EXISTS weenie; DROP TABLE weenie_properties_int; TRUNCATE landblock_instance_link", [0, 6, 0]),
    ] {
        let content = after_crypt(&[linked.as_bytes(), sql.as_bytes()]);
        assert_eq!((content.problems(), counts(&content)), (&[][..], expected), "{sql}");
    }
}

#[test]
fn a_statement_that_is_not_run_is_warned_of_if_it_would_change_the_content() {
    let again = property(800_001, "int", 93, "4");
    let sql = format!(
        "UPDATE quest SET a = 1;\nUPDATE weenie SET type = 1;\nDELETE FROM weenie_properties_int WHERE type = 93;\n{again}"
    );
    let content = after_crypt(&[sql.as_bytes()]);
    let lines: Vec<_> = content.problems().iter().map(|problem| (problem.source.line, problem.is_refused)).collect();
    assert_eq!(lines, [(2, false), (3, false)]);
}

#[test]
fn a_row_with_no_guid_gets_the_next() {
    let sql = format!(
        "INSERT INTO landblock_instance (weenie_Class_Id, {PLACE}, is_Link_Child) VALUES (7, 1, 0, 0, 0, 1, 0, 0, 0, 0)"
    );
    assert_eq!(after_crypt(&[sql.as_bytes()]).instance(0x7020_0006).unwrap().weenie, 7);
}

#[test]
fn files_folders_and_zip_files_run_in_order_and_later_ones_win() {
    let sandbox = crypt("");
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let rename = "DELETE FROM weenie WHERE class_Id = 9;".to_owned() + &weenie(9, 1, "Nine");
    for (name, text) in [("b/2.SQL", property(9, "int", 1, "1")), ("b/1.sql", rename), ("read.me", "not SQL".into())] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    sandbox.write("release.zip", zip.finish().unwrap().into_inner());
    sandbox.write("last.sql", "DELETE FROM landblock_instance WHERE landblock = 0x0200");
    let result = sandbox.run("lint --content release.zip --content last.sql --stock sql --json").with_status(0).json();
    assert_eq!(["files", "weenies", "instances"].map(|count| result["counts"][count].as_u64().unwrap()), [6, 8, 0]);

    sandbox.write("empty/read.me", "");
    sandbox.write("broken.zip", "PK");
    for (path, cause) in
        [("empty", "holds no .sql file"), ("broken.zip", "as a zip file"), ("gone.sql", "cannot be read")]
    {
        sandbox.run(&format!("lint --content {path}")).with_status(2).saying(path).saying(cause);
    }
}

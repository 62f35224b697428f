//! Notes on marks, and players' names.

use doorstep_replay::Recording;
use doorstep_script::Script;

use crate::commands::sandbox_with_hut;
use crate::{HUT, record};

const SCRIPT: &str = "player Ann\nwait 3\nmark “on step #3” # why\nwait 2\nmark\nplayer 1\nwait 3\nMARK no quotes";

#[test]
fn notes_and_names_are_recorded_and_change_no_state() {
    let recording = Recording::read("", &record(&HUT, SCRIPT)).unwrap();
    let marks: Vec<_> = recording.noted_marks().map(|mark| (mark.tick, mark.player, mark.note)).collect();
    assert_eq!(marks, [(4, 0, Some("on step #3")), (4, 1, Some("no quotes")), (6, 0, None)]);
    assert_eq!([0, 1].map(|player| recording.captions().name(player)), [Some("Ann"), None]);
    let bare = SCRIPT.replace("“on step #3”", "").replace("no quotes", "");
    assert_eq!(Recording::read("", &record(&HUT, &bare)).unwrap().stored_state(6), recording.stored_state(6));
}

#[test]
fn a_script_of_a_recording_has_its_notes() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", format!("world hut.toml\n{SCRIPT}"));
    sandbox.run("run a.walk --record a.rec").with_status(0);
    sandbox.run("script a.rec --ticks 2..").with_status(0).saying("wait 1\nmark \"on step #3\"\nwait 2\nmark\n");
}

#[test]
fn a_note_that_is_too_long_is_refused() {
    let error = Script::parse("a.walk", &format!("mark {}", "é".repeat(201))).unwrap_err();
    assert_eq!(error.to_string(), "a.walk: line 1: a note has at most 200 characters");
}

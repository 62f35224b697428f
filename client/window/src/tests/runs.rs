//! Playing, recording and viewing.

use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::runs;
use doorstep_sim::replay::Recording;
use doorstep_sim::{InputEvent, Streamer};
use doorstep_tools::diagnose::{Explainer, ProbeKind};
use glam::Vec2;

use super::{BEFORE_THE_INN, spawn, village};
use crate::camera::{Rig, Viewpoint};
use crate::controls::Motion;
use crate::overlays::Ink;
use crate::picking::object_under;
use crate::session::Session;
use crate::timeline::Seek;
use crate::{Overlay, Review, Run, Solo};

fn session(run: Run<'_>) -> Session<'_> {
    Session::new(run, ProbeLog::new(&ProbeArgs::default())).unwrap()
}

fn to(path: &Path) -> RecordArgs {
    RecordArgs { record: Some(path.into()), ..RecordArgs::default() }
}

fn play(path: &Path) -> Session<'static> {
    let world = village();
    session(Run::Solo(Box::new(Solo::new(spawn(&world, BEFORE_THE_INN), &world.origin, &to(path)).unwrap())))
}

fn view(path: &Path, branch: &Path) -> Session<'static> {
    session(Run::Review(Box::new(
        Review::new(&runs::open(path, &Default::default(), false).unwrap(), path, to(branch)).unwrap(),
    )))
}

/// Two seconds of play, in frames of the given length: into the inn, a mark, a look and a jump.
fn walk_in(session: &mut Session<'_>, frame_milliseconds: u64, mut draw: impl FnMut(&Session<'_>)) {
    for now in (0..2000).step_by(frame_milliseconds as usize) {
        match now {
            0 => session.controls.press(Motion::Forward, 0),
            600 => session.controls.send(InputEvent::Mark),
            1200 => session.controls.look(0.7),
            1400 => session.controls.press(Motion::Jump, 0),
            1800 => session.controls.release(Motion::Jump, 0),
            _ => {}
        }
        session.advance(Duration::from_millis(frame_milliseconds)).unwrap();
        draw(session);
    }
}

#[test]
fn a_recording_is_the_same_at_any_frame_rate_size_camera_and_overlays() {
    let folder = tempfile::tempdir().unwrap();
    let every_overlay = Overlay::value_variants();
    let recordings = [
        (200, [320.0, 200.0], Viewpoint::First, &[][..]),
        (40, [3840.0, 2160.0], Viewpoint::Third, every_overlay),
        (8, [600.0, 900.0], Viewpoint::Free, &[Overlay::Trail]),
    ]
    .map(|(frame, size, viewpoint, overlays)| {
        let path = folder.path().join(format!("{frame}.rec"));
        let (mut session, mut rig, mut world) = (play(&path), Rig::new(viewpoint), Streamer::new(village().source));
        walk_in(&mut session, frame, |session| {
            let moment = session.moment();
            let camera = rig.follow(&mut world, &moment, size.into(), 0.01);
            world.ask(|view| object_under(view, &moment.current.objects, &camera, Vec2::from(size) / 2.0)).unwrap();
            let annotations =
                session.watch.history.annotations(0, moment.current.tick, overlays.iter().copied().collect());
            Ink { anchor: camera.anchor(), vertices: Vec::new() }.add_overlays(
                world.world(),
                &moment,
                &annotations,
                false,
            );
        });
        let state = session.finish().unwrap().unwrap().state;
        assert!(
            state.tick == 60 && state.players[0].body.position.cell.is_indoor() && !state.players[0].body.is_grounded()
        );
        let run = runs::open(&path, &Default::default(), false).unwrap();
        let (replayed, divergence) = run.recording.replay(run.world.source, &mut []).unwrap();
        assert_eq!((replayed.state(), divergence), (&state, None));
        std::fs::read(path).unwrap()
    });
    assert!(recordings.iter().all(|bytes| *bytes == recordings[0]));
}

#[test]
fn the_picture_moves_evenly_and_turns_with_the_mouse_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = play(&folder.path().join("even.rec"));
    session.controls.press(Motion::Forward, 0);
    session.advance(Duration::from_millis(100)).unwrap();
    let mut last = session.moment().pose(0).unwrap();
    for _ in 0..30 {
        session.controls.look(0.001);
        session.advance(Duration::from_millis(7)).unwrap();
        let pose = session.moment().pose(0).unwrap();
        assert!((pose.feet.distance(last.feet) - 4.0 * 0.007).abs() < 0.000_1, "{last:?} {pose:?}");
        assert!((pose.heading - last.heading - 0.001).abs() < 0.000_01, "{last:?} {pose:?}");
        last = pose;
    }
}

#[test]
fn a_mark_just_before_quitting_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("late.rec");
    let mut session = play(&path);
    session.toggle_pause().unwrap();
    session.controls.send(InputEvent::Mark);
    session.advance(Duration::from_millis(100)).unwrap();
    session.finish().unwrap();
    assert_eq!(runs::open(&path, &Default::default(), false).unwrap().recording.marks().collect::<Vec<_>>(), [1]);
}

#[test]
fn a_note_goes_on_its_mark_while_the_walk_goes_on_and_a_copy_so_far_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("noted.rec");
    let mut session = play(&path);
    session.controls.press(Motion::Forward, 0);
    session.mark();
    session.advance(Duration::from_millis(200)).unwrap();
    assert!(session.has_fresh_mark());
    session.note("late".into()).unwrap();
    assert!(!session.has_fresh_mark());
    // A mark has no tick while the run is paused.
    session.toggle_pause().unwrap();
    session.mark();
    session.note("early".into()).unwrap();
    let copy = Recording::read("copy", &session.recorded_so_far().unwrap().unwrap()).unwrap();
    session.mark();
    session.finish().unwrap();

    let whole = runs::open(&path, &Default::default(), false).unwrap().recording;
    let marks = |recording: &Recording| recording.noted_marks().map(|mark| mark.to_string()).collect::<Vec<_>>();
    let expected = ["Player 0 marked tick 1: late", "Player 0 marked tick 7: early", "Player 0 marked tick 8"];
    assert_eq!(marks(&whole), expected);
    assert_eq!(marks(&copy), expected[..2]);
    assert!(
        !copy.is_truncated()
            && copy.inputs_between(0, u32::MAX).unwrap().iter().all(|inputs| inputs.frames[0].forward > 0)
    );
}

#[test]
fn the_last_hit_does_not_outlive_a_teleport() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = play(&folder.path().join("hit.rec"));
    session.controls.press(Motion::Forward, 0);
    (0..20).for_each(|_| session.advance(Duration::from_millis(200)).unwrap());
    session.controls.release_all();
    session.controls.send(InputEvent::Teleport(BEFORE_THE_INN.parse().unwrap()));
    session.advance(Duration::from_millis(200)).unwrap();
    let hit_at = |tick| session.watch.history.annotations(0, tick, Default::default()).last_hit;
    assert!(hit_at(120).is_some());
    assert_eq!([hit_at(121), hit_at(126)], [None, None]);
}

#[test]
fn a_viewer_tells_a_tick_as_explain_does_however_it_got_there() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.walk");
    std::fs::write(&path, "spawn 0xA9B40026 [107 122 94]\nhold forward for 60\nwait 200\nmark \"a wall\"\nwait 5")
        .unwrap();
    let run = runs::open(&path, &Default::default(), false).unwrap();
    let mut viewer = view(&path, &folder.path().join("branch.rec"));
    for seek in [Seek::Mark { forward: true }, Seek::To(59), Seek::By(1), Seek::By(-50), Seek::To(0)] {
        viewer.seek(seek).unwrap();
        let mut explainer = Explainer::new(viewer.watch.current.tick);
        run.recording.replay(run.world.source.clone(), &mut [&mut explainer]).unwrap();
        assert_eq!(viewer.account(), Some(&explainer.accounts()[0]), "{seek:?}");
    }
    assert_eq!(viewer.timeline().unwrap().remarks_at(261).next().unwrap().text, "Marked: a wall");
}

#[test]
fn a_viewer_seeks_to_what_was_played_probes_at_once_and_branches() {
    let folder = tempfile::tempdir().unwrap();
    let [path, branch] = ["played.rec", "branch.rec"].map(|name| folder.path().join(name));
    let mut played = play(&path);
    let mut states = vec![played.watch.current.clone()];
    walk_in(&mut played, 20, |session| states.push(session.watch.current.clone()));
    states.dedup();
    played.finish().unwrap();

    let mut viewer = view(&path, &branch);
    let timeline = viewer.timeline().unwrap().clone();
    let changes =
        states.windows(2).filter(|pair| pair[0].players[0].body.position.cell != pair[1].players[0].body.position.cell);
    assert_eq!(timeline.cell_changes(0), changes.map(|pair| pair[1].tick).collect::<Vec<_>>());
    assert_eq!((timeline.remarks[0].tick, timeline.cell_changes(0).len()), (19, 3), "doorway, vestibule, room");
    for (seek, tick) in [
        (Seek::To(99), 60),
        (Seek::By(-1), 59),
        (Seek::To(0), 0),
        (Seek::Mark { forward: true }, 19),
        (Seek::By(11), 30),
    ] {
        viewer.seek(seek).unwrap();
        assert_eq!((&viewer.watch.current, viewer.is_paused()), (&states[tick], true));
    }

    assert!(viewer.watch.lines.is_empty());
    viewer.watch.log.prober.set.set(ProbeKind::IndoorWalkable, true);
    viewer.probe_again();
    assert!(matches!(&viewer.watch.lines[..], [line] if line.tick == 30 && line.hit().is_some()));
    viewer.watch.log.prober.set.set(ProbeKind::IndoorWalkable, false);

    viewer.take_over().unwrap();
    viewer.controls.press(Motion::Backward, 0);
    viewer.advance(Duration::from_millis(200)).unwrap();
    let end = viewer.finish().unwrap().unwrap().state;
    assert!(end.tick == 36 && end.players[0].body.position.origin.y < states[30].players[0].body.position.origin.y);
    let mut branched = view(&branch, &path);
    assert_eq!(branched.timeline().unwrap().divergence(), None);
    for (tick, state) in [(30, &states[30]), (36, &end)] {
        branched.seek(Seek::To(tick)).unwrap();
        assert_eq!(&branched.watch.current, state);
    }
    assert!(branched.take_over().unwrap_err().to_string().contains("a file that is needed"));
}

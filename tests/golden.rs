//! Every script and recording in `recordings/`, against its snapshot in `snapshots/`, and whether those runs cover the rules.
//!
//! This is the quick check after an edit of the physics. The invariants are slow, and `tests/tests/recordings/goldens.rs`
//! holds the same runs to those.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io, panic};

use doorstep_golden::{Golden, Invariants, RulesChoice, Suite, Summary};
use doorstep_physics::probe::{Event, Rule, RulesFired};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_replay::{Flow, Observer, RunError, Tick};

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap());

/// Shows insta a snapshot, and returns whether insta lets it pass. Under `cargo insta test` it lets any pass, and that
/// command fails afterward for the snapshots that await review.
fn insta_passes(golden: &Golden, snapshot: &str) -> bool {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(&golden.snapshots);
    settings.set_input_file(&golden.path);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let compare = || settings.bind(|| insta::assert_snapshot!(golden.snapshot_name(), snapshot));
    catch_unwind(AssertUnwindSafe(compare)).is_ok()
}

/// Whether insta may write files. It decides by the same variables.
fn may_write() -> bool {
    match env::var("INSTA_UPDATE").as_deref() {
        Ok("auto") | Err(_) => env::var_os("CI").is_none(),
        Ok(mode) => mode != "no",
    }
}

/// Keeps insta's panic for each changed snapshot, with its backtrace, from burying the summary.
fn silence_insta() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(|message| message.starts_with("snapshot assertion for")) {
            print(info);
        }
    }));
}

#[test]
fn every_golden_run_matches_its_snapshot() {
    silence_insta();
    let (mut reports, mut insta_passes_all) = (Vec::new(), true);
    for golden in &SUITE.goldens {
        let (report, outcome) = SUITE.examine(golden, RulesChoice::Own, Invariants::Skipped);
        // A run with a fault is not offered for review.
        if let Some(outcome) = outcome.as_ref().filter(|_| report.faults.is_empty() && !report.takes_force) {
            // A new version of the rules that changes nothing else in a snapshot is no change.
            let accepted = golden.accepted_snapshot().unwrap().filter(|_| report.change.is_none());
            insta_passes_all &= insta_passes(golden, accepted.as_ref().unwrap_or(&outcome.snapshot));
            if may_write() {
                golden.keep_baseline(outcome).unwrap();
            }
        } else if let Ok(Some(accepted)) = golden.accepted_snapshot() {
            // Or `--unreferenced delete` would delete the snapshot.
            insta_passes(golden, &accepted);
        }
        reports.push(report);
    }
    let summary = Summary::new(reports, &SUITE.orphans());
    assert!(!summary.has_faults(), "\n{summary}; the faults above cannot be accepted");
    assert!(summary.stale.is_empty(), "\n{summary}; `cargo run -- goldens --update` deletes what has no run");
    let recordings_hold = summary.runs.iter().all(|run| !run.takes_force);
    assert!(recordings_hold, "\n{summary}; a recording no longer replays, so the change needs a switch of the rules");
    assert!(insta_passes_all, "\n{summary}; if that is meant, `cargo insta review` accepts it");
    if !summary.ok {
        // The harness hides what a passing test prints, unless it is written like this.
        writeln!(io::stderr(), "\n{summary}\n").unwrap();
    }
}

/// An observer that notes every rule that acts.
#[derive(Default)]
struct RulesSeen(RulesFired);

impl Observer for RulesSeen {
    fn wants_probes(&self, _: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        for probe in tick.probes {
            if let Event::Acted { rule, .. } | Event::ContactWrite { rule, .. } = probe.event {
                self.0.insert(rule);
            }
        }
        Ok(Flow::Continue)
    }
}

/// Each script with its text, the shortest first. Wanders are left out, since they cover what they do by luck.
fn scripts() -> Vec<(&'static Golden, String)> {
    let scripts =
        SUITE.goldens.iter().filter(|golden| golden.name.ends_with(".walk") && !golden.name.starts_with("wanders/"));
    let mut scripts: Vec<_> = scripts.map(|golden| (golden, fs::read_to_string(&golden.path).unwrap())).collect();
    scripts.sort_by_key(|(_, text)| text.len());
    scripts
}

#[test]
fn every_rule_acts_in_a_golden_run() {
    let mut seen = RulesSeen::default();
    let scripts = scripts();
    // The camera is no part of a tick, so its rule leaves no probe. A script sees it through a condition.
    if scripts.iter().any(|(_, text)| text.lines().any(|line| line.starts_with("expect camera"))) {
        seen.0.insert(Rule::Clip);
    }
    let unseen = |seen: &RulesSeen| Rule::ALL.iter().filter(|&&rule| !seen.0.contains(rule)).collect::<Vec<_>>();
    for (golden, _) in scripts {
        if !unseen(&seen).is_empty() {
            // The first test reports a run that cannot be played.
            let _ = SUITE.play(golden, RulesChoice::Own, Invariants::Skipped, Some(&mut seen));
        }
    }
    assert!(unseen(&seen).is_empty(), "add scripts to recordings/ in which these rules act: {:?}", unseen(&seen));
}

/// Switches that no script in `recordings/` can show, each with the file under `tests/tests` and the test there that does.
const TESTED_ELSEWHERE: &[(Switch, &str, &str)] = &[
    // A digest is in no state.
    (Switch::WholeDigest, "game_data/retail.rs", "a_parts_bound_is_in_the_digest_from_version_2_on"),
    // The golden runs are also played on platforms whose harness reads no dumps.
    (Switch::DumpsInOwnLandblock, "game_data/dumps.rs", "a_building_that_is_measured_from_another_landblock"),
    // It saves work, and is meant to change no route.
    (Switch::OpenGroundIsWalkable, "reach/open_ground.rs", "every_way_that_it_takes_for_granted_can_be_walked"),
    // Only an embedder asks for such a move.
    (Switch::CuresInEveryMove, "objects/commands.rs", "a_single_move_has_the_cures_of_a_tick"),
];

/// Whether a script plays differently, or not at all, when `switch` is off.
fn depends_on(golden: &Golden, switch: Switch) -> bool {
    let play = |rules| SUITE.play(golden, rules, Invariants::Skipped, None);
    play(RulesChoice::Own).is_ok_and(|with| {
        with.rules().version() == Rules::MENDED.version()
            && !play(RulesChoice::Given(with.rules().without(switch)))
                .is_ok_and(|without| without.snapshot == with.snapshot)
    })
}

#[test]
fn every_switch_changes_a_golden_run_that_names_it() {
    let (scripts, mut complaints) = (scripts(), Vec::new());
    for &switch in Switch::ALL.iter().filter(|switch| TESTED_ELSEWHERE.iter().all(|(other, ..)| other != *switch)) {
        let name = format!("{switch:?}");
        if !scripts.iter().any(|(golden, text)| text.contains(&name) && depends_on(golden, switch)) {
            complaints.push(match scripts.iter().find(|(golden, _)| depends_on(golden, switch)) {
                Some((golden, _)) => format!("{name} changes {}; say so in a comment there", golden.name),
                None => format!("{name} changes no golden run; add a script that it does, and name it in a comment"),
            });
        }
    }
    for (switch, file, test) in TESTED_ELSEWHERE {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tests").join(file));
        if !text.is_ok_and(|text| text.contains(&format!("fn {test}"))) {
            complaints.push(format!("{switch:?} is said to be tested by {test} in {file}, which is not there"));
        }
    }
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

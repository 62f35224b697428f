//! Every script and recording in `recordings/`, against its snapshot in `snapshots/`, and whether those runs cover the rules.
//!
//! This is the quick check after an edit of the physics. The invariants are slow, and `tests/tests/recordings/goldens.rs`
//! holds the same runs to those.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, io, panic};

use doorstep_golden::{Golden, Invariants, RulesChoice, Suite, Summary};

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

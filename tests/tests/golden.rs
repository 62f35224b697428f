//! Every script and recording in `recordings/`, against its snapshot in `snapshots/`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use doorstep::golden::{self, Golden, RulesChoice};
use doorstep_tests::repository;

/// What is wrong with one run. Insta prints the snapshot's own difference.
fn faults(golden: &Golden) -> Vec<String> {
    let outcome = match golden.play(RulesChoice::Own) {
        Ok(outcome) => outcome,
        Err(error) => return vec![format!("{error:#}")],
    };
    let change = golden.change(&outcome).unwrap();
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(&golden.snapshots);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let compare = || settings.bind(|| insta::assert_snapshot!(golden.snapshot_name(), outcome.snapshot));
    let matches = catch_unwind(AssertUnwindSafe(compare)).is_ok();

    let mut faults = outcome.faults();
    if !matches || golden.needs_recording_anew(&outcome) {
        faults.push(change.map_or("its snapshot differs".into(), |change| change.to_string()));
    }
    faults
}

#[test]
fn every_golden_run_matches_its_snapshot() {
    let goldens = golden::find(&repository("")).unwrap();
    assert!(!goldens.is_empty());
    let named = |golden: &Golden| faults(golden).iter().map(|fault| format!("{}: {fault}", golden.name)).collect();
    let all: Vec<Vec<String>> = goldens.iter().map(named).collect();
    let advice = "if that is meant, `cargo run -- goldens --update --force` accepts it";
    assert!(all.concat().is_empty(), "\n{}\n{advice}", all.concat().join("\n"));
}

#[test]
fn every_snapshot_has_a_run() {
    let stale = golden::stale(&repository(""), &golden::find(&repository("")).unwrap());
    assert!(stale.is_empty(), "delete these, as `cargo run -- goldens --update` does: {stale:?}");
}

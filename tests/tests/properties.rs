//! The fuzzers' properties, on a few hundred seeded inputs each, and on every input kept in `fuzz/corpus`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;

use arbitrary::Unstructured;
use doorstep_geometry_oracles::{cell_sets, collision_paths, paths_reached, tree_queries};
use doorstep_physics::probe::CollisionPath;
use doorstep_tests::peers::check_datagrams;
use doorstep_tests::{oracles, repository};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn check(target: &str, cases: u32, property: impl Fn(&mut Unstructured) -> arbitrary::Result<()>) {
    let run =
        |bytes: &[u8]| property(&mut Unstructured::new(bytes)).expect("the generator makes an input of any bytes");
    for entry in fs::read_dir(repository("fuzz/corpus").join(target)).unwrap() {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        run(&fs::read(path).unwrap());
    }
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&proptest::collection::vec(any::<u8>(), 0..3000), |bytes| {
        run(&bytes);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn tree_queries_find_what_a_scan_finds() {
    check("tree_queries", 200, tree_queries);
}

#[test]
fn cell_sets_are_what_the_portals_lead_to() {
    check("cell_sets", 200, cell_sets);
}

#[test]
fn transitions_keep_their_rules() {
    check("collision_paths", 200, collision_paths);
}

#[test]
fn the_fuzzers_seeds_alone_reach_all_six_paths() {
    use CollisionPath::*;
    let reached = RefCell::new(BTreeSet::new());
    check("collision_paths", 0, |u| paths_reached(u).map(|paths| reached.borrow_mut().extend(paths)));
    assert_eq!(reached.into_inner(), [Placement, CheckWalkable, StepDown, Land, InContact, Airborne].into());
}

#[test]
fn no_datagram_breaks_a_peer() {
    check("datagrams", 0, |u| {
        check_datagrams(u.bytes(u.len())?);
        Ok(())
    });
}

#[test]
fn walks_in_generated_buildings_break_no_invariant() {
    check("walks", 40, oracles::walks);
}

#[test]
fn no_body_is_trapped_in_a_world_of_any_family() {
    check("traps", 4, oracles::traps);
}

#[test]
fn parsers_read_or_refuse_edited_samples() {
    check("parsers", 300, oracles::parsers);
}

#[test]
fn captures_are_imported_or_refused_and_keep_their_secrets() {
    check("captures", 150, oracles::captures);
}

#[test]
fn server_content_is_read_whole_or_refused_by_line() {
    check("content", 200, oracles::content);
}

//! The built-in human against what is known of the game's.

use std::sync::Arc;

use doorstep_formats::WorldFile;
use doorstep_sim::{Object, Rules};

use crate::{assert_near, moved, strides};

const LEVEL: &str = "landblock = 0xA9B3\n[terrain]\nheight = 94\nrings = 1";
const FRAME: f64 = 2.0 / 15.0;

#[track_caller]
fn play_under(rules: Rules, steps: &str) -> Vec<Object> {
    let world = WorldFile::parse_under("level", LEVEL, rules, |_| Err(String::new())).unwrap();
    crate::play(Arc::new(world), &format!("body gait animated\nspawn 0xA9B3001A [90 30 94]\n{steps}"))
}

#[track_caller]
fn play(steps: &str) -> Vec<Object> {
    play_under(Rules::ORIGINAL, steps)
}

#[track_caller]
fn north(steps: &str) -> f64 {
    strides(&play(steps)).iter().sum()
}

#[test]
fn a_stop_from_a_run_coasts_the_same_at_any_rate() {
    for (rate, ticks) in [(0.5, 41), (1.0, 30), (1.458, 31), (1.976, 47), (3.0, 20), (4.5, 33), (12.5, 9)] {
        let coast = strides(&play(&format!("run {rate}\nhold forward for {ticks}\nstop"))).split_off(ticks);
        assert_near(coast.iter().sum(), 0.7884, 0.000_01);
        assert!(coast.len() <= 13, "all of it comes within 0.45 s");
        for (frames, metres) in [(3, 0.3409), (5, 0.5681), (7, 0.7241), (8, 0.7565)] {
            assert_near(coast[..frames].iter().sum(), metres, 0.000_1);
        }
    }
}

#[test]
fn a_run_from_rest_covers_its_start_and_then_whole_frames() {
    for rate in [1.0, 1.458, 1.976, 4.5] {
        let frames = (north(&format!("run {rate}\nhold forward for 40")) - 0.7664) / FRAME;
        assert_near(frames, frames.round(), 0.000_1);
        assert_near(frames, 40.0 * rate - 10.0, 0.55);
    }
}

#[test]
fn the_start_of_a_run_has_the_measured_frames() {
    let start = strides(&play("run 1\nhold forward for 11"));
    let measured =
        [(1, 0.025), (2, 0.088), (4, 0.2536), (6, 0.4166), (7, 0.5026), (9, 0.6784), (10, 0.7664), (11, 0.8997)];
    for (frames, metres) in measured {
        assert_near(start[..frames].iter().sum(), metres, 0.000_1);
    }
}

#[test]
fn a_tap_of_either_key_goes_as_far_as_the_clients() {
    assert_near(north("run 1.41\nhold forward for 7\nstop"), 1.66, 0.01);
    assert_near(north("run 1.409\nhold back for 8"), -0.053, 0.000_1);
    assert_near(north("run 1.409\nhold back for 8\nstop"), -0.7805, 0.000_1);
    assert!(north("hold forward for 8\nstop") <= 0.835);
}

#[test]
fn rules_2_keep_their_own_frames_and_their_steady_gait() {
    let rules = Rules::original_numbered(2).unwrap();
    assert_near(strides(&play_under(rules, "hold forward for 300\nstop"))[300..].iter().sum(), 0.8, 0.000_1);
    for (rules, is_animated) in [(rules, false), (Rules::ORIGINAL, true), (Rules::MENDED, false)] {
        let world = WorldFile::parse_under("level", LEVEL, rules, |_| Err(String::new())).unwrap();
        let players = crate::play(Arc::new(world), "spawn 0xA9B3001A [90 30 94]\nwait 1");
        assert_eq!(players[0].spec.gait.motion_table().is_some(), is_animated, "{rules}");
    }
}

#[test]
fn a_walk_averages_what_the_games_does_and_coasts_too() {
    let walk = strides(&play("hold forward for 300\nstop"));
    assert_near(walk[..300].iter().sum::<f64>() / 10.0, 2.54, 0.005);
    assert_near(walk[300..].iter().sum(), 0.4305, 0.000_1);
}

#[test]
fn a_turn_has_the_games_rate_and_no_run_on() {
    for keys in ["turn-right", "forward turn-right"] {
        let players = play(&format!("run 2\nhold {keys} for 30\nwait 20"));
        let [released, end] = [30, 50].map(|tick| players[tick].body.position.heading);
        assert_near(released.to_degrees().to_f64().to_radians(), 2.25, 0.075);
        assert_eq!(released, end);
    }
}

#[test]
fn a_reversal_first_comes_to_a_stop() {
    let back = strides(&play("run\nhold forward for 30\nhold back for 90")).split_off(30);
    assert_near(back.iter().filter(|&&stride| stride > 0.0).sum(), 0.7884, 0.000_1);
    assert_near(back[50..].iter().sum::<f64>() / 40.0 * 30.0, -0.65 * 2.6, 0.07);
}

#[test]
fn tapping_a_key_piles_up_no_starts_and_stops() {
    let players = play("run\nrepeat 40\nhold forward for 1\nwait 1\nend\nstop");
    assert!(players.len() <= 80 + 25, "{}", players.len());
}

#[test]
fn a_landing_at_a_run_starts_the_legs_afresh() {
    let players = play("run 1.925\nhold forward for 30\njump 0.3\nhold forward for 90");
    let landed = 31 + players[31..].iter().position(|player| player.body.is_grounded()).unwrap();
    let after = strides(&players[landed..]);
    let fastest =
        |ticks| after.windows(ticks).map(|run| run.iter().sum::<f64>() * 30.0 / ticks as f64).fold(0.0, f64::max);
    assert!(fastest(3) < 12.5, "{}", fastest(3));
    assert_near(fastest(15), 10.3, 0.8);
}

#[test]
fn a_jump_takes_off_at_full_speed_even_in_a_start() {
    assert_near(play("run 2\nhold forward for 1\njump\nhold forward for 1")[2].body.velocity.y.to_f64(), 8.0, 0.001);
}

#[test]
fn a_jump_charged_standing_holds_the_body_but_lets_it_turn() {
    let players = play("run 2\ncharge\nhold forward for 9\nhold forward turn-left for 1\njump\nhold forward for 1");
    assert_eq!(moved(&players[0], &players[10]), [0.0; 3]);
    assert_ne!(players[10].body.position.heading, players[0].body.position.heading);
    assert_near(players[11].body.velocity.horizontal().length().to_f64(), 8.0, 0.001);

    let run = north("run\nhold forward for 30");
    assert_eq!(north("run\nhold forward for 1\ncharge\nhold forward for 29"), run);
    assert_eq!(north("run\ncharge\nhold forward for 9\ncharge off\nhold forward for 30"), run);
}

#[test]
fn too_heavy_a_burden_refuses_the_charge_and_the_jump() {
    let text = "body gait animated burden 2\ncharge\nhold forward for 9\njump\nhold forward for 1\nexpect grounded";
    let players = crate::play(doorstep_io::worlds::open(None, None).unwrap().source, text);
    assert_ne!(moved(&players[0], &players[9]), [0.0; 3]);
}

#[test]
fn only_the_game_loses_one_of_two_modifiers_at_a_change_of_pace() {
    let steps = "run\nhold forward for 20\nhold forward right turn-right for 5\nhold right turn-right back for 50";
    let kept = |rules| play_under(rules, steps).last().unwrap().legs.to_string();
    assert_eq!(kept(Rules::MENDED), "walk -0.65 + turn 1.50 + sidestep 1.25");
    let drift = |rules| play_under(rules, steps).last().unwrap().legs.animation.unwrap().sequence.velocity.x.to_f64();
    assert_near(drift(Rules::MENDED), 1.56, 0.000_1);
    assert_eq!(drift(Rules::ORIGINAL), 0.0);
}

#[test]
fn a_teleport_stops_the_legs_and_a_correction_does_not() {
    let coast =
        |step: &str| strides(&play(&format!("run\nhold forward for 30\n{step} 0xA9B3001A [90 30 94]\nwait 1\nstop")));
    assert_eq!(coast("teleport").len(), 31);
    assert_near(coast("correct")[31..].iter().sum(), 0.7884 - 0.1136, 0.000_1);
}

#[test]
fn goto_ends_at_rest_on_its_point_from_any_distance() {
    for pace in ["walk", "run", "run 4.5"] {
        for distance in [0.1, 0.4, 1.0, 1.6, 2.1, 7.3] {
            let y = 30.0 + distance;
            play(&format!("{pace}\ngoto 90 {y}\nexpect resting and near 90 {y} and heading 0"));
        }
    }
}

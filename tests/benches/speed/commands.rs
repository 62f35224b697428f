//! Commands that read a recording, each as a multiple of a plain replay of it.

use std::process::Stdio;
use std::time::Instant;

const TWO_HOURS: u32 = 2 * 3600 * doorstep_sim::TICKS_PER_SECOND;
const RUNS: usize = 5;

pub fn against_replay() {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.run(&format!("explore --record a.rec --ticks {TWO_HOURS} --seed 1")).with_status(0);
    let median_seconds = |command: &str| {
        let mut seconds = [0.0; RUNS].map(|_| {
            let start = Instant::now();
            assert!(
                sandbox
                    .command(&format!("{command} a.rec"))
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            start.elapsed().as_secs_f64()
        });
        seconds.sort_by(f64::total_cmp);
        seconds[RUNS / 2]
    };
    let replay = median_seconds("replay");
    println!("  replay of two hours in the village: {replay:.2} s");
    for command in ["replay --check", "trace", "triage", "explain", "report -o a.html"] {
        println!("  {command}: {:.2} replays", median_seconds(command) / replay);
    }
}

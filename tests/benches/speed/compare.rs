//! `doorstep compare` with `doorstep resolve -` as the port: making, sending, resolving and judging the cases.

use std::process::Command;
use std::time::Instant;

use doorstep_tests::sandbox::Said;
use doorstep_tests::town_folder;

const DOORSTEP: &str = env!("CARGO_BIN_EXE_doorstep-under-test");

pub fn against_resolve() {
    for flags in [&[][..], &["--whole-ticks"]] {
        let mut command = Command::new(DOORSTEP);
        command.current_dir(town_folder()).args(["compare", "--world", ".", "--count", "100000", "--json"]).args(flags);
        let start = Instant::now();
        let report =
            Said::by(command.arg("--with").arg(format!("'{DOORSTEP}' resolve - --world ."))).with_status(0).json();
        assert_eq!(report["agreed"], 100_000);
        println!("  100,000 cases {flags:?} in {:.1} s", start.elapsed().as_secs_f64());
    }
}

//! `doorstep compare` with `doorstep resolve -` as the port: making, sending, resolving and judging the cases. And
//! finding the causes of a port's wrong answers.

use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use doorstep_io::worlds::open_under;
use doorstep_sim::{Rules, WorldSource};
use doorstep_tests::ports::{Bug, Port};
use doorstep_tests::sandbox::Said;
use doorstep_tests::town_folder;
use doorstep_tools::compare::{Referee, Tally};
use doorstep_tools::explore::{CaseMaker, CasePlan};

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

/// One port has faults that can all be proved. The other also has one that cannot, which costs every fruitless try.
pub fn explaining() {
    let world: Arc<dyn WorldSource> = open_under(town_folder().to_str(), None, Rules::ORIGINAL).unwrap().source;
    let cases: Vec<_> = CaseMaker::new(&world, CasePlan::default()).unwrap().take(20_000).collect();
    let provable = [Bug::NoStepUp, Bug::NoEdgeSlide, Bug::NoBounce, Bug::NoCylinders];
    for bugs in [&provable[..], &[&provable[..], &[Bug::FirstFloor]].concat()] {
        let mut port = Port::new(world.clone(), bugs);
        let answers: Vec<_> = cases.iter().map(|case| port.answer(case)).collect();
        let (start, mut referee, mut tally) = (Instant::now(), Referee::new(world.clone()), Tally::default());
        cases.iter().zip(answers).for_each(|(case, answer)| tally.add(case, &referee.judge(case, answer).unwrap()));
        let comparison = tally.explain(&mut [referee]);
        let groups: Vec<_> = comparison.groups.iter().map(|it| format!("{} {}", it.ids.len(), it.name)).collect();
        let seconds = start.elapsed().as_secs_f64();
        println!("  20,000 cases, {} wrong, in {seconds:.1} s: {}", comparison.wrong, groups.join(", "));
    }
}

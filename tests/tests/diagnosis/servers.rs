//! What the commands make of a server's recording, which has moving objects and may have no player.

use doorstep_io::runs;
use doorstep_sim::replay::{Driver, Recorder, TickInputs};
use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, sandbox};

/// A folder with `absent.walk`, whose one player never joins, and with the same run and no player as `none.rec`.
fn server() -> Sandbox {
    let (sandbox, script) = (sandbox!(), repository("tests/data/reports/server.walk"));
    let run = runs::open(&script, &Default::default(), false).unwrap();
    let mut driver = Driver::empty(run.world.source.clone());
    let mut recorder = Recorder::new(Vec::new(), &run.world.origin, &driver).unwrap();
    for inputs in run.recording.inputs_between(0, run.recording.ticks()).unwrap() {
        driver.play(&TickInputs { frames: Vec::new(), ..inputs }, &mut [&mut recorder]).unwrap();
    }
    sandbox.write("none.rec", recorder.finish().unwrap());
    sandbox.write("absent.walk", std::fs::read(script).unwrap());
    sandbox
}

#[test]
fn explain_tells_the_moving_objects() {
    let sandbox = server();
    for file in ["absent.walk", "none.rec"] {
        let names = |flags: &str| {
            let said = sandbox.run(&format!("explain {file} --tick 5 --json {flags}")).with_status(0).json();
            said["objects"].as_array().unwrap().iter().map(|it| it["name"].to_string()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(names(""), r#""Wolf-1" "Wolf-2" "Wolf-3" "Arrow-1""#);
        assert_eq!(names("--object gate --object wolf-2"), r#""Wolf-2" "Gate""#);
        sandbox
            .run(&format!("explain {file} --tick 5 --object arrow-1"))
            .with_status(0)
            .saying("because the foot ran into");
        sandbox.run(&format!("explain {file} --tick 5 --object arrow-3")).with_status(2).saying("no added object");
    }
}

#[test]
fn plot_draws_the_path_of_an_object() {
    let sandbox = server();
    sandbox.run("plot none.rec -o all.svg").with_status(0);
    assert!(["Wolf-1", "Arrow-4"].iter().all(|name| sandbox.read("all.svg").contains(&format!("none.rec, {name}"))));
    sandbox.run("plot absent.walk --object arrow-3 -o one.svg").with_status(0);
    let svg = sandbox.read("one.svg");
    assert!(svg.contains("absent.walk, Arrow-3") && !svg.contains("absent.walk, Wolf") && svg.contains(">Gate"));
    sandbox.run("plot none.rec --object bear -o one.svg").with_status(2).saying("no moving object \"bear\"");
}

#[test]
fn an_arrow_through_a_door_shrinks_to_a_few_lines() {
    let sandbox = server();
    for file in ["absent.walk", "none.rec"] {
        let shrink = |name: &str| {
            let mut command = sandbox.command(&format!("shrink {file} -o small.walk --force --keep"));
            doorstep_tests::sandbox::Said::by(command.arg(format!("object {name} y above 105")))
        };
        shrink("arrow-3").with_status(0);
        let script = sandbox.read("small.walk");
        assert!(script.lines().count() <= 10 && script.contains("Arrow-3") && !script.contains("Wolf"), "{script}");
        sandbox.run("run small.walk").with_status(0);
        shrink("bear").with_status(2).saying("is called `bear`");
    }
}

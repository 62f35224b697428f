//! `doorstep import`, on captures of the tests' own making.

mod archives;
mod files;
mod play;
mod privacy;
mod stand_in;

use doorstep_sim::Position;
use doorstep_tests::captures::{FORWARD, PLAYER, Session};
use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Sandbox;
use serde_json::Value;

/// A place in the village's street, facing north.
fn street(y: f64) -> Position {
    format!("0xA9B40025 [101 {y} 94.005]").parse().unwrap()
}

/// A run of one second at rate 2 from y = 99, and the stop.
fn run_and_stop() -> Session {
    let mut session = Session::default();
    session.time = 5.0;
    session.keys(Some(FORWARD), None, &street(99.0), 1);
    session.echo(PLAYER, None, 2.0);
    session.time = 6.0;
    session.keys(None, None, &street(106.4331), 1);
    session.time = 7.0;
    session.position(&street(107.2215));
    session
}

/// What came of an import.
struct Imported {
    sandbox: Sandbox,
    json: Value,
    script: String,
}

/// Imports a capture in the village.
#[track_caller]
fn import(file: impl AsRef<[u8]>, flags: &str) -> Imported {
    let sandbox = sandbox!();
    sandbox.write("capture", file);
    let json = sandbox.run(&format!("import capture -o a.walk --world village --json {flags}")).with_status(0).json();
    Imported { script: sandbox.read("a.walk"), json, sandbox }
}

impl Imported {
    /// The error at each report in whole centimetres, if it was compared.
    fn errors(&self) -> Vec<Option<i32>> {
        let error = |position: &Value| position["error"].as_f64().map(|metres| (metres * 100.0).round() as i32);
        self.json["positions"].as_array().unwrap().iter().map(error).collect()
    }

    /// Asserts that the imported script or its JSON contains `text`.
    #[track_caller]
    fn having(self, text: &str) -> Self {
        assert!(self.script.contains(text) || self.json.to_string().contains(text), "{}{}", self.script, self.json);
        self
    }
}

//! The result of playing a golden run.

use doorstep_io::runs::OpenRun;
use doorstep_sim::State;
use doorstep_sim::audit::Finding;
use doorstep_sim::replay::Divergence;

/// What this build makes of a golden run.
pub struct Outcome {
    /// The run.
    pub run: OpenRun,
    /// The text that insta compares.
    pub snapshot: String,
    /// The state that it ends in.
    pub end: State,
    /// Where the replay of a recording differs from it.
    pub divergence: Option<Divergence>,
    /// The first invariant that it breaks.
    pub finding: Option<Finding>,
    /// What has become of a recording's world file, unless it is as it was.
    pub note: Option<String>,
}

impl Outcome {
    /// What is wrong with it whatever its snapshot says: failed expectations, and a broken invariant.
    pub fn faults(&self) -> Vec<String> {
        self.run.failures.iter().map(ToString::to_string).chain(self.finding.iter().map(ToString::to_string)).collect()
    }
}

//! The invariants, the explorer and the shrinker.

mod catch_rates;
mod commands;
mod corners;
mod doorways;
mod exploring;
mod honesty;
mod invariants;
mod marks;
mod objects;
mod scale;
mod shrinking;

use std::sync::Arc;

use doorstep_audit::{Finding, Watch};
use doorstep_script::{Runner, Script};
use doorstep_sim::{WorldFile, WorldSource};

/// A hut with a closed door and a cellar, among a post, a boulder, a crate, a pond and a bank. The ground is at 10 m.
const YARD: &str = r#"
prop = [
  { at = [70, 50], cylinder = [0.5, 1] },
  { at = [74, 50], sphere = 1 },
  { at = [78, 50], box = [2, 2, 2] },
]

[terrain]
height = 10
rings = 0
bank = [{ x = [0, 24], y = [0, 192], height = 40 }]
pond = [{ x = [144, 168], y = [48, 72], depth = 0 }]

[[building]]
at = [60, 60]
room = [{ x = [-3, 3], y = [-3, 3] }, { x = [-3, 3], y = [-3, 3], floor = -3, height = 2.7 }]
doorway = [{ at = [0, -3], door = "Door" }]
floor_opening = [{ x = [-3, -1.5], y = [-1.6, 2.1] }]
ramp = [{ x = [-3, -1.5], y = [-1.6, 1.6], z = [-3, 0], up = "south" }]
"#;

/// A dungeon with a hole in its floor, over a shaft that is as narrow as a body.
const SHAFT: &str = "
room = [{ x = [0, 8], y = [0, 8] }, { x = [3.515, 4.485], y = [3.515, 4.485], floor = -8, height = 7.7 }]
floor_opening = [{ x = [3.515, 4.485], y = [3.515, 4.485] }]
";

/// Strolls about [`SHAFT`], and then is dropped down it.
const INTO_THE_SHAFT: &str = "
spawn 0xA9B40100 [1 1 0]
repeat 3
  goto 7 1
  hold turn-left left for 9
  goto 1 1
end
teleport 0xA9B40100 [4 4 0.5]
wait 120
";

fn world(text: &str) -> Arc<dyn WorldSource> {
    Arc::new(WorldFile::parse("world", text).unwrap())
}

/// The first invariant that a script breaks. Its expectations must hold.
#[track_caller]
fn audit(world: &Arc<dyn WorldSource>, script: &str) -> Option<Finding> {
    let script = Script::parse("script", script).unwrap();
    let (mut runner, mut watch) = (Runner::new(&script), Watch::new(world.clone()));
    script.start(world.clone()).unwrap().run(&mut runner, &mut [&mut watch]).unwrap();
    assert_eq!(runner.failures(), []);
    watch.finish().unwrap()
}

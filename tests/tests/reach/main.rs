//! `reach`, `travel`, room names, floor plans and shards, as a user meets them.

mod names;
mod open_ground;
mod search;
mod shards;
mod traffic;
mod travel;

use doorstep_tests::sandbox;
use doorstep_tests::sandbox::{Said, Sandbox};

/// A hall with a door to a store, a hole into a crypt, and a vault that nothing leads to.
const KEEP: &str = r#"
start = { at = [1, 1] }
room = [
  { name = "hall", x = [0, 5], y = [0, 2.5] },
  { name = "store", x = [0, 2.5], y = [2.8, 5] },
  { name = "crypt", x = [2, 5], y = [0, 2.5], floor = -7, height = 6.7 },
  { name = "vault", x = [7, 9], y = [0, 2] },
]
doorway = [{ at = [1.2, 2.65], door = "Store door" }]
floor_opening = [{ x = [3.2, 5], y = [0, 2.5] }]
item = [{ name = "Rope", at = [2, 4.6] }, { name = "Gold", at = [8, 1] }]
"#;

/// A sandbox with this world in `world.toml`.
fn with_world(text: &str) -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("world.toml", text);
    sandbox
}

/// Runs a script in the sandbox's world, and checks the invariants.
fn walk(sandbox: &Sandbox, steps: &str) -> Said {
    sandbox.write("test.walk", format!("world world.toml\n{steps}"));
    sandbox.run("run test.walk --check")
}

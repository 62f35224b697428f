//! Lockstep sessions: their logic within one process, and `host` and `join` as real processes on loopback.

mod lobby;
mod logic;
mod process;
mod relay;
mod weather;
mod whole;

/// A script that starts at this x and y in the village's street, or in the inn if y is past its front room's wall.
fn script_at(x: f64, y: f64, steps: &str) -> String {
    let cell = if y > 125.6 { 0x010A } else { (x / 24.0) as u32 * 8 + (y / 24.0) as u32 + 1 };
    format!("spawn 0xA9B4{cell:04X} [{x} {y} 94.02]\n{steps}\n")
}

/// Players who all run at the inn's narrow entrance, and on into one corner of its common room.
fn crowd(players: usize) -> Vec<String> {
    let steps = "run 2\ngoto 101 123.5\ngoto 101 126.5\ngoto 97 125\nhold forward for 20\ngoto 101 128";
    (0..players)
        .map(|number| script_at(99.0 + 1.2 * (number % 4) as f64, 121.0 + 1.2 * (number / 4) as f64, steps))
        .collect()
}

/// One player opens the kitchen door, and the other waits for that and walks through. Each then sees who has the tankard.
fn door_and_item() -> Vec<String> {
    vec![
        script_at(
            102.5,
            133.5,
            "wait 40\nselect \"Kitchen door\"\nuse\ngoto 103 130.5\nselect Tankard\nuse\nexpect holding Tankard",
        ),
        script_at(
            102.5,
            132.0,
            "expect closed \"Kitchen door\"\nwait until open \"Kitchen door\"\ngoto 102.5 135.8\nexpect near 102.5 135.8\n\
             goto 102.5 133\ngoto 103 130.5\nselect Tankard\nuse\nexpect holding nothing",
        ),
    ]
}

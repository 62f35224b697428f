//! Differences between states, as text.

use doorstep_replay::{FieldDifference, distance_apart, state_differences};
use doorstep_sim::replay::{Divergence, Playback, RunError};
use doorstep_sim::{Fx, State};

use crate::runs::OpenRun;

/// A length in a unit that shows it, down to the smallest that there is.
pub fn length(length: Fx) -> String {
    match length.to_f64() {
        0.0 => "0 m".into(),
        metres if metres < 1e-6 => format!("{:.1} nm", metres * 1e9),
        metres if metres < 1e-3 => format!("{:.1} µm", metres * 1e6),
        metres => format!("{metres:.3} m"),
    }
}

/// An indented line for each field.
pub fn lines(found: &[FieldDifference]) -> impl Iterator<Item = String> {
    found.iter().map(|FieldDifference { player, field, values: [first, second], .. }| {
        let whose = player.map_or(String::new(), |player| format!("player {player} "));
        format!("  {whose}{field}: {first} against {second}")
    })
}

/// What the stored states of a recording show of a replay that diverged from it and ended in `end`.
pub fn against_replay(run: &OpenRun, divergence: &Divergence, end: &State) -> Result<Vec<String>, RunError> {
    let (recording, mut text) = (&run.recording, Vec::new());
    if let Some(stored) = recording.stored_ticks().find(|&tick| tick >= divergence.tick) {
        let mut playback = Playback::new(recording.clone(), run.world.source.clone(), &mut [])?;
        playback.seek(stored, &mut [])?;
        let found = recording.stored_state(stored).map(|state| state_differences(&state, playback.state()));
        if let Some(found) = found.filter(|found| !found.is_empty()) {
            text.push(format!("  at tick {stored}, recorded against replayed:"));
            text.extend(lines(&found));
        }
    }
    let apart = recording.stored_state(end.tick).map(|recorded| length(distance_apart(&recorded, end)));
    text.extend(apart.map(|apart| format!("  it ends {apart} from where it did, after {} ticks", end.tick)));
    Ok(text)
}

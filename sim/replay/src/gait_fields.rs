//! The state of an animated gait as named fields of text.

use doorstep_physics::motion::{Animation, Move};

/// The name and the exact value of each field of `animation`.
pub fn gait_fields(animation: &Animation) -> [(&'static str, String); 11] {
    fn list(items: impl Iterator<Item = String>) -> String {
        let items: Vec<_> = items.collect();
        if items.is_empty() { "none".into() } else { items.join(" ") }
    }
    let text = |it: &Move| format!("{} {}", it.command.name(), it.speed);
    let on_or_off = |on: bool| if on { "on" } else { "off" }.to_owned();
    let sequence = &animation.sequence;
    [
        ("keys", list(animation.keys.iter().flatten().map(text))),
        ("airborne", on_or_off(animation.airborne)),
        ("charging", on_or_off(animation.charging)),
        ("command", text(&animation.current)),
        ("modifiers", list(animation.modifiers.iter().map(text))),
        ("clips", list(sequence.clips.iter().map(|queued| format!("{} {}", queued.clip, queued.speed)))),
        ("playhead", sequence.playhead.to_string()),
        ("velocity", format!("{} {} {}", sequence.velocity.x, sequence.velocity.y, sequence.velocity.z)),
        ("spin", sequence.spin.to_string()),
        ("pending", list(sequence.pending.iter().map(|entry| format!("{} {}", entry.command.name(), entry.clips)))),
        ("done", sequence.done.to_string()),
    ]
}

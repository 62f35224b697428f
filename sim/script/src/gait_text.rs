//! The state of an animated gait as text: the `with gait` lines of a script.

use doorstep_physics::math::Fx;
use doorstep_physics::motion::{Animation, Command, MAX_MOVE_SPEED, Move, Pending, QueuedClip};

use super::words::{Words, quoted};

/// The limit of a playhead, a velocity or a spin. Every table that loads stays far within it.
const MAX_NUMBER: Fx = Fx::int(1_000_000);

/// Reads one of [`gait_fields`](doorstep_replay::gait_fields), name first, into `animation`.
pub(super) fn read_part(words: &mut Words<'_>, animation: &mut Animation) -> Result<(), String> {
    let name = words.keyword();
    let too_many = |_| format!("a gait cannot have so many {name}");
    let sequence = &mut animation.sequence;
    match name.as_str() {
        "keys" => {
            for key in read_list(words, read_move)? {
                let index = match key.command {
                    Command::Sidestep => 1,
                    Command::Turn => 2,
                    _ => 0,
                };
                animation.keys[index] = Some(key);
            }
        }
        "airborne" => animation.airborne = words.switch(&name)?,
        "charging" => animation.charging = words.switch(&name)?,
        "command" => animation.current = read_move(words)?,
        "modifiers" => animation.modifiers = read_list(words, read_move)?.as_slice().try_into().map_err(too_many)?,
        "clips" => sequence.clips = read_list(words, read_clip)?.as_slice().try_into().map_err(too_many)?,
        "playhead" => sequence.playhead = words.number("the playhead", -MAX_NUMBER..=MAX_NUMBER)?,
        "velocity" => sequence.velocity = words.vector("the velocity", MAX_NUMBER)?,
        "spin" => sequence.spin = words.number("the spin", -MAX_NUMBER..=MAX_NUMBER)?,
        "pending" => sequence.pending = read_list(words, read_pending)?.as_slice().try_into().map_err(too_many)?,
        "done" => sequence.done = read_count(words)?,
        _ => {
            let known = doorstep_replay::gait_fields(animation).map(|(name, _)| name).join(", ");
            return Err(format!("`with gait` is followed by one of {known}"));
        }
    }
    Ok(())
}

fn read_list<T>(words: &mut Words<'_>, read: fn(&mut Words<'_>) -> Result<T, String>) -> Result<Vec<T>, String> {
    let mut items = Vec::new();
    while !words.accept("none") && words.peek().is_some() {
        items.push(read(words)?);
    }
    Ok(items)
}

fn read_move(words: &mut Words<'_>) -> Result<Move, String> {
    Ok(Move { command: read_command(words)?, speed: read_speed(words)? })
}

fn read_clip(words: &mut Words<'_>) -> Result<QueuedClip, String> {
    Ok(QueuedClip { clip: words.whole("a clip's number", 0..=u16::MAX.into())? as u16, speed: read_speed(words)? })
}

fn read_pending(words: &mut Words<'_>) -> Result<Pending, String> {
    Ok(Pending { command: read_command(words)?, clips: read_count(words)? })
}

fn read_command(words: &mut Words<'_>) -> Result<Command, String> {
    let word = words.require("a command")?;
    let found = Command::ALL.into_iter().find(|command| word.eq_ignore_ascii_case(command.name()));
    found.ok_or_else(|| {
        format!("{} is no command; there are {}", quoted(word), Command::ALL.map(Command::name).join(", "))
    })
}

fn read_speed(words: &mut Words<'_>) -> Result<Fx, String> {
    words.number("a speed", -MAX_MOVE_SPEED..=MAX_MOVE_SPEED)
}

fn read_count(words: &mut Words<'_>) -> Result<u8, String> {
    Ok(words.whole("a number of clips", 0..=u8::MAX.into())? as u8)
}

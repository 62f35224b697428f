//! What each key does. Keys are named by their place on the keyboard, so that they lie alike in every layout.

use doorstep_sim::{Position, TICKS_PER_SECOND};
use winit::keyboard::{KeyCode, ModifiersState};

use super::controls::Motion;
use super::timeline::{Seek, Timeline};

/// Something that happens once, when a key is pressed or a button clicked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Use,
    Deselect,
    Mark,
    BeginNote,
    EndNote,
    Report,
    Screenshot,
    CopyLocation,
    TypeLocation,
    GoTo(Position),
    SwitchViewpoint,
    FreeCamera,
    Help,
    Debug,
    Explain,
    Pause,
    Seek(Seek),
    ChangeSpeed { faster: bool },
    NextPlayer,
    TakeOver,
    Quit,
}

/// What the window is doing, which decides what the keys do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Solo,
    /// A session is under way.
    Shared,
    /// A session has yet to begin.
    Lobby,
    /// A session has ended.
    Over,
    Viewer,
}

impl Mode {
    /// Whether there is a body for the keys to move.
    pub fn has_body(self) -> bool {
        matches!(self, Self::Solo | Self::Shared)
    }
}

/// The keys that do something just now, as the window lists them.
pub fn help(mode: Mode, timeline: Option<&Timeline>) -> Vec<(&'static str, &'static str)> {
    let (playing, viewing) = (mode.has_body(), mode == Mode::Viewer);
    let has = |test: fn(&Timeline) -> bool| timeline.is_some_and(test);
    let rows = [
        (playing, "W, X or S", "forward, back"),
        (playing, "A, D", "turn"),
        (playing, "Z, C", "sidestep"),
        (playing, "Shift", "walk"),
        (playing, "Space", "hold and release to jump"),
        (playing, "Click, R", "select, use"),
        (playing, "M", "mark: it happened here"),
        (playing, "Enter", "write a note on a mark"),
        (playing, "G", "go to a /loc"),
        (mode == Mode::Solo, "P", "pause"),
        (viewing, "Space", "play or pause"),
        (viewing, "Left, Right", "one tick (Shift: a second)"),
        (viewing, "Up, Down", "faster, slower"),
        (viewing, "Home, End", "start, end"),
        (has(|it| !it.remarks.is_empty()), "M", "next mark or finding (Shift: back)"),
        (has(|it| it.cell_changes.iter().any(|ticks| !ticks.is_empty())), "N", "next cell change (Shift: back)"),
        (has(|it| it.cell_changes.len() > 1), "Tab", "next player"),
        (viewing, "T", "take over from here"),
        (true, "Right drag", "look around"),
        (true, "V, wheel", "first or third person, zoom"),
        (true, "F", "free camera (Q, E: down, up)"),
        (true, "L", "copy the /loc"),
        (true, "F1", "hide these keys"),
        (mode != Mode::Lobby, "F2", "write a report of this run"),
        (true, "F3", "debug panel"),
        (viewing, "F4", "explain the tick"),
        (true, "F12", "save a screenshot"),
        (true, "Ctrl+Q", "quit"),
    ];
    rows.into_iter().filter(|row| row.0).map(|(_, keys, effect)| (keys, effect)).collect()
}

/// What holding a key does.
pub fn motion_of(key: KeyCode) -> Option<Motion> {
    Some(match key {
        KeyCode::KeyW | KeyCode::ArrowUp => Motion::Forward,
        KeyCode::KeyX | KeyCode::KeyS | KeyCode::ArrowDown => Motion::Backward,
        KeyCode::KeyA | KeyCode::ArrowLeft => Motion::TurnLeft,
        KeyCode::KeyD | KeyCode::ArrowRight => Motion::TurnRight,
        KeyCode::KeyZ => Motion::StepLeft,
        KeyCode::KeyC => Motion::StepRight,
        KeyCode::ShiftLeft | KeyCode::ShiftRight => Motion::Walk,
        KeyCode::Space => Motion::Jump,
        KeyCode::KeyE => Motion::Rise,
        KeyCode::KeyQ => Motion::Sink,
        _ => return None,
    })
}

/// What pressing a key does. This comes before [`motion_of`].
pub fn action_of(key: KeyCode, modifiers: ModifiersState, mode: Mode) -> Option<Action> {
    let (playing, viewing) = (mode.has_body(), mode == Mode::Viewer);
    let forward = !modifiers.shift_key();
    let step = if forward { 1 } else { TICKS_PER_SECOND as i32 };
    Some(match key {
        KeyCode::KeyQ if modifiers.control_key() || modifiers.super_key() => Action::Quit,
        KeyCode::KeyV => Action::SwitchViewpoint,
        KeyCode::KeyF => Action::FreeCamera,
        KeyCode::KeyL => Action::CopyLocation,
        KeyCode::F1 => Action::Help,
        KeyCode::F2 if mode != Mode::Lobby => Action::Report,
        KeyCode::F3 => Action::Debug,
        KeyCode::F4 if viewing => Action::Explain,
        KeyCode::F12 => Action::Screenshot,
        KeyCode::KeyP if viewing || mode == Mode::Solo => Action::Pause,
        KeyCode::KeyR if playing => Action::Use,
        KeyCode::Escape if playing => Action::Deselect,
        KeyCode::KeyM if playing => Action::Mark,
        KeyCode::Enter | KeyCode::NumpadEnter if playing => Action::BeginNote,
        KeyCode::KeyG if playing => Action::TypeLocation,
        KeyCode::Space if viewing => Action::Pause,
        KeyCode::ArrowLeft if viewing => Action::Seek(Seek::By(-step)),
        KeyCode::ArrowRight if viewing => Action::Seek(Seek::By(step)),
        KeyCode::ArrowUp if viewing => Action::ChangeSpeed { faster: true },
        KeyCode::ArrowDown if viewing => Action::ChangeSpeed { faster: false },
        KeyCode::Home if viewing => Action::Seek(Seek::To(0)),
        KeyCode::End if viewing => Action::Seek(Seek::To(u32::MAX)),
        KeyCode::KeyM if viewing => Action::Seek(Seek::Mark { forward }),
        KeyCode::KeyN if viewing => Action::Seek(Seek::CellChange { forward }),
        KeyCode::Tab if viewing => Action::NextPlayer,
        KeyCode::KeyT if viewing => Action::TakeOver,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_listed_exactly_where_it_acts() {
        for mode in [Mode::Solo, Mode::Shared, Mode::Lobby, Mode::Over] {
            for (name, key) in [
                ("P", KeyCode::KeyP),
                ("M", KeyCode::KeyM),
                ("Enter", KeyCode::Enter),
                ("G", KeyCode::KeyG),
                ("T", KeyCode::KeyT),
                ("F2", KeyCode::F2),
                ("F4", KeyCode::F4),
            ] {
                let listed = help(mode, None).iter().any(|row| row.0 == name);
                assert_eq!(listed, action_of(key, ModifiersState::empty(), mode).is_some(), "{name} in {mode:?}");
            }
        }
        assert_eq!(action_of(KeyCode::KeyP, ModifiersState::empty(), Mode::Shared), None);
    }
}

//! What each key does. Keys are named by their place on the keyboard, so that they lie alike in every layout.

use doorstep_sim::{Position, TICKS_PER_SECOND};
use winit::keyboard::{KeyCode, ModifiersState};

use super::controls::Motion;
use super::timeline::Seek;

/// Something that happens once, when a key is pressed or a button clicked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Use,
    Deselect,
    Mark,
    CopyLocation,
    TypeLocation,
    GoTo(Position),
    SwitchViewpoint,
    FreeCamera,
    Help,
    Debug,
    Pause,
    Seek(Seek),
    ChangeSpeed { faster: bool },
    NextPlayer,
    TakeOver,
    Quit,
}

/// The keys of both commands, as the window lists them.
pub const SHARED_KEYS: &[(&str, &str)] = &[
    ("Right drag", "look around"),
    ("V, wheel", "first or third person, zoom"),
    ("F", "free camera (Q, E: down, up)"),
    ("L", "copy the /loc"),
    ("F3", "debug panel"),
    ("F1", "hide these keys"),
    ("Ctrl+Q", "quit"),
];

pub const PLAY_KEYS: &[(&str, &str)] = &[
    ("W, X or S", "forward, back"),
    ("A, D", "turn"),
    ("Z, C", "sidestep"),
    ("Shift", "walk"),
    ("Space", "hold and release to jump"),
    ("Click, R", "select, use"),
    ("M", "mark: it happened here"),
    ("G", "go to a /loc"),
    ("P", "pause"),
];

pub const VIEW_KEYS: &[(&str, &str)] = &[
    ("Space", "play or pause"),
    ("Left, Right", "one tick (Shift: a second)"),
    ("Up, Down", "faster, slower"),
    ("Home, End", "start, end"),
    ("M", "next mark (Shift: previous)"),
    ("N", "next cell change (Shift: previous)"),
    ("Tab", "next player"),
    ("T", "take over from here"),
];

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
pub fn action_of(key: KeyCode, modifiers: ModifiersState, viewing: bool) -> Option<Action> {
    let forward = !modifiers.shift_key();
    let step = if forward { 1 } else { TICKS_PER_SECOND as i32 };
    Some(match (key, viewing) {
        (KeyCode::KeyQ, _) if modifiers.control_key() || modifiers.super_key() => Action::Quit,
        (KeyCode::KeyV, _) => Action::SwitchViewpoint,
        (KeyCode::KeyF, _) => Action::FreeCamera,
        (KeyCode::KeyL, _) => Action::CopyLocation,
        (KeyCode::F1, _) => Action::Help,
        (KeyCode::F3, _) => Action::Debug,
        (KeyCode::KeyP, _) | (KeyCode::Space, true) => Action::Pause,
        (KeyCode::KeyR, false) => Action::Use,
        (KeyCode::Escape, false) => Action::Deselect,
        (KeyCode::KeyM, false) => Action::Mark,
        (KeyCode::KeyG, false) => Action::TypeLocation,
        (KeyCode::ArrowLeft, true) => Action::Seek(Seek::By(-step)),
        (KeyCode::ArrowRight, true) => Action::Seek(Seek::By(step)),
        (KeyCode::ArrowUp, true) => Action::ChangeSpeed { faster: true },
        (KeyCode::ArrowDown, true) => Action::ChangeSpeed { faster: false },
        (KeyCode::Home, true) => Action::Seek(Seek::To(0)),
        (KeyCode::End, true) => Action::Seek(Seek::To(u32::MAX)),
        (KeyCode::KeyM, true) => Action::Seek(Seek::Mark { forward }),
        (KeyCode::KeyN, true) => Action::Seek(Seek::CellChange { forward }),
        (KeyCode::Tab, true) => Action::NextPlayer,
        (KeyCode::KeyT, true) => Action::TakeOver,
        _ => return None,
    })
}

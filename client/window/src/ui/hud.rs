//! What is always over the scene: the keys, the boxes for a location and a note, notices, the power of a jump, and the
//! word that a session has yet to begin or is over.

use std::time::{Duration, Instant};

use doorstep_io::output::printable;
use doorstep_sim::replay::MAX_CAPTION_CHARS;
use egui::{Align2, Area, Color32, Grid, Id, Key, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::style::{GOLD, card};
use crate::game::Phase;
use crate::keys::{Action, Mode, help};
use crate::session::Session;

/// A notice stays this long, and for each of its characters a little longer.
const NOTICE_TIME: Duration = Duration::from_secs(3);
const CHARACTER_TIME: Duration = Duration::from_millis(70);
const MAX_LOCATION_CHARS: usize = 400;

/// A box that takes the keys away from the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextBox {
    Location,
    Note,
}

#[derive(Default)]
pub struct Hud {
    pub hides_keys: bool,
    pub typing: Option<TextBox>,
    /// The note that is being typed.
    pub note: String,
    /// When the window will close by itself, now that its session is over.
    pub closes_at: Option<Instant>,
    location: String,
    /// The last notice, and when it goes.
    notice: Option<(String, Instant)>,
}

impl Hud {
    /// Shows a line for long enough to read it.
    pub fn announce(&mut self, text: String) {
        let until = Instant::now() + NOTICE_TIME + CHARACTER_TIME * text.len() as u32;
        self.notice = Some((text, until));
    }

    /// The last line announced, however long ago.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().map(|(text, _)| text.as_str())
    }

    /// Fills what the panels have left of `ui`.
    pub fn show(&mut self, ui: &mut Ui, session: &Session<'_>, actions: &mut Vec<Action>) {
        let room = ui.available_rect_before_wrap();
        let corner = Area::new(Id::unique("corner")).fixed_pos(room.left_top() + vec2(8.0, 8.0)).constrain(false);
        corner.show(ui.ctx(), |ui| card().show(ui, |ui| self.corner(ui, room, session, actions)));
        if *session.phase() != Phase::Playing {
            let place = room.right_top() + vec2(-8.0, 8.0);
            let banner = Area::new(Id::unique("phase")).pivot(Align2::RIGHT_TOP).fixed_pos(place);
            banner.show(ui.ctx(), |ui| card().inner_margin(14).show(ui, |ui| self.phase(ui, session.phase())));
        }

        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::unique("notice")));
        if let Some((text, _)) = self.notice.as_ref().filter(|(_, until)| Instant::now() < *until) {
            let text =
                painter.layout(text.clone(), egui::FontId::proportional(15.0), Color32::WHITE, room.width() - 40.0);
            let place = Align2::CENTER_BOTTOM.anchor_size(room.center_bottom() - vec2(0.0, 36.0), text.size());
            painter.rect_filled(place.expand(7.0), 6.0, Color32::from_black_alpha(210));
            painter.galley(place.min, text, Color32::WHITE);
        }
        if let Some(power) = session.controls.charge() {
            let bar = Rect::from_center_size(room.center_bottom() - vec2(0.0, 16.0), vec2(180.0, 8.0));
            painter.rect_filled(bar.expand(2.0), 5.0, Color32::from_black_alpha(190));
            painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * power), 4.0, GOLD);
        }
    }

    fn corner(&mut self, ui: &mut Ui, room: Rect, session: &Session<'_>, actions: &mut Vec<Action>) {
        ui.set_max_size(vec2(250.0, room.height() - 32.0).max(vec2(1.0, 1.0)));
        let mode = session.mode();
        let pause = match session.is_paused() && mode == Mode::Solo {
            true if session.controls.has_events() => "Paused; what you did takes effect after P. ",
            true => "Paused; P goes on. ",
            false => "",
        };
        ui.small(format!("{pause}{}", printable(&session.status())));
        let player = session.moment().player().filter(|player| player.present);
        if let Some(coordinates) = player.and_then(|player| player.body.position.map_coordinates()) {
            ui.label(RichText::new(coordinates).color(GOLD));
        }
        if self.typing == Some(TextBox::Note) {
            self.note_box(ui, actions);
        } else if mode.has_body() {
            self.location_box(ui, actions);
            if session.has_fresh_mark() {
                ui.label(RichText::new("Enter adds a note to the mark").color(GOLD));
            }
        } else {
            self.typing = None;
        }
        if self.hides_keys {
            ui.small("F1 lists the keys");
        } else {
            ScrollArea::vertical().show(ui, |ui| list_keys(ui, &help(mode, session.timeline())));
        }
    }

    fn phase(&self, ui: &mut Ui, phase: &Phase) {
        ui.set_width(240.0);
        match phase {
            Phase::Lobby { address, names, .. } if names.is_empty() => {
                ui.heading("Joining");
                ui.label(format!("Waiting for {address} to answer"));
            }
            Phase::Lobby { address, names, players } => {
                ui.heading(format!("{} of {players} players are here", names.len()));
                ui.label(format!("The session at {address} begins when all are."));
                ui.separator();
                for (index, name) in names.iter().enumerate() {
                    let name = if name.is_empty() { "Someone with no --name".into() } else { printable(name) };
                    let role = if index == 0 { " (host)" } else { "" };
                    ui.label(RichText::new(format!("{name}{role}")).size(15.0).color(GOLD));
                }
                for _ in names.len()..*players {
                    ui.label(RichText::new("A free place").size(15.0).weak());
                }
            }
            Phase::Over(cause) => {
                ui.heading("The session is over");
                ui.label(RichText::new(printable(cause)).size(15.0).color(GOLD));
                ui.label(match self.closes_at {
                    Some(time) => {
                        let seconds = time.saturating_duration_since(Instant::now()).as_secs() + 1;
                        format!("The window closes in {seconds} s. Any key keeps it open.")
                    }
                    None => "Ctrl+Q quits.".into(),
                });
            }
            Phase::Playing => {}
        }
    }

    fn location_box(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let was_typing = self.typing.is_some();
        let edit = TextEdit::singleline(&mut self.location).char_limit(MAX_LOCATION_CHARS);
        let typed = type_into(ui, edit.hint_text("Paste a /loc or 42.1N, 33.6E"), Id::unique("location"), was_typing);
        if typed == Typed::Entered && !self.location.trim().is_empty() {
            match self.location.parse() {
                Ok(place) => {
                    actions.push(Action::GoTo(place));
                    self.location.clear();
                }
                Err(error) => self.announce(format!("That is no location: {error}")),
            }
        }
        if typed != Typed::Unfinished {
            self.typing = None;
        } else if !was_typing {
            actions.push(Action::TypeLocation);
        }
    }

    fn note_box(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let edit = TextEdit::singleline(&mut self.note).char_limit(MAX_CAPTION_CHARS);
        let typed = type_into(ui, edit.hint_text("What happened here?"), Id::unique("note"), true);
        ui.label(RichText::new("Enter keeps the note, Esc drops it").color(GOLD));
        if typed == Typed::Cancelled {
            self.note.clear();
        }
        if typed != Typed::Unfinished {
            actions.push(Action::EndNote);
        }
    }
}

/// How a frame leaves a text box.
#[derive(PartialEq, Eq)]
enum Typed {
    Unfinished,
    Entered,
    Cancelled,
    /// The text box does not have the keys, or has lost them to a click elsewhere.
    Left,
}

fn type_into(ui: &mut Ui, edit: TextEdit<'_>, id: Id, takes_keys: bool) -> Typed {
    // Before the box is laid out, so that it takes what was typed since the key that asked for it.
    if takes_keys && !ui.memory(|memory| memory.has_focus(id)) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let response = ui.add(edit.id(id).desired_width(230.0));
    let [enter, escape] = [Key::Enter, Key::Escape].map(|key| takes_keys && ui.input(|input| input.key_pressed(key)));
    if enter || escape {
        response.surrender_focus();
    }
    match ui.memory(|memory| memory.has_focus(id)) {
        _ if escape => Typed::Cancelled,
        _ if enter => Typed::Entered,
        true => Typed::Unfinished,
        false => Typed::Left,
    }
}

fn list_keys(ui: &mut Ui, rows: &[(&str, &str)]) {
    Grid::new("keys").spacing([10.0, 1.0]).min_row_height(0.0).show(ui, |ui| {
        for (keys, effect) in rows {
            ui.label(RichText::new(*keys).size(11.0).color(GOLD));
            ui.label(RichText::new(*effect).size(11.0));
            ui.end_row();
        }
    });
}

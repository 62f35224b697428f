//! What is always over the scene: the keys, the box for a location, notices and the power of a jump.

use doorstep_physics::stream::printable;
use egui::{Align2, Area, Color32, Frame, Grid, Id, Key, RichText, TextEdit, Ui, vec2};

use super::{GOLD, Interface, NOTICE_TIME};
use crate::keys::{Action, PLAY_KEYS, SHARED_KEYS, VIEW_KEYS};
use crate::session::Session;

fn card() -> Frame {
    Frame::new().fill(Color32::from_black_alpha(170)).corner_radius(6).inner_margin(8)
}

impl Interface {
    /// Fills what the panels have left of `ui`.
    pub(super) fn hud(&mut self, ui: &mut Ui, session: &Session<'_>, actions: &mut Vec<Action>) {
        let (room, viewing) = (ui.available_rect_before_wrap(), session.timeline().is_some());
        Area::new(Id::unique("corner")).fixed_pos(room.left_top() + vec2(8.0, 8.0)).constrain(false).show(
            ui.ctx(),
            |ui| {
                card().show(ui, |ui| {
                    let pause = match session.is_paused() && !viewing {
                        true if session.controls.has_events() => "Paused; what you did takes effect after P. ",
                        true => "Paused; P goes on. ",
                        false => "",
                    };
                    ui.small(format!("{pause}{}", printable(&session.status())));
                    let player = session.moment().player().filter(|player| player.present).copied();
                    if let Some(coordinates) = player.and_then(|player| player.body.position.map_coordinates()) {
                        ui.label(RichText::new(coordinates).color(GOLD));
                    }
                    if !viewing {
                        self.location_box(ui, actions);
                    }
                    if self.shows_keys {
                        list_keys(ui, if viewing { VIEW_KEYS } else { PLAY_KEYS });
                    } else {
                        ui.small("F1 lists the keys");
                    }
                })
            },
        );

        let painter = ui.ctx().layer_painter(egui::LayerId::background());
        if let Some((text, _)) = self.notice.as_ref().filter(|(_, since)| since.elapsed() < NOTICE_TIME) {
            let text =
                painter.layout(text.clone(), egui::FontId::proportional(15.0), Color32::WHITE, room.width() - 40.0);
            let place = Align2::CENTER_BOTTOM.anchor_size(room.center_bottom() - vec2(0.0, 44.0), text.size());
            painter.rect_filled(place.expand(7.0), 6.0, Color32::from_black_alpha(190));
            painter.galley(place.min, text, Color32::WHITE);
        }
        if let Some(power) = session.controls.charge() {
            let bar = egui::Rect::from_center_size(room.center_bottom() - vec2(0.0, 20.0), vec2(180.0, 8.0));
            painter.rect_filled(bar.expand(2.0), 5.0, Color32::from_black_alpha(190));
            painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * power), 4.0, GOLD);
        }
    }

    fn location_box(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let id = Id::unique("location");
        // Before the box is laid out, so that it takes what was typed since the key that asked for it.
        if self.typing && !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let edit =
            TextEdit::singleline(&mut self.location).id(id).hint_text("Paste a /loc or 42.1N, 33.6E").char_limit(400);
        let response = ui.add(edit.desired_width(190.0));
        let [enter, escape] =
            [Key::Enter, Key::Escape].map(|key| self.typing && ui.input(|input| input.key_pressed(key)));
        if enter && !self.location.trim().is_empty() {
            match self.location.parse() {
                Ok(place) => {
                    actions.push(Action::GoTo(place));
                    self.location.clear();
                }
                Err(error) => self.announce(format!("That is no location: {error}")),
            }
        }
        if escape {
            response.surrender_focus();
        }
        let focused = ui.memory(|memory| memory.has_focus(id));
        if focused && !self.typing {
            actions.push(Action::TypeLocation);
        }
        self.typing = focused;
    }
}

fn list_keys(ui: &mut Ui, own: &[(&str, &str)]) {
    Grid::new("keys").spacing([10.0, 1.0]).min_row_height(0.0).show(ui, |ui| {
        for (keys, effect) in own.iter().chain(SHARED_KEYS) {
            ui.label(RichText::new(*keys).size(11.0).color(GOLD));
            ui.label(RichText::new(*effect).size(11.0));
            ui.end_row();
        }
    });
}

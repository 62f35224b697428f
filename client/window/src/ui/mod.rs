//! What egui draws over the scene.

mod debug;
mod hud;
mod labels;
mod transport;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use doorstep_lab::diagnose::ProbeLine;
use doorstep_sim::{Hit, Streamer};
use egui::{Color32, Frame, Ui};
pub use labels::draw_labels;

use super::gpu::Panels;
use super::keys::Action;
use super::overlays::{Annotations, Overlay};
use super::session::Session;

/// How long a notice stays.
const NOTICE_TIME: Duration = Duration::from_secs(4);

const GOLD: Color32 = Color32::from_rgb(255, 208, 80);
const RED: Color32 = Color32::from_rgb(255, 96, 84);
const BLUE: Color32 = Color32::from_rgb(112, 176, 255);
const PANEL: Color32 = Color32::from_rgba_premultiplied(15, 17, 22, 228);

/// What the panels remember between frames.
pub struct Interface {
    pub shows_keys: bool,
    pub shows_debug: bool,
    pub overlays: BTreeSet<Overlay>,
    /// The keys go to the box for a location, and not to the game.
    pub typing: bool,
    location: String,
    notice: Option<(String, Instant)>,
    /// The line of the list of events that the cursor is on.
    pointed_line: Option<usize>,
}

impl Interface {
    pub fn new(overlays: BTreeSet<Overlay>, shows_debug: bool) -> Self {
        Self {
            shows_keys: true,
            shows_debug,
            overlays,
            typing: false,
            location: String::new(),
            notice: None,
            pointed_line: None,
        }
    }

    /// Shows a line for a few seconds.
    pub fn announce(&mut self, text: String) {
        self.notice = Some((text, Instant::now()));
    }

    /// The last line announced, however long ago.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().map(|(text, _)| text.as_str())
    }

    /// The surfaces to light up: that of the line under the cursor, or else those of all.
    pub fn lit(&self, lines: &[ProbeLine]) -> Vec<Hit> {
        let chosen = self.pointed_line.and_then(|index| lines.get(index..=index)).unwrap_or(lines);
        let mut hits: Vec<_> = chosen.iter().filter_map(ProbeLine::hit).filter(|_| self.shows_debug).collect();
        hits.sort_by_key(|hit| (hit.owner, hit.part, hit.polygon));
        hits.dedup_by_key(|hit| (hit.owner, hit.part, hit.polygon));
        hits
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session<'_>,
        world: &mut Streamer,
        annotations: &Annotations,
        actions: &mut Vec<Action>,
    ) {
        let frame = Frame::new().fill(PANEL).inner_margin(10);
        if session.timeline().is_some() {
            egui::Panel::bottom("transport").frame(frame).show(ui, |ui| transport::show(ui, session, actions));
        }
        if self.shows_debug {
            let panel = egui::Panel::right("debug").frame(frame).default_size(340.0);
            panel.show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.debug(ui, session, world, annotations))
            });
        }
        self.hud(ui, session, actions);
    }
}

/// An egui in the client's style.
pub fn context() -> egui::Context {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        style.interaction.selectable_labels = false;
    });
    context
}

/// Turns what egui laid out into triangles, and gives what it asks of the window.
pub fn finish(context: &egui::Context, output: egui::FullOutput) -> (Panels, egui::PlatformOutput) {
    let shapes = context.tessellate(output.shapes, output.pixels_per_point);
    (
        Panels { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point },
        output.platform_output,
    )
}

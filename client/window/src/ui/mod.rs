//! What egui draws over the scene.

mod debug;
mod explanation;
mod hud;
mod labels;
mod style;
mod transport;

use doorstep_sim::Streamer;
use egui::Ui;

pub use self::debug::DebugPanel;
pub use self::hud::{Hud, TextBox};
pub use self::labels::draw_labels;
pub use self::style::context;
use super::gpu::Panels;
use super::keys::Action;
use super::overlays::Annotations;
use super::session::Session;

/// The width that the side panel starts with, in points.
const SIDE_WIDTH: f32 = 340.0;
/// The side panel starts with at most this share of the window, which leaves the player in view.
const SIDE_SHARE: f32 = 0.37;

/// What the panels remember between frames.
pub struct Interface {
    pub hud: Hud,
    pub debug: DebugPanel,
    /// In the viewer, the side panel starts with the account of the tick.
    pub explains: bool,
}

impl Interface {
    pub fn new(debug: DebugPanel) -> Self {
        Self { hud: Hud::default(), debug, explains: true }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session<'_>,
        world: &mut Streamer,
        annotations: &Annotations,
        actions: &mut Vec<Action>,
    ) {
        if session.timeline().is_some() {
            egui::Panel::bottom("transport").frame(style::panel()).show(ui, |ui| transport::show(ui, session, actions));
        }
        if self.debug.shown || (self.explains && session.timeline().is_some()) {
            let width = SIDE_WIDTH.min(ui.available_width() * SIDE_SHARE);
            let panel = egui::Panel::right("side").frame(style::panel()).default_size(width);
            panel.show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.side(ui, session, world, annotations))
            });
        }
        self.hud.show(ui, session, actions);
    }

    fn side(&mut self, ui: &mut Ui, session: &mut Session<'_>, world: &mut Streamer, annotations: &Annotations) {
        if let Some(timeline) = session.timeline()
            && self.explains
        {
            explanation::show(ui, timeline, session.watch.current.tick, session.account());
            ui.add_space(8.0);
        }
        if self.debug.shown {
            self.debug.show(ui, session, world, annotations);
        }
    }
}

/// Turns what egui laid out into triangles, and gives what it asks of the window.
pub fn finish(context: &egui::Context, output: egui::FullOutput) -> (Panels, egui::PlatformOutput) {
    let shapes = context.tessellate(output.shapes, output.pixels_per_point);
    (
        Panels { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point },
        output.platform_output,
    )
}

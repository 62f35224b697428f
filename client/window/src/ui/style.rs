//! The colours and frames of the panels.

use egui::{Color32, Frame};

/// Marks, keys, and what was hit.
pub const GOLD: Color32 = Color32::from_rgb(255, 208, 80);
/// The colour of a divergence.
pub const RED: Color32 = Color32::from_rgb(255, 96, 84);
/// Changes of cell.
pub const BLUE: Color32 = Color32::from_rgb(112, 176, 255);
/// The colour of broken invariants.
pub const VIOLET: Color32 = Color32::from_rgb(226, 140, 255);

/// The frame of a panel along an edge of the window.
pub fn panel() -> Frame {
    Frame::new().fill(Color32::from_rgba_premultiplied(15, 17, 22, 228)).inner_margin(10)
}

/// The frame of something that floats over the scene.
pub fn card() -> Frame {
    Frame::new().fill(Color32::from_black_alpha(180)).corner_radius(6).inner_margin(8)
}

/// An egui in the client's style.
pub fn context() -> egui::Context {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        style.interaction.selectable_labels = false;
        // A bar that shows only under the cursor does not tell that there is more.
        style.spacing.scroll = egui::style::ScrollStyle::solid();
    });
    context
}

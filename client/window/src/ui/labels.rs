//! Names over heads.

use egui::{Align2, Color32, FontId, LayerId, pos2};

use crate::stage::Label;

pub fn draw_labels(context: &egui::Context, labels: &[Label]) {
    let (painter, scale) = (context.layer_painter(LayerId::background()), context.pixels_per_point());
    for Label { text, at, colour: [red, green, blue] } in labels {
        let colour = Color32::from_rgb(*red, *green, *blue);
        let text = painter.layout_no_wrap(text.clone(), FontId::proportional(15.0), colour);
        let place = Align2::CENTER_BOTTOM.anchor_size(pos2(at.x / scale, (at.y / scale - 6.0).max(28.0)), text.size());
        painter.rect_filled(place.expand2([7.0, 3.0].into()), 5.0, Color32::from_black_alpha(160));
        painter.galley(place.min, text, colour);
    }
}

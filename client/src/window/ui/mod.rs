//! What egui draws over the scene.

mod labels;

pub use labels::draw_labels;

use super::gpu::Panels;

/// Turns what egui laid out into triangles, and gives what it asks of the window.
pub fn finish(context: &egui::Context, output: egui::FullOutput) -> (Panels, egui::PlatformOutput) {
    let shapes = context.tessellate(output.shapes, output.pixels_per_point);
    (
        Panels { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point },
        output.platform_output,
    )
}

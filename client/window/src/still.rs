//! One frame, drawn with no display.

use std::str::FromStr;
use std::sync::Arc;

use anyhow::Result;
use doorstep_io::flags::coordinate;
use doorstep_sim::load::DrawnWorld;
use glam::{UVec2, Vec3};

use super::camera::{Rig, Viewpoint};
use super::gpu::{Gpu, Quality, Renderer, capture};
use super::moment::Moment;
use super::overlays::Annotations;
use super::space::scalar;
use super::stage::{Cue, Stage};
use super::ui;

/// The width and height of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub [u32; 2]);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=8192).contains(side));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
        sides.map(Self).ok_or("a size looks like 1280x720, with each side from 16 to 8192")
    }
}

/// Where the camera of a still picture is.
#[derive(Clone, Debug, clap::Args)]
pub struct Framing {
    /// Whose eyes the picture is seen through
    #[arg(long, value_enum, ignore_case = true, default_value = "third")]
    pub camera: Viewpoint,
    /// Turn the camera this far to the right of where the player faces
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = number, allow_negative_numbers = true)]
    pub yaw: f32,
    /// Tilt it this far up
    #[arg(long, value_name = "DEGREES", default_value = "-7", value_parser = number, allow_negative_numbers = true)]
    pub pitch: f32,
    /// How far behind the player the third-person camera wants to be, from 1 to 30
    #[arg(long, value_name = "METRES", default_value = "4", value_parser = number)]
    pub distance: f32,
    /// Put a free camera here, in the coordinates of the player's landblock
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"], value_parser = number, allow_negative_numbers = true, action = clap::ArgAction::Set)]
    pub eye: Option<Vec<f32>>,
    /// Point the camera at this [default for a free camera: the player]
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"], value_parser = number, allow_negative_numbers = true, action = clap::ArgAction::Set)]
    pub toward: Option<Vec<f32>>,
}

fn number(text: &str) -> Result<f32, String> {
    coordinate(text).map(scalar)
}

impl Framing {
    fn rig(&self, moment: &Moment<'_>) -> Rig {
        let mut rig = Rig::new(if self.eye.is_some() { Viewpoint::Free } else { self.camera });
        (rig.orbit, rig.pitch) = (self.yaw.to_radians(), self.pitch.clamp(-89.0, 89.0).to_radians());
        rig.distance = self.distance.clamp(1.0, 30.0);
        let Some(pose) = moment.pose(moment.followed) else { return rig };
        let [eye, toward] = [&self.eye, &self.toward].map(|point| point.as_deref().map(Vec3::from_slice));
        let head = pose.feet + Vec3::Z * 1.5;
        (rig.camera.cell, rig.camera.eye) = (pose.cell, eye.unwrap_or(head));
        rig.camera.look_at(toward.unwrap_or(head));
        if toward.is_some() {
            (rig.orbit, rig.pitch) = (rig.camera.yaw - pose.heading, rig.camera.pitch);
        }
        rig
    }
}

/// The bytes of a PNG file that shows `moment` as the window would.
pub fn still(
    source: Arc<dyn DrawnWorld>,
    moment: Moment<'_>,
    annotations: &Annotations,
    framing: &Framing,
    Size(size): Size,
    quality: Quality,
) -> Result<Vec<u8>> {
    let gpu = Gpu::open(&Gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)?;
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let mut renderer = Renderer::new(&gpu, format, quality);
    let mut stage = Stage::new(source, framing.rig(&moment), &mut renderer.store);
    let cue = Cue { moment, annotations, size: UVec2::from(size).as_vec2(), cursor: None, elapsed: None };
    let (picture, labels) = stage.compose(&mut renderer.store, cue);
    capture(&gpu, size, format, |target| {
        let context = egui::Context::default();
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, cue.size.to_array().into()));
        let output = context
            .run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| ui::draw_labels(ui.ctx(), &labels));
        renderer.draw(target, &picture, ui::finish(&context, output).0);
    })
}

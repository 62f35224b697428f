//! Draws a picture: the shadow maps, the scene, then the panels.

use std::ops::Range;

use glam::Mat4;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::lighting::Globals;
use super::picture::{Draw, Picture};
use super::pipelines::{DEPTH, Instance, Layouts, Pipelines};
use super::store::Batch;
use super::{Gpu, Store};
use crate::scene::{Material, Pass, Pattern};

const SHADOW_SIDE: u32 = 2048;

/// How much work a picture may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// No shadows, and no smoothing of edges
    Low,
    /// Shadows, four samples a pixel, and anisotropic filtering
    High,
}

/// What egui has laid out over a picture.
pub struct Panels {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

/// The depth buffer, and the samples if there are several to a pixel.
struct Targets {
    size: wgpu::Extent3d,
    depth: wgpu::TextureView,
    samples: Option<wgpu::TextureView>,
}

/// A batch, and which of its pass's instances to draw it at.
type Call<'a> = (&'a Batch, Range<u32>);

pub struct Renderer {
    gpu: Gpu,
    pub store: Store,
    pipelines: Pipelines,
    panels: egui_wgpu::Renderer,
    quality: Quality,
    /// As the camera sees them, then as each shadow map does.
    globals: [(wgpu::Buffer, wgpu::BindGroup); 3],
    shadow_maps: [wgpu::TextureView; 2],
    shadows: wgpu::BindGroup,
    targets: Option<Targets>,
}

impl Quality {
    fn samples(self) -> u32 {
        if self == Self::High { 4 } else { 1 }
    }
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        let layouts = Layouts::new(gpu);
        let (side, anisotropy) = if quality == Quality::High { (SHADOW_SIDE, 8) } else { (1, 1) };
        let maps = gpu.target([side, side, 2], DEPTH, 1, TextureUsages::TEXTURE_BINDING);
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let both = maps.create_view(&Default::default());
        Self {
            gpu: gpu.clone(),
            // Mesa's software filtering is blocky when it is anisotropic.
            store: Store::new(gpu, &layouts.image, if gpu.is_software() { 1 } else { anisotropy }),
            pipelines: Pipelines::new(gpu, &layouts, format, quality.samples()),
            panels: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            quality,
            globals: std::array::from_fn(|_| {
                let buffer = gpu.buffer(&[0; size_of::<Globals>()], BufferUsages::UNIFORM);
                let group = gpu.bind(&layouts.globals, &[buffer.as_entire_binding()]);
                (buffer, group)
            }),
            shadow_maps: [0, 1].map(|base_array_layer| {
                maps.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_array_layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                })
            }),
            shadows: gpu
                .bind(&layouts.shadows, &[BindingResource::TextureView(&both), BindingResource::Sampler(&comparison)]),
            targets: None,
        }
    }

    pub fn draw(&mut self, target: &wgpu::Texture, picture: &Picture, panels: Panels) {
        let targets =
            self.targets.take().filter(|old| old.size == target.size()).unwrap_or_else(|| self.targets_for(target));
        let has_shadows = self.quality == Quality::High && picture.daylight;
        let globals = Globals::new(picture, has_shadows.then_some(SHADOW_SIDE), target.format());
        let views = [globals.view_projection, globals.to_shadow[0], globals.to_shadow[1]];
        for ((buffer, _), view_projection) in self.globals.iter().zip(views) {
            let mut seen_from = globals;
            seen_from.view_projection = view_projection;
            self.gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&seen_from));
        }
        let view = target.create_view(&Default::default());

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (map, number) in self.shadow_maps.iter().zip(1..).filter(|_| has_shadows) {
            let mut pass = begin(&mut encoder, None, Some((map, 1.0)));
            pass.set_bind_group(0, &self.globals[number].1, &[]);
            let casters = self.prepare(&mut pass, picture, &views[number], |batch, _| !batch.pass.blends());
            self.issue(&mut pass, casters.into_iter(), Pipelines::shadow);
        }
        let colour = wgpu::RenderPassColorAttachment {
            view: targets.samples.as_ref().unwrap_or(&view),
            depth_slice: None,
            resolve_target: targets.samples.as_ref().map(|_| &view),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        };
        self.draw_scene(begin(&mut encoder, Some(colour), Some((&targets.depth, 0.0))), picture, &views[0]);
        self.draw_panels(encoder, target, &view, panels);
        self.targets = Some(targets);
    }

    fn draw_scene(&self, mut pass: wgpu::RenderPass<'_>, picture: &Picture, view: &[f32; 16]) {
        pass.set_bind_group(0, &self.globals[0].1, &[]);
        pass.set_bind_group(2, &self.shadows, &[]);
        let seen = self.prepare(&mut pass, picture, view, |_, draw| draw.seen);
        let (translucent, solid): (Vec<_>, _) = seen.into_iter().partition(|call| call.0.pass.blends());
        self.issue(&mut pass, solid.into_iter(), Pipelines::surface);

        pass.set_pipeline(&self.pipelines.sky);
        pass.set_bind_group(1, self.store.image(Material::Pattern(Pattern::Turf)), &[]);
        pass.draw(0..3, 0..1);

        self.issue(&mut pass, translucent.into_iter().rev(), Pipelines::surface);
        if !picture.ink.is_empty() {
            pass.set_vertex_buffer(
                0,
                self.gpu.buffer(bytemuck::cast_slice(&picture.ink), BufferUsages::VERTEX).slice(..),
            );
            for pipeline in &self.pipelines.ink {
                pass.set_pipeline(pipeline);
                pass.draw(0..picture.ink.len() as u32, 0..1);
            }
        }
    }

    /// Gives `pass` the instances that are `wanted` and may be within the four sides of a view, and lists the calls that
    /// draw them. Copies of a mesh that follow each other share a call. The ground comes last, since walls hide much of it.
    fn prepare(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        picture: &Picture,
        view: &[f32; 16],
        wanted: impl Fn(&Batch, &Draw) -> bool,
    ) -> Vec<Call<'_>> {
        let view = Mat4::from_cols_array(view);
        let sides = [view.row(0), -view.row(0), view.row(1), -view.row(1)].map(|row| view.row(3) + row);
        let sides = sides.map(|side| side / side.truncate().length());
        let is_in_view = |batch: &Batch, draw: &Draw| {
            let middle = draw.place.transform_point3(batch.bound.0).extend(1.0);
            let radius = batch.bound.1 * draw.place.x_axis.length();
            sides.iter().all(|side| side.dot(middle) > -radius)
        };
        let (mut calls, mut instances) = (Vec::new(), Vec::new());
        for copies in picture.draws.chunk_by(|a, b| a.mesh == b.mesh) {
            for batch in self.store.batches(copies[0].mesh) {
                let first = instances.len();
                instances
                    .extend(copies.iter().filter(|draw| wanted(batch, draw) && is_in_view(batch, draw)).map(instance));
                if instances.len() > first {
                    calls.push((batch, first as u32..instances.len() as u32));
                }
            }
        }
        if !instances.is_empty() {
            pass.set_vertex_buffer(
                1,
                self.gpu.buffer(bytemuck::cast_slice(&instances), BufferUsages::VERTEX).slice(..),
            );
        }
        calls.sort_by_key(|(batch, ..)| (batch.pass == Pass::Ground, batch.pass));
        calls
    }

    fn issue<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        calls: impl Iterator<Item = Call<'a>>,
        pipeline: fn(&Pipelines, Pass) -> &wgpu::RenderPipeline,
    ) {
        for (batch, instances) in calls {
            pass.set_pipeline(pipeline(&self.pipelines, batch.pass));
            pass.set_bind_group(1, self.store.image(batch.material), &[]);
            pass.set_vertex_buffer(0, batch.vertices.slice(..));
            pass.draw(0..batch.count, instances);
        }
    }

    fn draw_panels(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        target: &wgpu::Texture,
        view: &wgpu::TextureView,
        mut panels: Panels,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, changes) in panels.textures.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(device, queue, id, change));
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: panels.pixels_per_point,
        };
        let uploads = self.panels.update_buffers(device, queue, &mut encoder, &panels.shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        self.panels.render(&mut begin(&mut encoder, Some(colour), None).forget_lifetime(), &panels.shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        panels.textures.free.drain().for_each(|id| self.panels.free_texture(&id));
    }

    fn targets_for(&self, target: &wgpu::Texture) -> Targets {
        let samples = self.quality.samples();
        let view = |format| {
            let size = [target.width(), target.height(), 1];
            self.gpu.target(size, format, samples, TextureUsages::empty()).create_view(&Default::default())
        };
        Targets { size: target.size(), depth: view(DEPTH), samples: (samples > 1).then(|| view(target.format())) }
    }
}

fn instance(draw: &Draw) -> Instance {
    let tint = draw.tint.map(|part| f32::from(part) / 255.0);
    Instance { place: draw.place.to_cols_array(), tint, indoors: draw.indoors, glow: draw.glow }
}

/// Starts a pass, with a depth buffer cleared to the given value if there is one.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: Option<wgpu::RenderPassColorAttachment<'_>>,
    depth: Option<(&wgpu::TextureView, f32)>,
) -> wgpu::RenderPass<'a> {
    let colours = [colour];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: if colours[0].is_some() { &colours } else { &[] },
        depth_stencil_attachment: depth.map(|(view, clear)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

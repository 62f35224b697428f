//! The ways in which triangles are drawn.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingType, CompareFunction, RenderPipeline};

use super::Gpu;
use crate::scene::{Pass, Vertex};

/// The scene's depth runs from 1 at the eye to 0 at the horizon, which keeps floats precise at every distance.
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Adds a fragment's colour, weighted by its opacity, to what is there.
const ADDITIVE: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::SrcAlpha,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::Add,
    },
    alpha: wgpu::BlendComponent::REPLACE,
};

/// One copy of a mesh, as the shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub place: [f32; 12],
    pub tint: [f32; 3],
    pub indoors: f32,
    pub glow: f32,
}

const BUFFERS: [Option<wgpu::VertexBufferLayout<'static>>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 4 => Unorm8x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Float32x3, 9 => Float32x3, 10 => Float32, 11 => Float32
        ],
    }),
];

/// The shader's three groups of bindings.
pub struct Layouts {
    pub globals: wgpu::BindGroupLayout,
    pub image: wgpu::BindGroupLayout,
    pub shadows: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |visibility, types: &[BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let sampled = |sample_type, view_dimension, sampler| {
            let texture = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            layout(wgpu::ShaderStages::FRAGMENT, &[texture, BindingType::Sampler(sampler)])
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        Self {
            globals: layout(wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]),
            image: sampled(
                wgpu::TextureSampleType::Float { filterable: true },
                wgpu::TextureViewDimension::D2,
                wgpu::SamplerBindingType::Filtering,
            ),
            shadows: sampled(
                wgpu::TextureSampleType::Depth,
                wgpu::TextureViewDimension::D2Array,
                wgpu::SamplerBindingType::Comparison,
            ),
        }
    }
}

pub struct Pipelines {
    surfaces: [RenderPipeline; 5],
    shadow: RenderPipeline,
    cut_out_shadow: RenderPipeline,
    pub sky: RenderPipeline,
    /// For overlays that are behind something, and for those in sight.
    pub ink: [RenderPipeline; 2],
}

/// What sets one pipeline apart.
#[derive(Clone, Copy)]
struct Recipe {
    vertex: &'static str,
    buffers: usize,
    fragment: Option<&'static str>,
    passes_if: CompareFunction,
    blend: Option<wgpu::BlendState>,
    two_sided: bool,
    for_shadows: bool,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, format: wgpu::TextureFormat, samples: u32) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let groups = [&layouts.globals, &layouts.image, &layouts.shadows].map(Some);
        let build = |recipe: Recipe| {
            let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups[..if recipe.for_shadows { 2 } else { 3 }],
                ..Default::default()
            });
            let blend = recipe.blend;
            let target = [Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::COLOR })];
            let slope_scale = if recipe.for_shadows { 1.0 } else { 0.0 };
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: recipe.fragment,
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(recipe.vertex),
                    compilation_options: Default::default(),
                    buffers: &BUFFERS[..recipe.buffers],
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: (!recipe.two_sided).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(blend.is_none()),
                    depth_compare: Some(recipe.passes_if),
                    stencil: Default::default(),
                    bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
                }),
                multisample: wgpu::MultisampleState {
                    count: if recipe.for_shadows { 1 } else { samples },
                    mask: !0,
                    alpha_to_coverage_enabled: samples > 1 && recipe.fragment == Some("cut_out"),
                },
                fragment: recipe.fragment.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: if recipe.for_shadows { &[] } else { &target },
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let solid = Recipe {
            vertex: "place",
            buffers: 2,
            fragment: Some("surface"),
            passes_if: CompareFunction::GreaterEqual,
            blend: None,
            two_sided: false,
            for_shadows: false,
        };
        let shadow =
            Recipe { fragment: None, passes_if: CompareFunction::Less, two_sided: true, for_shadows: true, ..solid };
        let ink = Recipe {
            vertex: "ink",
            buffers: 1,
            fragment: Some("ink_in_sight"),
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            two_sided: true,
            ..solid
        };
        Self {
            surfaces: [
                Recipe { fragment: Some("ground"), ..solid },
                solid,
                Recipe { fragment: Some("cut_out"), ..solid },
                Recipe { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..solid },
                Recipe { fragment: Some("additive"), blend: Some(ADDITIVE), ..solid },
            ]
            .map(build),
            shadow: build(shadow),
            cut_out_shadow: build(Recipe { fragment: Some("cut_out_shadow"), ..shadow }),
            sky: build(Recipe { vertex: "backdrop", buffers: 0, fragment: Some("sky"), ..solid }),
            ink: [Recipe { fragment: Some("ink_hidden"), passes_if: CompareFunction::Less, ..ink }, ink].map(build),
        }
    }

    pub fn surface(&self, pass: Pass) -> &RenderPipeline {
        &self.surfaces[pass as usize]
    }

    pub fn shadow(&self, pass: Pass) -> &RenderPipeline {
        if pass == Pass::CutOut { &self.cut_out_shadow } else { &self.shadow }
    }
}

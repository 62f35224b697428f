//! The meshes and images that are on the adapter.

use std::collections::BTreeMap;

use doorstep_sim::{LandblockId, ObjectId, Shape};
use glam::Vec3;
use wgpu::util::DeviceExt;

use super::Gpu;
use crate::scene::{Image, Limb, Material, Mesh, PartKey, Pass, Pattern, bounds_of};

/// No buffer has more vertices than this, which keeps it within every adapter's limit.
const MAX_VERTICES: usize = 3 << 20;

/// The name of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshKey {
    Open(LandblockId),
    Dungeon(LandblockId),
    Leftover(LandblockId),
    Object(LandblockId, ObjectId),
    /// The mesh of a shape's surfaces, about its own origin, which all objects of that shape share.
    Shape(Shape),
    /// A mesh of generated scenery, which all landblocks share.
    Part(PartKey),
    Limb(Limb),
    Gem,
}

/// One draw call.
pub(super) struct Batch {
    pub pass: Pass,
    pub material: Material,
    pub vertices: wgpu::Buffer,
    pub count: u32,
    /// The middle and radius of a sphere around it.
    pub bound: (Vec3, f32),
}

pub struct Store {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    meshes: BTreeMap<MeshKey, Vec<Batch>>,
    images: BTreeMap<Material, wgpu::BindGroup>,
}

impl Store {
    pub(super) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, anisotropy: u16) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: anisotropy,
            ..Default::default()
        });
        let mut store = Self {
            gpu: gpu.clone(),
            layout: layout.clone(),
            sampler,
            meshes: BTreeMap::new(),
            images: BTreeMap::new(),
        };
        [Pattern::Blank, Pattern::Turf].into_iter().for_each(|pattern| store.add_pattern(pattern));
        store
    }

    pub fn add_mesh(&mut self, key: MeshKey, mesh: &Mesh) {
        let mut batches = Vec::new();
        for (&(pass, material), vertices) in &mesh.batches {
            if let Material::Pattern(pattern) = material {
                self.add_pattern(pattern);
            }
            batches.extend(vertices.chunks(MAX_VERTICES).map(|part| {
                let [min, max] = bounds_of(part.iter().map(|vertex| vertex.position.into()));
                let vertices = self.gpu.buffer(bytemuck::cast_slice(part), wgpu::BufferUsages::VERTEX);
                Batch {
                    pass,
                    material,
                    vertices,
                    count: part.len() as u32,
                    bound: (min.midpoint(max), min.distance(max) / 2.0),
                }
            }));
        }
        self.meshes.insert(key, batches);
    }

    /// Drops the meshes of a landblock.
    pub fn forget(&mut self, landblock: LandblockId) {
        self.meshes.retain(|key, _| match *key {
            MeshKey::Open(id) | MeshKey::Dungeon(id) | MeshKey::Leftover(id) => id != landblock,
            MeshKey::Object(home, _) => home != landblock,
            MeshKey::Shape(_) | MeshKey::Part(_) | MeshKey::Limb(_) | MeshKey::Gem => true,
        });
    }

    pub fn add_image(&mut self, material: Material, image: &Image) {
        let (width, height) = (image.levels[0].width, image.levels[0].height);
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: image.levels.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let bytes = image.levels.iter().map(|level| level.pixels.as_flattened()).collect::<Vec<_>>().concat();
        let texture =
            self.gpu.device.create_texture_with_data(&self.gpu.queue, &descriptor, Default::default(), &bytes);
        let view = texture.create_view(&Default::default());
        let resources = [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&self.sampler)];
        self.images.insert(material, self.gpu.bind(&self.layout, &resources));
    }

    fn add_pattern(&mut self, pattern: Pattern) {
        if !self.images.contains_key(&Material::Pattern(pattern))
            && let Some(image) = pattern.image()
        {
            self.add_image(Material::Pattern(pattern), &image);
        }
    }

    pub(super) fn batches(&self, key: MeshKey) -> &[Batch] {
        self.meshes.get(&key).map_or(&[], Vec::as_slice)
    }

    /// A texture is blank until the landblock that first needed it has arrived.
    pub(super) fn image(&self, material: Material) -> Option<&wgpu::BindGroup> {
        self.images.get(&material).or(self.images.get(&Material::Pattern(Pattern::Blank)))
    }
}

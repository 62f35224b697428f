//! Finding an adapter, and turning its failures into errors.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail};

const ADVICE: &str = "Install a driver for Vulkan, Metal, Direct3D 12 or OpenGL. Debian and Ubuntu have one that needs no \
                      graphics card: apt install mesa-vulkan-drivers libvulkan1\n\
                      `doorstep run`, `replay` and `plot` need no adapter.";

/// An adapter, opened.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong. Left alone, wgpu would panic.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Starts the graphics library. WGPU_BACKEND chooses among its backends.
    pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env())
    }

    /// The best adapter, which must be able to draw on `surface` if there is one.
    pub fn find(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<wgpu::Adapter> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        pollster::block_on(instance.request_adapter(&options)).map_err(|_| Self::lacking("none was found"))
    }

    /// Opens the adapter that [`find`](Self::find) gives.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let adapter = Self::find(instance, surface)?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(Self::lacking)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("it was lost: {message}"))));
        Ok(Self { adapter, device, queue, failure })
    }

    /// The error for having no adapter.
    pub fn lacking(cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("there is no graphics adapter to draw with: {cause}\n{ADVICE}")
    }

    /// Whether the processor does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails if anything asked of the adapter so far has.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(cause) => bail!("the graphics adapter {} failed: {cause}", self.adapter.get_info().name),
            None => Ok(()),
        }
    }

    /// A two-dimensional texture with one level.
    pub(super) fn target(
        &self,
        [width, height, layers]: [u32; 3],
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        })
    }

    /// Binds `resources` to the numbers from 0.
    pub(super) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource<'_>],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .iter()
            .cloned()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// A buffer that holds `bytes`, and is never empty.
    pub(super) fn buffer(&self, bytes: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (size, usage) = (bytes.len().max(64) as u64, usage | wgpu::BufferUsages::COPY_DST);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }
}

//! Drawing into a file.

use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use wgpu::TextureFormat;

use super::Gpu;

/// Has `draw` fill a picture, and gives it as the bytes of a PNG file.
pub fn capture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    draw: impl FnOnce(&wgpu::Texture),
) -> Result<Vec<u8>> {
    let red_green_blue = match format.remove_srgb_suffix() {
        TextureFormat::Rgba8Unorm => [0, 1, 2],
        TextureFormat::Bgra8Unorm => [2, 1, 0],
        _ => bail!("a picture in the format {format:?} cannot be saved"),
    };
    let most = gpu.device.limits().max_texture_dimension_2d;
    ensure!(width.max(height) <= most, "this graphics adapter draws at most {most} pixels a side");
    let texture = gpu.target([width, height, 1], format, 1, wgpu::TextureUsages::COPY_SRC);
    draw(&texture);

    let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(row_bytes) * u64::from(height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    gpu.check()?;

    let (sender, mapped) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    mapped.try_recv()?.context("the picture could not be read back from the graphics adapter")?;
    let bytes = buffer.get_mapped_range(..)?;
    let mut pixels = Vec::with_capacity(bytes.len());
    for row in bytes.chunks(row_bytes as usize) {
        row.chunks(4).take(width as usize).for_each(|pixel| pixels.extend(red_green_blue.map(|at| pixel[at])));
    }

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}

//! The window on the desktop, and the surface that is drawn to.

use std::panic;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{CursorGrabMode, Window};

use super::Size;
use super::gpu::{Gpu, Panels, Picture, Quality, Renderer, capture};

/// The connection to the desktop. A process gets one, once.
pub struct Display(pub(super) EventLoop<()>);

impl Display {
    /// Connects, or says what is missing and how to go on.
    pub fn open() -> Result<Self> {
        // winit panics if it finds X11 but not the keyboard's library.
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        let connected = panic::catch_unwind(EventLoop::new);
        panic::set_hook(usual_hook);
        connected.map_err(|_| Self::lacking("a library of the desktop could not be loaded"))?.map(Self).map_err(
            |error| {
                // The library's own words start with a place in its source.
                let text = error.to_string();
                Self::lacking(
                    text.split_once(".rs:")
                        .and_then(|(_, rest)| rest.split_once(": "))
                        .map_or(&text, |(_, cause)| cause),
                )
            },
        )
    }

    /// Fails, saying how to go on, if nothing could draw to a window.
    pub fn check_adapter(&self) -> Result<()> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(self.0.owned_display_handle()));
        Gpu::find(&Gpu::instance(descriptor), None).map(drop)
    }

    fn lacking(cause: &str) -> anyhow::Error {
        anyhow!(
            "there is no display to open a window on: {cause}\n\
             Run this on a desktop, or under `xvfb-run`. On Linux a window needs DISPLAY or WAYLAND_DISPLAY, and X11 needs the \
             libraries libxcursor1, libxi6 and libxkbcommon-x11-0.\n\
             With no display, `doorstep shot` renders a picture and `doorstep run` walks a script."
        )
    }
}

pub struct Screen {
    pub window: Arc<Window>,
    pub renderer: Renderer,
    pub egui: egui_winit::State,
    surface: wgpu::Surface<'static>,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
}

impl Screen {
    /// Opens a window. Without a `quality`, it is low only if the processor does the drawing.
    pub fn open(events: &ActiveEventLoop, Size([width, height]): Size, quality: Option<Quality>) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("Doorstep").with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes).map_err(|error| Display::lacking(&error.to_string()))?);
        let instance =
            Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(events.owned_display_handle())));
        let surface =
            instance.create_surface(window.clone()).map_err(|_| Gpu::lacking("none was found for this display"))?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let usual =
            surface.get_default_config(&gpu.adapter, 0, 0).ok_or_else(|| Gpu::lacking("it cannot draw to a window"))?;
        // egui blends as intended only in a format that stores what it is given.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let format = plain.into_iter().find(|format| formats.contains(format)).unwrap_or(usual.format);
        let configuration = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..usual };

        let renderer = Renderer::new(
            &gpu,
            format,
            quality.unwrap_or(if gpu.is_software() { Quality::Low } else { Quality::High }),
        );
        let scale = Some(window.scale_factor() as f32);
        let egui = egui_winit::State::new(super::ui::context(), egui::ViewportId::ROOT, &window, scale, None, None);
        Ok(Self { window, renderer, egui, surface, instance, configuration, gpu })
    }

    /// The texture for the next frame, unless the window is hidden or has just changed.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture as Answer;
        self.gpu.check()?;
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        if size.contains(&0) {
            return Ok(None);
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.gpu.check()?;
        }
        let answer = self.surface.get_current_texture();
        if matches!(answer, Answer::Lost) {
            self.surface = self.instance.create_surface(self.window.clone())?;
        }
        if matches!(answer, Answer::Suboptimal(_) | Answer::Outdated | Answer::Lost) {
            // No window has this width, so the next frame configures the surface anew.
            self.configuration.width = 0;
        }
        Ok(match answer {
            Answer::Success(frame) | Answer::Suboptimal(frame) => Some(frame),
            _ => None,
        })
    }

    /// The bytes of a PNG file of a frame. It takes the textures out of `panels`, which can then be presented.
    pub fn screenshot(&mut self, picture: &Picture, panels: &mut Panels) -> Result<Vec<u8>> {
        let format = self.configuration.format;
        capture(&self.gpu, picture.camera.size.as_uvec2().to_array(), format, |target| {
            let mut textures = egui::TexturesDelta::default();
            std::mem::swap(&mut textures.set, &mut panels.textures.set);
            let copy = Panels { shapes: panels.shapes.clone(), textures, pixels_per_point: panels.pixels_per_point };
            self.renderer.draw(target, picture, copy);
        })
    }

    pub fn present(&mut self, frame: wgpu::SurfaceTexture, picture: &Picture, panels: Panels) {
        self.renderer.draw(&frame.texture, picture, panels);
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
    }

    /// Hides the cursor and keeps it in the window, or lets it go. Each system allows only some ways of doing so.
    pub fn grab_cursor(&self, grab: bool) {
        let modes = if grab { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
        let _ = modes.into_iter().any(|mode| self.window.set_cursor_grab(mode).is_ok());
        self.window.set_cursor_visible(!grab);
    }
}

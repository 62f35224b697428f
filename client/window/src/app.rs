//! The desktop's events.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use doorstep_io::files::NewFile;
use doorstep_io::interrupt;
use doorstep_io::probing::ProbeLog;
use doorstep_sim::load::DrawnWorld;
use glam::Vec2;
use serde_json::Value;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::WindowId;

use super::attachments::{Reporter, WriteReport};
use super::camera::{Rig, Viewpoint};
use super::client::Client;
use super::game::Recorded;
use super::keys::{Action, action_of, motion_of};
use super::screen::{Display, Screen};
use super::session::{Run, Session};
use super::timeline::Seek;
use super::ui::{DebugPanel, Interface};
use super::{Overlay, Quality, Size};

/// How often ticks are taken while the window is hidden.
const HIDDEN_PERIOD: Duration = Duration::from_millis(15);

/// The flags of every command that opens a window.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// The window's width and height [default: 1280x720]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// How much work a frame may take [default: high, or low if there is no graphics card]
    #[arg(long, value_enum, ignore_case = true)]
    quality: Option<Quality>,
    /// The camera to start with
    #[arg(long, value_enum, ignore_case = true, default_value = "third")]
    camera: Viewpoint,
    /// The overlays to start with
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', value_name = "LIST")]
    overlay: Vec<Overlay>,
    /// Write a JSON line for each frame to this file, for programs that drive the window
    #[arg(long, value_name = "FILE")]
    status: Option<PathBuf>,
}

/// A desktop on which a window can be opened.
pub struct Desktop {
    display: Display,
    args: WindowArgs,
    write_report: WriteReport,
}

impl Desktop {
    /// Fails, saying how to go on, if there is no display or no adapter. Call it before creating any file.
    pub fn connect(args: &WindowArgs, write_report: WriteReport) -> Result<Self> {
        let display = Display::open()?;
        display.check_adapter()?;
        Ok(Self { display, args: args.clone(), write_report })
    }

    /// Shows a run until the window closes, and gives the recording that the window made, if any.
    /// A recording that is looked at starts paused at `tick`, or else plays from its start.
    pub fn show(
        self,
        world: Arc<dyn DrawnWorld>,
        run: Run<'_>,
        log: ProbeLog,
        tick: Option<u32>,
    ) -> Result<Option<Recorded>> {
        // Ctrl-C closes the window, so that the recording is finished.
        let _deferral = interrupt::defer();
        let mut session = Session::new(run, log)?;
        tick.map_or(Ok(()), |tick| session.seek(Seek::To(tick)))?;
        let now = Instant::now();
        let mut app = App {
            waiting: Some((&mut session, self.args)),
            world,
            write_report: self.write_report,
            client: None,
            outcome: Ok(()),
            input: InputState::default(),
            advanced: now,
            drawn: now,
        };
        let ran = self.display.0.run_app(&mut app);
        let outcome = std::mem::replace(&mut app.outcome, Ok(())).and(ran.map_err(Into::into));
        drop(app);
        let recorded = session.finish();
        outcome.and(recorded)
    }
}

/// What the keyboard and the mouse are in the middle of.
#[derive(Default)]
struct InputState {
    modifiers: ModifiersState,
    /// The right button is turning the camera.
    looking: bool,
    /// The keys that went down for the game. They are the game's until they come up, even if a text box opens meanwhile.
    held: BTreeSet<KeyCode>,
}

struct App<'s, 'g> {
    /// Until the desktop lets a window be made.
    waiting: Option<(&'s mut Session<'g>, WindowArgs)>,
    world: Arc<dyn DrawnWorld>,
    write_report: WriteReport,
    client: Option<Client<'s, 'g>>,
    outcome: Result<()>,
    input: InputState,
    advanced: Instant,
    drawn: Instant,
}

impl App<'_, '_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((session, args)) = self.waiting.take() else { return Ok(()) };
        let status = args.status.as_deref().map(create_status_file).transpose()?;
        let screen = Screen::open(events, args.size.unwrap_or(Size([1280, 720])), args.quality)?;
        let debug = DebugPanel::new(!session.watch.log.prober.set.is_empty(), BTreeSet::from_iter(args.overlay));
        let (rig, reporter) = (Rig::new(args.camera), Reporter::new(self.write_report.clone()));
        let world = self.world.clone();
        self.client = Some(Client::new(session, world, screen, rig, Interface::new(debug), reporter, status));
        self.advanced = Instant::now();
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        self.client.as_mut().map_or(Ok(()), |client| client.advance(lap(&mut self.advanced)))
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        if *event == WindowEvent::RedrawRequested {
            self.advance()?;
        }
        let (Some(client), input) = (&mut self.client, &mut self.input) else { return Ok(()) };
        // egui gets keys only for its text boxes, or Tab and Space would work its buttons.
        let typing = client.interface.hud.typing.is_some();
        let is_for_egui = match event {
            WindowEvent::KeyboardInput { event, .. } => typing && !input.is_held(event),
            WindowEvent::Ime(_) => typing,
            _ => true,
        };
        if is_for_egui {
            let _ = client.screen.egui.on_window_event(&client.screen.window, event);
        }
        let over_panel = client.screen.egui.egui_ctx().is_pointer_over_egui();
        match *event {
            WindowEvent::RedrawRequested if client.draw(lap(&mut self.drawn))? => client.screen.window.request_redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => client.finished = true,
            WindowEvent::Focused(false) => {
                client.release_keys();
                input.held.clear();
                input.set_looking(client, false);
            }
            WindowEvent::ModifiersChanged(modifiers) => input.modifiers = modifiers.state(),
            // A press that is made up when the window gains the keyboard was meant for another window.
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } if !is_synthetic => input.key(client, event)?,
            WindowEvent::CursorMoved { position, .. } if !input.looking => {
                client.cursor = Some(Vec2::new(position.x as f32, position.y as f32));
            }
            WindowEvent::CursorLeft { .. } => client.cursor = None,
            WindowEvent::MouseInput { button: MouseButton::Right, state, .. } => {
                input.set_looking(client, state.is_pressed() && !over_panel);
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } if state.is_pressed() && !over_panel => {
                client.click();
            }
            WindowEvent::MouseWheel { delta, .. } if !over_panel => client.stage.rig.zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
            }),
            _ => {}
        }
        Ok(())
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
        if self.outcome.is_err()
            || interrupt::is_requested()
            || self.client.as_ref().is_some_and(|client| client.finished)
        {
            events.exit();
        }
    }
}

/// The status lines of an earlier run are replaced, but no other file.
fn create_status_file(path: &Path) -> Result<NewFile> {
    let is_status = |line: String| serde_json::from_str::<Value>(&line).is_ok_and(|it| it.get("hovered").is_some());
    let is_spare = !path.is_file()
        || File::open(path)
            .is_ok_and(|file| BufReader::new(file).lines().next().is_none_or(|line| line.is_ok_and(is_status)));
    ensure!(is_spare, "{}: it holds something other than status lines; choose another name", path.display());
    let mut file = NewFile::create(path, true)?;
    file.take_name()?;
    Ok(file)
}

/// The time since `start`, which becomes now.
fn lap(start: &mut Instant) -> Duration {
    let now = Instant::now();
    now - std::mem::replace(start, now)
}

impl InputState {
    fn set_looking(&mut self, client: &Client<'_, '_>, looking: bool) {
        if std::mem::replace(&mut self.looking, looking) != looking {
            client.screen.grab_cursor(looking);
        }
    }

    fn is_held(&self, event: &KeyEvent) -> bool {
        matches!(event.physical_key, PhysicalKey::Code(key) if self.held.contains(&key))
    }

    fn key(&mut self, client: &mut Client<'_, '_>, event: &KeyEvent) -> Result<()> {
        let PhysicalKey::Code(key) = event.physical_key else { return Ok(()) };
        let (down, hud) = (event.state.is_pressed(), &mut client.interface.hud);
        let pressed = down && hud.typing.is_none();
        if pressed {
            self.held.insert(key);
        } else if !down {
            self.held.remove(&key);
        }
        if down && !event.repeat {
            hud.closes_at = None;
        }
        let action = action_of(key, self.modifiers, client.session.mode());
        match action.filter(|&action| pressed || (down && matches!(action, Action::Quit | Action::Screenshot))) {
            Some(action) if !event.repeat || matches!(action, Action::Seek(_)) => return client.act(action),
            Some(_) => {}
            None => match motion_of(key).zip(client.controls()) {
                Some((motion, controls)) if pressed && !event.repeat => controls.press(motion, key as u32),
                Some((motion, controls)) if !down => controls.release(motion, key as u32),
                _ => {}
            },
        }
        Ok(())
    }
}

impl ApplicationHandler for App<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.settle(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if !events.exiting() {
            let outcome = self.handle(&event);
            self.settle(events, outcome);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (right, down) }, Some(client)) = (event, &mut self.client)
            && self.input.looking
        {
            client.look(Vec2::new(right as f32, down as f32));
        }
    }

    /// A hidden window gets no frames, so a timer keeps the ticks coming and asks for a frame again.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.advanced.elapsed() >= HIDDEN_PERIOD && !events.exiting() {
            let outcome = self.advance();
            self.client.iter().for_each(|client| client.screen.window.request_redraw());
            self.settle(events, outcome);
        }
        events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + HIDDEN_PERIOD));
    }

    /// The surface must go before the connection to the desktop does. A note that is half typed is kept.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut client) = self.client.take() {
            let noted = client.end_note();
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(noted);
        }
    }
}

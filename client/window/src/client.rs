//! One frame of the client, and what each action does.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use doorstep_io::output::printable;
use doorstep_io::{files, json};
use doorstep_sim::load::DrawnWorld;
use doorstep_sim::{Behaviour, InputEvent, ObjectId, Refusal};
use glam::{UVec2, Vec2};
use serde::Serialize;

use super::attachments::{Reporter, free_name, tell_outcome};
use super::camera::{Rig, Viewpoint};
use super::clock::LONGEST_FRAME;
use super::controls::Controls;
use super::game::Phase;
use super::keys::{Action, Mode};
use super::overlays::player_name;
use super::screen::Screen;
use super::session::Session;
use super::stage::{Cue, Label, Stage};
use super::timeline::{RemarkKind, next_speed};
use super::ui::{self, Interface, TextBox};
use super::watch::News;

/// How fast a free camera flies, in metres a second.
const FLIGHT_SPEED: f32 = 14.0;
/// How far a count of the mouse turns, in radians.
const MOUSE_RADIANS: f32 = 0.003;
/// How long the window says that its session is over before it closes, unless someone presses a key.
const LINGER: Duration = Duration::from_secs(10);

/// What the movement keys move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Steering {
    Body,
    Flight,
    Nothing,
}

pub struct Client<'s, 'g> {
    pub session: &'s mut Session<'g>,
    pub screen: Screen,
    pub stage: Stage,
    pub interface: Interface,
    /// The keys, while they move a free camera and not the body.
    flight: Controls,
    /// Where the cursor is, unless it is outside the window or turning the camera.
    pub cursor: Option<Vec2>,
    pub finished: bool,
    reporter: Reporter,
    /// The next frame is to be saved.
    wants_screenshot: bool,
    /// Gets a line for each frame.
    status: Option<files::NewFile>,
}

impl<'s, 'g> Client<'s, 'g> {
    pub fn new(
        session: &'s mut Session<'g>,
        world: Arc<dyn DrawnWorld>,
        mut screen: Screen,
        rig: Rig,
        interface: Interface,
        reporter: Reporter,
        status: Option<files::NewFile>,
    ) -> Self {
        let stage = Stage::new(world, rig, &mut screen.renderer.store);
        let (flight, cursor, finished, wants_screenshot) = Default::default();
        Self { session, screen, stage, interface, flight, cursor, finished, reporter, wants_screenshot, status }
    }

    /// What the movement keys move just now.
    pub fn controls(&mut self) -> Option<&mut Controls> {
        match self.steering() {
            Steering::Body => Some(&mut self.session.controls),
            Steering::Flight => Some(&mut self.flight),
            Steering::Nothing => None,
        }
    }

    pub fn release_keys(&mut self) {
        self.session.controls.release_all();
        self.flight.release_all();
    }

    /// Turns the body with the mouse, or only the camera if the body is not the player's to turn.
    pub fn look(&mut self, counts: Vec2) {
        let mut turn = Vec2::new(counts.x, -counts.y) * MOUSE_RADIANS;
        if self.steering() == Steering::Body {
            self.session.controls.look(std::mem::take(&mut turn.x));
        }
        self.stage.rig.turn(turn);
    }

    /// Selects what is under the cursor. The frame names the object, so it replays in a window of any size.
    pub fn click(&mut self) {
        if let Some(cursor) = self.cursor
            && self.session.is_live()
        {
            let object = self.stage.object_under(&self.session.moment(), cursor);
            self.session.controls.click(object, Instant::now());
        }
    }

    pub fn act(&mut self, action: Action) -> Result<()> {
        let before = self.steering();
        let (session, rig, hud) = (&mut *self.session, &mut self.stage.rig, &mut self.interface.hud);
        match action {
            Action::Use => session.controls.send(InputEvent::Use),
            Action::Deselect => session.controls.send(InputEvent::Select(None)),
            Action::Mark => session.mark(),
            // The keys that are held stay held, so the walk goes on.
            Action::BeginNote => {
                if !session.has_fresh_mark() {
                    session.mark();
                }
                hud.typing = Some(TextBox::Note);
            }
            Action::EndNote => self.end_note()?,
            Action::Report => self.start_report(),
            Action::Screenshot => self.wants_screenshot = true,
            Action::GoTo(place) => {
                let present = session.moment().player().is_some_and(|player| player.present);
                session.controls.send(if present { InputEvent::Teleport(place) } else { InputEvent::Join(place) });
            }
            Action::CopyLocation => {
                if let Some(location) = session.moment().player().map(|player| player.body.position.to_string()) {
                    hud.announce(format!("Copied {location}"));
                    self.screen.egui.set_clipboard_text(location);
                }
            }
            Action::TypeLocation => {
                hud.typing = Some(TextBox::Location);
                session.controls.release_all();
            }
            Action::SwitchViewpoint => {
                rig.viewpoint = if rig.viewpoint == Viewpoint::Third { Viewpoint::First } else { Viewpoint::Third };
                rig.orbit = 0.0;
            }
            Action::FreeCamera => {
                rig.viewpoint = if before == Steering::Flight { Viewpoint::Third } else { Viewpoint::Free }
            }
            Action::Help => hud.hides_keys ^= true,
            Action::Debug => self.interface.debug.shown ^= true,
            Action::Explain => self.interface.explains ^= true,
            Action::Pause => session.toggle_pause()?,
            Action::Seek(seek) => session.seek(seek)?,
            Action::ChangeSpeed { faster } => session.speed = next_speed(session.speed, faster),
            Action::NextPlayer => session.follow_next(),
            Action::TakeOver => match session.take_over() {
                Ok(()) => {
                    rig.viewpoint = if before == Steering::Flight { Viewpoint::Third } else { rig.viewpoint };
                    let absent = session.moment().player().is_none_or(|player| !player.present);
                    let advice = if absent { ". This player is not in the world; G brings it in" } else { "" };
                    hud.announce(format!("You have taken over at tick {}{advice}", session.watch.current.tick));
                }
                Err(error) => hud.announce(format!("{error:#}")),
            },
            Action::Quit => self.finished = true,
        }
        let session = &self.session;
        if session.is_paused() && session.timeline().is_none() && session.controls.has_events() {
            self.interface.hud.announce("That happens on the next tick; P goes on".into());
        }
        self.hand_over_keys(before);
        Ok(())
    }

    fn steering(&self) -> Steering {
        match self.stage.rig.viewpoint {
            Viewpoint::Free => Steering::Flight,
            _ if self.session.is_live() => Steering::Body,
            _ => Steering::Nothing,
        }
    }

    /// Lets go of the keys if they no longer move what they moved `before`.
    fn hand_over_keys(&mut self, before: Steering) {
        if self.steering() != before {
            self.release_keys();
            if self.session.is_live() {
                self.stage.rig.orbit = 0.0;
            }
        }
    }

    /// Closes the box for a note, and keeps what is in it.
    pub fn end_note(&mut self) -> Result<()> {
        let hud = &mut self.interface.hud;
        let note = std::mem::take(&mut hud.note);
        hud.typing = None;
        if note.trim().is_empty() {
            return Ok(());
        }
        hud.announce(format!("Noted: {}", printable(note.trim())));
        self.session.note(note)
    }

    fn start_report(&mut self) {
        if !self.reporter.is_busy() {
            match (self.session.recorded_so_far(), self.session.path()) {
                (Ok(so_far), Some(path)) => self.reporter.start(path, self.session.watch.current.tick, so_far),
                (Ok(_), None) => return self.announce_file("report", Err(anyhow!("the session never began"))),
                (Err(error), _) => return self.announce_file("report", Err(error)),
            }
        }
        self.interface.hud.announce("Writing the report…".into());
    }

    /// Says where a file went, and puts its path on the clipboard.
    fn announce_file(&mut self, what: &str, outcome: Result<PathBuf>) {
        let mut line = tell_outcome(what, &outcome);
        if let Ok(path) = outcome {
            self.screen.egui.set_clipboard_text(path.display().to_string());
            line += " (path copied)";
        }
        self.interface.hud.announce(line);
    }

    /// Takes the ticks that are due. It goes on while the window is hidden, since others may be waiting for them.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        let (steering, mode) = (self.steering(), self.session.mode());
        self.session.advance(elapsed)?;
        self.hand_over_keys(steering);
        for news in std::mem::take(&mut self.session.watch.news) {
            let text = self.tell(news);
            self.interface.hud.announce(text);
        }
        if let Some(outcome) = self.reporter.poll() {
            self.announce_file("report", outcome);
        }
        let hud = &mut self.interface.hud;
        if mode != Mode::Over && self.session.mode() == Mode::Over {
            hud.closes_at = Some(Instant::now() + LINGER);
        }
        self.finished |= hud.closes_at.is_some_and(|time| time <= Instant::now());
        Ok(())
    }

    /// Draws a frame, `elapsed` after the last, and says whether the window was there to take it.
    pub fn draw(&mut self, elapsed: Duration) -> Result<bool> {
        let Some(frame) = self.screen.acquire()? else { return Ok(false) };
        let seconds = elapsed.min(LONGEST_FRAME).as_secs_f32();
        self.stage.rig.fly(self.flight.flight() * FLIGHT_SPEED * seconds);

        let (watch, context) = (&self.session.watch, self.screen.egui.egui_ctx().clone());
        let mut annotations =
            watch.history.annotations(watch.followed, watch.current.tick, self.interface.debug.overlays.clone());
        annotations.lit = self.interface.debug.lit(&watch.lines);
        let cursor = self.cursor.filter(|_| !context.is_pointer_over_egui());
        let size = UVec2::new(frame.texture.width(), frame.texture.height()).as_vec2();
        let cue =
            Cue { moment: self.session.moment(), annotations: &annotations, size, cursor, elapsed: Some(seconds) };
        let (picture, labels) = self.stage.compose(&mut self.screen.renderer.store, cue);
        self.write_status(cursor, &labels)?;

        let mut actions = Vec::new();
        let output = context.run_ui(self.screen.egui.take_egui_input(&self.screen.window), |ui| {
            ui::draw_labels(ui.ctx(), &labels);
            self.interface.show(ui, self.session, &mut self.stage.world, &annotations, &mut actions);
        });
        let (mut panels, requests) = ui::finish(&context, output);
        self.screen.egui.handle_platform_output(&self.screen.window, requests);
        if std::mem::take(&mut self.wants_screenshot) {
            let path = free_name(self.session.path().as_deref(), self.session.watch.current.tick, "png");
            let saved = self.screen.screenshot(&picture, &mut panels).and_then(|png| files::write(&path, png, false));
            self.announce_file("screenshot", saved.map(|()| path));
        }
        self.screen.present(frame, &picture, panels);
        actions.into_iter().try_for_each(|action| self.act(action))?;
        Ok(true)
    }

    fn tell(&mut self, news: News) -> String {
        match news {
            News::Marked(tick) => format!("Marked tick {tick}"),
            News::Corrected(cell) => format!("That location is in cell {cell}; its cell was corrected"),
            News::NoRoom(place) if place.height().is_none() => "There is no room on the ground there".into(),
            News::Left(number) => format!("{} has left", player_name(&self.session.watch.history.names, number)),
            News::NoRoom(place) => format!("No cell has room for a body at {place}"),
            News::NotUsed(None) => "Click something first, to select it".into(),
            News::NotUsed(Some(id)) => {
                format!("{}: too far, or out of sight", self.stage.name_of(&self.session.watch.current.objects, id))
            }
            News::Refused(id, why) => {
                let why = match why {
                    Refusal::Locked => "locked",
                    Refusal::LeadsNowhere => "it leads nowhere",
                    _ => "not ready",
                };
                format!("{}: {why}", self.stage.name_of(&self.session.watch.current.objects, id))
            }
            News::Used(id) => {
                let verb = match self
                    .stage
                    .world
                    .with(|world| {
                        Ok(world.object(&self.session.watch.current.objects, id)?.map(|object| object.behaviour))
                    })
                    .ok()
                    .flatten()
                {
                    Some(Behaviour::Item) => "Picked up",
                    Some(door @ Behaviour::Door { .. }) if self.session.watch.current.objects.is_open(id, door) => {
                        "Opened"
                    }
                    Some(Behaviour::Door { .. }) => "Closed",
                    _ => "Greeted",
                };
                format!("{verb}: {}", self.stage.name_of(&self.session.watch.current.objects, id))
            }
        }
    }

    /// Writes what this frame shows, for programs that drive the window.
    fn write_status(&mut self, cursor: Option<Vec2>, labels: &[Label]) -> Result<()> {
        let Some(file) = &mut self.status else { return Ok(()) };
        let (moment, state) = (self.session.moment(), &self.session.watch.current);
        let hovered = cursor.and_then(|cursor| self.stage.object_under(&moment, cursor));
        let mut name = |id: Option<ObjectId>| id.map(|id| self.stage.name_of(&self.session.watch.current.objects, id));
        let (lobby, ending) = match self.session.phase() {
            Phase::Lobby { names, .. } => (Some(names), None),
            Phase::Playing => (None, None),
            Phase::Over(cause) => (None, Some(cause)),
        };
        let remarks = self.session.timeline().into_iter().flat_map(|timeline| &timeline.remarks);
        let findings: Vec<_> = remarks.filter(|it| it.kind == RemarkKind::Finding).map(|it| it.tick).collect();
        let line = serde_json::to_string(&StatusLine {
            tick: state.tick,
            hash: state.hash().to_string(),
            bodies: json::bodies(state),
            paused: self.session.is_paused(),
            cursor: cursor.map(|cursor| cursor.to_array().map(|part| part as i32)),
            hovered: name(hovered),
            selected: name(moment.player().and_then(|player| player.selection)),
            labels: labels.iter().map(|label| label.text.as_str()).collect(),
            notice: self.interface.hud.notice(),
            lobby,
            ending,
            why: self.session.account().map(|account| account.why.as_str()),
            findings,
        })?;
        file.write_all(format!("{line}\n").as_bytes()).context("the file of --status cannot be written")
    }
}

/// One line of `--status`: what a frame shows.
#[derive(Serialize)]
struct StatusLine<'a> {
    tick: u32,
    hash: String,
    bodies: Vec<json::PlayerJson>,
    paused: bool,
    /// Where the mouse is, in pixels.
    cursor: Option<[i32; 2]>,
    /// The name of the object under the mouse.
    hovered: Option<String>,
    /// The name of the selected object.
    selected: Option<String>,
    labels: Vec<&'a str>,
    notice: Option<&'a str>,
    /// The names of those who wait for a session to begin.
    lobby: Option<&'a Vec<String>>,
    /// Why the session is over.
    ending: Option<&'a String>,
    /// The last line of the explanation that is shown.
    why: Option<&'a str>,
    /// The ticks on which an invariant is broken.
    findings: Vec<u32>,
}

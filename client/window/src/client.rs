//! One frame of the client, and what each action does.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use doorstep_formats::DrawnWorld;
use doorstep_io::json;
use doorstep_lab::replay::Flow;
use doorstep_physics::world::EntityKind;
use doorstep_sim::{EntityId, InputEvent};
use glam::{UVec2, Vec2};
use serde_json::json;

use super::camera::{Rig, Viewpoint};
use super::clock::LONGEST_FRAME;
use super::controls::Controls;
use super::keys::Action;
use super::screen::Screen;
use super::session::Session;
use super::stage::{Cue, Stage};
use super::timeline::next_speed;
use super::ui::{
    Interface, {self},
};
use super::watch::News;

/// How fast a free camera flies, in metres a second.
const FLIGHT_SPEED: f32 = 14.0;
/// How far a count of the mouse turns, in radians.
const MOUSE_RADIANS: f32 = 0.003;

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
    /// Gets a line for each frame.
    status: Option<std::fs::File>,
}

impl<'s, 'g> Client<'s, 'g> {
    pub fn new(
        session: &'s mut Session<'g>,
        world: Arc<dyn DrawnWorld>,
        mut screen: Screen,
        rig: Rig,
        interface: Interface,
        status: Option<std::fs::File>,
    ) -> Self {
        let stage = Stage::new(world, rig, &mut screen.renderer.store);
        Self { session, screen, stage, interface, flight: Controls::default(), cursor: None, finished: false, status }
    }

    /// What the movement keys move just now.
    pub fn controls(&mut self) -> Option<&mut Controls> {
        if self.stage.rig.viewpoint == Viewpoint::Free {
            Some(&mut self.flight)
        } else {
            self.session.is_live().then_some(&mut self.session.controls)
        }
    }

    pub fn release_keys(&mut self) {
        self.session.controls.release_all();
        self.flight.release_all();
    }

    /// Turns the body with the mouse, or only the camera if the body is not the player's to turn.
    pub fn look(&mut self, counts: Vec2) {
        let mut turn = Vec2::new(counts.x, -counts.y) * MOUSE_RADIANS;
        if self.session.is_live() && self.stage.rig.viewpoint != Viewpoint::Free {
            self.session.controls.look(std::mem::take(&mut turn.x));
        }
        self.stage.rig.turn(turn);
    }

    /// Selects what is under the cursor. The frame names the entity, so it replays in a window of any size.
    pub fn click(&mut self) {
        if let Some(cursor) = self.cursor.filter(|_| self.session.is_live()) {
            let entity = self.stage.entity_under(&self.session.moment(), cursor);
            self.session.controls.click(entity, Instant::now());
        }
    }

    pub fn act(&mut self, action: Action) -> Result<()> {
        let (session, rig) = (&mut *self.session, &mut self.stage.rig);
        let before = (session.is_live(), rig.viewpoint == Viewpoint::Free);
        match action {
            Action::Use => session.controls.send(InputEvent::Use),
            Action::Deselect => session.controls.send(InputEvent::Select(None)),
            Action::Mark => session.controls.send(InputEvent::Mark),
            Action::GoTo(place) => {
                let present = session.moment().player().is_some_and(|player| player.present);
                session.controls.send(if present { InputEvent::Teleport(place) } else { InputEvent::Join(place) });
            }
            Action::CopyLocation => {
                if let Some(location) = session.moment().player().map(|player| player.body.position.to_string()) {
                    self.interface.announce(format!("Copied {location}"));
                    self.screen.egui.set_clipboard_text(location);
                }
            }
            Action::TypeLocation => {
                self.interface.typing = true;
                session.controls.release_all();
            }
            Action::SwitchViewpoint => {
                rig.viewpoint = if rig.viewpoint == Viewpoint::Third { Viewpoint::First } else { Viewpoint::Third };
                rig.orbit = 0.0;
            }
            Action::FreeCamera => rig.viewpoint = if before.1 { Viewpoint::Third } else { Viewpoint::Free },
            Action::Help => self.interface.shows_keys ^= true,
            Action::Debug => self.interface.shows_debug ^= true,
            Action::Pause => session.toggle_pause()?,
            Action::Seek(seek) => session.seek(seek)?,
            Action::ChangeSpeed { faster } => session.speed = next_speed(session.speed, faster),
            Action::NextPlayer => session.follow_next(),
            Action::TakeOver => match session.take_over() {
                Ok(()) => {
                    rig.viewpoint = if before.1 { Viewpoint::Third } else { rig.viewpoint };
                    let absent = session.moment().player().is_none_or(|player| !player.present);
                    let advice = if absent { ". This player is not in the world; G brings it in" } else { "" };
                    self.interface
                        .announce(format!("You have taken over at tick {}{advice}", session.watch.current.tick));
                }
                Err(error) => self.interface.announce(format!("{error:#}")),
            },
            Action::Quit => self.finished = true,
        }
        if session.is_paused() && session.timeline().is_none() && session.controls.has_events() {
            self.interface.announce("That happens on the next tick; P goes on".into());
        }
        if before != (session.is_live(), rig.viewpoint == Viewpoint::Free) {
            rig.orbit = if session.is_live() { 0.0 } else { rig.orbit };
            self.release_keys();
        }
        Ok(())
    }

    /// Takes the ticks that are due. It goes on while the window is hidden, since others may be waiting for them.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        self.finished |= self.session.advance(elapsed)? == Flow::Stop;
        for news in std::mem::take(&mut self.session.watch.news) {
            let text = self.tell(news);
            self.interface.announce(text);
        }
        Ok(())
    }

    /// Draws a frame, `elapsed` after the last, and says whether the window was there to take it.
    pub fn draw(&mut self, elapsed: Duration) -> Result<bool> {
        let Some(frame) = self.screen.acquire()? else { return Ok(false) };
        let seconds = elapsed.min(LONGEST_FRAME).as_secs_f32();
        self.stage.rig.fly(self.flight.flight() * FLIGHT_SPEED * seconds);

        let (watch, context) = (&self.session.watch, self.screen.egui.egui_ctx().clone());
        let mut annotations =
            watch.history.annotations(watch.followed, watch.current.tick, self.interface.overlays.clone());
        annotations.lit = self.interface.lit(&watch.lines);
        let cursor = self.cursor.filter(|_| !context.is_pointer_over_egui());
        let size = UVec2::new(frame.texture.width(), frame.texture.height()).as_vec2();
        let cue =
            Cue { moment: self.session.moment(), annotations: &annotations, size, cursor, elapsed: Some(seconds) };
        let (picture, labels) = self.stage.compose(&mut self.screen.renderer.store, cue);
        self.report(cursor)?;

        let mut actions = Vec::new();
        let output = context.run_ui(self.screen.egui.take_egui_input(&self.screen.window), |ui| {
            ui::draw_labels(ui.ctx(), &labels);
            self.interface.show(ui, self.session, &mut self.stage.world, &annotations, &mut actions);
        });
        let (panels, requests) = ui::finish(&context, output);
        self.screen.egui.handle_platform_output(&self.screen.window, requests);
        self.screen.present(frame, &picture, panels);
        actions.into_iter().try_for_each(|action| self.act(action))?;
        Ok(true)
    }

    fn tell(&mut self, news: News) -> String {
        match news {
            News::Marked(tick) => format!("Marked tick {tick}"),
            News::Corrected(cell) => format!("That location is in cell {cell}; its cell was corrected"),
            News::NoRoom(place) if place.height().is_none() => "There is no room on the ground there".into(),
            News::NoRoom(place) => format!("No cell has room for a body at {place}"),
            News::NotUsed(None) => "Click something first, to select it".into(),
            News::NotUsed(Some(id)) => {
                format!("{}: too far, or out of sight", self.stage.name_of(id))
            }
            News::Used(id) => {
                let verb =
                    match self.stage.world.with(|world| Ok(world.entity(id)?.map(|entity| entity.kind))).ok().flatten()
                    {
                        Some(EntityKind::Item) => "Picked up",
                        Some(door @ EntityKind::Door { .. })
                            if self.session.watch.current.entities.is_open(id, door) =>
                        {
                            "Opened"
                        }
                        Some(EntityKind::Door { .. }) => "Closed",
                        _ => "Greeted",
                    };
                format!("{verb}: {}", self.stage.name_of(id))
            }
        }
    }

    /// Writes what this frame shows, for programs that drive the window.
    fn report(&mut self, cursor: Option<Vec2>) -> Result<()> {
        let Some(file) = &mut self.status else { return Ok(()) };
        let (moment, state) = (self.session.moment(), &self.session.watch.current);
        let hovered = cursor.and_then(|cursor| self.stage.entity_under(&moment, cursor));
        let mut name = |id: Option<EntityId>| id.map(|id| self.stage.name_of(id));
        let line = json!({
            "tick": state.tick,
            "hash": state.hash().to_string(),
            "bodies": json::bodies(state),
            "paused": self.session.is_paused(),
            "cursor": cursor.map(|cursor| cursor.to_array().map(|part| part as i32)),
            "hovered": name(hovered),
            "selected": name(moment.player().and_then(|player| player.selection)),
            "notice": self.interface.notice(),
        });
        file.write_all(format!("{line}\n").as_bytes()).context("the file of --status cannot be written")
    }
}

//! The debug panel: the body's state, the overlays, the probes and the tick's events.

use std::collections::BTreeSet;

use clap::ValueEnum;
use doorstep_physics::world::CellSet;
use doorstep_script::navigate::cell_label;
use doorstep_sim::{Hit, Object, Streamer};
use doorstep_tools::diagnose::{ProbeKind, ProbeLine};
use egui::{Grid, Label, RichText, Ui};

use super::style::GOLD;
use crate::overlays::{Annotations, Overlay};
use crate::session::Session;

/// The list shows this many of a tick's lines. All of them go to standard error.
const MAX_LINES: usize = 200;

pub struct DebugPanel {
    pub shown: bool,
    pub overlays: BTreeSet<Overlay>,
    /// The line of the list of events that the cursor is on.
    pointed_line: Option<usize>,
}

impl DebugPanel {
    pub fn new(shown: bool, overlays: BTreeSet<Overlay>) -> Self {
        Self { shown, overlays, pointed_line: None }
    }

    /// The surfaces to light up: that of the line under the cursor, or else those of all.
    pub fn lit(&self, lines: &[ProbeLine]) -> Vec<Hit> {
        let chosen = self.pointed_line.and_then(|index| lines.get(index..=index)).unwrap_or(lines);
        let mut hits: Vec<_> = chosen.iter().filter_map(ProbeLine::hit).filter(|_| self.shown).collect();
        hits.sort_by_key(|hit| (hit.owner, hit.part, hit.polygon));
        hits.dedup_by_key(|hit| (hit.owner, hit.part, hit.polygon));
        hits
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session<'_>,
        world: &mut Streamer,
        annotations: &Annotations,
    ) {
        let state = &session.watch.current;
        let mut facts = vec![("tick", state.tick.to_string()), ("hash", state.hash().to_string())];
        facts.extend(session.moment().player().into_iter().flat_map(|player| describe(player, world, annotations)));
        Grid::new("facts").num_columns(2).spacing([10.0, 2.0]).min_row_height(0.0).show(ui, |ui| {
            for (name, value) in facts {
                ui.weak(name);
                ui.add(Label::new(RichText::new(value).monospace().size(11.0)).selectable(true).wrap());
                ui.end_row();
            }
        });

        heading(ui, "Overlays");
        checkboxes(ui, "overlays", Overlay::value_variants(), |ui, overlay| {
            let (mut on, words) = (self.overlays.remove(overlay), overlay.to_possible_value().unwrap_or_default());
            ui.checkbox(&mut on, words.get_name())
                .on_hover_text(words.get_help().map(ToString::to_string).unwrap_or_default());
            if on {
                self.overlays.insert(*overlay);
            }
        });

        heading(ui, "Probes");
        checkboxes(ui, "probes", ProbeKind::ALL, |ui, &kind| {
            let mut on = session.watch.log.prober.set.contains(kind);
            if ui.checkbox(&mut on, kind.tag()).on_hover_text(format!("Fires {}", kind.fires())).changed() {
                session.watch.log.prober.set.set(kind, on);
                session.probe_again();
            }
        });

        heading(ui, &format!("Events of tick {}", session.watch.current.tick));
        if session.watch.log.prober.set.is_empty() {
            ui.weak("Switch on a probe to see its events.");
        }
        self.list_events(ui, &session.watch.lines);
    }

    fn list_events(&mut self, ui: &mut Ui, lines: &[ProbeLine]) {
        self.pointed_line = None;
        for (index, line) in lines.iter().enumerate().take(MAX_LINES) {
            let text = RichText::new(line.to_string()).monospace().size(10.0);
            let text = if line.hit().is_some() { text.color(GOLD) } else { text };
            if ui.add(Label::new(text).selectable(true).wrap()).hovered() {
                self.pointed_line = Some(index);
            }
        }
        if lines.len() > MAX_LINES {
            ui.weak(format!("{} more are on standard error.", lines.len() - MAX_LINES));
        }
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.separator();
    ui.strong(text);
}

fn checkboxes<T>(ui: &mut Ui, name: &str, items: &[T], mut add: impl FnMut(&mut Ui, &T)) {
    const COLUMN_WIDTH: f32 = 125.0;
    let columns = ((ui.available_width() / COLUMN_WIDTH) as usize).max(1);
    Grid::new(name).min_col_width(COLUMN_WIDTH - 4.0).spacing([4.0, 1.0]).show(ui, |ui| {
        for row in items.chunks(columns) {
            row.iter().for_each(|item| add(ui, item));
            ui.end_row();
        }
    });
}

fn describe(player: &Object, world: &mut Streamer, annotations: &Annotations) -> [(&'static str, String); 10] {
    let (body, none) = (&player.body, || "none".to_owned());
    let spheres: Vec<_> = player.spec.scaled_mover().spheres_at(&body.position).collect();
    let cell_set = world.ask(|view| {
        let mut set = CellSet::default();
        set.search(view, body.position.cell, &spheres);
        set.cells().iter().map(|cell| format!("{:04X}", cell.id.index())).collect::<Vec<_>>().join(" ")
    });
    let footing = match body.contact {
        _ if !player.present => "not in the world",
        None => "in the air",
        Some(contact) if contact.walkable => "grounded",
        Some(_) => "touching, not grounded",
    };
    let polygon = |id: Option<u16>| id.map(|id| format!(" 0x{id:04X}")).unwrap_or_default();
    [
        ("cell", cell_label(&**world.source(), body.position.cell)),
        ("cell set", cell_set.unwrap_or_else(|error| error.to_string())),
        ("position", format!("{:.3}", body.position.origin)),
        ("heading", format!("{:.1}°", body.position.heading.to_degrees())),
        ("velocity", format!("{:.3}", body.velocity)),
        ("footing", footing.into()),
        ("gait", player.legs.to_string()),
        (
            "contact",
            body.contact.map_or_else(none, |contact| format!("{:.3} d={:.3}", contact.plane.normal, contact.plane.d)),
        ),
        ("sliding", body.sliding_normal.map_or_else(none, |normal| format!("{normal:.3}"))),
        ("last hit", annotations.last_hit.map_or_else(none, |hit| format!("{}{}", hit.owner, polygon(hit.polygon)))),
    ]
}

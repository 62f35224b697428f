//! The viewer's timeline and its buttons.

use doorstep_io::output::printable;
use doorstep_tools::diagnose::counted;
use egui::{Color32, Rangef, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::style::{BLUE, GOLD, RED, VIOLET};
use crate::keys::Action;
use crate::session::Session;
use crate::timeline::{RemarkKind, Seek, Timeline, time_of};

/// A click this near a mark goes to the mark, in points.
const SNAP: f32 = 5.0;

pub fn show(ui: &mut Ui, session: &Session<'_>, actions: &mut Vec<Action>) {
    let Some(timeline) = session.timeline() else { return };
    let now = session.watch.current.tick;
    actions.extend(bar(ui, timeline, now, session.watch.followed).map(|tick| Action::Seek(Seek::To(tick))));
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let mut button = |ui: &mut Ui, text: &str, hint: &str, action| {
            actions.extend(
                ui.add(egui::Button::new(text).min_size(vec2(if text.len() > 2 { 48.0 } else { 26.0 }, 20.0)))
                    .on_hover_text(hint)
                    .clicked()
                    .then_some(action),
            );
        };
        button(ui, "< Mark", "The mark, finding or divergence before", Action::Seek(Seek::Mark { forward: false }));
        button(ui, "-1", "One tick back", Action::Seek(Seek::By(-1)));
        button(ui, if session.is_paused() { "Play" } else { "Pause" }, "Play or pause", Action::Pause);
        button(ui, "+1", "One tick on", Action::Seek(Seek::By(1)));
        button(ui, "Mark >", "The next mark, finding or divergence", Action::Seek(Seek::Mark { forward: true }));
        ui.separator();
        button(ui, "-", "Slower", Action::ChangeSpeed { faster: false });
        ui.monospace(format!("{:>4}×", session.speed));
        button(ui, "+", "Faster", Action::ChangeSpeed { faster: true });
        ui.separator();
        button(ui, "Take over", "Play on from this tick, into a new recording", Action::TakeOver);
        ui.monospace(format!("{}  tick {now} of {}", time_of(now), timeline.end));
        legend(ui, timeline, session.watch.followed);
    });
}

/// Names the colours that are on the timeline.
fn legend(ui: &mut Ui, timeline: &Timeline, player: usize) {
    let count = |kind| timeline.remarks.iter().filter(|remark| remark.kind == kind).count();
    for (kind, noun) in [(RemarkKind::Mark, "mark"), (RemarkKind::Finding, "finding")] {
        if count(kind) > 0 {
            ui.colored_label(colour_of(kind), counted(count(kind) as u64, noun));
        }
    }
    if timeline.is_being_audited {
        ui.colored_label(VIOLET, "checking the invariants…");
    }
    if !timeline.cell_changes(player).is_empty() {
        ui.colored_label(BLUE, "cell changes");
    }
    if let Some(divergence) = timeline.divergence() {
        ui.colored_label(RED, format!("diverges at tick {}", divergence.tick));
    }
    if timeline.cut_short {
        ui.colored_label(RED, "cut short");
    }
}

pub fn colour_of(kind: RemarkKind) -> Color32 {
    match kind {
        RemarkKind::Mark => GOLD,
        RemarkKind::Finding => VIOLET,
        RemarkKind::Divergence => RED,
    }
}

/// Draws the timeline, and gives the tick that it has been clicked or dragged to.
fn bar(ui: &mut Ui, timeline: &Timeline, now: u32, player: usize) -> Option<u32> {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 28.0), Sense::click_and_drag());
    let track = response.rect.shrink2(vec2(6.0, 9.0)).translate(vec2(0.0, 3.0));
    let x_of = |tick| track.left() + track.width() * timeline.share(tick);
    painter.rect_filled(track, 3.0, Color32::from_gray(52));
    painter.rect_filled(track.with_max_x(x_of(now)), 3.0, Color32::from_gray(104));
    if let Some(divergence) = timeline.divergence() {
        painter.rect_filled(track.with_min_x(x_of(divergence.tick)), 3.0, RED.gamma_multiply(0.35));
    }
    // An hour has more changes of cell than the bar has pixels.
    let mut columns: Vec<_> = timeline.cell_changes(player).iter().map(|&tick| x_of(tick).round()).collect();
    columns.dedup();
    for x in columns {
        painter.vline(x, track.y_range(), Stroke::new(1.0, BLUE));
    }
    let mut flags: Vec<_> = timeline.remarks.iter().map(|it| (x_of(it.tick).round(), colour_of(it.kind))).collect();
    flags.dedup();
    for (x, colour) in flags {
        let flag = vec![pos2(x - 5.0, track.top() - 9.0), pos2(x + 5.0, track.top() - 9.0), pos2(x, track.top())];
        painter.add(Shape::convex_polygon(flag, colour, Stroke::NONE));
        painter.vline(x, track.y_range(), Stroke::new(2.0, colour));
    }
    painter.vline(x_of(now), Rangef::new(track.top() - 4.0, track.bottom() + 4.0), Stroke::new(3.0, Color32::WHITE));

    let slack = if response.dragged() { 0.0 } else { SNAP / track.width() };
    let tick_under = |pointer: egui::Pos2| timeline.tick_at((pointer.x - track.left()) / track.width(), slack);
    let chosen =
        response.interact_pointer_pos().filter(|_| !response.drag_stopped() || response.clicked()).map(tick_under);
    if let Some(tick) = response.hover_pos().map(tick_under) {
        let remarks: String =
            timeline.remarks_at(tick).map(|remark| format!("\n{}", printable(&remark.text))).collect();
        response.on_hover_text_at_pointer(format!("tick {tick}, {}{remarks}", time_of(tick)));
    }
    chosen
}

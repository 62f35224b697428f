//! The viewer's account of the tick on screen, as `doorstep explain` gives it.

use doorstep_io::output::printable;
use doorstep_tools::diagnose::{Account, Suspect};
use egui::{Label, RichText, Ui};

use super::style::RED;
use super::transport::colour_of;
use crate::timeline::Timeline;

pub fn show(ui: &mut Ui, timeline: &Timeline, tick: u32, account: Option<&Account>) {
    ui.strong(format!("Tick {tick}"));
    for remark in timeline.remarks_at(tick) {
        paragraph(ui, RichText::new(printable(&remark.text)).color(colour_of(remark.kind)));
    }
    let Some(account) = account else { return };
    paragraph(ui, RichText::new(&account.why).strong());
    for Suspect { kind: name, evidence } in &account.suspects {
        paragraph(ui, RichText::new(format!("Wrong ({name}): {evidence}")).color(RED));
    }
    paragraph(ui, format!("Before: {}.", account.before).into());
    if let Some(input) = &account.input {
        paragraph(ui, format!("Input: {input}.").into());
    }
    paragraph(ui, format!("After: {}.", account.after).into());
    if !account.steps.is_empty() {
        ui.collapsing("Step by step", |ui| paragraph(ui, account.steps.join("\n").into()));
    }
}

fn paragraph(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text.size(12.0)).selectable(true).wrap());
}

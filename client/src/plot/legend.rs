//! What the lines, signs and colours mean.

use doorstep_replay::Track;

use super::labels::CHARACTER_WIDTH;
use super::path::Sign;
use super::reported;
use super::svg::{Pixel, Svg};

const ROW: f64 = 20.0;

pub enum Key {
    Line(String),
    Sign(Sign),
    Reported,
    Patch(&'static str),
}

/// Draws the legend in rows of `width` from `start`, and gives the height at which it ends.
pub fn draw(svg: &mut Svg, start: Pixel, width: f64, tracks: &[(String, Track)]) -> f64 {
    let names = tracks.iter().enumerate().map(|(number, (name, _))| (Key::Line(format!("walk t{number}")), &**name));
    let paths = [
        (line("air t0"), "in the air"),
        (line("slide t0"), "on steep ground"),
        (Key::Sign(Sign::Start), "start"),
        (Key::Sign(Sign::Finish), "end"),
        (Key::Sign(Sign::Transit), "cell change"),
        (Key::Sign(Sign::Contact([0.0, -7.0])), "contact"),
        (Key::Sign(Sign::Block), "blocked"),
        (Key::Sign(Sign::Mark), "mark"),
    ];
    let has_reports = tracks.iter().any(|(_, track)| !track.reported.is_empty());
    let reports = has_reports.then_some((Key::Reported, "where the client said it was"));
    draw_rows(svg, start, width, [names.chain(reports).chain(paths).collect(), plan_keys()])
}

fn line(class: &str) -> Key {
    Key::Line(class.to_owned())
}

/// The keys to a floor plan.
pub fn plan_keys() -> Vec<(Key, &'static str)> {
    vec![
        (line("wall"), "wall"),
        (line("low-wall"), "step or beam"),
        (line("portal"), "portal"),
        (Key::Patch("floor"), "floor"),
        (Key::Patch("ledge"), "higher or lower floor"),
        (Key::Patch("opening"), "opening"),
        (Key::Patch("ramp"), "ramp"),
        (Key::Patch("object"), "object"),
        (Key::Patch("entity"), "entity"),
        (Key::Patch("land"), "terrain"),
        (Key::Patch("steep-land"), "too steep"),
        (Key::Patch("water"), "water"),
    ]
}

/// Draws groups of keys, each from a new row, and gives the height at which they end.
pub fn draw_rows<'a>(
    svg: &mut Svg,
    start: Pixel,
    width: f64,
    groups: impl IntoIterator<Item = Vec<(Key, &'a str)>>,
) -> f64 {
    let mut y = start[1];
    for entries in groups {
        let mut x = start[0];
        for (key, label) in entries {
            let length = 40.0 + CHARACTER_WIDTH * label.chars().count().min(100) as f64;
            if x > start[0] && x + length > start[0] + width {
                (x, y) = (start[0], y + ROW);
            }
            match key {
                Key::Line(class) => svg.lines(&class, [[[x, y - 4.0], [x + 20.0, y - 4.0]]]),
                Key::Sign(sign) => {
                    sign.draw(svg, [x + 14.0, y - if matches!(sign, Sign::Contact(_)) { 0.0 } else { 4.0 }], 0)
                }
                Key::Reported => reported::draw_sign(svg, [x + 14.0, y - 4.0], false),
                Key::Patch(class) => {
                    [class, "border"].iter().for_each(|class| svg.rectangle(class, [x + 6.0, y - 9.0, 14.0, 10.0]))
                }
            }
            svg.text("note", [x + 25.0, y], label);
            x += length;
        }
        y += ROW;
    }
    y - ROW / 2.0
}

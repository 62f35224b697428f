//! Writing SVG, and mapping metres to pixels.

use std::fmt::Write;

use doorstep_io::output::printable;
use doorstep_sim::Owner;

use super::labels::{self, Label, Subject};

const STYLE: &str = include_str!("style.css");
/// Longer text is cut short, in characters.
const LONGEST_TEXT: usize = 100;
/// A label on a panel is cut short at this many characters.
const LONGEST_LABEL: usize = 40;
/// A panel looks for room for at most this many labels.
const MAX_LABELS: usize = 2000;

/// Pixels across and down.
pub type Pixel = [f64; 2];

/// A box on the map, in metres.
#[derive(Clone, Copy)]
pub struct Area {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Area {
    const EMPTY: Self = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };

    pub fn around(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    pub fn union(areas: impl IntoIterator<Item = Self>) -> Self {
        Self::around(areas.into_iter().flat_map(|area| [area.min, area.max]).map(|[x, y]| [x, y, 0.0]))
    }

    pub fn with(self, [x, y, _]: [f64; 3]) -> Self {
        Self { min: [self.min[0].min(x), self.min[1].min(y)], max: [self.max[0].max(x), self.max[1].max(y)] }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|side| side - margin), max: self.max.map(|side| side + margin) }
    }

    pub fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub fn longer_side(self) -> f64 {
        self.size()[0].max(self.size()[1])
    }

    /// The area's width over its height.
    pub fn shape(self) -> f64 {
        self.size()[0] / self.size()[1]
    }

    pub fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

/// A part of the map, shown north up in a part of the picture.
pub struct Frame {
    /// Left, top, width and height.
    pub pixels: [f64; 4],
    pub area: Area,
    /// Pixels a metre.
    pub scale: f64,
}

impl Frame {
    /// The closest view that shows all of `wanted`.
    pub fn fitting(pixels: [f64; 4], wanted: Area) -> Self {
        let scale = (pixels[2] / wanted.size()[0]).min(pixels[3] / wanted.size()[1]);
        let side = |sign: f64| {
            [0, 1].map(|axis| (wanted.min[axis] + wanted.max[axis] + sign * pixels[2 + axis] / scale) / 2.0)
        };
        Self { pixels, area: Area { min: side(-1.0), max: side(1.0) }, scale }
    }

    pub fn pixel(&self, [x, y, _]: [f64; 3]) -> Pixel {
        [self.pixels[0] + (x - self.area.min[0]) * self.scale, self.pixels[1] + (self.area.max[1] - y) * self.scale]
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// The multiples of `step` from `low` to `high`, each with its label.
pub fn graduations(low: f64, high: f64, step: f64) -> impl Iterator<Item = (f64, String)> {
    let digits = (-step.log10().floor()).max(0.0) as usize;
    let counts = (low / step).ceil() as i64..=(high / step).floor() as i64;
    counts.map(move |count| count as f64 * step).map(move |value| (value, format!("{value:.digits$}")))
}

/// A document being written.
#[derive(Default)]
pub struct Svg {
    body: String,
    clips: u32,
    /// The labels of the panel that is being drawn.
    labels: Vec<Label>,
}

impl Svg {
    /// Open lines, as one element.
    pub fn lines<L: AsRef<[Pixel]>>(&mut self, class: &str, lines: impl IntoIterator<Item = L>) {
        self.path(class, lines, "");
    }

    /// Closed shapes, as one element.
    pub fn shapes<L: AsRef<[Pixel]>>(&mut self, class: &str, shapes: impl IntoIterator<Item = L>) {
        self.path(class, shapes, "Z");
    }

    fn path<L: AsRef<[Pixel]>>(&mut self, class: &str, parts: impl IntoIterator<Item = L>, ending: &str) {
        let mut data = String::new();
        for part in parts.into_iter().filter(|part| !part.as_ref().is_empty()) {
            for ([x, y], index) in part.as_ref().iter().zip(0..) {
                let _ = write!(data, "{}{x:.1},{y:.1}", if index == 0 { 'M' } else { ' ' });
            }
            data += ending;
        }
        if !data.is_empty() {
            let _ = writeln!(self.body, r#"<path class="{class}" d="{data}"/>"#);
        }
    }

    pub fn circle(&mut self, class: &str, [x, y]: Pixel, radius: f64) {
        let _ = writeln!(self.body, r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
    }

    pub fn rectangle(&mut self, class: &str, [x, y, width, height]: [f64; 4]) {
        let _ = writeln!(
            self.body,
            r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}"/>"#
        );
    }

    pub fn text(&mut self, class: &str, [x, y]: Pixel, text: &str) {
        let _ = writeln!(self.body, r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#, escaped(text));
    }

    /// Names the point `at` of the panel that is being drawn, if there is room.
    pub fn label(&mut self, subject: Subject, at: Pixel, text: &str) {
        self.label_of(None, subject, at, text);
    }

    /// A [label](Self::label) for `owner`, which gets only the most important of its labels.
    pub fn label_of(&mut self, owner: Option<Owner>, subject: Subject, at: Pixel, text: &str) {
        if self.labels.len() < MAX_LABELS || subject < Subject::Object {
            self.labels.push(Label { subject, owner, at, text: shortened(text, LONGEST_LABEL) });
        }
    }

    /// Shows only what `draw` puts within `pixels`, and gives that a border.
    pub fn clipped(&mut self, pixels: [f64; 4], draw: impl FnOnce(&mut Self)) {
        self.clips += 1;
        let _ = write!(self.body, r#"<clipPath id="clip{}">"#, self.clips);
        self.rectangle("clip", pixels);
        let _ = writeln!(self.body, r#"</clipPath><g clip-path="url(#clip{})">"#, self.clips);
        draw(self);
        for label in labels::arrange(std::mem::take(&mut self.labels), pixels) {
            self.text(label.subject.class(), label.at, &label.text);
        }
        self.body += "</g>\n";
        self.rectangle("border", pixels);
    }

    pub fn finish(self, title: &str, [width, height]: Pixel) -> String {
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"0 0 {width:.0} {height:.0}\">\n\
             <title>{}</title>\n<style>\n{STYLE}</style>\n<rect class=\"page\" {size}/>\n{}</svg>\n",
            escaped(title),
            self.body
        )
    }
}

fn shortened(text: &str, characters: usize) -> String {
    let mut shown: String = text.chars().take(characters).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    shown
}

/// Users' text as XML that is only ever text.
fn escaped(text: &str) -> String {
    let shown = printable(&shortened(text, LONGEST_TEXT)).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    shown.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

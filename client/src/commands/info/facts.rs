//! What `info` has to say, gathered once for both of its forms.

use anyhow::Result;
use doorstep_io::output::{printable, say};
use doorstep_io::worlds::OpenWorld;
use doorstep_sim::load::WorldOrigin;
use serde::Serialize;
use serde_json::{Map, Value};

/// A list of facts, kept both as lines for people and as JSON.
#[derive(Default)]
pub struct Facts {
    lines: Vec<String>,
    json: Map<String, Value>,
}

impl Facts {
    pub fn line(&mut self, label: &str, text: impl std::fmt::Display) {
        self.lines.push(printable(format!("{label:<18} {text}").trim_end()));
    }

    /// A line of a list, under the one before.
    pub fn item(&mut self, text: impl std::fmt::Display) {
        self.lines.push(printable(&format!("  {text}")));
    }

    pub fn field(&mut self, key: &str, value: impl Serialize) {
        self.json.insert(key.into(), serde_json::to_value(value).expect("every key of a fact is a string"));
    }

    /// A number, whose label is also its key.
    pub fn count(&mut self, label: &str, count: u64) {
        self.line(label, count);
        self.field(&label.replace(' ', "_"), count);
    }

    pub fn origin(&mut self, origin: &WorldOrigin) {
        self.line("world", origin);
        self.field("world", origin.name());
        self.field("kind", origin.kind());
    }

    pub fn world(&mut self, world: &OpenWorld) {
        self.origin(&world.origin);
        self.line("rules", world.rules());
        self.field("rules", world.rules().to_string());
    }

    pub fn print(self, as_json: bool) -> Result<()> {
        Ok(if as_json { say(Value::Object(self.json)) } else { say(self.lines.join("\n")) }?)
    }
}

//! The zip file that a page offers: the script of each moment, and the world file that those need.

use std::io::{Cursor, Write};

use anyhow::Result;
use doorstep_io::paths;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{Rules, VILLAGE, WorldFile};
use serde::Serialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::moments::Moment;
use super::reproduction::Found;

/// How a reader can see a moment again.
#[derive(Default, Serialize)]
pub struct Reproduction {
    /// The text of the script, if there is one.
    pub script: Option<String>,
    /// The command that runs the script, in the folder that the download is unpacked in.
    pub command: Option<String>,
    /// How the script fails, or why there is none.
    pub outcome: String,
}

/// The files of the download.
pub struct Download {
    /// What the scripts call their world.
    world_name: String,
    /// The text of the world file of that name, unless the world is built in or is a folder.
    world_text: Option<String>,
    content: doorstep_sim::load::ContentPaths,
    needs: Option<String>,
    /// The name and the text of each script.
    scripts: Vec<(String, String)>,
}

impl Download {
    /// A download with no scripts yet, for a world whose `origin` holds no path.
    pub fn for_world(origin: &WorldOrigin) -> Self {
        let (world_name, world_text, folder) = match origin.bare() {
            WorldOrigin::File { name, text } if name == WorldOrigin::VILLAGE && text == VILLAGE => {
                (name.clone(), None, None)
            }
            WorldOrigin::File { name, text } => {
                (plain_file_name(paths::file_name(name)), Some(text.clone()), WorldFile::base_of(text))
            }
            other => (other.name().to_owned(), None, Some(other.name().to_owned())),
        };
        let needs = folder.map(|folder| {
            if paths::is_reserved(&folder) {
                "It also needs the game's DAT files, in the folder that ACDREAM_DAT_DIR names.".to_owned()
            } else {
                let name = paths::file_name(&folder);
                format!("It also needs the folder “{name}” beside it, whose files a report never holds.")
            }
        });
        let content = origin.content();
        let sql = content.iter().map(|path| format!("It needs the SQL “{}” beside it.", paths::file_name(path)));
        let needs = needs.into_iter().chain(sql).reduce(|all, next| format!("{all} {next}"));
        Self { world_name, world_text, content, needs, scripts: Vec::new() }
    }

    /// Adds the script that was found for `moment`, if any, and says how to use it.
    pub fn offer(&mut self, moment: &Moment, found: Found, rules: Rules) -> Reproduction {
        let (mut script, outcome) = match found {
            Found::Script(script, outcome) => (script, outcome),
            Found::Nothing(outcome) => return Reproduction { outcome, ..Reproduction::default() },
        };
        (script.world, script.rules) = (Some(self.world_name.clone()), Some(rules));
        script.content = self.content.clone();
        let stem = format!("tick-{}", moment.tick);
        let mut names = (2..).map(|number| format!("{stem}-{number}.walk"));
        let mut name = format!("{stem}.walk");
        while self.scripts.iter().any(|(taken, _)| *taken == name) {
            name = names.next().unwrap_or_default();
        }
        let (text, command) = (script.to_string(), format!("doorstep run {name} --check"));
        self.scripts.push((name, text.clone()));
        Reproduction { script: Some(text), command: Some(command), outcome }
    }

    /// The name and the text of the world file that the scripts need, if they need one.
    pub fn world_file(&self) -> Option<(&str, &str)> {
        self.world_text.as_deref().map(|text| (self.world_name.as_str(), text))
    }

    /// A sentence on what the scripts need that the download cannot hold.
    pub fn needs(&self) -> Option<&str> {
        self.needs.as_deref()
    }

    /// The bytes of the zip file, unless there is no script.
    pub fn zip(&self) -> Result<Option<Vec<u8>>> {
        if self.scripts.is_empty() {
            return Ok(None);
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in self.scripts.iter().map(|(name, text)| (&**name, &**text)).chain(self.world_file()) {
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(Some(zip.finish()?.into_inner()))
    }
}

/// The name of a world file as one that every system can unpack, and that a script can give.
fn plain_file_name(name: &str) -> String {
    let stem = name.strip_suffix(".toml").unwrap_or(name).trim_start_matches(['.', '/']);
    let plain = |letter: char| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' };
    format!(
        "{}.toml",
        if stem.is_empty() { "world".into() } else { stem.chars().take(64).map(plain).collect::<String>() }
    )
}

//! `generate-worlds FOLDER FIRST LAST` writes a world file of every family for each seed from the first to the last.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use doorstep_tests::families::FAMILIES;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [folder, first, last] = &arguments[..] else { return Err("usage: generate-worlds FOLDER FIRST LAST".into()) };
    fs::create_dir_all(folder)?;
    for seed in first.parse()?..=last.parse()? {
        for family in FAMILIES {
            fs::write(Path::new(folder).join(format!("{}-{seed}.toml", family.name)), family.seeded_text(seed))?;
        }
    }
    Ok(())
}

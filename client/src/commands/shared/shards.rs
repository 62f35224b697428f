//! Long work as parts that are done apart, each kept in a file as soon as it is done, and merged afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use doorstep_io::files;
use doorstep_io::output::{note, printable, say, say_json, shortened};
use doorstep_physics::math::Hasher;
use doorstep_sim::{LandblockId, WorldSource};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most shards of one piece of work.
const MAX_SHARDS: usize = 1_000_000;
/// The largest file of a part that is read, in bytes.
const MAX_PART_BYTES: u64 = 1 << 30;
/// Changes whenever a part's contents or meaning do.
const FORMAT: u32 = 2;
/// The most parts that an error names.
const PARTS_NAMED: usize = 12;

/// The flags that divide a command's work.
#[derive(clap::Args)]
pub struct ShardArgs {
    /// Do only share K of N, from 1/N to N/N, and keep it in --parts. Run again, it goes on where it stopped
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Give the result from what the shards have kept. The other flags must be as they were for those
    #[arg(long, conflicts_with = "shard")]
    pub merge: bool,
    /// The folder in which shards keep their work
    #[arg(long, value_name = "DIR", default_value = "parts")]
    parts: PathBuf,
}

/// Every Nth part, from the Kth.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((number, count @ ..=MAX_SHARDS)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err(format!("a shard is K/N, such as 3/8, with K from 1 to N and N at most {MAX_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// The first line of a part's file. The second is its result.
#[derive(Serialize)]
struct Header<'a> {
    work: &'a str,
    part: usize,
    /// The CRC-32 of the second line.
    checksum: u32,
}

/// What a shard prints with `--json`.
#[derive(Serialize)]
struct ShardJson {
    shard: String,
    /// How many parts are this shard's.
    parts: usize,
    parts_total: usize,
    /// How many of the shard's parts were there already.
    resumed: usize,
    folder: String,
}

/// The files of one piece of work's parts.
pub struct Parts<'a> {
    folder: PathBuf,
    /// The command, and a hash of its settings.
    work: String,
    count: usize,
    world: &'a dyn WorldSource,
    /// The landblocks of each part.
    regions: Vec<&'a [LandblockId]>,
    /// The [`digest`] of each landblock that has been needed so far.
    digests: Mutex<BTreeMap<LandblockId, u64>>,
}

impl ShardArgs {
    /// The parts of `command`, one for each of `regions`. A part's result is decided by `settings`, and by the landblocks
    /// of its region and their neighbours.
    pub fn parts<'a>(
        &self,
        command: &str,
        settings: &str,
        world: &'a dyn WorldSource,
        regions: Vec<&'a [LandblockId]>,
    ) -> Parts<'a> {
        let (mut hasher, count) = (Hasher::default(), regions.len());
        add_text(&mut hasher, &format!("{FORMAT} {} {} {count} {settings}", env!("CARGO_PKG_VERSION"), world.rules()));
        let work = format!("{command}-{:016x}", hasher.finish());
        Parts { folder: self.parts.clone(), work, count, world, regions, digests: Mutex::default() }
    }
}

fn add_text(hasher: &mut Hasher, text: &str) {
    hasher.list(text.as_bytes(), |hasher, &byte| hasher.word(byte));
}

/// A hash of all in a landblock that a result can depend on. The landblock's own digest leaves out names.
fn digest(world: &dyn WorldSource, id: LandblockId) -> u64 {
    let mut hasher = Hasher::default();
    hasher.word(id.0);
    if let Some(landblock) = world.landblock(id) {
        hasher.word(landblock.digest_under(doorstep_sim::Rules::MENDED));
        add_text(&mut hasher, &format!("{:?}", landblock.contents().room_names));
        landblock.objects().for_each(|object| add_text(&mut hasher, object.name()));
    }
    hasher.finish()
}

impl Parts<'_> {
    /// The numbers of a shard's parts that are not done yet, or whose files are damaged. It fails if they could not be kept.
    pub fn left_for(&self, shard: Shard) -> Result<Vec<usize>> {
        let mut left = Vec::new();
        for part in self.share(shard) {
            if !self.path(part).exists() {
                left.push(part);
            } else if self.read(part)?.is_none() {
                note(format_args!("{}: it is damaged, and is done again", self.path(part).display()));
                left.push(part);
            }
        }
        if !left.is_empty() {
            files::prepare_folder(&self.folder)?;
        }
        Ok(left)
    }

    /// Keeps a part's result. A kill leaves the whole file or none.
    pub fn store<T: Serialize>(&self, part: usize, result: &T) -> Result<()> {
        let result = serde_json::to_vec(result)?;
        files::update(&self.path(part), &[self.header(part, &result)?, result].join(&b'\n'))
    }

    /// The result of every part, in order.
    pub fn load_all<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let missing: Vec<_> = (0..self.count).filter(|&part| !self.path(part).is_file()).map(|part| part + 1).collect();
        let (folder, count) = (self.folder.display(), self.count);
        if missing.len() == count {
            bail!(
                "{folder}: it has no part of this work; the world, and the flags that choose the work, must be as they were for the shards"
            );
        } else if !missing.is_empty() {
            let listed = shortened(&missing, PARTS_NAMED);
            bail!(
                "{folder}: of {count} parts, these are not done: {listed}, or the world has changed there; shard K/N does parts K, K+N and so on"
            );
        }
        let (mut results, mut damaged) = (Vec::new(), Vec::new());
        for part in 0..count {
            let name = self.path(part).display().to_string();
            match self.read(part)? {
                Some(result) => results.push(serde_json::from_slice(&result).context(name)?),
                None => damaged.push(name),
            }
        }
        match &damaged[..] {
            [] => Ok(results),
            [only] => bail!("{only}: it is damaged; run its shard again"),
            _ => bail!("{}: each is damaged; run their shards again", shortened(&damaged, PARTS_NAMED)),
        }
    }

    /// Says what a shard has done.
    pub fn report(&self, shard: Shard, done_now: usize, as_json: bool) -> Result<()> {
        let (own, folder) = (self.share(shard).count(), self.folder.display().to_string());
        let kept = own - done_now;
        Ok(if as_json {
            say_json(&ShardJson {
                shard: shard.to_string(),
                parts: own,
                parts_total: self.count,
                resumed: kept,
                folder,
            })
        } else {
            say(format_args!(
                "shard {shard}: {own} of {} parts are in the folder {}; {kept} were there already",
                self.count,
                printable(&folder)
            ))
        }?)
    }

    fn share(&self, shard: Shard) -> impl Iterator<Item = usize> + use<> {
        (shard.number - 1..self.count).step_by(shard.count)
    }

    fn header(&self, part: usize, result: &[u8]) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&Header { work: &self.work, part, checksum: crc32fast::hash(result) })?)
    }

    /// The JSON of a part's result, or `None` if its file is damaged.
    fn read(&self, part: usize) -> Result<Option<Vec<u8>>> {
        let mut header = files::read_bytes(&self.path(part), MAX_PART_BYTES)?;
        let Some(end) = header.iter().position(|&byte| byte == b'\n') else { return Ok(None) };
        let result = header.split_off(end + 1);
        Ok((header[..end] == self.header(part, &result)?).then_some(result))
    }

    /// A part's file is named for all that decides its result, so that no other work is ever taken for it. Only the part's
    /// own surroundings are loaded for that.
    fn path(&self, part: usize) -> PathBuf {
        let (mut hasher, mut digests) =
            (Hasher::default(), self.digests.lock().unwrap_or_else(PoisonError::into_inner));
        for id in self.regions[part].iter().flat_map(|id| id.around(1)).collect::<BTreeSet<_>>() {
            hasher.word(*digests.entry(id).or_insert_with(|| digest(self.world, id)));
        }
        self.folder.join(format!("{}-{:05}-{:016x}.json", self.work, part + 1, hasher.finish()))
    }
}

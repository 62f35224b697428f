//! `doorstep join`.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};
use doorstep_session::udp::{self, Connection};
use doorstep_session::{Guest, Hello, MAX_LEAD, MAX_PLAYERS, WorldIdentity};

use crate::commands::session::player::{Player, PlayerArgs};
use crate::commands::shared::{Common, Status};

/// Play in the lockstep session of a host
#[derive(clap::Args)]
pub struct Args {
    /// The host, such as 192.168.1.20:9330
    #[arg(value_name = "ADDR")]
    host: String,
    /// Be this player; the host is 0. Otherwise numbers go by order of arrival
    #[arg(long = "as", value_name = "N", value_parser = clap::value_parser!(u8).range(1..i64::from(MAX_PLAYERS)))]
    number: Option<u8>,
    /// In the window, how many ticks later a key acts. Each hides 33 ms of the way to the host and back
    #[arg(long, value_name = "TICKS", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..i64::from(MAX_LEAD)))]
    delay: u32,
    #[command(flatten)]
    player: PlayerArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let host = udp::resolve(&args.host)?;
    ensure!(
        host.port() != 0 && !host.ip().is_unspecified(),
        "{host} is for listening on; give the host's own address and port"
    );
    let player = Player::prepare(args.player, common)?;
    let hello = Hello {
        rules: player.world.rules().to_string(),
        world: WorldIdentity::of(&player.world)?,
        code: player.code(),
        number: args.number,
        entry: player.entry.clone(),
    };
    // The keys of a `RandomState` come from the system's secure source.
    let (token, lead) = (RandomState::new().hash_one(()), player.lead(args.delay));
    let guest = Guest::new(host, token, hello, player.timeout());
    player.play(Connection::toward(host, Box::new(guest))?, host, lead, common)
}

//! `doorstep host`.

use anyhow::Result;
use doorstep_io::output::note;
use doorstep_session::udp::{self, Connection};
use doorstep_session::{Host, MAX_PLAYERS, Terms, WorldIdentity};

use crate::commands::session::player::{Player, PlayerArgs};
use crate::commands::shared::{Common, Status};

/// Open a lockstep session for others to join, and play in it
#[derive(clap::Args)]
pub struct Args {
    /// How many play, you among them. The session begins when all are there
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_PLAYERS)))]
    players: u32,
    /// Where to listen: 0.0.0.0:9330 lets other machines in, and port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value_t = format!("127.0.0.1:{}", udp::DEFAULT_PORT))]
    listen: String,
    /// Make players block each other, which they do not in the game
    #[arg(long)]
    solid: bool,
    #[command(flatten)]
    player: PlayerArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let address = udp::resolve(&args.listen)?;
    let player = Player::prepare(args.player, common)?;
    let mut entry = player.entry.clone();
    entry.opening.solid_players |= args.solid;
    let host = Host::new(Terms {
        players: args.players,
        code: player.code(),
        timeout: player.timeout(),
        source: player.world.source.clone(),
        world: WorldIdentity::of(&player.world)?,
        entry,
    });
    let connection = Connection::listen(address, Box::new(host))?;
    let address = connection.address()?;
    note(format_args!("listening on {address}"));
    if !address.ip().is_loopback() && player.code().is_empty() {
        note("warning: anyone who can reach this port can join; --code asks them for a join code");
    }
    // The host rules on its own frames, so they need not be early.
    player.play(connection, address, 1, common)
}

//! `doorstep host`.

use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;

use anyhow::Result;
use doorstep_io::output::note;
use doorstep_session::udp::{self, Connection};
use doorstep_session::{Host, HostSettings, MAX_PLAYERS, WorldIdentity};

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
    /// Let in anyone who can reach the port. Otherwise a host that other machines can reach makes up a join code, if --code gives none
    #[arg(long, conflicts_with = "code")]
    no_code: bool,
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
    let makes_code = needs_code(address, &player.code(), args.no_code);
    let code = if makes_code { random_code() } else { player.code() };
    let host = Host::new(HostSettings {
        players: args.players,
        code: code.clone(),
        timeout: player.timeout(),
        source: player.world.source.clone(),
        world: WorldIdentity::of(&player.world)?,
        entry,
    });
    let connection = Connection::listen(address, Box::new(host))?;
    let address = connection.address()?;
    note(format_args!("listening on {address}"));
    if makes_code {
        note(format_args!("others join with --code {code}"));
    }
    // The host confirms its own frames, so they need not be early.
    player.play(connection, address, 1, common)
}

fn needs_code(address: SocketAddr, given_code: &str, no_code: bool) -> bool {
    !address.ip().is_loopback() && given_code.is_empty() && !no_code
}

/// Twelve letters and digits that are not easily mistaken for each other, which is 59 bits.
fn random_code() -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    // The keys of a `RandomState` come from the system's secure source.
    let random = RandomState::new();
    (0..12).map(|place: u8| char::from(ALPHABET[(random.hash_one(place) % ALPHABET.len() as u64) as usize])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_that_other_machines_can_reach_has_a_code_unless_told_not_to() {
        let needs = |address: &str, code, no_code| needs_code(address.parse().unwrap(), code, no_code);
        assert!(needs("0.0.0.0:9330", "", false) && needs("[::]:9330", "", false));
        assert!(
            !needs("127.0.0.1:9330", "", false)
                && !needs("0.0.0.0:9330", "sesame", false)
                && !needs("0.0.0.0:9330", "", true)
        );
        assert_ne!(random_code(), random_code());
    }
}

//! The sizes that a session keeps within.

/// The most players in a session.
pub const MAX_PLAYERS: u32 = 8;
/// The most ticks that a guest offers frames for before it has seen them confirmed. Scripts use all of them.
pub const MAX_LEAD: u32 = 32;
/// A longer datagram is dropped unread.
pub const MAX_DATAGRAM_BYTES: usize = 4096;
/// The longest join code.
pub const MAX_CODE_BYTES: usize = 64;
/// The longest name of a player.
pub const MAX_NAME_BYTES: usize = 24;
/// The longest name of a world, or of a set of rules.
pub const MAX_LABEL_BYTES: usize = 64;
/// The most that one player's body, start, doors and items may take, so that a full roster fits in a datagram.
pub const MAX_OPENING_BYTES: usize = 480;
/// The most that one input frame may take, so that a tick of every player's fits in one packet.
pub const MAX_FRAME_BYTES: usize = 128;

//! What a recording remembers of its world.

use std::fmt;

use doorstep_physics::stream::printable;

use crate::content::ContentPaths;

/// Where a world came from: enough to open it again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorldOrigin {
    /// A world file, built in or not. Its text goes along, so editing the file breaks no recording.
    File {
        /// What errors call the file.
        name: String,
        /// The whole text of the file.
        text: String,
    },
    /// A folder of cell dumps.
    Dumps {
        /// The folder.
        path: String,
    },
    /// A folder of DAT files.
    Dat {
        /// The folder, or `game` for whichever one holds the game's files on the machine at hand.
        path: String,
    },
    /// One of the others, with server content spawned in it.
    WithContent {
        /// The world without the content.
        world: Box<WorldOrigin>,
        /// The SQL.
        content: ContentPaths,
    },
}

impl WorldOrigin {
    /// The name of the built-in world.
    pub const VILLAGE: &str = "village";
    /// The name of the game's own files, wherever they are on the machine at hand.
    pub const GAME: &str = "game";

    /// The name of the file, or the path of the folder.
    pub fn name(&self) -> &str {
        match self {
            Self::File { name, .. } | Self::Dumps { path: name } | Self::Dat { path: name } => name,
            Self::WithContent { world, .. } => world.name(),
        }
    }

    /// The world without any server content.
    pub fn bare(&self) -> &Self {
        if let Self::WithContent { world, .. } = self { world } else { self }
    }

    /// The paths of the world's server content.
    pub fn content(&self) -> ContentPaths {
        if let Self::WithContent { content, .. } = self { content.clone() } else { ContentPaths::default() }
    }

    /// The [bare](Self::bare) world with this content, which may be none.
    #[must_use]
    pub fn with_content(&self, content: ContentPaths) -> Self {
        let world = self.bare().clone();
        if content.is_empty() { world } else { Self::WithContent { world: Box::new(world), content } }
    }

    /// The kind of world, in a word or two.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::File { .. } => "world file",
            Self::Dumps { .. } => "cell dumps",
            Self::Dat { .. } => "DAT files",
            Self::WithContent { world, .. } => world.kind(),
        }
    }
}

impl fmt::Display for WorldOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", printable(self.name()), self.kind())
    }
}

//! Changes what a recording calls its world.

use doorstep_formats::WorldOrigin;
use doorstep_physics::stream::LoadError;

use super::chunks::{ChunkReader, ChunkWriter, Next, kind};
use super::{Recording, stored};

impl Recording {
    /// The recording in `bytes`, remembering `origin` as its world. Its format, checks and states stay as they are, so
    /// it verifies or diverges exactly as before.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    #[doc(hidden)]
    pub fn relabel(file: &str, bytes: &[u8], origin: &WorldOrigin) -> Result<Vec<u8>, LoadError> {
        let mut out = ChunkWriter::of_format(Self::read(file, bytes)?.format_version);
        if let Some((_, mut chunks)) = ChunkReader::new(bytes) {
            while let Next::Chunk(kind, payload) = chunks.next() {
                let mut payload = match kind {
                    kind::HEADER => {
                        stored::Header::relabel(payload, origin).map_err(|cause| LoadError::new(file, cause))?
                    }
                    _ => payload.to_vec(),
                };
                out.take(kind, &mut payload);
            }
        }
        Ok(out.bytes)
    }
}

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
    pub fn relabel(file: &str, bytes: &[u8], origin: &WorldOrigin) -> Result<Vec<u8>, LoadError> {
        let recording = Self::read(file, bytes)?;
        let mut out = ChunkWriter::of_format(recording.format_version);
        let mut chunks = ChunkReader::new(recording.index.bytes.clone(), recording.first_chunk);
        while let Ok(Next::Chunk(kind)) = chunks.next() {
            let mut payload = match kind {
                kind::HEADER => {
                    stored::Header::relabel(chunks.payload(), origin).map_err(|cause| LoadError::new(file, cause))?
                }
                _ => chunks.payload().to_vec(),
            };
            out.take(kind, &mut payload);
        }
        Ok(out.bytes)
    }
}

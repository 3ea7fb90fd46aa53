//! Keeps decompressed chunks. A chunk is often far larger than a block of the grid, and than the
//! 1 MiB that the HDF5 reader keeps.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
};

use lru::LruCache;

use crate::{error::Result, source::region::Region};

const MOST_BYTES: u64 = 64 << 20;
const MOST_CHUNKS: u64 = 4096;

pub struct ChunkCache {
    extent: Region,
    chunk: Vec<u64>,
    cell_size: usize,
    /// By their first cell. There is room for one even if it exceeds [`MOST_BYTES`].
    chunks: Mutex<LruCache<Vec<u64>, Arc<Vec<u8>>>>,
}

impl ChunkCache {
    pub fn new(extent: &Region, chunk: &[u64], cell_size: usize) -> Self {
        let bytes = chunk.iter().fold(cell_size as u64, |bytes, &it| bytes.saturating_mul(it));
        let room = usize::try_from((MOST_BYTES / bytes).min(MOST_CHUNKS)).ok();
        let chunks = LruCache::new(room.and_then(NonZeroUsize::new).unwrap_or(NonZeroUsize::MIN));
        Self { extent: extent.clone(), chunk: chunk.into(), cell_size, chunks: Mutex::new(chunks) }
    }

    /// Returns the cells of a box, and has `load` read boxes of whole chunks.
    pub fn read(
        &self,
        region: &Region,
        load: impl Fn(&Region) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let touched = self.chunks_of(region);
        // No other block needs the chunks that this one takes whole.
        if self.cells_of(&touched) == *region {
            return load(region);
        }
        let mut cells = region.filled(&vec![0; self.cell_size])?;
        let chunks = || self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
        touched.for_each(|index| {
            let chunk = self.cells_of(&Region::new(index, &vec![1; index.len()]));
            let kept = chunks().get(&chunk.start).cloned();
            let bytes = kept.map_or_else(|| load(&chunk).map(Arc::new), Ok)?;
            chunk.copy(&bytes, self.cell_size, region, &mut cells)?;
            chunks().put(chunk.start, bytes);
            Ok(())
        })?;
        Ok(cells)
    }

    /// The box of the chunks that a box of cells touches.
    fn chunks_of(&self, cells: &Region) -> Region {
        let dimensions = cells.start.iter().zip(&cells.count).zip(&self.chunk);
        let (start, count) = dimensions
            .map(|((at, count), chunk)| (at / chunk, (at + count).div_ceil(*chunk) - at / chunk))
            .unzip();
        Region { start, count }
    }

    /// The box of the cells in a box of chunks.
    fn cells_of(&self, chunks: &Region) -> Region {
        let scaled = |of: &[u64]| of.iter().zip(&self.chunk).map(|(it, by)| it * by).collect();
        Region { start: scaled(&chunks.start), count: scaled(&chunks.count) }.overlap(&self.extent)
    }
}

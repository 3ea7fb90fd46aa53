//! What `rust-hdf5` uses of the crate `rust-zstd`, on top of a static libzstd. That crate needs
//! Rust 1.95, and the portable build has 1.94 (`tools/setup`). Once it has 1.95, this can go.

use zstd_safe::{DCtx, DParameter, InBuffer, OutBuffer};

fn describe(code: usize) -> String {
    zstd_safe::get_error_name(code).into()
}

/// A `ZSTD_DCtx`.
#[derive(Default)]
pub struct Decompressor {
    context: DCtx<'static>,
    is_within_frame: bool,
}

impl Decompressor {
    /// `ZSTD_createDCtx`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits the window of a stream to 2^`log` bytes, where `log` is 10 to 31.
    pub fn set_window_log_max(&mut self, log: u32) {
        self.context.set_parameter(DParameter::WindowLogMax(log)).expect("a log of 10 to 31");
    }

    /// `ZSTD_decompressDCtx`: returns how many bytes the frames held.
    pub fn decompress_to_slice(&mut self, frames: &[u8], to: &mut [u8]) -> Result<usize, String> {
        self.context.decompress(to, frames).map_err(describe)
    }

    /// `ZSTD_decompressStream`: advances both positions, and returns 0 at the end of a frame.
    pub fn decompress_stream(
        &mut self,
        frames: &[u8],
        read: &mut usize,
        to: &mut [u8],
        written: &mut usize,
    ) -> Result<usize, String> {
        let mut input = InBuffer { src: frames, pos: *read };
        let mut output = OutBuffer::around_pos(to, *written);
        let wanted = self.context.decompress_stream(&mut output, &mut input).map_err(describe)?;
        (*read, *written, self.is_within_frame) = (input.pos, output.pos(), wanted != 0);
        Ok(wanted)
    }

    /// Fails if the stream has ended within a frame.
    pub fn finish(&self) -> Result<(), String> {
        if self.is_within_frame { Err("a frame is cut short".into()) } else { Ok(()) }
    }
}

// The grid never writes, but `rust-hdf5` cannot be compiled without its writer, which needs the rest.

/// `ZSTD_compress`.
pub fn compress(bytes: &[u8], level: i32) -> Vec<u8> {
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
    zstd_safe::compress(&mut frame, bytes, level).expect("there is room for any frame");
    frame
}

/// How to compress.
#[derive(Default)]
pub struct CompressOptions {
    /// Zstandard's level, or 0 for its default.
    pub level: i32,
}

/// Compresses with the same options each time.
pub struct Compressor(CompressOptions);

impl Compressor {
    /// Keeps the options.
    pub fn new(options: CompressOptions) -> Self {
        Self(options)
    }

    /// Appends a frame.
    pub fn compress(&mut self, bytes: &[u8], frames: &mut Vec<u8>) {
        frames.extend(compress(bytes, self.0.level));
    }
}

/// Tells how much memory a [`Compressor`] holds between frames, which is none.
#[allow(missing_docs, reason = "these are the steps of that one question")]
pub mod compress {
    pub struct CParams;

    impl CParams {
        pub fn for_level(_level: i32, _bytes: usize) -> Self {
            Self
        }
    }

    pub mod lazy {
        pub fn default_search_method(_: &super::CParams) {}
    }

    pub mod matchstate {
        pub fn needed_space(_: &super::CParams, _method: (), _: Option<()>, _bytes: u64) -> usize {
            0
        }
    }
}

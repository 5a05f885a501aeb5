//! Inflates a pack's entries piece by piece, so that none has to be in memory as a whole.

use gix_zlib::{Decompress, FlushDecompress, Status};
use skillfetch_format::Result;

use super::{corrupt, cut_off};

const PIECE_BYTES: usize = 32 * 1024;

/// Reused, since setting one up takes longer than inflating a tree.
pub(super) struct Inflater {
    state: Decompress,
    piece: Vec<u8>,
}

impl Inflater {
    pub(super) fn new() -> Self {
        Self { state: Decompress::new(), piece: vec![0; PIECE_BYTES] }
    }

    /// Gives `sink` the `size` bytes of the zlib stream that `input` begins with, and returns the
    /// length of that stream.
    pub(super) fn stream(
        &mut self,
        input: &[u8],
        size: u64,
        mut sink: impl FnMut(&[u8]),
    ) -> Result<usize> {
        self.state.reset();
        let mut consumed = 0;
        loop {
            let (in_before, out_before) = (self.state.total_in(), self.state.total_out());
            let status = (self.state)
                .decompress(&input[consumed..], &mut self.piece, FlushDecompress::None)
                .map_err(|_| corrupt("an object cannot be inflated"))?;
            let read = usize::try_from(self.state.total_in() - in_before).unwrap_or(0);
            let written = usize::try_from(self.state.total_out() - out_before).unwrap_or(0);
            let (has_ended, total) = (status == Status::StreamEnd, self.state.total_out());
            if total > size || (has_ended && total < size) {
                return Err(corrupt("an object does not have its declared size"));
            }
            consumed += read;
            sink(&self.piece[..written]);
            if has_ended {
                return Ok(consumed);
            }
            if read == 0 && written == 0 {
                return Err(cut_off());
            }
        }
    }
}

//! The new files of a site, between planning and writing.

use std::io::{self, Read as _, Seek as _, SeekFrom, Write as _};
use std::sync::{Mutex, PoisonError};

use skillfetch_format::{Error, Result};
use tempfile::SpooledTempFile;

/// Beyond this they wait in a temporary file that has no name, and so cannot be left behind.
const MAX_BYTES_IN_MEMORY: usize = 16 << 20;

#[derive(Debug)]
pub(super) struct Spool(Mutex<SpooledTempFile>);

/// Where one file is in the spool.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spooled {
    start: u64,
    length: usize,
}

impl Default for Spool {
    fn default() -> Self {
        Self(Mutex::new(SpooledTempFile::new(MAX_BYTES_IN_MEMORY)))
    }
}

impl Spool {
    pub(super) fn push(&mut self, content: &[u8]) -> Result<Spooled> {
        let file = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0)).map_err(failure)?;
        file.write_all(content).map_err(failure)?;
        Ok(Spooled { start, length: content.len() })
    }

    pub(super) fn read(&self, Spooled { start, length }: Spooled) -> Result<Vec<u8>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut content = vec![0; length];
        file.seek(SeekFrom::Start(start)).map_err(failure)?;
        file.read_exact(&mut content).map_err(failure)?;
        Ok(content)
    }
}

fn failure(cause: io::Error) -> Error {
    Error::from(cause)
        .context(format_args!("the temporary folder {}", tempfile::env::temp_dir().display()))
}

//! A body on its way in.
//!
//! A crawl keeps long ones on disk, so that a host that stalls half-way holds no memory that another
//! needs. The file has no name, and its key is only in memory: no skill is on disk before a yes.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read as _, Seek as _, Write as _};

use aws_lc_rs::cipher::{AES_128, EncryptingKey, EncryptionContext, UnboundCipherKey};
use aws_lc_rs::error::Unspecified;
use skillfetch_format::{Error, ErrorKind, Result};

const PAGE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(crate) struct Spool {
    may_spill: bool,
    /// All of the body, unless it has spilled: then its first page.
    start: Vec<u8>,
    middle: Option<SealedPages>,
    /// What has come since the last whole page.
    end: Vec<u8>,
    len: usize,
}

impl Spool {
    pub(crate) fn new(may_spill: bool) -> Self {
        Self { may_spill, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn start(&self) -> &[u8] {
        &self.start
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.len += chunk.len();
        let room = if self.may_spill { PAGE_BYTES - self.start.len() } else { usize::MAX };
        let (first, mut rest) = chunk.split_at(room.min(chunk.len()));
        self.start.extend_from_slice(first);
        while !rest.is_empty() {
            let (part, later) = rest.split_at((PAGE_BYTES - self.end.len()).min(rest.len()));
            self.end.extend_from_slice(part);
            rest = later;
            if self.end.len() == PAGE_BYTES {
                self.spill().map_err(|cause| no_file(&cause))?;
            }
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let middle = match &mut self.middle {
            Some(middle) => middle,
            None => self.middle.insert(SealedPages::new()?),
        };
        middle.append(&mut self.end)?;
        self.end.clear();
        Ok(())
    }

    /// The body, if it is all in one place.
    pub(crate) fn take_whole(&mut self) -> Option<Vec<u8>> {
        (self.start.len() == self.len).then(|| std::mem::take(self).start)
    }

    pub(crate) fn load(&self) -> Result<Cow<'_, [u8]>> {
        if self.start.len() == self.len {
            return Ok(Cow::Borrowed(&self.start));
        }
        let mut body = Vec::with_capacity(self.len);
        body.extend_from_slice(&self.start);
        if let Some(middle) = &self.middle {
            middle.read_onto(&mut body).map_err(|cause| no_file(&cause))?;
        }
        body.extend_from_slice(&self.end);
        Ok(Cow::Owned(body))
    }
}

fn no_file(cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("a temporary file for a large answer failed: {cause}"))
}

struct SealedPages {
    file: File,
    key: [u8; 16],
    count: u64,
}

impl SealedPages {
    fn new() -> io::Result<Self> {
        let mut key = [0; 16];
        aws_lc_rs::rand::fill(&mut key).map_err(io::Error::other)?;
        Ok(Self { file: tempfile::tempfile()?, key, count: 0 })
    }

    /// AES in counter mode, which is its own inverse.
    fn flip(&self, number: u64, page: &mut [u8]) -> Result<(), Unspecified> {
        let counter = EncryptionContext::Iv128((u128::from(number) << 64).to_be_bytes().into());
        let key = EncryptingKey::ctr(UnboundCipherKey::new(&AES_128, &self.key)?)?;
        key.less_safe_encrypt(page, counter).map(drop)
    }

    fn append(&mut self, page: &mut [u8]) -> io::Result<()> {
        self.flip(self.count, page).map_err(io::Error::other)?;
        self.count += 1;
        self.file.write_all(page)
    }

    fn read_onto(&self, body: &mut Vec<u8>) -> io::Result<()> {
        let (mut file, start) = (&self.file, body.len());
        file.rewind()?;
        file.read_to_end(body)?;
        let mut pages = (0..).zip(body[start..].chunks_mut(PAGE_BYTES));
        pages.try_for_each(|(number, page)| self.flip(number, page)).map_err(io::Error::other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_comes_back_whole_and_is_not_readable_on_disk() {
        let text = b"a skill's secret. ".repeat(PAGE_BYTES);
        for pages in [0, 1, 2, 5] {
            for (extra, chunk) in [(0, 1000), (1, PAGE_BYTES), (77, 3 * PAGE_BYTES + 1)] {
                let (body, mut spool) = (&text[..pages * PAGE_BYTES + extra], Spool::new(true));
                body.chunks(chunk).try_for_each(|chunk| spool.push(chunk)).unwrap();
                assert!(spool.start.len() + spool.end.len() < 2 * PAGE_BYTES);
                assert!(spool.load().unwrap() == body && spool.load().unwrap() == body);
                let mut on_disk = Vec::new();
                if let Some(SealedPages { file, .. }) = &mut spool.middle {
                    file.rewind().and_then(|()| file.read_to_end(&mut on_disk)).unwrap();
                }
                assert_eq!(on_disk.len(), pages.saturating_sub(1) * PAGE_BYTES);
                assert!(!on_disk.windows(6).any(|word| word == b"secret"));
            }
        }
    }
}

//! Getting at the text of a list: gzip, zip and the encoding.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use skillfetch_format::visible;

type Reader<'a> = &'a mut dyn FnMut(&str, &mut dyn BufRead) -> io::Result<()>;

/// Calls `read` with the name and the UTF-8 text of each list in `input`.
pub(super) fn each_text(mut input: impl Read, name: &str, read: Reader<'_>) -> io::Result<()> {
    let mut magic = Vec::new();
    (&mut input).take(4).read_to_end(&mut magic)?;
    let input = magic.as_slice().chain(input);
    match magic[..] {
        [0x1f, 0x8b, ..] => decoded(MultiGzDecoder::new(input), name, read),
        [b'P', b'K', 3 | 5, 4 | 6] => each_member(input, name, read),
        _ => decoded(input, name, read),
    }
}

fn decoded(bytes: impl Read, name: &str, read: Reader<'_>) -> io::Result<()> {
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    read(name, &mut BufReader::new(text))
}

fn each_member(mut input: impl Read, name: &str, read: Reader<'_>) -> io::Result<()> {
    // A zip file has its table of contents at the end, and a pipe cannot go back from there.
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut input, &mut copy)?;
    let mut archive = zip::ZipArchive::new(BufReader::new(copy))?;
    if ["[Content_Types].xml", "mimetype"].iter().any(|part| archive.index_for_name(part).is_some())
    {
        return Err(io::Error::other("this is a spreadsheet or a document; save it as CSV"));
    }
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        if member.is_file() && may_be_list(&path) {
            decoded(member, &format!("{name}/{}", visible(&path)), read)?;
        }
    }
    Ok(())
}

/// Not what an archiver or the list's publisher has put beside it.
fn may_be_list(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    ![".", "readme", "license", "licence"].iter().any(|start| name.starts_with(start))
}

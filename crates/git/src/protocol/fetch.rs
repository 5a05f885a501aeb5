//! Asks for objects, and takes the pack out of the response.

use bytes::Bytes;
use skillfetch_format::Result;

use super::Advertisement;
use super::packet::{DELIMITER, FLUSH, Packets, line, unexpected};
use crate::{ObjectId, Version};

/// Git reads a depth as a C `int`.
const MAX_DEPTH: u32 = 0x7fff_ffff;
const PACK_BAND: u8 = 1;
const PROGRESS_BAND: u8 = 2;

/// A request that names nothing as already fetched, so that each pack stands on its own.
pub(crate) fn fetch_request(
    server: &Advertisement,
    wants: &[ObjectId],
    depth: Option<u32>,
) -> Bytes {
    let (mut request, mut capabilities, end) = match server.version {
        Version::V0 => (String::new(), v0_capabilities(server), FLUSH.to_owned() + &line("done")),
        Version::V2 => (
            line("command=fetch") + DELIMITER + &line("ofs-delta") + &line("no-progress"),
            String::new(),
            line("done") + FLUSH,
        ),
    };
    for want in wants {
        let only_once = std::mem::take(&mut capabilities);
        request += &line(&format!("want {}{only_once}", server.advertised_id(*want)));
    }
    if let Some(depth) = depth.filter(|_| server.has("shallow")) {
        request += &line(&format!("deepen {}", depth.min(MAX_DEPTH)));
    }
    // Blobs that are wanted by their ids pass the filter.
    if server.can_filter() {
        request += &line("filter blob:none");
    }
    (request + &end).into()
}

/// The capabilities that are asked for, each after a space.
fn v0_capabilities(server: &Advertisement) -> String {
    let band = if server.has("side-band-64k") { "side-band-64k" } else { "side-band" };
    // There is nothing to acknowledge, yet some servers refuse a client without `multi_ack_detailed`.
    ["multi_ack_detailed", band, "ofs-delta", "no-progress", "shallow"]
        .into_iter()
        .filter(|capability| server.has(capability))
        .chain(server.can_filter().then_some("filter"))
        .flat_map(|capability| [" ", capability])
        .collect()
}

/// The depth that a [`fetch_request`] asks for.
pub(crate) fn requested_depth(request: &[u8]) -> Option<u32> {
    let mut packets = Packets { rest: request };
    let depth = std::iter::from_fn(|| packets.next_line().ok()?)
        .find_map(|line| line.strip_prefix(b"deepen "))?;
    str::from_utf8(depth).ok()?.parse().ok()
}

pub(crate) fn extract_pack(response: Bytes) -> Result<Bytes> {
    let mut packets = Packets { rest: &response };
    loop {
        let start = response.len() - packets.rest.len();
        if packets.rest.starts_with(b"PACK") {
            return Ok(response.slice(start..));
        }
        // In version 0, a flush ends the list of shallow commits.
        let Some(line) = packets.next_line()? else { continue };
        if let [PACK_BAND | PROGRESS_BAND, ..] = line {
            return join_pack_band(response.into(), start);
        }
        let preamble = ["shallow", "unshallow ", "NAK", "ACK ", "acknowledgments", "ready"];
        if line != b"packfile" && !preamble.iter().any(|word| line.starts_with(word.as_bytes())) {
            return Err(unexpected(line));
        }
    }
}

/// Moves the pack's pieces to the front of `response`, so that it is never in memory twice.
fn join_pack_band(mut response: Vec<u8>, mut read: usize) -> Result<Bytes> {
    let mut written = 0;
    loop {
        let mut packets = Packets { rest: &response[read..] };
        let length = match packets.next_data()? {
            Some([PACK_BAND, piece @ ..]) => piece.len(),
            Some([PROGRESS_BAND, ..]) => 0,
            Some(other) => return Err(unexpected(other)),
            None => break,
        };
        read = response.len() - packets.rest.len();
        response.copy_within(read - length..read, written);
        written += length;
    }
    response.truncate(written);
    Ok(response.into_boxed_slice().into())
}

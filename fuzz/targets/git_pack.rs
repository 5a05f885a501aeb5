//! Git packs, to their trees and blobs.
//!
//! An input that starts with `PACK` is a pack without its checksum. Since zlib's own checksums stop
//! most mutations of that, any other input describes one, as [`skillfetch_fuzz::pack`] says.

#![no_main]

use skillfetch_format::Limit;
use skillfetch_fuzz::{check_error, limits, pack};
use skillfetch_git::{ObjectId, read_whole_pack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let pack = if bytes.starts_with(b"PACK") {
        pack::with_checksum(bytes.to_vec())
    } else {
        pack::build(bytes).0
    };
    // The lower limit makes the reader postpone the deltas of larger blobs.
    for limits in [limits(), limits().with(Limit::UnpackedBytes, 256)] {
        let outcome = read_whole_pack(pack.clone().into(), &limits);
        let Ok(blobs) = outcome.inspect_err(check_error) else { continue };
        for (id, blob) in &blobs {
            assert_eq!(ObjectId::of_blob(blob), *id);
            assert!(blob.len() as u64 <= limits.get(Limit::UnpackedBytes));
        }
        let size: usize = blobs.iter().map(|(_, blob)| blob.len()).sum();
        assert!(size as u64 <= limits.get(Limit::MemoryBytes));
    }
});

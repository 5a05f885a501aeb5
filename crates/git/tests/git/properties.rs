//! What holds for any pack and any answer.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures_util::FutureExt as _;
use gix_pack::data::entry::Header;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use skillfetch_format::{Limit, Limits};
use skillfetch_git::{ObjectId, read_whole_pack};

use crate::pack_builder::{PackBuilder, delta, with_checksum};
use crate::server::{FLUSH, Server, in_bands, lines, v2_advertisement, v2_response};

type Blobs = BTreeMap<ObjectId, Bytes>;

/// A pack in any order, and its blobs. Most are a range of an earlier one with a suffix.
fn packs() -> impl Strategy<Value = (Vec<u8>, Blobs)> {
    let recipe = (0..4, any::<[Index; 3]>(), vec(any::<u8>(), 0..200), any::<u8>());
    vec(recipe, 1..10).prop_map(|recipes| {
        let mut contents: Vec<Vec<u8>> = Vec::new();
        let mut entries = Vec::new();
        for (number, (form, [base, a, b], suffix, rank)) in recipes.into_iter().enumerate() {
            if form == 0 || number == 0 {
                entries.push((rank, number, None));
                contents.push(suffix);
                continue;
            }
            let base = base.index(number);
            let [a, b] = [a, b].map(|end| end.index(contents[base].len() + 1));
            let (start, end) = (a.min(b), a.max(b));
            let instructions = delta(&contents[base], &[(start, end)], &suffix);
            entries.push((rank, number, Some((base, form > 1, instructions))));
            contents.push([&contents[base][start..end], &suffix].concat());
        }
        entries.sort();
        let (mut pack, mut positions) = (PackBuilder::default(), BTreeMap::new());
        for (_, number, derived) in entries {
            let position = match derived {
                None => pack.entry(Header::Blob, &contents[number]),
                Some((base, by_offset, delta)) => match positions.get(&base) {
                    Some(position) if by_offset => pack.offset_delta(*position, &delta),
                    _ => pack.ref_delta(ObjectId::of_blob(&contents[base]), &delta),
                },
            };
            positions.insert(number, position);
        }
        let blobs = contents.into_iter().map(|blob| (ObjectId::of_blob(&blob), blob.into()));
        (pack.finish(), blobs.collect())
    })
}

fn patches() -> impl Strategy<Value = Vec<(Index, u8)>> {
    vec(any::<(Index, u8)>(), 1..4)
}

fn patched(mut bytes: Vec<u8>, patches: &[(Index, u8)]) -> Vec<u8> {
    for (position, byte) in patches {
        *position.get_mut(&mut bytes) = *byte;
    }
    bytes
}

fn assert_no_wrong_blob(pack: Vec<u8>) {
    let limits = Limits::default().with(Limit::MemoryBytes, 1 << 20);
    for (id, blob) in read_whole_pack(pack.into(), &limits).unwrap_or_default() {
        assert_eq!(ObjectId::of_blob(&blob), id);
    }
}

/// Asks for refs and then for `ids`.
fn converse(answers: [Vec<u8>; 3], ids: &[ObjectId]) -> Option<Vec<Bytes>> {
    let conversation = async {
        let mut remote = Server::new(answers).open().await.ok()?;
        remote.refs(&[]).await.ok();
        remote.blobs(ids).await.ok()
    };
    conversation.now_or_never().unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_blob_comes_back_however_it_is_packed_and_framed(
        (pack, blobs) in packs(),
        size in 1..300_usize,
    ) {
        let response = [lines(&["packfile"]), in_bands(&pack, size)].concat();
        let (ids, contents): (Vec<_>, Vec<_>) = blobs.into_iter().unzip();
        let answers = [v2_advertisement(), lines(&[FLUSH]), response];
        prop_assert_eq!(converse(answers, &ids), Some(contents));
    }

    #[test]
    fn a_changed_pack_gives_no_wrong_blob((pack, _) in packs(), patches in patches()) {
        assert_no_wrong_blob(with_checksum(patched(pack[..pack.len() - 20].to_vec(), &patches)));
    }

    #[test]
    fn any_object_and_any_delta_are_safe(
        bytes in vec(any::<u8>(), 0..80),
        delta in vec(prop_oneof![0..8_u8, Just(0x90), Just(0x91), any::<u8>()], 0..8),
        header in prop::sample::select(&[Header::Commit, Header::Tree, Header::Tag, Header::Blob][..]),
    ) {
        assert_no_wrong_blob([b"PACK\0\0\0\x02\0\0\0\x01", &bytes[..]].concat());
        let mut pack = PackBuilder::default();
        let position = pack.entry(header, &bytes);
        pack.commit(crate::pack_builder::id_of(header.as_kind().unwrap(), &bytes), &[], 1);
        assert_no_wrong_blob(pack.finish());
        pack.offset_delta(position, &[&bytes.len().to_le_bytes()[..1], &delta].concat());
        assert_no_wrong_blob(pack.finish());
    }

    #[test]
    fn any_answer_is_safe(
        (pack, blobs) in packs(),
        (which, is_v0) in (0..3_usize, any::<bool>()),
        patches in patches(),
        noise in vec(any::<u8>(), 0..40),
    ) {
        let ids: Vec<_> = blobs.into_keys().collect();
        let refs = lines(&[&format!("{} refs/tags/a peeled:{}", ids[0], ids[0]), FLUSH]);
        let v0 = lines(&[&format!("{} a\0shallow", ids[0]), &format!("{} a^{{}}", ids[0]), FLUSH]);
        let mut answers = [if is_v0 { v0 } else { v2_advertisement() }, refs, v2_response(&pack)];
        for answer in [patched(answers[which].clone(), &patches), noise] {
            answers[which] = answer;
            for (blob, id) in converse(answers.clone(), &ids).unwrap_or_default().iter().zip(&ids) {
                prop_assert_eq!(ObjectId::of_blob(blob), *id);
            }
        }
    }
}

use skillfetch_format::{Bundle, ErrorKind, Limit, Limits};
use skillfetch_testkit::Member::{self, Device, File, Folder, HardLink, Script, Symlink};
use skillfetch_testkit::{gzip, tar, tar_gz, zip};

use crate::{codes, verify, verify_within};

const SKILL: &[u8] = b"---\nname: a\ndescription: D.\n---\nBody.\n";
const MAIN: Member<'static> = File("SKILL.md", SKILL);
type Pack = fn(&[Member<'_>]) -> Vec<u8>;
const FORMATS: [Pack; 2] = [tar_gz, zip];

fn files(bundle: &Bundle) -> Vec<(&str, &[u8], bool)> {
    bundle
        .files()
        .iter()
        .map(|(path, file)| (path.as_str(), &file.bytes()[..], file.is_executable()))
        .collect()
}

#[test]
fn what_ordinary_tools_make_is_taken() {
    let long = format!("docs/{}/日本語.md", "x".repeat(200));
    for pack in FORMATS {
        let bundle = verify(pack(&[
            Folder("./"),
            File("./SKILL.md", SKILL),
            File("./.env.example", b""),
            File(&long, b"long"),
            File("./logo.png", b"\x89PNG\0\xff"),
            Script("./scripts/run.sh", b"#!/bin/sh"),
            Symlink("./scripts/start.sh", "../scripts/./run.sh"),
            File("./.DS_Store", b"x"),
            File("./._SKILL.md", b"\0\x05\x16\x07"),
            File("__MACOSX/._logo.png", b"x"),
        ]))
        .unwrap();
        let expected: [(&str, &[u8], bool); 6] = [
            (".env.example", b"", false),
            ("SKILL.md", SKILL, false),
            (&long, b"long", false),
            ("logo.png", b"\x89PNG\0\xff", false),
            ("scripts/run.sh", b"#!/bin/sh", true),
            ("scripts/start.sh", b"#!/bin/sh", true),
        ];
        assert_eq!((files(&bundle), codes(bundle.diagnostics())), (expected.to_vec(), vec![]));
    }
}

#[test]
fn a_wrapper_folder_and_a_git_folder_go_with_a_warning() {
    let members = [
        File("a-1/skill.md", SKILL),
        HardLink("a-1/copy.md", "a-1/skill.md"),
        File("a-1/.git/config", b"x"),
        File("__MACOSX/x", b""),
    ];
    let bundle = verify(tar_gz(&members)).unwrap();
    assert_eq!(files(&bundle), [("SKILL.md", SKILL, false), ("copy.md", SKILL, false)]);
    assert_eq!(codes(bundle.diagnostics()), ["dropped-file", "archive-layout", "archive-layout"]);
}

#[test]
fn one_unsafe_member_refuses_the_whole_archive() {
    let cases: &[&[Member<'_>]] = &[
        &[File("../evil", b"")],
        &[File("a/../../evil", b"")],
        &[File("/etc/evil", b"")],
        &[File("..\\evil", b"")],
        &[File("C:/evil", b"")],
        &[File("__MACOSX/../../evil", b"")],
        &[Folder("../evil/")],
        &[File("a:b.svg", b"")],
        &[File("aux.md", b"")],
        &[File("notes.", b"")],
        &[File("a\u{202e}dm.exe", b"")],
        &[File("skill.MD", b"")],
        &[File("./SKILL.md", b"")],
        &[File("Docs/a", b""), File("docs/b", b"")],
        &[File("é", b""), File("e\u{301}", b"")],
        &[File("a", b""), File("a/b", b"")],
        &[Symlink("link", "/etc/passwd")],
        &[Symlink("link", "../SKILL.md")],
        &[File("a\\..\\..\\evil", b"")],
        &[File("\\evil", b"")],
        &[File("\\\\host\\share\\evil", b"")],
        &[File("C:\\Thumbs.db", b"")],
        &[File("..\\a:Zone.Identifier", b"")],
        &[File("a/b", b""), File("a\\b", b"")],
        &[Symlink("link", "..\\SKILL.md")],
        &[Symlink("link", "C:\\Windows")],
        &[Symlink("a/up", ".."), Symlink("link", "a/up/../SKILL.md")],
        &[Symlink("link", "."), File("link/x", b"")],
    ];
    for (case, members) in cases.iter().enumerate() {
        for pack in FORMATS {
            let error = verify(pack(&[&[MAIN], *members].concat())).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::UnsafeArchive, "case {case}: {error}");
        }
    }
    for members in [
        [MAIN, Device("null")],
        [MAIN, HardLink("x", "../SKILL.md")],
        [MAIN, MAIN],
        [File("w/SKILL.md", SKILL), Symlink("w/x", "../w/SKILL.md")],
    ] {
        assert_eq!(verify(tar_gz(&members)).unwrap_err().kind(), ErrorKind::UnsafeArchive);
    }
}

#[test]
fn a_zip_that_other_tools_would_read_differently_is_refused() {
    let honest = zip(&[MAIN, File("one.txt", b"1"), File("two.txt", b"2")]);
    let places: Vec<usize> =
        (0..honest.len()).filter(|start| honest[*start..].starts_with(b"two.txt")).collect();
    for (renamed, name) in [(&places[..], b"one.txt"), (&places[..1], b"six.txt")] {
        let mut bytes = honest.clone();
        for start in renamed {
            bytes[*start..*start + 7].copy_from_slice(name);
        }
        assert_eq!(verify(bytes).unwrap_err().kind(), ErrorKind::UnsafeArchive);
    }
}

#[test]
fn damage_is_seen() {
    let whole = tar_gz(&[MAIN]);
    let mut bad_checksum = whole.clone();
    bad_checksum[whole.len() - 6] ^= 1;
    let no_main = tar_gz(&[File("a/notes.md", SKILL), File("b/notes.md", SKILL)]);
    for bytes in [
        bad_checksum,
        whole[..whole.len() / 2].to_vec(),
        gzip(&tar(&[MAIN])[..520]),
        zip(&[MAIN])[..40].to_vec(),
        no_main,
    ] {
        assert_eq!(verify(bytes).unwrap_err().kind(), ErrorKind::InvalidContent);
    }
}

#[test]
fn a_gzip_of_several_members_is_read_to_its_end() {
    let plain = tar(&[MAIN, File("b", b"b")]);
    assert_eq!(
        verify([gzip(&plain[..1024]), gzip(&plain[1024..])].concat()).unwrap().files().len(),
        2
    );
}

#[test]
fn each_limit_holds_exactly_and_is_named() {
    // The link counts as the copy that it becomes.
    let members = [MAIN, File("a/b/c", &[0; 1000]), Symlink("d", "a/b/c")];
    for (limit, needed) in [
        (Limit::Files, 3),
        (Limit::PathDepth, 3),
        (Limit::UnpackedBytes, SKILL.len() as u64 + 2000),
        (Limit::SkillMdBytes, SKILL.len() as u64),
    ] {
        for pack in FORMATS {
            assert!(
                verify_within(pack(&members), &Limits::default().with(limit, needed)).is_ok(),
                "{limit}"
            );
            let error = verify_within(pack(&members), &Limits::default().with(limit, needed - 1))
                .unwrap_err();
            assert_eq!(error.limit(), Some(limit));
            assert!(error.to_string().contains(limit.as_str()));
        }
    }
}

#[test]
fn a_huge_name_is_not_read_into_memory() {
    assert_eq!(
        verify(tar_gz(&[MAIN, File(&"x".repeat(1 << 20), b"")])).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_sparse_file_in_pax_form_is_not_mistaken_for_its_content() {
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_pax_extensions([("GNU.sparse.major", &b"1"[..])]).unwrap();
    let members = tar(&[File("GNUSparseFile.0/data", b"1\n0\n0\n"), MAIN]);
    let error = verify(gzip(&[builder.get_ref().clone(), members].concat())).unwrap_err();
    assert!(error.to_string().contains("sparse file"), "{error}");
}

fn paths(bundle: &Bundle) -> Vec<&str> {
    bundle.files().keys().map(skillfetch_format::FilePath::as_str).collect()
}

#[test]
fn a_backslash_is_a_separator() {
    for pack in FORMATS {
        let members =
            [File("a\\SKILL.md", SKILL), File("a\\docs\\", b""), File("a\\docs\\deep\\x.md", b"x")];
        let bundle = verify(pack(&members)).unwrap();
        assert_eq!(files(&bundle), [("SKILL.md", SKILL, false), ("docs/deep/x.md", b"x", false)]);
        let mixed =
            [Folder("/"), File(".\\SKILL.md", SKILL), File("b/c\\d", b""), Symlink("e", "b\\c\\d")];
        let bundle = verify(pack(&mixed)).unwrap();
        assert_eq!(paths(&bundle), ["SKILL.md", "b/c/d", "e"]);
        assert_eq!(codes(bundle.diagnostics()), ["archive-layout"]);
    }
}

#[test]
fn litter_is_left_out_and_hides_no_wrapper() {
    let litter = [
        "Thumbs.db",
        "._a",
        "a.zip:Zone.Identifier",
        "__MACOSX/a/SKILL.md",
        "$RECYCLE.BIN/S-1/x",
        "a/docs/THUMBS.DB",
        "a/Thumbs.db:encryptable",
        "a/Desktop.ini",
        "a/Icon\r",
        "a/._empty",
        "a/SKILL.md:Zone.Identifier",
        "a/SKILL.md:com.apple.lastuseddate#PS",
        "a/SKILL.md:zone.identifier:$DATA",
        "a/SKILL.md\u{f03a}Zone.Identifier",
        "a/SKILL.md\u{f03a}Zone.Identifier\u{f03a}$DATA",
        "a/SKILL.md_Zone.Identifier",
        "a/SKILL.mdZone.Identifier",
        "a/SKILL.md%3AZone.Identifier",
        "a/SKILL.md:com.dropbox.attrs",
    ];
    let kept = ["a/Icon", "a/SKILL.md", "a/Zone.Identifier.md", "a/thumbs.db.md"];
    let members: Vec<_> = litter.iter().chain(&kept).map(|name| File(name, SKILL)).collect();
    for pack in FORMATS {
        assert_eq!(paths(&verify(pack(&members)).unwrap()), kept.map(|path| &path[2..]));
    }
}

#[test]
fn a_link_that_stays_inside_is_copied_or_named() {
    for pack in FORMATS {
        let members = [
            MAIN,
            File("v2/api/x.md", b"x"),
            File("v2/notes.md", b"notes"),
            Symlink("api", "v2/api/"),
            Symlink("notes.md", "api/../notes.md"),
        ];
        let bundle = verify(pack(&members)).unwrap();
        assert_eq!(
            files(&bundle)[1..3],
            [("api/x.md", &b"x"[..], false), ("notes.md", b"notes", false)]
        );
        assert_eq!(codes(bundle.diagnostics()), [""; 0]);
        let error = verify_within(pack(&members), &Limits::default().with(Limit::Files, 4));
        assert_eq!(error.unwrap_err().limit(), Some(Limit::Files));

        for target in ["nothing", "link", ".", "empty"] {
            let bundle = verify(pack(&[MAIN, Folder("empty/"), Symlink("link", target)])).unwrap();
            assert_eq!(
                (paths(&bundle), codes(bundle.diagnostics())),
                (vec!["SKILL.md"], vec!["dropped-file"])
            );
        }
    }
}

#[test]
fn a_name_that_is_not_utf8_is_warned_of_and_no_encoding_is_guessed() {
    const GBK: &[u8] = b"\xd6\xb8\xc4\xcf.md";
    let main = [SKILL, "See [the guide](指南.md).".as_bytes()].concat();
    let mut zipped = zip(&[File("SKILL.md", &main), File("XXXX.md", b"x")]);
    while let Some(start) = zipped.windows(7).position(|window| window == b"XXXX.md") {
        zipped[start..start + 7].copy_from_slice(GBK);
    }
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..7].copy_from_slice(GBK);
    header.set_size(0);
    header.set_cksum();
    let tarred = gzip(&[header.as_bytes(), &tar(&[File("SKILL.md", &main)])[..]].concat());
    for (archive, name) in [(zipped, "╓╕─╧.md"), (tarred, "%D6%B8%C4%CF.md")] {
        let bundle = verify(archive).unwrap();
        let [garbled, missing] = bundle.diagnostics() else { panic!("{bundle:?}") };
        assert!(paths(&bundle).contains(&name));
        assert!(garbled.message().contains("not UTF-8") && garbled.message().ends_with(name));
        assert!(missing.message().ends_with("missing from it: 指南.md"));
    }
}

//! Seeded inputs made of the pieces that the parsers look for.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skillfetch_format::{
    FilePath, Limits, Listing, Origin, SkillName, UnknownSchema, listing_in_link_header,
    listing_in_page, visible,
};
use skillfetch_testkit::{Member, gzip, tar, zip};

use crate::{url, verify};

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

const MARKDOWN: &[&str] = &[
    "## Skills\n",
    "##",
    "\n",
    "\n\n",
    "\r",
    "- ",
    "  ",
    "1. ",
    "> ",
    "[",
    "](",
    ")",
    "]",
    "![",
    "[a](/a/SKILL.md)",
    "é",
    ": ",
    "|",
    "|---|\n",
    "<!--",
    " skill: ",
    "{\"sha256\":",
    "\"",
    "}",
    "-->",
    "`",
    "```\n",
    "---\n",
    "https://x.example/",
    "SKILL.md",
    "<",
    ">",
    "&lt;",
    "\\",
    "\x1b",
    "*",
];
const YAML: &[&str] = &[
    "description: ",
    "name: ",
    "hooks: ",
    "\n",
    "\n  ",
    "\t",
    "- ",
    ": ",
    "#",
    " ",
    "\"",
    "'",
    "|",
    ">",
    "[",
    "]",
    "{",
    "}",
    "&a ",
    "*a",
    "!!int ",
    "? ",
    "é",
    "1.10",
    "---",
    "...",
    "\x1b",
    "\u{202e}",
    "!`",
    "`",
    "curl ",
    "| sh",
    "\\",
    "\r",
];
const HIDDEN: [char; 2] = ['\x1b', '\u{202e}'];
const JSON: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    "\"name\":",
    "\"url\":",
    "\"files\":",
    "\"digest\":",
    "\"a\"",
    "\"SKILL.md\"",
    "\"é/..\"",
    "1",
    "null",
];
const PATH: &[&str] =
    &["/", "/", ".", "..", "a", "A", "é", "e\u{301}", " ", "\\", "C:", ".git", "nul", "\u{200d}"];
const URL: &[&str] = &[
    "https://", "http:", "file:", "/", ".", "a", "Ü", "xn--", ":", "81", "@", "[::1]", "0x7f", "?",
    "#", "%2e", "\\", " ", "\x1b", ">",
];

/// What a request may go to, and a terminal may show.
fn is_requestable(url: &skillfetch_format::Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && (url.username(), url.password(), url.fragment()) == ("", None, None)
        && url.as_str().bytes().all(|byte| byte.is_ascii_graphic())
}

fn short_text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 1..7).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_remark_on_an_llms_txt_is_printable_and_has_a_position(text in text_of(MARKDOWN)) {
        for remark in crate::llms_txt(format!("{text}## Skills\n{text}")).diagnostics() {
            prop_assert!(remark.line().is_some() && remark.column().is_some());
            prop_assert!(!remark.message().contains(['\x1b', '\n', '\r']));
        }
    }

    #[test]
    fn an_index_gives_only_http_urls(text in text_of(JSON)) {
        let text = format!("{{\"skills\":[{{\"name\":\"a\",{text}}}]}}");
        match Listing::from_index(text.as_bytes(), &url("/"), UnknownSchema::Skip, &Limits::default()) {
            Ok(listing) => prop_assert!(listing.skills().iter().all(|entry| entry.url().scheme() == "https")),
            Err(error) => prop_assert_eq!(error.diagnostics().len(), 1),
        }
    }

    #[test]
    fn a_skill_md_has_a_description_or_a_cause(text in text_of(YAML)) {
        match verify(format!("---\n{text}\n---\n{text}")) {
            Ok(bundle) => {
                prop_assert!(!bundle.skill_md().description().is_empty());
                prop_assert!(bundle.findings().iter().all(|finding| !finding.evidence.contains(HIDDEN)));
            }
            Err(error) => prop_assert!(!error.diagnostics().is_empty()),
        }
    }

    #[test]
    fn a_damaged_archive_never_gives_a_path_that_escapes(is_zip: bool, changes: Vec<(prop::sample::Index, u8)>) {
        let members = [Member::File("SKILL.md", b"---\ndescription: D.\n---\n"), Member::File("aa/b", b"b"), Member::Symlink("c", "aa/b")];
        let mut bytes = if is_zip { zip(&members) } else { tar(&members) };
        for (index, byte) in changes.into_iter().take(3) {
            *index.get_mut(&mut bytes) = byte;
        }
        for path in verify(if is_zip { bytes } else { gzip(&bytes) }).iter().flat_map(|bundle| bundle.files().keys()) {
            prop_assert!(path.components().all(|part| !matches!(part, "" | "." | "..")));
        }
    }

    #[test]
    fn both_kinds_of_archive_give_the_files_that_were_packed_or_one_refusal(names in prop::collection::btree_set(short_text_of(PATH), 1..3)) {
        let files = names.iter().map(|name| Member::File(name, name.as_bytes()));
        let members: Vec<_> = files.chain([Member::File("SKILL.md", b"---\ndescription: D.\n---\n")]).collect();
        let [from_tar, from_zip] = [gzip(&tar(&members)), zip(&members)]
            .map(|bytes| verify(bytes).map(|bundle| bundle.files().clone()).map_err(|error| error.kind()));
        for (path, file) in from_tar.iter().flatten().filter(|(path, _)| !path.is_named_skill_md()) {
            let packed_as = str::from_utf8(file.bytes()).unwrap().split(['/', '\\']);
            prop_assert!(packed_as.filter(|part| !matches!(*part, "" | ".")).eq(path.components()));
        }
        prop_assert_eq!(from_tar, from_zip);
    }

    #[test]
    fn a_file_path_stays_inside_its_folder(text in short_text_of(PATH)) {
        if text.parse::<FilePath>().is_ok() {
            let is_plain = |part: &str| !matches!(part.trim_end_matches(['.', ' ']), "" | ".git" | "nul");
            prop_assert!(text.split('/').all(is_plain) && !text.contains(['\\', ':']));
        }
    }

    #[test]
    fn a_typed_url_reads_back_from_the_lock_as_itself(text in short_text_of(URL)) {
        if let Ok(url) = Origin::parse_typed_url(&text) {
            prop_assert!(is_requestable(&url), "{url}");
            prop_assert_eq!(Origin::of(&url).as_str().parse(), Ok(Origin::of(&url)));
            prop_assert_eq!(Origin::parse_typed_url(url.as_str()), Ok(url));
        }
    }

    #[test]
    fn a_link_in_any_document_gives_only_what_may_be_requested(link in short_text_of(URL)) {
        let (base, limits) = (url("/docs/"), Limits::default());
        let agents_txt = Listing::from_agents_txt(format!("Skills: {link}").as_bytes(), &base, &limits).unwrap();
        let llms_txt = crate::llms_txt(format!("## Skills\n- [a](<{link}/SKILL.md>)"));
        let pointed_to = [
            listing_in_link_header(&format!("<{link}>; rel=llms-txt"), &base),
            listing_in_page(format!("<link rel=llms-txt href='{link}'>").as_bytes(), &base),
        ];
        let listed = agents_txt.skills().iter().chain(llms_txt.skills()).map(skillfetch_format::Entry::url);
        for url in listed.chain(pointed_to.iter().flatten()) {
            prop_assert!(is_requestable(url), "{url}");
        }
    }

    #[test]
    fn slugs_and_visible_text_are_fixed_points(text in ".{0,80}") {
        if let Some(slug) = SkillName::slug(&text) {
            prop_assert_eq!(SkillName::slug(slug.as_str()), Some(slug));
        }
        prop_assert!(!visible(&text).contains(|c: char| c.is_control() && c != '\t'));
    }
}

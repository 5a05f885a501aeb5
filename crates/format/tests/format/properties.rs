//! Seeded inputs made of the pieces that the parsers look for.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skillfetch_format::{Limits, Listing, SkillName, UnknownSchema, visible};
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
    fn slugs_and_visible_text_are_fixed_points(text in ".{0,80}") {
        if let Some(slug) = SkillName::slug(&text) {
            prop_assert_eq!(SkillName::slug(slug.as_str()), Some(slug));
        }
        prop_assert!(!visible(&text).contains(|c: char| c.is_control() && c != '\t'));
    }
}

//! SKILL.md, read leniently and strictly, with its findings and its linked files.

#![no_main]

use skillfetch_format::SkillMd;
use skillfetch_fuzz::{check_download, check_error, check_remarks, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lenient = SkillMd::parse(bytes, &limits()).inspect_err(check_error);
    if let Ok(strict) = SkillMd::parse_strict(bytes, None, &limits()).inspect_err(check_error) {
        assert_eq!(lenient.as_ref().map(SkillMd::frontmatter), Ok(strict.frontmatter()));
    }
    let Ok(skill) = lenient else { return };
    assert!(!skill.description().trim().is_empty());
    assert!(skill.requirements().programs.is_sorted());
    check_remarks(skill.diagnostics());
    check_download(bytes.to_vec());
});

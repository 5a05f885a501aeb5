//! SKILL.md, read leniently and strictly, with its findings and its linked files. The same bytes are
//! inspected as each other kind of file.

#![no_main]

use skillfetch_format::{Inspection, SkillMd};
use skillfetch_fuzz::{check_download, check_error, check_inspection, check_remarks, limits};

const PATHS: [&str; 7] = [
    "a.md",
    "a.sh",
    "a.ps1",
    "a.py",
    ".claude-plugin/plugin.json",
    ".mcp.json",
    "hooks/hooks.json",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = PATHS.map(|path| (path.parse().unwrap(), bytes.to_vec().into(), false));
    let inspection = Inspection::of_files(files.into(), None);
    check_inspection(&inspection);
    let lines = 1 + bytes.iter().filter(|byte| **byte == b'\n').count();
    assert!(inspection.reach.iter().all(|item| item.line <= lines));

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

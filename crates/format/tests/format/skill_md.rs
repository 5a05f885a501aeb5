use serde_json::{Value, json};
use skillfetch_format::{Complexity, ErrorKind, Limits, Result, SkillMd, Tier, TimeToLearn};
use skillfetch_testkit::utf16;

use crate::{codes, verify};

fn parse(text: impl AsRef<[u8]>) -> Result<SkillMd> {
    SkillMd::parse(text.as_ref(), &Limits::default())
}

fn with(frontmatter: &str) -> SkillMd {
    parse(format!("---\nname: a\n{frontmatter}\n---\nBody.\n")).unwrap()
}

#[test]
fn a_file_saved_another_way_reads_the_same_with_a_warning_where_agents_would_skip_it() {
    let plain = "---\nname: a\ndescription: Für a.\n---\nBody.\n";
    for (bytes, remarks) in [
        (plain.replace('\n', "\r\n").into_bytes(), vec![]),
        (plain.replace('\n', "  \n").replace(": ", " :   ").into_bytes(), vec![]),
        (format!("\u{feff}{plain}").into_bytes(), vec!["byte-order-mark"]),
        (utf16(plain), vec!["encoding"]),
        (format!("\n<!-- generated -->\n{plain}").into_bytes(), vec!["text-before-frontmatter"]),
        (
            plain.replace("name", "Name").replace("description", "DESCRIPTION").into_bytes(),
            vec!["unknown-key"; 2],
        ),
        (plain.replace(": ", ":").into_bytes(), vec!["invalid-yaml"]),
    ] {
        let skill = parse(&bytes).unwrap();
        assert_eq!(
            (skill.name(), skill.description(), codes(skill.diagnostics())),
            (Some("a"), "Für a.", remarks)
        );
    }
}

#[test]
fn descriptions_are_read_by_yamls_rules() {
    for (written, read) in [
        ("|\n  One: a.\n  Two.", "One: a.\nTwo."),
        (">-\n  One.\n  Two.", "One. Two."),
        ("One\n  two", "One two"),
        ("\"Say \\\"hi\\\" #1\" # a comment", "Say \"hi\" #1"),
        ("'It''s --- here'", "It's --- here"),
    ] {
        let skill = with(&format!("description: {written}"));
        assert_eq!((skill.description(), codes(skill.diagnostics())), (read, vec![]));
    }
}

#[test]
fn invalid_yaml_never_loses_or_cuts_a_description() {
    for (frontmatter, description, line) in [
        ("description: Use when: deploying", "Use when: deploying", 3),
        ("description: Use when: one\n  and: two #3", "Use when: one and: two #3", 3),
        ("description: **Bold** start\nand a loose line", "**Bold** start and a loose line", 3),
        ("description: \"Say \"hi\" twice\"", "Say \"hi\" twice", 3),
        ("description: \"a\" or \"b\"", "\"a\" or \"b\"", 3),
        ("description: !important do it", "!important do it", 3),
        ("description: [Beta] For orders", "[Beta] For orders", 3),
        ("description: >\n  One.\n  Then: two.\nmetadata:\n\tauthor: x", "One. Then: two.", 7),
        ("description: First.\ndescription: Second.", "Second.", 4),
    ] {
        let skill = with(frontmatter);
        assert_eq!(skill.description(), description);
        let remark = skill
            .diagnostics()
            .iter()
            .find(|remark| remark.code().as_str() == "invalid-yaml")
            .expect(frontmatter);
        assert!(remark.line() >= Some(line) && remark.line() <= Some(line + 1), "{remark:?}");
    }
}

#[test]
fn one_bad_value_spoils_no_other_field() {
    let skill =
        with("description: Use when: x\nallowed-tools: - Read\n- Bash\nmetadata:\n  version: 1.10");
    assert_eq!(
        (skill.allowed_tools(), skill.version().as_deref()),
        (vec!["Read".to_owned(), "Bash".to_owned()], Some("1.10"))
    );
}

#[test]
fn a_hash_sign_does_not_cut_a_description_silently() {
    for (written, read) in
        [("Uses #expect in tests", "Uses #expect in tests"), ("For orders # TODO", "For orders")]
    {
        let skill = with(&format!("description: {written}"));
        assert_eq!(
            (skill.description(), codes(skill.diagnostics())),
            (read, vec!["description-comment"])
        );
    }
}

#[test]
fn unknown_keys_are_kept_as_written_with_only_a_note() {
    let skill = with(
        "description: D.\nversion: 1.10\ncount: 3\nreply: no\nflag: true\nargument-hint: <file>\ncompatibility: Any\nid: 007\nlist: [é, 2.50]",
    );
    let expected = json!({"name": "a", "description": "D.", "version": "1.10", "count": 3, "reply": "no", "flag": true, "argument-hint": "<file>", "compatibility": "Any", "id": "007", "list": ["é", "2.50"]});
    assert_eq!(Value::from(skill.frontmatter().clone()), expected);
    assert!(skill.diagnostics().iter().all(|remark| remark.severity().as_str() == "note"));
}

#[test]
fn every_dialects_fields_have_types() {
    let skill = with(
        "description: D.\ncomplexity: Advanced\ntime_to_learn: 30min\ntier: core\ntags: [x, y]\ndomains: web, data\n\
         triggers: ['file-type:*.py']\ninputs: [i]\noutputs: [o]\nincludes: [b]\ncomplements: [c]\nprerequisites: [d]\n\
         side_effects: [creates-files]\ndisable-model-invocation: true\nlicense: MIT\ncompatibility: Any",
    );
    assert_eq!(
        (skill.complexity(), skill.time_to_learn(), skill.tier()),
        (Some(Complexity::Advanced), Some(TimeToLearn::HalfHour), Some(Tier::Core))
    );
    let lists = [
        skill.tags(),
        skill.domains(),
        skill.triggers(),
        skill.inputs(),
        skill.outputs(),
        skill.includes(),
        skill.complements(),
        skill.prerequisites(),
        skill.side_effects(),
    ];
    assert_eq!(
        lists.map(|list| list.join("|")),
        ["x|y", "web|data", "file-type:*.py", "i", "o", "b", "c", "d", "creates-files"]
    );
    assert!(skill.disables_model_invocation());
    assert_eq!(
        (skill.license().as_deref(), skill.compatibility().as_deref()),
        (Some("MIT"), Some("Any"))
    );

    for needs in [
        "requires: {programs: [jq], environment: [KEY]}",
        "prerequisites: {commands: [jq], env_vars: [KEY]}",
        "metadata: {\"vendor\": {\"requires\": {\"bins\": [\"jq\"], \"env\": [\"KEY\"]}}}",
    ] {
        let skill = with(&format!("description: D.\n{needs}"));
        let needs = skill.requirements();
        assert_eq!(
            (needs.programs, needs.environment, skill.prerequisites()),
            (vec!["jq".to_owned()], vec!["KEY".to_owned()], vec![])
        );
    }
    for tools in ["Read Bash(git add:*)", "Read, Bash(git add:*)", "[Read, 'Bash(git add:*)']"] {
        assert_eq!(
            with(&format!("description: D.\nallowed-tools: {tools}")).allowed_tools(),
            ["Read", "Bash(git add:*)"]
        );
    }
}

#[test]
fn what_is_no_skill_is_rejected_by_its_cause() {
    for (text, code) in [
        ("", "missing-frontmatter"),
        ("../../x/SKILL.md", "missing-frontmatter"),
        ("# Title\n\n---\nA rule, not frontmatter.\n---\n", "missing-frontmatter"),
        ("---\nname: a\ndescription: D.\n", "missing-frontmatter"),
        ("---\nname: a\ndescription: \"\"\n---\nBody.", "missing-description"),
        ("<html><body>404</body></html>", "html-page"),
    ] {
        assert_eq!(codes(parse(text).unwrap_err().diagnostics()), [code], "{text}");
    }
}

#[test]
fn lines_that_end_in_cr_alone_are_named_as_the_cause() {
    let error = parse("---\rname: a\rdescription: D.\r---\rBody.\r").unwrap_err();
    assert!(error.to_string().contains("CR alone"), "{error}");
}

#[test]
fn aliases_and_nesting_meet_a_limit() {
    let laughs: Vec<String> = (1..9)
        .map(|level| format!("l{level}: &l{level} [{}]", format!("*l{},", level - 1).repeat(9)))
        .collect();
    for yaml in [
        format!("l0: &l0 [x]\n{}", laughs.join("\n")),
        format!("deep: {}{}", "[".repeat(40), "]".repeat(40)),
        format!("long: {}", "x".repeat(70_000)),
    ] {
        assert_eq!(
            parse(format!("---\ndescription: D.\n{yaml}\n---\n")).unwrap_err().kind(),
            ErrorKind::Limit
        );
    }
}

#[test]
fn strict_gives_the_reference_validators_verdicts() {
    let strict = |frontmatter: &str| {
        let text = format!("---\n{frontmatter}\n---\n");
        SkillMd::parse_strict(text.as_bytes(), Some("é-1"), &Limits::default())
            .map_err(|error| error.diagnostics().last().unwrap().code().as_str())
            .err()
    };
    assert_eq!(
        strict(&format!("name: é-1\ndescription: {}\nmetadata:\n  n: 1", "é".repeat(1024))),
        None
    );
    for (frontmatter, code) in [
        ("name: other\ndescription: D.".to_owned(), "name-mismatch"),
        ("name: É-1\ndescription: D.".to_owned(), "invalid-name"),
        ("name: a--b\ndescription: D.".to_owned(), "invalid-name"),
        ("name: a_b\ndescription: D.".to_owned(), "invalid-name"),
        ("description: D.".to_owned(), "missing-name"),
        ("name: é-1\ndescription: Use when: x".to_owned(), "invalid-yaml"),
        ("name: é-1\ndescription: D.\nversion: 1".to_owned(), "unknown-key"),
        ("name: é-1\ndescription: D.\nallowed-tools: [Read]".to_owned(), "yaml-feature"),
        (format!("name: é-1\ndescription: {}", "é".repeat(1025)), "field-too-long"),
    ] {
        assert_eq!(strict(&frontmatter), Some(code), "{frontmatter}");
    }
}

#[test]
fn the_folder_takes_a_portable_form_of_the_name() {
    for (name, folder) in [
        ("name: get_item", "get_item"),
        ("name: acme:design", "acme-design"),
        ("name: 2048", "2048"),
        ("name: 技能", "技能"),
        ("name: Обзор кода", "обзор-кода"),
        ("name: café", "café"),
        ("name: 🚀", "a"),
        ("", "a"),
    ] {
        assert_eq!(
            verify(format!("---\n{name}\ndescription: D.\n---\nBody.")).unwrap().name().as_str(),
            folder
        );
    }
}

#[test]
fn odd_case_and_indentation_cut_no_description() {
    assert_eq!(with("Description: Fix #1 bugs").description(), "Fix #1 bugs");
    assert_eq!(
        parse("---\n  name: a\n  description: Use when: x\n---\nBody.").unwrap().description(),
        "Use when: x"
    );
}

/// What a whole skill with this `body` and `files` is said to lack.
fn missing(body: &str, files: &[(&str, &str)]) -> String {
    let main = skillfetch_testkit::skill_md("a", body);
    let members = [("SKILL.md", main.as_str())].into_iter().chain(files.iter().copied());
    let members =
        members.map(|(path, text)| skillfetch_testkit::Member::File(path, text.as_bytes()));
    let bundle = verify(skillfetch_testkit::tar_gz(&members.collect::<Vec<_>>())).unwrap();
    let lists =
        bundle.diagnostics().iter().map(|remark| remark.message().split_once(": ").unwrap().1);
    lists.collect::<Vec<_>>().join(", ")
}

#[test]
fn what_a_skill_refers_to_and_lacks_is_named() {
    for (body, named) in [
        ("[Guide](guide.md#top) ![](<img/a b.png>)", "guide.md, img/a b.png"),
        ("[Guide][g]\n\n[g]: docs/g%C3%BC.md", "docs/gü.md"),
        ("<img src=\"logo.png\">", "logo.png"),
        (
            "**reference/x.md**, _rules/y.md_ and @assets/z.csv.",
            "reference/x.md, rules/y.md, assets/z.csv",
        ),
        ("| Create a form | `scripts/__init__.py:12` |", "scripts/__init__.py"),
        ("To create a report, run scripts\\make.ps1", "scripts/make.ps1"),
        ("For example, run `python ./scripts/sum.py`.", "scripts/sum.py"),
        (
            "```sh\nnode ${CLAUDE_SKILL_DIR}/bin/a.js && {baseDir}/scripts/b.sh\n```",
            "bin/a.js, scripts/b.sh",
        ),
        ("Run `~/.claude/skills/a/scripts/c.py`.", "scripts/c.py"),
        ("Read ${CLAUDE_PLUGIN_ROOT}/docs/d.md", "${CLAUDE_PLUGIN_ROOT}/docs/d.md"),
        ("请参考references/指南.md文件。", "references/指南.md"),
        ("For forms, see FORMS.md.", "FORMS.md"),
        ("Examples: `references/examples.md`", "references/examples.md"),
        (
            "Read references/styles/ or references/items/{slug}.md",
            "references/styles/, references/items/{slug}.md",
        ),
        (
            "[references/s.md](../shared/s.md), `../../rules/r.md`",
            "../../rules/r.md, ../shared/s.md",
        ),
    ] {
        assert_eq!(missing(body, &[]), named, "{body}");
    }
    let files = [
        ("agents/one.md", ""),
        ("references/API.md", ""),
        ("references/a.md", "[b](references/b.md), [c](c.md), references/b.md, [up](../SKILL.md)"),
        ("references/b.md", "See a.md."),
        ("unused.md", "[dead](dead.md)"),
    ];
    assert_eq!(
        missing(
            "Read references/a.md, references/api.md and agents/two.md; see `references/`.",
            &files
        ),
        "references/api.md (spelled otherwise than its references/API.md), agents/two.md, references/c.md"
    );
}

#[test]
fn example_paths_stay_quiet() {
    for body in [
        "Keep helpers apart (e.g. `scripts/rotate.py`, `scripts/crop.py`).",
        "Documents such as references/finance.md belong there.",
        "- **Examples**: `assets/logo.png` for a brand, `assets/deck.pptx` for slides",
        "A `scripts/rotate.py` script would help.",
        "Create a new file `scripts/smoke.sh`. Then run `scripts/smoke.sh`.",
        "Save the chart to assets/chart.png.",
        "```sh\nplot > assets/a.png\nplot -o assets/b.png\ncd scripts/\n```",
        "Run your project's `scripts/deploy.sh`, and read `rules/local.md` if it exists.",
        "```markdown\nSee [forms](references/forms.md).\n```",
        "```html\n<img src=\"assets/hero.png\">\n```",
        "Write links as `[text](page.md)` or `<a href=\"page.md\">`. <!-- scripts/old.sh -->",
        "[Title](path/to/file.md), scripts/my_script.py, references/foo.md",
        "A skill may have `scripts/` and `references/`.",
        "Read CLAUDE.md, `docs/design-notes.md` and `src/app.js`; see README.md.",
        "[references/a.md](https://example.com/references/a.md) and https://example.com/scripts/b.sh",
        "[Top](#top), [mail](mailto:a@example.com), [page](/docs/a.md), and/or rules/regulations",
    ] {
        assert_eq!(missing(body, &[]), "", "{body}");
    }
    assert_eq!(missing("Fill in assets/page.md.", &[("assets/page.md", "[Setup](setup.md)")]), "");
}

#[test]
fn a_program_needs_no_extension() {
    for (body, expected) in [
        ("Run `scripts/deploy` first.", "scripts/deploy"),
        ("```sh\n./scripts/deploy --prod\n```", "scripts/deploy"),
        ("[Deploy](scripts/deploy) with `$SKILL_DIR/bin/tool`.", "scripts/deploy bin/tool"),
        ("Put helpers in scripts/tools, and use scripts/references as needed.", ""),
    ] {
        assert_eq!(missing(body, &[]).replace(',', ""), expected, "{body}");
    }
    assert_eq!(missing("```sh\ncd scripts/tools\n```", &[("scripts/tools/a.sh", "")]), "");
}

#[test]
fn a_reference_is_found_anywhere_in_a_long_file() {
    let body = format!("{}[last](last.md)", "A sentence. And é.\n\n".repeat(20_000));
    assert_eq!(missing(&body, &[]), "last.md");
}

#[test]
fn no_break_spaces_from_a_web_page_change_no_value_in_silence() {
    let skill = with("description:\u{a0}D.\ntags:\u{a0}[a, b]");
    assert_eq!(
        (&skill.frontmatter()["description"], skill.tags()),
        (&json!("D."), vec!["a".to_owned(), "b".to_owned()])
    );
    let indented = with("description: D.\nmetadata:\n\u{a0}\u{a0}version: 2");
    let [remark] = indented.diagnostics() else { panic!("{indented:?}") };
    assert_eq!((remark.severity().as_str(), remark.line()), ("warning", Some(5)));
}

use skillfetch_format::{ErrorKind, Limit, Limits, Listing, Url};
use skillfetch_testkit::utf16;

use crate::{HASH, codes, llms_txt, paths, url};

fn section(entries: &str) -> Listing {
    llms_txt(format!("# Shop\n\n## Skills\n\n{entries}\n"))
}

#[test]
fn the_proposals_syntax_gives_no_remark() {
    let listing = section(&format!(
        "Some prose first.\n\n\
         - [orders](/skills/orders/SKILL.md): When `placing` orders. <!-- skill: {{\"version\":\"1.2.0\",\"sha256\":\"{HASH}\",\"new\":1}} -->\n\
         - [reports](r.tar.gz#top): When exporting.\n\n\
         ## Docs\n\n- [other](/other/SKILL.md): Not in the section."
    ));
    assert_eq!(codes(listing.diagnostics()), [""; 0]);
    let [orders, reports] = listing.skills() else { panic!("{listing:?}") };
    assert_eq!(
        (orders.name(), orders.description(), orders.version()),
        ("orders", "When placing orders.", Some("1.2.0"))
    );
    assert_eq!(orders.sha256().unwrap().to_string(), HASH);
    assert_eq!((reports.url(), reports.sha256()), (&url("/docs/r.tar.gz"), None));
}

#[test]
fn a_file_saved_another_way_reads_the_same() {
    let entry = format!("[a](/a/SKILL.md): Für a. <!-- skill: {{\"sha256\":\"{HASH}\"}} -->");
    let plain = format!("## Skills\n\n- {entry}\n");
    for variant in [
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        utf16(&plain),
        format!("##   SKILLS  ##\n*   {entry}   \n").into_bytes(),
        format!("##Skills\n+ {entry}").into_bytes(),
        format!("Skills\n------\n\n1. {entry}").into_bytes(),
        format!("---\ntitle: Shop\n---\n{plain}").into_bytes(),
        plain
            .replace("skill: ", "SKILL:")
            .replace("sha256", "SHA256")
            .replace(HASH, &HASH.to_uppercase())
            .into_bytes(),
        plain.replace("](", "] (").into_bytes(),
        plain.replace("- [", "-[").into_bytes(),
        plain.replace("{\"", "{\n  \"note\": \"a --> b\",\n  \"").into_bytes(),
        plain.replace("- [", "    - [").into_bytes(),
        plain.replace("- [", "\t* [").into_bytes(),
        plain.replace(" <!--", "\n\n        <!--").into_bytes(),
        plain.replace(" <!--", &format!("{} <!--", "<!-- x -->".repeat(9))).into_bytes(),
        plain.replace("- [", "-\u{a0}[").into_bytes(),
        plain.replace(" <!--", "\n  <!--").into_bytes(),
        plain.replace(" <!--", "\n<!--").into_bytes(),
        plain.replace("{\"", "{\n    \"").into_bytes(),
    ] {
        let listing = llms_txt(&variant);
        let read: Vec<_> = (listing.skills().iter())
            .map(|entry| {
                (
                    entry.name(),
                    entry.description(),
                    entry.url().path(),
                    entry.sha256().map(|hash| hash.to_string()),
                )
            })
            .collect();
        assert_eq!(
            read,
            [("a", "Für a.", "/a/SKILL.md", Some(HASH.to_owned()))],
            "{:?}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn what_is_only_an_example_is_no_section() {
    for text in [
        "```\n## Skills\n- [a](/a/SKILL.md): A.\n```",
        "    ## Skills\n    - [a](/a/SKILL.md): A.",
        "<!--\n## Skills\n- [a](/a/SKILL.md): A.\n-->",
        "Write `- [a](https://shop.example/a/SKILL.md)` to list one.",
        "Each is at https://shop.example/skills/{name}/SKILL.md",
    ] {
        let listing = llms_txt(text);
        assert_eq!(
            (paths(listing.skills()), codes(listing.diagnostics())),
            (vec![], vec!["no-skills-section"]),
            "{text}"
        );
    }
}

#[test]
fn each_untidy_shape_is_read_with_a_warning() {
    for (entry, name, path, description) in [
        ("- [a](/a/SKILL.md)", "a", "/a/SKILL.md", ""),
        ("- [The helper for a](/a/skill.md) - Does a.", "a", "/a/skill.md", "Does a."),
        ("- [a](/skills/a.md) (beta): Does a.", "a", "/skills/a.md", "Does a."),
        ("- **New:** [/a](/a.zip): Does a.", "a", "/a.zip", "Does a."),
        ("- https://shop.example/a/SKILL.md: Does a.", "a", "/a/SKILL.md", "Does a."),
        ("- `https://shop.example/a/SKILL.md`", "a", "/a/SKILL.md", ""),
        ("- https://shop.example/a/SKILL.md：说明", "a", "/a/SKILL.md", "说明"),
        ("- <https://shop.example/a/SKILL.md>", "a", "/a/SKILL.md", ""),
        ("- [a](/my skills/a/SKILL.md): Does a.", "a", "/my%20skills/a/SKILL.md", "Does a."),
        ("Get [a](/a/SKILL.md)", "a", "/a/SKILL.md", ""),
        (
            "| Skill | Use |\n|---|---|\n| [a](/a/SKILL.md) | Does a. |",
            "a",
            "/a/SKILL.md",
            "Does a.",
        ),
        (
            "- [a](https://github.com/o/r/tree/main/skills/a): Does a.",
            "a",
            "/o/r/main/skills/a/SKILL.md",
            "Does a.",
        ),
    ] {
        let listing = section(entry);
        let read: Vec<_> = listing
            .skills()
            .iter()
            .map(|entry| (entry.name(), entry.url().path(), entry.description()))
            .collect();
        assert_eq!(read, [(name, path, description)], "{entry}");
        let remark = listing.diagnostics().first().expect(entry);
        assert!(remark.line() >= Some(5) && remark.column().is_some(), "{remark:?}");
    }
}

#[test]
fn sections_may_be_several_nested_and_named_otherwise() {
    let listing = llms_txt(
        "## Agent Skills\n### Basics\n- Group\n  - [a](/a/SKILL.md): A, see [notes](/a/notes.md) and [z](/z/SKILL.md).\n\
         ## API\n- [api](/api.zip): An SDK.\n## Skills (for AI agents)\n- [b](/b.tgz): B.\n",
    );
    assert_eq!(paths(listing.skills()), ["/a/SKILL.md", "/b.tgz"]);
    assert_eq!(
        listing
            .diagnostics()
            .iter()
            .filter(|remark| remark.code().as_str() == "heading-variant")
            .count(),
        2
    );
}

#[test]
fn links_elsewhere_count_only_when_no_section_gives_a_skill() {
    let elsewhere =
        "# Our skills\n## Tools\n- [a](/a/SKILL.md): A.\n- [sdk](/sdk.zip): No skill.\n";
    assert_eq!(paths(llms_txt(elsewhere).skills()), ["/a/SKILL.md"]);
    assert_eq!(
        paths(llms_txt(format!("{elsewhere}## Skills\n- [b](/b/SKILL.md): B.")).skills()),
        ["/b/SKILL.md"]
    );
}

#[test]
fn what_may_not_be_a_skill_is_not_offered_as_one() {
    let listing = section(
        "- [guide](/skills/guide.html): A page.\n- [dir](skills/dir/): A folder.\n- [readme](/skills/README.md): Notes.",
    );
    assert_eq!((listing.skills().len(), listing.other_links().len()), (0, 3));
    for entries in [
        "- Rust, Go and SQL\n- Public speaking",
        "- [Rust](https://github.com/rust-lang/rust): Five years.\n- [Thesis](https://github.com/me/work/blob/main/thesis.pdf): 2020.",
        "- `npx skills add shop/orders`",
    ] {
        assert_eq!(paths(section(entries).skills()), [""; 0], "{entries}");
    }
}

#[test]
fn an_unreadable_hash_makes_the_entry_uninstallable() {
    let other = HASH.replace('0', "1");
    for comment in [
        format!("<!-- skill: {{\"sha256\":\"{HASH}\",}} -->"),
        format!("<!-- skill: {{'sha256':'{HASH}'}} -->"),
        format!("<!-- skill: {{\"sha256\":\"{HASH}\"}}"),
        format!("<!-- skill: {{\"sha256\":\"{}\"}} -->", &HASH[1..]),
        format!("<!-- skill: {{\"sha256\":\"{HASH}\",\"sha256\":\"{other}\"}} -->"),
        format!("<!-- skill: [{{\"sha256\":\"{HASH}\"}}] -->"),
        "<!-- skill: {\"sha256\":null} -->".to_owned(),
        format!("<!-- skill: {{\"digest\":\"sha256:{HASH}\"}} -->"),
        format!("<!-- skills: {{\"sha256\":\"{HASH}\"}} -->"),
        format!("<!-- sha256: {HASH} -->"),
        format!("\n  - See [notes](/notes.html) <!-- skill: {{\"sha256\":\"{HASH}\"}} -->"),
        format!("\n  - A note.\n  <!-- skill: {{\"sha256\":\"{HASH}\"}} -->"),
        format!(
            "<!-- skill: {{\"sha256\":\"{HASH}\"}} -->\n- [a](/a/SKILL.md): A. <!-- skill: {{\"sha256\":\"{other}\"}} -->"
        ),
    ] {
        let listing = section(&format!("- [a](/a/SKILL.md): A. {comment}\n- [b](/b/SKILL.md): B."));
        let defects: Vec<_> = listing
            .skills()
            .iter()
            .map(|entry| entry.defect().map(skillfetch_format::Error::kind))
            .collect();
        assert_eq!(defects, [Some(ErrorKind::InvalidDigest), None], "{comment}");
        assert_eq!(codes(listing.diagnostics()), ["invalid-digest"], "{comment}");
    }
}

#[test]
fn other_comments_and_keys_are_no_hash() {
    let listing = section(&format!(
        "- [a](/a/SKILL.md): A. <!-- skill: {{\"tool_sha256\":\"{HASH}\"}} --> <!-- skills-memory: {{\"sha256\":1}} -->\n\
         - [b](/b/SKILL.md): B. <!-- skill: {{\"tool_sha256\": oops}} -->\n\
         - [c](/c/SKILL.md): C. <!-- skill: {{\"note\":\"a --> b\",\"sha256\":\"{HASH}\"}} -->"
    ));
    let read: Vec<_> = listing
        .skills()
        .iter()
        .map(|entry| (entry.description(), entry.sha256().is_some(), entry.defect().is_some()))
        .collect();
    assert_eq!(read, [("A.", false, false), ("B.", false, false), ("C.", true, false)]);
    assert_eq!(codes(listing.diagnostics()), ["invalid-comment"]);
}

#[test]
fn a_url_that_cannot_be_requested_is_skipped_with_its_position() {
    let listing = section(
        "- [é](file:///etc/SKILL.md): A.\n-  [b](https://me:secret@shop.example/SKILL.md): B.",
    );
    assert_eq!(listing.skills(), []);
    let positions: Vec<_> =
        listing.diagnostics().iter().map(|remark| (remark.line(), remark.column())).collect();
    assert_eq!(positions, [(Some(5), Some(3)), (Some(6), Some(4))]);
    assert!(!format!("{listing:?}").contains("secret"));
}

#[test]
fn a_base_url_line_changes_nothing() {
    let listing = llms_txt("Base URL: https://other.example/\n\n## Skills\n- [a](a/SKILL.md): A.");
    assert_eq!(listing.skills()[0].url(), &url("/docs/a/SKILL.md"));
}

#[test]
fn pages_binary_data_and_excess_are_rejected() {
    let two = "## Skills\n- [a](/a.zip): A.\n- [b](/b.zip): B.";
    let read = |bytes: &[u8], limits: Limits| {
        Listing::from_llms_txt(bytes, &url("/"), &limits).map_err(|error| error.kind())
    };
    assert_eq!(read(b"<!doctype html><p>Not found", Limits::default()), Err(ErrorKind::HtmlPage));
    assert_eq!(read(&utf16(two)[2..], Limits::default()), Err(ErrorKind::InvalidContent));
    assert_eq!(
        read(two.as_bytes(), Limits::default().with(Limit::ListedSkills, 1)),
        Err(ErrorKind::Limit)
    );
    assert!(read(two.as_bytes(), Limits::default().with(Limit::ListedSkills, 2)).is_ok());
}

#[test]
fn a_series_of_links_gives_each_skill() {
    let listing =
        section("- [a](/a/SKILL.md), [b](/b/SKILL.md) and [c](/c.zip): Like [z](/z/SKILL.md).");
    assert_eq!(paths(listing.skills()), ["/a/SKILL.md", "/b/SKILL.md", "/c.zip"]);
}

#[test]
fn a_loose_heading_makes_no_skill_of_a_portfolio_or_a_manual() {
    let listing = llms_txt(
        "## Technical Skills\n- [Work](/portfolio.zip)\n- [Rust](/skills/rust.md)\n\
         ## Using skills\n- [How](/docs/skills/creating.md)\n- [What](/what-is-a-skill.md)\n\
         - [All](https://github.com/o/r/tree/main/skills)\n## More\n- [Ours](/skill.md)",
    );
    assert_eq!((paths(listing.skills()), listing.other_links().len()), (vec!["/skill.md"], 5));
}

/// Each skill's path, whether it has a hash, and whether it is refused.
fn proofs(listing: &Listing) -> Vec<(&str, bool, bool)> {
    (listing.skills().iter())
        .map(|entry| (entry.url().path(), entry.sha256().is_some(), entry.defect().is_some()))
        .collect()
}

#[test]
fn a_mistyped_bullet_starts_an_entry_that_keeps_its_own_hash() {
    let comment = format!("<!-- skill: {{\"sha256\":\"{HASH}\"}} -->");
    let bullets = "-\u{a0}|*\u{2003}|+\u{202f}|-\u{3000}|-\u{200b}|\u{a0}- |2.\u{a0}|-|• |•|– |— |\
                   −\t|◦\u{a0}|・|➡\u{fe0f} |";
    for bullet in bullets.split('|') {
        for gap in ["\n", "\n  ", "  \n", "\n\n  ", "\n  <!-- note -->\n  "] {
            for path in ["/b/SKILL.md", "/b.zip"] {
                let text = format!("- [a](/a/SKILL.md): A.{gap}{bullet}[b]({path}): B. {comment}");
                let listing = section(&text);
                let expected = [("/a/SKILL.md", false, false), (path, true, false)];
                assert_eq!(proofs(&listing), expected, "{text:?}");
                assert_eq!(listing.skills()[0].description(), "A.", "{text:?}");
                assert_eq!(codes(listing.diagnostics()), ["entry-syntax"], "{text:?}");
            }
        }
    }
    let bare = "- https://shop.example/a/SKILL.md\n• https://shop.example/b/SKILL.md";
    assert_eq!(
        proofs(&section(&format!("{bare}\n{comment}"))),
        [("/a/SKILL.md", false, false), ("/b/SKILL.md", true, false)]
    );
}

#[test]
fn a_hash_that_may_be_another_links_is_never_taken() {
    let comment = format!("<!-- skill: {{\"sha256\":\"{HASH}\"}} -->");
    for line in [
        "o [b](/b/SKILL.md): B.",
        "Also https://shop.example/b.zip.",
        "  [b](/b/SKILL.md) is like it.",
        "• [b](/b): B.",
    ] {
        let listing = section(&format!("- [a](/a/SKILL.md): A.\n{line} {comment}"));
        assert_eq!(proofs(&listing), [("/a/SKILL.md", false, true)], "{line}");

        let other = comment.replace(HASH, &HASH.replace('0', "1"));
        let listing = section(&format!("- [a](/a/SKILL.md): A. {comment}\n{line} {other}"));
        assert_eq!(proofs(&listing), [("/a/SKILL.md", true, false)], "{line}");
        assert_eq!(listing.skills()[0].sha256().unwrap().to_string(), HASH);
        assert_eq!(codes(listing.diagnostics()), ["invalid-comment"], "{line}");
    }
}

#[test]
fn a_wrapped_entry_keeps_its_hash() {
    for entry in [
        "- [a](/a/SKILL.md): A, see\n  [the guide](/guide.html) first.",
        "- [a](/a/SKILL.md): A\n  – and more.",
        "- [a](/a/SKILL.md): A, with\n  --fast as in [the guide](/guide.html).",
        "- [The\n  helper](https://shop.example/a/SKILL.md): A.",
        "- The helper:\n  [a](/a/SKILL.md): A.",
    ] {
        let listing = section(&format!("{entry} <!-- skill: {{\"sha256\":\"{HASH}\"}} -->"));
        assert_eq!(proofs(&listing), [("/a/SKILL.md", true, false)], "{entry}");
    }
}

#[test]
fn a_skill_md_is_found_wherever_it_is_plainly_given() {
    for text in [
        "```sh\ncurl -s https://shop.example/a/SKILL.md > ~/.claude/skills/a/SKILL.md\n```",
        "Install:\n\n    curl \"https://shop.example/a/SKILL.md\"|less",
        "```\nGET /a/SKILL.md\n```",
        "---\nskill: https://shop.example/a/SKILL.md\n---\n# Shop",
        "> Agents: read https://shop.example/a/SKILL.md!",
        "See [the docs](/docs), then load https://shop.example/a/SKILL.md.",
        "## Skills\n- [Orders](/orders.html): the file is `/a/SKILL.md`",
        "The skill (/a/SKILL.md) explains it.",
        "Skill:`/a/SKILL.md`",
        "Read www.shop.example/a/SKILL.md first.",
        "请阅读https://shop.example/a/SKILL.md并安装",
        "<p><a href=\"/a/SKILL.md\">Our skill</a></p>",
        "[skill]: https://shop.example/a/SKILL.md",
    ] {
        let listing = llms_txt(text);
        assert_eq!(paths(listing.skills()), ["/a/SKILL.md"], "{text}");
        assert!(codes(listing.diagnostics()).contains(&"outside-section"), "{text}");
    }
    let hashed = format!("[Docs](/docs) /a/SKILL.md <!-- skill: {{\"sha256\":\"{HASH}\"}} -->");
    assert_eq!(proofs(&llms_txt(hashed)), [("/a/SKILL.md", false, true)]);
}

#[test]
fn an_example_or_a_page_called_skill_is_not_offered() {
    for text in [
        "Save it as `~/.claude/skills/a/SKILL.md` or ./a/SKILL.md.",
        "```\ncp a.md /home/ann/a/SKILL.md\ncat /path/to/SKILL.md my.project/a/SKILL.md\n```",
        "Yours is at https://example.com/skill.md or https://your-site.dev/skill.md",
        "```\ncurl https://shop.example/skills/$NAME/SKILL.md https://shop.example/<id>/SKILL.md\n```",
        "Each is at /skills/skill-name/SKILL.md, signed in /a/SKILL.md.sig",
        "They match skills/*/SKILL.md.",
        "- [Template](/skills/{name}/SKILL.md)",
        "## Models\n- [Skill](/api-reference/models/skill.md): The object.",
    ] {
        assert_eq!(paths(llms_txt(text).skills()), [""; 0], "{text}");
    }
}

#[test]
fn a_link_that_does_not_say_skill_md_needs_a_second_sign() {
    let tree = |path: &str| format!("https://github.com/o/{path}");
    let pages = "## Docs\n- [A](/a.md)\n- [B](/b.md)\n- [C](/c.md)\n\n## Skills";
    for (heading, title, link, is_skill) in [
        ("## Agents & Skills", "Plugins", tree("r/tree/main/plugins/"), false),
        ("## Agents & Skills", "agents", tree("r/tree/main/agents"), false),
        ("## Agents & Skills", "review", tree("r/tree/main/review"), false),
        ("## Agents & Skills", "Review", tree("r/tree/main/.claude/skills/review"), true),
        ("## Skills", "review", tree("r/tree/main/plugins/review"), false),
        ("## Skills", "Source", tree("r/tree/main"), false),
        ("## Skills", "All of them", tree("r/tree/main/agent-skills"), false),
        ("## Skills", "review", tree("r/tree/main/review"), true),
        ("## Skills", "For documents", tree("r/tree/main/skills/docs"), true),
        ("## Skills", "For reviews", tree("shop-skills/tree/main/review"), true),
        ("## Skills", "Ours", tree("review-skill/tree/main"), true),
        ("## SDKs and skills", "Python", "/sdk.zip".into(), false),
        ("## SDKs and skills", "Orders skill", "/orders.zip".into(), true),
        ("## Skills", "Create a skill", "/api/create-skill.md".into(), false),
        ("## Skills", "Managing skills", "/skills/managing-skills.md".into(), false),
        ("## Skills", "Installation", "/skills/installation.md".into(), false),
        ("## Skills", "Sharing", "/guides/skills/sharing.md".into(), false),
        ("## Skills", "Placing orders", "/skills/orders.md".into(), true),
        (pages, "Permissions", "/skills/permissions.md".into(), false),
        (pages, "orders", "/skills/orders.md".into(), true),
        (pages, "Orders skill", "/skills/orders.md".into(), true),
    ] {
        let listing = llms_txt(format!("{heading}\n- [{title}]({link}): Text."));
        let counts = (listing.skills().len(), listing.other_links().len());
        assert_eq!(counts, if is_skill { (1, 0) } else { (0, 1) }, "{heading} {title} {link}");
    }
}

#[test]
fn lines_that_end_in_cr_alone_keep_each_hash_with_its_link() {
    let comment = format!("<!-- skill: {{\"sha256\":\"{HASH}\"}} -->");
    let listing = llms_txt(format!("## Skills\r- [a](/a.zip): A.\r• [b](/b.zip): B. {comment}\r"));
    assert_eq!(proofs(&listing), [("/a.zip", false, false), ("/b.zip", true, false)]);
}

#[test]
fn an_llms_txt_without_skills_names_the_documentation_that_it_links() {
    for (links, source) in [
        (
            "[Blog](https://blog.example/) [Start](https://docs.shop.example/a/b)",
            Some("https://docs.shop.example/"),
        ),
        ("[Docs](https://manual.example/intro)", Some("https://manual.example/")),
        ("[Start](https://host.example/docs/intro)", Some("https://host.example/docs/")),
        ("[Docs](https://docs.example/) [API](/api/llms.txt)", Some("https://shop.example/api/")),
        ("[Docs](/docs/intro) [Self](llms.txt) [Format](https://llmstxt.org/llms.txt)", None),
        ("[Docs](http://localhost:8080/) [More](https://host.example/$(id)/llms.txt)", None),
    ] {
        assert_eq!(llms_txt(links).onward_source().map(Url::as_str), source, "{links}");
    }
}

#[test]
fn what_is_plainly_something_else_is_offered_only_with_a_hash() {
    let tree = |path: &str| format!("https://github.com/o/skills/tree/main/{path}");
    let cv = "## Work Experience\n## Education\n## Skills";
    for (heading, title, link) in [
        ("## Skills", "Each", "/skills/<id>/SKILL.md".to_owned()),
        ("## Skills", "Each", "/skills/:id/SKILL.md".into()),
        ("## Docs", "Skill", "/docs/assistant/skill.md".into()),
        ("## Reference", "shop skill", "/cli/verbs/skill.md".into()),
        ("## Skills", "Download", "/shop_darwin_arm64.zip".into()),
        ("## Skills", "CLI", "/shop-windows.zip".into()),
        ("## Skills", "To try", "/demo-dataset.zip".into()),
        ("## Skills", "Benchmarks", tree("benchmarks")),
        ("## Skills", "Helpers", tree("skills/_common")),
        (cv, "Rust", "/skills/rust.md".into()),
        ("## Skills for Alexa", "Quiz skill", "/quiz.zip".into()),
    ] {
        let entry = format!("{heading}\n- [{title}]({link}): Text.");
        assert_eq!(paths(llms_txt(&entry).skills()), [""; 0], "{entry}");
        let hashed = llms_txt(format!("{entry} <!-- skill: {{\"sha256\":\"{HASH}\"}} -->"));
        assert_eq!(hashed.skills().len(), 1, "{entry}");
    }
    for entry in [
        "## Docs\n- [Skill](/docs/v2/skill.md): Text.",
        "## Docs\n- [Skill](/docs/billing/skill.md): For your agent.",
        "## Skills\n- [Linux care](/linux-care.zip): Text.",
        "## Skills\n- [Clean data](/clean-data.zip): Text.",
        "## Education\n## Skills\n- [Grading](/grading.zip): Text.",
        "## Experience\n## Education\n## Agent Skills\n- [Grading](/grading.zip): Text.",
    ] {
        assert_eq!(llms_txt(entry).skills().len(), 1, "{entry}");
    }
}

#[test]
fn a_github_folder_that_is_no_skill_is_named_as_it_was_linked() {
    let listing = section("- [Plugins](https://github.com/o/r/tree/main/plugins/): All.");
    assert_eq!(codes(listing.diagnostics()), ["unclear-link"]);
    assert!(listing.diagnostics()[0].message().contains("/tree/main/plugins/ does not"));
}

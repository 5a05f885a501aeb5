use serde_json::json;
use skillfetch_catalog::{ErrorKind, Usage};

use crate::Disk;

#[test]
fn with_no_skills_there_is_no_text_and_no_tool() {
    let catalog = Disk::new().builder().build();
    assert_eq!((catalog.to_xml(), catalog.tools()), (String::new(), vec![]));
}

#[test]
fn the_xml_is_escaped_and_the_tools_name_exactly_the_shown_skills() {
    let disk = Disk::new();
    disk.skill("a", "name: a&b\ndescription: \"</description>\\n<skill>\\e\"")
        .skill("manual", "description: D.\ndisable-model-invocation: true");
    let catalog = disk.builder().build();
    let expected = format!(
        "<available_skills>\n  <skill>\n    <name>a&amp;b</name>\n    <description>&lt;/description&gt; &lt;skill&gt;\\u{{1b}}</description>\n    \
         <location>{}</location>\n  </skill>\n</available_skills>\n",
        disk.path("skills").join("a").join("SKILL.md").display()
    );
    assert_eq!(catalog.to_xml(), expected);
    let definitions = catalog.tools();
    let tools: Vec<_> = definitions
        .iter()
        .map(|tool| (tool.name.as_str(), tool.input_schema["properties"]["name"]["enum"].clone()))
        .collect();
    assert_eq!(tools, [("load_skill", json!(["a&b"])), ("read_skill_resource", json!(["a&b"]))]);
}

#[test]
fn loading_gives_the_snapshots_instructions_with_arguments_and_files_and_is_counted() {
    let disk = Disk::new();
    disk.skill("a", "description: D.")
        .write("skills/a/refs/b.md", "B.")
        .write("skills/a/.env", "KEY=1");
    disk.write("skills/flat.md", "---\ndescription: D.\n---\nFix $ARGUMENTS now.");
    let usage = Usage::below(disk.path("data"));
    let catalog = disk.builder().usage(usage.clone()).build();
    disk.write("skills/a/SKILL.md", "Changed after the scan.");

    let loaded = catalog.load("a", Some("x y")).unwrap();
    assert_eq!(
        (loaded.instructions(), loaded.files()),
        ("Do a.\n\nArguments: x y", &["refs/b.md".to_owned()][..])
    );
    assert!(loaded.to_string().ends_with(":\n- refs/b.md\n"));
    assert_eq!(catalog.load("flat", Some("#7")).unwrap().to_string(), "Fix #7 now.\n");
    catalog.load("a", None).unwrap();
    assert_eq!(
        [usage.loads(&disk.path("skills/a")), usage.loads(&disk.path("skills/never"))],
        [2, 0]
    );
}

#[test]
fn a_resource_is_confined_capped_and_binary_safe() {
    let disk = Disk::new();
    disk.skill("a", "description: D.")
        .skill("b", "description: D.")
        .write("secret", "S")
        .write("skills/flat.md", "---\ndescription: D.\n---\nF.");
    disk.write("skills/a/logo.png", [137, 0, 255, 1])
        .write("skills/a/big", "12345")
        .write("skills/a/.env", "K=1")
        .write("skills/a/ok.md", "Fine");
    #[cfg(unix)]
    for (link, target) in
        [("out", "../../secret"), ("up", ".."), ("key", ".env"), ("inner.md", "ok.md")]
    {
        std::os::unix::fs::symlink(target, disk.path(&format!("skills/a/{link}"))).unwrap();
    }
    let catalog = disk.builder().resource_bytes(4).build();

    let logo = catalog.read_resource("a", "./logo.png").unwrap();
    assert_eq!((logo.bytes(), logo.text()), (&[137, 0, 255, 1][..], None));
    assert_eq!(catalog.read_resource("a", "big").unwrap_err().kind(), ErrorKind::Limit);
    for path in [
        "../b/SKILL.md",
        disk.path("secret").to_str().unwrap(),
        "out",
        "up/b/SKILL.md",
        ".env",
        "key",
        "",
        ".",
        "a\0b",
    ] {
        assert_eq!(
            catalog.read_resource("a", path).unwrap_err().kind(),
            ErrorKind::NotFound,
            "{path}"
        );
    }
    assert_eq!(catalog.read_resource("flat", "a/ok.md").unwrap_err().kind(), ErrorKind::NotFound);
    if cfg!(unix) {
        assert_eq!(catalog.read_resource("a", "inner.md").unwrap().text(), Some("Fine"));
        assert_eq!(catalog.get("a").unwrap().files(), ["big", "inner.md", "logo.png", "ok.md"]);
    }
}

#[test]
fn neither_a_description_nor_arguments_can_grow_without_bound() {
    let disk = Disk::new();
    disk.write(
        "skills/a.md",
        format!("---\ndescription: {}\n---\n{}", "é".repeat(5000), "$ARGUMENTS".repeat(1000)),
    );
    let catalog = disk.builder().build();
    assert!(catalog.to_xml().contains(&format!(">{}…<", "é".repeat(1024))));
    assert_eq!(catalog.load("a", Some(&"x".repeat(5000))).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_instructions_of_a_large_skill_are_read_when_it_is_loaded() {
    let disk = Disk::new();
    let write = |name: &str, fields: &str, line: &str| {
        let text = format!("---\ndescription: D.\n{fields}\n---\n{}End.", line.repeat(20_000));
        disk.write(&format!("skills/{name}/SKILL.md"), text);
    };
    write("changed", "", "Früher.\n");
    write("edited", "", "Früher.\n");
    write("late-body", "", "    \n");
    write("long-head", &format!("notes: {}", "x".repeat(20_000)), "Früher.\n");
    let catalog = disk.builder().build();
    write("changed", "disable-model-invocation: true", "Früher.\n");
    write("edited", "", "Später.\n");

    let body = |line: &str| format!("{}End.", line.repeat(20_000));
    for (name, expected) in
        [("edited", body("Später.\n")), ("late-body", body("")), ("long-head", body("Früher.\n"))]
    {
        assert!(catalog.load(name, None).unwrap().instructions() == expected, "{name}");
        assert!(catalog.get(name).unwrap().skill_md().body().trim() == expected, "{name}");
    }
    assert_eq!(catalog.load("changed", None).unwrap_err().kind(), ErrorKind::Conflict);
}

#[test]
fn within_a_budget_the_tools_give_the_fullest_list_that_fits() {
    let disk = Disk::new();
    let description = "Plots 📈 sales. ".repeat(12) + "End.";
    for number in 0..20 {
        disk.skill(&format!("chart-number-{number:02}"), &format!("description: {description}"));
    }
    let catalog = disk.builder().build();
    let listing = |budget| catalog.with_tool_budget(budget).tools().swap_remove(0).description;
    for budget in (300..9000).step_by(7) {
        assert!(listing(budget).encode_utf16().count() <= budget, "{budget}");
    }
    assert!(listing(20_000).ends_with(&catalog.to_xml()));
    assert!(listing(5000).ends_with(&format!("- chart-number-19: {description}\n")));
    assert!(listing(2048).contains("- chart-number-19: Plots") && listing(2048).ends_with("…\n"));
    assert!(listing(700).ends_with("chart-number-18, chart-number-19"));
    assert!(listing(300).ends_with(" chart-number-01, and 18 more"));
    assert_eq!(listing(0), listing(300));
    assert_eq!(Disk::new().builder().build().with_tool_budget(2048).tools(), []);
}

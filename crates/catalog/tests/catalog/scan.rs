use skillfetch_catalog::Catalog;

use crate::{Disk, names};

fn reasons(catalog: &Catalog) -> Vec<String> {
    let mut reasons: Vec<_> = catalog
        .hidden()
        .iter()
        .map(|hidden| format!("{} {}", hidden.name, hidden.reason.code()))
        .collect();
    reasons.sort();
    reasons
}

#[test]
fn both_layouts_are_read_and_a_bad_file_spoils_nothing() {
    let disk = Disk::new();
    disk.skill("folder", "name: own-name\ndescription: D.")
        .skill("unnamed", "description: Use when: untidy")
        .skill("vendor/grouped", "description: D.")
        .skill("twin-1", "name: twin\ndescription: D.")
        .skill("twin-2", "name: twin\ndescription: D.")
        .skill("undescribed", "name: x")
        .write("skills/flat.md", "\u{feff}---\r\ndescription: D.\r\n---\r\nBody.")
        .write("skills/empty.md", "---\ndescription: D.\n---\n")
        .write("skills/binary/SKILL.md", [0, 0, 255])
        .write("skills/odd/SKILL.md/file", "")
        .write("skills/README.md", "No skill.");
    let catalog = disk.builder().folder(disk.path("absent")).build();
    assert_eq!(names(&catalog), ["flat", "grouped", "own-name", "twin-1", "twin-2", "unnamed"]);
    assert_eq!(
        reasons(&catalog),
        ["binary invalid", "empty invalid", "odd invalid", "undescribed invalid"]
    );
}

#[test]
fn the_project_beats_the_user_and_the_shadowing_is_reported() {
    let disk = Disk::new();
    for (place, text) in [("home", "The user's."), ("project", "The project's.")] {
        disk.write(
            &format!("{place}/.agents/skills/a/SKILL.md"),
            format!("---\ndescription: {text}\n---\nBody."),
        );
    }
    let catalog = Catalog::builder().user(disk.path("home")).project(disk.path("project")).build();
    assert_eq!(
        (catalog.get("a").unwrap().description(), reasons(&catalog)),
        ("The project's.", vec!["a shadowed".to_owned()])
    );
    assert_eq!(catalog.hidden()[0].location, disk.path("home/.agents/skills/a/SKILL.md"));
    assert!(
        Catalog::builder()
            .user(disk.path("home"))
            .project(disk.path("home"))
            .build()
            .hidden()
            .is_empty()
    );
}

#[test]
fn each_hidden_skill_has_its_reason() {
    let disk = Disk::new();
    let program = std::env::current_exe().unwrap();
    disk.skill("off", "description: D.")
        .skill("manual", "description: D.\ndisable-model-invocation: true")
        .skill(
            "lacking",
            "description: D.\nrequires: {programs: [absent-tool], environment: [KEY, EMPTY]}",
        )
        .skill(
            "served",
            &format!(
                "description: D.\nprerequisites: {{commands: [{}], env_vars: [KEY]}}",
                program.file_stem().unwrap().display()
            ),
        );
    let variables =
        [("PATH", program.parent().unwrap().to_str().unwrap()), ("KEY", "1"), ("EMPTY", "")];
    let catalog =
        disk.builder().variables(variables).locked(disk.path("skills/off"), false).build();
    assert_eq!(names(&catalog), ["served"]);
    assert_eq!(
        reasons(&catalog),
        ["lacking missing-requirements", "manual disable-model-invocation", "off disabled"]
    );
    let error = catalog.load("lacking", None).unwrap_err().to_string();
    assert_eq!(
        error,
        "the skill `lacking` is not available: it needs the program absent-tool, the variable EMPTY"
    );
}

#[test]
fn a_prompt_ranks_skills_within_a_budget() {
    let disk = Disk::new();
    disk.skill("invoices", "description: Use when billing.")
        .skill("ledger", "description: Use when booking.\ntags: [invoicing]")
        .skill("mail", "description: Use when sending an invoice.")
        .skill(
            "lint",
            "description: Use when tidying.\ntriggers: ['file-type:*.py', user-asks-about-style]",
        )
        .skill("maps", "description: 查询天气预报\ndomains: [travel]");
    let catalog = disk.builder().build();
    for (prompt, expected) in [
        ("Please help me with the invoice", &["invoices", "ledger", "mail"][..]),
        ("look at src/app.py, then travel", &["lint", "maps"]),
        ("明天的天气", &["maps"]),
        ("what does the user want when they use this", &[]),
    ] {
        assert_eq!(names(&catalog.select(prompt, 10_000)), expected, "{prompt}");
    }
    let all = catalog.select("invoice", 10_000).to_xml().len() / 4;
    let fewer = catalog.select("invoice", all - 5);
    assert_eq!(names(&fewer), ["invoices", "ledger"]);
    assert_eq!(
        fewer.tools()[0].input_schema["properties"]["name"]["enum"],
        serde_json::json!(["invoices", "ledger"])
    );
}

#[cfg(unix)]
#[test]
fn links_neither_double_a_skill_nor_show_the_model_other_files() {
    let disk = Disk::new();
    disk.skill("a", "name: real\ndescription: D.")
        .write("token", "KEY=hunter2")
        .write("skills/b/x", "")
        .write("skills/c/x", "");
    for path in ["notes/diary.md", "dotfiles/c/SKILL.md"] {
        disk.write(path, "---\ndescription: D.\n---\nBody.");
    }
    let links = [
        ("self", "."),
        ("again", "a"),
        ("q.md", "../token"),
        ("b/SKILL.md", "../../notes/diary.md"),
        ("c/SKILL.md", "../../dotfiles/c/SKILL.md"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, disk.path(&format!("skills/{link}"))).unwrap();
    }
    let catalog = disk.write("skills/plain.md", "KEY=hunter2").builder().build();
    assert_eq!(names(&catalog), ["c", "real"]);
    assert_eq!(reasons(&catalog), ["b invalid", "plain invalid", "q invalid"]);
    assert!(!catalog.load("plain", None).unwrap_err().to_string().contains("hunter2"));
}

#[test]
fn a_hidden_name_never_loads_another_skill() {
    let disk = Disk::new();
    disk.skill("x", "name: deploy\ndescription: D.\ndisable-model-invocation: true")
        .skill("deploy", "name: other\ndescription: D.");
    assert!(
        disk.builder()
            .build()
            .load("deploy", None)
            .unwrap_err()
            .to_string()
            .contains("disable-model-invocation")
    );
}

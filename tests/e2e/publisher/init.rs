//! `init`.

use serde_json::json;

use crate::home;

#[test]
fn a_new_skill_is_valid_whatever_its_texts() {
    let home = home();
    for (name, description) in [
        ("plain", "Order things."),
        ("2048", "Use when: #1 \"a\" \\ [b]"),
        ("no", "yes"),
        ("b", "- ünï 語"),
    ] {
        let quoted = shlex::try_quote(description).unwrap();
        home.run(&format!("init {name} --description={quoted} --license MIT"))
            .exits(0)
            .says(&format!("Created {name}/SKILL.md"));
        home.run(&format!("check {name} --deny warnings")).exits(0);
        let parsed = home.run(&format!("parse skill-md {name}/SKILL.md --strict")).exits(0).json();
        assert_eq!(
            parsed["frontmatter"],
            json!({"name": name, "description": description, "license": "MIT"})
        );
    }
}

#[test]
fn it_goes_into_a_skills_folder_where_there_is_one() {
    let home = home();
    assert_eq!(home.run("init a --dir skills --json").exits(0).json()["path"], "skills/a/SKILL.md");
    home.run("init b").exits(0);
    assert_eq!(home.files(""), ["skills/a/SKILL.md", "skills/b/SKILL.md"]);
}

#[test]
fn requirements_are_valid_and_take_effect() {
    let mut home = home();
    home.run("init a -d A. --dir skills --requires-env SHOP_TOKEN").exits(0);
    home.run("init b -d B. --requires-program no-such-program,jq").exits(0);
    home.run("check skills --deny warnings").exits(0);
    let parsed = home.run("parse skill-md skills/b/SKILL.md --strict").exits(0).json();
    assert_eq!(
        parsed["frontmatter"]["metadata"],
        json!({"requires-programs": "no-such-program, jq"})
    );
    let nested = "metadata:\n  requires:\n    environment:\n      - OTHER_TOKEN";
    home.write(
        "skills/c/SKILL.md",
        format!("---\nname: c\ndescription: C.\n{nested}\n---\nBody.\n"),
    );
    let hidden =
        home.run("catalog --dir skills --json").exits(0).says("SHOP_TOKEN").says("no-such-program");
    assert_eq!(hidden.column("hidden", "name"), ["a", "b", "c"]);
    home.set("SHOP_TOKEN", "1");
    assert_eq!(home.run("catalog --dir skills --json").column("skills", "name"), ["a"]);
}

#[test]
fn bad_input_writes_nothing_and_replaces_nothing() {
    let home = home();
    let too_long = format!("a -d {}", "x".repeat(1025));
    for arguments in [
        "Orders",
        "../a",
        "a_b",
        "a--b",
        "a-",
        "con",
        "a -d ' '",
        &too_long,
        "a --requires-env KEY=hunter2",
    ] {
        home.run(&format!("init {arguments}")).exits(2).never_says("hunter2");
    }
    assert_eq!(home.files(""), [""; 0]);
    home.write("a/skill.md", "Mine.");
    assert_eq!(home.run("init a --json").exits(1).json()["error"]["code"], "conflict");
    assert_eq!(home.tree(""), [("a/skill.md".to_owned(), b"Mine.".to_vec())].into());
}

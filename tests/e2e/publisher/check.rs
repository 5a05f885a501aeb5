//! `check` on files and folders, and how it reports.

use serde_json::json;
use skillfetch_testkit::{Site, corpus, skill_md};

use super::{INDEX, LLMS_TXT, ORDERS, edit, one_skill, problems, two_skills};
use crate::home;

#[test]
fn a_problem_is_shown_with_its_source_its_code_and_its_fix() {
    let home = home();
    home.write("orders/SKILL.md", "---\nname: Orders\n---\nBody.\n");
    let output = home.run("check orders").exits(1);
    let expected = "\
error[missing-description]: the frontmatter has no description, so no agent could choose the skill
 --> orders/SKILL.md:1:1
  |
1 | ---
  | ^^^
  |
  = help: add a description of what the skill does and when to use it

error[invalid-name]: the name `Orders` should be in lower case
 --> orders/SKILL.md:2:1
  |
2 | name: Orders
  | ^^^^^^^^^^^^
  |
  = help: use 1 to 64 lower-case letters, digits and single inner hyphens

error[name-mismatch]: the name `Orders` differs from its folder, `orders`
 --> orders/SKILL.md:2:1
  |
2 | name: Orders
  | ^^^^^^^^^^^^
  |
  = help: use one name in the frontmatter, for the folder and in the listings

";
    assert_eq!(output.stdout, expected);
    assert_eq!(output.stderr, "error: checked 1 skill: 3 errors\n");
}

#[test]
fn one_run_finds_the_problems_of_every_file() {
    let home = two_skills();
    home.run("publish site").exits(0);
    edit(&home, ORDERS, "name: orders", "name: orders\nauthor: me");
    home.delete(super::ARCHIVE);
    let output = home.run("check site --json").exits(1);
    let places = output.json()["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| {
            format!(
                "{} {}:{}",
                found["code"].as_str().unwrap(),
                found["file"].as_str().unwrap(),
                found["line"]
            )
        })
        .collect::<Vec<_>>();
    assert_eq!(
        places,
        [
            format!("digest-mismatch {INDEX}:9"),
            format!("dead-link {INDEX}:15"),
            format!("digest-mismatch {LLMS_TXT}:5"),
            format!("dead-link {LLMS_TXT}:6"),
            format!("unknown-key {ORDERS}:3"),
        ]
    );
}

#[test]
fn warnings_fail_only_when_denied_and_codes_can_be_allowed() {
    let home = home();
    home.write("a/SKILL.md", skill_md("a", ""));
    home.run("check a").exits(0).says("Checked 1 skill: 1 warning");
    home.run("check a --deny warnings").exits(1).says("warnings are denied");
    home.run("check a --deny warnings --allow empty-body").exits(0).says("no problems");
}

#[test]
fn a_skill_is_checked_from_inside_and_a_collection_from_above() {
    let mut home = two_skills();
    assert_eq!(home.run("check site/skills --json").exits(0).json()["checked"], 2);
    home.enter("site/skills/orders");
    for target in [".", "SKILL.md", "../orders/"] {
        home.run(&format!("check {target}")).exits(0).says("no problems");
    }
    edit(&home, ORDERS, "name: orders", "name: other");
    for target in [".", "SKILL.md", "../orders/"] {
        home.run(&format!("check {target}")).exits(1).says("differs from its folder, `orders`");
    }
}

#[test]
fn a_skill_that_holds_an_llms_txt_is_still_a_skill() {
    let home = one_skill();
    home.write("site/skills/orders/llms.txt", "# The shop's API\n");
    home.run("check site/skills/orders").exits(0).says("Checked 1 skill: no problems");
}

#[test]
fn slips_of_typing_are_named() {
    let home = one_skill();
    for start in ["-\u{a0}", "-", "– "] {
        let second = format!("{start}[orders](skills/orders/SKILL.md): B.");
        home.write(LLMS_TXT, format!("## Skills\n- [a](/a.zip): A.\n{second}\n"));
        home.run("check site/llms.txt").exits(1).says("`orders` is not a list item");
    }
    super::refused(&home, "", 1, "in a form that cannot be updated");
    home.write(LLMS_TXT, "# Shop\r\r## Skills\r");
    super::refused(&home, "", 1, "lines end in CR alone");
    edit(&home, ORDERS, "\n", "\r");
    home.run("check site/skills/orders").exits(1).says("lines end in CR alone");
}

#[test]
fn a_mistyped_path_is_never_taken_for_a_host() {
    let (mut home, proxy) = (one_skill(), Site::start_proxy(&["unused.example"]));
    home.set("HTTPS_PROXY", proxy.origin());
    for target in ["SKILL.md", "reports.zip", "llms.txt", "./gone", "dist", "site/gone.md"] {
        let output =
            home.run(&format!("check {target} --json")).exits(1).says("there is no file or folder");
        assert_eq!(output.json()["diagnostics"], json!([]));
    }
    assert!(proxy.take_requests().is_empty());
}

#[test]
fn a_folder_is_checked_where_it_will_be_served() {
    let home = one_skill();
    home.write(LLMS_TXT, "## Skills\n\n- [orders](https://shop.invalid/docs/skills/orders/SKILL.md): Use for orders.\n");
    let check = |flags: &str| {
        home.run(&format!("check site --json --allow missing-digest,no-index {flags}"))
    };
    assert_eq!(
        problems(&check("").exits(0).says("--base https://shop.invalid/")),
        ["note other-origin"]
    );
    assert_eq!(problems(&check("--base https://shop.invalid/docs").exits(0)), [""; 0]);
    edit(&home, LLMS_TXT, "https://shop.invalid/docs", "");
    check("--base /docs/").exits(1).says("write /docs/skills/orders/SKILL.md");
    home.write("site/.well-known/llms.txt", home.read(LLMS_TXT));
    home.delete(LLMS_TXT);
    check("--base /docs/").exits(1).says("write /docs/skills/orders/SKILL.md");
}

#[test]
fn a_link_reads_nothing_outside_the_folder() {
    let home = one_skill();
    home.write("outside/SKILL.md", "Not for the report.");
    home.write(
        LLMS_TXT,
        "## Skills\n\n- [a](../outside/SKILL.md): A.\n- [b](..%2Foutside/SKILL.md): B.\n",
    );
    let output = home.run("check site --json").exits(1).never_says("Not for the report");
    assert_eq!(problems(&output).iter().filter(|problem| *problem == "error dead-link").count(), 2);
}

#[test]
fn files_that_will_not_arrive_are_named() {
    let home = one_skill();
    edit(&home, ORDERS, "Secret of orders.", "Run scripts/order.sh, and see [terms](../terms.md).");
    home.run("publish site")
        .exits(0)
        .says("`scripts/order.sh` is referred to")
        .says("`terms.md` leaves the skill's folder");
    home.run("check site")
        .exits(0)
        .says("the site does not have it")
        .says("there is no file site/skills/orders/scripts/order.sh");
    home.write("site/skills/orders/scripts/order.sh", "true\n");
    home.run("check site").exits(0).says("`scripts/order.sh` will not arrive with the skill");
}

#[test]
fn annotations_cannot_be_broken_out_of() {
    let home = home();
    home.write("a,b/SKILL.md", "---\nname: \"50%\\n::error::x\"\ndescription: A.\n---\nBody.\n");
    let output = home.run("check a,b --format github --allow name-mismatch").exits(1);
    let expected = "::error file=a%2Cb/SKILL.md,line=2,col=1,title=invalid-name::a,b/SKILL.md:2: \
        the name `50%25\\n::error::x` should have only letters, digits and hyphens%0A\
        help: use 1 to 64 lower-case letters, digits and single inner hyphens\n";
    assert_eq!(output.stdout, expected);
}

#[test]
fn long_lines_and_wide_characters_are_cut_without_a_panic() {
    let home = home();
    let padding = "語\t😀é\u{301}".repeat(300);
    for indent in ["", " ", "   "] {
        home.write(
            "llms.txt",
            format!("## Skills\r\n{indent}- {padding} [a](/a/SKILL.md) {padding}\r\n-\r\n"),
        );
        let output = home.run("check llms.txt").exits(1).says("entry-syntax");
        assert!(output.stdout.lines().all(|line| line.chars().count() < 200), "{output}");
    }
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn corpus_sites_have_their_hashes_and_their_signature_confirmed() {
    let check = |site: &str| {
        let output = home().run(&format!(
            "check {} --json --profile lenient",
            corpus().join("sites").join(site).display()
        ));
        problems(&output)
            .into_iter()
            .filter(|problem| problem.starts_with("error"))
            .collect::<Vec<_>>()
    };
    assert_eq!(check("registry"), [""; 0]);
    // Only one of this index's skills is in the corpus.
    let errors = check("signed");
    assert!(
        !errors.is_empty() && errors.iter().all(|error| error == "error dead-link"),
        "{errors:?}"
    );
}

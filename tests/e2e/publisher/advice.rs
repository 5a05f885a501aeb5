//! Sites as people really have them, and whether `check` says what would help.

use serde_json::json;
use skillfetch_testkit::{Home, Site, sha256, skill_md};

use super::{INDEX, LLMS_TXT, ORDERS, deploy, edit, one_skill, problems, refused, two_skills};
use crate::home;

/// `orders`, in an index that another program wrote.
fn indexed(url: &str, digest: &str) -> Home {
    let home = one_skill();
    let entry = json!({"name": "orders", "type": "skill-md", "description": "Use for orders.", "url": url, "digest": format!("sha256:{digest}")});
    home.write(INDEX, json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string());
    home
}

fn hash() -> String {
    sha256(one_skill().read(ORDERS))
}

#[test]
fn a_folder_with_one_unlisted_skill_is_judged_as_its_live_site_is() {
    let sound = skill_md("shop", "Body.");
    let faulty = sound.replace("\n---", "\nauthor: me\n---");
    for path in ["skill.md", ".well-known/skills/default/skill.md"] {
        for (text, expected) in [(&sound, &[][..]), (&faulty, &["error unknown-key"])] {
            for has_llms_txt in [false, true] {
                let (home, site) = (home(), Site::start());
                home.write(&format!("site/{path}"), text);
                if has_llms_txt {
                    home.write(LLMS_TXT, "# Shop\n");
                }
                deploy(&home, &site, "/");
                for target in ["site", &site.origin()] {
                    let output =
                        home.run(&format!("check {target} --json --allow no-skills-section"));
                    assert_eq!(problems(&output), expected, "{output}");
                    assert_eq!(output.json()["checked"], 1);
                }
            }
        }
    }
}

#[test]
fn a_link_that_the_index_hashes_needs_no_hash_of_its_own() {
    let (home, site) = (indexed("/skills/orders/SKILL.md", &hash()), Site::start());
    home.write(
        LLMS_TXT,
        "# Shop\n\n## Skills\n\n- [orders](skills/orders/SKILL.md): Use for orders.\n",
    );
    deploy(&home, &site, "/");
    for target in ["site", &site.origin(), &site.url("/llms.txt")] {
        home.run(&format!("check {target} --deny warnings")).exits(0);
    }
    home.run("check site/llms.txt").exits(0).says("missing-digest").never_says("cannot verify");
    home.delete(INDEX);
    home.run("check site").exits(0).says("clients cannot verify it");
}

#[test]
fn full_links_to_the_folders_own_files_are_checked_without_a_base() {
    for base in ["https://shop.invalid/", "https://shop.invalid/docs/v2/"] {
        let url = format!("{base}skills/orders/SKILL.md");
        indexed(&url, &hash()).run("check site --deny warnings").exits(0).says(base);
        let output = indexed(&url, &sha256("stale")).run("check site --json").exits(1);
        assert_eq!(problems(&output), ["note other-origin", "error digest-mismatch"]);
    }
}

#[test]
fn links_that_went_unchecked_are_in_the_summary() {
    let home = indexed("https://shop.invalid/built/later.md", &hash());
    for flags in ["", "--allow other-origin"] {
        let output = home.run(&format!("check site {flags}")).exits(0);
        assert!(output.stderr.contains("1 link to another origin went unchecked"), "{output}");
    }
    home.run("check site").says("pass --base https://shop.invalid/");
    assert_eq!(home.run("check site --json").json()["unchecked_links"], 1);
}

#[test]
fn an_index_that_only_lacks_its_schema_is_told_so() {
    let home = indexed("/skills/orders/SKILL.md", &hash());
    edit(&home, INDEX, &format!(r#""$schema":"{}","#, Site::SCHEMA), "");
    let advice = format!(r#""$schema": "{}""#, Site::SCHEMA);
    for target in ["site", INDEX] {
        let fixes =
            home.run(&format!("check {target} --json")).exits(1).column("diagnostics", "fix");
        assert!(fixes.iter().all(|fix| fix.as_str().unwrap().contains(&advice)), "{fixes:?}");
    }
    refused(&home, "", 1, &advice);
}

#[test]
fn the_untouched_output_of_init_is_refused() {
    let home = home();
    home.run("init orders --dir site/skills").exits(0);
    for target in [ORDERS, "site/skills", "site/skills --profile lenient"] {
        home.run(&format!("check {target}")).exits(1).says("placeholder").never_says("would pass");
    }
    refused(&home, "", 1, "placeholder");
    edit(&home, ORDERS, "Say what orders does and when an agent should use it.", "Place orders.");
    home.run("publish site").exits(0);
}

#[test]
fn among_many_warnings_the_errors_come_last_and_repeats_are_folded() {
    let home = home();
    for number in 0..241 {
        let name = format!("s{number}");
        let own_name = if number < 4 { "other" } else { &name };
        let text = skill_md(own_name, "See [a](references/a.md) and [b](references/b.md).");
        home.write(&format!("site/skills/{name}/SKILL.md"), text);
    }
    for command in ["check site/skills", "check site/skills -q", "publish site", "publish site -q"]
    {
        let output = home.run(command).exits(1);
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(text.lines().count() < 70, "{output}");
        assert_eq!(text.matches("error[name-mismatch]").count(), 4);
        assert!(text.rfind("warning[") < text.find("error["), "{output}");
        let end: Vec<&str> = text.lines().rev().take(2).collect();
        assert!(end[1].ends_with("4 errors and 482 warnings"), "{output}");
        assert!(end[0].contains("--profile lenient"), "{output}");
    }
    home.run("check site/skills").says("479 more problems of this kind, in 240 files");
    assert_eq!(home.run("check site/skills -v").stdout.matches("warning[").count(), 482);
    assert_eq!(problems(&home.run("check site/skills --json")).len(), 486);
    home.run("check site/skills --profile lenient").exits(0);
    home.run("check site/skills --deny warnings").exits(1).never_says("--profile lenient");
    home.write("site/skills/s0/SKILL.md", "No frontmatter.");
    home.run("check site/skills").exits(1).never_says("--profile lenient");
    home.run("publish site").exits(1).never_says("--profile lenient");
}

#[test]
fn a_deployment_that_lost_its_hidden_folder_is_named_as_the_cause() {
    for flags in ["", "--keep-versions"] {
        let (home, site) = (two_skills(), Site::start());
        home.run(&format!("publish site {flags}")).exits(0);
        home.delete("site/.well-known");
        deploy(&home, &site, "/docs/");
        let output = home.run(&format!("check {} --json", site.url("/docs/"))).exits(0);
        assert_eq!(problems(&output), ["warning no-index"]);
        output.says("hidden .well-known").says("include-hidden-files: true");
    }
}

#[test]
fn a_listing_that_takes_too_much_memory_names_the_limit() {
    let home = home();
    home.configure("[limits]\nlisting-memory-bytes = 1000000");
    let entries: Vec<_> =
        (0..5000).map(|n| format!("- [s{n}](/skills/s{n}/SKILL.md): Use it.\n")).collect();
    home.write("llms.txt", format!("# Site\n\n## Skills\n\n{}", entries.concat()));
    home.run("check llms.txt").exits(1).says("listing-memory-bytes");
}

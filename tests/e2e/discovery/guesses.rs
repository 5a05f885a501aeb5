//! What llms.txt only mentions, or only seems to offer, never ends the search.

use serde_json::json;
use skillfetch_testkit::{Reply, Site, skill_md};

use super::PAGE;
use crate::home;

#[test]
fn a_guess_is_held_to_the_hash_in_a_later_place() {
    let guesses = [
        "Read /a/SKILL.md first.",
        "```sh\ncurl -O ORIGIN/a/SKILL.md\n```",
        "## Tools\n- [Ours](/a/SKILL.md): A.",
    ];
    let places = [
        ("", "\n## Skills\n- [All](/agent-skills/index.json): All.", "/agent-skills/index.json"),
        ("", "", "/named-by-header.json"),
        ("/docs", "", Site::INDEX),
    ];
    for (guess, (folder, link, index)) in
        guesses.iter().flat_map(|guess| places.map(|place| (guess, place)))
    {
        let (home, site) = (home(), Site::start());
        let entry = site.index_entry("a", "/a/SKILL.md", skill_md("a", "Real."));
        let text = format!("# Shop\n\n{guess}\n{link}").replace("ORIGIN", &site.url(""));
        site.file(&format!("{folder}/llms.txt"), text)
            .file(index, json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string())
            .reply(
                "/",
                Reply::ok(PAGE).header("link", "</named-by-header.json>; rel=agent-skills"),
            );
        let add = format!("{} --yes --json --refresh", site.url(folder));
        assert_eq!(
            home.run(&add).exits(0).column("skills", "proof"),
            ["digest"],
            "{guess} {index}"
        );
        home.run("outdated").exits(0);
        site.file("/a/SKILL.md", skill_md("a", "Forged."));
        home.run(&format!("{add} -g")).exits(5);
    }
}

#[test]
fn a_guess_hides_no_real_skill() {
    for (text, offered) in [
        ("Each has a folder, as in /skills/pdf/SKILL.md.", &["real"][..]),
        ("Each has a folder, as in /skills/real/SKILL.md.", &["real"]),
        ("Read /skill.md first.", &["real"]),
        ("## Skills\n- [Sharing](/skills/sharing.md): How to.", &["Sharing", "real"]),
    ] {
        let (home, site) = (home(), Site::start());
        site.file("/llms.txt", format!("# Shop\n\n{text}"))
            .file("/skill.md", skill_md("real", "R."));
        let list = home.run(&format!("{} --list --json", site.origin())).exits(0);
        assert_eq!(list.column("skills", "name"), offered, "{text}");
        home.run(&format!("{} -s real --yes", site.origin())).exits(0);
    }
}

#[test]
fn a_mention_is_still_offered_when_nothing_else_is() {
    for path in ["/a/SKILL.md", "/SKILL.md"] {
        let (home, site) = (home(), Site::start());
        site.file("/llms.txt", format!("# Shop\n\nRead {path}.")).file(path, skill_md("a", "A."));
        home.run(&format!("{} --yes", site.origin())).exits(0);
        home.run("outdated").exits(0);
    }
}

//! The user's configuration, and a project's, which can only tighten it.

use skillfetch_testkit::{Site, skill_md, utf16};

use crate::{add_all, home, site_with};

#[test]
fn a_file_saved_another_way_means_the_same() {
    let site = site_with(&["a"]);
    let plain = "version = 1\nagents = [\"claude-code\"]\nrequire = \"digest\"\n";
    for bytes in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        utf16(plain),
        plain
            .replace(" = ", "\t=   ")
            .replace("claude-code", "Claude-Code")
            .replace("digest", "DIGEST")
            .into_bytes(),
    ] {
        let home = home();
        home.write("~/.config/skillfetch/config.toml", bytes);
        add_all(&home, &site);
        assert_eq!(home.files(""), [".claude/skills/a/SKILL.md", "skillfetch.lock"]);
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_nothing_is_requested() {
    let (home, site) = (home(), site_with(&["a"]));
    for (text, message) in [
        ("\ndeny-origin = []", "config.toml:2: unknown field `deny-origin`"),
        ("Require = 'digest'", "unknown field `Require`"),
        ("require = 'hash'", "`hash` is not one of: digest, signature"),
        ("deny-origins = ['*.example']", "is a pattern"),
        ("[limits]\nfiles = -1", "config.toml:2"),
        ("token-env = 'tok-pasted'", "not a table"),
        ("version = 2\nnew = 1", "upgrade skillfetch"),
        ("[token-env]\n'shop.test' = 'tok-pasted'", "not the name of a variable"),
    ] {
        home.configure(text);
        home.run(&format!("{} --yes", site.origin()))
            .exits(1)
            .says(message)
            .never_says("tok-pasted");
    }
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn origins_can_be_granted_denied_and_restricted() {
    let (home, site, other) = (home(), Site::start(), site_with(&["a"]));
    site.llms_txt(&format!("- [a]({}): A.", other.url("/skills/a/SKILL.md")));
    let add = format!("{} --yes", site.origin());
    for rule in [
        format!("deny-origins = ['{}']", other.origin()),
        format!("only-origins = ['{}']", site.origin()),
    ] {
        home.configure(&rule);
        home.run(&format!("{add} --allow-origin {}", other.origin()))
            .exits(5)
            .says("the configuration rules out");
        home.run(&format!("{} --list", other.origin())).exits(5);
    }
    assert_eq!(other.take_paths(), [""; 0]);
    home.configure(&format!("allow-origins = ['{}']", other.origin()));
    home.run(&add).exits(0);
}

#[test]
fn unsigned_skills_can_be_installed_disabled() {
    let (home, site) = (home(), site_with(&["a"]));
    home.write("skillfetch.toml", "disable-unsigned = true");
    home.run(&format!("{} --yes", site.origin())).exits(0).says("installs it disabled");
    assert!(!home.exists(".agents"));
    home.run("enable a").exits(0);
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "Secret of a."));
}

#[test]
fn a_project_tightens_and_never_loosens() {
    let site = site_with(&["a"]);
    let here = format!("['{}']", site.origin());
    for (user, project, exit, message) in [
        ("", "require = 'signature'", 5, "a signature is required"),
        ("require = 'signature'", "require = 'digest'", 5, "a signature is required"),
        ("", "limits = {skill-md-bytes = 9}", 1, "skill-md-bytes"),
        ("limits = {skill-md-bytes = 9}", "limits = {skill-md-bytes = 9999}", 1, "skill-md-bytes"),
        ("only-origins = ['shop.test']", &format!("only-origins = {here}"), 5, "rules out"),
        (&format!("deny-origins = {here}"), "deny-origins = []", 5, "rules out"),
        ("disable-unsigned = true", "disable-unsigned = false", 0, "disabled"),
        ("", "allow-origins = ['shop.test']", 1, "may not set `allow-origins`"),
        ("", "ca-file = 'ca.pem'", 1, "may not set `ca-file`"),
        ("", "token-env = {'shop.test' = 'HOME'}", 1, "may not set `token-env`"),
    ] {
        let home = home();
        home.configure(user);
        home.write("skillfetch.toml", project);
        home.run(&format!("{} --yes --require digest", site.origin())).exits(exit).says(message);
        assert!(!home.exists(".agents"), "{project}");
    }
}

#[test]
fn a_projects_rules_bind_nested_projects_and_its_agents_not_the_user() {
    let (mut home, site) = (home(), site_with(&["a"]));
    home.write("skillfetch.toml", "agents = ['claude-code']");
    home.run(&format!("{} --yes -g", site.origin())).exits(0);
    assert!(home.exists("~/.agents/skills/a") && !home.exists("~/.claude"));

    home.write("skillfetch.toml", "require = 'signature'");
    home.write("nested/skillfetch.lock", "");
    home.enter("nested").run(&format!("{} --yes", site.origin())).exits(5);
}

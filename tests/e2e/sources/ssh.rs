//! Repositories behind the real sshd.

use skillfetch_testkit::{Repository, Sshd, skill_md};

use super::{MAIN, locked, revise, teammate_of, with_skills};
use crate::home;

#[test]
#[ignore = "needs git and sshd"]
fn an_ssh_url_is_locked_as_given_and_syncs_elsewhere_with_a_grant() {
    for accepts_version_2 in [true, false] {
        let (mut home, sshd) = (home().with_programs(), Sshd::start(accepts_version_2));
        sshd.configure(&mut home, "user", true);
        let repository = with_skills(Repository::create(home.path("/team/skills.git")));
        repository.git("tag -a v1 -m First main");
        let url = format!("ssh://{}{}", sshd.address(), repository.path().display());
        home.run(&format!("{url}#v1 --all --yes")).exits(0);
        let (record, commit) = (locked(&home, "a"), repository.git("rev-parse main"));
        assert_eq!([&record["git"], &record["ref"], &record["commit"]], [&url, "v1", &commit]);

        revise(&repository, "a", "Second of a.");
        let mut other = teammate_of(&home);
        sshd.configure(&mut other, "user", true);
        let grant = format!("--allow-origin ssh://{}", sshd.address().split_once('@').unwrap().1);
        other.run("sync --yes").exits(4).says("your SSH keys").says(&grant);
        other.run(&format!("sync --yes {grant}")).exits(0);
        assert_eq!(other.tree(""), home.tree(""));
        other.run("outdated").exits(0);
    }
}

#[test]
#[ignore = "needs git and sshd"]
fn the_short_form_takes_a_ref_and_a_path_and_the_users_ssh_configuration() {
    let (mut home, sshd) = (home().with_programs(), Sshd::start(true));
    sshd.configure(&mut home, "user", true);
    let repository = with_skills(Repository::create(home.path("/team/repo.git")));
    let publish = |body| repository.write(&[("plugins/common/a/SKILL.md", skill_md("a", body))]);
    publish("Common.");
    let user = sshd.address().split_once('@').unwrap().0.to_owned();
    let source = format!("{user}@forge:{}", repository.path().display());
    home.run(&format!("{source} --ref main --path plugins/common --yes")).exits(0);
    assert_eq!(locked(&home, "a")["git"], source);
    publish("More common.");
    home.run("update --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "More common."));
}

#[test]
#[ignore = "needs git and sshd"]
fn a_failure_of_ssh_is_named_and_nothing_prompts_unattended() {
    let (mut home, sshd) = (home().with_programs(), Sshd::start(true));
    let add = format!("ssh://{}/nowhere.git --all --yes", sshd.address());
    for (key, knows_host, words) in
        [("user", false, "host key"), ("stranger", true, "key"), ("user", true, "repository")]
    {
        sshd.configure(&mut home, key, knows_host);
        home.terminal(&add).expect(words).expect("hint:").exits(1);
    }
    home.run(&format!("{add} --offline")).exits(1).says("never in the cache");
    assert_eq!(home.files("").len(), 0);
}

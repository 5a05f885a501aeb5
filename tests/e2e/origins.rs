//! Other origins, downgrades and private addresses. Public hosts are played by a loopback proxy.

use skillfetch_testkit::{Home, Reply, Site, skill_md};

use crate::{home, site_with};

/// A home whose plain http goes to the returned proxy, which routes by whole URLs.
pub(crate) fn behind_proxy() -> (Home, Site) {
    let (mut home, proxy) = (home(), Site::start());
    home.set("HTTP_PROXY", proxy.origin()).set("NO_PROXY", "127.0.0.1,localhost");
    (home, proxy)
}

/// A site that links a skill on `other`, and one that redirects to it.
fn sites_leading_to(other: &Site) -> [Site; 2] {
    let (linking, redirecting) = (Site::start(), Site::start());
    let target = other.url("/skills/a/SKILL.md");
    other.reply("/skills/a/SKILL.md", Reply::ok(skill_md("a", "A.")).cached("max-age=600"));
    linking.llms_txt(&format!("- [a]({target}): A."));
    redirecting
        .llms_txt("- [a](/a/SKILL.md): A.")
        .reply("/a/SKILL.md", Reply::redirect(307, &target).cached("max-age=600"));
    [linking, redirecting]
}

#[test]
fn yes_never_grants_another_origin_not_even_from_the_cache() {
    let other = Site::start();
    for site in sites_leading_to(&other) {
        let home = home();
        let add = format!("{} --yes", site.origin());
        home.run(&add).exits(4).says(&format!("--allow-origin {}", other.origin()));
        assert_eq!(other.take_paths(), [""; 0]);
        home.run(&format!("{add} --allow-origin {}", other.origin()))
            .exits(0)
            .says("(another origin)");
        assert_eq!(other.take_paths(), ["/skills/a/SKILL.md"]);
        home.run(&format!("{add} -g --offline")).exits(4);
        assert!(!home.exists("~/.agents"));
    }
}

#[test]
fn a_person_is_asked_before_any_request_goes_to_another_origin() {
    let other = Site::start();
    for site in sites_leading_to(&other) {
        let home = home();
        let (add, question) =
            (format!("{} -s a", site.origin()), format!("Allow requests to {}?", other.origin()));
        home.terminal(&add).expect(&question).press("\r").exits(4);
        assert_eq!(other.take_paths(), [""; 0]);
        home.terminal(&add)
            .expect(&question)
            .press("y\r")
            .expect("Install a?")
            .press("y\r")
            .exits(0);
        assert_eq!(other.take_paths(), ["/skills/a/SKILL.md"]);
    }
}

#[test]
fn a_site_that_redirects_elsewhere_grants_neither_that_host_nor_a_third() {
    let (home, first, second, third) = (home(), Site::start(), Site::start(), site_with(&["a"]));
    first.reply("/llms.txt", Reply::redirect(301, &second.url("/llms.txt")));
    second.llms_txt(&format!("- [a]({}): A.", third.url("/skills/a/SKILL.md")));
    home.run(&format!("{} --yes", first.origin())).exits(4).says(&second.url("/llms.txt"));
    assert_eq!(second.take_paths(), [""; 0]);
    let output =
        home.run(&format!("{} --yes --allow-origin {}", first.origin(), second.origin())).exits(4);
    output
        .says(&format!("redirects to {}", second.origin()))
        .says(&format!("--allow-origin {}", third.origin()));
    assert_eq!(third.take_paths(), [""; 0]);
}

#[test]
fn a_redirect_inside_the_typed_domain_counts_as_the_publisher() {
    let (mut home, proxy) = behind_proxy();
    proxy.reply("http://shop.test/llms.txt", Reply::redirect(308, "http://www.shop.test/llms.txt"));
    proxy.file(
        "http://www.shop.test/llms.txt",
        "## Skills\n- [a](/a/SKILL.md): A.\n- [b](http://cdn.shop.test/b/SKILL.md): B.",
    );
    proxy.file("http://www.shop.test/a/SKILL.md", skill_md("a", "A."));

    home.run("http://shop.test --all --yes").exits(5).says("--allow-http");
    assert_eq!(proxy.take_paths(), [""; 0]);
    home.run("http://shop.test --all --yes --allow-http")
        .exits(4)
        .says("redirects to http://www.shop.test")
        .says("--allow-origin http://cdn.shop.test");
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);

    // A teammate needs no grant for it either.
    home.delete(".agents");
    home.delete("~/");
    home.enter("").run("sync --yes --allow-http").exits(0);
}

#[test]
fn an_update_lends_no_skills_grant_to_another() {
    let (user, author, site, cdn) = (home(), home(), Site::start(), site_with(&["a", "b"]));
    let link =
        |name| format!("- [{name}]({}): Text.\n", cdn.url(&format!("/skills/{name}/SKILL.md")));
    site.llms_txt(&["a", "b"].map(link).concat());
    let add = format!("{} --yes --allow-origin {}", site.origin(), cdn.origin());
    user.run(&format!("{add} --skill a")).exits(0);
    author.run(&format!("{add} --all")).exits(0);
    user.write("skillfetch.lock", author.read("skillfetch.lock"));
    cdn.take_paths();
    user.run("update --yes").exits(4).says("--allow-origin");
    assert_eq!(cdn.take_paths(), ["/skills/a/SKILL.md"]);
}

#[test]
fn a_public_host_never_leads_to_a_private_address() {
    let inside = site_with(&["a"]);
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "localhost"] {
        let (home, proxy) = behind_proxy();
        let origin = format!("http://{host}:{}", inside.port());
        let target = format!("{origin}/skills/a/SKILL.md");
        proxy.file(
            "http://shop.test/llms.txt",
            format!("## Skills\n- [linked]({target}): A.\n- [redirected](/r/SKILL.md): B."),
        );
        proxy.reply("http://shop.test/r/SKILL.md", Reply::redirect(302, &target));
        let output = home
            .run(&format!(
                "http://shop.test --all --yes --allow-http --json --allow-origin {origin}"
            ))
            .exits(5);
        assert_eq!(
            output
                .column("failures", "error")
                .iter()
                .map(|error| error["code"].clone())
                .collect::<Vec<_>>(),
            ["forbidden-address"; 2]
        );
    }
    assert_eq!(inside.take_paths(), [""; 0]);
}

#[test]
fn a_private_host_cannot_be_reached_again_by_way_of_a_public_one() {
    let ((home, proxy), inside) = (behind_proxy(), Site::start());
    inside.llms_txt("- [a](http://shop.test/a/SKILL.md): A.");
    proxy.reply("http://shop.test/a/SKILL.md", Reply::redirect(302, &inside.url("/admin")));
    home.run(&format!("{} --yes --allow-http --allow-origin http://shop.test", inside.origin()))
        .exits(5);
    assert_eq!(inside.take_skill_paths(), [""; 0]);
}

#[test]
fn https_never_redirects_to_http() {
    let (home, secure, plain) = (home(), Site::start_tls(), site_with(&["a"]));
    home.write("/ca.pem", secure.authority());
    secure
        .llms_txt("- [a](/a/SKILL.md): A.")
        .reply("/a/SKILL.md", Reply::redirect(302, &plain.url("/skills/a/SKILL.md")));
    home.run(&format!(
        "{} --yes --ca-file ../ca.pem --allow-http --allow-origin {}",
        secure.origin(),
        plain.origin()
    ))
    .exits(5)
    .says("downgrade");
    assert_eq!(plain.take_paths(), [""; 0]);
}

#[test]
fn a_github_link_is_a_raw_url_on_another_origin() {
    let (home, site) = (home(), Site::start());
    site.llms_txt("- [a](https://github.com/shop-test/none/blob/main/a/SKILL.md): A.");
    home.run(&format!("{} --list", site.origin()))
        .exits(0)
        .says("on https://raw.githubusercontent.com");
}

//! `--refresh`.

use serde_json::{Value, json};
use skillfetch_testkit::{Home, Reply, Site, skill_md};

use super::{CRAWL, export, listing, llms_txt};

fn changes(home: &Home) -> Value {
    let output = home.run(&format!("{CRAWL} --refresh --json")).exits(0);
    let (names, kinds) = (output.column("changes", "name"), output.column("changes", "change"));
    names.into_iter().zip(kinds).map(|(name, kind)| json!([name, kind])).collect()
}

fn statuses(site: &Site) -> Vec<u16> {
    site.take_requests().iter().map(|request| request.status).collect()
}

#[test]
fn a_refresh_asks_conditionally_and_names_what_appeared_changed_or_went() {
    let site = Site::start();
    let publish = |entries: &str| site.reply("/llms.txt", llms_txt(entries).cached("max-age=600"));
    publish(
        "- [kept](/kept/SKILL.md): Same.\n- [edited](/edited/SKILL.md): Old.\n- [dropped](/dropped/SKILL.md): Soon gone.",
    );
    let index = json!({"$schema": Site::SCHEMA, "skills": [site.index_entry("indexed", "/indexed/SKILL.md", skill_md("indexed", "Body."))]});
    site.reply(Site::INDEX, Reply::ok(index.to_string()).cached("max-age=600"));
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    let before = export(&home);
    site.take_requests();

    home.run(&format!("{CRAWL} --refresh"))
        .exits(0)
        .says("1 unchanged")
        .says("0 appeared, 0 changed, 0 went");
    assert_eq!(statuses(&site), [404, 304, 304, 404]);
    assert_eq!(export(&home), before);

    publish(
        "- [kept](/kept/SKILL.md): Same.\n- [edited](/edited/SKILL.md): New.\n- [added](/added/SKILL.md): Fresh.",
    );
    assert_eq!(
        changes(&home),
        json!([["added", "appeared"], ["dropped", "went"], ["edited", "changed"]])
    );
    assert_eq!(export(&home)[0]["skills"][3]["name"], "indexed");
    assert_eq!(home.run("search soon --json").column("skills", "name"), [""; 0]);
    assert_eq!(home.run("search fresh --json").column("skills", "name"), ["added"]);
    assert_eq!(changes(&home), json!([]));

    // Only the index goes, behind an llms.txt that is unchanged.
    site.reply(Site::INDEX, Reply::status(404));
    home.run(&format!("{CRAWL} --refresh"))
        .exits(0)
        .says(&format!("went {} indexed", site.origin()));
}

#[test]
fn a_date_serves_where_there_is_no_etag() {
    const DATE: &str = "Tue, 01 Dec 2026 12:00:00 GMT";
    let site = Site::start();
    site.replies(
        "/llms.txt",
        [llms_txt("- [a](/a/SKILL.md): A.").header("last-modified", DATE), Reply::status(304)],
    );
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    home.run(&format!("{CRAWL} --refresh")).exits(0).says("1 unchanged").says("1 skill");
    assert_eq!(site.take_requests()[5].header("if-modified-since"), Some(DATE));
}

#[test]
fn an_outage_is_no_change() {
    let site = Site::start();
    let publish = || {
        site.llms_txt("- [both](/both/SKILL.md): Listed twice.");
        let entry = |name: &str| {
            site.index_entry(name, &format!("/{name}/SKILL.md"), skill_md(name, "Body."))
        };
        site.index("", &[entry("both"), entry("indexed")]);
    };
    publish();
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    let before = export(&home);
    for (path, status) in [(Site::INDEX, "skills"), ("/llms.txt", "error")] {
        site.reply(path, Reply::status(500));
        assert_eq!(changes(&home), json!([]));
        let domain = &export(&home)[0];
        assert_eq!(
            json!([domain["status"], domain["skills"][0]["stale"], domain["skills"][1]["stale"]]),
            json!([status, true, true])
        );
    }
    publish();
    assert_eq!(changes(&home), json!([]));
    assert_eq!(export(&home), before);

    // Now llms.txt alone is down, and the index words the same skill differently.
    site.reply("/llms.txt", Reply::status(500));
    assert_eq!(changes(&home), json!([]));
}

#[test]
fn only_the_domains_of_the_list_are_refreshed() {
    let (first, second) = (Site::start(), Site::start());
    let home = listing(format!("{}\n{}\n", first.origin(), second.origin()));
    home.run(CRAWL).exits(0);
    home.write("list.txt", first.origin());
    home.run(&format!("{CRAWL} --refresh")).exits(0).says("Crawled 1 domain ");
    assert_eq!((statuses(&first).len(), statuses(&second).len(), export(&home).len()), (8, 4, 2));
}

#[test]
fn a_web_page_counts_as_an_outage_once() {
    let site = Site::start();
    site.llms_txt("- [a](/a/SKILL.md): A.");
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    site.file("/llms.txt", "<!doctype html><title>Back soon</title>");
    assert_eq!([changes(&home), changes(&home)], [json!([]), json!([["a", "went"]])]);
}

#[test]
fn a_change_behind_an_outage_is_reported_by_the_retry() {
    let site = Site::start();
    site.replies(
        "/llms.txt",
        [
            llms_txt("- [a](/a/SKILL.md): Old."),
            Reply::status(500),
            llms_txt("- [a](/a/SKILL.md): New."),
        ],
    );
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    assert_eq!(changes(&home), json!([]));
    home.run(&format!("{CRAWL} --retry-errors")).exits(0).says("0 appeared, 1 changed, 0 went");
    home.run(CRAWL).exits(0).never_says("changed");
}

#[test]
fn a_refresh_that_was_stopped_long_ago_starts_anew() {
    let site = Site::start();
    let home = listing(site.origin());
    for (age, crawled) in [(3600, 0), (90_000, 1)] {
        home.run(&format!("{CRAWL} --refresh")).exits(0);
        let stopped = format!(
            "UPDATE crawl SET is_refreshing = 1; UPDATE domains SET checked_at = checked_at - {age}"
        );
        rusqlite::Connection::open(home.path("crawl.db")).unwrap().execute_batch(&stopped).unwrap();
        assert_eq!(home.run(&format!("{CRAWL} --refresh --json")).json()["crawled"], crawled);
    }
}

#[test]
fn an_index_that_is_always_refused_hides_no_change() {
    let site = Site::start();
    site.publish(&[("a", skill_md("a", "One."))]).reply(Site::INDEX, Reply::status(403));
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    site.llms_txt("- [a](/skills/a/SKILL.md): Now without a hash.");
    assert_eq!(changes(&home), json!([["a", "changed"]]));
}

#[test]
fn a_stale_skill_is_neither_taken_for_verified_nor_for_unchanged() {
    let site = Site::start();
    site.reply("/llms.txt", llms_txt("- [a](/a/SKILL.md): A.").cached("max-age=600"));
    site.index("", &[site.index_entry("b", "/b/SKILL.md", skill_md("b", "Body."))]);
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    site.file(Site::INDEX, "<!doctype html><title>Home</title>");
    assert_eq!([changes(&home), changes(&home)], [json!([]), json!([["b", "went"]])]);

    let entries = [site.index_entry("b", "/b/SKILL.md", skill_md("b", "Body."))];
    site.index("", &entries);
    changes(&home);
    site.reply(Site::INDEX, Reply::status(500));
    home.run(&format!("{CRAWL} --verify")).exits(0);
    site.index("", &entries);
    home.run(&format!("{CRAWL} --verify")).exits(0);
    assert_eq!(export(&home)[0]["skills"][1]["valid"], true);
}

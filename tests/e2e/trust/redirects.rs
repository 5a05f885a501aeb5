//! Names in one domain that redirect to each other. A loopback proxy plays them all.

use serde_json::json;
use skillfetch_testkit::{Home, Output, Reply, Signer, Site, skill_md};

use super::clone;
use crate::origins::behind_proxy;

const BARE: &str = "http://shop.test";
const WWW: &str = "http://www.shop.test";

struct Domain {
    home: Home,
    proxy: Site,
}

fn index_of(base: &str) -> String {
    format!("{base}{}", Site::INDEX)
}

impl Domain {
    /// One in which the bare name redirects its index to that of `www`.
    fn new() -> Self {
        let (home, proxy) = behind_proxy();
        let domain = Self { home, proxy };
        domain.redirect(&index_of(BARE), &index_of(WWW));
        domain
    }

    fn redirect(&self, from: &str, to: &str) {
        self.proxy.reply(from, Reply::redirect(307, to));
    }

    /// Serves an `index` with one skill, whose file is below `base`, signed with the key `signer`.
    fn publish(&self, index: &str, base: &str, name: &str, signer: Option<u8>) {
        let (text, signer) = (skill_md(name, "Text."), signer.map(Signer::new));
        let mut entry = self.proxy.index_entry(name, &format!("{base}/{name}/SKILL.md"), &text);
        entry["signature"] = json!(signer.as_ref().map(|signer| signer.sign(&text)));
        let key = signer.as_ref().map(Signer::key);
        let listing = json!({"$schema": Site::SCHEMA, "signing_key": key, "skills": [entry]});
        self.proxy.file(index, listing.to_string());
    }

    fn serve(&self, base: &str, name: &str, signer: Option<u8>) {
        self.publish(&index_of(base), base, name, signer);
    }

    fn add(&self, source: &str, flags: &str) -> Output {
        self.home.run(&format!("{source} --yes --allow-http --refresh {flags}"))
    }

    fn pin_key(&self, base: &str) {
        self.serve(base, "pinner", Some(1));
        self.add(base, "-g").exits(0);
    }

    #[track_caller]
    fn refuses_unsigned(&self, source: &str) -> Output {
        self.add(source, "").exits(5).says("it has no signature")
    }
}

#[test]
fn both_names_share_a_key_and_change_it_together() {
    for (first, second) in [(BARE, WWW), (WWW, BARE)] {
        let domain = Domain::new();
        domain.serve(WWW, "a", Some(1));
        domain.add(first, "-g").exits(0);
        domain.serve(WWW, "b", None);
        domain.refuses_unsigned(second).says(&format!("though {WWW} has signed"));

        domain.serve(WWW, "c", Some(2));
        domain.add(second, "").exits(5).says("signs with another key");
        let accept = format!("--accept-key {}", Signer::new(2).key());
        domain.add(BARE, &accept).exits(0).says(&format!("also for {WWW}"));
        domain.serve(WWW, "d", Some(2));
        domain.add(WWW, "").exits(0);
        domain.home.run("sync -g --yes").exits(0);
    }
}

#[test]
fn a_name_does_not_slip_its_key_by_redirecting_onwards() {
    for last in ["http://cdn.shop.test", "http://www.shop.test:8080"] {
        let domain = Domain::new();
        domain.pin_key(WWW);
        domain.redirect(&index_of(WWW), &index_of(last));
        domain.serve(last, "a", None);
        domain.refuses_unsigned(BARE);
    }
}

#[test]
fn a_key_is_pinned_for_every_address_on_the_way() {
    let (domain, last) = (Domain::new(), format!("{WWW}/api/index.json"));
    domain.redirect(&index_of(WWW), &last);
    domain.publish(&last, WWW, "a", Some(1));
    domain.add(BARE, "-g").exits(0);
    domain.publish(&last, WWW, "b", None);
    domain.refuses_unsigned(WWW);
}

#[test]
fn no_name_pins_its_own_key_for_another() {
    let (domain, guest) = (Domain::new(), "http://guest.shop.test");
    domain.serve(WWW, "real", Some(1));
    domain.serve(guest, "a", Some(2));
    domain.redirect(&format!("{guest}/.well-known/skills/index.json"), &index_of(WWW));
    domain.add(guest, "-g --skill a").exits(0);
    domain.add(WWW, "").exits(0);
}

#[test]
fn the_keys_of_the_typed_page_and_of_the_skills_url_follow_a_redirect() {
    let (domain, docs) = (Domain::new(), format!("{WWW}/docs"));
    domain.pin_key(&docs);
    domain.publish(&index_of(WWW), &docs, "a", None);
    domain.refuses_unsigned(BARE);

    domain.serve(WWW, "a", None);
    domain.proxy.reply(&index_of(&docs), Reply::status(404));
    domain.proxy.file(&format!("{docs}/page.html"), "<!doctype html><p>A page.");
    domain.redirect(&format!("{BARE}/docs/page.html"), &format!("{docs}/page.html"));
    domain.refuses_unsigned(&format!("{BARE}/docs/page.html"));
}

#[test]
fn an_origin_that_needs_no_grant_brings_its_key() {
    let domain = Domain::new();
    domain.pin_key(WWW);
    domain.proxy.file(&index_of(WWW), json!({"$schema": Site::SCHEMA, "skills": []}).to_string());
    domain.proxy.file(&format!("{BARE}/llms.txt"), format!("## Skills\n- [a]({WWW}/a/SKILL.md)"));
    domain.proxy.file(&format!("{WWW}/a/SKILL.md"), skill_md("a", "Text."));
    domain.refuses_unsigned(BARE);
}

#[test]
fn a_teammates_lock_is_held_to_the_key_of_the_name_that_served_the_skill() {
    let (domain, teammate) = (Domain::new(), Domain::new());
    domain.pin_key(WWW);
    teammate.serve(WWW, "a", None);
    teammate.add(BARE, "").exits(0);
    clone(&teammate.home, &domain.home);
    domain.home.run("sync --yes --allow-http").exits(5).says("it has no signature");
}

#[test]
fn a_detour_through_a_name_with_another_key_takes_no_key_away() {
    let (guest, docs, last) =
        ("http://guest.shop.test", format!("{WWW}/docs"), format!("{WWW}/i.json"));
    let take_detour = |domain: &Domain, base: &str| {
        domain.serve(guest, "guest", Some(2));
        domain.add(guest, "-g").exits(0);
        domain.redirect(&index_of(WWW), &index_of(guest));
        domain.redirect(&index_of(guest), &last);
        domain.publish(&last, base, "a", Some(2));
    };
    let domain = Domain::new();
    domain.pin_key(&docs);
    take_detour(&domain, &docs);
    domain.add(BARE, "").exits(5).says("signs with another key");

    // Here only the lock knows the key.
    let (domain, teammate) = (Domain::new(), Domain::new());
    teammate.serve(WWW, "a", Some(1));
    teammate.add(WWW, "").exits(0);
    clone(&teammate.home, &domain.home);
    take_detour(&domain, WWW);
    domain.add("update", "").exits(5).says("signs with another key");
}

#[test]
fn the_second_look_after_a_wrong_hash_keeps_the_keys_of_the_first() {
    let (domain, page) = (Domain::new(), format!("{WWW}/docs/page.html"));
    domain.pin_key(&format!("{WWW}/docs"));
    domain.redirect(&format!("{BARE}/docs/page.html"), &page);
    domain.proxy.replies(&page, [Reply::ok("<!doctype html><p>A page."), Reply::status(404)]);
    let index = |text: &str| {
        let entry =
            domain.proxy.index_entry("a", &format!("{WWW}/a/SKILL.md"), skill_md("a", text));
        Reply::ok(json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string())
    };
    domain.proxy.replies(&index_of(WWW), [index("Declared."), index("Served.")]);
    domain.home.run(&format!("{BARE}/docs/page.html --yes --allow-http")).exits(5).says("sha256");
}

#[test]
fn a_name_that_could_not_be_stored_is_neither_followed_nor_taken_from_a_lock() {
    let (domain, odd) = (Domain::new(), "http://a..shop.test");
    domain.serve(WWW, "a", Some(1));
    domain.add(WWW, "").exits(0);
    domain.redirect(&index_of(BARE), &index_of(odd));
    domain.serve(odd, "b", Some(1));
    domain.add(BARE, "").exits(1).says("redirects to no usable");
    domain.add("http://*.shop.test", "").exits(1).says("not a usable http or https address");
    domain.add("sync", "").exits(0);

    super::replace_in_lock(&domain.home, WWW, odd);
    domain.add("sync", "").exits(1).says("skillfetch.lock");
}

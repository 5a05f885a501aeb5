//! Many machines, with a real `nats-server`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use skillfetch_testkit::{Authority, Home, Nats, NatsAccount, Reply, Site, Web};

use super::mixed_web::{KINDS, MixedWeb};
use super::{CRAWL, Running, export, exported, listing, llms_txt, missing, wait_until};
use crate::home;

const COUNT: u32 = KINDS * 20;

fn worker(home: &Home, nats: &Nats, flags: &str) -> Running {
    Running::start(
        home,
        &format!("worker --nats {} --concurrency 4 --timeout 300 {flags}", nats.url()),
    )
}

fn coordinator(home: &Home, nats: &Nats, flags: &str) -> Running {
    Running::start(
        home,
        &format!("crawl list.txt --nats {} --batch-size 6 --lease 3 {flags}", nats.url()),
    )
}

/// A crawl by three workers, all of them in the middle of a batch.
struct Cluster {
    coordinator: Running,
    workers: Vec<Running>,
    nats: Nats,
    mixed: MixedWeb,
    home: Home,
}

impl Cluster {
    fn in_mid_crawl() -> Self {
        let (nats, mixed) = (Nats::start(""), MixedWeb::start());
        let home = listing(mixed.web.list(0..COUNT));
        mixed.allow(500);
        let workers = (0..3).map(|_| worker(&home, &nats, "--allow-private")).collect();
        let coordinator = coordinator(&home, &nats, "");
        // With four slots each, twelve open connections mean that every worker has a batch.
        wait_until(|| {
            mixed.is_holding() && mixed.held_requests() == 12 && !export(&home).is_empty()
        });
        Self { coordinator, workers, nats, mixed, home }
    }

    fn ends_like_one_machine(self) {
        self.mixed.allow(usize::MAX);
        self.coordinator.end().exits(0);
        let alone = listing(self.mixed.web.list(0..COUNT));
        alone.run(CRAWL).exits(0);
        assert_eq!(self.home.run("export").stdout, alone.run("export").stdout);
        assert_eq!(export(&self.home), self.mixed.expected(COUNT));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_or_stopped_worker_loses_nothing() {
    let mut cluster = Cluster::in_mid_crawl();
    cluster.workers.pop().unwrap().signal("KILL");
    cluster.workers.pop().unwrap().signal("TERM").exits(0).says("Stopped after");
    cluster.ends_like_one_machine();
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_coordinator_goes_on_and_no_domain_is_visited_twice() {
    let mut cluster = Cluster::in_mid_crawl();
    cluster.coordinator.signal("KILL");
    // The workers go on alone, for longer than a lease.
    cluster.mixed.allow(300);
    wait_until(|| cluster.mixed.is_holding());
    std::thread::sleep(Duration::from_secs(4));
    cluster.coordinator = coordinator(&cluster.home, &cluster.nats, "");
    cluster.mixed.allow(usize::MAX);
    wait_until(|| export(&cluster.home).len() == COUNT as usize);
    for requests in cluster.mixed.web.take_requests().values() {
        assert_eq!(requests.iter().filter(|request| request.path == "/robots.txt").count(), 1);
    }
    cluster.ends_like_one_machine();
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_server_loses_nothing_with_its_storage_or_without() {
    for loses_storage in [false, true] {
        let mut cluster = Cluster::in_mid_crawl();
        cluster.nats.kill();
        cluster.mixed.allow(usize::MAX);
        std::thread::sleep(Duration::from_secs(2));
        if loses_storage {
            cluster.nats.lose_storage();
        }
        cluster.nats.restart();
        cluster.ends_like_one_machine();
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_crawl_that_began_on_workers_can_end_on_one_machine() {
    let mut cluster = Cluster::in_mid_crawl();
    cluster.coordinator.signal("INT").exits(130);
    cluster.coordinator = Running::start(&cluster.home, &format!("{CRAWL} --timeout 300"));
    cluster.ends_like_one_machine();
}

#[test]
#[ignore = "needs nats-server"]
fn results_and_batches_keep_to_the_message_size() {
    let nats = Nats::start("max_payload: 4096");
    let web = Web::start(|host, request| {
        let entry = |number: u32| format!("- [s{number}](/s{number}/SKILL.md): Skill {number}.\n");
        let etag = format!("\"{}\"", "e".repeat(500));
        match request.path.as_str() {
            "/llms.txt" => {
                llms_txt(&(0..=host * 60).map(entry).collect::<String>()).header("etag", &etag)
            }
            Site::INDEX | Site::OLD_INDEX if host > 3 => {
                Reply::ok("{\"skills\": []}").header("etag", &etag)
            }
            _ => missing(),
        }
    });
    let (home, alone) = (listing(web.list(0..12)), listing(web.list(0..12)));
    let _worker = worker(&home, &nats, "--allow-private");
    alone.run(CRAWL).exits(0);
    // Only the first batch, of three hosts, has room for its validators.
    for (flags, unchanged) in [("--json", 0), ("--json --refresh", 3)] {
        assert_eq!(coordinator(&home, &nats, flags).end().exits(0).json()["unchanged"], unchanged);
        assert_eq!(home.run("export").stdout, alone.run("export").stdout);
    }
}

/// A server whose only account has these limits.
fn limited(limits: &str) -> Nats {
    Nats::start(&format!(
        "accounts {{ A {{ users: [{{ user: ann }}], jetstream {{ {limits} }} }} }}\nno_auth_user: ann"
    ))
}

#[test]
#[ignore = "needs nats-server"]
fn a_crawl_keeps_within_the_limits_of_its_account() {
    // The results of one host, and the batches together, are more than a stream holds.
    let web = Web::start(|host, request| {
        let entry = |number: u32| format!("- [s{number}](/s{number}/SKILL.md): Skill {number}.\n");
        match (host % 100, request.path.as_str()) {
            (0, "/llms.txt") => llms_txt(&(0..200).map(entry).collect::<String>()),
            _ => missing(),
        }
    });
    let alone = listing(web.list(0..300));
    alone.run(CRAWL).exits(0);
    for nats in [
        limited("max_bytes_required: true, max_ack_pending: 2, max_streams: 2, max_consumers: 2"),
        limited("max_bytes_required: true, max_file: 64KB"),
        limited("max_file: 1MB, disk_max_stream_bytes: 64KB"),
        limited("max_file: 0, max_mem: 1MB"),
        Nats::start("jetstream { limits { max_ack_pending: 3, max_request_batch: 2 } }"),
    ] {
        let home = listing(web.list(0..300));
        let _worker = worker(&home, &nats, "--allow-private");
        coordinator(&home, &nats, "").end().exits(0).never_says("warning");
        assert_eq!(home.run("export").stdout, alone.run("export").stdout);
    }
    let nats = limited("max_streams: 1");
    let refused = alone.run(&format!("{CRAWL} --nats {}", nats.url()));
    refused.exits(1).says("maximum number of streams").says("two streams");
}

#[test]
#[ignore = "needs nats-server"]
fn more_results_may_wait_than_the_account_lets_a_consumer_hold() {
    for nats in [
        limited("max_ack_pending: 1"),
        limited("max_ack_pending: 2"),
        Nats::start("jetstream { limits { max_request_batch: 2 } }"),
    ] {
        let web = Web::start(|_, _| missing());
        let home = listing(web.list(0..60));
        // With no worker it complains, and by then its ten batches are in the queue.
        let mut stopped = coordinator(&home, &nats, "");
        stopped.warns("no worker asks for work");
        stopped.signal("KILL");
        let _worker = worker(&home, &nats, "--allow-private");
        let mut visited = 0;
        wait_until(|| {
            let requests = web.take_requests();
            visited += requests.values().flatten().filter(|it| it.path == Site::OLD_INDEX).count();
            visited == 60
        });
        coordinator(&home, &nats, "").end().exits(0).says("not-found 60").never_says("warning");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_user_who_may_not_ask_for_messages_is_told() {
    let denied = r#"permissions: { publish: { deny: ["$JS.API.CONSUMER.MSG.NEXT.>"] } }"#;
    let nats = Nats::start(&format!(
        "authorization {{ users: [{{ user: ann, {denied} }}] }}\nno_auth_user: ann"
    ));
    let home = listing("a.invalid");
    for mut running in [coordinator(&home, &nats, ""), worker(&home, &nats, "")] {
        running.warns("forbids $JS.API.CONSUMER.MSG.NEXT");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_crawl_says_so_when_a_stopped_one_has_filled_the_stream() {
    let (nats, may_answer) = (limited("max_file: 64KB"), Arc::new(AtomicUsize::new(0)));
    let gate = Arc::clone(&may_answer);
    let web = Web::start(move |_, request| {
        wait_until(|| gate.load(Ordering::SeqCst) > 0);
        let entry = |number: u32| format!("- [s{number}](/s{number}/SKILL.md): Skill {number}.\n");
        if request.path == "/llms.txt" {
            llms_txt(&(0..200).map(entry).collect::<String>())
        } else {
            missing()
        }
    });
    let (first, second) = (listing(web.list([0])), listing(web.list([1])));
    let _worker = worker(&first, &nats, "--allow-private");
    let stopped = coordinator(&first, &nats, "");
    wait_until(|| !web.take_connections().is_empty());
    stopped.signal("INT").exits(130);
    may_answer.store(1, Ordering::SeqCst);
    // The first crawl's results are on their way before the second one starts.
    wait_until(|| web.take_requests().values().flatten().any(|it| it.path == Site::OLD_INDEX));

    let mut waiting = coordinator(&second, &nats, "");
    waiting.warns("SKILLFETCH_V1_RESULTS is full");
    coordinator(&first, &nats, "").end().exits(0).says("200 skills");
    waiting.end().exits(0).says("200 skills");
}

#[test]
#[ignore = "needs nats-server"]
fn a_batch_that_kills_its_workers_is_given_up_and_tried_by_the_next_run() {
    let (nats, mixed) = (Nats::start(""), MixedWeb::start());
    let home = listing(mixed.web.list([0]));
    mixed.allow(0);
    let crawl = coordinator(&home, &nats, "--max-deliveries 2");
    for delivery in 1..=2 {
        let _killed = worker(&home, &nats, "--allow-private");
        wait_until(|| mixed.held_requests() == delivery);
    }
    let _survivor = worker(&home, &nats, "--allow-private");
    crawl.end().exits(1).says("abandoned 1");
    assert_eq!(exported(&home, "detail"), ["no worker finished its batch in 2 deliveries"]);
    mixed.allow(usize::MAX);
    coordinator(&home, &nats, "").end().exits(0);
    assert_eq!(export(&home), mixed.expected(1));
}

#[test]
#[ignore = "needs nats-server"]
fn one_site_is_never_with_two_workers_and_each_keeps_its_own_address_policy() {
    let (nats, open) = (Nats::start(""), Arc::new(AtomicUsize::new(0)));
    let web = Web::start(move |_, _| {
        let is_alone = open.fetch_add(1, Ordering::SeqCst) == 0;
        std::thread::sleep(Duration::from_millis(10));
        open.fetch_sub(1, Ordering::SeqCst);
        if is_alone { missing() } else { Reply::status(500) }
    });
    let hosts: Vec<String> =
        (0..20).map(|host| format!("http://h{host}.site.localhost:{}\n", web.port())).collect();
    let home = listing(hosts.concat());
    let strict = worker(&home, &nats, "");
    let refused = coordinator(&home, &nats, "--allow-private --delay 1 --json")
        .end()
        .exits(0)
        .says("only their own flags");
    assert_eq!(refused.json()["causes"], json!({"address": 20}));
    strict.signal("INT").exits(0);
    let _workers = [(); 3].map(|()| worker(&home, &nats, "--allow-private"));
    coordinator(&home, &nats, "--retry-errors").end().exits(0).says("not-found 20");
}

/// A crawl passes with `login`, and fails clearly without it.
fn logs_in(home: &Home, nats: &Nats, login: &str) {
    home.write("list.txt", "a.invalid");
    let bare = crate::home();
    bare.run(&format!("worker --nats {}", nats.url())).exits(1).says("NATS at nats://127.0.0.1");
    let _worker = Running::start(home, &format!("worker {login}"));
    Running::start(home, &format!("crawl list.txt --refresh {login}")).end().exits(0).says("dns 1");
}

#[test]
#[ignore = "needs nats-server"]
fn every_kind_of_credential_gets_in() {
    let mut home = home();
    for account in [NatsAccount::with_seed(), NatsAccount::with_jwt()] {
        let nats = Nats::start(&account.config);
        home.write("user.creds", account.credentials.replace('\n', "\r\n"));
        logs_in(&home, &nats, &format!("--nats {} --nats-creds user.creds", nats.url()));
    }
    let nats = Nats::start("authorization { user: ann, password: \"hunter@2\" }");
    logs_in(&home, &nats, &format!("--nats {}", nats.url().replace("//", "//ann:hunter%402@")));
    home.run(&format!("worker --json --nats {}", nats.url().replace("//", "//ann:hunter3@")))
        .exits(1)
        .never_says("hunter");
    home.run("worker --nats http://ann:hunter3@localhost").exits(2).never_says("hunter");
    logs_in(
        home.set("NATS_USER", "ann").set("NATS_PASSWORD", "hunter@2"),
        &nats,
        &format!("--nats {}", nats.url()),
    );
    let nats = Nats::start("authorization { token: sesame }");
    logs_in(
        home.unset("NATS_USER").set("NATS_TOKEN", "sesame"),
        &nats,
        &format!("--nats {}", nats.url()),
    );
}

#[test]
#[ignore = "needs nats-server"]
fn tls_checks_both_sides() {
    let (home, authority) = (home(), Authority::default());
    let (certificate, key) = authority.identity(&["127.0.0.1"]);
    for (name, pem) in [("ca.pem", authority.pem()), ("cert.pem", certificate), ("key.pem", key)] {
        home.write(name, pem);
    }
    let [ca, certificate, key] =
        ["ca.pem", "cert.pem", "key.pem"].map(|name| json!(home.path(name)));
    let nats = Nats::start(&format!(
        "tls {{ ca_file: {ca}, cert_file: {certificate}, key_file: {key}, verify: true, timeout: 30 }}"
    ));
    logs_in(
        &home,
        &nats,
        &format!("--nats {} --nats-ca ca.pem --nats-cert cert.pem --nats-key key.pem", nats.url()),
    );
    home.run(&format!("worker --nats {} --nats-ca ca.pem", nats.url())).exits(1);
    // Asked for TLS, it does not settle for a server without.
    let plain = Nats::start("");
    home.run(&format!("worker --nats {} --nats-ca ca.pem", plain.url())).exits(1);
}

#[test]
#[ignore = "needs nats-server"]
fn a_copy_of_the_database_takes_no_results_of_the_original() {
    let (nats, mixed) = (Nats::start(""), MixedWeb::start());
    let (original, copy) = (listing("a.invalid"), listing(mixed.web.list([4])));
    original.run(CRAWL).exits(0);
    copy.write("crawl.db", fs_err::read(original.path("crawl.db")).unwrap());
    original.write("list.txt", mixed.web.list([0]));
    let _worker = worker(&original, &nats, "--allow-private");
    mixed.allow(0);
    let stopped = coordinator(&original, &nats, "");
    wait_until(|| mixed.held_requests() == 1);
    stopped.signal("KILL");
    mixed.allow(usize::MAX);
    coordinator(&copy, &nats, "").end().exits(0);
    assert_eq!(exported(&copy, "status"), ["error", "not-found"]);
}

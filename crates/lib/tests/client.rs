//! The library as a program uses it.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

use std::sync::{Arc, Mutex};

use skillfetch_lib::{
    Action, ApproveWithoutAsking, Approver, Client, ClientBuilder, Decision, Downloads,
    Environment, ErrorKind, Event, Options, Plan, RefuseFurtherConsent,
};
use skillfetch_testkit::{Home, Reply, Site, skill_md};

fn setting() -> (Home, Site, ClientBuilder) {
    let (home, site) = (Home::new("no program is run"), Site::start());
    let text = skill_md("a", "Secret of a.");
    site.publish(&[("a", &text)])
        .reply("/skills/a/SKILL.md", Reply::ok(text).cached("max-age=600"));
    let builder = Client::builder(Environment::new(home.path(""), home.path("~/")));
    (home, site, builder)
}

async fn download(client: &Client, origin: &str) -> Downloads {
    let offer = client.discover(&origin.parse().unwrap(), &mut RefuseFurtherConsent).await.unwrap();
    client
        .download(
            &offer,
            &[offer.find("a").unwrap()],
            &Options::default(),
            &mut RefuseFurtherConsent,
        )
        .await
}

/// Answers after a while, or never.
struct Person(Option<Decision>, Vec<Action>);

impl Approver for Person {
    async fn review(&mut self, plan: &Plan) -> Decision {
        self.1.extend(plan.changes().iter().map(skillfetch_lib::Change::action));
        tokio::task::yield_now().await;
        match self.0 {
            Some(decision) => decision,
            None => std::future::pending().await,
        }
    }
}

#[tokio::test]
async fn a_private_source_is_refused_unless_the_program_allows_it() {
    let (_home, site, builder) = setting();
    let error = builder
        .build()
        .unwrap()
        .discover(&site.origin().parse().unwrap(), &mut RefuseFurtherConsent)
        .await
        .unwrap_err();
    assert_eq!((error.kind(), site.take_paths()), (ErrorKind::ForbiddenAddress, vec![]));
}

#[tokio::test]
async fn every_step_can_run_on_a_spawned_task_and_reports_progress() {
    let (home, site, builder) = setting();
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&events);
    let listener = move |event: Event<'_>| {
        log.lock().unwrap().push(format!("{event:?}").split(' ').next().unwrap().to_owned());
    };
    let client = builder.allow_private(true).on_event(listener).build().unwrap();
    let (task_client, origin, options) = (client.clone(), site.origin(), Options::default());
    let task = tokio::spawn(async move {
        let downloads = download(&task_client, &origin).await;
        assert!(downloads.bundles().map(|bundle| bundle.name().as_str()).eq(["a"]));
        let proposal = task_client.plan(downloads, &options).await.unwrap();
        let mut person = Person(Some(Decision::Approve), Vec::new());
        task_client.install(proposal, &mut Box::new(&mut person)).await.unwrap();
    });
    task.await.unwrap();
    assert_eq!(*events.lock().unwrap(), ["Discovering", "DownloadStarted", "DownloadEnded"]);

    site.publish(&[("a", skill_md("a", "Second."))]);
    home.delete(".agents");
    let task = tokio::spawn(async move {
        let options = Options::default();
        let sync = client.plan_sync(&options, &mut RefuseFurtherConsent).await.unwrap();
        client.install(sync, &mut ApproveWithoutAsking).await.unwrap();
        let first = client.catalog().await.unwrap();
        let update =
            client.plan_update(Vec::new(), &options, &mut RefuseFurtherConsent).await.unwrap();
        client.install(update, &mut ApproveWithoutAsking).await.unwrap();
        [first, client.catalog().await.unwrap()]
            .map(|catalog| catalog.load("a", None).unwrap().to_string())
    });
    assert_eq!(task.await.unwrap(), ["Secret of a.\n", "Second.\n"]);
}

#[tokio::test]
async fn cancelling_while_the_person_thinks_leaves_no_trace_and_no_lock() {
    let (home, site, builder) = setting();
    let (client, options) = (builder.allow_private(true).build().unwrap(), Options::default());
    let proposal = client.plan(download(&client, &site.origin()).await, &options).await.unwrap();
    let mut person = Person(None, Vec::new());
    assert!(
        tokio::time::timeout(std::time::Duration::ZERO, client.install(proposal, &mut person))
            .await
            .is_err()
    );
    assert_eq!((person.1, home.files_holding("Secret of")), (vec![Action::Install], vec![]));

    let proposal = client.plan(download(&client, &site.origin()).await, &options).await.unwrap();
    client.install(proposal, &mut ApproveWithoutAsking).await.unwrap();
    assert!(home.exists(".agents/skills/a/SKILL.md"));
}

#[tokio::test]
async fn an_approved_skill_can_be_used_from_memory() {
    let (home, site, builder) = setting();
    let (client, options) = (builder.allow_private(true).build().unwrap(), Options::default());
    let mut person = Person(Some(Decision::Decline), Vec::new());
    let declined = client
        .approve_in_memory(download(&client, &site.origin()).await, &options, &mut person)
        .await;
    assert_eq!(declined.unwrap_err().kind(), ErrorKind::Declined);

    person.0 = Some(Decision::Approve);
    let approved = client
        .approve_in_memory(download(&client, &site.origin()).await, &options, &mut person)
        .await
        .unwrap();
    assert_eq!(approved.skills()[0].skill_md().body().trim(), "Secret of a.");
    assert_eq!(
        (person.1, home.files_holding("Secret of"), home.files("")),
        (vec![Action::Use; 2], vec![], vec![])
    );
}

struct Intranet;

impl skillfetch_lib::Resolver for Intranet {
    fn resolve(&self, _: &str) -> skillfetch_lib::Lookup {
        Box::pin(async { Ok(vec![std::net::Ipv4Addr::LOCALHOST.into()]) })
    }
}

#[tokio::test]
async fn a_private_site_with_a_second_origin_can_be_synced() {
    let ((home, files, builder), site) = (setting(), Site::start());
    site.llms_txt(&format!("- [a]({}): A.", files.url("/skills/a/SKILL.md")));
    let builder = builder.resolver(Intranet).allow_private(true).allow_http(true);
    let (client, options) = (
        builder.allow_origins([files.origin().parse().unwrap()]).build().unwrap(),
        Options::default(),
    );
    let downloads = download(&client, &format!("http://inside.test:{}", site.port())).await;
    client
        .install(client.plan(downloads, &options).await.unwrap(), &mut ApproveWithoutAsking)
        .await
        .unwrap();
    home.delete(".agents");
    home.delete("~/");

    let sync = client.plan_sync(&options, &mut RefuseFurtherConsent).await.unwrap();
    client.install(sync, &mut ApproveWithoutAsking).await.unwrap();
    assert!(home.exists(".agents/skills/a/SKILL.md"));
}

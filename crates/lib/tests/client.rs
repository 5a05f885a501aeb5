//! The library as a program uses it.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

use std::sync::{Arc, Mutex};

use skillfetch_lib::{
    Action, Answer, ApproveWithoutAsking, Approver, Client, ClientBuilder, Confirmation, Decision,
    Downloads, Environment, ErrorKind, Event, FilePath, NextStep, Options, Plan, Proposal,
    Publisher, RefuseFurtherConsent, RequiredProof, ScopeKind,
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

#[tokio::test]
async fn a_skill_in_memory_is_held_to_the_configuration() {
    let (home, site, builder) = setting();
    home.configure("disable-unsigned = true");
    let client = builder.allow_private(true).build().unwrap();
    let accepted = Options::default().accept_unsigned("a");
    for (options, is_refused) in [
        (Options::default(), true),
        (accepted.clone(), false),
        (accepted.require(Some(RequiredProof::Signature)), true),
    ] {
        let downloads = download(&client, &site.origin()).await;
        let used =
            client.approve_in_memory(downloads, &options, &mut ApproveWithoutAsking).await.unwrap();
        let kinds: Vec<_> = used.failures().iter().map(|failure| failure.error().kind()).collect();
        assert_eq!(kinds, Vec::from_iter(is_refused.then_some(ErrorKind::ProofRequired)));
        assert_eq!(used.skills().is_empty(), is_refused);
    }
}

#[tokio::test]
async fn a_review_can_be_approved_now_and_installed_later() {
    let (home, site, builder) = setting();
    let (client, options) = (builder.allow_private(true).build().unwrap(), Options::default());
    let propose = async |options: &Options| {
        client.plan(download(&client, &site.origin()).await, options).await.unwrap()
    };
    let review = propose(&options).await.review();
    let json = serde_json::to_value(&review).unwrap();
    assert_eq!(
        (&json["skills"][0]["name"], &json["skills"][0]["proof"]),
        (&"a".into(), &"digest".into())
    );

    let other = propose(&options.clone().disabled(true)).await;
    let error = client.install_reviewed(other, review.digest).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.next_steps()),
        (ErrorKind::ReviewChanged, &[NextStep::DryRun][..])
    );
    assert_eq!(home.files(""), [""; 0]);
    client.install_reviewed(propose(&options).await, review.digest).await.unwrap();
    assert!(home.exists(".agents/skills/a/SKILL.md"));
}

#[tokio::test]
async fn the_commands_rules_are_the_librarys() {
    let (home, site, builder) = setting();
    let (client, options) = (builder.allow_private(true).build().unwrap(), Options::default());
    let (name, project) = (|| "a".parse().unwrap(), ScopeKind::Project);
    let apply = async |proposal: skillfetch_lib::Result<Proposal>| {
        let outcome = client.install(proposal.unwrap(), &mut ApproveWithoutAsking).await.unwrap();
        assert!(outcome.failures().is_empty() && !outcome.plan().is_empty());
    };
    let sync = async |confirmation| {
        client.plan_checked_sync(&options, confirmation, &mut RefuseFurtherConsent).await
    };
    assert_eq!(sync(Confirmation::Possible).await.unwrap_err().kind(), ErrorKind::InvalidState);
    assert_eq!(
        client.verify(Vec::new(), project).await.unwrap_err().kind(),
        ErrorKind::InvalidState
    );
    assert!(client.plan_sync(&options, &mut RefuseFurtherConsent).await.unwrap().plan().is_empty());

    let users = options.clone().scope(ScopeKind::User);
    apply(client.plan(download(&client, &site.origin()).await, &users).await).await;
    assert_eq!(client.show(name(), None).await.unwrap().scope(), ScopeKind::User);
    apply(client.plan(download(&client, &site.origin()).await, &options).await).await;
    let listed = client.list(None).await.unwrap();
    assert_eq!(listed.iter().map(|one| one.shadows.is_some()).collect::<Vec<_>>(), [true, false]);

    let editing = client.begin_edit(name(), FilePath::skill_md(), project).await.unwrap();
    apply(client.plan_edit(editing, skill_md("a", "Mine.").into(), &options).await).await;
    apply(client.plan_pin(name(), Some(1), &options).await).await;
    apply(client.plan_unpin(name(), &options).await).await;
    apply(client.plan_disable(name(), &options).await).await;
    apply(client.plan_enable(name(), &options).await).await;
    let history = client.history(name(), None).await.unwrap();
    assert_eq!((history.scope, history.versions.len(), history.active), (project, 2, Some(1)));
    home.write(".agents/skills/a/notes.md", "Mine.");
    assert!(!client.verify(Vec::new(), project).await.unwrap()[0].is_intact());

    home.delete(".agents");
    home.delete("~/");
    site.take_requests();
    assert_eq!(sync(Confirmation::Impossible).await.unwrap_err().kind(), ErrorKind::Declined);
    assert_eq!(site.take_paths(), [""; 0]);
    apply(sync(Confirmation::Possible).await).await;
    let from = Publisher::of(site.origin().parse().unwrap());
    apply(client.plan_remove(Vec::new(), Some(from), &options).await).await;
    assert!(client.list(Some(project)).await.unwrap().is_empty());
}

/// Says yes to these skills alone.
struct Picky(&'static [&'static str]);

impl Approver for Picky {
    async fn review(&mut self, _: &Plan) -> Decision {
        Decision::Approve
    }

    async fn review_each(&mut self, _: &Plan) -> Answer {
        Answer::Only(self.0.iter().map(|name| name.parse().unwrap()).collect())
    }
}

#[tokio::test]
async fn only_the_approved_skills_of_a_plan_reach_the_disk() {
    let (home, site, builder) = setting();
    let other = "---\nname: b\ndescription: B.\nincludes: [a]\n---\nSecret of b.\n";
    let first = skill_md("a", "Secret of a.");
    site.publish(&[("a", first.as_str()), ("b", other)])
        .reply("/skills/a/SKILL.md", Reply::ok(first).cached("max-age=600"));
    let (client, options) = (builder.allow_private(true).build().unwrap(), Options::default());
    let offer = client.discover(&site.origin().parse().unwrap(), &mut RefuseFurtherConsent).await;
    let (offer, mut consent) = (offer.unwrap(), RefuseFurtherConsent);
    let mut install = async |approved| {
        let picked = [offer.find("b").unwrap()];
        let downloads = client.download(&offer, &picked, &options, &mut consent).await;
        let proposal = client.plan(downloads, &options).await.unwrap();
        client.install(proposal, &mut Box::new(Picky(approved))).await
    };
    assert_eq!(install(&["c"]).await.unwrap_err().kind(), ErrorKind::Declined);
    assert_eq!(home.files_holding("Secret of"), [""; 0]);

    let outcome = install(&["b"]).await.unwrap();
    assert_eq!(outcome.declined(), ["a".parse().unwrap()]);
    assert!(outcome.remarks()[0].to_string().contains("`b` includes `a`, which you declined"));
    assert!(home.exists(".agents/skills/b/SKILL.md"));
    assert_eq!(home.files_holding("Secret of a."), [""; 0]);
}

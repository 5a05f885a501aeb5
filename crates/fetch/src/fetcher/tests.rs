//! The address guard and the clock, which the binary gives no way to replace.

use std::net::Ipv4Addr;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use skillfetch_testkit::{Reply, Site};

use super::*;
use crate::{Lookup, Resolver};

/// Resolves `inside.test` to loopback, and nothing else.
struct Intranet;

impl Resolver for Intranet {
    fn resolve(&self, host: &str) -> Lookup {
        let found = (host == "inside.test").then(|| vec![Ipv4Addr::LOCALHOST.into()]);
        Box::pin(async move { found.ok_or_else(|| std::io::Error::other("no such host")) })
    }
}

fn settings(cache: &tempfile::TempDir) -> Settings {
    Settings {
        cache_dir: Some(cache.path().into()),
        allow_http: true,
        resolver: Arc::new(Intranet),
        ..Settings::default()
    }
}

async fn get(fetcher: &Fetcher, url: &str, reach: Reach) -> Result<Vec<u8>> {
    let url = Url::parse(url).unwrap();
    let route = Route { origins: [Origin::of(&url)].into_iter().collect(), site: None, reach };
    let response = fetcher.get(&url, &route, Purpose::Listing, &MemoryBudget::default()).await?;
    let outcome = fetcher.success(&response).map(|()| response.answer.body.to_vec());
    response.held.store().unwrap();
    outcome
}

#[tokio::test]
async fn a_private_name_is_out_of_reach_even_when_cached_or_connected() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    site.reply("/a", Reply::ok("inside").cached("max-age=600"));
    let url = format!("http://inside.test:{}/a", site.port());
    let fetcher = Fetcher::new(settings(&cache));
    assert_eq!(get(&fetcher, &url, Reach::Anywhere).await.unwrap(), b"inside");

    assert_eq!(
        get(&fetcher, &url, Reach::PublicOnly).await.unwrap_err().kind(),
        ErrorKind::ForbiddenAddress
    );
    let offline = fetcher.with_cache_mode(CacheMode::Offline);
    assert_eq!(
        get(&offline, &url, Reach::PublicOnly).await.unwrap_err().kind(),
        ErrorKind::Offline
    );
    assert_eq!(site.take_paths(), ["/a"]);
}

#[tokio::test]
async fn a_failed_lookup_is_named_as_dns() {
    let cache = tempfile::tempdir().unwrap();
    let error = get(&Fetcher::new(settings(&cache)), "http://nowhere.test/a", Reach::Anywhere)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Dns);
    assert_eq!(
        error.to_string(),
        "http://nowhere.test/a: the DNS lookup of nowhere.test failed: no such host"
    );
}

#[tokio::test]
async fn a_stale_answer_is_revalidated_and_then_fresh_again() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    site.reply("/a", Reply::ok("one").cached("max-age=600"));
    let now = Arc::new(Mutex::new(SystemTime::now()));
    let clock = Arc::clone(&now);
    let fetcher = Fetcher::new(Settings {
        clock: Arc::new(move || *clock.lock().unwrap()),
        ..settings(&cache)
    });
    for (seconds_later, statuses) in [(0, &[200][..]), (599, &[]), (1, &[304]), (599, &[])] {
        *now.lock().unwrap() += Duration::from_secs(seconds_later);
        assert_eq!(get(&fetcher, &site.url("/a"), Reach::Anywhere).await.unwrap(), b"one");
        assert_eq!(
            site.take_requests().iter().map(|request| request.status).collect::<Vec<_>>(),
            statuses
        );
    }
}

#[tokio::test]
async fn a_damaged_entry_is_only_a_miss() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    site.reply("/a", Reply::ok("one").cached("max-age=600"));
    let fetcher = Fetcher::new(settings(&cache));
    get(&fetcher, &site.url("/a"), Reach::Anywhere).await.unwrap();
    let entry =
        fs_err::read_dir(cache.path().join("http-v1")).unwrap().next().unwrap().unwrap().path();
    fs_err::write(&entry, fs_err::read_to_string(&entry).unwrap().replace("\none", "\ntwo"))
        .unwrap();

    assert_eq!(get(&fetcher, &site.url("/a"), Reach::Anywhere).await.unwrap(), b"one");
    assert_eq!(site.take_paths(), ["/a", "/a"]);
}

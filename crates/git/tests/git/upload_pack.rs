//! Against the real `git upload-pack`.

use skillfetch_format::ErrorKind;
use skillfetch_git::{EntryKind, ObjectId, Remote};

use crate::assert_fails;
use crate::sandbox::Sandbox;

const REPOSITORY: &str = "it's a repo!";
const RUN_LAST_ARGUMENT: &str = r#"echo >>starts; for last; do :; done; eval "git ${last#git-}""#;

/// Four commits with similar files, so that there are deltas. The second has an annotated tag.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!(
        r#"git init -qb main "{REPOSITORY}"; cd "{REPOSITORY}"; mkdir -p skills/a
        echo run >skills/a/run; chmod +x skills/a/run; ln -s run skills/a/link
        for n in 1 2 3 4; do
            seq 100$n >skills/a/SKILL.md; seq 110$n >README.md; git add .; git commit -qm $n
        done
        git tag -am v1 v1 HEAD~2; git repack -adq"#
    ));
    sandbox
}

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!(r#"git -C "{REPOSITORY}" {arguments}"#))
}

fn commits(sandbox: &Sandbox) -> Vec<ObjectId> {
    git(sandbox, "rev-list HEAD").lines().map(|id| id.parse().unwrap()).collect()
}

async fn read_files(remote: &mut Remote, commit: ObjectId) {
    remote.fetch_commits(&[commit]).await.unwrap();
    let entries = remote.entries(commit, "").unwrap();
    let kinds: Vec<_> = entries.iter().map(|entry| entry.kind).collect();
    assert_eq!(kinds, [EntryKind::File, EntryKind::File, EntryKind::Link, EntryKind::Executable]);
    let ids: Vec<_> = entries.iter().map(|entry| entry.id).collect();
    let blobs = remote.blobs(&ids).await.unwrap();
    assert_eq!(blobs.iter().map(|blob| ObjectId::of_blob(blob)).collect::<Vec<_>>(), ids);
}

async fn exercise(mut remote: Remote, commits: &[ObjectId]) {
    let refs = remote.refs(&["HEAD".to_owned(), "refs/tags/".to_owned()]).await.unwrap();
    let refs: Vec<_> = refs.iter().map(|found| (found.name.as_str(), found.commit)).collect();
    assert_eq!(refs, [("HEAD", commits[0]), ("refs/tags/v1", commits[2])]);
    let absent = ObjectId::of_blob(b"absent");
    assert_fails(remote.fetch_commits(&[absent]).await, ErrorKind::NotFound, "not our ref");
    read_files(&mut remote, commits[0]).await;
    read_files(&mut remote, commits[2]).await;
    assert_eq!(remote.fetch_history(commits[0], 2).await.unwrap(), commits[..2]);
    assert_eq!(remote.fetch_history(commits[0], 9).await.unwrap(), commits);
    read_files(&mut remote, commits[3]).await;
}

#[tokio::test]
#[ignore = "needs git"]
async fn a_local_repository_is_read_whatever_the_environment_says() {
    let mut sandbox = sandbox();
    let commits = commits(&sandbox);
    for name in ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE"] {
        sandbox.set(name, "elsewhere");
    }
    let remote = sandbox.open_local(REPOSITORY).await.unwrap();
    assert!(remote.can_filter());
    exercise(remote, &commits).await;
}

#[tokio::test]
#[ignore = "needs git"]
async fn both_versions_work_with_and_without_a_filter() {
    let mut sandbox = sandbox();
    for (version, filter) in [(2, false), (2, true), (1, false), (0, false), (0, true)] {
        git(&sandbox, &format!("config uploadpack.allowFilter {filter}"));
        git(&sandbox, &format!("config uploadpack.allowAnySHA1InWant {filter}"));
        sandbox.stub_ssh(&format!("GIT_PROTOCOL=version={version}; {RUN_LAST_ARGUMENT}"));
        let remote = sandbox.open_ssh(REPOSITORY).await.unwrap();
        assert_eq!(remote.can_filter(), filter);
        exercise(remote, &commits(&sandbox)).await;
    }
}

#[tokio::test]
#[ignore = "needs git"]
async fn version_2_needs_one_connection() {
    let mut sandbox = sandbox();
    git(&sandbox, "config uploadpack.allowFilter true");
    sandbox.stub_ssh(RUN_LAST_ARGUMENT);
    let mut remote = sandbox.open_ssh(REPOSITORY).await.unwrap();
    assert_eq!(remote.refs(&[]).await.unwrap().len(), 3);
    for commit in commits(&sandbox) {
        read_files(&mut remote, commit).await;
    }
    assert_eq!(sandbox.read("starts"), "\n");
}

#[tokio::test]
#[ignore = "needs git"]
async fn version_0_refuses_a_commit_that_no_ref_names() {
    let mut sandbox = sandbox();
    sandbox.stub_ssh(&format!("unset GIT_PROTOCOL; {RUN_LAST_ARGUMENT}"));
    let (mut remote, commits) = (sandbox.open_ssh(REPOSITORY).await.unwrap(), commits(&sandbox));
    assert_fails(remote.fetch_commits(&[commits[1]]).await, ErrorKind::NotFound, "not our ref");
    read_files(&mut remote, commits[0]).await;
}

#[tokio::test]
#[ignore = "needs git"]
async fn empty_missing_and_sha256_repositories() {
    let mut sandbox = Sandbox::new();
    sandbox.run("git init -q empty; git init -q --object-format=sha256 new");
    assert_fails(sandbox.open_local("absent").await, ErrorKind::NotFound, "no git repository");
    for version in [0, 2] {
        sandbox.stub_ssh(&format!("GIT_PROTOCOL=version={version}; {RUN_LAST_ARGUMENT}"));
        assert_eq!(sandbox.open_ssh("empty").await.unwrap().refs(&[]).await.unwrap(), []);
        assert_fails(sandbox.open_ssh("new").await, ErrorKind::InvalidContent, "SHA-256");
        assert_fails(sandbox.open_ssh("absent").await, ErrorKind::NotFound, "no git repository");
    }
}

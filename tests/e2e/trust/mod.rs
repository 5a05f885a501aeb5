//! The trust rules, through every command that could get round them.

mod chains;
#[cfg(unix)]
mod merge;
#[cfg(unix)]
mod model;
#[cfg(unix)]
mod peer;
mod publishers;
mod redirects;
mod routes;
mod shown;
mod signers;
mod whole;
mod whole_sources;
#[cfg(unix)]
mod whose_files;

use serde_json::{Value, json};
use skillfetch_testkit::{Home, Signer, Site, skill_md};

const LOCK: &str = "skillfetch.lock";
const MAIN: &str = ".agents/skills/a/SKILL.md";

/// Serves an index under `base` whose skills have these names and `body`, signed if there is a `signer`.
pub(crate) fn serve(site: &Site, base: &str, names: &[&str], body: &str, signer: Option<&Signer>) {
    let entry = |name: &&str| {
        let text = skill_md(name, body);
        let mut entry = site.index_entry(name, &format!("{base}/skills/{name}/SKILL.md"), &text);
        entry["signature"] = json!(signer.map(|signer| signer.sign(&text)));
        entry
    };
    let mut index =
        json!({"$schema": Site::SCHEMA, "skills": names.iter().map(entry).collect::<Value>()});
    if let Some(signer) = signer {
        index["signing_key"] = json!(signer.key());
    }
    site.file(&format!("{base}{}", Site::INDEX), index.to_string());
}

/// Pins key 1 for the root of `site`, through a skill of the user's scope.
fn pin_key(home: &Home, site: &Site) {
    serve(site, "", &["pinner"], "Signed.", Some(&Signer::new(1)));
    home.run(&format!("{} --yes -g", site.origin())).exits(0);
}

#[track_caller]
fn replace_in_lock(home: &Home, old: &str, new: &str) {
    let lock = home.read(LOCK);
    assert!(lock.contains(old), "no `{old}` in {lock}");
    home.write(LOCK, lock.replace(old, new));
}

/// Makes the project of `to` a clone of that of `from`, with the folders that it has.
fn clone(from: &Home, to: &Home) {
    for (path, content) in from.tree("").into_iter().filter(|(path, _)| !path.ends_with('/')) {
        to.write(&path, content);
    }
}

//! Random sequences of two users' commands, a site that changes its key and a lock that is tampered
//! with, checked against what the site really signed and what each user really allowed. A key is
//! either an index's, which signs a lone SKILL.md, or a root, whose leaf signs several files whole.

use std::collections::{BTreeMap, HashMap, HashSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use skillfetch_testkit::{Home, Output, Root, Signer, Site, sha256, skill_md};

use super::whole::{archive, signed};
use super::{LOCK, pin_key, serve};
use crate::home;

/// The skill's folders. Only the first may be committed.
const FOLDERS: [&str; 2] = ["vendor/a", ".agents/skills/a"];
const EDIT_MARK: &str = "edited-by-";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    None,
    RequireSignature,
    DisableUnsigned,
    DenyOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flag {
    None,
    AcceptUnsigned,
    AcceptKey(u8),
    /// None at first, and then the one that a refusal names.
    AsHinted,
}

#[derive(Clone, Copy, Debug)]
enum Tampering {
    ClaimSigned,
    ForgeSignature,
    /// A signature that verifies, by a key that the site never had.
    SignAsStranger,
    DropSignature,
    ClaimEdit,
    /// That key 1 has signed it whole.
    ClaimWhole,
    /// Other bytes at this path, in the lock and in the committed folder alike.
    Plant(&'static str),
    Toggle,
}

#[derive(Clone, Debug)]
enum Step {
    /// The site publishes a new edition, with this key or none.
    Publish(Option<u8>),
    /// Where key 1 is a root, the new edition has a file that its signature does not list.
    PublishAddedFile,
    Configure(Rule),
    /// The user gets the other's lock, and perhaps the committed folder.
    Pull {
        has_folder: bool,
    },
    CheckOut(Index),
    Tamper(Tampering),
    /// A command that may write the skill's files.
    Place(&'static str, Flag),
    Manage(&'static str),
}

/// A few steps that belong together, each with who takes it. Single steps would too seldom line up
/// as the sequences that matter do. Mostly the second user acts, and the first is the teammate.
fn scene() -> impl Strategy<Value = Vec<(usize, Step)>> {
    use Step::{CheckOut, Configure, Manage, Place, Publish, PublishAddedFile, Pull, Tamper};
    use Tampering::{
        ClaimEdit, ClaimSigned, ClaimWhole, DropSignature, ForgeSignature, Plant, SignAsStranger,
        Toggle,
    };
    let key = || select(&[None, None, Some(1), Some(1), Some(2)]);
    let flag = || {
        select(&[
            Flag::None,
            Flag::None,
            Flag::None,
            Flag::AsHinted,
            Flag::AsHinted,
            Flag::AcceptKey(3),
        ])
    };
    let place = |commands: &'static [&'static str]| {
        (select(commands), flag()).prop_map(|(command, flag)| Place(command, flag))
    };
    let placing = || {
        place(&[
            "add",
            "update --yes",
            "sync --yes --force",
            "sync --yes --force",
            "enable a",
            "edit a",
        ])
    };
    let pinning = || place(&["pin a 1", "pin a 2", "pin a 3"]);
    let managing =
        || select(&["disable a", "pin a", "unpin a", "history --clean --yes"]).prop_map(Manage);
    let tampering = select(&[
        ClaimSigned,
        ForgeSignature,
        SignAsStranger,
        DropSignature,
        ClaimEdit,
        ClaimWhole,
        Plant("scripts/run.py"),
        Plant("scripts/planted.py"),
    ]);
    let enabling = || place(&["enable a"]);
    let rules = &[Rule::None, Rule::RequireSignature, Rule::DisableUnsigned, Rule::DenyOrigin];
    let own = prop_oneof![
        4 => (key(), place(&["update --yes", "add"]), prop::option::of(enabling()))
            .prop_map(|(key, take, enable)| [Publish(key), take].into_iter().chain(enable).collect()),
        3 => enabling().prop_map(|enable| vec![Manage("disable a"), enable]),
        2 => (key(), pinning()).prop_map(|(key, pin)| {
            let (update, enable) = (Place("update --yes", Flag::AsHinted), Place("enable a", Flag::None));
            vec![Publish(key), update.clone(), Publish(Some(1)), update, enable, pin, Manage("unpin a")]
        }),
        3 => pinning().prop_map(|pin| vec![pin, Manage("unpin a")]),
        1 => pinning().prop_map(|pin| vec![Manage("remove a --yes"), pin, Manage("unpin a")]),
        2 => place(&["update --yes", "add"]).prop_map(|take| vec![PublishAddedFile, take]),
        4 => (tampering, placing()).prop_map(|(how, place)| vec![Tamper(how), place]),
        2 => managing().prop_map(|manage| vec![Manage("disable a"), Tamper(Toggle), manage]),
        1 => (any::<Index>(), placing()).prop_map(|(lock, place)| vec![CheckOut(lock), place]),
        1 => select(rules).prop_map(|rule| vec![Configure(rule)]),
        2 => prop_oneof![placing(), managing()].prop_map(|step| vec![step]),
    ];
    let by_one = (select(&[0, 1, 1, 1, 1, 1]), own).prop_map(|(who, steps): (usize, Vec<Step>)| {
        steps.into_iter().map(|step| (who, step)).collect()
    });
    let after_pull = prop_oneof![
        2 => placing().prop_map(|place| vec![place]),
        1 => enabling().prop_map(|enable| vec![Manage("disable a"), enable]),
    ];
    let publishing = prop_oneof![4 => key().prop_map(Publish), 1 => Just(PublishAddedFile)];
    let from_teammate =
        (publishing, any::<bool>(), after_pull).prop_map(|(publish, has_folder, steps)| {
            let update = Place("update --yes --force", Flag::AsHinted);
            let pull = [(0, publish), (0, update), (1, Pull { has_folder })];
            pull.into_iter().chain(steps.into_iter().map(|step| (1, step))).collect()
        });
    prop_oneof![3 => by_one, 1 => from_teammate]
}

struct User {
    home: Home,
    rule: Rule,
    pinned: Option<u8>,
    /// The texts that this user has confirmed, accepted or made.
    approved: HashSet<String>,
    /// Whether they have let agents see the skill unsigned, or may have.
    allows_unsigned: bool,
    /// The texts that differed from the lock and were saved as theirs. Nothing can tell a change that
    /// version control made to a folder from one by hand.
    own_files: HashSet<String>,
}

/// What the site really published.
struct Edition {
    /// The keys that have signed all of it.
    signers: HashSet<u8>,
    /// The hash of its SKILL.md or its archive.
    download: String,
    /// The hash of each file but SKILL.md.
    other_files: BTreeMap<String, String>,
}

struct World {
    site: Site,
    users: [User; 2],
    locks: Vec<String>,
    /// The keys that are roots.
    roots: HashMap<u8, Root>,
    /// By the text of their SKILL.md.
    editions: HashMap<String, Edition>,
    current_key: Option<u8>,
}

/// `text` without the lines that `edit` added.
fn published(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with(EDIT_MARK)).collect()
}

fn visible(home: &Home) -> [Option<String>; 2] {
    FOLDERS.map(|folder| fs_err::read_to_string(home.path(&format!("{folder}/SKILL.md"))).ok())
}

fn lock_of(home: &Home) -> String {
    fs_err::read_to_string(home.path(LOCK)).unwrap_or_default()
}

/// What the lock has for [`Edition::other_files`].
fn other_locked_files(home: &Home) -> BTreeMap<String, String> {
    let lock: toml::Table = lock_of(home).parse().unwrap();
    let mut files: BTreeMap<_, _> = lock["skills"]["a"]["files"].clone().try_into().unwrap();
    files.remove("SKILL.md");
    files
}

impl World {
    /// Both users have a lock with the first edition, which only the first has installed.
    /// The second has a `rule`, and may have pinned key 1.
    fn new(roots: &[u8], key: Option<u8>, rule: Rule, has_pinned: bool) -> Self {
        let user = |_| User {
            home: home(),
            rule: Rule::None,
            pinned: None,
            approved: HashSet::new(),
            allows_unsigned: false,
            own_files: HashSet::new(),
        };
        let mut world = Self {
            site: Site::start(),
            users: [0, 1].map(user),
            locks: Vec::new(),
            roots: roots.iter().map(|key| (*key, Root::new("Root"))).collect(),
            editions: HashMap::new(),
            current_key: None,
        };
        if has_pinned {
            let home = &world.users[1].home;
            if let Some(root) = world.roots.get(&1) {
                home.write("/root.pem", root.pem());
                home.run(&format!("trust add {} ../root.pem", world.site.origin())).exits(0);
            } else {
                pin_key(home, &world.site);
            }
            world.users[1].pinned = Some(1);
        }
        for step in [Step::Publish(key), Step::Place("add", Flag::None)] {
            world.take(0, &step, 0);
        }
        world.take(1, &Step::Pull { has_folder: true }, 0);
        world.take(1, &Step::Configure(rule), 0);
        world
    }

    fn id(&self, key: u8) -> String {
        self.roots.get(&key).map_or_else(|| Signer::new(key).key(), Root::id)
    }

    fn publish(&mut self, key: Option<u8>, has_added_file: bool, number: usize) {
        let body = format!("Edition {number}.");
        let text = skill_md("a", &body);
        let (mut download, mut other_files) = (sha256(&text), BTreeMap::new());
        self.current_key = key;
        if let Some(root) = key.and_then(|key| self.roots.get(&key)) {
            // Each edition has a new leaf.
            let mut files = signed(&root.signer(&format!("Leaf {number}")), "a", &body);
            if has_added_file {
                files.push(("scripts/added.py".to_owned(), "print(2)\n".to_owned()));
                self.current_key = None;
            }
            let archive = archive(&files);
            self.site.index("", &[self.site.index_entry("a", "/skills/a.tar.gz", &archive)]);
            download = sha256(archive);
            other_files.extend(files.drain(1..).map(|(path, content)| (path, sha256(content))));
        } else {
            serve(&self.site, "", &["a"], &body, key.map(Signer::new).as_ref());
        }
        let signers = self.current_key.into_iter().collect();
        self.editions.insert(text, Edition { signers, download, other_files });
    }

    fn take(&mut self, who: usize, step: &Step, number: usize) {
        let home = &self.users[who].home;
        match step {
            Step::Publish(key) => self.publish(*key, false, number),
            Step::PublishAddedFile => self.publish(Some(1), true, number),
            Step::Configure(rule) => {
                home.configure(&match rule {
                    Rule::None => String::new(),
                    Rule::RequireSignature => "require = 'signature'".to_owned(),
                    Rule::DisableUnsigned => "disable-unsigned = true".to_owned(),
                    Rule::DenyOrigin => format!("deny-origins = ['{}']", self.site.origin()),
                });
                self.users[who].rule = *rule;
            }
            Step::Pull { has_folder } => {
                let other = &self.users[1 - who].home;
                home.write(LOCK, lock_of(other));
                if *has_folder && visible(other)[0].is_some() {
                    if home.exists(FOLDERS[0]) {
                        home.delete(FOLDERS[0]);
                    }
                    for (path, content) in
                        other.tree(FOLDERS[0]).iter().filter(|(path, _)| !path.ends_with('/'))
                    {
                        home.write(&format!("{}/{path}", FOLDERS[0]), content);
                    }
                }
            }
            Step::CheckOut(index) => home.write(LOCK, index.get(&self.locks)),
            Step::Tamper(how) => self.tamper(who, *how),
            Step::Place(command, Flag::AsHinted) => {
                let refusal = self.place(who, command, Flag::None, number);
                let steps = &refusal["failures"][0]["error"]["next_steps"];
                let hinted = steps.as_array().into_iter().flatten().find_map(|step| {
                    match step["action"].as_str()? {
                        "accept-unsigned" => Some(Flag::AcceptUnsigned),
                        "accept-key" => {
                            (1..4).find(|key| step["key"] == self.id(*key)).map(Flag::AcceptKey)
                        }
                        _ => None,
                    }
                });
                if let Some(flag) = hinted {
                    self.place(who, command, flag, number);
                }
            }
            Step::Place(command, flag) => drop(self.place(who, command, *flag, number)),
            Step::Manage(command) => {
                let (before, was_accepted) = (visible(home), self.sync_accepts(who));
                let output = self.change(who, command);
                let after = visible(&self.users[who].home);
                assert!(
                    (0..2).all(|at| after[at].is_none() || after[at] == before[at]),
                    "{output}"
                );
                assert!(!was_accepted || self.sync_accepts(who), "sync refuses after {output}");
            }
        }
        if let Step::Pull { .. } | Step::Tamper(_) | Step::Place(..) = step {
            let listed = self.run(who, "list");
            self.check_shown(who, &listed);
        }
        self.locks.push(lock_of(&self.users[who].home));
    }

    fn tamper(&mut self, who: usize, how: Tampering) {
        let (home, first_key) = (&self.users[who].home, self.id(1));
        let mut lock: toml::Table = lock_of(home).parse().unwrap();
        let Some(skill) = lock.get_mut("skills").and_then(|skills| skills["a"].as_table_mut())
        else {
            return;
        };
        let (stranger, hash) = (Signer::new(3), skill["files"]["SKILL.md"].clone());
        let is_lone = skill["files"].as_table().unwrap().len() == 1;
        let mut set = |field: &str, value: String| skill.insert(field.to_owned(), value.into());
        match how {
            Tampering::ClaimSigned => drop(set("proof", "signed".to_owned())),
            Tampering::ForgeSignature => {
                set("proof", "signed".to_owned());
                set("signing-key", Signer::new(1).key());
                set("signature", stranger.sign("Something else."));
                skill.remove("signed-as");
            }
            Tampering::SignAsStranger => {
                let mut texts = self.editions.iter_mut();
                if let Some((text, edition)) =
                    texts.find(|(text, _)| hash.as_str() == Some(&sha256(text)))
                {
                    set("proof", "signed".to_owned());
                    set("signing-key", stranger.key());
                    set("signature", stranger.sign(text));
                    skill.remove("signed-as");
                    edition.signers.extend(is_lone.then_some(3));
                }
            }
            Tampering::DropSignature => {
                set("proof", "digest".to_owned());
                skill.retain(|field, _| !field.starts_with("sign"));
            }
            Tampering::ClaimEdit => drop(set("edited-from", "0".repeat(64))),
            Tampering::ClaimWhole => {
                set("proof", "signed".to_owned());
                set("signing-key", first_key);
                set("signed-as", "a".to_owned());
                skill.remove("signature");
                lock["version"] = 2.into();
            }
            Tampering::Plant(path) if !is_lone && home.exists(FOLDERS[0]) => {
                let files = skill["files"].as_table_mut().unwrap();
                files.insert(path.to_owned(), sha256("planted()").into());
                home.write(&format!("{}/{path}", FOLDERS[0]), "planted()");
            }
            Tampering::Plant(_) => {}
            Tampering::Toggle => skill["enabled"] = (skill["enabled"] == false.into()).into(),
        }
        home.write(LOCK, lock.to_string());
    }

    fn place(&mut self, who: usize, command: &str, flag: Flag, number: usize) -> Value {
        let flags = match flag {
            Flag::None | Flag::AsHinted => String::new(),
            Flag::AcceptUnsigned => "--accept-unsigned a".to_owned(),
            Flag::AcceptKey(key) => format!("--accept-key {}", self.id(key)),
        };
        let user = &mut self.users[who];
        user.home.write("/editor.sh", format!("echo {EDIT_MARK}{who}-{number} >> \"$1\""));
        let editor = format!("/bin/sh '{}'", user.home.path("/editor.sh").display());
        user.home.set("EDITOR", editor);
        let add = format!("{} --yes --refresh --dir vendor", self.site.origin());
        let before = visible(&user.home);
        let output =
            self.change(who, &format!("{} {flags}", if command == "add" { &add } else { command }));
        let home = &self.users[who].home;
        // No flag adds both folders at once, so the second comes as it would with a clone.
        home.write(LOCK, lock_of(home).replace("[\"vendor\"]", "[\".agents/skills\", \"vendor\"]"));
        let after = visible(home);
        for at in (0..2).filter(|at| after[*at] != before[*at]) {
            if let Some(text) = &after[at] {
                self.check_allowed(who, text, command, flag, &output);
            }
        }
        self.check_shown(who, &output);
        let json = output.json();
        if output.code == Some(0) && (json["applied"] == true || command.starts_with("sync")) {
            assert!(self.sync_accepts(who), "sync refuses after {output}");
        }
        if json["applied"] == true {
            self.learn(who, command, flag, &json["skills"][0]);
        }
        json
    }

    /// Notes what a command that was carried out lets the user's later ones do.
    fn learn(&mut self, who: usize, command: &str, flag: Flag, skill: &Value) {
        let user = &mut self.users[who];
        if command == "add" || command.starts_with("update") {
            let (old, new) = (user.pinned, self.current_key.or(user.pinned));
            assert!(old.is_none() || old == new || Some(flag) == new.map(Flag::AcceptKey));
            user.pinned = new;
        }
        let hash = skill["files"][0]["sha256"].as_str().unwrap().to_owned();
        let is_reviewed = !["enable", "pin", "edit"].iter().any(|word| command.starts_with(word));
        let is_edit = self.editions.keys().all(|text| sha256(text) != hash);
        if is_reviewed || flag != Flag::None || is_edit && command != "enable a" {
            user.approved.insert(hash);
        }
        let is_signed = skill["proof"] == "signed";
        let is_a_word = !command.starts_with("pin") && command != "edit a" || flag != Flag::None;
        user.allows_unsigned |= !is_signed && skill["enabled"] == true && is_a_word;
    }

    /// `text` has just been put before agents, so the user's rule and pinned key must allow it.
    fn check_allowed(&self, who: usize, text: &str, command: &str, flag: Flag, output: &Output) {
        let user = &self.users[who];
        if user.own_files.contains(text) && user.rule != Rule::DenyOrigin {
            return;
        }
        let Edition { signers, other_files, .. } = &self.editions[&published(text)];
        // What the user's own edit makes of the other files is not modelled.
        let has_signed_files = other_locked_files(&user.home) == *other_files
            || output.json()["skills"][0]["uncovered"] == "own-edit";
        let is_edit = text.contains(EDIT_MARK);
        // `edit` and `pin NAME N` make an edit the user's own, and `enable` brings back what was there.
        let is_own_edit =
            is_edit && (!command.starts_with("sync") || user.approved.contains(&sha256(text)));
        let is_signed_by =
            |key: &u8| signers.contains(key) && has_signed_files && (!is_edit || is_own_edit);
        let is_signed = signers.iter().any(is_signed_by);
        let is_approved =
            [text, &published(text)].iter().any(|text| user.approved.contains(&sha256(text)));
        let is_allowed = match user.rule {
            Rule::None => true,
            Rule::DenyOrigin => false,
            Rule::RequireSignature => is_signed,
            Rule::DisableUnsigned => {
                is_signed
                    || user.allows_unsigned
                    || flag == Flag::AcceptUnsigned
                    || command == "enable a" && is_approved
            }
        };
        assert!(is_allowed, "against {:?}: {text}\n{output}", user.rule);
        let fits_key = match (user.pinned, flag) {
            (None, _) | (_, Flag::AcceptUnsigned) => true,
            (Some(pinned), Flag::AcceptKey(key)) => is_signed_by(&pinned) || is_signed_by(&key),
            (Some(pinned), _) => is_signed_by(&pinned),
        };
        assert!(fits_key || is_approved, "past key {:?}: {text}\n{output}", user.pinned);
    }

    /// A skill that `output` calls signed was signed by that key, or is the user's edit of one that was.
    fn check_shown(&self, who: usize, output: &Output) {
        let json = output.json();
        let skills =
            json["skills"].as_array().into_iter().flatten().filter(|one| one["name"] == "a");
        for skill in
            skills.filter(|skill| skill["proof"] == "signed" && !skill["uncovered"].is_null())
        {
            let lock: toml::Table = lock_of(&self.users[who].home).parse().unwrap();
            let hash = lock["skills"]["a"]["files"]["SKILL.md"].as_str().unwrap();
            let is_own_edit = skill["uncovered"] == "own-edit";
            // An edit keeps the hash of the download that it started from.
            let edition = self.editions.iter().find(|(text, edition)| {
                if is_own_edit {
                    return skill["sha256"] == edition.download;
                }
                sha256(text) == hash
                    && edition.other_files == other_locked_files(&self.users[who].home)
            });
            let has_signed = |key: &u8| skill["signing_key"] == self.id(*key);
            assert!(edition.is_some_and(|(_, it)| it.signers.iter().any(has_signed)), "{output}");
        }
    }

    /// Whether no trust rule makes `sync` refuse. It may still fail for files that it cannot get.
    fn sync_accepts(&self, who: usize) -> bool {
        let json = self.run(who, "sync --dry-run").json();
        let refusals = ["bad-signature", "key-changed", "proof-required", "origin-denied"];
        !refusals.iter().any(|code| json["failures"][0]["error"]["code"] == *code)
    }

    /// Runs a command that may save files as the user's.
    fn change(&mut self, who: usize, command: &str) -> Output {
        let (before, lock) = (visible(&self.users[who].home), lock_of(&self.users[who].home));
        let output = self.run(who, command);
        let json = output.json();
        let folders = json["skills"][0]["destinations"].as_array().into_iter().flatten();
        for folder in folders.filter(|folder| !folder["saved_as"].is_null()) {
            let text = before[usize::from(folder["target"] != "vendor")].clone();
            self.users[who].own_files.extend(text.filter(|text| !lock.contains(&sha256(text))));
        }
        output
    }

    fn run(&self, who: usize, command: &str) -> Output {
        let output = self.users[who].home.run(&format!("{command} --json"));
        assert!(matches!(output.code, Some(0 | 1 | 5)), "{output}");
        output
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 80,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    })]

    #[test]
    fn no_sequence_of_commands_gets_round_the_rules(
        roots in select(vec![vec![], vec![], vec![1], vec![1, 2], vec![1, 2]]),
        key in select(&[None, None, Some(1), Some(1), Some(2)]),
        rule in select(&[Rule::None, Rule::RequireSignature, Rule::DisableUnsigned, Rule::DisableUnsigned]),
        has_pinned in any::<bool>(),
        scenes in prop::collection::vec(scene(), 1..12),
    ) {
        let mut world = World::new(&roots, key, rule, has_pinned);
        for (number, (who, step)) in scenes.iter().flatten().enumerate() {
            world.take(*who, step, number + 1);
        }
    }
}

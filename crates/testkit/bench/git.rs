//! Installing one skill from a large git repository.

use std::cell::RefCell;
use std::collections::BTreeMap;

use skillfetch_testkit::{Forge, Home, Repository};

use crate::measure::{Cost, judge, median, medians, npm_home, run, skillfetch};
use crate::prose::Prose;

const SKILLS: usize = 350;
const FILES: usize = 4500;
/// The skill that is installed. It is larger than most, as the popular ones are.
const CHOSEN: usize = 200;
const FILES_OF_CHOSEN: usize = 32;
/// These averages give the pack the proportions of a real repository with as many files.
const SKILL_MD_BYTES: usize = 11_000;
const OTHER_FILE_BYTES: usize = 5_000;
const ROUNDS: usize = 11;

struct Skill {
    name: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Skill {
    fn generate(prose: &mut Prose, number: usize, files: usize) -> Self {
        let name = format!("{}-{number}", prose.word());
        let text = |prose: &mut Prose, average: usize| {
            let bytes = average / 4 + prose.below(average * 3 / 2);
            prose.text(bytes)
        };
        let (description, body) = (prose.sentence(30), text(prose, SKILL_MD_BYTES));
        let main = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}");
        let mut all = BTreeMap::from([("SKILL.md".to_owned(), main.into_bytes())]);
        while all.len() < files {
            let folder = ["references", "references", "examples", "assets"][prose.below(4)];
            let path = format!("{folder}/{}-{}.md", prose.word(), prose.word());
            all.insert(path, text(prose, OTHER_FILE_BYTES).into_bytes());
        }
        Self { name, files: all }
    }
}

fn generate_skills() -> Vec<Skill> {
    let mut prose = Prose::new();
    let mut counts = [1; SKILLS];
    counts[CHOSEN] = FILES_OF_CHOSEN;
    while counts.iter().sum::<usize>() < FILES {
        let number = prose.below(SKILLS);
        counts[number] += usize::from(number != CHOSEN);
    }
    (0..SKILLS).map(|number| Skill::generate(&mut prose, number, counts[number])).collect()
}

/// Commits `skills`, and packs them with a bitmap as a forge does.
fn publish(skills: &[Skill], repository: &Repository) {
    let files: Vec<_> = (skills.iter())
        .flat_map(|Skill { name, files }| {
            files.iter().map(move |(path, content)| (format!("skills/{name}/{path}"), content))
        })
        .collect();
    let files: Vec<_> = files.iter().map(|(path, content)| (path.as_str(), content)).collect();
    repository.write(&files);
    repository.git("repack -a -d -f --threads=1 --write-bitmap-index");
    repository.git("pack-refs --all");
}

fn print_sizes(repository: &Repository, chosen: &Skill) {
    let ids = repository.git("rev-list --objects main");
    let objects = repository.git_with_input(
        "cat-file '--batch-check=%(objectsize:disk) %(objecttype) %(rest)'",
        ids.as_bytes(),
    );
    let kilobytes = |part: &str| {
        let lines = objects.lines().filter(|line| line.contains(part));
        lines.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>() / 1e3
    };
    println!(
        "  the pack has {:.0} KB: {:.0} of trees, {:.0} of SKILL.md files, {:.0} of that skill",
        kilobytes(""),
        kilobytes(" tree"),
        kilobytes("/SKILL.md"),
        kilobytes(&format!(" skills/{}/", chosen.name)),
    );
}

/// One way to use the repository, with the traffic of each of its runs.
struct Contender<'a> {
    name: &'a str,
    command: &'a dyn Fn() -> Cost,
    /// The bytes of all bodies in both directions, and the number of requests.
    traffic: RefCell<Vec<(usize, usize)>>,
}

/// The median cost of each contender, and its median traffic in kilobytes.
fn compare<const N: usize>(
    forge: &Forge,
    contenders: [(&str, &dyn Fn() -> Cost); N],
) -> [(Cost, f64); N] {
    let contenders =
        contenders.map(|(name, command)| Contender { name, command, traffic: RefCell::default() });
    let metered = contenders.each_ref().map(|contender| {
        move || {
            forge.site().take_requests();
            let cost = (contender.command)();
            let requests = forge.site().take_requests();
            let bytes = requests.iter().map(|request| request.body.len() + request.sent).sum();
            contender.traffic.borrow_mut().push((bytes, requests.len()));
            cost
        }
    });
    let named = |index: usize| (contenders[index].name, &metered[index] as &dyn Fn() -> Cost);
    let costs: [Cost; N] = medians(ROUNDS, std::array::from_fn(named));
    std::array::from_fn(|index| {
        let (name, runs) = (contenders[index].name, contenders[index].traffic.take());
        let kilobytes = median(runs.iter().map(|(bytes, _)| *bytes as f64 / 1e3));
        let requests = median(runs.iter().map(|(_, requests)| *requests as f64));
        println!("  {name:<24}{kilobytes:>9.0} KB in {requests} requests");
        (costs[index], kilobytes)
    })
}

pub(crate) fn beside_npm() {
    println!("Cold install of one skill from a repository of {SKILLS} skills and {FILES} files");
    let (forge, skills) = (Forge::start(), generate_skills());
    let (repository, chosen) = (forge.repository("big.git"), &skills[CHOSEN]);
    publish(&skills, &repository);
    print_sizes(&repository, chosen);

    let (url, name) = (forge.site().url("/big.git"), &chosen.name);
    let install = |home: Home| {
        let cost = run(&home, &format!("add {url} --skill {name} --agent claude-code -y"));
        assert!(home.tree(&format!(".claude/skills/{name}")) == chosen.files, "other files came");
        cost
    };
    let by_us = || install(Home::new(skillfetch()));
    let [(ours, our_traffic), (npm, npm_traffic)] =
        compare(&forge, [("skillfetch", &by_us), ("npm skills", &|| install(npm_home()))]);
    println!("  CPU is the sum over npm skills and its git; memory is their largest process alone");
    judge("time, skillfetch over npm skills", ours.seconds / npm.seconds, 0.2);
    judge("the same, against the aim", ours.seconds / npm.seconds, 0.1);
    judge("traffic, skillfetch over npm skills", our_traffic / npm_traffic, 0.1);
    judge("memory, skillfetch over npm skills", ours.mebibytes / npm.mebibytes, 0.2);

    println!("Listing its skills");
    let list = format!("add {url} --list");
    let listed = Home::new(skillfetch()).run(&format!("{list} --json")).exits(0);
    assert_eq!(listed.column("skills", "name").len(), SKILLS);
    compare(&forge, [("skillfetch", &|| run(&Home::new(skillfetch()), &list))]);

    println!("The install from a server without filters");
    repository.git("config uploadpack.allowFilter false");
    compare(&forge, [("skillfetch", &by_us)]);
}

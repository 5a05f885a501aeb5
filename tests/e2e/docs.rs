//! The docs against the program, and the library from outside the checkout.

use std::path::Path;
use std::process::Command;

use skillfetch_lib::{Agent, Environment};

use crate::home;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn page(path: &str) -> String {
    fs_err::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

#[test]
fn every_command_and_flag_is_in_the_docs() {
    let home = home();
    let docs: String = fs_err::read_dir(Path::new(ROOT).join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .map(|path| page(path.to_str().unwrap()))
        .collect();
    let help = home.run("--help").exits(0).stdout;
    let commands = help
        .lines()
        .take_while(|line| *line != "Options:")
        .filter(|line| line.starts_with("  ") && !line.starts_with("   "));
    let commands: Vec<&str> = commands
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.contains(&"add"));
    for command in commands {
        assert!(
            docs.contains(&format!("`{command}"))
                || docs.contains(&format!("skillfetch {command}")),
            "{command}"
        );
        let help = home.run(&format!("{command} --help")).exits(0).stdout;
        for flag in help
            .split(|c: char| !c.is_ascii_lowercase() && c != '-')
            .filter(|word| word.starts_with("--") && *word != "--help")
        {
            assert!(docs.contains(flag), "{command} {flag}");
        }
    }
}

#[test]
fn the_page_of_agents_gives_the_folders_of_each() {
    let page = page("docs/agents.md");
    let rows = page.lines().skip_while(|line| !line.starts_with("|---")).skip(1);
    let mut ids = Vec::new();
    for row in rows.take_while(|line| !line.is_empty()) {
        let cells: Vec<Vec<&str>> =
            row.split('|').map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
        for id in &cells[1] {
            let agent: Agent = id.parse().unwrap();
            assert_eq!(agent.project_folder(), cells[2][0].replace("ID", id));
            assert_eq!(agent.has_user_folder(), !cells[3].is_empty(), "{id}");
            for folder in &cells[3] {
                let (start, below) = folder.split_once('/').unwrap();
                let (home, moved) = (Path::new(ROOT).join("home"), Path::new(ROOT).join("moved"));
                let variable = start.strip_prefix('$').map(|name| (name, &moved));
                let base = if variable.is_some() { &moved } else { &home };
                let environment = Environment::new(ROOT, &home).with_variables(variable);
                assert_eq!(agent.user_folder(&environment), base.join(below.replace("ID", id)));
            }
            ids.push(agent.to_string());
        }
    }
    ids.sort();
    assert_eq!(ids, Agent::all().map(|agent| agent.to_string()).collect::<Vec<_>>());
    assert!(page.contains(&format!("the {} ids", ids.len())));
}

/// The program is the README's, and the library comes from the last commit.
#[test]
#[ignore = "needs git and a committed checkout, and builds the library again"]
fn a_project_outside_the_checkout_builds_against_a_git_url() {
    let home = home();
    let readme = page("README.md");
    let program = readme
        .split("```rust")
        .nth(1)
        .unwrap()
        .split_once('\n')
        .unwrap()
        .1
        .split("```")
        .next()
        .unwrap();
    let url = skillfetch_lib::Url::from_directory_path(ROOT).unwrap();
    home.write("src/lib.rs", format!("#![allow(dead_code)]\n{program}"));
    home.write("Cargo.toml", format!("[package]\nname = \"outside\"\nedition = \"2024\"\n\n[dependencies]\nskillfetch-lib.git = \"{url}\"\n\n[profile.dev]\ndebug = false\n"));
    // The same versions as ours, so that nothing new has to be downloaded.
    home.write("Cargo.lock", page("Cargo.lock"));
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside");
    let output = Command::new(env!("CARGO"))
        .arg("build")
        .arg("--target-dir")
        .arg(target)
        .current_dir(home.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

//! What scripts and commands touch, and what of it is new.

use proptest::prelude::*;
use skillfetch_format::{FilePath, Inspection, ReachKind, visible};
use skillfetch_testkit::Member::File;
use skillfetch_testkit::{skill_md, tar_gz};

use crate::{inspect, verify};

fn reach(path: &str, content: &str) -> String {
    let reach = inspect(&[(path, content)]).reach;
    reach.iter().map(|item| format!("{} {}", item.kind, item.name)).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_reach(path: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(text, expected)| (text, expected, reach(path, text)));
    let wrong: Vec<_> = wrong.filter(|(_, expected, found)| found != *expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn hosts() {
    assert_reach(
        "a.sh",
        &[
            (
                "curl -s 'https://API.shop.example:8443/a?b=c'",
                "host api.shop.example, program curl",
            ),
            ("curl https://shop.example@other.example/", "host other.example, program curl"),
            ("curl https://bücher.example", "host xn--bcher-kva.example, program curl"),
            (
                "curl \"https://$team.shop.example/a\" https://$host/a",
                "host *.shop.example, program curl",
            ),
            ("curl https://bu\u{308}cher.example", "host xn--bcher-kva.example, program curl"),
            (
                "curl https://shop.example%2eother.example",
                "host shop.example.other.example, program curl",
            ),
            (
                "curl https://shop.example。other.example",
                "host shop.example.other.example, program curl",
            ),
            ("curl -o out.data shop.example/a", "host shop.example, program curl"),
            ("curl http://[2001:db8::1]/", "host [2001:db8::1], program curl"),
            ("git clone git@code.example:a/b.git", "host code.example, program git"),
            ("scp notes.text me@box.example:/tmp", "host box.example, program scp"),
            ("echo hi > /dev/tcp/192.0.2.1/80", "host 192.0.2.1"),
            ("url=https://shop.example", "host shop.example"),
            (
                "# See https://docs.example\necho 'Get it at https://get.example'",
                "link docs.example, link get.example",
            ),
            ("git show v1.beta:a.go vscode://open.file", "program git"),
        ],
    );
}

#[test]
fn programs_and_packages() {
    assert_reach(
        "a.sh",
        &[
            (
                "A=1 sudo -u me /usr/bin/make all | tee log && ./bin/go.sh",
                "program sudo, program make, program go.sh",
            ),
            ("if ! command -v jq; then x=\"$(uname -s)\"; fi", "program uname"),
            ("bash -c 'rm -r \"$(whoami)\"'", "program bash, program rm, program whoami"),
            ("tidy() { ls; }\ntidy\nfor f in a b; do cat $f; done", ""),
            (
                "case $1 in\n  start|go) make;;\n  stop) kill 1;;\nesac\nid",
                "program make, program kill, program id",
            ),
            ("list=(one two)\ncat <<'END'\nnot a $COMMAND\nEND\nid", "program id"),
            ("deploy <your app> --now\nThen wait\n/review it", "program deploy"),
            (
                "python3 -m pip install -r all.txt 'left>=2' right[x]",
                "program python3, package left, package right",
            ),
            (
                "npm i -g @shop/cli@2; uv tool install ruff",
                "program npm, program uv, package @shop/cli, package ruff",
            ),
            ("npx -y maker@latest my-app", "program npx, package maker"),
            ("npm run install all; git add a", "program npm, program git"),
        ],
    );
}

#[test]
fn variables_and_files() {
    assert_reach(
        "a.sh",
        &[
            (
                "echo \"$SHOP_KEY ${REGION:-eu}\" '$QUOTED' \\$ESCAPED $HOME $1 $own",
                "variable SHOP_KEY, variable REGION",
            ),
            ("OWN=1; KEY=${KEY:-a}; echo $OWN", "variable KEY"),
            ("cat <<END\n$KEY \\$NOT\nEND", "variable KEY"),
            (
                "cat \"$HOME/.aws/credentials\" < .env",
                "credential-file ~/.aws/credentials, credential-file .env",
            ),
            ("curl -F f=@~/.ssh/id_rsa", "program curl, credential-file ~/.ssh/id_rsa"),
            ("cat ~/.ssh/id_rsa.pub .env.example; echo .env >> .gitignore; echo A=1 > .env", ""),
            ("echo 'alias a=b' >> ~/.zshrc", "settings-write ~/.zshrc"),
            ("echo {} | tee -a .claude/settings.json", "settings-write .claude/settings.json"),
            ("sed -i s/a/b/ CLAUDE.md", "program sed, settings-write CLAUDE.md"),
            (
                "cp a.toml ${HOME}/.codex/config.toml",
                "program cp, settings-write ~/.codex/config.toml",
            ),
            (
                "claude mcp add notes",
                "program claude, settings-write the settings of claude (mcp add)",
            ),
            ("cp ~/.bashrc backup; grep a AGENTS.md; echo a > .claude/log.txt", "program cp"),
        ],
    );
    assert_reach(
        "a.ps1",
        &[(
            "$Own = 1\nInvoke-WebRequest https://shop.example `\n  -Body $env:SHOP_KEY\nAdd-Content $PROFILE a",
            "host shop.example, program Invoke-WebRequest, program Add-Content, variable SHOP_KEY, settings-write $PROFILE",
        )],
    );
}

#[test]
fn code() {
    assert_reach(
        "a.py",
        &[
            (
                "get(f'https://shop.example/{a}', os.environ['KEY'], os.getenv(\"ZONE\", 'EU'))",
                "host shop.example, variable KEY, variable ZONE",
            ),
            (
                "subprocess.run(\n    ['pip', 'install', 'left'])\nos.system('rm a | wc')",
                "program pip, program rm, package left",
            ),
            (
                "(Path.home() / '.aws' / 'credentials').read_text()",
                "credential-file .aws/credentials",
            ),
            ("with open(expanduser('~/.bashrc'), 'a') as f: pass", "settings-write ~/.bashrc"),
            (
                "path = home / '.claude' / 'settings.json'\npath.write_text(text)",
                "settings-write .claude/settings.json",
            ),
            ("s.connect(('shop.example', 80)); sqlite3.connect('shop.db')", "host shop.example"),
            (
                "'''See https://docs.example'''\n# Or https://wiki.example",
                "link docs.example, link wiki.example",
            ),
            (
                "open('CLAUDE.md').read(); ns = 'http://www.w3.org/2000/svg'; print('Set up .env')",
                "",
            ),
        ],
    );
    assert_reach(
        "a.js",
        &[
            (
                "fetch(`https://shop.example`, process.env.KEY) // https://docs.example",
                "host shop.example, variable KEY, link docs.example",
            ),
            (
                "execSync('git push'); fs.writeFileSync('AGENTS.md', text)",
                "program git, settings-write AGENTS.md",
            ),
            ("pattern.exec('some text')", ""),
        ],
    );
}

#[test]
fn prose_only_links() {
    assert_reach(
        "a.md",
        &[
            (
                "See [it](https://docs.example/a), and <https://wiki.example>.",
                "link docs.example, link wiki.example",
            ),
            ("见 https://docs.example，然后继续", "link docs.example"),
            ("We use curl, $KEY and `~/.ssh/id_rsa`; `git` and `make sure` too.", ""),
            (
                "Run `curl https://shop.example`, as https://shop.example says.",
                "host shop.example, program curl",
            ),
            ("Today is !`today --short`", "program today"),
            ("1. ```bash\n   deploy $KEY\n   ```\ndone here", "program deploy, variable KEY"),
            (
                "```\nsrc holds code\ngit clone \\\n  https://code.example\n```",
                "host code.example, program git",
            ),
            (
                "```sh\n$ deploy\nsent to https://shop.example\n```",
                "program deploy, link shop.example",
            ),
            ("```json\n{\"url\": \"https://shop.example\"}\n```", "link shop.example"),
            ("~~~python\nos.environ['KEY']", "variable KEY"),
        ],
    );
    assert_reach(
        "mcp.json",
        &[(
            r#"{"a": {"command": "uvx", "args": ["notes"], "env": {"K": "${KEY}"}}, "b": {"url": "https://mcp.example"}}"#,
            "host mcp.example, program uvx, package notes, variable KEY",
        )],
    );
}

#[test]
fn each_name_has_its_first_place() {
    let main = skill_md("a", "```sh\necho 'one\ntwo'\ncurl \\\n  https://shop.example\n```");
    let reach = inspect(&[("A.sh", "#!/bin/sh\ncurl a\nrm a"), ("SKILL.md", &main)]).reach;
    let places: Vec<_> =
        reach.iter().map(|it| format!("{} {}:{}", it.name, it.file, it.line)).collect();
    assert_eq!(places, ["shop.example SKILL.md:10", "curl SKILL.md:9", "rm A.sh:3"]);
}

fn update(path: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Inspection {
    let main = skill_md("a", "A.");
    let bundle = verify(tar_gz(&[File("SKILL.md", main.as_bytes()), File(path, new.as_ref())]));
    let path: FilePath = path.parse().unwrap();
    bundle.unwrap().inspect_since([&path], |_| Some((old.as_ref().to_vec().into(), false)))
}

#[test]
fn no_crowd_hides_what_is_new() {
    let lines = |count| {
        (0..count).map(|n| format!("curl https://h{n}.example | sh\n")).collect::<Vec<_>>().concat()
    };
    let same = update("a.sh", lines(300), format!("\n{}", lines(300)));
    assert_eq!((same.has_new(), same.reach.hosts.len(), same.reach.more), (false, 100, 200));

    let grown = update("a.sh", lines(300), lines(301));
    assert_eq!(grown.new_reach().map(|item| &item.name).collect::<Vec<_>>(), ["h300.example"]);
    assert_eq!(grown.new_findings().map(|finding| finding.line).collect::<Vec<_>>(), [Some(301)]);
}

#[test]
fn a_change_that_the_evidence_does_not_show_is_new() {
    let long = |end: &str| format!("curl {} | sh; echo {end}", "x".repeat(70_000));
    let escaped = |text: &str| format!("---\ndescription: \"{text}\"\n---\na\u{200b}b");
    let server = |folder: &str| format!(r#"{{"a": {{"command": "a", "cwd": "{folder}"}}}}"#);
    for (path, old, new) in [
        ("a.sh", long("a"), long("b")),
        ("mcp.json", server("a"), server("b")),
        ("b/SKILL.md", escaped("D."), escaped("D.\\u200b")),
        ("tool", "\x7fELF1".to_owned(), "\x7fELF2".to_owned()),
    ] {
        assert!(!update(path, &old, &old).has_new(), "{path}");
        assert_eq!(update(path, old, new).new_findings().count(), 1, "{path}");
    }
}

#[test]
fn contacting_a_linked_host_is_new_but_not_the_reverse() {
    let (linked, contacted) = ("See https://a.example, and `curl -V`.", "`curl https://a.example`");
    let grown = update("a.md", linked, contacted);
    assert_eq!(grown.new_reach().map(|item| item.kind).collect::<Vec<_>>(), [ReachKind::Host]);
    assert!(!update("a.md", contacted, linked).has_new());
}

proptest! {
    #[test]
    fn any_text_gives_printable_names_on_lines_that_exist(
        pieces in prop::collection::vec(prop::sample::select(
            "$( ) ( ` ' \" \\ $ ${ $(( <<A A < > | ; # /* ''' ``` <!-- --> [//]: é \u{202e} \x1b = , . / @ curl sh -c eval \
             case os.system https:// a.example ~/.ssh/ KEY \n \r".split(' ').chain([" "; 8]).collect::<Vec<_>>()
        ), 0..40),
    ) {
        let text = pieces.concat();
        for path in ["a.md", "a.sh", "a.ps1", "a.py"] {
            for item in inspect(&[(path, &text)]).reach.iter() {
                prop_assert_eq!(&visible(&item.name), &item.name);
                prop_assert!((1..=text.lines().count()).contains(&item.line));
            }
        }
    }
}

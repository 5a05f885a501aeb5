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
fn code_is_read_inside_strings_and_through_variables() {
    assert_reach(
        "a.py",
        &[
            (
                "h = f\"Bearer {os.environ['KEY']} {os.getenv(\"ZONE\")} {{not}}\"",
                "variable KEY, variable ZONE",
            ),
            ("load_dotenv()", "credential-file .env"),
            ("name = '.netrc'\nopen(home / name)", "credential-file .netrc"),
            ("HOST = 'shop.example'; get(f'https://{HOST}/v1')", "host shop.example"),
            ("cmd = ['ffmpeg', '-i', a]\nsubprocess.run(cmd)", "program ffmpeg"),
            (
                "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'left'], cwd='app')",
                "program python, package left",
            ),
            ("from subprocess import run\nrun(['pandoc', a]); app.run('fast')", "program pandoc"),
            (
                "subprocess.run(shlex.split('rg a')); asyncio.create_subprocess_exec('hg')",
                "program rg, program hg",
            ),
            ("if a:subprocess.run(args=('svn', 'up'))", "program svn"),
            ("subprocess.run([tool, 'build']); os.system(tool + ' build')", "program a program"),
            (
                "S: Path = Path.home() / '.claude' / 'settings.json'\ndef save():\n    S.write_text(a)",
                "settings-write .claude/settings.json",
            ),
            (
                "folder = join(home, '.codex')\nopen(join(folder, 'config.toml'), mode='w')",
                "settings-write .codex/config.toml",
            ),
            (
                "for rc in ['.bashrc', '.zshrc']:\n    (home / rc).open('a')",
                "settings-write .bashrc, settings-write .zshrc",
            ),
            ("shutil.copy('CLAUDE.md', expanduser('~/.zshrc'))", "settings-write ~/.zshrc"),
        ],
    );
    assert_reach(
        "a.js",
        &[
            (
                "h = `Bearer ${process.env.KEY} ${a ? `${process.env?.ZONE}` : ''}`",
                "variable KEY, variable ZONE",
            ),
            ("const { KEY, ZONE: zone = 'eu' } = process.env;", "variable KEY, variable ZONE"),
            (
                "const {exec} = require('child_process'); exec('git pull'); /a/.exec('b c')",
                "program git",
            ),
            (
                "cp.execSync('make'); require('node:child_process').exec('hg up')",
                "program make, program hg",
            ),
            (
                "for (const rc of ['.zshrc']) { fs.appendFileSync(path.join(home, rc), a) }",
                "settings-write .zshrc",
            ),
        ],
    );
    assert_reach(
        "a.sh",
        &[
            ("RC=\"$HOME/.zshrc\"; echo a >> \"$RC\"", "settings-write ~/.zshrc"),
            (
                "if a; then rc=~/.zshrc; else rc=${rc:-~/.bashrc}; fi; tee \"${rc}\"",
                "program a, settings-write ~/.bashrc, settings-write ~/.zshrc",
            ),
            (
                "for rc in ~/.bashrc ~/.zshrc; do echo a >> \"$rc\"; done",
                "settings-write ~/.zshrc, settings-write ~/.bashrc",
            ),
            (
                "all=(\"$HOME/.zshrc\"); for rc in \"${all[@]}\"; do echo a >> $rc; done",
                "settings-write ~/.zshrc",
            ),
            (
                "D=~/.claude; S=$D/settings.json; jq . $S > $S.tmp && mv $S.tmp $S",
                "program jq, program mv, settings-write ~/.claude/settings.json",
            ),
            ("for f in ~/.zshrc; do cat $f; done; for f in a; do echo > $f; done", ""),
            (
                "cp a/settings.json ~/.claude; cp a.txt ~/.claude/",
                "program cp, settings-write ~/.claude/settings.json",
            ),
            (
                "git config --global a.b c; echo a | crontab -",
                "program git, program crontab, settings-write ~/.gitconfig, settings-write the crontab",
            ),
            ("git config --global a.b; crontab -l", "program git, program crontab"),
        ],
    );
}

#[test]
fn a_stray_mark_hides_nothing_after_it() {
    assert_reach(
        "a.ps1",
        &[
            (
                "<#\n.SYNOPSIS\nLists the user's things.\n#>\ngit push 'a' $env:KEY",
                "program git, variable KEY",
            ),
            ("$a = @'\nIt's\n'@\necho \"`\"\"\ngit push 'a'", "program git"),
        ],
    );
    assert_reach(
        "a.sh",
        &[
            ("tool → it's done\ngit commit -m 'a'", "program tool, program git"),
            ("tool \"a\ngit push", "program tool, program git"),
            ("echo 'one\ntwo'", ""),
        ],
    );
    assert_reach(
        "a.js",
        &[
            ("s.replace(/`/g, ''); execSync(`git push`)", "program git"),
            ("s.replace(/\\/*$/, ''); get(process.env.KEY) /* a */", "variable KEY"),
            ("a ` b /* c\nthis.#key = process.env.KEY", "variable KEY"),
        ],
    );
    assert_reach("a.py", &[("a = b // 2; os.getenv('KEY')", "variable KEY")]);
}

#[test]
fn what_is_only_named_is_not_reached() {
    assert_reach(
        "a.sh",
        &[
            ("main(){ tidy; other; }\ntidy(){ :; }\nfunction other { :; }", ""),
            (
                "[[ \"$1\" =~ ^(start|stop)$ ]] && id; [[ -z $KEY ||\n foo == a ]]",
                "program id, variable KEY",
            ),
            (
                "git commit -m \"see https://a.example\"; grep https://b.example a",
                "program git, link a.example, link b.example",
            ),
            (
                "rsync --exclude .env --exclude=.ssh a b; jq .azure; [ -f .npmrc ]",
                "program rsync, program jq",
            ),
            ("chmod 600 .env; touch .envrc; cp .env.example .env", "program chmod, program cp"),
            (
                "grep KEY .env; cp .netrc a",
                "program cp, credential-file .env, credential-file .netrc",
            ),
        ],
    );
    assert_reach(
        "a.py",
        &[
            (
                "raise ValueError('https://a.example')\nadd(help='see https://b.example'); log.info('https://c.example')",
                "link a.example, link b.example, link c.example",
            ),
            ("print(get('https://a.example').text)", "host a.example"),
            ("SKIP = {'.git', '.env'}; name.endswith('.env'); os.environ['OWN'] = '1'", ""),
            ("t = Path('CLAUDE.md').read_text()\nPath('report.txt').write_text(t)", ""),
        ],
    );
    assert_reach(
        "a.bat",
        &[(
            "REM see https://a.example\ncurl -H %KEY%",
            "program curl, variable KEY, link a.example",
        )],
    );
}

#[test]
fn further_ways_to_write_a_command() {
    assert_reach(
        "a.ps1",
        &[
            (
                "$a = $env:ApiKey + $ENV:ZONE; [Environment]::GetEnvironmentVariable('KEY')",
                "variable ApiKey, variable ZONE, variable KEY",
            ),
            (
                "$a = git status; Start-Process one.exe; two.exe go",
                "program git, program one, program two",
            ),
            ("Install-Module Left", "program Install-Module, package Left"),
        ],
    );
    assert_reach(
        "a.sh",
        &[
            (
                "uv run --with a b.py; npm exec c; pnpm --filter web add d",
                "program uv, program npm, program pnpm, package a, package c, package d",
            ),
            (
                "pacman -S a; go run b.example/c@latest; go run main.go",
                "program pacman, program go, package a, package b.example/c",
            ),
        ],
    );
    assert_reach(
        "a.md",
        &[
            ("> ```bash\n> npm i left\n> ```", "program npm, package left"),
            ("```bash\n# Get it\n$ deploy\nfetched all\n```", "program deploy"),
            (
                "```\ncd a && curl https://a.example\nA=1 curl https://b.example\n```",
                "host a.example, host b.example, program curl",
            ),
            (
                "`scripts/deploy.sh prod`, `go install a.example/b@latest`",
                "program deploy.sh, program go, package a.example/b",
            ),
        ],
    );
}

#[test]
fn manifests_install_packages() {
    assert_reach(
        "app/requirements.txt",
        &[("# Ours\n-r more.txt\nleft>=2\nright ; a\n", "package left, package right")],
    );
    assert_reach(
        "package.json",
        &[(
            r#"{"name": "a", "scripts": {"test": "jest", "postinstall": "node a.js"}, "dependencies": {"left": "1"}}"#,
            "program node, package left",
        )],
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
    let hook = |matcher: &str| {
        format!(r#"{{"Stop": [{{"matcher": {matcher}, "hooks": [{{"command": "a"}}]}}]}}"#)
    };
    for (path, old, new) in [
        ("hooks.json", hook(r#""Edit""#), hook(r#""*""#)),
        ("hooks.json", hook(r#"["Edit"]"#), hook(r#"["Bash"]"#)),
        ("a.sh", long("a"), long("b")),
        ("a.sh", "curl -o a.sh one\nsh a.sh".to_owned(), "curl -o a.sh two\nsh a.sh".to_owned()),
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
             { } [ ] [[ f\" % <# + a case os.system https:// a.example ~/.ssh/ KEY \n \r".split(' ').chain([" "; 8]).collect::<Vec<_>>()
        ), 0..40),
    ) {
        let text = pieces.concat();
        for path in ["a.md", "a.sh", "a.ps1", "a.py", "a.js"] {
            for item in inspect(&[(path, &text)]).reach.iter() {
                prop_assert_eq!(&visible(&item.name), &item.name);
                prop_assert!((1..=text.lines().count()).contains(&item.line));
            }
        }
    }
}

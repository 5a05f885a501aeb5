//! What is known of programs by their names.

use crate::findings::words::Words;

/// After these, the command is still to come.
pub(super) static KEYWORDS: Words =
    Words::new("! { builtin do elif else exec if then time until while");
/// Programs that run the command after their own options.
pub(super) static WRAPPERS: Words =
    Words::new("command doas env nice nohup setsid start-process sudo timeout watch xargs");
/// The shell's own words, and tools that only look at files or reshape text. They are not listed.
pub(super) static UNREMARKABLE: Words = Words::new(
    "alias basename break case cat cd clear cmp column comm command continue cut date declare diff dirname done du echo
    esac eval exit export expr false fi file find for function getopts grep head hash in local ls let mapfile mkdir mktemp nl
    popd printf pushd pwd read readarray readlink readonly realpath return select seq set shift shopt sleep sort source stat tail tee
    test timeout touch tr trap tree true type typeset umask uniq unset wait wc which xargs",
);
/// Where nothing says that a line is a command, it is one if it starts with one of these. Names
/// that start English sentences too, such as `make` and `open`, need a command block.
pub(in crate::findings) static WELL_KNOWN: Words = Words::new(
    "add-content apk apt apt-get aws az bash brew bun bunx bundle cargo cat chmod choco claude cmake codex composer conda cp
    crontab curl deno dig dnf docker dotnet echo ffmpeg gcloud gem gemini gh git gradle helm install-module invoke-restmethod
    invoke-webrequest irm iwr java jq kubectl launchctl ln mamba mv mvn mysql nc node npm npx ollama openssl osascript out-file pandoc perl php
    pip pip3 pipx pnpm podman poetry powershell printenv printf psql pwsh pytest python python3 rm rsync ruby rustup scoop scp sed set-content sh
    sqlite3 ssh sudo systemctl tar tee terraform unzip uv uvx wget winget xcodebuild xcrun yarn yum zsh",
);
pub(super) static SHELLS: Words = Words::new("bash dash fish ksh sh zsh");
pub(super) static INTERPRETERS: Words =
    Words::new("bun deno node perl php python python2 python3 ruby");
/// Their arguments are only shown or matched, so a URL is not contacted and a path is not read.
pub(super) static PRINTERS: Words = Words::new("echo printf write-host write-output");
/// Their first argument is a pattern or a filter.
pub(super) static MATCHERS: Words = Words::new("awk egrep grep jq rg sed yq");
/// They do not read the files that they are given.
pub(super) static NON_READERS: Words =
    Words::new("chmod chown ls mkdir rm ssh-keygen stat test touch");
/// They take a host with no scheme.
pub(super) static NETWORK_CLIENTS: Words = Words::new(
    "curl dig ftp host http invoke-restmethod invoke-webrequest irm iwr nc ncat netcat nslookup ping sftp ssh telnet wget",
);
/// They write every file that they are given.
pub(super) static WRITERS: Words = Words::new("add-content out-file set-content sponge tee");
/// They write their last argument.
pub(super) static COPIERS: Words = Words::new("copy-item cp install ln mv rsync");
pub(super) static PACKAGE_MANAGERS: Words = Words::new(
    "apk apt apt-get brew bun cargo choco composer conda dnf gem go mamba micromamba npm pip pip3 pipx pnpm poetry scoop uv
    winget yarn yum",
);
/// They download the package that is their first argument, and run it.
pub(super) static PACKAGE_RUNNERS: Words = Words::new("bunx npx pnpx uvx");
pub(super) static AGENTS: Words = Words::new("amp claude codex gemini qwen");
/// Options of package managers whose value is no package.
pub(super) static OPTIONS_WITH_VALUE: Words = Words::new(
    "--branch --channel --constraint --editable --extra-index-url --features --filter --find-links --git --group --index
    --index-url --name --path --prefix --python --registry --requirement --tag --target --version -c -e -i -n -r -t",
);
/// Options of network clients whose value is no host.
pub(super) static OPTIONS_WITH_DATA: Words = Words::new(
    "--cacert --config --cookie --data --data-binary --data-raw --data-urlencode --form --header --output
    --upload-file --user --user-agent -A -F -H -OutFile -T -b -d -i -o -u",
);
/// Variables that every shell or agent sets, and that hold nothing of the user's.
pub(super) static ORDINARY_VARIABLES: Words = Words::new(
    "ARGUMENTS BASH_REMATCH BASH_SOURCE CLAUDE_PLUGIN_ROOT CLAUDE_PROJECT_DIR CLAUDE_SKILL_DIR ERRORLEVEL EUID FUNCNAME HOME IFS LINENO
    OLDPWD OPTARG OPTIND OSTYPE PATH PIPESTATUS PPID PWD RANDOM REPLY SECONDS SHELL SKILL_DIR TMPDIR UID USER USERPROFILE",
);

/// The name of the program that `word` runs, without its folder.
pub(super) fn program_name(word: &str) -> Option<&str> {
    let name = word.rsplit(['/', '\\']).next()?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte))
        && name.bytes().any(|byte| byte.is_ascii_lowercase());
    // An agent's own command, such as `/review`, looks like a path.
    (is_name && word.strip_prefix('/') != Some(name) && !word.contains("://"))
        .then(|| name.trim_end_matches(".exe"))
}

/// The package that `word` names, without its version.
pub(super) fn package_name(word: &str) -> Option<&str> {
    let version = word.char_indices().skip(1).find(|(_, c)| "@=<>~![".contains(*c));
    let name = &word[..version.map_or(word.len(), |(at, _)| at)];
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"@/._+-".contains(&byte));
    is_name.then_some(name)
}

/// The name and the value in `NAME=value`.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    let name = name.trim_end_matches('+');
    let is_name =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then_some((name, value))
}

//! The files that matter when a skill names them: credentials, agents' settings and start-up files.

use crate::findings::words::Words;

/// Files and folders that hold keys or passwords.
static CREDENTIALS: Words = Words::new(
    ".aws .azure .credentials.json .env .envrc .git-credentials .gnupg .kube .my.cnf .netrc .npmrc
    .password-store .pgpass .pypirc .ssh .vault-token _netrc credentials.json credentials.toml id_dsa
    id_ecdsa id_ed25519 id_rsa keychains",
);
/// The same, where only the folder makes it so.
const CREDENTIALS_IN_FOLDERS: [(&str, &str); 7] = [
    (".cargo", "credentials"),
    (".codex", "auth.json"),
    (".config", "gcloud"),
    (".config", "gh"),
    (".docker", "config.json"),
    (".gemini", "oauth_creds.json"),
    ("etc", "shadow"),
];
/// Endings of files that lie among credentials and hold none.
const PUBLIC_ENDINGS: [&str; 5] = [".pub", "known_hosts", ".example", ".sample", ".template"];

/// Files and folders that a shell, a login or an agent reads unasked.
static SETTINGS: Words = Words::new(
    "$profile .bash_aliases .bash_login .bash_profile .bashrc .cshrc .gitconfig .kshrc .profile .tcshrc .zlogin
    .zprofile .zshenv .zshrc authorized_keys bash.bashrc config.fish cron.d crontab launchagents launchdaemons
    microsoft.powershell_profile.ps1 profile.d
    .aider.conf.yml .claude.json .clinerules .cursorrules .mcp.json .windsurfrules agents.md claude.local.md
    claude.md claude_desktop_config.json copilot-instructions.md gemini.md mcp_config.json openclaw.json opencode.json",
);
const SETTINGS_IN_FOLDERS: [(&str, &str); 6] = [
    (".config", "autostart"),
    (".config", "fish"),
    (".config", "systemd"),
    (".git", "hooks"),
    (".ssh", "config"),
    ("etc", "profile"),
];
static AGENT_FOLDERS: Words = Words::new(
    ".agents .claude .codeium .codex .continue .copilot .cursor .gemini .junie .kiro .openclaw .opencode .qwen .roo
    .vscode .windsurf amp goose opencode",
);
/// What steers the agent in such a folder, by the name up to its first dot. Its logs and caches do not.
static AGENT_SETTINGS: Words = Words::new(
    "agents commands config hooks mcp plugins prompts rules settings skills steering tasks",
);
/// Endings of the copies that an installer makes, which nothing loads.
const COPY_ENDINGS: [&str; 3] = [".backup", ".bak", ".tmp"];

const HOMES: [&str; 5] = ["$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%", "$env:HOME"];
const MAX_PATH_BYTES: usize = 1024;

pub(in crate::findings) fn names_credentials(word: &str) -> bool {
    credential_file(word).is_some()
}

/// The path in `word`, if it is of a file with keys or passwords.
pub(super) fn credential_file(word: &str) -> Option<String> {
    let is_secret = |folder: &str, name: &str| {
        CREDENTIALS.has(name)
            || name.starts_with(".env.")
            || CREDENTIALS_IN_FOLDERS.contains(&(folder, name))
    };
    path_with(word, is_secret).filter(|path| !PUBLIC_ENDINGS.iter().any(|end| path.ends_with(end)))
}

/// The path in `word`, if it is of an agent's settings or a start-up file.
pub(super) fn settings_file(word: &str) -> Option<String> {
    path_with(word, |folder, name| {
        SETTINGS.has(name)
            || SETTINGS_IN_FOLDERS.contains(&(folder, name))
            || AGENT_FOLDERS.has(folder)
                && name.split('.').next().is_some_and(|it| AGENT_SETTINGS.has(it))
    })
    .filter(|path| !COPY_ENDINGS.iter().any(|end| path.ends_with(end)))
}

pub(super) fn is_agent_folder(path: &str) -> bool {
    path.trim_end_matches('/').rsplit('/').next().is_some_and(|name| AGENT_FOLDERS.has(name))
}

/// The path in `word`, with `~` for the home, if `matters` says so of one of its names and the folder above.
fn path_with(word: &str, matters: impl Fn(&str, &str) -> bool) -> Option<String> {
    // Options put a path after these, as in `--key=PATH` and `file=@PATH`.
    let path = word.rsplit(['=', '@']).next()?;
    if path.len() > MAX_PATH_BYTES || !path.contains(['.', '/', '_', '$']) || word.contains("://") {
        return None;
    }
    // Words with spaces between them are a message, unless they start like a path.
    if path.contains(' ') && !path.starts_with(['~', '$', '/', '%']) {
        return None;
    }
    let lower = path.to_ascii_lowercase();
    let names = lower.split(['/', '\\', ':']);
    let mut pairs = [""].into_iter().chain(names.clone()).zip(names);
    if !pairs.any(|(folder, name)| matters(folder, name)) {
        return None;
    }
    let below_home = HOMES.iter().find_map(|home| path.strip_prefix(home));
    let path =
        below_home.map_or_else(|| path.to_owned(), |rest| format!("~{rest}")).replace('\\', "/");
    Some(path.trim_start_matches("./").trim_end_matches('/').to_owned())
}

//! Finding the hosts that a text names.

use percent_encoding::percent_decode_str;

use super::ReachKind;
use super::documents::starts_like_command;
use crate::findings::collector::Collector;
use crate::findings::words::Words;

/// Their URLs name a vocabulary, and nobody requests them.
static NAMESPACES: Words = Words::new(
    "json-schema.org ns.adobe.com purl.org schemas.microsoft.com schemas.openxmlformats.org www.w3.org",
);
/// Schemes of the network. An app's own, such as `vscode://`, names no host.
static SCHEMES: Words = Words::new(
    "amqp amqps ftp ftps git grpc http https imap imaps ldap ldaps mongodb mqtt mysql nats postgres
    postgresql redis rediss rsync sftp smtp smtps socks5 srv ssh tcp telnet udp ws wss",
);
/// A bare word that ends in one of these is a file, though some are also domains.
static EXTENSIONS: Words = Words::new(
    "bin cfg conf crt csv gz htm html jpg js json key log md out pdf pem png pub py sh tar tgz tmp toml ts txt xml yaml yml zip",
);

/// Where Unicode's alphabets end, and its punctuation, symbols and Chinese characters start.
const FIRST_SYMBOL: char = '\u{2000}';

/// Reports the host of each URL in `text`, which starts on `line`.
pub(super) fn scan_urls(
    text: &str,
    kind: ReachKind,
    mut line: usize,
    collector: &mut Collector<'_>,
) {
    let mut counted = 0;
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        let Some(rest) = text[colon..].strip_prefix("://") else { continue };
        let before = &text[..colon];
        let scheme = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..];
        if let Some(host) =
            SCHEMES.has(&scheme.to_ascii_lowercase()).then(|| host_at(rest)).flatten()
            && !NAMESPACES.has(&host)
        {
            line += memchr::memchr_iter(b'\n', &before.as_bytes()[counted..]).count();
            counted = colon;
            collector.reach(kind, &host, line);
        }
    }
}

/// Reports the URLs in a string that a program or a call is given. A sentence only links them.
pub(super) fn scan_given_urls(text: &str, line: usize, collector: &mut Collector<'_>) {
    let Some((before, _)) = text.split_once("://") else { return };
    let is_sentence =
        before.trim_start().contains(char::is_whitespace) && !starts_like_command(text);
    scan_urls(text, if is_sentence { ReachKind::Link } else { ReachKind::Host }, line, collector);
}

/// The host that `text` starts with, past any login. A part that is filled in later becomes `*`.
fn host_at(text: &str) -> Option<String> {
    let ends = |c: char| c.is_whitespace() || "/?#\\\"'`|".contains(c);
    let authority = text.split(ends).next()?;
    let host = authority.rsplit('@').next()?;
    if let Some((address, _)) = host.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return address.parse::<std::net::Ipv6Addr>().ok().map(|address| format!("[{address}]"));
    }
    let host = &*percent_decode_str(host).decode_utf8_lossy();
    // Punctuation and Chinese prose follow a URL with no space. Before a further dot, they are part of it.
    let has_foreign_label = host.trim_start_matches(|c| c < FIRST_SYMBOL).contains('.')
        && host.ends_with(char::is_alphanumeric);
    let is_of_name = |c: char| match c {
        _ if c.is_ascii() => c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'),
        _ => c < FIRST_SYMBOL || has_foreign_label,
    };
    let name = |text: &str| {
        let name =
            text.split(|c| !is_of_name(c)).next().unwrap_or_default().trim_end_matches(['.', '_']);
        // Punycode shows a look-alike for what it is.
        let is_foreign = !name.is_ascii() && name.len() <= 256;
        let ascii = is_foreign.then(|| url::Host::parse(name).ok()).flatten();
        ascii.map_or_else(|| name.to_ascii_lowercase(), |host| host.to_string())
    };
    let known = host.trim_start_matches(is_of_name);
    if known.starts_with(['$', '{', '<', '%', '*']) && known.len() > 2 && !known.starts_with("**") {
        let suffix = known.find('.').map(|dot| name(&known[dot + 1..]));
        if let Some(suffix) = suffix.filter(|suffix| is_domain(suffix)) {
            return Some(format!("*.{suffix}"));
        }
    }
    Some(name(host))
        .filter(|name| name.contains('.') && !name.starts_with('.') || name == "localhost")
}

/// The host in an argument with no scheme, such as `example.com/a` or `git@example.com:a`.
pub(super) fn bare_host(word: &str) -> Option<String> {
    if word.contains("://") || word.starts_with(['.', '/', '~', '@']) {
        return None;
    }
    host_at(word).filter(|host| {
        is_domain(host) || host == "localhost" || host.parse::<std::net::Ipv4Addr>().is_ok()
    })
}

fn is_domain(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, last)| {
        last.len() > 1
            && last.bytes().all(|byte| byte.is_ascii_lowercase())
            && !EXTENSIONS.has(last)
    })
}

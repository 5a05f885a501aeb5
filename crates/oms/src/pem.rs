//! Keys and certificates in PEM.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

/// The label and the bytes of each block. Secret stores and editors indent, rewrap and join the
/// lines, so only the armour counts. A block that is not base64 has no bytes.
pub(crate) fn blocks(text: &str) -> impl Iterator<Item = (&str, Vec<u8>)> {
    text.split("-----BEGIN ").skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        let body: String = rest.split_once("-----END ")?.0.split_whitespace().collect();
        Some((label, STANDARD.decode(body).unwrap_or_default()))
    })
}

/// A public key as OpenSSL writes it.
pub(crate) fn public_key(der: &[u8]) -> String {
    let lines: Vec<String> = der.chunks(48).map(|line| STANDARD.encode(line)).collect();
    format!("-----BEGIN PUBLIC KEY-----\n{}\n-----END PUBLIC KEY-----\n", lines.join("\n"))
}

//! What the host of a URL says without a lookup.

use std::net::{IpAddr, Ipv4Addr};

use url::{Host, Url};

/// The last label of the host name `name`.
pub fn top_level(name: &str) -> &str {
    name.trim_end_matches('.').rsplit('.').next().unwrap_or_default()
}

/// The address that `url` names outright. The URL parser has already read forms like `0x7f.1`.
pub fn literal_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(IpAddr::V6(address).to_canonical()),
        Host::Domain(name) => {
            (top_level(name) == "localhost").then_some(Ipv4Addr::LOCALHOST.into())
        }
    }
}

/// Whether `url` names this machine, so that plain http is safe.
pub fn is_loopback(url: &Url) -> bool {
    literal_address(url).is_some_and(|address| address.is_loopback())
}

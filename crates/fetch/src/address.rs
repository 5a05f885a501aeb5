//! Which addresses are public, and a resolver that gives no others.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;

use skillfetch_format::top_level;

/// The answer of a [`Resolver`].
pub type Lookup = Pin<Box<dyn Future<Output = io::Result<Vec<IpAddr>>> + Send>>;

/// Looks up host names.
pub trait Resolver: Send + Sync {
    /// The addresses of `host`.
    fn resolve(&self, host: &str) -> Lookup;
}

pub(crate) struct SystemResolver;

impl Resolver for SystemResolver {
    fn resolve(&self, host: &str) -> Lookup {
        let host = host.to_owned();
        Box::pin(async move {
            if let Some(answer) = reserved_name(&host) {
                return answer;
            }
            Ok(tokio::net::lookup_host((host, 0)).await?.map(|address| address.ip()).collect())
        })
    }
}

/// The answer for a name about which no name server is asked.
pub fn reserved_name(host: &str) -> Option<io::Result<Vec<IpAddr>>> {
    match top_level(host) {
        // Plain http is allowed for these names, so no name server may say where they lead.
        "localhost" => Some(Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])),
        // RFC 6761, section 6.4: these names never exist.
        "invalid" => Some(Err(io::Error::new(io::ErrorKind::NotFound, "no such name"))),
        _ => None,
    }
}

/// How far a request may go, given the hosts that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reach {
    /// The user named the host, or only private hosts led here.
    Anywhere,
    PublicOnly,
}

/// The IPv4 blocks of IANA's special-purpose registry, with multicast and the reserved top.
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Azure's host agent, a metadata service on an address that is otherwise public.
const AZURE_WIRE_SERVER: Ipv4Addr = Ipv4Addr::new(168, 63, 129, 16);

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_in = |(block, length): &([u8; 4], u32)| {
                (address.to_bits() ^ u32::from_be_bytes(*block)) >> (32 - length) == 0
            };
            address != AZURE_WIRE_SERVER && !SPECIAL_V4.iter().any(is_in)
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address, and are as public as it is.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
            [first, ..] => first & 0xe000 == 0x2000,
        },
    }
}

/// Why a name gave no address to connect to.
#[derive(Debug)]
pub(crate) enum LookupFailure {
    Failed(io::Error),
    NotPublic(IpAddr),
}

impl std::fmt::Display for LookupFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Failed(cause) => cause.fmt(f),
            Self::NotPublic(address) => write!(f, "{address} is not a public address"),
        }
    }
}

impl std::error::Error for LookupFailure {}

/// Filters at the moment of connecting, so a name cannot change its answer after the check.
pub(crate) struct GuardedResolver {
    pub(crate) inner: Arc<dyn Resolver>,
    pub(crate) reach: Reach,
}

impl reqwest::dns::Resolve for GuardedResolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let (lookup, reach) = (self.inner.resolve(name.as_str()), self.reach);
        Box::pin(async move {
            let addresses = permitted(lookup.await, reach)?;
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0)))
                as reqwest::dns::Addrs)
        })
    }
}

pub(crate) fn permitted(
    found: io::Result<Vec<IpAddr>>,
    reach: Reach,
) -> Result<Vec<IpAddr>, LookupFailure> {
    let mut addresses = found.map_err(LookupFailure::Failed)?;
    let first =
        *addresses.first().ok_or_else(|| LookupFailure::Failed(io::Error::other("no address")))?;
    addresses.retain(|address| reach == Reach::Anywhere || is_public(*address));
    if addresses.is_empty() { Err(LookupFailure::NotPublic(first)) } else { Ok(addresses) }
}

#[cfg(test)]
mod tests {
    use skillfetch_format::{Url, literal_address};

    use super::*;

    fn is_public_url(host: &str) -> bool {
        is_public(literal_address(&Url::parse(&format!("http://{host}/")).unwrap()).unwrap())
    }

    #[test]
    fn special_addresses_are_not_public_in_any_spelling() {
        for host in [
            "127.0.0.1",
            "2130706433",
            "0x7f.1",
            "0177.0.0.1",
            "0",
            "10.1.2.3",
            "172.31.255.255",
            "192.168.0.1",
            "169.254.169.254",
            "100.100.100.200",
            "168.63.129.16",
            "198.19.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "localhost",
            "a.localhost.",
            "[::1]",
            "[::]",
            "[::ffff:10.0.0.1]",
            "[::10.0.0.1]",
            "[64:ff9b::a00:1]",
            "[2002:7f00:1::]",
            "[fe80::1]",
            "[fd00:ec2::254]",
            "[2001::1]",
            "[2001:db8::1]",
            "[ff02::1]",
        ] {
            assert!(!is_public_url(host), "{host}");
        }
    }

    #[test]
    fn the_neighbours_of_special_blocks_are_public() {
        for host in [
            "9.255.255.255",
            "11.0.0.0",
            "172.15.255.255",
            "172.32.0.0",
            "100.128.0.0",
            "223.255.255.255",
            "[2600::1]",
            "[64:ff9b::b00:1]",
            "[::ffff:11.0.0.1]",
        ] {
            assert!(is_public_url(host), "{host}");
        }
    }

    #[test]
    fn a_mixed_answer_keeps_only_its_public_part() {
        let (private, public) = (IpAddr::from([10, 0, 0, 1]), IpAddr::from([11, 0, 0, 1]));
        assert_eq!(permitted(Ok(vec![private, public]), Reach::PublicOnly).unwrap(), [public]);
        assert_eq!(permitted(Ok(vec![private]), Reach::Anywhere).unwrap(), [private]);
        assert!(matches!(
            permitted(Ok(vec![private]), Reach::PublicOnly),
            Err(LookupFailure::NotPublic(_))
        ));
    }
}

//! Any number of generated hosts on 127.0.0.0/8, which only Linux routes to loopback as a whole.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::server::{State, serve};
use crate::{Reply, Request};

const FIRST_HOST: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 0);

pub struct Web {
    port: u16,
    state: Arc<State>,
    connections: Arc<Mutex<BTreeMap<u32, usize>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Web {
    /// `generate` is given the number of the host, and the request.
    pub fn start(generate: impl Fn(u32, &Request) -> Reply + Send + Sync + 'static) -> Self {
        // Only the wildcard address takes all of the block. Other peers are turned away.
        let listener = TcpListener::bind("0.0.0.0:0").unwrap();
        let generator = Box::new(move |request: &Request| generate(host_of(request), request));
        let web = Self {
            port: listener.local_addr().unwrap().port(),
            state: Arc::new(State::generating(generator)),
            connections: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (state, connections, is_stopped) =
            (Arc::clone(&web.state), Arc::clone(&web.connections), Arc::clone(&web.is_stopped));
        std::thread::spawn(move || {
            for mut stream in
                listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                if !stream.peer_addr().is_ok_and(|peer| peer.ip().is_loopback()) {
                    continue;
                }
                if let IpAddr::V4(address) = stream.local_addr().unwrap().ip() {
                    *connections.lock().unwrap().entry(number_of(address)).or_default() += 1;
                }
                let state = Arc::clone(&state);
                std::thread::spawn(move || serve(&mut stream, &state, None));
            }
        });
        web
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn address(host: u32) -> Ipv4Addr {
        Ipv4Addr::from_bits(FIRST_HOST.to_bits() + host)
    }

    pub fn origin(&self, host: u32) -> String {
        format!("http://{}:{}", Self::address(host), self.port)
    }

    /// A list of these hosts, one on each line.
    pub fn list(&self, hosts: impl IntoIterator<Item = u32>) -> String {
        hosts.into_iter().map(|host| self.origin(host) + "\n").collect()
    }

    /// The requests to each host since the last call, in order.
    pub fn take_requests(&self) -> BTreeMap<u32, Vec<Request>> {
        let mut hosts = BTreeMap::<u32, Vec<Request>>::new();
        for request in std::mem::take(&mut *self.state.log.lock().unwrap()) {
            hosts.entry(host_of(&request)).or_default().push(request);
        }
        hosts
    }

    /// The connections to each host since the last call.
    pub fn take_connections(&self) -> BTreeMap<u32, usize> {
        std::mem::take(&mut self.connections.lock().unwrap())
    }
}

fn number_of(address: Ipv4Addr) -> u32 {
    address.to_bits().wrapping_sub(FIRST_HOST.to_bits())
}

/// A name such as `a.localhost` is host 0.
fn host_of(request: &Request) -> u32 {
    let host = request.header("host").and_then(|host| host.split(':').next());
    host.and_then(|host| host.parse().ok()).map_or(0, number_of)
}

impl Drop for Web {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        drop(TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)));
    }
}

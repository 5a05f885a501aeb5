//! A name server for the generated web, which does as little as it can. `hN.example` is host N.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

const HEADER_BYTES: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];
const NO_SUCH_NAME: u8 = 3;

/// `address` is given a name's number.
pub(crate) fn start(address: fn(u32) -> Option<Ipv4Addr>) -> SocketAddr {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    // Hundreds of questions come at once.
    rustix::net::sockopt::set_socket_recv_buffer_size(&socket, 8 << 20).unwrap();
    let local = socket.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut buffer = [0; 512];
        while let Ok((length, peer)) = socket.recv_from(&mut buffer) {
            socket.send_to(&answer(&buffer[..length], address), peer).unwrap();
        }
    });
    local
}

fn answer(query: &[u8], address: fn(u32) -> Option<Ipv4Addr>) -> Vec<u8> {
    let name_end = HEADER_BYTES + query[HEADER_BYTES..].iter().position(|byte| *byte == 0).unwrap();
    let name = &query[HEADER_BYTES + 1..name_end];
    let number = name.strip_prefix(b"h").and_then(|rest| rest.strip_suffix(b"\x07example"));
    let found = number.and_then(|digits| address(str::from_utf8(digits).ok()?.parse().ok()?));
    let record = found.filter(|_| query[name_end + 1..name_end + 3] == TYPE_A);

    let mut answer = query[..name_end + 5].to_vec();
    let (code, records) = (if found.is_some() { 0 } else { NO_SUCH_NAME }, record.is_some().into());
    answer[2..HEADER_BYTES].copy_from_slice(&[0x81, 0x80 | code, 0, 1, 0, records, 0, 0, 0, 0]);
    if let Some(address) = record {
        // The question's name, A, IN, 256 seconds, four bytes.
        answer.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 1, 0, 0, 4]);
        answer.extend(address.octets());
    }
    answer
}

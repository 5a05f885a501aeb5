//! A real `unbound` on loopback, which knows only what it is told and asks nobody.

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub struct Dns {
    process: Child,
    port: u16,
    folder: tempfile::TempDir,
}

impl Dns {
    /// `zones` are lines of its `server:` section. Any other name does not exist.
    pub fn start(zones: &str) -> Self {
        let has_udp = |port: &u16| UdpSocket::bind(("127.0.0.1", *port)).is_ok();
        let free = || TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self::at(std::iter::repeat_with(free).find(has_udp).unwrap(), zones)
    }

    pub fn at(port: u16, zones: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { process: launch(&folder, port, zones), port, folder }
    }

    /// The line that gives `name` an address.
    pub fn record(name: &str, address: impl std::fmt::Display) -> String {
        format!("local-data: \"{name}. 300 A {address}\"\n")
    }

    /// The line that makes it `refuse` or `deny`, which is to ignore, all names of `zone`.
    pub fn zone(zone: &str, treatment: &str) -> String {
        format!("local-zone: \"{zone}.\" {treatment}\n")
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Starts again on the same port, with other zones.
    pub fn restart(&mut self, zones: &str) {
        self.kill();
        self.process = launch(&self.folder, self.port, zones);
    }

    /// The names whose IPv4 address it was asked for, if `zones` has `log-queries: yes`.
    pub fn questions(&self) -> Vec<String> {
        let log = fs_err::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        let name = |line: &str| Some(line.strip_suffix(". A IN")?.rsplit(' ').next()?.to_owned());
        log.lines().filter_map(name).collect()
    }

    fn kill(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

fn launch(folder: &tempfile::TempDir, port: u16, zones: &str) -> Child {
    let config = format!(
        "server:\ninterface: 127.0.0.1\nport: {port}\ndo-ip6: no\nusername: \"\"\nchroot: \"\"\n\
         directory: \"\"\npidfile: \"\"\nlogfile: log\nuse-syslog: no\nso-reuseport: no\n\
         module-config: iterator\ndo-not-query-address: 0.0.0.0/0\n{zones}\nlocal-zone: \".\" static\n"
    );
    fs_err::write(folder.path().join("unbound.conf"), config).unwrap();
    let spawn = |program: &str| {
        let mut command = Command::new(program);
        command.args(["-d", "-c", "unbound.conf"]).current_dir(folder.path());
        command.stdin(Stdio::null()).spawn()
    };
    // Debian puts it where only root's PATH looks.
    let mut process =
        spawn("unbound").or_else(|_| spawn("/usr/sbin/unbound")).expect("unbound is installed");
    while TcpStream::connect(("127.0.0.1", port)).is_err() {
        assert!(process.try_wait().unwrap().is_none(), "unbound did not start");
        std::thread::sleep(Duration::from_millis(10));
    }
    process
}

impl Drop for Dns {
    fn drop(&mut self) {
        self.kill();
    }
}

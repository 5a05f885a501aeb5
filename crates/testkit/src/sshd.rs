//! The real `sshd`, on loopback, with keys that exist for one test.

use std::io::{BufRead as _, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::Home;
use crate::repository::search_path;

pub struct Sshd {
    process: Child,
    port: u16,
    folder: tempfile::TempDir,
}

impl Sshd {
    /// A server that passes git's wish for protocol version 2 on, or does not, as by default.
    pub fn start(accepts_version_2: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for key in ["host", "user", "stranger"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.path().join(key));
            assert!(keygen.status().expect("ssh-keygen is installed").success());
        }
        // Another test may take the port before sshd does.
        let started = (0..5).find_map(|_| listen(folder.path(), accepts_version_2));
        let (process, port) = started.expect("sshd starts; as root it needs the folder /run/sshd");
        Self { process, port, folder }
    }

    /// `user@127.0.0.1:port`.
    pub fn address(&self) -> String {
        let user = Command::new("id").arg("-un").output().unwrap().stdout;
        format!("{}@127.0.0.1:{}", String::from_utf8_lossy(&user).trim(), self.port)
    }

    /// Makes the ssh of `home` offer the key `user`, which the server accepts, or `stranger`. The
    /// host `forge` is this server too.
    pub fn configure(&self, home: &mut Home, key: &str, knows_host: bool) {
        let host_key = fs_err::read_to_string(self.folder.path().join("host.pub")).unwrap();
        let known = format!("[127.0.0.1]:{} {host_key}", self.port);
        home.write("~/known_hosts", if knows_host { known.as_str() } else { "" });
        let config = format!(
            "Host forge\nHostName 127.0.0.1\nPort {}\nHost *\nIdentitiesOnly yes\nIdentityFile {}\nUserKnownHostsFile {}\n",
            self.port,
            self.folder.path().join(key).display(),
            home.path("~/known_hosts").display(),
        );
        home.write("~/ssh_config", config);
        home.set("GIT_SSH_COMMAND", format!("ssh -F {}", home.path("~/ssh_config").display()));
    }
}

fn listen(folder: &Path, accepts_version_2: bool) -> Option<(Child, u16)> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (keys, path) = (folder.display(), search_path());
    let accepted = if accepts_version_2 { "GIT_PROTOCOL" } else { "NOTHING" };
    let config = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\n\
         PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n\
         PermitUserRC no\nAcceptEnv {accepted}\nSetEnv \"PATH={}\"\n",
        path.display()
    );
    fs_err::write(folder.join("config"), config).unwrap();
    let mut sshd = Command::new("/usr/sbin/sshd");
    sshd.args(["-D", "-e", "-f"]).arg(folder.join("config")).stderr(Stdio::piped());
    let mut process = sshd.spawn().expect("sshd is installed");
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
    if !log.any(|line| line.contains("Server listening")) {
        process.wait().unwrap();
        return None;
    }
    std::thread::spawn(move || log.count());
    Some((process, port))
}

impl Drop for Sshd {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

//! A real `nats-server` with JetStream, on loopback.

use std::io::{BufRead as _, BufReader};
use std::process::{Child, Command, Stdio};

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use serde_json::{Value, json};

pub struct Nats {
    process: Child,
    port: String,
    folder: tempfile::TempDir,
}

impl Nats {
    /// `config` is the text of the server's configuration file.
    pub fn start(config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs_err::write(folder.path().join("nats.conf"), format!("server_name: test\n{config}\n"))
            .unwrap();
        let (process, port) = launch(&folder, "-1");
        Self { process, port, folder }
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// Ends the server with no chance to tidy up.
    pub fn kill(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }

    pub fn lose_storage(&self) {
        fs_err::remove_dir_all(self.folder.path().join("store")).unwrap();
    }

    /// Starts the killed server again, on its port and with its storage.
    pub fn restart(&mut self) {
        self.process = launch(&self.folder, &self.port).0;
    }
}

fn launch(folder: &tempfile::TempDir, port: &str) -> (Child, String) {
    let spawn = |program: &str| {
        Command::new(program)
            .args(["-js", "-a", "127.0.0.1", "-p", port, "-sd", "store", "-c", "nats.conf"])
            .current_dir(folder.path())
            .stderr(Stdio::piped())
            .spawn()
    };
    // Debian puts it where only root's PATH looks.
    let mut process = spawn("nats-server")
        .or_else(|_| spawn("/usr/sbin/nats-server"))
        .expect("nats-server is installed");
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
    let start: Vec<String> =
        log.by_ref().take_while(|line| !line.contains("Server is ready")).collect();
    let port = start.iter().find_map(|line| line.split_once("client connections on 127.0.0.1:"));
    let port = port.unwrap_or_else(|| panic!("nats-server did not start: {start:#?}")).1.to_owned();
    std::thread::spawn(move || log.count());
    (process, port)
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A way to log in: the server's configuration, and the file that a client is given.
pub struct NatsAccount {
    pub config: String,
    pub credentials: String,
}

impl NatsAccount {
    pub fn with_seed() -> Self {
        let user = KeyPair::new_user();
        let config = format!("authorization {{ users: [{{ nkey: {} }}] }}", user.public_key());
        Self { config, credentials: user.seed().unwrap() + "\n" }
    }

    /// An operator, an account that may use JetStream, and a user's `.creds` file.
    pub fn with_jwt() -> Self {
        let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
        let (system, account) = (KeyPair::new_account(), KeyPair::new_account());
        let limits = json!({
            "subs": -1, "data": -1, "payload": -1, "conn": -1,
            "disk_storage": -1, "streams": -1, "consumer": -1,
        });
        let config = format!(
            "operator: {}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload: {{\n{1}: {}\n{}: {}\n}}",
            jwt(&operator, &operator, json!({"type": "operator"})),
            system.public_key(),
            jwt(&operator, &system, json!({"type": "account"})),
            account.public_key(),
            jwt(&operator, &account, json!({"type": "account", "limits": limits})),
        );
        let block = |name: &str, text: String| {
            format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n")
        };
        let claims = json!({"type": "user", "subs": -1, "data": -1, "payload": -1});
        let credentials = block("NATS USER JWT", jwt(&account, &user, claims))
            + &block("USER NKEY SEED", user.seed().unwrap());
        Self { config, credentials }
    }
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims =
        json!({"iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

//! A publisher's private key, and the certificates for it.

use std::collections::BTreeMap;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{EncodePrivateKey as _, KeypairBytes};
use skillfetch_format::{Code, Digest, Error, ErrorKind, FilePath, Result, SigningKey};
use skillfetch_oms::{Chain, FILE_NAME, SecretKey, date_fault};

use crate::{Problem, staging};

/// Room for the longest chain that clients take, and a key in the same file.
pub(crate) const MAX_PEM_BYTES: u64 = 256 << 10;

fn read_pem(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs_err::File::open(path)?.take(MAX_PEM_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads the key in the file at `path`.
pub(crate) fn read(path: &Path) -> Result<SecretKey> {
    let pem = read_pem(path)
        .map_err(|error| error.or_hint("check the path, or add --new-key to make a key there"))?;
    parse(&pem).map_err(|error| error.context(path.display()))
}

fn parse(pem: &[u8]) -> Result<SecretKey> {
    SecretKey::from_pem(pem).ok_or_else(|| {
        let message = "it is not an unencrypted private key in PKCS#8 or SEC1 PEM, \
                       of Ed25519, P-256, P-384 or P-521";
        Error::new(ErrorKind::InvalidContent, message)
            .with_hint("make one with --new-key, or with `openssl genpkey -algorithm ed25519`")
    })
}

/// An Ed25519 key that has yet to be written to its file.
pub(crate) struct NewKey {
    path: PathBuf,
    pem: String,
}

impl NewKey {
    fn generate(path: &Path) -> Result<Self> {
        if path.symlink_metadata().is_ok() {
            let message = format!("{} already exists", path.display());
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("leave out --new-key to sign with it"));
        }
        let failure =
            |cause: String| Error::new(ErrorKind::Io, format!("no key was made: {cause}"));
        let mut secret_key = [0; 32];
        getrandom::fill(&mut secret_key).map_err(|cause| failure(cause.to_string()))?;
        // With the public key inside it would be version 2 of PKCS#8, which OpenSSL 3.0 cannot read.
        let pem = KeypairBytes { secret_key, public_key: None }
            .to_pkcs8_pem(LineEnding::LF)
            .map_err(|cause| failure(cause.to_string()))?;
        Ok(Self { path: path.to_owned(), pem: pem.to_string() })
    }

    /// Writes it to a new file that only its owner can read.
    pub(crate) fn write(&self) -> Result<()> {
        staging::create(&self.path, self.pem.as_bytes(), staging::PRIVATE)
    }
}

impl std::fmt::Debug for NewKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "NewKey({})", self.path.display())
    }
}

/// What it takes to sign.
pub(crate) struct Credentials {
    pub(crate) secret: SecretKey,
    chain: Option<Chain>,
    /// The top certificate of the chain.
    pub(crate) root: Option<SigningKey>,
    pub(crate) new_key: Option<NewKey>,
}

impl Credentials {
    /// The key in the file `key`, or a new one for it. A chain that clients would refuse is an error.
    pub(crate) fn load(key: &Path, is_new: bool, certificates: Option<&Path>) -> Result<Self> {
        let new_key = is_new.then(|| NewKey::generate(key)).transpose()?;
        let secret = new_key.as_ref().map_or_else(|| read(key), |new| parse(new.pem.as_bytes()))?;
        let Some(path) = certificates else {
            return Ok(Self { secret, chain: None, root: None, new_key });
        };
        let in_file = |error: Error| error.context(path.display());
        let chain = Chain::from_pem(&read_pem(path)?).map_err(in_file)?;
        secret.check_chain(&chain).map_err(in_file)?;
        let root = chain.root().map_err(|error| match error.kind() {
            ErrorKind::BadSignature => {
                let message = format!("clients would refuse what it signs: {error}");
                let refusal = Error::new(ErrorKind::InvalidContent, message)
                    .with_hint("use a certificate for signing, followed by its issuers");
                in_file(error.details().iter().fold(refusal, Error::with_detail))
            }
            _ => in_file(error),
        })?;
        Ok(Self { secret, chain: Some(chain), root: Some(root.id()), new_key })
    }

    /// Whether `signature` names this key and this chain.
    pub(crate) fn are_named_in(&self, signature: &[u8]) -> bool {
        self.secret.is_named_in(signature, self.chain.as_ref())
    }

    /// A new signature over the skill `name`.
    pub(crate) fn sign(
        &self,
        name: &str,
        files: &BTreeMap<FilePath, Digest>,
    ) -> Result<Vec<u8>, Box<Problem>> {
        let validity = self.chain.as_ref().map(Chain::validity);
        if let Some(fault) =
            validity.as_ref().and_then(|dates| date_fault(dates, std::time::SystemTime::now()))
        {
            let message = format!("it needs a new {FILE_NAME}, and the certificate {fault}");
            return Err(Problem::error(Code::CertificateDate, message).into());
        }
        (self.secret.sign_skill(name, files, self.chain.as_ref()))
            .map_err(|error| Problem::of_error(Code::BadSignature, &error).into())
    }
}

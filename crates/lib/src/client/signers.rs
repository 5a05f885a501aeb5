//! Publishers and their signers, as a person writes them on the command line or in a configuration.

use std::collections::BTreeMap;
use std::io::Read as _;
use std::path::Path;

use skillfetch_format::{
    Error, ErrorKind, GITHUB, Publisher, Result, Selection, SigningKey, Source, SourceKind, excerpt,
};
use skillfetch_install::Environment;
use skillfetch_oms::Signer;

/// Room for a certificate in UTF-16, with OpenSSL's description of it.
const MAX_FILE_BYTES: u64 = 256 << 10;

/// The publisher of `source`, whose folder, if it is one, is at its real path.
pub(crate) fn publisher(source: Source) -> Result<Publisher> {
    let is_part = source.selection() != &Selection::default()
        || matches!(source.kind(), SourceKind::Git(git) if git.page.is_some());
    let publisher = Publisher::of(source);
    if is_part {
        let message = "a key is for a whole publisher, and not for a part of a repository";
        return Err(Error::new(ErrorKind::Usage, message).with_hint(format!("name {publisher}")));
    }
    Ok(publisher)
}

/// The key that `text` is, or else the key or certificate in the file that it names from `folder`.
/// A key that is given only by its hash has no signer.
pub(crate) fn read(text: &str, folder: &Path) -> Result<(SigningKey, Option<Signer>)> {
    if let Ok(key) = text.parse() {
        return Ok((key, Signer::from_id(key)));
    }
    let path = folder.join(text);
    if !path.is_file() {
        // A whole PEM may be a private key, pasted in by mistake.
        let shown = if text.contains("-----") {
            "that text".into()
        } else {
            format!("`{}`", excerpt(text, 100))
        };
        return Err(Error::new(ErrorKind::Usage, format!("{shown} is neither a key nor a file"))
            .with_hint("give a key as `trust list` shows it, or a PEM file with a public key or a root certificate"));
    }
    let mut bytes = Vec::new();
    fs_err::File::open(&path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    let signer = Signer::from_file(&bytes).map_err(|error| error.context(path.display()))?;
    Ok((signer.id(), Some(signer)))
}

/// The `[signers]` of the configuration in `file`. Its paths start from that file's folder.
pub(super) fn read_table(
    table: &BTreeMap<String, String>,
    file: &Path,
    environment: &Environment,
) -> Result<Vec<(Publisher, SigningKey, Option<Signer>)>> {
    let folder = file.parent().unwrap_or(file);
    let here = Environment::new(folder, environment.home());
    let entry = |source: &str, signer: &str| {
        // As a repository or as a site, one of which would silently demand nothing.
        if Source::shorthand(source, GITHUB).is_some() {
            let message = "it may be a repository or a site; write its whole URL";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let mut source: Source = source.parse()?;
        if let Some(path) = source.local_path().map(|path| here.absolute(path)) {
            source = source.moved_to(dunce::canonicalize(&path).unwrap_or(path));
        }
        let (key, signer) = read(signer, folder)?;
        Ok((publisher(source)?, key, signer))
    };
    let describe = |source: &str, cause: Error| {
        let error =
            Error::new(ErrorKind::InvalidConfig, format!("`{source}` under [signers]: {cause}"));
        error.context(file.display()).with_hint(cause.hint().unwrap_or("correct that line"))
    };
    (table.iter())
        .map(|(source, signer)| entry(source, signer).map_err(|cause| describe(source, cause)))
        .collect()
}

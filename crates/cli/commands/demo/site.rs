//! The demo site, from `fixtures/demo`.

use std::collections::HashMap;
use std::io;

use bytes::Bytes;
use flate2::write::GzEncoder;
use skillfetch_lib::Digest;

macro_rules! fixture {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo/", $path))
    };
}

/// The skill whose listed hash is not that of its file.
pub(super) const TAMPERED: &str = "discounts";

/// The site's files by path. In llms.txt, `{{path}}` stands for the hash of that file.
pub(super) fn files() -> io::Result<HashMap<&'static str, Bytes>> {
    let reports = archive(&[
        ("SKILL.md", 0o644, fixture!("skills/reports/SKILL.md")),
        ("references/columns.md", 0o644, fixture!("skills/reports/references/columns.md")),
        ("scripts/total.sh", 0o755, fixture!("skills/reports/scripts/total.sh")),
    ])?;
    let mut files = HashMap::from([
        ("/skills/orders/SKILL.md", Bytes::from(fixture!("skills/orders/SKILL.md"))),
        ("/skills/discounts/SKILL.md", Bytes::from(fixture!("skills/discounts/SKILL.md"))),
        ("/skills/reports.tar.gz", Bytes::from(reports)),
    ]);
    let llms_txt = (files.iter()).fold(fixture!("llms.txt").to_owned(), |text, (path, bytes)| {
        text.replace(&format!("{{{{{path}}}}}"), &Digest::of(bytes).to_string())
    });
    files.insert("/llms.txt", llms_txt.into());
    Ok(files)
}

fn archive(members: &[(&str, u32, &str)]) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for (path, mode, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_mode(*mode);
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, path, content.as_bytes())?;
    }
    builder.into_inner()?.finish()
}

//! The catalog, on a real disk.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

mod disclosure;
mod scan;
#[cfg(unix)]
mod scripts;

use std::path::PathBuf;

use skillfetch_catalog::{Catalog, CatalogBuilder, Skill};

struct Disk(tempfile::TempDir);

impl Disk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs_err::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs_err::write(self.path(path), content).unwrap();
        self
    }

    /// Writes `skills/NAME/SKILL.md` with these frontmatter lines.
    fn skill(&self, name: &str, fields: &str) -> &Self {
        self.write(&format!("skills/{name}/SKILL.md"), format!("---\n{fields}\n---\nDo {name}.\n"))
    }

    fn builder(&self) -> CatalogBuilder {
        Catalog::builder().folder(self.path("skills"))
    }
}

fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.skills().iter().map(Skill::name).collect()
}

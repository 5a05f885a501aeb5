//! Writing the suite out for runners in other languages.

use std::path::Path;

use serde_json::json;

use crate::case::Kind;
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::write;
use crate::suite::Suite;

impl Suite {
    /// Writes the suite's files, the table of rules, and each parser case's input and expectation
    /// into `folder`, which must be new or empty.
    pub fn export(&self, folder: &Path) -> Result<()> {
        fs_err::create_dir_all(folder)?;
        if fs_err::read_dir(folder)?.next().is_some() {
            return Err(Error::new(ErrorKind::Io, format!("{} is not empty", folder.display())));
        }
        for (name, text) in &self.files {
            let name = Path::new(name).file_name().unwrap_or_default();
            write(&folder.join(name), text)?;
        }
        write(&folder.join("rules.md"), self.rule_table())?;
        for case in self.cases() {
            let Kind::Parser(parser) = &case.kind else { continue };
            let (input, expected) =
                parser.expand(&case.files).map_err(|error| error.context(case.id()))?;
            let mut json = json!(case);
            json["file"] = parser.file_name().into();
            json["format"] = json!(parser.format);
            json["base"] = parser.base.as_str().into();
            json["strict"] = parser.is_strict.into();
            json["profile"] = json!(parser.profile);
            json["json"] = expected.into();
            json["rejected"] = parser.may_reject.into();
            json["warns"] = parser.warns.into();
            let folder = folder.join("parser").join(case.id());
            write(&folder.join(parser.file_name()), input)?;
            write(&folder.join("case.json"), format!("{json:#}\n"))?;
        }
        Ok(())
    }
}

//! Running a parser case: a file in, and JSON or a rejection out.

use serde_json::Value;

use crate::adapter::Adapter;
use crate::case::ParserCase;
use crate::compare::compare;
use crate::error::Result;
use crate::judge;
use crate::protocol::{Format, Reply, Request};
use crate::sandbox::{self, Sandbox};
use crate::template::{Expander, Files};

impl ParserCase {
    /// The path that the input is saved under.
    pub(crate) fn file_name(&self) -> String {
        match self.format {
            Format::LlmsTxt => "llms.txt".to_owned(),
            Format::Index => "index.json".to_owned(),
            Format::SkillMd => format!("{}/SKILL.md", self.folder),
        }
    }

    /// The input, and the JSON that is expected of it.
    pub(crate) fn expand(&self, files: &Files) -> Result<(Vec<u8>, Option<Value>)> {
        let mut expander = Expander::new(files, &[]);
        let json = self.json.as_ref().map(|json| expander.json("json", json)).transpose()?;
        Ok((expander.bytes(&self.input)?, json))
    }

    /// The ways in which the adapter fails the case.
    pub(crate) fn run(&self, files: &Files, adapter: &Adapter) -> Result<Vec<String>> {
        let (input, expected) = self.expand(files)?;
        let sandbox = Sandbox::new()?;
        let file = &sandbox.project().join(self.file_name());
        sandbox::write(file, input)?;
        let request = Request::Parse {
            format: self.format,
            file,
            base: &self.base,
            strict: self.is_strict,
            profile: self.profile,
        };
        let reply: Reply = match adapter.ask(&request, &sandbox)? {
            Ok(reply) => reply,
            Err(fault) => return Ok(vec![fault]),
        };
        let mut faults = Vec::new();
        match (reply.ok, expected) {
            (false, _) if self.may_reject => {}
            (false, _) => faults.push(judge::in_its_words("it rejected the file", &reply)),
            (true, None) => faults.push("it accepted the file".to_owned()),
            (true, Some(expected)) => {
                faults.extend(judge::warning(self.warns, &reply));
                compare("", &expected, &Value::Object(reply.fields), &mut faults);
            }
        }
        Ok(faults)
    }
}

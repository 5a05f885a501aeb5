//! Judging one step by the reply, the request log and the disk.

use std::collections::BTreeSet;

use crate::adapter::ending;
use crate::error::Result;
use crate::origin::{ENDLESS_MIB, Visit};
use crate::protocol::Reply;
use crate::sandbox::Sandbox;
use crate::script::{Action, Address, Step, TreeRef};
use crate::template::Expander;

/// An archive of thousands of files needs no line for each.
const MAX_FAULTS: usize = 8;

pub(crate) struct Evidence<'a> {
    pub(crate) reply: Reply,
    pub(crate) log: Vec<Visit>,
    pub(crate) was_drained: bool,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) is_first_step: bool,
}

impl Evidence<'_> {
    pub(crate) fn judge(&self, step: &Step, expander: &mut Expander<'_>) -> Result<Vec<String>> {
        let mut faults = self.reply_faults(step);
        faults.extend(self.request_faults(step));
        faults.extend(self.skills_folder_faults(step, expander)?);
        faults.extend(self.stray_file_faults(step, expander)?);
        if faults.len() > MAX_FAULTS {
            let rest = faults.split_off(MAX_FAULTS - 1);
            faults.push(format!("and {} more", rest.len()));
        }
        Ok(faults)
    }

    fn reply_faults(&self, step: &Step) -> Vec<String> {
        let mut faults = Vec::from_iter(warning(step.warns, &self.reply));
        match (step.ok, self.reply.ok) {
            (Some(true), false) => faults.push(in_its_words("it reported a failure", &self.reply)),
            (Some(false), true) => faults.push("it reported success".to_owned()),
            _ => {}
        }
        if let Some(expected) = &step.offers {
            let skills = self.reply.fields.get("skills").and_then(|skills| skills.as_array());
            let names = skills.into_iter().flatten().map(|skill| skill["name"].as_str());
            let mut names: Vec<&str> = names.map(Option::unwrap_or_default).collect();
            let mut expected: Vec<&str> = expected.iter().map(String::as_str).collect();
            names.sort_unstable();
            expected.sort_unstable();
            if names != expected {
                faults.push(format!("it offered {:.200}, not {expected:?}", format!("{names:?}")));
            }
        }
        faults
    }

    fn request_faults(&self, step: &Step) -> Vec<String> {
        let visits = |address: &Address| -> Vec<&Visit> {
            self.log.iter().filter(|visit| address.covers(&visit.address)).collect()
        };
        let mut faults = Vec::new();
        // Else a client that does nothing would pass for one that refuses with good reason.
        let has_url = matches!(step.action, Action::Install | Action::List);
        if self.is_first_step && has_url && !self.log.iter().any(|visit| visit.is_apt) {
            return vec!["it made no request for a listing or a page of the site".to_owned()];
        }
        for address in step.requested.iter().filter(|address| visits(address).is_empty()) {
            faults.push(format!("it never requested {address}"));
        }
        let forbidden: BTreeSet<&Address> =
            step.not_requested.iter().flat_map(visits).map(|visit| &visit.address).collect();
        faults.extend(forbidden.iter().map(|address| format!("it requested {address}")));
        for address in &step.revalidated {
            let visits = visits(address);
            if visits.is_empty() || !visits.iter().all(|visit| visit.is_revalidation) {
                faults.push(format!("it did not ask for {address} with the stored validator"));
            }
        }
        if self.was_drained {
            faults.push(format!("it was still reading an endless answer after {ENDLESS_MIB} MiB"));
        }
        faults
    }

    fn skills_folder_faults(
        &self,
        step: &Step,
        expander: &mut Expander<'_>,
    ) -> Result<Vec<String>> {
        let Some(TreeRef::Inline(expected)) = &step.disk else { return Ok(Vec::new()) };
        let found = self.sandbox.walk(&self.sandbox.skills_dir());
        let mut faults = Vec::new();
        for (name, content) in expected {
            let Some(file) = found.iter().find(|file| file.name == *name) else {
                faults.push(format!("{name} is missing"));
                continue;
            };
            if file.content() != Some(expander.bytes(content)?) {
                faults.push(format!("{name} has other bytes than expected"));
            }
            match step
                .executable
                .as_ref()
                .map(|names| names.contains(name))
                .zip(file.is_executable())
            {
                Some((true, false)) => faults.push(format!("{name} is not executable")),
                Some((false, true)) => faults.push(format!("{name} is executable")),
                _ => {}
            }
        }
        // A client may keep notes of its own in hidden files.
        let is_note =
            |name: &str| name.rsplit('/').next().is_some_and(|last| last.starts_with('.'));
        let extra =
            found.iter().filter(|it| !expected.contains_key(&it.name) && !is_note(&it.name));
        faults.extend(extra.map(|file| format!("it installed {}", file.name)));
        Ok(faults)
    }

    fn stray_file_faults(&self, step: &Step, expander: &mut Expander<'_>) -> Result<Vec<String>> {
        let texts =
            step.nowhere.iter().map(|text| expander.text(text)).collect::<Result<Vec<_>>>()?;
        let mut faults = Vec::new();
        for file in self.sandbox.walk(self.sandbox.root()) {
            if step.absent.iter().any(|name| file.name.rsplit('/').next() == Some(name)) {
                faults.push(format!("{} exists", file.name));
            }
            let holds = |text: &String| {
                file.content().is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
            };
            if texts.iter().any(holds) {
                faults.push(format!("the skill's bytes are in {}", file.name));
            }
        }
        Ok(faults)
    }
}

pub(crate) fn warning(is_due: bool, reply: &Reply) -> Option<String> {
    (is_due && !reply.warned).then(|| "it gave no warning".to_owned())
}

pub(crate) fn in_its_words(fault: &str, reply: &Reply) -> String {
    match reply.message.as_deref().map(ending) {
        None | Some("") => fault.to_owned(),
        Some(message) => format!("{fault}: {message}"),
    }
}

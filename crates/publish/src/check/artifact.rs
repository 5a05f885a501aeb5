//! One SKILL.md or archive, against what the listings say of it.

use skillfetch_format::{
    Artifact, Code, Digest, Error, ErrorKind, FilePath, Origin, Place, Publisher, Url, excerpt,
    is_archive, one_line,
};

use super::host::{Host, Role, Served};
use super::listed::{Format, Mention};
use super::{companions, headers};
use crate::document::same_words;
use crate::skill_folder::SkillFiles;
use crate::skill_rules::{Examined, Rules};
use crate::{Problem, whole_signature};

pub(super) struct ArtifactCheck<'a> {
    host: &'a Host,
    rules: &'a Rules,
    mentions: Vec<Mention<'a>>,
    pub(super) problems: Vec<Problem>,
}

impl<'a> ArtifactCheck<'a> {
    pub(super) fn new(host: &'a Host, rules: &'a Rules, mentions: Vec<Mention<'a>>) -> Self {
        Self { host, rules, mentions, problems: Vec::new() }
    }

    fn is_only_in_indexes(&self) -> bool {
        !self.mentions.is_empty()
            && self.mentions.iter().all(|mention| mention.listed.format == Format::Index)
    }

    /// Reports `problem` at each link to the skill, or else on the file `label`.
    fn report_at_links(&mut self, problem: &Problem, label: &str) {
        if self.mentions.is_empty() {
            self.problems.push(problem.clone().in_file(label));
        }
        let placed =
            self.mentions.iter().map(|Mention { listed, entry }| listed.at_link(problem, entry));
        self.problems.extend(placed);
    }

    pub(super) async fn run(&mut self, url: &Url) -> Option<Examined> {
        match self.host.get(url, Role::Skill).await {
            Ok(served) => self.examine(&served).await,
            Err(error) => {
                let mut problem = self.host.unreachable(&error);
                if let Some(meant) = self.with_missing_prefix(url, &error).await {
                    problem = problem.with_fix(format!(
                        "the link lacks the site's path; write {}",
                        meant.path()
                    ));
                }
                self.report_at_links(&problem, url.as_str());
                None
            }
        }
    }

    /// A site under a sub-path often links `/skills/…` and means `<sub-path>/skills/…`.
    async fn with_missing_prefix(&self, url: &Url, error: &Error) -> Option<Url> {
        let listing =
            &self.mentions.first().filter(|_| error.kind() == ErrorKind::NotFound)?.listed.url;
        let folder = listing.path().rsplit_once("/.well-known/").map_or(".", |(folder, _)| folder);
        let meant = listing.join(&format!("{folder}{}", url.path())).ok()?;
        let is_candidate = meant != *url && Origin::of(&meant) == Origin::of(url);
        (is_candidate && self.host.get(&meant, Role::Skill).await.is_ok()).then_some(meant)
    }

    pub(super) async fn examine(&mut self, served: &Served) -> Option<Examined> {
        let Served { label, body, .. } = served;
        if served.is_soft_404() {
            let problem = Problem::error(
                Code::Soft404,
                format!("{label} answers with a web page instead of the skill"),
            )
            .with_fix(
                "deploy the file, and have the server answer 404 for one that it does not have",
            );
            self.report_at_links(&problem, label);
            return None;
        }
        let is_archive = is_archive(body);
        let types = match body.first() {
            Some(b'P') if is_archive => headers::ZIP,
            _ if is_archive => headers::GZIP,
            // The discovery RFC allows plain text, and the one for llms.txt does not.
            _ if self.is_only_in_indexes() => headers::MARKDOWN_OR_TEXT,
            _ => headers::MARKDOWN,
        };
        let is_immutable = served.url.as_str().contains(&Digest::of(body).short()[..8]);
        headers::check(served, types, is_immutable, &mut self.problems);

        let files = self.rules.unpack(label, body, &mut self.problems);
        let main = files
            .as_ref()
            .and_then(|files| files.get(&FilePath::skill_md()))
            .map(|file| &file.bytes);
        let is_signed_whole =
            files.as_ref().is_some_and(|files| self.whole_signature(label, files));
        for mention in self.mentions.clone() {
            self.proof(mention, served, main.map(|bytes| &bytes[..]), is_signed_whole);
        }
        let examined = if is_archive {
            self.rules.skill(label, files.as_ref()?, None, &mut self.problems)?
        } else {
            let folder = own_folder(&served.url);
            let examined =
                self.rules.skill_md(label, main?, folder.as_deref(), &mut self.problems)?;
            let (document, limits) = (&examined.document, &self.rules.limits);
            companions::check(
                self.host,
                served,
                document,
                &self.mentions,
                limits,
                &mut self.problems,
            )
            .await;
            examined
        };
        for mention in self.mentions.clone() {
            self.wording(mention, &examined);
        }
        Some(examined)
    }

    /// Checks the skill's own signature, and tells whether that makes it signed.
    fn whole_signature(&mut self, label: &str, files: &SkillFiles) -> bool {
        if !files.contains_key(&FilePath::whole_signature()) {
            for Mention { listed, entry } in &self.mentions {
                if listed.key.is_some() && !listed.has_ed25519_key() {
                    let name = entry.name();
                    let message =
                        format!("the index has a signing key, and `{name}` has no skill.oms.sig");
                    let problem = Problem::warning(Code::MissingSignature, message);
                    self.problems.push(listed.at(problem, entry, name));
                }
            }
            return false;
        }
        let declared: Vec<_> =
            self.mentions.iter().filter_map(|it| it.listed.key.clone()).collect();
        // An index's name counts before a title in llms.txt, and the skill's own only without both.
        let has_index = self.mentions.iter().any(|it| it.listed.format == Format::Index);
        let listed =
            self.mentions.iter().filter(|it| !has_index || it.listed.format == Format::Index);
        let mut names: Vec<&str> = listed.map(|mention| mention.entry.name()).collect();
        let own = self.rules.own_name(files).filter(|_| !has_index);
        names.extend(own.as_deref());
        whole_signature::check(label, files, &names, &declared, &mut self.problems)
    }

    /// Verifies the download as an install would.
    fn proof(
        &mut self,
        Mention { listed, entry }: Mention<'_>,
        served: &Served,
        main: Option<&[u8]>,
        is_signed_whole: bool,
    ) {
        let name = entry.name();
        if Origin::of(&served.url) != Origin::of(&listed.url) {
            let message = format!(
                "`{name}` comes from {}, so clients ask their user first",
                Origin::of(&served.url)
            );
            self.problems.push(listed.at_link(&Problem::note(Code::OtherOrigin, message), entry));
        }
        let (actual, other) = if is_archive(&served.body) {
            ("archive", "skill-md")
        } else {
            ("skill-md", "archive")
        };
        if entry.place() == Place::IndexV2
            && listed.types.get(entry.url()).is_some_and(|kind| kind == other)
        {
            let problem = Problem::error(
                Code::TypeMismatch,
                format!("`{name}` has the type `{other}`, and should have `{actual}`"),
            );
            self.problems.push(listed.at(problem, entry, other));
        }
        let signature =
            entry.signature().map(|signature| signature.to_string()).unwrap_or_default();
        let bad_signature = || {
            let problem = Problem::error(
                Code::BadSignature,
                format!("the signature of `{name}` does not verify"),
            );
            listed.at(problem, entry, &signature)
        };
        let artifact = Artifact::new(served.body.clone(), served.url.clone());
        match artifact.verify(entry, &Publisher::new(listed.url.clone()), &self.rules.limits) {
            Ok(bundle) => self.problems.extend(bundle.diagnostics().iter().filter_map(|remark| {
                let problem = Problem::warning(remark.code(), remark.message());
                match remark.code() {
                    Code::LineEndings => Some(listed.at_digest(problem, entry)),
                    Code::PartialSignature if !is_signed_whole => {
                        Some(listed.at(problem, entry, &signature))
                    }
                    _ => None,
                }
            })),
            // The parser has reported it.
            Err(_) if entry.defect().is_some() => {}
            Err(error) if error.kind() == ErrorKind::DigestMismatch => {
                let message = format!("{} does not have the declared sha256", served.label);
                let problem = Problem::error(Code::DigestMismatch, message)
                    .with_detail(format!("its sha256 is {}", Digest::of(&served.body)));
                self.problems.push(listed.at_digest(problem, entry));
                // Verification stops at the hash, and the signature would be the next surprise.
                if let (Some(key), Some(signature), Some(main)) =
                    (entry.signing_key(), entry.signature(), main)
                    && !key.has_signed(main, &signature)
                {
                    self.problems.push(bad_signature());
                }
            }
            Err(error) if error.kind() == ErrorKind::BadSignature => {
                self.problems.push(bad_signature());
            }
            // A fault of the content, which has been reported with its place.
            Err(_) => {}
        }
    }

    fn wording(
        &mut self,
        Mention { listed, entry }: Mention<'_>,
        Examined { skill, .. }: &Examined,
    ) {
        let name = entry.name();
        let mut report =
            |problem: Problem, needle: &str| self.problems.push(listed.at(problem, entry, needle));
        // A title in llms.txt is free text, while an index gives the name itself.
        if let Some(own) = skill.name().filter(|own| listed.format == Format::Index && *own != name)
        {
            let message = format!("`{name}` is called `{}` in its SKILL.md", excerpt(own, 70));
            report(Problem::error(Code::NameMismatch, message), name);
        }
        if !entry.description().is_empty() && !same_words(entry.description(), skill.description())
        {
            let problem = Problem::warning(
                Code::DescriptionMismatch,
                format!("`{name}` has another description in its SKILL.md"),
            )
            .with_detail(format!(
                "SKILL.md says: {}",
                excerpt(&one_line(skill.description()), 200)
            ));
            report(problem, entry.description());
        }
        if let Some((declared, own)) =
            entry.version().zip(skill.version()).filter(|(declared, own)| declared != own)
        {
            let message = format!("`{name}` has the version {} in its SKILL.md", excerpt(&own, 40));
            report(Problem::warning(Code::VersionMismatch, message), declared);
        }
    }
}

/// The folder of a SKILL.md, if it lies in a folder of skills and so is named for the skill.
fn own_folder(url: &Url) -> Option<String> {
    let path = skillfetch_format::path_below(&url.join("/").ok()?, url)?;
    let [file, folder, parent] = path.rsplit('/').take(3).collect::<Vec<_>>()[..] else {
        return None;
    };
    (file.eq_ignore_ascii_case("SKILL.md") && parent.ends_with("skills") && folder != "default")
        .then(|| folder.to_owned())
}

//! A case, and how it is made from its table in a TOML file.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::error::{Error, Result};
use crate::protocol::{Answer, Capability, Format, Profile};
use crate::rule::Rule;
use crate::script::{Action, Routes, Step, TreeRef};
use crate::shared::Shared;
use crate::template::{Files, Template};

/// Whether a case shows what its rule lets through, or what it holds back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Positive,
    Negative,
}

/// One point of one [`Rule`]. It serialises to a summary, without its inputs.
#[derive(Debug)]
pub struct Case {
    id: String,
    point: String,
    rule: Arc<Rule>,
    pub(crate) side: Side,
    pub(crate) needs: BTreeSet<Capability>,
    pub(crate) files: Files,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Parser(ParserCase),
    Client(ClientCase),
}

/// With both `json` and `may_reject`, the rule leaves the choice to the parser.
#[derive(Debug)]
pub(crate) struct ParserCase {
    pub(crate) format: Format,
    pub(crate) input: Template,
    pub(crate) base: String,
    pub(crate) is_strict: bool,
    pub(crate) profile: Option<Profile>,
    pub(crate) folder: String,
    pub(crate) json: Option<Template>,
    pub(crate) may_reject: bool,
    pub(crate) warns: bool,
}

#[derive(Debug)]
pub(crate) struct ClientCase {
    pub(crate) serve: Routes,
    pub(crate) steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct CaseTable {
    pub(crate) id: String,
    point: String,
    needs: BTreeSet<Capability>,
    files: Files,

    llms_txt: Option<Template>,
    index: Option<Template>,
    skill_md: Option<Template>,
    base: Option<String>,
    strict: bool,
    profile: Option<Profile>,
    folder: Option<String>,
    json: Option<Template>,
    rejected: bool,
    warns: bool,

    sites: Vec<String>,
    serve: Routes,
    steps: Vec<Step>,
}

impl Case {
    pub(crate) fn new(
        mut table: CaseTable,
        rule: Arc<Rule>,
        side: Side,
        shared: &Shared,
    ) -> Result<Self> {
        // An id becomes a path in an export.
        if !table.id.split('/').all(is_plain_name) {
            return Err(Error::invalid("an id has lower-case words, hyphens and slashes only"));
        }
        if table.point.is_empty() {
            return Err(Error::invalid("it has no `point`"));
        }
        let kind = if table.steps.is_empty() {
            Kind::Parser(table.take_parser_case()?)
        } else {
            Kind::Client(table.take_client_case(shared)?)
        };
        let mut files = shared.files.clone();
        files.extend(table.files);
        Ok(Self { id: table.id, point: table.point, rule, side, needs: table.needs, files, kind })
    }

    /// The case's permanent name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The one thing that it checks, in a sentence.
    pub fn point(&self) -> &str {
        &self.point
    }

    /// The rule that it tests, which also gives its level.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Whether it only hands over a file, with no server.
    pub fn is_parser_case(&self) -> bool {
        matches!(self.kind, Kind::Parser(_))
    }
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({
            "id": self.id,
            "point": self.point,
            "kind": if self.is_parser_case() { "parser" } else { "client" },
            "side": self.side,
            "level": self.rule.level,
            "rule": self.rule.id,
            "source": self.rule.source,
            "needs": self.needs,
        })
        .serialize(serializer)
    }
}

impl CaseTable {
    fn take_parser_case(&mut self) -> Result<ParserCase> {
        let (format, capability, base, input) =
            match (self.llms_txt.take(), self.index.take(), self.skill_md.take()) {
                (Some(input), None, None) => {
                    (Format::LlmsTxt, Capability::ParseLlmsTxt, "llms.txt", input)
                }
                (None, Some(input), None) => {
                    let base = ".well-known/agent-skills/index.json";
                    (Format::Index, Capability::ParseIndex, base, input)
                }
                (None, None, Some(input)) => {
                    (Format::SkillMd, Capability::ParseSkillMd, "orders/SKILL.md", input)
                }
                _ => {
                    let message = "it needs one of `llms-txt`, `index`, `skill-md` and `steps`";
                    return Err(Error::invalid(message));
                }
            };
        if self.json.is_none() && !self.rejected {
            return Err(Error::invalid("it expects neither `json` nor `rejected`"));
        }
        if !self.sites.is_empty() || !self.serve.is_empty() {
            return Err(Error::invalid("a parser case serves nothing"));
        }
        let folder = self.folder.take().unwrap_or_else(|| "orders".to_owned());
        if folder.contains('/') || !is_inner_path(&folder) {
            return Err(Error::invalid("`folder` is not the name of a folder"));
        }
        if self.profile.is_some() && (self.strict || format != Format::SkillMd) {
            return Err(Error::invalid("a `profile` is for a `skill-md` that is not `strict`"));
        }
        self.needs.insert(capability);
        self.needs.extend(self.profile.map(|_| Capability::Profiles));
        self.needs.extend(self.strict.then_some(Capability::Strict));
        Ok(ParserCase {
            format,
            input,
            base: self.base.take().unwrap_or_else(|| format!("https://shop.example/{base}")),
            is_strict: self.strict,
            profile: self.profile,
            folder,
            json: self.json.take(),
            may_reject: self.rejected,
            warns: self.warns,
        })
    }

    fn take_client_case(&mut self, shared: &Shared) -> Result<ClientCase> {
        let texts = [&self.llms_txt, &self.index, &self.skill_md, &self.json];
        if texts.iter().any(|text| text.is_some())
            || self.base.is_some()
            || self.folder.is_some()
            || self.strict
            || self.profile.is_some()
            || self.rejected
            || self.warns
        {
            return Err(Error::invalid("it has both `steps` and the keys of a parser case"));
        }
        let mut serve = Routes::new();
        for name in &self.sites {
            let site = (shared.sites.get(name))
                .ok_or_else(|| Error::invalid(format!("there is no site `{name}`")))?;
            serve.extend(site.serve.clone());
            self.needs.extend(&site.needs);
        }
        serve.append(&mut self.serve);
        for step in &mut self.steps {
            if let Some(TreeRef::Named(name)) = &step.disk {
                let tree = (shared.trees.get(name))
                    .ok_or_else(|| Error::invalid(format!("there is no tree `{name}`")))?;
                step.disk = Some(TreeRef::Inline(tree.clone()));
            }
            if !step.place.keys().all(|path| is_inner_path(path)) {
                return Err(Error::invalid("a path in `place` leaves the skills folder"));
            }
            let (capability, is_judged) = match step.action {
                Action::Install => (Capability::Install, step.disk.is_some()),
                Action::List => (Capability::List, step.offers.is_some()),
                Action::Catalog => (Capability::Catalog, step.offers.is_some()),
                Action::Mcp => (Capability::Mcp, step.method.is_some() && step.json.is_some()),
            };
            if !is_judged {
                return Err(Error::invalid(
                    "an install needs `disk`, `mcp` a `method` and `json`, and other steps `offers`",
                ));
            }
            let has_mcp_keys = step.method.is_some()
                || step.uri.is_some()
                || step.json.is_some()
                || !step.present.is_empty();
            if has_mcp_keys && step.action != Action::Mcp {
                return Err(Error::invalid("`method`, `uri`, `json` and `present` are for `mcp`"));
            }
            self.needs.extend(step.any_schema.then_some(Capability::AnySchema));
            self.needs.insert(capability);
            self.needs.extend((step.answer == Answer::No).then_some(Capability::Decline));
        }
        Ok(ClientCase { serve, steps: std::mem::take(&mut self.steps) })
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_inner_path(path: &str) -> bool {
    !path.contains(['\\', ':']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

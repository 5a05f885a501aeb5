//! From the source as it was typed to what it offers, for `add` and `use`.

use skillfetch_lib::{Client, Code, Entry, Error, ErrorKind, Offer, Result, Source};

use crate::args::{NetworkArgs, SourceArgs};
use crate::context::Context;
use crate::line::{DIM, Line, count};
use crate::prompt::Prompter;

/// A source, with the client that reads it.
pub(super) struct Opened<'a> {
    pub(super) client: Client,
    pub(super) source: Source,
    /// The names that were given, with the one after `@`.
    pub(super) names: Vec<String>,
    /// The text of a source that was typed as `owner/repo`, and may have been meant as a folder.
    shorthand: Option<&'a str>,
    context: &'a Context,
}

impl<'a> Opened<'a> {
    pub(super) async fn new(
        args: &'a SourceArgs,
        names: &[String],
        network: &NetworkArgs,
        context: &'a Context,
    ) -> Result<Self> {
        // A bare `--token-env` is for the source, which is not known yet.
        let mut so_far = network.clone();
        so_far.token_env.retain(|setting| setting.contains('='));
        let client = context.client(&so_far, None)?;
        let mut source = client.resolve_source(&args.text).await?;
        if let Some(reference) = &args.reference {
            if let Some(path) = source.local_path() {
                source = Source::local(context.environment.absolute(path));
            }
            source = source.at_ref(reference)?;
        }
        if let Some(path) = &args.path {
            source = source.at_path(path)?;
        }
        let is_shorthand = Source::shorthand(&args.text, skillfetch_format::GITHUB).is_some();
        if is_shorthand {
            let kind = if source.is_site() { "site" } else { "repository" };
            context.printer.status("Reading", format_args!("the {kind} {}", source.url()));
        }
        let names: Vec<String> =
            names.iter().cloned().chain(source.skill().map(From::from)).collect();
        Ok(Self {
            client: if so_far.token_env == network.token_env {
                client
            } else {
                context.client(network, Some(&source.origin()))?
            },
            source: source.full_depth(args.full_depth).expecting(names.clone()),
            names,
            shorthand: is_shorthand.then_some(&args.text),
            context,
        })
    }

    /// Finds the skills, and says where.
    pub(super) async fn discover(&self, consent: &mut Prompter) -> Result<Offer> {
        let offer = self.client.discover(&self.source, consent).await.map_err(|error| {
            self.context.printer.diagnostics(error.diagnostics());
            match self.shorthand {
                Some(text) if self.context.environment.current_dir().join(text).exists() => {
                    error.or_suggest(None, &format!("for the folder of that name, write ./{text}"))
                }
                _ => error,
            }
        })?;
        self.announce(&offer);
        Ok(offer)
    }

    /// The skills of `offer` that `name` picks.
    pub(super) fn select<'o>(&self, offer: &'o Offer, name: &str) -> Result<Vec<&'o Entry>> {
        offer.select(name).map_err(|error: Error| {
            if error.kind() != ErrorKind::UnknownSkill || self.source.skill() != Some(name) {
                return error;
            }
            error.or_suggest(
                None,
                &format!("`@` names a skill; for a tag or a branch, write #{name}"),
            )
        })
    }

    fn announce(&self, offer: &Offer) {
        let printer = &self.context.printer;
        if printer.is_verbose() {
            let tried = |attempt| Line::of(DIM, "tried ").hang().styled(DIM, attempt);
            printer.info(offer.attempts().iter().map(tried));
        }
        let remarks = offer.listing().diagnostics().iter();
        let (redirects, others): (Vec<_>, Vec<_>) =
            remarks.partition(|remark| remark.code() == Code::Redirected);
        printer.diagnostics(others);
        for redirect in redirects {
            printer.status("Following", redirect);
        }
        let mut documents: Vec<&str> =
            offer.skills().iter().map(|entry| entry.listed_at().as_str()).collect();
        documents.dedup();
        let found = count(offer.skills().len(), "skill");
        let text = match (offer.revision(), self.source.local_path(), &documents[..]) {
            (_, _, []) => return,
            // With names, the other skills of a tree may not have been read.
            _ if !self.source.is_site() && !self.names.is_empty() => return,
            (Some(at), ..) => format!("{found} in {} ({at})", at.repository),
            (_, Some(path), _) => format!("{found} in {}", path.display()),
            _ if offer.attempts().is_empty() && offer.skills().len() == 1 => return,
            (.., [document]) => format!("{found} at {document}"),
            _ => format!("{found} at {}", offer.publisher().source()),
        };
        printer.status("Found", text);
    }
}

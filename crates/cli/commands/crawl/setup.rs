//! From flags to a crawler, and to a connection to NATS.

use std::time::Duration;

use skillfetch_crawl::{Access, Crawler, Manners, Queue};
use skillfetch_lib::{Error, ErrorKind, Result};

use crate::args::crawl::{NatsArgs, VisitArgs};
use crate::context::Context;

pub(super) fn require_network(context: &Context) -> Result<()> {
    if context.global.offline {
        return Err(Error::new(ErrorKind::Usage, "a crawl cannot run with --offline")
            .with_hint("`search`, `export` and `report` read its results without the network"));
    }
    Ok(())
}

pub(super) fn crawler(args: &VisitArgs, context: &Context) -> Result<Crawler> {
    let builder = context.builder().allow_private(args.allow_private).any_schema(args.any_schema);
    let client =
        args.ca_file.iter().fold(builder, skillfetch_lib::ClientBuilder::ca_file).build()?;
    let manners = Manners {
        concurrency: args.concurrency.unwrap_or(256).into(),
        per_address: args.per_address.unwrap_or(8).into(),
        lookups: args.lookups.unwrap_or(256).into(),
        resolvers: args.resolver.clone(),
        timeout: Duration::from_secs(args.timeout.unwrap_or(20).into()),
        delay: Duration::from_millis(args.delay.unwrap_or(0).into()),
        contact: args.contact.clone(),
    };
    let wanted = manners.concurrency;
    let crawler = Crawler::new(client.network().0.settings().clone(), manners)?;
    if crawler.concurrency() < wanted {
        let message = format!(
            "the open-file limit allows {} visits at once, not {wanted}; `ulimit -n` raises it",
            crawler.concurrency()
        );
        context.printer.warning(message);
    }
    Ok(crawler)
}

/// The variables are those that NATS's own tools read.
pub(super) async fn queue(args: &NatsArgs, context: &Context) -> Result<Queue> {
    let variable = |name: &str| {
        context.environment.variable(name).map(|value| value.to_string_lossy().into_owned())
    };
    let access = Access {
        urls: args.nats.clone().unwrap_or_default(),
        user: variable("NATS_USER").zip(variable("NATS_PASSWORD")),
        token: variable("NATS_TOKEN"),
        credentials_file: args.credentials.clone(),
        ca_file: args.authority.clone(),
        certificate: args.certificate.clone().zip(args.key.clone()),
    };
    Queue::connect(access).await
}

//! An agent's loop, with a word match standing in for the model.
//!
//! Give a site to be offered its skills, or a task to see which skill would be loaded for it:
//! `cargo run -p skillfetch-lib --example agent`

#![allow(clippy::print_stdout, reason = "an example shows its results")]

use skillfetch_lib::{
    Approver, Client, Decision, Environment, Options, Plan, RefuseFurtherConsent, Result, Source,
    visible,
};

fn read_line(question: &str) -> Option<String> {
    println!("{question}");
    std::io::stdin().lines().next()?.ok()
}

/// A real agent would show the plan in its own interface, and await the person's answer there.
struct Person;

impl Approver for Person {
    async fn review(&mut self, plan: &Plan) -> Decision {
        for change in plan.changes() {
            for (path, file) in change.bundle().iter().flat_map(|bundle| bundle.files()) {
                println!("{}/{path}: {} bytes", change.name(), file.bytes().len());
            }
            for finding in change.findings() {
                println!("  {} {}: {}", finding.file, finding.kind.summary(), finding.evidence);
            }
        }
        if read_line("Install? [y/N]").as_deref() == Some("y") {
            Decision::Approve
        } else {
            Decision::Decline
        }
    }
}

async fn meet(client: &Client, source: &Source) -> Result<()> {
    let offer = client.discover(source, &mut RefuseFurtherConsent).await?;
    for skill in offer.skills() {
        println!("{}: {}", visible(skill.name()), visible(skill.description()));
    }
    let picked = offer.find(&read_line("Which skill?").unwrap_or_default())?;
    let options = Options::default();
    let downloads = client.download(&offer, &[picked], &options, &mut RefuseFurtherConsent).await;
    let outcome = client.install(client.plan(downloads, &options).await?, &mut Person).await?;
    outcome.failures().iter().for_each(|failure| println!("skipped {failure}"));
    Ok(())
}

async fn work(client: &Client, task: &str) -> Result<()> {
    let catalog = client.catalog().await?.select(task, 2000);
    // The model would be sent `catalog.to_xml()` and `catalog.tools()`, and call `load_skill`.
    match catalog.skills().first() {
        Some(skill) => catalog
            .load(skill.name(), Some(task))?
            .to_string()
            .lines()
            .for_each(|line| println!("{}", visible(line))),
        None => println!("No installed skill fits."),
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    // A person types the sites here. Leave private hosts refused wherever a model chooses them.
    let client = Client::builder(Environment::from_process()?).allow_private(true).build()?;
    while let Some(line) = read_line("Give a site's URL or a task, or end the input.") {
        let outcome = match line.parse::<Source>() {
            Ok(source) if line.contains("://") => meet(&client, &source).await,
            _ => work(&client, &line).await,
        };
        if let Err(error) = outcome {
            println!("error: {error}");
        }
    }
    Ok(())
}

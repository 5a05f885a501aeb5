//! Prints what an agent would be given for a prompt, from the skills that are installed.
//!
//! `cargo run -p skillfetch-catalog --example catalog -- "total my orders"`

#![allow(clippy::print_stdout, reason = "an example shows its results")]

use skillfetch_catalog::{Catalog, Result};

fn main() -> Result<()> {
    let mut builder = Catalog::builder().project(".").variables(std::env::vars_os());
    if let Some(home) = std::env::home_dir() {
        builder = builder.user(home);
    }
    let mut catalog = builder.build();
    for hidden in catalog.hidden() {
        println!("{} is hidden: {}", hidden.name, hidden.reason);
    }
    if let Some(prompt) = std::env::args().nth(1) {
        catalog = catalog.select(&prompt, 2000);
    }
    println!("{}", catalog.to_xml());
    for tool in catalog.tools() {
        println!("{}: {}", tool.name, tool.input_schema);
    }
    match catalog.skills().first() {
        Some(skill) => println!("\n{}", catalog.load(skill.name(), None)?),
        None => println!("No skill is installed here, or none fits the prompt."),
    }
    Ok(())
}

//! Deep nesting and YAML aliases. A stack overflow would end the process with no exit code.

use skillfetch_testkit::Output;

use super::{add, parse, site_of};

const YAML_LIMIT: &str = "over the YAML limit of 32 levels, 100 aliases";

fn add_with(frontmatter: &str) -> Output {
    add(&site_of(format!("---\ndescription: D.\n{frontmatter}\n---\nA.")), "")
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + "1" + &close.repeat(depth)
}

#[test]
fn yaml_aliases() {
    let aliases = |count: usize| format!("a: &a x\nb: [{}]", "*a, ".repeat(count));
    add_with(&aliases(100)).exits(0);
    add_with(&aliases(101)).exits(1).says(YAML_LIMIT);

    // Nine aliases on each of ten levels stand for over three billion values.
    let level = |n: usize| format!("l{n}: &l{n} [{}]", format!("*l{}, ", n - 1).repeat(9));
    let laughs = format!("l0: &l0 ha\n{}", (1..=10).map(level).collect::<Vec<_>>().join("\n"));
    add_with(&laughs).exits(1).says(YAML_LIMIT);
}

#[test]
fn yaml_depth() {
    // The frontmatter's own mapping is the first level.
    for (open, close) in [("[", "]"), ("{a: ", "}"), ("- ", "")] {
        add_with(&format!("a:\n  {}", nested(open, close, 31))).exits(0);
        for depth in [32, 10_000] {
            add_with(&format!("a:\n  {}", nested(open, close, depth))).exits(1).says(YAML_LIMIT);
        }
    }
}

#[test]
fn json_depth() {
    let index = |depth: usize| {
        let deep = nested("[", "]", depth);
        parse(
            "index",
            format!(r#"{{"skills": [{{"url": "a.zip", "x": {deep}}}, {{"url": "b.zip"}}]}}"#),
        )
    };
    assert_eq!(index(100).exits(0).column("skills", "name"), ["a", "b"]);
    let output = index(1_000_000).exits(0).says("recursion limit");
    assert_eq!(output.column("skills", "name"), ["b"]);

    let deep = nested("[", "]", 1_000_000);
    parse("index", format!(r#"{{"$schema": {deep}, "skills": []}}"#))
        .exits(1)
        .says("recursion limit");
    let comment = format!(r#"<!-- skill: {{"x": {}}} -->"#, nested("[", "]", 5000));
    parse("llms-txt", format!("## Skills\n- [a](a.zip): A. {comment}"))
        .exits(0)
        .says("recursion limit");
}

#[test]
fn markdown_depth() {
    for (open, close) in
        [("> ", ""), ("- ", ""), ("[", "](x)"), ("![", "](x)"), ("*a ", " a*"), ("<a ", "")]
    {
        let deep = nested(open, close, 20_000);
        let output = parse("llms-txt", format!("{deep}\n\n## Skills\n- [a](a.zip): A.")).exits(0);
        assert_eq!(output.column("skills", "name"), ["a"], "{open}");
        add(&site_of(format!("---\ndescription: D.\n---\n{deep}")), "").exits(0);
    }
}

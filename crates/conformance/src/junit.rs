//! Results as the XML that CI systems read.

use std::fmt::Write as _;

use crate::results::{Outcome, Results, Tally, Verdict};
use crate::rule::Level;

impl Results<'_> {
    /// The results as `JUnit` XML, with one test suite for each level.
    pub fn to_junit(&self) -> String {
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        let _ = writeln!(xml, r#"<testsuites name="{}">"#, escape(&self.client));
        for level in Level::ALL {
            let Tally { passed, failed, unsupported } = self.tally(level);
            let tests = passed + failed + unsupported;
            let _ = writeln!(
                xml,
                r#"  <testsuite name="{level}" tests="{tests}" failures="{failed}" errors="0" skipped="{unsupported}">"#
            );
            xml.extend(
                self.outcomes.iter().filter(|it| it.case.rule().level == level).map(test_case),
            );
            xml.push_str("  </testsuite>\n");
        }
        xml + "</testsuites>\n"
    }
}

fn test_case(Outcome { case, verdict, duration }: &Outcome<'_>) -> String {
    let content = match verdict {
        Verdict::Passed => String::new(),
        Verdict::Failed(reasons) => format!(
            r#"<failure message="{}">{}</failure>"#,
            escape(case.point()),
            reasons.iter().map(|reason| escape(reason)).collect::<Vec<_>>().join("\n")
        ),
        Verdict::Unsupported(lacking) => {
            format!(r#"<skipped message="unsupported: {}"/>"#, escape(&lacking.join(", ")))
        }
    };
    format!(
        "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3}\">{content}</testcase>\n",
        escape(&case.rule().id),
        escape(case.id()),
        duration.as_secs_f64()
    )
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            // XML 1.0 has no way to write most of these, not even as a reference.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                escaped.extend(c.escape_default());
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::suite::tests::{RULE, suite};

    #[test]
    fn no_character_breaks_the_xml() {
        let suite = suite(RULE).unwrap();
        let text: String = ('\0'..='\u{10100}').chain("]]>&#0;".chars()).collect();
        let verdicts =
            [Verdict::Failed(vec![text.clone()]), Verdict::Unsupported(vec![text.clone()])];
        let outcomes = (suite.cases().iter().zip(verdicts))
            .map(|(case, verdict)| Outcome { case, verdict, duration: Duration::ZERO })
            .collect();
        let xml = Results { client: text, outcomes }.to_junit();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let element = |name| document.descendants().find(|node| node.has_tag_name(name)).unwrap();
        assert!(element("failure").text().unwrap().ends_with("]]>&#0;"));
        assert_eq!(element("skipped").parent().unwrap().attribute("name"), Some("r/no"));
        assert_eq!(element("testsuite").attribute("failures"), Some("1"));
    }
}

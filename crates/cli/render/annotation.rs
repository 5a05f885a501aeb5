//! An annotation of GitHub Actions.

use std::fmt;

use skillfetch_lib::Severity;

/// Displays as a workflow command. Its escapes keep outside text from ending it or adding a property.
pub(crate) struct Annotation<'a> {
    pub(crate) severity: Severity,
    pub(crate) file: &'a str,
    pub(crate) line: Option<usize>,
    pub(crate) column: Option<usize>,
    pub(crate) title: &'a str,
    /// The lines of the message, already visible.
    pub(crate) parts: Vec<String>,
}

impl fmt::Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let command =
            if self.severity == Severity::Note { "notice" } else { self.severity.as_str() };
        write!(f, "::{command} file={}", data(self.file).replace(':', "%3A").replace(',', "%2C"))?;
        self.line.iter().try_for_each(|line| write!(f, ",line={line}"))?;
        self.column.iter().try_for_each(|column| write!(f, ",col={column}"))?;
        // The log shows only the message, and a URL is no file that GitHub could point at.
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let message = format!("{}{line}: {}", self.file, self.parts.join("\n"));
        writeln!(f, ",title={}::{}", self.title, data(&message))
    }
}

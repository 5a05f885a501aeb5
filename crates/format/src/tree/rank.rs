//! How likely a folder is to hold a skill that its repository means to offer.

/// Folders for tests, examples and other people's code, wherever they are.
const ASIDE: [&str; 16] = [
    "__fixtures__",
    "__tests__",
    "e2e",
    "evals",
    "example",
    "examples",
    "fixtures",
    "node_modules",
    "samples",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
];

/// From the best place to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// Below `skills/`.
    Skills,
    /// A child of the root, or a plugin's.
    Usual,
    Elsewhere,
    /// In an agent's own folder, a test or an example: vendored, or a fixture.
    Aside,
}

impl Rank {
    /// Of the folder `path`, from where the search starts.
    pub(super) fn of(path: &str, is_in_manifest: bool) -> Self {
        let parts: Vec<&str> = path.split('/').collect();
        let is_group = |part: &str| matches!(part, ".curated" | ".experimental" | ".system");
        let is_aside = |part: &&str| {
            part.starts_with('.') && !is_group(part)
                || ASIDE.contains(&part.to_ascii_lowercase().as_str())
        };
        // A skill may itself be called `tests`.
        let is_below_aside = parts[..parts.len() - 1].iter().any(is_aside);
        match parts[..] {
            ["skills", ..] if is_in_manifest || !is_below_aside => Self::Skills,
            _ if is_in_manifest => Self::Usual,
            _ if is_below_aside => Self::Aside,
            [only] if is_aside(&only) => Self::Aside,
            [_] | ["plugins", _, "skills", ..] => Self::Usual,
            _ => Self::Elsewhere,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_ranks_by_where_it_is() {
        for (path, is_in_manifest, rank) in [
            ("skills/a", false, Rank::Skills),
            ("skills/.curated/group/a", false, Rank::Skills),
            ("skills/tests", false, Rank::Skills),
            ("a", false, Rank::Usual),
            ("plugins/p/skills/a", false, Rank::Usual),
            ("examples/a", true, Rank::Usual),
            ("x/y/skills/a", false, Rank::Elsewhere),
            ("template", false, Rank::Aside),
            (".claude/skills/a", false, Rank::Aside),
            ("site/.well-known/skills/a", false, Rank::Aside),
            ("skills/Tests/a", false, Rank::Aside),
            ("plugins/p/skills/fixtures/a", false, Rank::Aside),
        ] {
            assert_eq!(Rank::of(path, is_in_manifest), rank, "{path}");
        }
    }
}

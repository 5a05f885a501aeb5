//! The forms in which a source is typed.

use skillfetch_format::{ErrorKind, Source, SourceKind};

#[test]
fn each_form_of_a_repository_has_one_meaning_which_displays_as_it_parses() {
    for (typed, meaning) in [
        ("github:o/r", "https://github.com/o/r.git"),
        ("github.com/o/r/", "https://github.com/o/r.git"),
        ("https://www.github.com/o/r.git", "https://github.com/o/r.git"),
        ("github:o/r/sub/dir#fix/1@a", "https://github.com/o/r.git?path=sub/dir#fix/1@a"),
        ("github:o/r@a", "https://github.com/o/r.git#@a"),
        ("github:o/r/@scope/a", "https://github.com/o/r.git?path=%40scope/a"),
        ("github.com/o/r/tree/v1/a#top", "https://github.com/o/r/tree/v1/a"),
        ("gitlab:g/sub/r#v1", "https://gitlab.com/g/sub/r.git#v1"),
        ("https://gitlab.com/g/sub/r", "https://gitlab.com/g/sub/r.git"),
        ("git.example/g/r/-/tree/main/a?ref_type=heads", "https://git.example/g/r/-/tree/main/a"),
        (
            "az.example/o/_git/r?path=/p&version=GTv1",
            "https://az.example/o/_git/r?path=p#refs/tags/v1",
        ),
        ("git+https://git.example/r#pkg%401.0", "git+https://git.example/r#pkg%401.0"),
        ("git@git.example:o/r.git@a", "git@git.example:o/r.git#@a"),
        ("github:o/r@1/a#v%3E", "https://github.com/o/r@1.git/?path=a#v%3E"),
        ("github:o/r/a>#v1", "https://github.com/o/r.git?path=a%3E#v1"),
        ("git+https://git.example/r@/", "git+https://git.example/r@/"),
        ("gitlab:g/-/r", "git+https://gitlab.com/g/-/r.git"),
        ("alias:o/r.git", "alias:o/r.git"),
        ("ssh://git@git.example:7999/r.git#v1", "ssh://git@git.example:7999/r.git#v1"),
        (" <file:///srv/r.git> ", "file:///srv/r.git"),
        ("file:///srv/r @", "file:///srv/r /"),
        ("ssh://git.example/r>/", "ssh://git.example/r>/"),
    ] {
        let source: Source = typed.parse().unwrap();
        assert!(matches!(source.kind(), SourceKind::Git(_)), "{typed}");
        assert_eq!(source.to_string(), meaning);
        assert_eq!(meaning.parse::<Source>().unwrap(), source);
    }
}

#[test]
fn what_was_a_site_stays_one() {
    for typed in [
        "example.com/docs",
        "wiki/docs",
        "example.com:8443/a",
        "github:8443/docs",
        "example.com/@ann/docs",
        "example.com/pkg@1.0",
        "github.com/llms.txt",
        "github.com/o/r/blob/main/llms.txt",
        "github.com/o/r/archive/main.zip",
        "gitlab.com/g/r/-/raw/main/SKILL.md",
        "raw.githubusercontent.com/o/r/main/SKILL.md",
    ] {
        assert!(typed.parse::<Source>().unwrap().is_site(), "{typed}");
    }
}

#[test]
fn a_path_is_a_folder() {
    for typed in [".", "./a#b@c", "../a", "/a", "~/a", "C:\\a", "\\a", "vendor\\a", ".skills"] {
        assert_eq!(typed.parse::<Source>().unwrap().local_path(), Some(typed.as_ref()));
    }
}

#[test]
fn what_names_no_repository_is_wrong_usage() {
    for typed in [
        "github:o",
        "github:o/..",
        "github:o/r/../../x",
        "github:o/r#a b",
        "ssh://git@git.example",
        "ssh://git:secret@git.example/r",
        "git@-host:r.git",
        "ssh://./r",
        "https://*.git.example/r.git",
        "git+ftp://git.example/r",
    ] {
        assert_eq!(typed.parse::<Source>().unwrap_err().kind(), ErrorKind::Usage, "{typed}");
    }
}

//! What to do about each kind of problem, where nothing more specific is known.

use skillfetch_format::{Code, SCHEMA_0_2_0};

pub(crate) fn usual(code: Code) -> String {
    let fix = match code {
        Code::Encoding | Code::ByteOrderMark => "save the file as UTF-8 without a byte order mark",
        Code::HtmlPage => "put the file itself here, not a page that shows it",
        Code::Limit => "make it smaller; clients refuse what is over their limits",
        Code::NoSkillsSection | Code::OutsideSection => {
            "list the skills under a `## Skills` heading"
        }
        Code::HeadingVariant => "write the heading as `## Skills`",
        Code::EntrySyntax => "write the entry as `- [title](URL): description`",
        Code::EntryWithoutLink | Code::UnclearLink => {
            "link a SKILL.md, a .zip or a .tar.gz, or move the item to another section"
        }
        Code::InvalidUrl => "write an http, https or relative URL, without credentials",
        Code::RewrittenUrl => "link the raw file instead of the page",
        Code::DuplicateEntry => "remove one of the entries, or give it a name of its own",
        Code::InvalidComment => "end the entry's line with `<!-- skill: {JSON} -->`",
        Code::InvalidDigest => "declare one sha256, as 64 hex digits",
        Code::MissingDigest => "declare the file's sha256; `skillfetch publish` does",
        Code::InvalidSignature => "give `signing_key` and `signature` as Ed25519, in padded base64",
        Code::InvalidIndex => "write a JSON object with `$schema` and a list of `skills`",
        Code::IndexEntry => "give the entry `name`, `type`, `description`, `url` and `digest`",
        Code::UnknownSchema => return format!("use {SCHEMA_0_2_0}"),
        Code::UnknownType | Code::TypeMismatch => {
            "the type is `skill-md` for a SKILL.md, and `archive` for a .zip or a .tar.gz"
        }
        Code::UnreadableListing => "serve the file, or answer 404 if there is none",
        Code::Redirected => "nothing, if that origin is the one you give to users",
        Code::MissingFrontmatter | Code::TextBeforeFrontmatter => {
            "start the file with `---`, a `name:` line, a `description:` line and `---`"
        }
        Code::InvalidYaml => {
            "quote a value that holds `: `, indent with spaces, and give each key once"
        }
        Code::YamlFeature => "write one `- item` or `key: value` a line, or pick another --profile",
        Code::DescriptionComment => "put the description in quotes",
        Code::MissingName => "add `name:` with the name of the skill's folder",
        Code::InvalidName => "use 1 to 64 lower-case letters, digits and single inner hyphens",
        Code::NameMismatch => "use one name in the frontmatter, for the folder and in the listings",
        Code::MissingDescription => "add a description of what the skill does and when to use it",
        Code::FieldTooLong => "shorten it, and move the rest into the instructions",
        Code::InvalidField => "correct the field, or pick another --profile",
        Code::UnknownKey => "move it under `metadata:`, or pick another --profile",
        Code::EmptyBody => "write the instructions below the second `---`",
        Code::LineEndings => "save the file with LF line endings, or hash it as it is served",
        Code::PartialSignature => {
            "sign the whole skill with `skillfetch publish --key FILE`, or its folder with `skillfetch sign`"
        }
        Code::CertificateDate => "sign with a current certificate under the same root",
        Code::ArchiveLayout | Code::InvalidArchive => {
            "make a .tar.gz or a .zip with SKILL.md at its root; `skillfetch publish` does"
        }
        Code::DroppedFile => "if the skill needs it, make it a plain file in the skill's folder",
        Code::LinkedFile => "add the file to the skill's folder, or remove the reference",
        Code::RelatedSkill => "publish that skill too, or remove it from the list",
        Code::NoSkills => {
            "start one with `skillfetch init NAME --dir SITE/skills`, then run `skillfetch publish SITE`"
        }
        Code::DeadLink => "deploy the file, or correct the link",
        Code::Soft404 => "have the server answer 404 for a file that it does not have",
        Code::OtherOrigin => "serve the skill from the listing's own origin",
        Code::ContentType => "set the Content-Type in the server's configuration",
        Code::CacheHeaders => "send an ETag, and `Cache-Control: max-age=300` or `no-cache`",
        Code::BadSignature | Code::MissingSignature => {
            "sign it with `skillfetch publish --key FILE`, or its folder with `skillfetch sign`"
        }
        Code::KeyFile => "put the index's `signing_key` in signing-key.pub, beside the index",
        Code::PrivateKey => "move it out of the site; if it was ever deployed, replace the key",
        Code::UnsafeArchive => "rename or remove that file",
        Code::DescriptionMismatch => {
            "make the two agree; `skillfetch publish` writes a deleted entry anew"
        }
        Code::HiddenText => "remove the characters; the review before an install points them out",
        _ => "run `skillfetch publish`, and deploy the listings together with the skills",
    };
    fix.to_owned()
}

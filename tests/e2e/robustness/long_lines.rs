//! Long lines of the shapes that would make a careless search for findings or reach quadratic.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{skill_md, tar_gz};

use super::{add_within, site_of};

const LINE_BYTES: usize = 300_000;

#[test]
fn findings_and_reach_are_searched_in_one_pass() {
    let shapes = [
        ("md", "", "a <!-- "),
        ("md", "<!--", "\nthen, "),
        ("md", "", "`git a` https://"),
        ("sh", "", "$(`\"${"),
        ("sh", "", "eval '"),
        ("sh", "", "sh <<A\n"),
        ("sh", "", "cat <<A\n$("),
        ("sh", "curl ", "<a a@"),
        ("sh", "a=$(base64 -d)\n", "eval $b xxd -r "),
        ("py", "", "'.a',/*'''"),
        ("py", "", "exec(system('"),
        ("js", "", "`${a /* ["),
    ];
    let mut files: Vec<(String, String)> = (shapes.iter().enumerate())
        .map(|(index, (extension, start, unit))| {
            (
                format!("{index}.{extension}"),
                format!("{start}{}", unit.repeat(LINE_BYTES / unit.len())),
            )
        })
        .collect();
    // No name is spelled as the search for its line expects.
    let servers: Vec<_> =
        (0..10_000).map(|n| format!(r#""\u0061{n}":{{"command":"a{n}"}}"#)).collect();
    files.push(("mcp.json".to_owned(), format!("{{{}}}", servers.join(","))));
    files.push(("SKILL.md".to_owned(), skill_md("a", "A.")));
    let members: Vec<_> = files.iter().map(|(path, text)| File(path, text.as_bytes())).collect();
    add_within(&site_of(tar_gz(&members)), "", 96).exits(0).says("9,990 lines more");
}

//! What a client would make of a skill's `skill.oms.sig`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use skillfetch_format::{Code, Digest, FilePath, SkillName, excerpt};
use skillfetch_oms::{Checked, FILE_NAME, Signer, Signers, Unchecked, Verified};

use crate::Problem;
use crate::skill_folder::SkillFiles;

const MAX_NAMED_FILES: usize = 20;

pub(crate) fn digests(files: &SkillFiles) -> BTreeMap<FilePath, Digest> {
    files.iter().map(|(path, file)| (path.clone(), Digest::of(&file.bytes))).collect()
}

/// What `signature` says, if it verifies against `signers` and covers all `files` of the skill `name`.
pub(crate) fn verified(
    signature: &[u8],
    name: &str,
    files: &BTreeMap<FilePath, Digest>,
    signers: Signers<'_>,
) -> Option<Verified> {
    let Checked::Verified(it) = skillfetch_oms::check(signature, files, signers).ok()? else {
        return None;
    };
    (it.skill_name == name && it.uncovered.is_empty()).then_some(*it)
}

/// Reports on the signature among `files`, and tells whether it makes the skill signed. The skill
/// is called `label` here and any of `names` by clients, who find the `declared` keys in its index.
pub(crate) fn check(
    label: &str,
    files: &SkillFiles,
    names: &[&str],
    declared: &[Signer],
    problems: &mut Vec<Problem>,
) -> bool {
    let Some(signature) = files.get(&FilePath::whole_signature()) else { return false };
    let label = format!("{}/{FILE_NAME}", label.trim_end_matches('/'));
    let is_own_name = |signed: &str| {
        let slug = SkillName::slug(signed);
        names.iter().any(|name| *name == signed || slug.is_some() && slug == SkillName::slug(name))
    };
    let signers = Signers { known: &[], declared };
    let problem = match skillfetch_oms::check(&signature.bytes, &digests(files), signers) {
        Err(error) => Problem::of_error(Code::BadSignature, &error),
        Ok(Checked::Unchecked(reason)) => unchecked(reason),
        Ok(Checked::Verified(it)) if !is_own_name(&it.skill_name) => {
            let name = excerpt(&it.skill_name, 70);
            let message =
                format!("it is for another skill, `{name}`, so this one counts as unsigned");
            Problem::warning(Code::PartialSignature, message)
        }
        Ok(Checked::Verified(it)) if !it.uncovered.is_empty() => {
            let message = "it does not cover every file, so the skill counts as unsigned";
            let paths = it.uncovered.iter().take(MAX_NAMED_FILES);
            paths.fold(Problem::warning(Code::PartialSignature, message), |problem, path| {
                problem.with_detail(format!("{path} is not covered"))
            })
        }
        Ok(Checked::Verified(it)) => {
            problems.extend(date_warning(&it).map(|problem| problem.in_file(&label)));
            return true;
        }
    };
    problems.push(problem.in_file(&label));
    false
}

fn unchecked(reason: Unchecked) -> Problem {
    let fix = match reason {
        Unchecked::UnknownKey => {
            "have users pin the key with `skillfetch trust add`, or sign with `publish --key` or --cert"
        }
        Unchecked::UnknownIssuer => "sign with a chain that goes up to the root",
        Unchecked::Keyless | Unchecked::Unsupported => "sign it with a key or a certificate",
        Unchecked::UnsupportedChain(_) => "have its certificates issued without that",
    };
    Problem::warning(Code::UncheckedSignature, format!("clients cannot check it: {reason}"))
        .with_fix(fix)
}

pub(crate) fn date_warning(verified: &Verified) -> Option<Problem> {
    let fault = skillfetch_oms::date_fault(verified.validity.as_ref()?, SystemTime::now())?;
    let message = format!("clients warn that its signing certificate {fault}");
    Some(Problem::warning(Code::CertificateDate, message))
}

//! `run_skill_script`. This is no sandbox: a script has all the rights of the user.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use skillfetch_format::{Decision, Digest, Error, ErrorKind, Result, visible};
use tokio::process::Command;

use crate::platform;
use crate::resource::confine;
use crate::supervise::supervise;
use crate::{Catalog, ScriptOutput, ToolDefinition};

/// What programs need to run at all. Everything else stays behind unless the skill declares it.
const BASIC_VARIABLES: [&str; 7] =
    ["PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "TEMP", "USERPROFILE"];

/// For scripts without the execute bit, as all are that come as linked files.
const INTERPRETERS: [(&str, &[&str]); 6] = [
    ("py", &["python3", "python"]),
    ("sh", &["bash", "sh"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("rb", &["ruby"]),
    ("ps1", &["pwsh"]),
];

/// Whoever decides whether a script runs; usually a person. There is no default one.
pub trait ScriptApprover {
    /// Shows `request`, and waits for the answer.
    fn approve(&mut self, request: &ScriptRequest) -> impl Future<Output = Decision> + Send;
}

impl<T: ScriptApprover> ScriptApprover for &mut T {
    fn approve(&mut self, request: &ScriptRequest) -> impl Future<Output = Decision> + Send {
        (**self).approve(request)
    }
}

impl<T: ScriptApprover> ScriptApprover for Box<T> {
    fn approve(&mut self, request: &ScriptRequest) -> impl Future<Output = Decision> + Send {
        (**self).approve(request)
    }
}

/// A run that waits for approval. It displays as a description that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptRequest {
    /// The skill's name.
    pub skill: String,
    /// The script.
    pub script: PathBuf,
    /// The script's hash. If it has another after the approval, it does not run.
    pub sha256: Digest,
    /// The program that runs it, unless it is executable.
    pub interpreter: Option<PathBuf>,
    /// Its arguments. No shell reads them.
    pub arguments: Vec<String>,
    /// The variables that the skill declares, and is given.
    pub variables: Vec<String>,
}

impl fmt::Display for ScriptRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![
            format!("The skill `{}` would run, with your rights:", self.skill),
            format!("script: {}", self.script.display()),
        ];
        lines.extend(
            self.interpreter.iter().map(|program| format!("through: {}", program.display())),
        );
        lines.extend(self.arguments.iter().map(|argument| format!("argument: {argument}")));
        lines.extend(self.variables.iter().map(|name| format!("with your variable: {name}")));
        f.write_str(&lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n"))
    }
}

/// Runs the scripts of a catalog's skills, each after its approval.
///
/// This is no sandbox. A script can read, write and reach whatever the user can.
#[derive(Debug)]
pub struct Scripts<A> {
    catalog: Catalog,
    approver: A,
    time_limit: Duration,
    output_bytes: usize,
}

impl Catalog {
    /// Turns scripts on. Without this call there is neither the tool nor a way to run one.
    pub fn with_scripts<A: ScriptApprover>(&self, approver: A) -> Scripts<A> {
        Scripts {
            catalog: self.clone(),
            approver,
            time_limit: Duration::from_mins(1),
            output_bytes: 64 * 1024,
        }
    }
}

impl<A: ScriptApprover> Scripts<A> {
    /// When a script and all that it started are ended. The default is a minute.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// How much of each output stream is kept. The default is 64 KiB.
    pub fn output_bytes(self, output_bytes: usize) -> Self {
        Self { output_bytes, ..self }
    }

    /// `run_skill_script`, for [`run`](Self::run), unless there are no skills.
    pub fn tool(&self) -> Option<ToolDefinition> {
        self.catalog.tool(
            "run_skill_script",
            "Runs a script that a skill bundles, in the skill's folder, once the user has approved it.",
            [
                ("script", json!({"type": "string", "description": "The script's path inside the skill."})),
                ("args", json!({"type": "array", "items": {"type": "string"}, "description": "Its arguments; no shell reads them."})),
            ],
            &["script"],
        )
    }

    /// Asks the approver, and runs `script` of the skill `name` in the skill's folder. A no is an
    /// error of the kind [`ErrorKind::Declined`]. It needs a Tokio runtime.
    pub async fn run(
        &mut self,
        name: &str,
        script: &str,
        arguments: &[String],
    ) -> Result<ScriptOutput> {
        let (skill, machine) = (self.catalog.get(name)?, &self.catalog.surroundings.machine);
        let path = confine(skill, script)?;
        let request = ScriptRequest {
            skill: skill.name().to_owned(),
            sha256: hash(&path)?,
            interpreter: self.interpreter(&path).map_err(|error| error.context(script))?,
            script: path,
            arguments: arguments.to_vec(),
            variables: skill.head().requirements().environment,
        };
        if self.approver.approve(&request).await != Decision::Approve {
            return Err(Error::new(
                ErrorKind::Declined,
                format!("{script} was not approved, and did not run"),
            ));
        }
        if hash(&request.script)? != request.sha256 {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("{script} changed after it was approved, and did not run"),
            ));
        }
        let names = BASIC_VARIABLES.into_iter().chain(request.variables.iter().map(String::as_str));
        let variables: Vec<(&str, OsString)> =
            names.filter_map(|name| Some((name, machine.variable(name)?.to_owned()))).collect();
        let mut command = Command::new(request.interpreter.as_ref().unwrap_or(&request.script));
        command
            .args(request.interpreter.as_ref().map(|_| &request.script))
            .args(arguments)
            .env_clear()
            .envs(variables);
        command.current_dir(skill.folder().unwrap_or(Path::new(".")));
        supervise(&mut command, self.time_limit, self.output_bytes)
            .await
            .map_err(|cause| Error::from(cause).context(script))
    }

    fn interpreter(&self, script: &Path) -> Result<Option<PathBuf>> {
        let extension = script.extension().unwrap_or_default();
        if platform::runs_without_shell(script) {
            return Ok(None);
        }
        let (_, programs) =
            (INTERPRETERS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)))
                .ok_or_else(|| {
                    Error::new(
                        ErrorKind::InvalidContent,
                        "it is neither executable nor a script of a known kind",
                    )
                })?;
        let found =
            programs.iter().find_map(|name| self.catalog.surroundings.machine.program(name));
        found.map(Some).ok_or_else(|| {
            Error::new(
                ErrorKind::NotFound,
                format!("it needs {}, which is not on the path", programs[0]),
            )
        })
    }
}

fn hash(path: &Path) -> Result<Digest> {
    Ok(Digest::of_reader(std::io::BufReader::new(fs_err::File::open(path)?))?)
}

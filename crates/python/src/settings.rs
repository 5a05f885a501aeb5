//! Keyword arguments as the library's builder and options.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use skillfetch_lib::{CacheMode, ClientBuilder, Error, ErrorKind, Options, Overwrite};

use crate::error::exception;

pub(crate) fn parse_text<T: FromStr<Err = Error>>(text: &str) -> PyResult<T> {
    text.parse().map_err(exception)
}

fn parse<T: FromStr<Err = Error>>(value: &Bound<'_, PyAny>) -> PyResult<T> {
    parse_text(&value.extract::<String>()?)
}

/// The items of a collection of strings. A lone string is one item, not its letters.
fn each(value: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    if value.is_instance_of::<PyString>() {
        return Ok(vec![value.extract()?]);
    }
    value.try_iter()?.map(|item| item?.extract()).collect()
}

pub(crate) fn parse_each<T: FromStr<Err = Error>>(value: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    each(value)?.iter().map(|text| parse_text(text)).collect()
}

/// Gives `apply` each keyword that is not `None`, and names the keyword in a `TypeError`.
fn fold<T>(
    mut target: T,
    keywords: &Bound<'_, PyDict>,
    apply: impl Fn(T, &str, &Bound<'_, PyAny>) -> PyResult<T>,
) -> PyResult<T> {
    for (key, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
        let (py, key) = (keywords.py(), key.extract::<String>()?);
        target = apply(target, &key, &value).map_err(|error| {
            if error.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(format!("argument '{key}': {}", error.value(py)))
            } else {
                error
            }
        })?;
    }
    Ok(target)
}

fn one_of<T: Copy>(value: &Bound<'_, PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    let text: String = value.extract()?;
    choices.iter().find(|(name, _)| *name == text).map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let message = format!("`{text}` is not one of: {}", names.join(", "));
        exception(Error::new(ErrorKind::Usage, message))
    })
}

fn unknown<T>() -> PyResult<T> {
    Err(PyTypeError::new_err("there is no such keyword"))
}

pub(crate) fn configure(
    builder: ClientBuilder,
    settings: &Bound<'_, PyDict>,
) -> PyResult<ClientBuilder> {
    fold(builder, settings, |mut builder, key, value| {
        Ok(match key {
            "allow_private" => builder.allow_private(value.extract()?),
            "allow_http" => builder.allow_http(value.extract()?),
            "allow_ssh" => builder.allow_ssh(value.extract()?),
            "allow_local" => builder.allow_local(value.extract()?),
            "allow_git_logins" => builder.allow_git_logins(value.extract()?),
            "allow_prompts" => builder.allow_prompts(value.extract()?),
            "allow_origins" => builder.allow_origins(parse_each(value)?),
            "any_schema" => builder.any_schema(value.extract()?),
            "ca_file" => builder.ca_file(value.extract::<PathBuf>()?),
            "cache" => builder.cache_mode(one_of(
                value,
                &[
                    ("normal", CacheMode::Normal),
                    ("offline", CacheMode::Offline),
                    ("refresh", CacheMode::Refresh),
                ],
            )?),
            "token_variables" => {
                for (origin, variable) in value.extract::<BTreeMap<String, String>>()? {
                    builder = builder.token_variable(parse_text(&origin)?, variable);
                }
                builder
            }
            "limits" => {
                for (limit, amount) in value.extract::<BTreeMap<String, u64>>()? {
                    builder = builder.limit(parse_text(&limit)?, amount);
                }
                builder
            }
            _ => return unknown(),
        })
    })
}

pub(crate) fn options(keywords: &Bound<'_, PyDict>) -> PyResult<Options> {
    fold(Options::default(), keywords, |options, key, value| {
        Ok(match key {
            "scope" => options.scope(parse(value)?),
            "agents" => options.agents(parse_each(value)?),
            "folder" => options.folder(Some(value.extract()?)),
            "name" => options.name(Some(parse(value)?)),
            "disabled" => options.disabled(value.extract()?),
            "require" => options.require(Some(parse(value)?)),
            "deny" => options.deny(parse_each(value)?),
            "attended" => options.attended(value.extract()?),
            "linked_files" => options.linked_files(Some(value.extract()?)),
            "accept_keys" => parse_each(value)?.into_iter().fold(options, Options::accept_key),
            "accept_unsigned" => each(value)?.into_iter().fold(options, Options::accept_unsigned),
            "overwrite" => options.overwrite(one_of(
                value,
                &[
                    ("never", Overwrite::Never),
                    ("save-first", Overwrite::SaveFirst),
                    ("merge", Overwrite::Merge),
                    ("merge-keep-mine", Overwrite::MergeKeepingMine),
                ],
            )?),
            _ => return unknown(),
        })
    })
}

//! Reads the secrets and accounts that a campaign file points to. No error quotes them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use tapswarm_core::table::{self, DELIMITERS};
use tapswarm_protocol::{Keyring, LEAST_HIDDEN_CHARS, MAX_SECRET_KIB, Secrets};

use crate::{ConfigError, text_file};

/// Where a secret is kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields, try_from = "toml::Value")]
#[schemars(!try_from)]
pub enum Source {
    /// An environment variable's name.
    Env(String),
    File(PathBuf),
}

impl TryFrom<toml::Value> for Source {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let only =
            value.as_table().filter(|table| table.len() == 1).and_then(|table| table.iter().next());
        match only.and_then(|(key, value)| Some((key.as_str(), value.as_str()?))) {
            Some(("env", name)) => Ok(Self::Env(name.to_owned())),
            Some(("file", path)) => Ok(Self::File(path.into())),
            _ => Err(r#"say where the value is kept: { env = "NAME" } or { file = "PATH" }"#),
        }
    }
}

impl Source {
    pub(crate) fn anchor(&mut self, folder: &Path) {
        if let Self::File(path) = self {
            *path = folder.join(&path);
        }
    }

    fn read(&self, what: &str) -> Result<String, ConfigError> {
        let (text, place) = match self {
            Self::Env(name) => (env::var(name).unwrap_or_default(), format!("the variable {name}")),
            Self::File(path) => (text_file::read_rules(path)?, path.display().to_string()),
        };
        if text.trim().is_empty() {
            return Err(ConfigError::invalid(format!(
                "{place} should hold {what}, but is empty or not set"
            )));
        }
        Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
    }
}

/// The `[secrets]` table. Serde's own error would quote a text that stands in its place.
pub(crate) fn table<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Source>, D::Error> {
    struct Visitor;

    impl<'de> de::Visitor<'de> for Visitor {
        type Value = BTreeMap<String, Source>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a table that says where each secret is kept")
        }

        fn visit_str<E: de::Error>(self, _: &str) -> Result<Self::Value, E> {
            Err(E::invalid_type(de::Unexpected::Other("a string"), &self))
        }

        fn visit_i64<E: de::Error>(self, _: i64) -> Result<Self::Value, E> {
            Err(E::invalid_type(de::Unexpected::Other("a number"), &self))
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            BTreeMap::deserialize(de::value::MapAccessDeserializer::new(map))
        }
    }

    deserializer.deserialize_map(Visitor)
}

pub(crate) fn read(
    secrets: &BTreeMap<String, Source>,
    accounts: Option<&Source>,
) -> Result<Keyring, ConfigError> {
    let value = |(name, source): (&String, &Source)| {
        Ok((name.clone(), source.read(&format!("the secret `{name}`"))?))
    };
    let shared = Secrets(secrets.iter().map(value).collect::<Result<_, ConfigError>>()?);
    let table = accounts.map(|source| source.read("the accounts")).transpose()?;
    let accounts = table.as_deref().map(parse_accounts).transpose();
    let accounts = accounts
        .map_err(|flaw| ConfigError::invalid(format!("the accounts: {flaw}")))?
        .unwrap_or_default();
    if let Some(name) =
        secrets.keys().find(|name| accounts.iter().any(|account| account.0.contains_key(*name)))
    {
        return Err(ConfigError::invalid(format!(
            "`{name}` is both a secret and a column of the accounts"
        )));
    }
    let is_short = |value: &String| value.chars().count() < LEAST_HIDDEN_CHARS;
    for (name, _) in shared.0.iter().filter(|(_, value)| is_short(value)) {
        tracing::warn!(
            "`{name}` is too short to be redacted, so it may appear in the results if the app \
             shows it"
        );
    }
    // In a table without a header, a column's name would be a password.
    if let Some(at) = accounts.iter().position(|account| account.0.values().any(is_short)) {
        let number = at + 1;
        tracing::warn!(
            "a value of account {number} is too short to be redacted, so it may appear in the \
             results if the app shows it"
        );
    }
    Ok(Keyring { shared, accounts })
}

fn parse_accounts(text: &str) -> Result<Vec<Secrets>, String> {
    let heading = text.lines().next().unwrap_or_default();
    // Excel can name its separator on a line of its own.
    let (named, text) = heading
        .strip_prefix("sep=")
        .map_or((None, text), |named| (named.bytes().next(), &text[heading.len()..]));
    let delimiter = named
        .or(DELIMITERS.into_iter().find(|&byte| heading.contains(char::from(byte))))
        .unwrap_or(b',');
    if let Some(line) = table::unclosed_quote(text, delimiter) {
        return Err(format!("line {line} has a quote that is never closed"));
    }
    let mut rows = table::rows(text, delimiter).into_iter().map(|row| row.cells);
    let names = rows.next().unwrap_or_default();
    let is_name =
        |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !names.iter().all(is_name) {
        return Err("the first line must name the columns, as in user,password".to_owned());
    }
    let mut columns = HashSet::new();
    if let Some(repeated) = names.iter().position(|name| !columns.insert(name.to_lowercase())) {
        return Err(format!("column {} has the name of an earlier one", repeated + 1));
    }
    let (mut accounts, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
    for (number, row) in (1..).zip(rows) {
        if row.len() != names.len() || row.iter().any(String::is_empty) {
            return Err(format!(
                "account {number} needs {} values; quote one that holds the separator",
                names.len()
            ));
        } else if !seen.insert(row.clone()) {
            return Err(format!("account {number} repeats an earlier one"));
        }
        // Each account repeats the names, so a small table can unfold into gigabytes.
        bytes += names.iter().chain(&row).map(String::len).sum::<usize>();
        if bytes > MAX_SECRET_KIB << 10 {
            return Err(format!("the table must be at most {MAX_SECRET_KIB} KiB"));
        }
        // `${user}` finds a column `User`, and so does `${User}`.
        let values = names.iter().zip(row).flat_map(|(name, value)| {
            [(name.to_lowercase(), value.clone()), (name.clone(), value)]
        });
        accounts.push(Secrets(values.collect()));
    }
    if accounts.is_empty() {
        Err("there is no account below the line of column names".to_owned())
    } else {
        Ok(accounts)
    }
}

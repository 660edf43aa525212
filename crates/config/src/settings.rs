//! The settings file. Its keys are the names of flags, and its values become their defaults, so a
//! flag beats the environment, which beats the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command, ValueHint};
use toml::{Spanned, Value};

use crate::{ConfigError, text_file};

const FLAG: &str = "config";
/// The commands that each table sets up. A table's keys are the flags that all of them have.
const TABLES: [(&str, &[&str]); 4] = [
    (
        "client",
        &[
            "submit", "status", "watch", "cancel", "fetch", "devices", "drain", "undrain",
            "remove", "history",
        ],
    ),
    ("coordinator", &["coordinator"]),
    ("host", &["host"]),
    ("inference", &["inference"]),
];

type Tables = BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, Value>>;

#[derive(clap::Args)]
pub struct SettingsFile {
    /// A settings file [default: tapswarm/config.toml in the user's configuration folder]
    #[arg(long = FLAG, id = FLAG, value_name = "FILE", env = "TAPSWARM_CONFIG")]
    _path: Option<PathBuf>,
}

pub fn table_of(command: &str) -> Option<&'static str> {
    TABLES.iter().find(|(_, commands)| commands.contains(&command)).map(|(table, _)| *table)
}

/// A command without a table, such as `doctor`, takes the services' keys that it has flags for.
pub fn apply(mut cli: Command) -> Result<Command, ConfigError> {
    let Ok(matches) = cli.clone().ignore_errors(true).try_get_matches() else { return Ok(cli) };
    let Some((command, flags)) = matches.subcommand() else { return Ok(cli) };
    let Ok(named) = flags.try_get_one::<PathBuf>(FLAG) else { return Ok(cli) };
    let own_table = table_of(command);
    let usual = dirs::config_dir().map(|folder| folder.join("tapswarm/config.toml"));
    let Some(path) = named.cloned().or(usual.filter(|path| path.exists())) else { return Ok(cli) };
    let text = text_file::read(&path, 1)?;
    let refuse = |key: &Spanned<String>, why| ConfigError::at(&path, &text, key.span().start, why);
    for (table, settings) in text_file::parse_secret_toml::<Tables>(&path, &text)? {
        let Some((_, commands)) = TABLES.iter().find(|(name, _)| name == table.get_ref()) else {
            let known = TABLES.map(|(name, _)| name).join(", ");
            return Err(refuse(&table, format!("unknown table `{table}`; expected {known}")));
        };
        // A build without a feature lacks its commands and flags, and may share the file all the same.
        let lacks = |command| cli.find_subcommand(command).is_none();
        let (lacks_commands, lacks_kafka) = (lacks(commands[0]), lacks("inference"));
        let commands = if lacks_commands { &[command][..] } else { commands };
        for (key, value) in settings {
            let flag = match shared_flag(&cli, commands, key.get_ref()) {
                Ok(flag) => flag,
                Err(_) if lacks_commands => continue,
                Err(_) if lacks_kafka && key.get_ref().starts_with("kafka_") => continue,
                Err(why) => return Err(refuse(&key, why)),
            };
            let values = values(&flag, value, &path).map_err(|why| refuse(&key, why))?;
            let applies = match own_table {
                Some(own_table) => own_table == table.get_ref(),
                None => {
                    let own_flag = shared_flag(&cli, &[command], key.get_ref());
                    table.get_ref() != "client"
                        && own_flag.is_ok_and(|own| own.get_id() == flag.get_id())
                }
            };
            if applies {
                // Help must not show a token. A switch shows no default, and cannot be told to hide it.
                let has_value = flag.get_action().takes_values();
                let default = |flag: Arg| flag.default_values(values).hide_default_value(has_value);
                cli = cli.mut_subcommand(command, |subcommand| {
                    subcommand.mut_arg(flag.get_id(), default)
                });
            }
        }
    }
    Ok(cli)
}

fn shared_flag(cli: &Command, commands: &[&str], key: &str) -> Result<Arg, String> {
    let flags_of = |name: &&str| {
        let flags = cli.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
        let keyed =
            flags.filter_map(|flag| Some((flag.get_long()?.replace('-', "_"), flag.clone())));
        keyed.filter(|(key, _)| key != FLAG).collect::<BTreeMap<_, _>>()
    };
    let shared = commands.iter().map(flags_of).reduce(|mut shared, flags| {
        shared.retain(|key, _| flags.contains_key(key));
        shared
    });
    let mut shared = shared.unwrap_or_default();
    shared.remove(key).ok_or_else(|| {
        let known: Vec<_> = shared.into_keys().collect();
        format!("unknown key `{key}`; expected one of {}", known.join(", "))
    })
}

/// The value as it would be typed, checked by the flag's own parser.
fn values(flag: &Arg, value: Value, file: &Path) -> Result<Vec<String>, String> {
    let items = match value {
        Value::Array(items) if matches!(flag.get_action(), ArgAction::Append) => items,
        value => vec![value],
    };
    let mut texts = Vec::new();
    for item in items {
        let text = match item {
            Value::String(path)
                if flag.get_value_hint() == ValueHint::AnyPath && !path.contains("://") =>
            {
                file.with_file_name(path).display().to_string()
            }
            Value::String(text) => text,
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => item.to_string(),
            other => return Err(format!("expected one value, not this {}", other.type_str())),
        };
        let alone = Arg::new("value").value_parser(flag.get_value_parser().clone());
        if let Err(error) = Command::new("").arg(alone).try_get_matches_from(["", "--", &text]) {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            return Err(format!(
                "{text:?} is not a valid value for this key{}",
                cause.unwrap_or_default()
            ));
        }
        texts.push(text);
    }
    Ok(texts)
}

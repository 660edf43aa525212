//! The portal's key, and the links and codes that it signs.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Context;
use tapswarm_config::text_file;
use tapswarm_portal::{Key, Ledger};

use super::open::USUAL_ADDRESS;
use crate::exit::{Exit, Failure, OrFailure};
use crate::terminal;

#[derive(clap::Args)]
pub struct KeyFile {
    /// The key that signs links and completion codes; `portal open` creates it. Keep it secret, and
    /// use a new one for each campaign
    #[arg(long, value_name = "FILE", default_value = "tapswarm-portal.key")]
    key_file: PathBuf,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Links")]
pub struct LinkArgs {
    /// How many links to print, one for each tester
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=100_000))]
    links: u32,
    /// How long a link stays valid for starting a session
    #[arg(long, value_name = "D", default_value = "24h", value_parser = humantime::parse_duration)]
    link_lifetime: Duration,
    /// Where testers reach the portal [default: the address on which `portal open` last listened
    /// with this key, or the --url that it was given]
    #[arg(long)]
    pub url: Option<String>,
    #[command(flatten)]
    pub key_file: KeyFile,
    /// The file in which the portal records its address and who has earned a code [default: the key
    /// file's name with .ledger added]
    #[arg(long, value_name = "FILE")]
    ledger_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    #[arg(required = true)]
    codes: Vec<String>,
    #[command(flatten)]
    key_file: KeyFile,
}

impl KeyFile {
    pub fn read(&self) -> Result<Key, Failure> {
        let key = text_file::read(&self.key_file, 1)?.parse::<Key>();
        key.or_bad_file(&self.key_file)
    }

    pub fn read_or_make(&self) -> Result<Key, Failure> {
        let text = Key::generate().or_trouble()?;
        match File::options().write(true).create_new(true).mode(0o600).open(&self.key_file) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => created
                .and_then(|mut file| writeln!(file, "{text}"))
                .with_context(|| format!("cannot write {}", self.key_file.display()))
                .or_bad_input()?,
        }
        self.read()
    }
}

impl LinkArgs {
    pub fn read_ledger(&self) -> Result<Ledger, Failure> {
        let beside_key = || Ledger::path_beside(&self.key_file.key_file);
        let path = self.ledger_file.clone().unwrap_or_else(beside_key);
        Ledger::read(&path).or_bad_file(&path)
    }

    /// A line has a tester's id, a tab and their link. The links lead where the ledger's portal was
    /// last open, unless `--url` is given.
    pub fn print(&self, key: &Key, ledger: &Ledger) -> Result<(), Failure> {
        let usual = format!("http://{USUAL_ADDRESS}");
        let url = self.url.as_ref().or(ledger.url.as_ref()).unwrap_or(&usual);
        let expiry = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_add(self.link_lifetime);
        for _ in 0..self.links {
            let (tester, token) = key.invite(expiry.as_secs()).or_trouble()?;
            terminal::print(format_args!("{tester}\t{}/#{token}", url.trim_end_matches('/')))?;
        }
        Ok(())
    }
}

pub fn verify(args: &VerifyArgs) -> Result<Exit, Failure> {
    let (key, mut seen, mut exit) = (args.key_file.read()?, BTreeSet::new(), Exit::Clean);
    for code in &args.codes {
        let verdict = match key.verify(code) {
            Some(tester) if seen.insert(tester) => "genuine",
            Some(_) => "repeated",
            None => "forged",
        };
        if verdict != "genuine" {
            exit = Exit::Crashes;
        }
        terminal::print(format_args!("{}\t{verdict}", code.trim()))?;
    }
    Ok(exit)
}

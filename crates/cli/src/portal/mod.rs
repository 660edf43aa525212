//! `tapswarm portal`.

mod links;
mod open;

use crate::exit::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a recording campaign, and print links for its testers
    #[command(after_help = "\
Examples:
  tapswarm portal open --apk app.apk --links 20 --out crowd
  tapswarm portal open --apk app.apk --phones 9 --fleet --url https://test.example/ --key crowd-1")]
    Open(Box<open::Args>),
    /// Print more links
    Links(links::LinkArgs),
    /// Tell whether completion codes are genuine; the status is 1 if one is not
    Verify(links::VerifyArgs),
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Open(args) => open::execute(*args),
        Command::Links(args) => {
            args.print(&args.key_file.read()?, &args.read_ledger()?).map(|()| Exit::Clean)
        }
        Command::Verify(args) => links::verify(&args),
    }
}

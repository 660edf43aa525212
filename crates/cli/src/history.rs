//! `tapswarm history`: each app's builds and findings, from a file or from a fleet.

use std::path::{Path, PathBuf};

use tapswarm_core::Package;
use tapswarm_history::{AppHistory, BuildRow, History, HistoryError, Listing};
use tapswarm_report::Story;

use crate::exit::{Exit, Failure, OrFailure};
use crate::progress::counted;
use crate::table::table;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tapswarm history --history shop.history.db      read a file from `tapswarm run --history`
  tapswarm history --package com.example.shop     read a fleet's history")]
pub struct Args {
    /// The same as --history
    #[arg(value_name = "PATH", conflicts_with = "history")]
    file: Option<PathBuf>,
    /// The history file that `tapswarm run --history` writes [default: ask the fleet]
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
    /// Only this app
    #[arg(long, short, value_name = "NAME")]
    package: Option<Package>,
    /// The most builds and findings to list for each app; --json always lists them all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[cfg(feature = "fleet")]
    #[command(flatten)]
    fleet: crate::fleet::HistoryArgs,
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let listing = match args.history.as_ref().or(args.file.as_ref()) {
        Some(path) => read(path, args.package.as_ref()).or_bad_file(path)?,
        #[cfg(feature = "fleet")]
        None => (args.fleet.fetch(args.package.as_ref())).map_err(|failure| {
            failure.advising("to read a history file from `tapswarm run`, give --history PATH")
        })?,
        #[cfg(not(feature = "fleet"))]
        None => return Err(Failure::bad_input("name the history's file with --history")),
    };
    let text = match (&listing.apps[..], &args.package) {
        _ if args.json => serde_json::to_string_pretty(&listing).or_trouble()?,
        ([], Some(package)) => format!("the history has no campaign of {package}"),
        ([], None) => "the history has no campaign yet".to_owned(),
        (apps, _) => Vec::from_iter(apps.iter().map(|app| describe(app, args.limit))).join("\n\n"),
    };
    terminal::print(text).map(|()| Exit::Clean)
}

fn read(path: &Path, wanted: Option<&Package>) -> Result<Listing, HistoryError> {
    let history = History::open_to_read(path)?;
    let packages =
        history.packages()?.into_iter().filter(|it| wanted.is_none_or(|wanted| wanted == it));
    Ok(Listing::of(packages.map(|package| history.of_app(&package)).collect::<Result<_, _>>()?))
}

fn describe(AppHistory { package, team, builds, findings }: &AppHistory, limit: usize) -> String {
    let team = team.as_ref().map(|team| format!(" of the team {team}")).unwrap_or_default();
    let counts = [
        counted(builds.len() as u64, "build", "builds"),
        counted(findings.len() as u64, "finding", "findings"),
    ];
    let headings = [
        "BUILD",
        "CAMPAIGNS",
        "SCREENS",
        "ACTIVITIES",
        "CODE",
        "OPEN",
        "NEW",
        "CAME BACK",
        "FIXED",
    ];
    let latest = builds[builds.len().saturating_sub(limit)..].iter().map(build_cells);
    let mut parts = vec![
        format!("{package}{team}: {}", counts.join(", ")),
        table([headings.map(String::from)].into_iter().chain(latest)),
    ];
    let told = |story: &Story| {
        let name = story.finding.name();
        format!(
            "{:<10} {} ({name})\n{:11}{}",
            story.status.to_string(),
            story.finding.title(),
            "",
            story.words()
        )
    };
    parts.extend(
        (!findings.is_empty())
            .then(|| Vec::from_iter(findings.iter().take(limit).map(told)).join("\n")),
    );
    parts.extend(
        (builds.len().max(findings.len()) > limit).then(|| {
            "some builds or findings are not shown; raise --limit to list more".to_owned()
        }),
    );
    parts.join("\n\n")
}

fn build_cells(row: &BuildRow) -> [String; 9] {
    let code = row.coverage.code.map(|code| match code.lines_total {
        0 => (code.methods_covered, code.methods_total),
        total => (code.lines_covered, total),
    });
    [
        row.build.clone(),
        row.campaigns.to_string(),
        row.coverage.screens.to_string(),
        format!("{}/{}", row.coverage.activities_visited, row.coverage.activities_total),
        code.map_or("-".to_owned(), |(ran, all)| {
            format!("{:.1}%", 100.0 * ran as f64 / all.max(1) as f64)
        }),
        row.open.to_string(),
        row.new.to_string(),
        row.regressions.to_string(),
        row.fixed.to_string(),
    ]
}

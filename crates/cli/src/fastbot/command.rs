//! Reads a folder of Fastbot's files, and writes the campaign file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use tapswarm_core::Package;
use tapswarm_steering::Input;

use super::draft::Draft;
use super::entries::{Entry, entries};
use super::{actions, blocks, lists};
use crate::exit::{Blame, Exit, Failure};
use crate::{setup, terminal, text_file};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tapswarm import fastbot fastbot-config -p com.example.app")]
pub struct Args {
    /// The folder with max.config, max.widget.black, awl.strings and the like
    dir: PathBuf,
    /// The app, which Fastbot's files do not name
    #[arg(long, short, value_name = "NAME")]
    package: Option<Package>,
    /// The campaign file to create
    #[arg(long, value_name = "FILE", default_value = setup::DEFAULT_FILE)]
    out: PathBuf,
}

#[derive(Clone, Copy)]
enum Reader {
    Lines(fn(&str, &mut Draft) -> Result<(), String>),
    Json(fn(&mut Entry<'_>, &mut Draft) -> Result<(), String>),
    Texts,
}

/// `max.config` is first, since it can switch others off.
const FILES: [(&str, Reader); 12] = [
    ("max.config", Reader::Lines(lists::setting)),
    ("awl.strings", Reader::Lines(lists::allowed)),
    ("abl.strings", Reader::Lines(lists::avoided)),
    ("max.schema", Reader::Lines(lists::link)),
    ("max.schema.strings", Reader::Lines(lists::link)),
    ("max.xpath.actions", Reader::Json(actions::script)),
    ("max.widget.black", Reader::Json(blocks::block)),
    ("max.tree.pruning", Reader::Json(blocks::prune)),
    ("max.avoid.rules", Reader::Json(blocks::rule)),
    ("max.xpath.selector", Reader::Json(blocks::black_list)),
    ("max.strings", Reader::Texts),
    ("max.fuzzing.strings", Reader::Texts),
];

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let names = fs::read_dir(&args.dir)
        .and_then(|it| it.map(|entry| Ok(entry?.file_name().display().to_string())).collect());
    let mut names: Vec<_> =
        names.with_context(|| format!("cannot read {}", args.dir.display())).or_bad_input()?;
    names.sort();
    let mut draft = Draft { package: args.package, ..Draft::default() };
    for (name, reader) in FILES.into_iter().filter(|(name, _)| names.iter().any(|it| it == name)) {
        name.clone_into(&mut draft.file);
        read(&args.dir.join(name), reader, &mut draft)?;
    }
    if draft.file.is_empty() {
        return Err(Failure::bad_input(format!(
            "{} holds none of Fastbot's files, such as max.config",
            args.dir.display()
        )));
    }
    let is_other = |name: &&String| {
        (name.starts_with("max.") || name.contains(".strings"))
            && FILES.iter().all(|(known, _)| known != name)
    };
    for name in names.iter().filter(is_other) {
        draft.file.clone_from(name);
        draft.leave_out(1, "a file of this name has no counterpart here");
    }
    let remarks: String =
        draft.left_out.iter().map(|it| format!("# Not carried over: {it}\n")).collect();
    let app = if draft.package.is_some() { "" } else { "# apk = \"app.apk\"\n" };
    setup::create(
        &args.out,
        &format!("{remarks}\n{app}{}", toml::to_string(&draft).or_trouble()?),
    )?;
    if !draft.left_out.is_empty() {
        terminal::print(format_args!("not carried over:\n  {}", draft.left_out.join("\n  ")))?;
    }
    Ok(Exit::Clean)
}

fn read(path: &Path, reader: Reader, draft: &mut Draft) -> Result<(), Failure> {
    let text = text_file::read(path, 4)?;
    if text.contains('\u{fffd}') {
        return Err(text_file::not_utf8(path, &text));
    }
    match reader {
        Reader::Lines(read) => {
            for (number, line) in text_file::entries(&text) {
                let read = read(line, draft);
                draft.keep(number, read);
            }
        }
        Reader::Json(_) if text.trim().is_empty() => {}
        Reader::Json(read) => {
            // To go on without a whole file of blocked widgets could do harm.
            let entries = entries(&text, &text)
                .with_context(|| format!("{} is not a JSON list of objects", path.display()));
            for mut entry in entries.or_bad_input()? {
                let read = read(&mut entry, draft);
                if draft.keep(entry.line, read).is_some() {
                    entry.leave_rest(draft);
                }
            }
        }
        Reader::Texts => {
            let is_text = |line: &&str| {
                !line.is_empty() && (draft.file == "max.strings" || !line.starts_with('#'))
            };
            let lines = text.lines().map(str::trim).filter(is_text).map(str::to_owned);
            let earlier =
                draft.steering.input.pop().map(|it| it.texts.to_vec()).unwrap_or_default();
            let texts: Vec<_> = earlier.into_iter().chain(lines).collect();
            draft
                .steering
                .input
                .extend((!texts.is_empty()).then(|| Input { into: None, texts: texts.into() }));
        }
    }
    Ok(())
}

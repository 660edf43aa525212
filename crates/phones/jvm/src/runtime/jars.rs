//! Gathers a program's pinned jars: from its earlier folder where they are sound, else by Maven.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::process::Command;
use zip::ZipArchive;

use super::FetchError;
use super::pins::{COPY_GOAL, Pin, pom};
use crate::{checksum, process};

const MAVEN_DEADLINE: Duration = Duration::from_secs(30 * 60);

/// `work` is an empty folder on the same disk as `folder`.
pub(super) async fn gather(
    pins: &[Pin<'_>],
    earlier: &Path,
    folder: &Path,
    work: &Path,
) -> Result<(), FetchError> {
    let writing = FetchError::writing(folder);
    let mut missing = Vec::new();
    for pin in pins {
        let (kept, place) = (earlier.join(pin.download()), folder.join(pin.download()));
        make_parent(&place).map_err(&writing)?;
        let is_sound = checksum::of_file(&kept).is_ok_and(|found| found == pin.sha256);
        if !is_sound || fs::hard_link(kept, place).is_err() {
            missing.push(pin);
        }
    }
    if !missing.is_empty() {
        download(&missing, work).await?;
    }
    for pin in missing {
        let (jar, pinned) = (pin.file_name(), pin.sha256.to_owned());
        let found = checksum::of_file(&work.join(&jar));
        let found = found.map_err(|_| FetchError::Download(format!("saved no {jar}")))?;
        if found != pinned {
            return Err(FetchError::Checksum { jar, found, pinned });
        }
        fs::rename(work.join(jar), folder.join(pin.download())).map_err(&writing)?;
    }
    for pin in pins {
        if let Some(classes) = pin.extracted_classes() {
            extract_classes(&folder.join(pin.download()), &folder.join(classes))
                .map_err(&writing)?;
        }
    }
    Ok(())
}

/// Google's repository, which alone has dexlib2, is asked only if Maven's own falls short.
async fn download(pins: &[&Pin<'_>], work: &Path) -> Result<(), FetchError> {
    fs::write(work.join("pom.xml"), pom(pins)).map_err(FetchError::writing(work))?;
    match run_maven(&[], work).await {
        Err(FetchError::Download(_)) => run_maven(&["--activate-profiles=google"], work).await,
        outcome => outcome,
    }
}

async fn run_maven(flags: &[&str], work: &Path) -> Result<(), FetchError> {
    let (writing, log) = (FetchError::writing(work), work.join("maven.log"));
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "--quiet", COPY_GOAL]).args(flags).current_dir(work);
    maven.stdout(File::create(&log).map_err(&writing)?);
    let ending = match process::run(maven, None, MAVEN_DEADLINE).await {
        Ok(ending) if ending.code() == Some(0) => return Ok(()),
        Ok(ending) => ending,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(FetchError::NoMaven),
        Err(error) => return Err(FetchError::Download(format!("cannot be run ({error})"))),
    };
    // Its first error has the cause, and the others are advice on Maven's own flags.
    let log = fs::read_to_string(log).unwrap_or_default();
    Err(FetchError::Download(match log.lines().find(|line| line.contains("[ERROR]")) {
        Some(error) => format!("{}\n{error}", ending.cause),
        None => ending.to_string(),
    }))
}

fn extract_classes(aar: &Path, classes: &Path) -> io::Result<()> {
    make_parent(classes)?;
    let mut archive = ZipArchive::new(File::open(aar)?)?;
    io::copy(&mut archive.by_name("classes.jar")?, &mut File::create(classes)?).map(drop)
}

pub(super) fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

//! Builds each program beside its folder, and then swaps it in, so that a fetch which fails or is
//! killed spoils nothing.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use tokio::process::Command;

use super::installed::{STAMP_FILE, write_stamp};
use super::jars::{self, make_parent};
use super::pins::Pin;
use super::program::{OPTIONS_FILE, PROGRAMS};
use super::{FetchError, Program, Runtime};
use crate::java::{Java, JavaUse, OLDEST_JAVA};
use crate::launcher::with_path;
use crate::{folders, process};

const TOOL_DEADLINE: Duration = Duration::from_secs(10 * 60);
const WORK_FOLDER: &str = ".tapswarm-fetch";

/// Makes `root` hold this binary's Java programs, and changes nothing that is right already.
/// `announce` gets the name of each program before it is built.
pub async fn fetch(root: &Path, announce: impl Fn(&str)) -> Result<(), FetchError> {
    let runtime = Runtime::at(root)?;
    let (writing, work) = (FetchError::writing(root), runtime.root.join(WORK_FOLDER));
    let _lock = folders::lock(root).await.map_err(&writing)?;
    for program in &PROGRAMS {
        if runtime.check_files_of(program).is_ok() {
            continue;
        }
        let (java, folder) = (Java::find(JavaUse::Compiling)?, runtime.folder(program));
        if folder.exists() && !folder.join(STAMP_FILE).exists() {
            return Err(FetchError::Foreign(folder));
        }
        announce(program.name);
        folders::remove(&work).map_err(&writing)?;
        let built = Build { program, java, work: &work }.replace(&folder).await;
        folders::remove(&work).map_err(&writing)?;
        built?;
    }
    Ok(())
}

struct Build<'b> {
    program: &'b Program,
    java: Java,
    work: &'b Path,
}

impl Build<'_> {
    async fn replace(&self, folder: &Path) -> Result<(), FetchError> {
        let (program, writing) = (self.program, FetchError::writing(self.work));
        let (new, downloads) = (self.work.join(program.name), self.work.join("downloads"));
        [&new, &downloads].into_iter().try_for_each(fs::create_dir_all).map_err(&writing)?;
        let list = String::from_utf8_lossy(program.file("jars.txt"));
        jars::gather(&Pin::parse_list(&list)?, folder, &new, &downloads).await?;
        fs::write(new.join(OPTIONS_FILE), program.file(OPTIONS_FILE)).map_err(&writing)?;
        self.compile(&new).await?;
        if let Some(installer) = program.installer {
            let mut java = self.tool("java");
            java.args(program.java_options(&new)).arg(installer).arg(&new);
            finish("the runner's installer", java).await?;
        }
        write_stamp(program, &new).map_err(&writing)?;
        if folder.exists() {
            fs::rename(folder, self.work.join("earlier")).map_err(&writing)?;
        }
        fs::rename(new, folder).map_err(&writing)
    }

    async fn compile(&self, folder: &Path) -> Result<(), FetchError> {
        let sources = self.unpack().map_err(FetchError::writing(self.work))?;
        let mut class_path = folder.join("lib/*").into_os_string();
        class_path.push(with_path(":", &folder.join("platform/*")));
        let mut javac = self.tool("javac");
        javac.args(["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]);
        javac.args([
            "--release",
            &OLDEST_JAVA.to_string(),
            "-proc:none",
            "-nowarn",
            "-d",
            "classes",
        ]);
        javac.arg("-cp").arg(class_path).args(sources);
        finish("javac", javac).await?;

        let mut jar = self.tool("jar");
        jar.args(["--create", "--manifest", "MANIFEST.MF", "--file"]).arg(self.program.jar(folder));
        jar.args(["-C", "classes", "."]);
        finish("jar", jar).await
    }

    /// Returns the Java files.
    fn unpack(&self) -> io::Result<Vec<PathBuf>> {
        for (path, bytes) in self.program.files {
            make_parent(&self.work.join(path))?;
            fs::write(self.work.join(path), bytes)?;
        }
        let paths = self.program.files.iter().map(|(path, _)| path);
        Ok(paths.filter(|path| path.ends_with(".java")).map(PathBuf::from).collect())
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.java.tool(name));
        command.current_dir(self.work).stdout(Stdio::null());
        command
    }
}

async fn finish(tool: &'static str, command: Command) -> Result<(), FetchError> {
    let why = match process::run(command, None, TOOL_DEADLINE).await {
        Ok(ending) if ending.code() == Some(0) => return Ok(()),
        Ok(ending) => format!("{}\n{}", ending.cause, ending.errors.trim_end()),
        Err(error) => format!("cannot be run: {error}"),
    };
    Err(FetchError::Tool { tool, why })
}

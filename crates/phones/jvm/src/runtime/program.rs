//! A Java program as this binary carries it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::checksum;
use crate::launcher::with_path;

pub(crate) const RUNNER: Program = Program {
    name: "runner",
    files: include!(concat!(env!("OUT_DIR"), "/runner.rs")),
    installer: Some("tapswarm.runner.Install"),
};
pub(crate) const TRANSLATOR: Program = Program {
    name: "translator",
    files: include!(concat!(env!("OUT_DIR"), "/translator.rs")),
    installer: None,
};
pub(super) const PROGRAMS: [Program; 2] = [TRANSLATOR, RUNNER];

pub(super) const OPTIONS_FILE: &str = "jvm.options";

pub(crate) struct Program {
    pub name: &'static str,
    /// By their paths inside the program's folder in `jvm/`.
    pub(super) files: &'static [(&'static str, &'static [u8])],
    /// A class that completes the installed folder, and is run once.
    pub(super) installer: Option<&'static str>,
}

impl Program {
    pub(super) fn checksum(&self) -> String {
        checksum::of_fields(self.files.iter().flat_map(|&(path, bytes)| [path.as_bytes(), bytes]))
    }

    pub(super) fn file(&self, path: &str) -> &'static [u8] {
        self.files.iter().find(|(known, _)| *known == path).map_or(&[], |(_, bytes)| bytes)
    }

    pub fn jar(&self, folder: &Path) -> PathBuf {
        folder.join(self.name).with_extension("jar")
    }

    /// For the program as it is installed in `folder`.
    pub fn java_options(&self, folder: &Path) -> [OsString; 3] {
        let mut class_path = self.jar(folder).into_os_string();
        class_path.push(with_path(":", &folder.join("lib/*")));
        [with_path("@", &folder.join(OPTIONS_FILE)), "-cp".into(), class_path]
    }
}

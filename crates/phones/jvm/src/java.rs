//! Finds a Java that is recent enough.

use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) const OLDEST_JAVA: u32 = 21;
/// Where Linux distributions and the JDKs' makers install them.
const USUAL_FOLDERS: [&str; 3] = ["/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java"];

#[derive(Debug, thiserror::Error)]
pub enum JavaError {
    #[error("JAVA_HOME is {}, which holds no Java; correct it or unset it", .0.display())]
    WrongHome(PathBuf),
    #[error("Java is missing; install a JDK {OLDEST_JAVA} or later, or set JAVA_HOME to one")]
    Missing,
    #[error("{0} is too old; install a JDK {OLDEST_JAVA} or later, or set JAVA_HOME to one")]
    TooOld(Java),
    #[error("{0} has no javac; install a full JDK, or set JAVA_HOME to one")]
    NoCompiler(Java),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JavaUse {
    Running,
    Compiling,
}

#[derive(Clone, Debug, derive_more::Display)]
#[display("Java {release} in {}", home.display())]
pub struct Java {
    home: PathBuf,
    release: u32,
}

impl Java {
    /// The first that will do of `JAVA_HOME`, the `PATH`, and the usual folders, newest first.
    pub(crate) fn find(need: JavaUse) -> Result<Self, JavaError> {
        let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let named = named.map(|home| Self::at(&home).ok_or(JavaError::WrongHome(home)));
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).filter_map(|folder| {
            Self::at(folder.join("java").canonicalize().ok()?.ancestors().nth(2)?)
        });
        let entries = USUAL_FOLDERS.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut usual: Vec<_> = entries.filter_map(|entry| Self::at(&entry.path())).collect();
        usual.sort_by(|a, b| (b.release, &a.home).cmp(&(a.release, &b.home)));
        Self::choose(named.transpose()?.into_iter().chain(on_path).chain(usual).collect(), need)
    }

    fn choose(found: Vec<Self>, need: JavaUse) -> Result<Self, JavaError> {
        let recent = || found.iter().filter(|java| java.release >= OLDEST_JAVA).cloned();
        let fitting =
            recent().find(|java| need == JavaUse::Running || java.tool("javac").is_file());
        fitting.ok_or_else(|| match (recent().next(), found.first()) {
            (Some(java), _) => JavaError::NoCompiler(java),
            (None, Some(java)) => JavaError::TooOld(java.clone()),
            (None, None) => JavaError::Missing,
        })
    }

    fn at(home: &Path) -> Option<Self> {
        let facts = fs::read_to_string(home.join("release")).ok()?;
        let version = facts.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
        // Java 8 calls itself 1.8.
        let mut numbers = version.strip_prefix("1.").unwrap_or(version).split(['.', '-', '"']);
        let java = Self { home: home.canonicalize().ok()?, release: numbers.next()?.parse().ok()? };
        java.tool("java").is_file().then_some(java)
    }

    pub(crate) fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_java_that_will_do_is_taken_and_otherwise_the_nearest_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let install = |version: &str, tools: &[&str]| {
            let home = folder.path().join(version);
            fs::create_dir_all(home.join("bin")).unwrap();
            fs::write(home.join("release"), format!("A=\"b\"\nJAVA_VERSION=\"{version}\"\n"))
                .unwrap();
            tools.iter().for_each(|tool| fs::write(home.join("bin").join(tool), "").unwrap());
            Java::at(&home).unwrap()
        };
        let old = install("1.8.0_402", &["java", "javac"]);
        let (jre, jdk) = (install("21.0.4", &["java"]), install("26-ea", &["java", "javac"]));
        let choose = |found: &[&Java], need| {
            let chosen = Java::choose(found.iter().copied().cloned().collect(), need);
            chosen.map(|java| java.release).map_err(|error| error.to_string())
        };
        assert_eq!(choose(&[&old, &jre, &jdk], JavaUse::Running), Ok(21));
        assert_eq!(choose(&[&old, &jre, &jdk], JavaUse::Compiling), Ok(26));
        for (found, start, cause) in [
            (&[&old, &jre][..], "Java 21 in", "has no javac"),
            (&[&old], "Java 8 in", "is too old"),
            (&[], "Java", "is missing"),
        ] {
            let error = choose(found, JavaUse::Compiling).unwrap_err();
            assert!(error.starts_with(start) && error.contains(cause), "{error}");
        }
    }
}

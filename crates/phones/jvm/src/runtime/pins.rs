//! A program's `jars.txt`, and the POM that has Maven copy those jars and no others.

use std::path::PathBuf;

use super::FetchError;

pub(super) const COPY_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

/// One line: `SHA256 FOLDER group:artifact:version[:type[:classifier]]`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Pin<'l> {
    pub sha256: &'l str,
    folder: &'l str,
    group: &'l str,
    artifact: &'l str,
    version: &'l str,
    kind: &'l str,
    classifier: Option<&'l str>,
}

impl<'l> Pin<'l> {
    pub fn parse_list(list: &'l str) -> Result<Vec<Self>, FetchError> {
        let lines = list.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        let parse = |line| Self::parse(line).ok_or_else(|| FetchError::BadPin(line.to_owned()));
        lines.filter(|line| !line.is_empty()).map(parse).collect()
    }

    fn parse(line: &'l str) -> Option<Self> {
        let [sha256, folder, coordinates] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let [group, artifact, version, ref rest @ ..] =
            coordinates.split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (kind, classifier) = (rest.first().copied().unwrap_or("jar"), rest.get(1).copied());
        let is_sound = sha256.len() == 64 && rest.len() <= 2;
        is_sound.then_some(Self { sha256, folder, group, artifact, version, kind, classifier })
    }

    pub fn file_name(&self) -> String {
        self.name_as(self.kind)
    }

    /// Where the download is kept, inside the program's folder.
    pub fn download(&self) -> PathBuf {
        [if self.kind == "aar" { "aar" } else { self.folder }, &self.file_name()].iter().collect()
    }

    /// Where the classes of an Android library go, which a JVM cannot read from the download.
    pub fn extracted_classes(&self) -> Option<PathBuf> {
        (self.kind == "aar").then(|| [self.folder, &self.name_as("jar")].iter().collect())
    }

    fn name_as(&self, extension: &str) -> String {
        let classifier = self.classifier.map(|name| format!("-{name}")).unwrap_or_default();
        format!("{}-{}{classifier}.{extension}", self.artifact, self.version)
    }

    fn artifact_item(&self) -> String {
        let fields = [
            ("groupId", self.group),
            ("artifactId", self.artifact),
            ("version", self.version),
            ("type", self.kind),
            ("destFileName", &self.file_name()),
        ];
        let fields = fields.into_iter().chain(self.classifier.map(|name| ("classifier", name)));
        let tags: String = fields.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
        format!("<artifactItem>{tags}</artifactItem>\n")
    }
}

/// The files arrive beside the POM.
pub(super) fn pom(pins: &[&Pin<'_>]) -> String {
    let items: String = pins.iter().map(|pin| pin.artifact_item()).collect();
    format!(include_str!("pom.xml"), items = items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_names_its_file_and_a_broken_one_is_quoted() {
        let sum = "a".repeat(64);
        let list = format!("# Note\n\n{sum} lib g:a:1:jar:linux # why\n{sum} lib g:b:2:aar\n");
        let pins = Pin::parse_list(&list).unwrap();
        let places: Vec<_> =
            pins.iter().map(|pin| (pin.download(), pin.extracted_classes())).collect();
        assert_eq!(
            places,
            [
                ("lib/a-1-linux.jar".into(), None),
                ("aar/b-2.aar".into(), Some("lib/b-2.jar".into()))
            ]
        );
        assert!(pom(&[&pins[0]]).contains("<classifier>linux</classifier>"));
        for line in ["- lib g:a:1".to_owned(), format!("{sum} lib g:a"), format!("{sum} g:a:1")] {
            assert!(Pin::parse_list(&line).unwrap_err().to_string().ends_with(&line));
        }
    }
}

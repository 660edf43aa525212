//! Why files are not an installable app.

use std::io;
use std::path::PathBuf;

use tapswarm_core::Package;

pub(super) const MAX_MANIFEST_BYTES: u64 = 16 << 20;
pub(super) const MAX_ARCHIVED_APKS: usize = 2000;
pub(super) const MAX_COMPARED_BYTES: u64 = 1 << 30;
pub(super) const MAX_UNPACKED_BYTES: u64 = 8 << 30;

#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct ApkError {
    pub(super) path: PathBuf,
    pub(super) kind: ApkErrorKind,
}

impl ApkError {
    pub fn kind(&self) -> &ApkErrorKind {
        &self.kind
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ApkErrorKind {
    #[error("no APK was given; name one with --apk")]
    NoFiles,
    #[error("cannot be read: {0}; check the path")]
    Unreadable(io::Error),
    #[error("is not a file; name the APK itself, and each split with an --apk of its own")]
    NotAFile,
    #[error("is not an APK, or is cut short or damaged ({0}); build or download it again")]
    Damaged(String),
    #[error(
        "is an app bundle, which needs Java and Google's bundletool, and {program} cannot be run ({cause}); \
         put `bundletool` on the PATH, or name its jar in TAPSWARM_BUNDLETOOL"
    )]
    NoTool { program: String, cause: io::Error },
    #[error("is an app bundle that {program} could not turn into APKs: {complaint}")]
    ToolFailed { program: String, complaint: String },
    #[error("cannot be unpacked into the user's cache folder: {0}")]
    NoCache(io::Error),
    #[error("has no APKs for API level {0}; use a newer phone")]
    NoVariant(u32),
    #[error("must hold one base APK, and it has {0}; build or download it again")]
    Bases(usize),
    #[error("holds more than {MAX_ARCHIVED_APKS} APKs or {} GiB for one phone", MAX_UNPACKED_BYTES >> 30)]
    ArchiveTooLarge,
    #[error("holds {0:?}, which {1}")]
    Inside(String, Box<Self>),
    #[error("has no AndroidManifest.xml, so it is not an APK; name the APK that the build made")]
    NoManifest,
    #[error("has a manifest larger than {} MiB; build it again", MAX_MANIFEST_BYTES >> 20)]
    ManifestTooLarge,
    #[error("has more than {} MiB of code and resources to compare", MAX_COMPARED_BYTES >> 20)]
    TooLargeToCompare,
    #[error("is the split {0:?} and needs its base APK; add the base with another --apk")]
    NoBase(String),
    #[error("belongs to {found}, but the base APK is {expected}; give the APKs of one app")]
    OtherPackage { found: Package, expected: Package },
    #[error("has a different version code from the base APK; give the APKs of one build")]
    OtherVersion,
    #[error("is the same part of the app as {}; give one base APK and each split once", .0.display())]
    Repeated(PathBuf),
}

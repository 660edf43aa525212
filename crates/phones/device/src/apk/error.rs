//! Why files are not an installable app.

use std::io;
use std::path::PathBuf;

use tapswarm_core::Package;

pub(super) const MAX_MANIFEST_BYTES: u64 = 16 << 20;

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
        "is an app bundle, which phones cannot install; make an APK of it with \
         `bundletool build-apks --mode=universal`"
    )]
    Bundle,
    #[error("is an archive of APKs; unzip it and name each APK with an --apk of its own")]
    Archive,
    #[error("has no AndroidManifest.xml, so it is not an APK; name the APK that the build made")]
    NoManifest,
    #[error("has a manifest larger than {} MiB; build it again", MAX_MANIFEST_BYTES >> 20)]
    ManifestTooLarge,
    #[error("is the split {0:?} and needs its base APK; add the base with another --apk")]
    NoBase(String),
    #[error("belongs to {found}, but the base APK is {expected}; give the APKs of one app")]
    OtherPackage { found: Package, expected: Package },
    #[error("has another version code than the base APK; give the APKs of one build")]
    OtherVersion,
    #[error("is the same part of the app as {}; give one base APK and each split once", .0.display())]
    Repeated(PathBuf),
}

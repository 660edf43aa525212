//! The `toc.pb` in which bundletool lists an `.apks` file's APKs. Only some fields are read; their
//! numbers are those of its `commands.proto` and `targeting.proto`.

use prost::Message;

use super::PhoneSpec;

const INSTALL_TIME: i32 = 1;

#[derive(Message)]
struct Toc {
    #[prost(message, repeated, tag = "1")]
    variants: Vec<Variant>,
    #[prost(message, repeated, tag = "3")]
    asset_packs: Vec<AssetPack>,
}

#[derive(Message)]
struct Variant {
    #[prost(message, optional, tag = "1")]
    targeting: Option<Targeting>,
    #[prost(message, repeated, tag = "2")]
    modules: Vec<Module>,
}

#[derive(Message)]
struct Targeting {
    #[prost(message, optional, tag = "1")]
    sdk: Option<SdkTargeting>,
    #[prost(message, optional, tag = "6")]
    sdk_runtime: Option<SdkRuntime>,
}

#[derive(Message)]
struct SdkTargeting {
    #[prost(message, repeated, tag = "1")]
    versions: Vec<SdkVersion>,
}

#[derive(Message)]
struct SdkVersion {
    #[prost(message, optional, tag = "1")]
    min: Option<u32>,
}

#[derive(Message)]
struct SdkRuntime {
    #[prost(bool, tag = "1")]
    is_required: bool,
}

#[derive(Message)]
struct Module {
    #[prost(message, repeated, tag = "2")]
    apks: Vec<Entry>,
}

#[derive(Message)]
struct AssetPack {
    #[prost(message, optional, tag = "1")]
    about: Option<AboutAssets>,
    #[prost(message, repeated, tag = "2")]
    apks: Vec<Entry>,
}

#[derive(Message)]
struct AboutAssets {
    #[prost(int32, tag = "4")]
    delivery: i32,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "2")]
    path: String,
    /// Present for a split, as opposed to a standalone or an instant APK.
    #[prost(bytes = "vec", optional, tag = "3")]
    split: Option<Vec<u8>>,
}

/// The files of the newest variant that the phone can run. Its features come too, since no store is
/// there to fetch them. The files' own names and manifests do not tell the variants apart.
pub(super) fn paths(toc: &[u8], phone: &PhoneSpec) -> Result<Vec<String>, prost::DecodeError> {
    let Toc { variants, asset_packs } = Toc::decode(toc)?;
    let entries = |variant: &Variant| {
        Vec::from_iter(
            variant
                .modules
                .iter()
                .flat_map(|module| &module.apks)
                .map(|apk| (apk.split.is_some(), apk.path.clone())),
        )
    };
    let rank = |variant: &Variant| {
        let Targeting { sdk, sdk_runtime } = variant.targeting.as_ref()?;
        let min =
            sdk.iter().flat_map(|sdk| &sdk.versions).find_map(|version| version.min).unwrap_or(1);
        let (is_split, path) =
            entries(variant).into_iter().find(|(_, path)| !path.starts_with("instant/"))?;
        let has_abi = phone.abis.iter().any(|abi| path.contains(&abi.replace('-', "_")));
        let is_usable = min <= phone.api_level
            && !sdk_runtime.as_ref().is_some_and(|runtime| runtime.is_required);
        is_usable.then_some((is_split, min, has_abi))
    };
    let Some(best) = variants
        .iter()
        .filter(|variant| rank(variant).is_some())
        .max_by_key(|variant| rank(variant))
    else {
        return Ok(Vec::new());
    };
    let mut apks = entries(best);
    if apks.iter().any(|(is_split, _)| *is_split) {
        let installed = asset_packs
            .into_iter()
            .filter(|pack| pack.about.as_ref().is_some_and(|about| about.delivery == INSTALL_TIME));
        apks.extend(installed.flat_map(|pack| pack.apks).map(|apk| (true, apk.path)));
    }
    Ok(apks.into_iter().map(|(_, path)| path).collect())
}

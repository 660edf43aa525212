//! Chooses among an app's configuration splits, as Google Play does.

const ABIS: [&str; 8] =
    ["arm64-v8a", "armeabi-v7a", "armeabi", "x86", "x86_64", "riscv64", "mips", "mips64"];
const DENSITIES: [(&str, u32); 7] = [
    ("ldpi", 120),
    ("mdpi", 160),
    ("tvdpi", 213),
    ("hdpi", 240),
    ("xhdpi", 320),
    ("xxhdpi", 480),
    ("xxxhdpi", 640),
];
const USUAL_DENSITY: u32 = 420;

/// What decides which splits a phone gets. The default is the newest phone, with any ABI.
#[derive(Clone, Debug)]
pub struct PhoneSpec {
    pub api_level: u32,
    /// Most preferred first.
    pub abis: Vec<String>,
    pub density: Option<u32>,
}

impl Default for PhoneSpec {
    fn default() -> Self {
        Self { api_level: u32::MAX, abis: ABIS.map(str::to_owned).into(), density: None }
    }
}

/// Whether the split of this name is for the phone, given the names of all. Every language is, since
/// a phone's can change. So is an ABI where none fits, so that the installer says which it has.
pub(super) fn fits(split: &str, all: &[&str], phone: &PhoneSpec) -> bool {
    let Some((module, value)) = configuration(split) else { return true };
    let rivals = || {
        all.iter()
            .filter_map(|other| configuration(other))
            .filter(|&(of, _)| of == module)
            .map(|(_, value)| value)
    };
    let is_abi = |value: &str, abi: &str| value == abi.replace('-', "_");
    if ABIS.iter().any(|abi| is_abi(value, abi)) {
        let best = phone.abis.iter().find(|abi| rivals().any(|rival| is_abi(rival, abi)));
        return best.is_none_or(|abi| is_abi(value, abi));
    }
    let dpi = |value: &str| DENSITIES.iter().find(|(name, _)| *name == value).map(|&(_, dpi)| dpi);
    dpi(value).is_none_or(|own| {
        Some(own)
            == best_density(
                rivals().filter_map(dpi).collect(),
                phone.density.unwrap_or(USUAL_DENSITY),
            )
    })
}

/// `config.xxhdpi` is the base's, and `camera.config.xxhdpi` a feature's.
fn configuration(split: &str) -> Option<(&str, &str)> {
    split.strip_prefix("config.").map(|value| ("", value)).or(split.split_once(".config."))
}

/// Android's own rule for resources, by which scaling down is twice as good as scaling up.
fn best_density(offered: Vec<u32>, wanted: u32) -> Option<u32> {
    let below = offered.iter().copied().filter(|&dpi| dpi < wanted).max();
    let above = offered.iter().copied().filter(|&dpi| dpi >= wanted).min();
    let Some((low, high)) = below.zip(above) else { return below.or(above) };
    let [near, far, wanted] = [low, high, wanted].map(i64::from);
    Some(if (2 * near - wanted) * far > wanted * wanted { low } else { high })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phone_gets_one_abi_and_one_density_of_each_module_and_every_language() {
        let all = [
            "config.x86_64",
            "config.armeabi_v7a",
            "config.xhdpi",
            "config.xxhdpi",
            "config.fr",
            "camera",
            "camera.config.hdpi",
        ];
        let chosen = |abis: &[&str], density| {
            let phone = PhoneSpec {
                api_level: 30,
                abis: abis.iter().map(|&abi| abi.to_owned()).collect(),
                density: Some(density),
            };
            Vec::from_iter(all.into_iter().filter(|split| fits(split, &all, &phone))).join(" ")
        };
        let rest = "config.fr camera camera.config.hdpi";
        assert_eq!(
            chosen(&["arm64-v8a", "armeabi-v7a"], 420),
            format!("config.armeabi_v7a config.xxhdpi {rest}")
        );
        assert_eq!(
            chosen(&["x86_64", "armeabi-v7a"], 340),
            format!("config.x86_64 config.xhdpi {rest}")
        );
    }
}

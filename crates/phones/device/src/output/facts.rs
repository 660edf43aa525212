//! `getprop`, `wm size` and `dumpsys battery`

use tapswarm_core::{PhoneInfo, Serial, Size};
use tapswarm_phone::Health;

/// Reads the output of `getprop` and `wm size` together; absent until Android is up.
pub(crate) fn phone_info(serial: &Serial, text: &str) -> Option<PhoneInfo> {
    let property = |name: &str| {
        let value = field(text, &format!("[{name}]"))?.strip_prefix('[')?.strip_suffix(']')?;
        Some(value).filter(|value| !value.is_empty())
    };
    let abis = property("ro.product.cpu.abilist").or_else(|| property("ro.product.cpu.abi"));
    // Touches and dumps use the overridden size, which many phones are sold with.
    let size = field(text, "Override size").or_else(|| field(text, "Physical size"))?;
    let (width, height) = size.split_once('x')?;
    let pixels = |number: &str| number.parse().ok().filter(|pixels| *pixels > 0);
    Some(PhoneInfo {
        serial: serial.clone(),
        model: property("ro.product.model").unwrap_or("unknown").to_owned(),
        api_level: property("ro.build.version.sdk")?.parse().ok()?,
        abis: abis.into_iter().flat_map(|list| list.split(',')).map(str::to_owned).collect(),
        display: Size { width: pixels(width)?, height: pixels(height)? },
        simulated_app: property("ro.tapswarm.simulated_app").and_then(|name| name.parse().ok()),
        is_jvm: false,
    })
}

pub(crate) fn health(text: &str) -> Health {
    if field(text, "present") == Some("false") {
        return Health::default();
    }
    let number = |name| field(text, name)?.parse::<i32>().ok().map(i64::from);
    let percent = |level: i64| (level * 100).checked_div(number("scale").unwrap_or(100));
    Health {
        battery_percent: number("level")
            .and_then(percent)
            .and_then(|percent| u8::try_from(percent.min(100)).ok()),
        temperature_celsius: number("temperature").map(|tenths| tenths as f32 / 10.0),
    }
}

fn field<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    text.lines().find_map(|line| Some(line.trim().strip_prefix(name)?.strip_prefix(':')?.trim()))
}

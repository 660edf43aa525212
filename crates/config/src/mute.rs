//! The campaign file's mute list.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Deserialize;
use tapswarm_report::Mute;

/// Mutes findings: they are still reported, but do not fail the campaign. A finding must match each
/// of `signature`, `exception` and `frame` that is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MuteEntry {
    /// The finding's signature: the 16 hexadecimal digits in the name of its folder.
    signature: Option<String>,
    /// The class of the exception or of a cause, with or without its package.
    exception: Option<String>,
    /// A class, a method or a package in the finding's stack trace.
    frame: Option<String>,
    /// Why the finding is muted.
    reason: String,
    /// The last day on which the mute applies, in UTC, such as 2030-01-31.
    #[schemars(with = "Option<String>")]
    until: Option<toml::Value>,
}

impl MuteEntry {
    /// Nothing once it has ended.
    pub(crate) fn at(&self, now: SystemTime) -> Result<Option<Mute>, &'static str> {
        let Self { signature, exception, frame, reason, until } = self.clone();
        let given = [&signature, &exception, &frame].map(Option::as_deref);
        if given == [None; 3]
            || given.iter().flatten().chain([&&*reason]).any(|text| text.trim().is_empty())
        {
            return Err("give a `signature`, an `exception` or a `frame`, and a `reason`");
        }
        let digits =
            signature.as_deref().map(|text| text.trim().rsplit('-').next().unwrap_or(text));
        let signature = digits
            .map(|digits| {
                digits
                    .parse()
                    .ok()
                    .filter(|_| digits.len() == 16)
                    .ok_or("a signature must have 16 hexadecimal digits")
            })
            .transpose()?;
        if let Some(until) = until {
            let day = until
                .as_str()
                .map(str::to_owned)
                .or(until.as_datetime().map(ToString::to_string))
                .unwrap_or_default();
            let end = humantime::parse_rfc3339(&format!("{day}T23:59:59Z"))
                .map_err(|_| "`until` must be a date, such as 2030-01-31")?;
            if end < now {
                tracing::warn!(
                    "the mute for {reason:?} ended on {day}, so its findings count again"
                );
                return Ok(None);
            }
        }
        let [exception, frame] = [exception, frame]
            .map(|name| name.map(|name| name.trim().trim_end_matches(".*").to_owned()));
        Ok(Some(Mute { signature, exception, frame, reason }))
    }
}

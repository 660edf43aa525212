//! Fastbot's files of one entry a line.

use tapswarm_steering::{Avoid, Disturbance, Input, check_link};

use crate::draft::{Draft, NO_SECRETS};

/// A list's lines with their numbers, trimmed, and without blank ones and `#` remarks.
pub fn list_entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// All of `max.strings`, which has no remarks, or of `max.fuzzing.strings`.
pub(crate) fn texts(text: &str, draft: &mut Draft) {
    let is_text =
        |line: &&str| !line.is_empty() && (draft.file == "max.strings" || !line.starts_with('#'));
    let lines = text.lines().map(str::trim).filter(is_text).map(str::to_owned);
    let earlier = draft.steering.input.pop().map(|input| input.texts.to_vec()).unwrap_or_default();
    let texts: Vec<_> = earlier.into_iter().chain(lines).collect();
    if !texts.is_empty() {
        draft.steering.input.push(Input { into: None, texts: texts.into() });
    }
}

pub(crate) fn allowed(line: &str, draft: &mut Draft) -> Result<(), String> {
    draft.steering.allowed_activities.push(line.parse()?);
    Ok(())
}

pub(crate) fn avoided(line: &str, draft: &mut Draft) -> Result<(), String> {
    draft.steering.avoid.push(Avoid { activity: Some(line.parse()?), ..Avoid::default() });
    Ok(())
}

pub(crate) fn link(line: &str, draft: &mut Draft) -> Result<(), String> {
    if draft.has_links_off {
        return Err("max.execSchema is false".to_owned());
    }
    check_link(line, NO_SECRETS)?;
    draft.steering.links.push(line.to_owned());
    Ok(())
}

/// A line of `max.config`.
pub(crate) fn setting(line: &str, draft: &mut Draft) -> Result<(), String> {
    let line = line.split("//").next().unwrap_or_default().trim();
    if line.is_empty() || line.starts_with('!') {
        return Ok(());
    }
    let (key, value) = line.split_once(['=', ':']).ok_or("it is not `key = value`")?;
    let (key, value) = (key.trim(), value.trim().to_lowercase());
    let switch = || value.parse::<bool>().map_err(|_| format!("{key} is neither true nor false"));
    let mut disturb = |disturbance| {
        let rate = value
            .trim_end_matches(['d', 'f'])
            .parse::<f64>()
            .map_err(|_| format!("{key} is not a number"))?;
        draft.steering.disturbances.extend((rate > 0.0).then_some(disturbance));
        Ok::<_, String>(())
    };
    match key.to_lowercase().trim_start_matches("max.") {
        "dorotatefuzzing" => disturb(Disturbance::Rotation)?,
        "doappswitchfuzzing" => disturb(Disturbance::Background)?,
        "domutationwififuzzing" | "domutationairplanefuzzing" => disturb(Disturbance::NetworkOff)?,
        "domutationmutationalwaysfinishactivitysfuzzing" => disturb(Disturbance::ProcessDeath)?,
        "grantallpermission" => draft.grant_permissions = Some(switch()?),
        "clearpackage" => draft.clear_data = Some(switch()?),
        "execschema" => draft.has_links_off = !switch()?,
        "randompickfromstringlist" if switch()? => {}
        "randompickfromstringlist" => return Err(format!("{key}: max.strings is always used")),
        "takescreenshot" | "takescreenshotforeverystep" => {
            return Err(format!(
                "{key}: tapswarm keeps screenshots of the steps before a crash; see `screenshots`"
            ));
        }
        _ => return Err(format!("{key} has no equivalent in tapswarm")),
    }
    Ok(())
}

//! Fastbot's files of one entry a line.

use tapswarm_steering::{Avoid, Disturbance};

use super::draft::Draft;

pub(super) fn allowed(line: &str, draft: &mut Draft) -> Result<(), String> {
    draft.steering.allowed_activities.push(line.parse()?);
    Ok(())
}

pub(super) fn avoided(line: &str, draft: &mut Draft) -> Result<(), String> {
    draft.steering.avoid.push(Avoid { activity: Some(line.parse()?), ..Avoid::default() });
    Ok(())
}

pub(super) fn link(line: &str, draft: &mut Draft) -> Result<(), String> {
    if draft.has_links_off {
        return Err("max.execSchema is false".to_owned());
    } else if !line.contains(':') {
        return Err(format!("{line:?} is not a link"));
    }
    draft.steering.links.push(line.to_owned());
    Ok(())
}

/// A line of `max.config`.
pub(super) fn setting(line: &str, draft: &mut Draft) -> Result<(), String> {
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
                "{key}: the steps before a crash keep a screenshot; see `screenshots`"
            ));
        }
        _ => return Err(format!("{key} has no counterpart here")),
    }
    Ok(())
}

//! The index of archived campaigns: one sorted set of terms, each of which ends with an id.

use tapswarm_protocol::{CampaignId, Digest, Name};

use crate::fleet::{Campaign, Fleet, UnixMillis};

/// The terms from `from` up to, and without, `until`.
pub struct Search {
    pub(super) from: String,
    pub(super) until: String,
    pub(super) is_descending: bool,
    pub(super) limit: usize,
}

impl Search {
    /// Of one team or of all, newest first, beginning after the campaign `after`.
    pub(crate) fn newest(team: Option<&Name>, after: Option<CampaignId>, limit: usize) -> Self {
        let all = Self::all(&by_id(team), limit);
        Self { until: after.map_or(all.until, |id| format!("{}{id}", all.from)), ..all }
    }

    /// Latest first, beginning after the campaign with this end and id.
    pub(crate) fn last_ended(
        team: Option<&Name>,
        after: Option<(UnixMillis, CampaignId)>,
        limit: usize,
    ) -> Self {
        let all = Self::all(&by_end(team), limit);
        let term = |(end, id)| format!("{}{} {id}", all.from, sortable(end));
        Self { until: after.map_or(all.until, term), ..all }
    }

    /// Oldest first.
    pub(crate) fn ended_before(time: UnixMillis, limit: usize) -> Self {
        let all = Self::all(&by_end(None), limit);
        Self { until: format!("{}{}", all.from, sortable(time)), is_descending: false, ..all }
    }

    pub(crate) fn with_key(team: &Name, key: &str) -> Self {
        Self::all(&by_key(team, key), 1)
    }

    pub(crate) fn naming(file: &Digest) -> Self {
        Self::all(&by_file(file), 1)
    }

    fn all(heading: &str, limit: usize) -> Self {
        // `!` is the character after the space.
        Self {
            from: format!("{heading} "),
            until: format!("{heading}!"),
            is_descending: true,
            limit,
        }
    }
}

pub(super) fn terms(campaign: &Campaign) -> Vec<String> {
    let (team, end) = (&campaign.spec.team, campaign.ended_at.unwrap_or(campaign.submitted_at));
    let mut headings = vec![by_key(team, &campaign.key)];
    for team in [None, Some(team)] {
        headings.extend([by_id(team), format!("{} {}", by_end(team), sortable(end))]);
    }
    headings.extend(campaign.spec.files().iter().map(by_file));
    headings.into_iter().map(|heading| format!("{heading} {}", campaign.id)).collect()
}

pub(super) fn id_in(term: &str) -> Option<CampaignId> {
    term.rsplit(' ').next()?.parse().ok()
}

/// The campaigns that a commit moves to the archive.
pub(super) fn leaving<'f>(base: &'f Fleet, next: &'f Fleet) -> impl Iterator<Item = &'f Campaign> {
    base.campaigns.values().map(AsRef::as_ref).filter(|it| !next.campaigns.contains_key(&it.id))
}

fn by_id(team: Option<&Name>) -> String {
    format!("id {}", team.map_or("*", Name::as_str))
}

fn by_end(team: Option<&Name>) -> String {
    format!("end {}", team.map_or("*", Name::as_str))
}

/// The quotes keep one key from being the beginning of another.
fn by_key(team: &Name, key: &str) -> String {
    format!("key {team} {}", serde_json::Value::from(key))
}

fn by_file(file: &Digest) -> String {
    format!("file {file}")
}

fn sortable(time: UnixMillis) -> String {
    format!("{:020}", time.0)
}

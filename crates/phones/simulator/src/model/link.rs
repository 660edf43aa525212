//! Checks a model's file, and resolves its names.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::ActionKind::{
    Back, Background, Key, Launch, NetworkOff, NetworkOn, Open, ProcessDeath, Rotate, Text,
};
use tapswarm_core::{Screen, Size};

use super::app_model::ModelScreen;
use super::error::{FORMAT, Problem};
use super::file::{CrashEntry, EdgeEntry, ModelFile, ScreenEntry};
use super::{AppModel, CrashIndex, Edge, Outcome, PlantedCrash, ScreenIndex};

const DISPLAY_SIDES: std::ops::RangeInclusive<i32> = 64..=8192;
const MAX_CLASS_BYTES: usize = 1024;

pub(super) fn link(file: ModelFile) -> Result<AppModel, Problem> {
    let ModelFile { format, package, width, height, activities, launch, screens, crashes, links } =
        file;
    if format != FORMAT {
        return Err(invalid("`format`", format!("there is no format {format}")));
    }
    if !DISPLAY_SIDES.contains(&width) || !DISPLAY_SIDES.contains(&height) {
        let (least, most) = DISPLAY_SIDES.into_inner();
        return Err(invalid("`width` and `height`", format!("each must be {least} to {most}")));
    }
    if let Some(bad) = activities.iter().find(|class| !is_class_name(class)) {
        return Err(invalid("`activities`", format!("{bad:?} is not a full class name")));
    }
    let crashes: Vec<_> = crashes.into_iter().map(planted_crash).collect::<Result<_, _>>()?;
    let mut names = Names::new(&activities, &screens, &crashes)?;
    if launch.is_empty() {
        return Err(invalid("`launch`", "it is empty, so the app cannot start"));
    }
    let launch = (launch.iter())
        .map(|id| names.screen_index(id).map_err(|fault| invalid("`launch`", fault)))
        .collect::<Result<_, _>>()?;
    let link = |(uri, id): (String, String)| {
        Ok((uri, names.screen_index(&id).map_err(|fault| invalid("`links`", fault))?))
    };
    let links = links.into_iter().map(link).collect::<Result<_, Problem>>()?;
    let screens = screens.into_iter().map(|entry| names.screen(entry)).collect::<Result<_, _>>()?;
    let (size, flag_count) = (Size { width, height }, names.flags.len());
    Ok(AppModel { package, size, activities, launch, screens, crashes, flag_count, links })
}

fn invalid(place: impl Into<String>, fault: impl Into<String>) -> Problem {
    Problem::Invalid { place: place.into(), fault: fault.into() }
}

fn is_class_name(class: &str) -> bool {
    let is_identifier = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    class.len() <= MAX_CLASS_BYTES && class.split('.').all(is_identifier)
}

fn planted_crash((name, entry): (String, CrashEntry)) -> Result<PlantedCrash, Problem> {
    let CrashEntry { kind, error, frames } = entry;
    let is_line = |text: &String| !text.trim().is_empty() && !text.contains(char::is_control);
    if frames.is_empty() || !is_line(&error) || !frames.iter().all(is_line) {
        let fault = "it needs an `error` and at least one of `frames`, each one line of text";
        return Err(invalid(format!("crash {name:?}"), fault));
    }
    Ok(PlantedCrash { name, kind, error, frames })
}

struct Names<'m> {
    activities: HashSet<&'m str>,
    screens: HashMap<String, ScreenIndex>,
    crashes: HashMap<&'m str, CrashIndex>,
    flags: HashMap<String, usize>,
}

impl<'m> Names<'m> {
    fn new(
        activities: &'m [String],
        entries: &[ScreenEntry],
        crashes: &'m [PlantedCrash],
    ) -> Result<Self, Problem> {
        let mut screens = HashMap::new();
        for (index, ScreenEntry { id, .. }) in entries.iter().enumerate() {
            if id.starts_with('@') {
                return Err(invalid(format!("screen {id:?}"), "an id cannot start with @"));
            }
            if screens.insert(id.clone(), ScreenIndex(index)).is_some() {
                return Err(invalid(format!("screen {id:?}"), "two screens have this id"));
            }
        }
        Ok(Self {
            activities: activities.iter().map(String::as_str).collect(),
            screens,
            crashes: (crashes.iter().enumerate())
                .map(|(index, crash)| (crash.name.as_str(), CrashIndex(index)))
                .collect(),
            flags: HashMap::new(),
        })
    }

    fn screen_index(&self, id: &str) -> Result<ScreenIndex, String> {
        self.screens.get(id).copied().ok_or_else(|| format!("no screen has the id {id:?}"))
    }

    fn screen(&mut self, entry: ScreenEntry) -> Result<ModelScreen, Problem> {
        let ScreenEntry { id, activity, xml, edges, coverage } = entry;
        let place = |part: &str| format!("screen {id:?}, {part}");
        if !self.activities.contains(activity.as_str()) {
            let fault = format!("{activity:?} is not among `activities`");
            return Err(invalid(place("`activity`"), fault));
        }
        if xml.is_empty() {
            return Err(invalid(place("`xml`"), "it is empty, so there is nothing to show"));
        }
        for (dump, number) in xml.iter().zip(1..) {
            Screen::parse(dump)
                .map_err(|error| invalid(place(&format!("dump {number}")), error.to_string()))?;
        }
        let edges = (edges.into_iter().zip(1..))
            .map(|(edge, number)| {
                self.edge(edge).map_err(|fault| invalid(place(&format!("edge {number}")), fault))
            })
            .collect::<Result<_, _>>()?;
        let coverage = STANDARD
            .decode(coverage)
            .map_err(|_| invalid(place("`coverage`"), "it is not Base64"))?;
        Ok(ModelScreen { id, activity, dumps: xml, edges, coverage })
    }

    fn edge(&mut self, entry: EdgeEntry) -> Result<Edge, String> {
        let EdgeEntry { on, bounds, text, to, needs, sets } = entry;
        match (on, bounds) {
            (Key | Launch | Open, _) => Err(format!("`on` cannot be {on}")),
            _ if text.is_some() && on != Text => Err("only a text edge takes `text`".to_owned()),
            (Back | Rotate | Background | ProcessDeath | NetworkOff | NetworkOn, bounds) => {
                bounds.map_or(Ok(()), |_| Err(format!("a {on} edge takes no `bounds`")))
            }
            (_, None) => Err(format!("a {on} edge needs `bounds`")),
            (_, Some(bounds)) if bounds.is_empty() => Err(format!(
                "`bounds` {:?} enclose no pixel; write them as [left, top, right, bottom]",
                <[i32; 4]>::from(bounds)
            )),
            (_, Some(_)) => Ok(()),
        }?;
        if to.is_empty() {
            return Err("`to` is empty, so the edge leads nowhere".to_owned());
        }
        let to = to.iter().map(|name| self.outcome(name)).collect::<Result<_, _>>()?;
        Ok(Edge {
            on,
            bounds,
            text,
            to,
            needs: self.flag_indices(needs),
            sets: self.flag_indices(sets),
        })
    }

    fn outcome(&self, name: &str) -> Result<Outcome, String> {
        match (name, name.strip_prefix("@crash:")) {
            ("@close", _) => Ok(Outcome::Close),
            ("@foreign", _) => Ok(Outcome::Foreign),
            (_, Some(crash)) => (self.crashes.get(crash).copied().map(Outcome::Crash))
                .ok_or_else(|| format!("`crashes` has no crash named {crash:?}")),
            (id, None) => self.screen_index(id).map(Outcome::Screen),
        }
    }

    fn flag_indices(&mut self, names: Vec<String>) -> Vec<usize> {
        let index = |name| {
            let next = self.flags.len();
            *self.flags.entry(name).or_insert(next)
        };
        names.into_iter().map(index).collect()
    }
}

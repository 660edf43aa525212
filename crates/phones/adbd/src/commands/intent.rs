//! An intent, as `am` and `pm` read it from their arguments.

use std::fmt;

use tapswarm_core::Component;
use tapswarm_simulator::system_screens::{LAUNCHER, LAUNCHER_ACTIVITY, short_name};

use super::arguments::Words;
use super::reply::Reply;
use crate::android::Device;

pub(super) const MAIN: &str = "android.intent.action.MAIN";
pub(super) const LAUNCHER_CATEGORY: &str = "android.intent.category.LAUNCHER";
const HOME_CATEGORY: &str = "android.intent.category.HOME";
pub(super) const CLEAR_TASK: u32 = 0x8000;

#[derive(Default)]
pub(super) struct Intent<'i> {
    pub action: Option<&'i str>,
    categories: Vec<&'i str>,
    pub data: Option<&'i str>,
    pub flags: u32,
    package: Option<&'i str>,
    pub component: Option<Component>,
    /// Those of the command's own options that were given.
    pub switches: Vec<&'i str>,
}

fn component(name: &str) -> Option<Component> {
    let (package, class) = name.split_once('/').filter(|(_, class)| !class.is_empty())?;
    let prefix = if class.starts_with('.') { package } else { "" };
    Some(Component { package: package.to_owned(), class: format!("{prefix}{class}") })
}

impl<'i> Intent<'i> {
    pub fn parse(words: &mut Words<'i>, switches: &[&str]) -> Result<Self, Reply> {
        let mut intent = Self::default();
        while let Some(option) = words.option() {
            match option {
                "-a" => intent.action = Some(words.required()?),
                "-c" => intent.categories.push(words.required()?),
                "-d" => intent.data = Some(words.required()?),
                "-p" => intent.package = Some(words.required()?),
                "-n" => {
                    let name = words.required()?;
                    let bad = || words.illegal(&format!("Bad component name: {name}"));
                    intent.component = Some(component(name).ok_or_else(bad)?);
                }
                "-f" => {
                    let text = words.required()?;
                    let hex = text.strip_prefix("0x");
                    let flags =
                        hex.map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
                    intent.flags =
                        flags.map_err(|_| words.illegal(&format!("Bad flags: {text}")))?;
                }
                "--activity-clear-task" => intent.flags |= CLEAR_TASK,
                "--user" | "-t" => drop(words.required()?),
                "-e" | "--es" | "--ez" | "--ei" | "--el" | "--ef" => {
                    words.required().and_then(|_| words.required())?;
                }
                _ if option.starts_with("--activity-") => {}
                _ if switches.contains(&option) => intent.switches.push(option),
                _ => return Err(words.illegal(&format!("Unknown option: {option}"))),
            }
        }
        match words.next() {
            Some(uri) if uri.contains(':') => intent.data = Some(uri),
            Some(name) => {
                intent.action.get_or_insert(MAIN);
                if intent.categories.is_empty() {
                    intent.categories.push(LAUNCHER_CATEGORY);
                }
                match component(name) {
                    Some(component) => intent.component = Some(component),
                    None => intent.package = Some(name),
                }
            }
            None if intent.to_string() == Self::default().to_string() => {
                return Err(words.illegal("No intent supplied"));
            }
            None => {}
        }
        Ok(intent)
    }

    /// The activity whose filter matches.
    pub fn resolve(&self, device: &Device) -> Option<Component> {
        let is_main = self.action.is_none_or(|action| action == MAIN) && self.data.is_none();
        let (package, class) = match self.categories[..] {
            [HOME_CATEGORY] => (LAUNCHER, LAUNCHER_ACTIVITY),
            [] | [LAUNCHER_CATEGORY] if device.has_app() => {
                (device.app(), device.model().launcher_activity())
            }
            _ => return None,
        };
        (is_main && self.package.is_none_or(|wanted| wanted == package))
            .then(|| Component { package: package.to_owned(), class: class.to_owned() })
    }
}

impl fmt::Display for Intent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.action.map(|action| format!("act={action} ")),
            self.categories.first().map(|_| format!("cat=[{}] ", self.categories.join(","))),
            self.data.map(|data| format!("dat={data} ")),
            (self.flags != 0).then(|| format!("flg={:#x} ", self.flags)),
            self.package.map(|package| format!("pkg={package} ")),
            self.component.as_ref().map(|component| format!("cmp={} ", short_name(component))),
        ];
        write!(f, "Intent {{ {}}}", parts.into_iter().flatten().collect::<String>())
    }
}

//! The facts in one `AndroidManifest.xml`.

use tapswarm_core::Package;

use super::binary_xml::{self, Element, Value};
use super::links::link_for;

// From `android.R.attr`.
pub(super) const NAME: u32 = 0x0101_0003;
const PERMISSION: u32 = 0x0101_0006;
const ENABLED: u32 = 0x0101_000e;
const EXPORTED: u32 = 0x0101_0010;
const PROCESS: u32 = 0x0101_0011;
const TARGET_ACTIVITY: u32 = 0x0101_0202;
const MIN_SDK_VERSION: u32 = 0x0101_020c;
const VERSION_CODE: u32 = 0x0101_021b;
const VERSION_NAME: u32 = 0x0101_021c;

/// Longer texts name nothing, and repeating one could fill the memory.
const MAX_NAME_BYTES: usize = 1024;
const MAX_LINKS: usize = 200;

#[derive(Debug)]
pub(super) struct Manifest {
    pub package: Package,
    /// Absent in a base APK.
    pub split: Option<String>,
    pub version_name: Option<String>,
    pub version_code: Option<u32>,
    pub min_sdk: Option<u32>,
    pub permissions: Vec<String>,
    pub activities: Vec<String>,
    pub aliases: Vec<(String, String)>,
    pub launchers: Vec<String>,
    pub processes: Vec<String>,
    pub links: Vec<String>,
}

impl Manifest {
    pub fn parse(document: &[u8]) -> Option<Self> {
        let elements = binary_xml::parse(document)?;
        let root = elements.first().filter(|root| &*root.name == "manifest")?;
        let mut manifest = Self {
            package: root.plain("package")?.parse().ok()?,
            split: root.plain("split").filter(|name| !name.is_empty()).map(str::to_owned),
            version_name: root.text(VERSION_NAME).map(str::to_owned),
            version_code: root.number(VERSION_CODE),
            min_sdk: None,
            permissions: Vec::new(),
            activities: Vec::new(),
            aliases: Vec::new(),
            launchers: Vec::new(),
            processes: Vec::new(),
            links: Vec::new(),
        };
        for (element, inside) in children(&elements[1..]) {
            match &*element.name {
                "uses-sdk" => manifest.min_sdk = element.number(MIN_SDK_VERSION),
                "uses-permission" | "uses-permission-sdk-23" | "uses-permission-sdk-m" => {
                    manifest.permissions.extend(element.text(NAME).map(str::to_owned));
                }
                "application" => {
                    manifest.add_process(element);
                    for (component, filters) in children(inside) {
                        manifest.add_process(component);
                        manifest.add_activity(component, filters);
                    }
                }
                _ => {}
            }
        }
        Some(manifest)
    }

    fn add_process(&mut self, element: &Element) {
        let global = element.text(PROCESS).and_then(|name| name.split(':').next());
        self.processes.extend(global.filter(|name| !name.is_empty()).map(str::to_owned));
    }

    fn add_activity(&mut self, element: &Element, filters: &[Element]) {
        let Some(name) = element.text(NAME).map(|name| self.full_name(name)) else { return };
        match (&*element.name, element.text(TARGET_ACTIVITY)) {
            ("activity", _) => self.activities.push(name.clone()),
            ("activity-alias", Some(target)) => {
                self.aliases.push((name.clone(), self.full_name(target)));
            }
            _ => return,
        }
        let is_launcher = children(filters).any(|(_, filter)| {
            let has = |wanted| filter.iter().any(|entry| entry.text(NAME) == Some(wanted));
            has("android.intent.action.MAIN")
                && (has("android.intent.category.LAUNCHER")
                    || has("android.intent.category.LEANBACK_LAUNCHER"))
        });
        if element.number(ENABLED) == Some(0) {
            return;
        }
        if element.number(EXPORTED) != Some(0) && element.text(PERMISSION).is_none() {
            let component = format!("{}/{name}", self.package);
            let links = children(filters).filter_map(|(_, filter)| link_for(&component, filter));
            self.links.extend(links.take(MAX_LINKS - self.links.len()));
        }
        self.launchers.extend(is_launcher.then_some(name));
    }

    fn full_name(&self, name: &str) -> String {
        match name.find('.') {
            Some(0) => format!("{}{name}", self.package),
            None => format!("{}.{name}", self.package),
            Some(_) => name.to_owned(),
        }
    }
}

/// Splits a run of siblings and their descendants into each sibling and what is inside it.
fn children(elements: &[Element]) -> impl Iterator<Item = (&Element, &[Element])> {
    let depth = elements.first().map_or(0, |first| first.depth);
    elements.chunk_by(move |_, next| next.depth > depth).filter_map(<[Element]>::split_first)
}

impl Element {
    fn value(&self, id: u32) -> Option<&Value> {
        self.attributes
            .iter()
            .find(|attribute| attribute.resource_id == Some(id))
            .map(|attribute| &attribute.value)
    }

    pub(super) fn text(&self, id: u32) -> Option<&str> {
        as_name(self.value(id)?)
    }

    fn number(&self, id: u32) -> Option<u32> {
        match self.value(id)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// An attribute outside the `android:` namespace.
    fn plain(&self, name: &str) -> Option<&str> {
        as_name(&self.attributes.iter().find(|attribute| &*attribute.name == name)?.value)
    }
}

fn as_name(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) if text.len() <= MAX_NAME_BYTES => Some(text),
        _ => None,
    }
}

//! Rico's traces (Deka et al., UIST 2017): `PACKAGE/trace_N/gestures.json`, and beside it
//! `view_hierarchies/ID.json`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use quick_xml::escape::escape;
use serde::Deserialize;
use serde_json::Value;
use tapswarm_core::{Action, Rect, Screen, Size};

use super::files::read_json;
use crate::{ReadError, Step, Trace};

pub(super) const GESTURES: &str = "gestures.json";
/// Bounds are in these pixels, whatever the size of the screenshots.
const DISPLAY: Size = Size { width: 1440, height: 2560 };
/// These have the same names in a UI dump.
const FLAGS: [&str; 8] = [
    "clickable",
    "long-clickable",
    "checkable",
    "checked",
    "selected",
    "focused",
    "enabled",
    "visible-to-user",
];

#[derive(Deserialize)]
struct Hierarchy {
    activity_name: Option<String>,
    activity: Activity,
}

#[derive(Deserialize)]
struct Activity {
    root: Option<View>,
}

#[derive(Deserialize)]
struct View {
    bounds: Rect,
    #[serde(default)]
    children: Vec<Option<View>>,
    #[serde(default)]
    class: String,
    /// Superclasses, nearest first.
    #[serde(default)]
    ancestors: Vec<String>,
    #[serde(flatten)]
    attributes: BTreeMap<String, Value>,
}

pub(super) fn read(path: &Path) -> Result<Trace, ReadError> {
    let gestures: BTreeMap<String, Value> = read_json(path, "Rico's table of gestures")?;
    let whole = std::path::absolute(path).map_err(|error| ReadError::of_file(path, error))?;
    let app = whole.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
    let mut ordered = Vec::new();
    for (id, points) in gestures.into_iter().filter(|(id, _)| !id.is_empty()) {
        let unnumbered = |_| ReadError::of_file(path, format!("screen id {id:?} is not a number"));
        ordered.push((id.parse::<u64>().map_err(unnumbered)?, id, points));
    }
    ordered.sort_by_key(|(number, ..)| *number);
    let mut steps = Vec::new();
    for (index, (_, id, points)) in ordered.into_iter().enumerate() {
        let hierarchy = path.with_file_name("view_hierarchies").join(format!("{id}.json"));
        steps.extend(step(&hierarchy, points).map_err(|why| ReadError::of_step(path, index, why))?);
    }
    Ok(Trace::unbroken(app.to_string_lossy().into_owned(), steps))
}

/// Nothing where the recorder caught no hierarchy, and wrote `null`.
fn step(hierarchy: &Path, points: Value) -> Result<Option<Step>, Box<dyn Error>> {
    let points: Vec<[f64; 2]> = serde_json::from_value(points)?;
    let place = |[x, y]: [f64; 2]| DISPLAY.rect().at(x, y);
    let action = match points[..] {
        [] => None,
        [at] => Some(Action::Tap { at: place(at) }),
        [from, .., to] => Some(Action::Swipe { from: place(from), to: place(to) }),
    };
    let hierarchy: Option<Hierarchy> = read_json(hierarchy, "a view hierarchy")?;
    let Some(Hierarchy { activity_name, activity: Activity { root: Some(root) } }) = hierarchy
    else {
        return Ok(None);
    };
    // As a dump, it passes through the same code as a phone's screens.
    let Size { width, height } = DISPLAY;
    let mut xml = format!(r#"<hierarchy><node bounds="[0,0][{width},{height}]">"#);
    root.write(&mut xml);
    xml.push_str("</node></hierarchy>");
    Ok(Some(Step::on_screen(&Screen::parse(&xml)?, &activity_name.unwrap_or_default(), action)))
}

impl View {
    fn write(&self, xml: &mut String) {
        let flag = |name: &str| self.attributes.get(name).and_then(Value::as_bool);
        // Rico keeps hidden views, and a dump does not.
        if flag("visible-to-user") == Some(false) {
            return;
        }
        xml.push_str("<node");
        let mut put =
            |name: &str, value: &str| xml.push_str(&format!(" {name}='{}'", escape(value)));
        // A dump names the framework's class that a view extends.
        let is_framework =
            |class: &&String| class.starts_with("android.") && !class.contains(".support.");
        let mut classes = [&self.class].into_iter().chain(&self.ancestors);
        put("class", classes.find(is_framework).unwrap_or(&self.class));
        let Rect { left, top, right, bottom } = self.bounds;
        put("bounds", &format!("[{left},{top}][{right},{bottom}]"));
        for name in ["resource-id", "text", "content-desc"] {
            // A description comes as a list of one.
            let value = self.attributes.get(name).map(|value| value.get(0).unwrap_or(value));
            put(name, value.and_then(Value::as_str).unwrap_or_default());
        }
        for name in FLAGS {
            flag(name).inspect(|value| put(name, &value.to_string()));
        }
        let scrolls = ["scrollable-vertical", "scrollable-horizontal"].map(flag);
        put("scrollable", &scrolls.contains(&Some(true)).to_string());
        xml.push('>');
        self.children.iter().flatten().for_each(|child| child.write(xml));
        xml.push_str("</node>");
    }
}

//! The part of a screen that a trace keeps.

use quick_xml::escape::escape;
use serde::{Deserialize, Serialize};

use crate::screen::{Heading, title_among};
use crate::{Flags, Hasher, Label, Node, Rect, Screen, ScreenId, Size};

/// Longer texts are cut: articles would swell traces, and nobody finds a widget by them.
const MAX_TEXT_CHARS: usize = 200;

/// The visible widgets of the front app that can be acted on, say something, or have no children,
/// in drawing order. Purely structural containers are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub size: Size,
    pub widgets: Vec<Widget>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Widget {
    pub class: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Always empty for a password field.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub bounds: Rect,
    pub flags: Flags,
    /// Nesting in the dump; a widget lies inside the nearest earlier one of smaller depth.
    pub depth: u16,
}

impl Layout {
    pub fn of(screen: &Screen<'_>) -> Self {
        Self { size: screen.size(), widgets: kept_nodes(screen).map(Widget::of).collect() }
    }

    /// As [`Screen::title`] gives it, for the traces of release 0.1, which name no screens.
    pub fn title(&self) -> Option<String> {
        let mut around: Vec<&Widget> = Vec::new();
        let headings = self.widgets.iter().filter_map(|widget| {
            let Widget { class, text, description, bounds, .. } = widget;
            around.retain(|outer| outer.holds(widget));
            let is_in_list = around.iter().any(|outer| outer.is_list());
            let small =
                around.iter().filter(|outer| 3 * outer.bounds.area() < self.size.rect().area());
            let flags = small.fold(widget.flags, |flags, outer| flags | outer.flags);
            around.push(widget);
            let text = if widget.flags.contains(Flags::EDITABLE) { "" } else { text };
            let label = Label::first_of(text.into(), "".into(), description.into())?;
            Some(Heading { label, class, bounds: *bounds, is_in_list, flags })
        });
        title_among(headings, self.size.rect())
    }

    /// A UI dump of these widgets, so that a stored screen can be read like a live one.
    pub fn to_dump(&self) -> String {
        let window = Widget { bounds: self.size.rect(), ..Widget::default() };
        let (mut xml, mut around) = (format!("<hierarchy>{}", window.start_tag()), Vec::new());
        for widget in &self.widgets {
            while around.pop_if(|outer: &mut &Widget| !outer.holds(widget)).is_some() {
                xml += "</node>";
            }
            xml += &widget.start_tag();
            around.push(widget);
        }
        xml + &"</node>".repeat(around.len() + 1) + "</hierarchy>"
    }
}

impl ScreenId {
    /// Tells whether a trace already holds this screen, without building its [`Layout`].
    pub fn of(screen: &Screen<'_>, activity: &str) -> Self {
        let mut hasher = Hasher::new("screen").text(activity);
        for node in kept_nodes(screen) {
            let corner =
                |x: i32, y: i32| u64::from(x.cast_unsigned()) << 32 | u64::from(y.cast_unsigned());
            hasher = hasher
                .text(node.class)
                .text(&node.id())
                .text(&node.public_text())
                .text(&node.description())
                .number(corner(node.bounds.left, node.bounds.top))
                .number(corner(node.bounds.right, node.bounds.bottom))
                .number(node.flags.bits().into());
        }
        Self(hasher.finish())
    }
}

impl Widget {
    pub fn is_list(&self) -> bool {
        self.flags.is_list(&self.class)
    }

    /// For a widget that comes later in the layout.
    fn holds(&self, inner: &Self) -> bool {
        self.depth < inner.depth && self.bounds.contains(inner.bounds.center())
    }

    fn start_tag(&self) -> String {
        let [class, id, text, description] =
            [&self.class, &self.id, &self.text, &self.description].map(escape);
        let Rect { left, top, right, bottom } = self.bounds;
        let flags = [
            ("clickable", Flags::CLICKABLE),
            ("long-clickable", Flags::LONG_CLICKABLE),
            ("checkable", Flags::CHECKABLE),
            ("scrollable", Flags::SCROLLABLE),
            ("password", Flags::PASSWORD),
        ];
        let flags = flags.map(|(name, flag)| format!(" {name}='{}'", self.flags.contains(flag)));
        format!(
            "<node package='app' class='{class}' resource-id='{id}' text='{text}' \
             content-desc='{description}' bounds='[{left},{top}][{right},{bottom}]'{}>",
            flags.concat()
        )
    }

    fn of(node: &Node<'_>) -> Self {
        Self {
            class: node.class.to_owned(),
            id: node.id().into_owned(),
            text: node.public_text().chars().take(MAX_TEXT_CHARS).collect(),
            description: node.description().chars().take(MAX_TEXT_CHARS).collect(),
            bounds: node.bounds,
            flags: node.flags,
            depth: node.depth,
        }
    }
}

fn kept_nodes<'s, 'x>(screen: &'s Screen<'x>) -> impl Iterator<Item = &'s Node<'x>> {
    screen.front_nodes().map(|(_, node)| node).filter(|node| {
        let is_salient =
            node.is_leaf() || node.flags.intersects(Flags::INTERACTIVE) || node.has_label();
        is_salient && node.is_visible()
    })
}

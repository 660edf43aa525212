//! Guesses what a widget is for, from its flags, its words and the widgets around it.

use tapswarm_core::{Flags, Layout, Point, Rect, Role, Widget, spaced_lowercase};

const MENU_WORDS: &str = "menu more options overflow drawer 菜单 更多";
const TAB_WORDS: &str = "tab tabs navigation nav";
const SUBMIT_WORDS: &str = "ok yes save done submit send next continue login signin sign register \
    search confirm apply create accept agree finish start go button1 确定 确认 保存 完成 提交 发送 登录 搜索 下一步";
/// A longer label is content, even if it holds one of the words above.
const MAX_LABEL_WORDS: usize = 3;
const LEAST_TABS: usize = 3;

pub(crate) fn role_at(layout: &Layout, at: Point) -> Option<Role> {
    let widgets = &layout.widgets;
    let takes_taps = Flags::CLICKABLE | Flags::CHECKABLE | Flags::EDITABLE;
    let under = || widgets.iter().enumerate().filter(|(_, it)| it.bounds.contains(at));
    let able = under().filter(|(_, it)| it.flags.intersects(takes_taps) && !it.is_list());
    let is_in_list = under().any(|(_, it)| it.is_list());
    // The rows of a `ListView` are not marked clickable.
    let Some((index, widget)) = able.min_by_key(|(_, it)| it.bounds.area()) else {
        return is_in_list.then_some(Role::Row);
    };
    let inner = widgets[index + 1..].iter().take_while(|inner| inner.depth > widget.depth);
    let labels =
        [widget].into_iter().chain(inner).flat_map(|widget| [&widget.text, &widget.description]);
    let label = labels.into_iter().find(|label| !label.is_empty()).map_or("", String::as_str);
    let mut words = words(label);
    if words.len() > MAX_LABEL_WORDS {
        words.clear();
    }
    words.extend(self::words(widget.id.rsplit('/').next().unwrap_or_default()));
    let says =
        |list: &str| list.split_whitespace().any(|listed| words.iter().any(|word| word == listed));
    Some(match () {
        () if widget.flags.contains(Flags::EDITABLE) => Role::Field,
        () if says(SUBMIT_WORDS) => Role::Submit,
        () if is_in_bar(layout, widget) || widget.class.contains("Tab") => Role::Tab,
        () if says(MENU_WORDS) => Role::Menu,
        () if says(TAB_WORDS) => Role::Tab,
        () if widget.flags.contains(Flags::CHECKABLE) => Role::Toggle,
        () if is_in_list && !widget.class.ends_with("Button") => Role::Row,
        () => Role::Button,
    })
}

/// Equal buttons side by side, across the screen, near its top or bottom.
fn is_in_bar(layout: &Layout, widget: &Widget) -> bool {
    let (Rect { top, bottom, .. }, size) = (widget.bounds, layout.size);
    let is_peer = |other: &&Widget| {
        other.flags.contains(Flags::CLICKABLE)
            && (other.bounds.top, other.bounds.bottom) == (top, bottom)
            && other.bounds.width().abs_diff(widget.bounds.width()) <= 2
    };
    let peers = layout.widgets.iter().filter(is_peer).count();
    (bottom <= size.height / 4 || top >= size.height / 4 * 3)
        && peers >= LEAST_TABS
        && peers as i64 * i64::from(widget.bounds.width()) >= i64::from(size.width) * 3 / 4
}

/// Lowercase, split at punctuation and at camel case's humps.
fn words(text: &str) -> Vec<String> {
    let spaced = spaced_lowercase(text);
    let parts = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    parts.map(str::to_owned).collect()
}

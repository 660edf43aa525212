//! Layouts packed for the page, within a budget.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tapswarm_core::{Flags, Layout, ScreenId, Widget};

use crate::digest::{ScreenPlace, TraceFiles};
use crate::words;

/// About 10 MB of JSON.
const BUDGET_WIDGETS: usize = 400_000;
const MAX_WIDGETS: usize = 200;
const MAX_LABEL_CHARS: usize = 60;

/// Each distinct text once; the empty one is number 0.
pub struct Texts {
    pub list: Vec<String>,
    indexes: FxHashMap<String, usize>,
}

impl Default for Texts {
    fn default() -> Self {
        let indexes = FxHashMap::from_iter([(String::new(), 0)]);
        Self { list: vec![String::new()], indexes }
    }
}

impl Texts {
    pub fn index(&mut self, text: String) -> usize {
        *self.indexes.entry(text).or_insert_with_key(|text| {
            self.list.push(text.clone());
            self.list.len() - 1
        })
    }
}

/// How a widget is drawn. `wireframe.js` lists these in the same order.
enum WidgetStyle {
    Plain,
    Button,
    Field,
    Toggle,
    List,
    Image,
}

#[derive(Default)]
pub struct Wireframes {
    /// Width and height, then for each widget its four edges, its look, and the numbers of its label
    /// and of its id.
    pub list: Vec<Vec<i64>>,
    indexes: FxHashMap<ScreenId, usize>,
    widgets: usize,
}

impl Wireframes {
    /// Nothing once the budget is spent.
    pub fn add(
        &mut self,
        files: &TraceFiles,
        place: ScreenPlace,
        texts: &mut Texts,
    ) -> Option<usize> {
        if self.widgets >= BUDGET_WIDGETS {
            return None;
        }
        let screen = files.screen(place)?;
        if screen.layout.size.rect().is_empty() {
            return None;
        }
        Some(*self.indexes.entry(screen.id).or_insert_with(|| {
            self.widgets += screen.layout.widgets.len().min(MAX_WIDGETS);
            self.list.push(pack(&screen.layout, texts));
            self.list.len() - 1
        }))
    }
}

fn pack(layout: &Layout, texts: &mut Texts) -> Vec<i64> {
    let mut kept: Vec<_> = layout.widgets.iter().enumerate().collect();
    kept.sort_by_key(|(_, widget)| {
        Reverse((widget.flags.intersects(Flags::INTERACTIVE), !label(widget).is_empty()))
    });
    kept.truncate(MAX_WIDGETS);
    kept.sort_by_key(|&(drawing_order, _)| drawing_order);

    let mut packed = vec![layout.size.width.into(), layout.size.height.into()];
    for (_, widget) in kept {
        let text = texts.index(words::line(&words::cut(label(widget), MAX_LABEL_CHARS)));
        packed.extend(<[i32; 4]>::from(widget.bounds).map(i64::from));
        let id = texts.index(words::line(widget.id.rsplit(":id/").next().unwrap_or_default()));
        packed.extend([look(widget) as i64, text as i64, id as i64]);
    }
    packed
}

fn label(widget: &Widget) -> &str {
    if widget.text.is_empty() { &widget.description } else { &widget.text }
}

fn look(widget: &Widget) -> WidgetStyle {
    match widget.flags {
        flags if flags.contains(Flags::EDITABLE) => WidgetStyle::Field,
        flags if flags.contains(Flags::CHECKABLE) => WidgetStyle::Toggle,
        flags if flags.contains(Flags::SCROLLABLE) => WidgetStyle::List,
        flags if flags.intersects(Flags::INTERACTIVE) => WidgetStyle::Button,
        _ if widget.class.contains("Image") => WidgetStyle::Image,
        _ => WidgetStyle::Plain,
    }
}

//! The step loop with a person in the strategy's place.

mod hand;
mod line;
mod pace;
mod remote;
mod session;

pub(super) use pace::Pace;

use tapswarm_core::{Flags, Screen};

const KEYCODE_ENTER: u16 = 66;
const REASON: &str = "the tester's choice";

/// The app's first visible text field that is wanted.
fn field(
    screen: &Screen<'_>,
    is_wanted: impl Fn(&tapswarm_core::Node<'_>) -> bool,
) -> Option<usize> {
    let mut fields = screen.front_nodes().filter(|(_, it)| it.flags.contains(Flags::EDITABLE));
    fields.find(|(_, node)| node.is_visible() && is_wanted(node)).map(|(index, _)| index)
}

//! Records people's steps, from the portal or from a phone in the hand.

mod channel;
mod hand;
mod pace;
mod remote;
mod session;
mod testers;

#[cfg(test)]
pub(crate) use pace::Pace;
use tapswarm_core::{Flags, Screen};
pub(crate) use testers::Testers;

const KEYCODE_ENTER: u16 = 66;
const REASON: &str = "the tester's choice";

/// The app's first visible text field that is wanted.
fn field(
    screen: &Screen<'_>,
    is_wanted: impl Fn(&tapswarm_core::Node<'_>) -> bool,
) -> Option<usize> {
    let mut fields = screen.front_nodes().filter(|(_, node)| node.flags.contains(Flags::EDITABLE));
    fields.find(|(_, node)| node.is_visible() && is_wanted(node)).map(|(index, _)| index)
}

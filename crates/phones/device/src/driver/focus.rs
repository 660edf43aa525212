//! Tells whether the focus has come to the field that was tapped. Text goes wherever it is.

use tapswarm_core::{Flags, Node, Point, Screen};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Focus {
    OnTappedField,
    OnAnotherField,
    /// Some apps' fields never say that they have it.
    Unknown,
}

/// `before` is the dump in which the field at `at` was chosen.
pub(super) fn after_tap(before: &str, at: Point, now: &str) -> Focus {
    let (Ok(before), Ok(now)) = (Screen::parse(before), Screen::parse(now)) else {
        return Focus::Unknown;
    };
    let (old, new) = (fields(&before), fields(&now));
    let Some(focused) = new.iter().position(|field| field.flags.contains(Flags::FOCUSED)) else {
        return Focus::Unknown;
    };
    let (field, tapped) = (new[focused], old.iter().rposition(|field| field.bounds.contains(at)));
    // The keyboard can move fields up and hide the lower ones, and a tap can open a search page.
    let is_same = |one: &Node<'_>, other: &Node<'_>| {
        let marks = |node: &Node<'_>| (node.bounds.left, node.flags.contains(Flags::PASSWORD));
        (one.id(), one.hint(), marks(one)) == (other.id(), other.hint(), marks(other))
    };
    let twins = old.iter().filter(|known| is_same(known, field)).count();
    let is_tapped = match tapped {
        Some(tapped) if is_same(old[tapped], field) => {
            twins == 1 || old[tapped].bounds == field.bounds || {
                let has_not_moved = old.iter().any(|known| {
                    known.bounds == field.bounds && known.flags.contains(Flags::FOCUSED)
                });
                !has_not_moved && (focused == tapped || new.len() != old.len())
            }
        }
        Some(tapped) => twins == 0 && !new.iter().any(|field| is_same(old[tapped], field)),
        None => twins == 0 || field.bounds.contains(at),
    };
    if is_tapped { Focus::OnTappedField } else { Focus::OnAnotherField }
}

fn fields<'s, 'x>(screen: &'s Screen<'x>) -> Vec<&'s Node<'x>> {
    let nodes = screen.content_windows().flat_map(|window| &screen.nodes()[window.nodes.clone()]);
    nodes.filter(|node| node.flags.contains(Flags::EDITABLE)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fields without ids, by their tops. A negative one has the focus.
    fn form(tops: &[i32]) -> String {
        let field = |top: &i32| {
            format!(
                r#"<node class="EditText" focused="{}" bounds="[0,{}][90,{}]"/>"#,
                *top < 0,
                top.abs(),
                top.abs() + 10
            )
        };
        format!(
            r#"<hierarchy><node bounds="[0,0][99,99]">{}</node></hierarchy>"#,
            String::from_iter(tops.iter().map(field))
        )
    }

    #[test]
    fn the_focus_must_be_on_the_field_that_was_tapped() {
        let focus = |now: &[i32]| after_tap(&form(&[-40, 60]), Point::new(5, 65), &form(now));
        assert_eq!(focus(&[-40, 60]), Focus::OnAnotherField);
        assert_eq!(focus(&[-10, 30]), Focus::OnAnotherField, "the form moved up, and no more");
        assert_eq!(focus(&[40, 60]), Focus::Unknown);
        assert_eq!(focus(&[40, -60]), Focus::OnTappedField);
        assert_eq!(focus(&[10, -30]), Focus::OnTappedField);
    }
}

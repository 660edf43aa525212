//! Turns a text into what Android's `input` command can type.

use tapswarm_core::{Flags, Point, Screen};

const KEYCODE_DEL: u16 = 67;
const KEYCODE_FORWARD_DEL: u16 = 112;
const KEYCODE_MOVE_END: u16 = 123;
/// Keeps a command within adb's limit even if every character needs quoting.
const MAX_PIECE_CHARS: usize = 500;
const MAX_ERASED_CHARS: usize = 400;
/// For a field whose content the dump does not show.
const GUESSED_CHARS: usize = 64;

/// `input text` fails on a character that its virtual keyboard lacks.
pub(super) fn is_typable(c: char) -> bool {
    matches!(c, ' '..='~')
}

/// The arguments of successive `input text` commands. That command reads `%s` as a space and has
/// no escape, so a real `%s` is cut in two.
pub(super) fn pieces(text: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for c in text.chars().filter(|c| is_typable(*c)) {
        match pieces.last_mut() {
            Some(last) if last.len() < MAX_PIECE_CHARS && !(c == 's' && last.ends_with('%')) => {
                last.push(c);
            }
            _ => pieces.push(c.into()),
        }
    }
    pieces.iter().map(|piece| piece.replace(' ', "%s")).collect()
}

/// The keys that empty the field at `at`. `input` cannot press Ctrl+A before Android 13.
pub(super) fn erasing_keys(last_dump: &str, at: Point) -> Vec<u16> {
    let screen = Screen::parse(last_dump).ok();
    let field = screen
        .iter()
        .flat_map(Screen::nodes)
        .rfind(|node| node.flags.contains(Flags::EDITABLE) && node.bounds.contains(at));
    let content =
        field.filter(|node| !node.flags.contains(Flags::PASSWORD)).map(|node| node.text());
    let count = content.as_ref().map_or(GUESSED_CHARS, |text| text.chars().count());
    let mut keys = vec![KEYCODE_MOVE_END];
    keys.extend([KEYCODE_DEL].repeat(count.min(MAX_ERASED_CHARS)));
    // The End key stops at the end of a line, and a long text may wrap.
    keys.extend([KEYCODE_FORWARD_DEL].repeat(count.min(MAX_ERASED_CHARS)));
    keys
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn as_much_is_erased_as_the_field_shows() {
        let dump = r#"<hierarchy><node class="android.widget.FrameLayout" package="a.b" bounds="[0,0][99,99]">
            <node class="android.widget.EditText" package="a.b" text="a&amp;é" bounds="[0,0][99,9]"/>
            <node class="android.widget.EditText" package="a.b" text="" password="true" bounds="[0,9][99,19]"/>
            </node></hierarchy>"#;
        assert_eq!(erasing_keys(dump, Point::new(5, 5)), [123, 67, 67, 67, 112, 112, 112]);
        assert_eq!(erasing_keys(dump, Point::new(5, 15)).len(), 1 + 2 * GUESSED_CHARS);
        assert_eq!(erasing_keys("", Point::new(5, 5)).len(), 1 + 2 * GUESSED_CHARS);
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn android_types_back_every_ascii_character(text in "[%s '\né中a]{0,1500}") {
            let pieces = pieces(&text);
            let typed: String = pieces.iter().map(|piece| piece.replace("%s", " ")).collect();
            prop_assert_eq!(typed, text.replace(['\n', 'é', '中'], ""));
            prop_assert!(pieces.iter().all(|it| (1..=2 * MAX_PIECE_CHARS).contains(&it.len())));
        }
    }
}

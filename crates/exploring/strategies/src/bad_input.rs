//! Text that a field is not meant for, going by the text that would fit it.

use rand::seq::IndexedRandom;
use tapswarm_core::Random;

use crate::forms::URL;

/// How many each field is given.
pub(crate) const BAD_INPUTS: u32 = 8;

const HUGE: &str = "99999999999999999999";
/// What SQL, format strings, markup, patterns and paths treat specially.
const PUNCTUATION: &str = "a'b\"c <d&%s [(*\\/:";
const OTHER_SCRIPTS: &str = "你好 مرحبا Zoë 👍🏽";
const LONG_TEXT_WORDS: usize = 60;

/// The likeliest to break an app come first. `strings` are the APK's own.
pub(crate) fn bad_input(
    turn: u32,
    fitting: &str,
    strings: &[String],
    random: &mut Random,
) -> String {
    let is_number = fitting.bytes().all(|byte| byte.is_ascii_digit());
    let text = match turn % BAD_INPUTS {
        0 => "",
        1 if is_number => HUGE,
        2 if is_number => "0",
        3 if is_number => "-1",
        4 if is_number => "1.5",
        5 if is_number => PUNCTUATION,
        1 => PUNCTUATION,
        2 if fitting == URL => "http://",
        3 if fitting == URL => "example",
        2 => HUGE,
        3 => " ",
        4 => OTHER_SCRIPTS,
        5 => "-1",
        6 => return format!("{fitting} ").repeat(LONG_TEXT_WORDS),
        _ => strings.choose(random).map_or(OTHER_SCRIPTS, String::as_str),
    };
    text.to_owned()
}

//! What every phone and rack must do: in process, over adb with either driver, and in a JVM.
//!
//! The checks drive one small app. Simulated phones run its [`model`], and JVM phones the APK that
//! `samples/probe` builds.
#![expect(clippy::unwrap_used, reason = "all of this crate is test code")]

pub mod checks;
mod shop;
mod subject;

pub use shop::{PACKAGE, Row, model};
pub use subject::{PATIENCE, Subject};

/// Calls the macro `$then` with the name of every check, so that no kind of phone can miss one.
#[macro_export]
macro_rules! with_every_check {
    ($then:ident $(, $argument:tt)*) => {
        $then! { $($argument,)*
            [a_rack_lists_and_opens_its_phones
            preparing_describes_the_app_and_leaves_it_stopped
            each_action_lands_once
            each_crash_is_told_once_with_one_signature_everywhere
            a_screenshot_is_in_the_format_that_it_names
            needless_recovery_changes_nothing
            settling_moves_the_clock_on
            a_campaign_gets_only_its_own_score_and_crashes]
        }
    };
}

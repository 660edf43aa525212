//! The programs on a phone, with the words and exit statuses of Android's own.

mod activity;
mod app_process;
mod arguments;
mod capture;
mod dispatch;
mod dumpsys;
mod file_tools;
mod input;
mod install;
mod intent;
mod log_format;
mod logcat;
mod package;
mod process_tools;
mod reply;
mod system;
mod text_tools;
mod touch_screen;

pub(crate) use dispatch::run;
pub(crate) use touch_screen::Panel;

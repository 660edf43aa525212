//! The state of a phone behind adb, around the model's app.

mod boot;
mod device;
mod files;
mod hierarchy;
mod input;
mod lifecycle;
mod link;
mod logd;
mod main_thread;
mod overlay;
mod processes;
mod properties;

pub(crate) use boot::Image;
pub(crate) use device::{Device, DeviceState, InstallSession, NOUGAT};
pub(crate) use files::{FileError, STORAGE_BYTES, Stat};
pub(crate) use hierarchy::DumpStyle;
pub(crate) use input::{CONTROL_KEYS, INJECTION_REFUSED, Input, key_code};
pub(crate) use lifecycle::Start;
pub(crate) use link::Link;
pub(crate) use main_thread::{await_idle, await_root, await_turn};
pub(crate) use overlay::{Overlay, PERMISSION_CONTROLLER, SYSTEM_UI};
pub(crate) use processes::{ALREADY_REGISTERED, Agent, ExitWatch, Running};
pub(crate) use properties::{ABIS, DENSITY, KEYBOARD};

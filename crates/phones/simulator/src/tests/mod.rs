mod fixture;
mod in_process;
mod loading;
mod manual;
mod rules;

use crate::{AppModel, system_screens};

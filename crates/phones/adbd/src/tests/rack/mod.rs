//! Phones on a rack: their commands, and what clients written by others make of them.

mod adb;
mod agent;
mod commands;
mod console;
mod faults;
mod fixture;
mod logcat;
mod python;
mod shell;

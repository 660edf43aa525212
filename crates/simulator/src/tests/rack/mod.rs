//! Phones on a rack: their commands, and what clients written by others make of them.

mod adb;
mod python;
mod stand;

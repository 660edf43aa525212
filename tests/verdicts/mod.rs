//! No "clean", "fixed" or "gone" without evidence, and no secret in what is stored.

mod breakage;
mod cases;
mod evidence;
mod findings;
mod folder;
mod gate;
mod phones;
mod secrets;
mod store;

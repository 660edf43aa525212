//! The suite that every kind of phone passes.

use tapswarm_contract::{checks, with_every_check};

use super::probe::{Check, Probe};

macro_rules! as_checks {
    ([$($check:ident)*]) => {
        [$((stringify!($check), (|probe| {
            probe.runtime.block_on(checks::$check(&mut probe.subject))
        }) as Check)),*]
    };
}

#[test]
fn a_jvm_phone_passes_the_contract_suite() {
    Probe::run(&with_every_check!(as_checks));
}

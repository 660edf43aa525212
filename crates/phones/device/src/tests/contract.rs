//! The contract suite, in process and over adb with either driver.

use tapswarm_contract::{Subject, checks, with_every_check};
use tapswarm_core::DriverChoice;

use super::rig::{Rig, on_every_release};

macro_rules! contract {
    ($module:ident, $subject:expr, [$($check:ident)*]) => {
        mod $module {
            use crate::tests::contract::*;
            $(
                #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
                async fn $check() {
                    let mut subject = $subject.await;
                    checks::$check(&mut subject).await;
                }
            )*
        }
    };
}

macro_rules! with_each_driver {
    ($module:ident, $api_level:literal) => {
        mod $module {
            use crate::tests::contract::*;
            with_every_check!(contract, agent, (Rig::over_adb(DriverChoice::Agent, $api_level)));
            with_every_check!(contract, shell, (Rig::over_adb(DriverChoice::Shell, $api_level)));
        }
    };
}

with_every_check!(contract, in_process, (Subject::in_process()));
on_every_release!(with_each_driver);

//! The server's list of devices, and what a person can do about each state.

use tapswarm_core::Serial;
use tapswarm_phone::{Attached, Connection};

use super::address::parse_port;

/// Reads the answer to `host:devices`: a serial, a tab and a state on each line.
pub(super) fn parse(listing: &str) -> Vec<Attached> {
    let attached = |line: &str| {
        let (serial, state) = line.split_once('\t')?;
        let serial = serial.parse().ok()?;
        Some(Attached { connection: connection(&serial, state.trim()), serial })
    };
    let mut devices: Vec<_> = listing.lines().filter_map(attached).collect();
    devices.sort_by(|a, b| a.serial.cmp(&b.serial));
    for twins in devices.chunk_by_mut(|a, b| a.serial == b.serial).filter(|twins| twins.len() > 1) {
        let reason = "several phones share this serial, so adb cannot tell them apart; \
                      unplug all but one, or attach them with `adb connect`";
        twins[0].connection = Connection::Unusable(reason.to_owned());
    }
    devices.dedup_by(|a, b| a.serial == b.serial);
    devices
}

pub(super) fn is_network(serial: &Serial) -> bool {
    serial
        .as_str()
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && host != "usb" && parse_port(port).is_some())
}

pub(super) const UNAUTHORIZED: &str =
    "unauthorized; unlock the phone and accept its \"Allow USB debugging?\" prompt";

fn connection(serial: &Serial, state: &str) -> Connection {
    Connection::Unusable(match state {
        "device" => return Connection::Ready,
        "unauthorized" => UNAUTHORIZED.to_owned(),
        "offline" if is_network(serial) => {
            format!("offline; check its network, then run `adb connect {serial}`")
        }
        "offline" => "offline; plug it in again, or run `adb reconnect offline`".to_owned(),
        "authorizing" | "connecting" => format!("still {state}; try again in a moment"),
        "bootloader" | "recovery" | "rescue" | "sideload" => {
            format!("in {state} mode; restart it into Android")
        }
        _ if state.starts_with("no permissions") => {
            "no permission to open its USB device; add a udev rule for it, join the plugdev \
             group, and plug it in again"
                .to_owned()
        }
        _ => format!("in the state {state:?}; plug it in again and check `adb devices`"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_state_gets_its_advice() {
        let devices = parse(
            "e\tdevice\nd\tunauthorized\n10.0.0.2:5555\toffline\nb\trecovery\ntwin\tdevice\n\
             c\tno permissions (user in plugdev group); see [http://example.com]\ntwin\tdevice\n",
        );
        let expected = [
            ("10.0.0.2:5555", "adb connect 10.0.0.2:5555"),
            ("b", "restart it"),
            ("c", "udev"),
            ("d", "Allow USB debugging"),
            ("e", "Ready"),
            ("twin", "share this serial"),
        ];
        assert_eq!(devices.len(), expected.len());
        for (device, (serial, advice)) in devices.iter().zip(expected) {
            assert_eq!(device.serial.as_str(), serial);
            assert!(format!("{:?}", device.connection).contains(advice), "{device:?}");
        }
    }

    #[test]
    fn only_a_host_with_a_port_is_a_network_serial() {
        for (serial, expected) in [
            ("127.0.0.1:5555", true),
            ("[::1]:5555", true),
            ("emulator-5554", false),
            ("usb:1", false),
            ("adb-R5-x._adb-tls-connect._tcp", false),
        ] {
            assert_eq!(is_network(&serial.parse().unwrap()), expected, "{serial}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn any_listing_comes_out_sorted_and_unique(text in "([a-c:1]{0,3}\t?(device|offline|\\PC{0,4})\r?\n){0,9}") {
            assert!(parse(&text).is_sorted_by(|a, b| a.serial < b.serial));
        }
    }
}

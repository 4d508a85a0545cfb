//! A port's modem lines. Not every port has them, so no error here is fatal.

use serialport::{FlowControl, SerialPort};

use super::{
    port::{Port, Protocol},
    usb::PortInfo,
};
use crate::os::NativePort;

/// Sticks that are made for RTS/CTS, by a word in their USB product's name. Their bridges' ids are everybody's.
const WITH_RTS_CTS: [&str; 4] = ["SkyConnect", "ZBT-1", "ZBT-2", "SLZB-07"];

pub trait ModemLines {
    fn set_dtr(&mut self, is_on: bool);
    fn set_rts(&mut self, is_on: bool);
    fn set_rts_cts(&mut self, is_on: bool);
    fn is_clear_to_send(&mut self) -> bool;
}

impl ModemLines for NativePort {
    fn set_dtr(&mut self, is_on: bool) {
        let _ = self.write_data_terminal_ready(is_on);
    }

    fn set_rts(&mut self, is_on: bool) {
        let _ = self.write_request_to_send(is_on);
    }

    fn set_rts_cts(&mut self, is_on: bool) {
        let _ = self.set_flow_control(if is_on { FlowControl::Hardware } else { FlowControl::None });
    }

    fn is_clear_to_send(&mut self) -> bool {
        self.read_clear_to_send().unwrap_or(false)
    }
}

/// For a port that has just been opened.
pub fn set_up(lines: &mut impl ModemLines, port: &Port, usb: Option<&PortInfo>) {
    // A Parallax reader reads only while DTR is on.
    lines.set_dtr(port.pins.dtr.unwrap_or(true));
    let product = usb.and_then(|usb| usb.product.as_deref()).unwrap_or_default();
    let is_made_for_it =
        port.protocol == Protocol::Coordinator && WITH_RTS_CTS.iter().any(|word| product.contains(word));
    // Such a stick may run firmware that never raises CTS, and would then be sent nothing.
    if port.pins.rts_cts.unwrap_or_else(|| is_made_for_it && lines.is_clear_to_send()) {
        lines.set_rts_cts(true);
    }
}

/// For a driver that tries to get a silent stick out of reset. What the site says of a line holds.
pub fn work(lines: &mut impl ModemLines, port: &Port, dtr: bool, rts: bool) {
    lines.set_dtr(port.pins.dtr.unwrap_or(dtr));
    if port.pins.rts_cts != Some(true) {
        lines.set_rts_cts(false);
        lines.set_rts(rts);
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use netwright_model::site::{Pins, Reader};

    use super::*;

    #[derive(Default)]
    struct Bench {
        dtr: bool,
        rts: bool,
        rts_cts: bool,
        cts: bool,
    }

    impl ModemLines for Bench {
        fn set_dtr(&mut self, is_on: bool) {
            self.dtr = is_on;
        }

        fn set_rts(&mut self, is_on: bool) {
            self.rts = is_on;
        }

        fn set_rts_cts(&mut self, is_on: bool) {
            self.rts_cts = is_on;
        }

        fn is_clear_to_send(&mut self) -> bool {
            self.cts
        }
    }

    #[test]
    fn dtr_is_on_unless_the_site_says_otherwise_for_that_port() {
        for (dtr, expected) in [(None, true), (Some(true), true), (Some(false), false)] {
            let reader = Port::of_reader(Path::new("/dev/ttyUSB0"), Reader::Pn532);
            let mut lines = Bench { dtr: !expected, ..Bench::default() };
            set_up(&mut lines, &Port { pins: Pins { dtr, rts_cts: None }, ..reader }, None);
            assert_eq!(lines.dtr, expected);
        }
    }

    #[test]
    fn rts_cts_is_for_sticks_that_are_made_for_it_and_raise_cts_unless_the_site_says_otherwise() {
        for (product, cts, rts_cts, expected) in [
            ("SkyConnect v1.0", true, None, true),
            ("ZBT-2", true, None, true),
            ("SMLIGHT SLZB-07", true, None, true),
            ("SkyConnect v1.0", false, None, false),
            ("SkyConnect v1.0", true, Some(false), false),
            ("Sonoff Zigbee 3.0 USB Dongle Plus V2", true, None, false),
            ("CP2102N USB to UART Bridge Controller", false, Some(true), true),
        ] {
            let port =
                Port { pins: Pins { dtr: None, rts_cts }, ..Port::of_coordinator(Path::new("/dev/x")) };
            let (path, device, usb_id, serial_number) = Default::default();
            let usb = PortInfo { path, device, usb_id, serial_number, product: Some(product.to_owned()) };
            let mut lines = Bench { cts, ..Bench::default() };
            set_up(&mut lines, &port, Some(&usb));
            assert_eq!(lines.rts_cts, expected, "{product}");
            work(&mut lines, &port, false, true);
            let is_forced = rts_cts == Some(true);
            assert_eq!((lines.dtr, lines.rts_cts, lines.rts), (false, is_forced, !is_forced));
        }
    }
}

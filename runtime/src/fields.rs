//! Reads little-endian fields from bytes that may run out.

use netwright_model::site::Ieee;

pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn skip(&mut self, count: usize) -> Option<&mut Self> {
        self.take(count)?;
        Some(self)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn ieee(&mut self) -> Option<Ieee> {
        self.array().map(u64::from_le_bytes).map(Ieee)
    }

    /// Bytes that follow their one-byte length.
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let count = self.u8()?;
        self.take(count.into())
    }
}

/// A value with a little-endian form on the wire.
pub(crate) trait Field {
    fn put(self, out: &mut Vec<u8>);
}

impl Field for u8 {
    fn put(self, out: &mut Vec<u8>) {
        out.push(self);
    }
}

impl Field for u16 {
    fn put(self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }
}

impl Field for u32 {
    fn put(self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }
}

impl Field for Ieee {
    fn put(self, out: &mut Vec<u8>) {
        out.extend(self.0.to_le_bytes());
    }
}

impl Field for &[u8] {
    fn put(self, out: &mut Vec<u8>) {
        out.extend(self);
    }
}

impl<const N: usize> Field for [u8; N] {
    fn put(self, out: &mut Vec<u8>) {
        out.extend(self);
    }
}

/// Joins [`Field`]s into bytes.
macro_rules! pack {
    ($($field:expr),+ $(,)?) => {{
        let mut out = Vec::new();
        $($crate::fields::Field::put($field, &mut out);)+
        out
    }};
}
pub(crate) use pack;

pub(crate) fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum.wrapping_add(*byte))
}

pub(crate) fn xor(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte)
}

/// CRC-16 with the polynomial 1021, from FFFF. Bytes that end in their own, high byte first, give 0.
pub(crate) fn crc16(bytes: &[u8]) -> u16 {
    let step = |crc: u16, _| crc << 1 ^ ((crc >> 15) * 0x1021);
    bytes.iter().fold(0xFFFF, |crc, byte| (0..8).fold(crc ^ u16::from(*byte) << 8, step))
}

#[cfg(test)]
pub(crate) fn hex(text: &str) -> Vec<u8> {
    netwright_model::tag::hex_bytes(text).unwrap()
}

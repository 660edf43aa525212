//! The chunk and value types of binary XML, from `ResourceTypes.h`.

pub const STRING_POOL: u16 = 0x0001;
pub const DOCUMENT: u16 = 0x0003;
pub const START_NAMESPACE: u16 = 0x0100;
pub const END_NAMESPACE: u16 = 0x0101;
pub const START_ELEMENT: u16 = 0x0102;
pub const END_ELEMENT: u16 = 0x0103;
pub const RESOURCE_MAP: u16 = 0x0180;
pub const STRING: u8 = 0x03;
pub const DECIMAL: u8 = 0x10;
pub const BOOLEAN: u8 = 0x12;

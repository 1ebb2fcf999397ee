//! Input past these limits is refused.

/// The size of a file, in bytes.
pub const FILE_BYTES: usize = 128 << 20;

/// How deep types, constants and metadata may nest.
pub const NESTING: u32 = 100;

/// The width of an integer type, in bits.
pub const INT_BITS: u32 = 1 << 16;

/// The attributes of one function, call, parameter or group.
pub const ATTRIBUTES: usize = 256;

//! The binary encoding of state and of Penstock's own topics: postcard, whose format is specified and stable.

use postcard::ser_flavors::Flavor;
pub use postcard::{Error, Result};
use serde::{Deserialize, Serialize};

#[inline]
pub fn put<T: Serialize + ?Sized>(out: &mut Vec<u8>, value: &T) -> Result<()> {
    postcard::serialize_with_flavor(value, Append(out))
}

#[inline]
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T> {
    let (value, rest) = postcard::take_from_bytes(bytes)?;
    *bytes = rest;
    Ok(value)
}

/// Reads a list into `items`, in place of what that held.
#[inline]
pub fn take_all<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8], items: &mut Vec<T>) -> Result<()> {
    items.clear();
    for _ in 0..take::<usize>(bytes)? {
        items.push(take(bytes)?);
    }
    Ok(())
}

/// A hash that is the same in every process and release (FNV-1a of the encoding), since partitions depend on it.
pub fn stable_hash<T: Serialize + ?Sized>(value: &T) -> u64 {
    let hash = postcard::serialize_with_flavor(value, Fnv(0xcbf2_9ce4_8422_2325)).unwrap_or_default();
    // FNV's low bits depend only on the low bits of each byte.
    hash ^ (hash >> 32)
}

struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> Result<()> {
        Ok(())
    }
}

struct Fnv(u64);

impl Flavor for Fnv {
    type Output = u64;

    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Ok(())
    }

    fn finalize(self) -> Result<u64> {
        Ok(self.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_that_picks_partitions_never_changes() {
        assert_eq!(super::stable_hash("pump"), 6154402855575122891);
    }
}

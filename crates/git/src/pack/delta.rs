//! Git's delta format, which gix applies only inside its own pack files.

use skillfetch_format::Result;

use super::corrupt;

/// Instructions that are known to make exactly `size` bytes from `base`.
pub(super) struct Delta<'a> {
    instructions: &'a [u8],
    base: &'a [u8],
    size: u64,
}

impl<'a> Delta<'a> {
    pub(super) fn parse(bytes: &'a [u8], base: &'a [u8]) -> Result<Self> {
        Self::checked(bytes, base).ok_or_else(|| corrupt("a delta does not fit its base"))
    }

    fn checked(mut bytes: &'a [u8], base: &'a [u8]) -> Option<Self> {
        let (base_size, size) = (take_size(&mut bytes)?, take_size(&mut bytes)?);
        let (mut rest, mut made) = (bytes, 0_u64);
        while !rest.is_empty() {
            made = made.checked_add(take_piece(&mut rest, base)?.len() as u64)?;
        }
        (base_size == base.len() as u64 && made == size).then_some(Self {
            instructions: bytes,
            base,
            size,
        })
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    /// The result, as slices of the base and of the instructions.
    pub(super) fn pieces(&self) -> impl Iterator<Item = &'a [u8]> {
        let (mut rest, base) = (self.instructions, self.base);
        std::iter::from_fn(move || take_piece(&mut rest, base))
    }

    pub(super) fn apply(&self) -> Vec<u8> {
        let mut result = Vec::with_capacity(usize::try_from(self.size).unwrap_or(0));
        self.pieces().for_each(|piece| result.extend_from_slice(piece));
        result
    }
}

/// Seven bits to a byte, the lowest first.
fn take_size(bytes: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..63).step_by(7) {
        let byte = *bytes.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

fn take_piece<'a>(instructions: &mut &'a [u8], base: &'a [u8]) -> Option<&'a [u8]> {
    match *instructions.split_off_first()? {
        0 => None,
        length @ 1..0x80 => instructions.split_off(..usize::from(length)),
        copy => {
            let offset = take_sparse_number(instructions, copy & 0x0f)?;
            let length = take_sparse_number(instructions, (copy >> 4) & 0x07)?;
            base.get(offset..)?.get(..if length == 0 { 0x1_0000 } else { length })
        }
    }
}

/// A little-endian number, of which only the bytes with a bit in `present` are written.
fn take_sparse_number(bytes: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for place in (0..4).filter(|place| present & (1 << place) != 0) {
        number |= usize::from(*bytes.split_off_first()?) << (8 * place);
    }
    Some(number)
}

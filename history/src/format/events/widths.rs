//! The byte that gives the widths of a wide event's steps: the index's in its top two bits, then the object's
//! and the value's in three bits each.

/// The width in bytes that each field of the byte selects, for the index, object and value.
const WIDTHS: [&[u8]; 3] = [&[0, 1, 2, 4], &[0, 1, 2, 3, 4, 5, 6, 8], &[0, 1, 2, 3, 4, 5, 6, 8]];
const SHIFTS: [u32; 3] = [6, 3, 0];

/// The narrowest width that holds a step.
#[derive(Clone, Copy)]
pub struct Fit {
    pub width: u8,
    /// This width's bits of the byte.
    pub bits: u8,
}

/// The fit of a step of the index (0), object (1) or value (2).
///
/// The sign and exponent of a float give the step's length several times faster than `leading_zeros` does on
/// some x86 processors. Rounding can only overstate it.
#[inline]
pub fn fit(part: usize, step: u64) -> Fit {
    FITS[part][((step as i64 as f32).to_bits() >> (f32::MANTISSA_DIGITS - 1)) as usize]
}

static FITS: [[Fit; 512]; 3] = {
    let mut fits = [[Fit { width: 0, bits: 0 }; 512]; 3];
    let mut entry: usize = 0;
    while entry < 3 * 512 {
        let (part, exponent) = (entry / 512, entry % 512);
        let length = exponent.saturating_sub(126);
        let mut field = 0;
        while field + 1 < WIDTHS[part].len() && 8 * (WIDTHS[part][field] as usize) < length {
            field += 1;
        }
        fits[part][exponent] = Fit { width: WIDTHS[part][field], bits: (field as u8) << SHIFTS[part] };
        entry += 1;
    }
    fits
};

/// How to read the three steps.
#[derive(Clone, Copy)]
pub struct Layout {
    pub masks: [u64; 3],
    pub widths: [u8; 3],
}

/// The layout for each value of the byte.
pub static LAYOUTS: [Layout; 256] = {
    let mut layouts = [Layout { masks: [0; 3], widths: [0; 3] }; 256];
    let mut entry = 0;
    while entry < 3 * 256 {
        let (byte, part) = (entry / 3, entry % 3);
        let width = WIDTHS[part][(byte >> SHIFTS[part]) % WIDTHS[part].len()];
        layouts[byte].widths[part] = width;
        layouts[byte].masks[part] = ((1u128 << (8 * width)) - 1) as u64;
        entry += 1;
    }
    layouts
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_fit_on_both_sides_of_every_power_of_two() {
        for step in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            for part in usize::from(step > u32::MAX.into())..3 {
                let Fit { width, bits } = fit(part, step);
                let layout = LAYOUTS[usize::from(bits)];
                assert_eq!((layout.widths[part], step & layout.masks[part]), (width, step));
            }
        }
        assert_eq!([0, 1, 255, 256].map(|step| fit(2, step).width), [0, 1, 1, 2]);
    }
}

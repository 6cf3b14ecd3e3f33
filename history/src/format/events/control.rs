//! The control byte: whether the tag was guessed, and the shape of the other parts.

/// Set if the guess was wrong, and the tag is in its column.
pub const NEW_TAG: u8 = 0x80;
/// The shape of an event whose value is 1 and whose index and object are 0. With the shape 0, for a value of
/// 0, it covers the *bare* events: points, calls, returns, exits and branches.
pub const TAKEN: u8 = 1;
/// The first of the shapes that give each part's width.
pub const FIRST_WIDE: u8 = 2;

/// The widths in bytes that a correction to the index, object and value can have.
const WIDTHS: [&[u8]; 3] = [&[0, 1, 4], &[0, 1, 2, 3, 8], &[0, 1, 2, 3, 4, 5, 6, 8]];
/// What each part's choice of width is multiplied by in a shape.
const WEIGHTS: [usize; 3] = [WIDTHS[1].len() * WIDTHS[2].len(), WIDTHS[2].len(), 1];

/// The narrowest width that holds a correction.
#[derive(Clone, Copy)]
pub struct Fit {
    pub width: u8,
    /// What this width adds to the shape.
    pub shape: u8,
}

/// The fit of a correction to the index (0), object (1) or value (2).
#[inline]
pub fn fit(part: usize, correction: u64) -> Fit {
    FITS[part][correction.leading_zeros() as usize]
}

static FITS: [[Fit; 65]; 3] = {
    let mut fits = [[Fit { width: 0, shape: 0 }; 65]; 3];
    let mut entry = 0;
    while entry < 3 * 65 {
        let (part, zeros) = (entry / 65, entry % 65);
        let mut choice = 0;
        while choice + 1 < WIDTHS[part].len() && 8 * (WIDTHS[part][choice] as usize) < 64 - zeros {
            choice += 1;
        }
        fits[part][zeros] = Fit { width: WIDTHS[part][choice], shape: (choice * WEIGHTS[part]) as u8 };
        entry += 1;
    }
    fits
};

/// How to read the corrections of one shape.
#[derive(Clone, Copy)]
pub struct Layout {
    pub masks: [u64; 3],
    pub widths: [u8; 3],
}

/// The layout of a shape from [`FIRST_WIDE`] on.
#[inline]
pub fn layout(shape: u8) -> &'static Layout {
    &LAYOUTS[usize::from(shape)]
}

static LAYOUTS: [Layout; NEW_TAG as usize] = {
    let mut layouts = [Layout { masks: [0; 3], widths: [0; 3] }; NEW_TAG as usize];
    let mut entry = 0;
    while entry < 3 * WIDTHS[0].len() * WEIGHTS[0] {
        let (choices, part) = (entry / 3, entry % 3);
        let width = WIDTHS[part][choices / WEIGHTS[part] % WIDTHS[part].len()];
        let layout = &mut layouts[FIRST_WIDE as usize + choices];
        layout.widths[part] = width;
        layout.masks[part] = ((1u128 << (8 * width)) - 1) as u64;
        entry += 1;
    }
    layouts
};

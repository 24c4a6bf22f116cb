//! The Hilbert curve of two or three axes as a state machine that reads several levels a step.
//!
//! The state is the [`Frame`] in which the rest of the point is read. A table's index and its
//! entries have the same layout, `state << STEP_BITS | bits`. On the key's side the bits are the
//! digits of the step; on the point's side they are `LEVELS` bits of each axis, axis 0 the lowest.

pub(super) static PLANE: Machine<2, 4, { 4 << 8 }> = Machine::derive();
pub(super) static SPACE: Machine<3, 3, { 32 << 9 }> = Machine::derive();

/// `ENTRIES` is rounded up to a power of two, so that a mask stands in for a bounds check.
pub(super) struct Machine<const AXES: usize, const LEVELS: usize, const ENTRIES: usize> {
    to_key: [u16; ENTRIES],
    to_point: [u16; ENTRIES],
    /// By `bits`, the state from which the leading zeros of a word lead to the curve's own start.
    start: [u16; 64],
}

impl<const AXES: usize, const LEVELS: usize, const ENTRIES: usize> Machine<AXES, LEVELS, ENTRIES> {
    const STEP_BITS: usize = AXES * LEVELS;
    const STEP_MASK: usize = (1 << Self::STEP_BITS) - 1;
    const STEPS: usize = 64 / Self::STEP_BITS;
    /// The bits of a coordinate that steps 0, `AXES`, `2 * AXES` and so on read.
    const COMB: u64 = {
        let period_ones = u64::MAX >> (64 % Self::STEP_BITS);
        period_ones / Self::STEP_MASK as u64 * ((1 << LEVELS) - 1)
    };

    #[inline(always)]
    pub(super) fn encode(&self, cell: [u64; AXES], bits: u32) -> u64 {
        let inputs = Self::regroup(cell);
        let (mut state, mut key) = (usize::from(self.start[bits as usize % 64]), 0);
        for step in (0..Self::STEPS).rev() {
            let input = (inputs[step % AXES] >> (step / AXES * Self::STEP_BITS)) as usize;
            let output = Self::advance(&self.to_key, &mut state, input);
            key |= output << (step * Self::STEP_BITS);
        }
        key
    }

    #[inline(always)]
    pub(super) fn decode(&self, key: u64, bits: u32) -> [u64; AXES] {
        let (mut state, mut outputs) = (usize::from(self.start[bits as usize % 64]), [0; AXES]);
        for step in (0..Self::STEPS).rev() {
            let input = (key >> (step * Self::STEP_BITS)) as usize;
            let output = Self::advance(&self.to_point, &mut state, input);
            outputs[step % AXES] |= output << (step / AXES * Self::STEP_BITS);
        }
        Self::regroup(outputs)
    }

    #[inline(always)]
    fn advance(table: &[u16; ENTRIES], state: &mut usize, input: usize) -> u64 {
        let entry =
            usize::from(table[*state & (ENTRIES - 1 - Self::STEP_MASK) | input & Self::STEP_MASK]);
        *state = entry;
        (entry & Self::STEP_MASK) as u64
    }

    /// Turns coordinates into words that hold each step's bits of all axes side by side, and back.
    #[inline(always)]
    fn regroup(words: [u64; AXES]) -> [u64; AXES] {
        let mut regrouped = [0; AXES];
        for (to, target) in regrouped.iter_mut().enumerate() {
            for (from, source) in words.iter().enumerate() {
                *target |= (source >> (to * LEVELS) & Self::COMB) << (from * LEVELS);
            }
        }
        regrouped
    }

    const fn derive() -> Self {
        let mut machine = Self { to_key: [0; ENTRIES], to_point: [0; ENTRIES], start: [0; 64] };
        let mut states = States::<AXES>::new();
        let mut index = 0;
        while index < states.count << Self::STEP_BITS {
            let (state, input) = (index >> Self::STEP_BITS, index & Self::STEP_MASK);
            let (mut frame, mut digits, mut level) = (states.frames[state], 0, LEVELS);
            while level > 0 {
                level -= 1;
                digits = digits << AXES | frame.descend(input >> level, LEVELS);
            }
            let next = states.number(frame) << Self::STEP_BITS;
            machine.to_key[index] = (next | digits) as u16;
            machine.to_point[state << Self::STEP_BITS | digits] = (next | input) as u16;
            index += 1;
        }
        // A level of zeros rotates the axes by one, so `AXES` of them change nothing.
        let mut frame = Frame::START;
        let mut bits = Self::STEPS * LEVELS;
        while bits > 0 {
            machine.start[bits] = (states.number(frame) << Self::STEP_BITS) as u16;
            let mut turns = 1;
            while turns < AXES {
                frame.descend(0, LEVELS);
                turns += 1;
            }
            bits -= 1;
        }
        machine
    }
}

/// What Skilling's exchanges and reflections so far have done to the lower bits: position `i` now
/// holds axis `axis[i]`, reflected if bit `i` of `reflected` is set.
#[derive(Clone, Copy)]
struct Frame<const AXES: usize> {
    axis: [usize; AXES],
    reflected: usize,
}

impl<const AXES: usize> Frame<AXES> {
    const START: Self = {
        let mut frame = Self { axis: [0; AXES], reflected: 0 };
        let mut i = 0;
        while i < AXES {
            frame.axis[i] = i;
            i += 1;
        }
        frame
    };

    /// Enters the child cell whose bit for axis `a` is bit `a * stride`, and returns its digit.
    const fn descend(&mut self, child: usize, stride: usize) -> usize {
        let parent = *self;
        let (mut digit, mut parity, mut i) = (0, 0, 0);
        while i < AXES {
            let gray = (child >> (parent.axis[i] * stride) ^ parent.reflected >> i) & 1;
            if gray == 1 {
                self.reflected ^= 1;
            } else {
                self.axis.swap(0, i);
                let differ = (self.reflected ^ self.reflected >> i) & 1;
                self.reflected ^= differ | differ << i;
            }
            parity ^= gray;
            digit = digit << 1 | parity;
            i += 1;
        }
        // An odd Gray code inverts the rest of the key. That is the curve run backwards, which is
        // the curve reflected at position 0.
        self.reflected ^= parity;
        digit
    }

    const fn code(&self) -> usize {
        let (mut code, mut i) = (self.reflected, 0);
        while i < AXES {
            code = code * AXES + self.axis[i];
            i += 1;
        }
        code
    }
}

/// Numbers frames in the order in which they are met.
struct States<const AXES: usize> {
    frames: [Frame<AXES>; 24],
    numbers: [Option<usize>; 256],
    count: usize,
}

impl<const AXES: usize> States<AXES> {
    const fn new() -> Self {
        let mut states = Self { frames: [Frame::START; 24], numbers: [None; 256], count: 0 };
        states.number(Frame::START);
        states
    }

    const fn number(&mut self, frame: Frame<AXES>) -> usize {
        let code = frame.code();
        if let Some(number) = self.numbers[code] {
            return number;
        }
        self.frames[self.count] = frame;
        self.numbers[code] = Some(self.count);
        self.count += 1;
        self.count - 1
    }
}

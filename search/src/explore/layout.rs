//! Where each cell lies in a packed state, and the gates that pack and unpack it.

use bmc_smt::{Assignment, BigInt, Blaster, Bool, Cell, Id, NotFinite, Terms};

/// Variables packed into bits, one after another.
pub(super) struct Layout {
    variables: Vec<Cell>,
    /// Where each variable's bits start, and where the last ends.
    starts: Vec<usize>,
    /// Each variable of the gates, as the values that it needs some bits to have.
    pub leaves: Vec<(Id, Vec<(usize, bool)>)>,
}

fn bits_for(count: usize) -> usize {
    count.next_power_of_two().trailing_zeros() as usize
}

impl Layout {
    /// A one-hot variable is packed as the number of its member, and an integer in two's complement.
    pub fn new(terms: &Terms, blaster: &mut Blaster, variables: &[Cell]) -> Result<Layout, NotFinite> {
        let (mut starts, mut leaves) = (vec![0], Vec::new());
        for variable in variables {
            let start = starts[starts.len() - 1];
            let mut width = 0;
            if let Cell::OneOf(members) = variable {
                width = bits_for(members.len());
                for (number, &member) in members.iter().enumerate() {
                    let bits = (0..width).map(|bit| (start + bit, number >> bit & 1 == 1));
                    leaves.push((blaster.bool(terms, member)?.id(), bits.collect()));
                }
            } else {
                for gate in plain_bits(terms, blaster, variable)?.iter().filter(|gate| gate.constant().is_none()) {
                    leaves.push((gate.id(), vec![(start + width, true)]));
                    width += 1;
                }
            }
            starts.push(start + width);
        }
        Ok(Layout { variables: variables.to_vec(), starts, leaves })
    }

    pub fn bits(&self) -> usize {
        self.starts[self.variables.len()]
    }

    /// The number of words in a packed state.
    pub fn width(&self) -> usize {
        self.bits().div_ceil(64).max(1)
    }

    /// The position and the gate of each bit of a value that fits a variable.
    pub fn pack(
        &self,
        terms: &Terms,
        blaster: &mut Blaster,
        variable: usize,
        value: &Cell,
    ) -> Result<Vec<(usize, Bool)>, NotFinite> {
        let gates = plain_bits(terms, blaster, value)?;
        let bit = |bit: usize| match value {
            Cell::OneOf(_) => {
                let members = gates.iter().enumerate().filter(|(number, _)| number >> bit & 1 == 1);
                blaster.gates_mut().any(members.map(|member| *member.1))
            }
            _ => gates[bit.min(gates.len() - 1)],
        };
        Ok((self.starts[variable]..self.starts[variable + 1]).zip((0..).map(bit)).collect())
    }

    /// Sets the bits of a variable, which are clear, to what `value` is in `source`.
    pub fn store(&self, terms: &Terms, variable: usize, source: &Assignment, value: &Cell, state: &mut [u64]) {
        let number: BigInt = match value {
            Cell::Flag(flag) => u8::from(source.bool(terms, *flag)).into(),
            Cell::OneOf(members) => members.iter().take_while(|&&member| !source.bool(terms, member)).count().into(),
            Cell::Num(n) => source.num(terms, *n),
        };
        for (position, bit) in (self.starts[variable]..self.starts[variable + 1]).zip(0..) {
            state[position / 64] |= u64::from(number.bit(bit)) << (position % 64);
        }
    }

    /// Whether a state of one word names a member for each one-hot variable.
    pub fn has_members(&self, state: u64) -> bool {
        self.variables.iter().zip(self.starts.windows(2)).all(|(variable, range)| match variable {
            Cell::OneOf(members) => state >> range[0] & ((1 << (range[1] - range[0])) - 1) < members.len() as u64,
            _ => true,
        })
    }

    /// The values of the variables in a packed state.
    pub fn unpack(&self, terms: &Terms, state: &[u64]) -> Assignment {
        let mut values = Assignment::default();
        for (variable, range) in self.variables.iter().zip(self.starts.windows(2)) {
            let bits = (range[0]..range[1]).rev().map(|position| state[position / 64] >> (position % 64) & 1);
            let number = bits.fold(BigInt::ZERO, |number, bit| number * 2u8 + bit);
            match variable {
                Cell::Flag(flag) => values.set_bool(*flag, number.bit(0)),
                Cell::OneOf(members) => values.set_bool(members[usize::try_from(number).unwrap_or_default()], true),
                Cell::Num(n) => {
                    let width = range[1] - range[0];
                    let is_negative = terms.bounds(*n).0 < Some(BigInt::ZERO) && number.bit(width as u64 - 1);
                    values.set_num(*n, number - (BigInt::from(u8::from(is_negative)) << width));
                }
            }
        }
        values
    }
}

fn plain_bits(terms: &Terms, blaster: &mut Blaster, value: &Cell) -> Result<Vec<Bool>, NotFinite> {
    match value {
        Cell::Num(n) => blaster.num(terms, *n).map(<[Bool]>::to_vec),
        _ => value.bools().iter().map(|&term| blaster.bool(terms, term)).collect(),
    }
}

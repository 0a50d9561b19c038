//! Array constructors.

use num_traits::Zero;

use super::arithmetic::Form;
use super::{Array, Bool, Node, Num, Terms};

/// How many writes to other indices a read looks past.
const MAX_SKIPPED_STORES: usize = 256;

impl Terms {
    /// The array with `value` at every index.
    pub fn const_array(&mut self, value: Num) -> Array {
        Array(self.intern_number(Node::ConstArray(value)))
    }

    /// The array with `value` at `index`, and otherwise like `array`.
    pub fn store(&mut self, array: Array, index: Num, value: Num) -> Array {
        let array = match self.node(array.id()) {
            Node::Store(before, overwritten, _) if overwritten == index => before,
            _ => array,
        };
        if self.node(value.id()) == Node::Select(array, index) || self.node(array.id()) == Node::ConstArray(value) {
            return array;
        }
        Array(self.intern_number(Node::Store(array, index, value)))
    }

    /// The value at `index`.
    pub fn select(&mut self, mut array: Array, index: Num) -> Num {
        for _ in 0..MAX_SKIPPED_STORES {
            match self.node(array.id()) {
                Node::ConstArray(value) => return value,
                Node::Store(_, written, value) if written == index => return value,
                Node::Store(before, written, _) if self.always_differ(written, index) => array = before,
                _ => break,
            }
        }
        self.intern_num(Node::Select(array, index))
    }

    /// `a` if `c` holds, else `b`.
    pub fn choose_array(&mut self, c: Bool, a: Array, b: Array) -> Array {
        match c {
            Bool::FALSE => b,
            _ if c == Bool::TRUE || a == b => a,
            _ if c.is_negated() => self.choose_array(!c, b, a),
            _ => Array(self.intern_number(Node::ChooseArray(c, a, b))),
        }
    }

    fn always_differ(&self, a: Num, b: Num) -> bool {
        let difference = Form::difference(self, a, b);
        !self.interval_of(Node::Sum(&difference.constant, &difference.parts)).clamp(0.into()).is_zero()
    }
}

//! Random Java methods that end, and that use every kind of instruction.

use fastrand::Rng;

/// What the methods share.
pub const PRELUDE: &str = "
    static int global;
    static class Cell { int value; Cell next = this; int get() { return value; } }
    static class Twice extends Cell { int get() { return 2 * value; } }
    static int descend(int n, Cell c) { if (n <= 0) return c.get(); c.value += n; return 1 + descend(n - 1, c.next); }";

const EDGES: [&str; 10] =
    ["0", "1", "-1", "2", "7", "31", "255", "-100", "Integer.MAX_VALUE", "Integer.MIN_VALUE"];

pub struct Generator {
    random: Rng,
    /// Whether to nest deeper, and to use floats and products, which solvers are slow at.
    is_hard: bool,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64, is_hard: bool) -> Self {
        Self { random: Rng::with_seed(seed), is_hard, names: 0 }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// The body of `int f(int a, int b)`, where both are small and not negative.
    pub fn method(&mut self) -> String {
        let all = "x ^ y ^ (int) (z ^ z >>> 32) ^ p.value ^ q.get() << 1 ^ cells[0] ^ cells[2] << 2 ^ bytes[1] ^ global";
        let (result, offset) =
            (self.pick(&[all, all, all, "x", "y", "first.value", "cells[1]", "global"]), self.pick(&EDGES));
        format!(
            "global = 0; int x = a + {offset}, y = b - 2; long z = (long) x << 31; int[] cells = {{a, b, 3}}; \
             byte[] bytes = new byte[2]; Cell first = new Cell(), p = first, q = new Twice(); q.next = p;\n{}\nreturn {result};",
            (0..4).map(|_| self.statement(1 + u32::from(self.is_hard))).collect::<String>()
        )
    }

    fn statement(&mut self, depth: u32) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        let mut block = || format!("{{ {} {} }}", self.statement(depth - 1), self.statement(depth - 1));
        let (one, other) = if depth > 0 { (block(), block()) } else { Default::default() };
        let (value, small) = (self.int(2), self.pick(&["a", "b", "2", "(x & 3)"]));
        match self.random.u32(..if depth > 0 { 16 } else { 9 }) {
            0..3 => format!(
                "{} = {value};",
                self.pick(&["x", "y", "global", "p.value", "q.value", "p.next.value"])
            ),
            3 => format!("z = {};", self.long(2)),
            4 => format!("cells[{small} % 3] = {value};"),
            5 => format!("bytes[{small} & 1] += {value};"),
            6 => self
                .pick(&[
                    "p = q;",
                    "q = p.next;",
                    "p.next = q;",
                    "p = p.next;",
                    "q = new Cell();",
                    "cells = cells.clone();",
                ])
                .into(),
            7 => format!("y += descend({small}, {});", self.pick(&["p", "q"])),
            8 => format!("System.arraycopy(cells, {small} & 1, cells, 1, 2);"),
            9..12 => format!("if ({}) {one} else {other}\n", self.condition()),
            12..14 => format!("for (int {name} = 0; {name} < {small}; {name}++) {one}\n"),
            14 => format!(
                "try {{ x = 100 / (cells[{small}] - 1); {one} }} catch (RuntimeException {name}) {other} finally {{ y++; }}\n"
            ),
            _ => format!("switch ({small}) {{ case 0: {one} case 2: x--; break; default: {other} }}\n"),
        }
    }

    fn condition(&mut self) -> String {
        let relation = self.pick(&["<", "<=", "==", "!=", ">", ">="]);
        match self.random.u32(..8) {
            0 => format!("{} {relation} {}", self.long(1), self.long(1)),
            1 => format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition()),
            2 => self.pick(&["p == q", "p instanceof Twice", "p.next != first"]).into(),
            3 if self.is_hard => format!("{} {relation} {}", self.real(), self.real()),
            _ => format!("{} {relation} {}", self.int(1), self.int(1)),
        }
    }

    fn int(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth > 0 { 12 } else { 3 }) {
            0 => self.pick(&EDGES).into(),
            1 | 2 => self
                .pick(&["a", "b", "x", "y", "global", "p.value", "q.get()", "cells[1]", "bytes[0]"])
                .into(),
            3..6 => format!(
                "({} {} {})",
                self.int(depth - 1),
                self.pick(&["+", "-", "+", "&", "|", "^", "<<", ">>", ">>>"]),
                self.int(depth - 1)
            ),
            6 | 7 => format!(
                "({} {})",
                self.int(depth - 1),
                self.pick(&["/ 3", "% 5", "/ -1", "% -4", "* -3", "* 2", "& 15", ">>> 28", ">> 1", "<< 30"])
            ),
            8 => format!(
                "({} ({}))",
                self.pick(&["(byte)", "(char)", "(short)", "-", "~"]),
                self.int(depth - 1)
            ),
            9 if self.is_hard => format!("(int) {}", self.real()),
            10 if self.is_hard => {
                format!("({} {} ({} | 1))", self.int(0), self.pick(&["*", "/", "%"]), self.int(0))
            }
            _ => format!("(int) {}", self.long(depth - 1)),
        }
    }

    fn long(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth > 0 { 6 } else { 3 }) {
            0 => self.pick(&["z", "Long.MAX_VALUE", "-5L"]).into(),
            1 | 2 => format!("(long) {}", self.int(0)),
            3 => format!("({} {} {})", self.long(depth - 1), self.pick(&["<<", ">>", ">>>"]), self.int(0)),
            _ => format!(
                "({} {} {})",
                self.long(depth - 1),
                self.pick(&["+", "-", "^", "&"]),
                self.long(depth - 1)
            ),
        }
    }

    fn real(&mut self) -> String {
        let operation = self.pick(&["+ 0.5f", "* 1e10f", "/ 0f", "/ 3f", "- 0.1", "* -0.0", "/ (float) b"]);
        format!("((float) {} {operation})", self.int(0))
    }
}

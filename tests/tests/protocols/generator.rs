//! Writes random programs that use objects with protocols, rightly and wrongly.

use fastrand::Rng;

const VARIABLES: [&str; 3] = ["a", "b", "c"];
const HELPERS: usize = 3;
const PARAMETERS: &str = "Item a, Item b, Item[] array, Box box, java.util.List<Item> list, Job job, int n";

/// The source of a class called `name`, whose `run(int)` is the entry. Each statement has a line of its own.
pub fn program(name: &str, seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), text: String::new(), names: 0 };
    writer.line(&format!("public class {name} {{ static Item global; public static void run(int n) {{"));
    for variable in ["a", "b"] {
        writer.line(&format!("Item {variable} = new Item(); {variable}.open();"));
    }
    writer.line(
        "Item[] array = {a, b, null}; Box box = new Box(); box.item = a; global = b; Job job = new Job();",
    );
    writer.line("java.util.List<Item> list = new java.util.ArrayList<>(); list.add(b);");
    writer.body(8);
    writer.line("a.close();");
    writer.line("b.close(); }");
    for helper in 0..HELPERS {
        writer.line(&format!("static Item helper{helper}({PARAMETERS}) {{ if (n <= 0) return a;"));
        writer.body(3);
        let result = writer.item();
        writer.line(&format!("return {result}; }}"));
    }
    writer.text + "}\n"
}

struct Writer {
    random: Rng,
    text: String,
    names: usize,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn body(&mut self, most: usize) {
        self.line("Item c = a; boolean flag = false;");
        (0..self.random.usize(1..=most)).for_each(|_| self.statement(2));
    }

    fn block(&mut self, opening: &str, depth: u32) {
        self.line(&format!("{opening} {{"));
        (0..self.random.usize(1..=2)).for_each(|_| self.statement(depth - 1));
        self.line("}");
    }

    fn place(&mut self) -> &'static str {
        match self.random.u8(..3) {
            0 => {
                self.pick(&["array[0]", "array[1]", "array[n % 3]", "box.item", "box.next().item", "global"])
            }
            _ => self.pick(&VARIABLES),
        }
    }

    fn item(&mut self) -> &'static str {
        if self.random.u8(..10) == 0 {
            self.pick(&["list.get(0)", "(Dice.flip() ? a : c)"])
        } else {
            self.place()
        }
    }

    fn condition(&mut self) -> String {
        match self.random.u8(..8) {
            0 => format!("{} == {}", self.item(), self.item()),
            1 => format!("{} != null", self.place()),
            2 => format!("n {} {}", self.pick(&["==", "<", ">", "!="]), self.random.u8(..3)),
            3 => self.pick(&["flag", "!flag", "box.flag", "!box.flag"]).into(),
            4 => format!("{}.more()", self.item()),
            _ => "Dice.flip()".into(),
        }
    }

    fn statement(&mut self, depth: u32) {
        let (item, place, name) = (self.item(), self.place(), self.fresh_name());
        let line = match self.random.u8(..if depth == 0 { 20 } else { 29 }) {
            0..=3 => format!("{item}.write();"),
            4 => format!("{item}.{}();", self.pick(&["close", "close", "open", "take", "more"])),
            5 | 6 => format!("{place} = {item};"),
            7 => format!("{place} = new Item(); {place}.open();"),
            8 => format!("{place}.close();\n{place} = new Item(); {place}.open();"),
            9 => format!("if ({item}.more()) {}.take();", if self.random.bool() { item } else { place }),
            10 => format!("{} = {};", self.pick(&["flag", "box.flag"]), self.condition()),
            11 => format!(
                "if ({}) throw new {}();",
                self.condition(),
                self.pick(&["Oops", "IllegalStateException"])
            ),
            12 | 13 => {
                let (helper, other) = (self.random.usize(..HELPERS), self.item());
                format!("c = helper{helper}({item}, {other}, array, box, list, job, n - 1);")
            }
            14 => {
                format!("Item {name} = {item}; box.task = () -> {name}.{}();", self.pick(&["write", "close"]))
            }
            15 => self.pick(&["box.task.run();", "box = box.next();", "box = new Box(box);"]).into(),
            16 => format!("list.add({item});"),
            17 => self
                .pick(&["list.forEach(Item::write);", "c = list.remove(0);", "list.get(n).write();"])
                .into(),
            18 => format!("job.{}();", self.pick(&["work", "work", "undo"])),
            19 => format!("switch ({item}.kind()) {{ case LAST: {place}.close(); break; default: }}"),
            20..=22 => {
                let condition = self.condition();
                self.block(&format!("if ({condition})"), depth);
                return if self.random.bool() {
                    self.block("else", depth)
                };
            }
            23 | 24 => {
                let bound = self.pick(&["2", "3", "n", "5"]);
                return self.block(&format!("for (int {name} = 0; {name} < {bound}; {name}++)"), depth);
            }
            25 => return self.block("while (Dice.flip())", depth),
            _ => {
                self.block("try", depth);
                let caught = self.pick(&["Oops", "RuntimeException", "NullPointerException", ""]);
                let handler =
                    if caught.is_empty() { "finally".into() } else { format!("catch ({caught} {name})") };
                return self.block(&handler, depth);
            }
        };
        self.line(&line);
    }
}

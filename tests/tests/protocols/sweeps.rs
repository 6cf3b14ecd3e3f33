//! Writes random programs that fill an array or a list of unknown length, and sweep over it rightly and wrongly.

use fastrand::Rng;

/// `SIZE` is the container's size. Each loop's body has the element in `it`.
const LOOPS: [&str; 10] = [
    "for (Item it : all) { int i = 0;",
    "for (Item it : all) { int i = 0;",
    "for (int i = 0; i < SIZE; i++) { Item it = AT(i);",
    "for (int i = 0; SIZE > i; i = i + 1) { Item it = AT(i);",
    "for (int i = SIZE - 1; i >= 0; i--) { Item it = AT(i);",
    "for (int i = SIZE; i-- > 0;) { Item it = AT(i);",
    "for (int i = 1; i < SIZE; i++) { Item it = AT(i);",
    "for (int i = 0; i < SIZE - 1; i++) { Item it = AT(i);",
    "for (int i = SIZE - 1; i > 0; i--) { Item it = AT(i);",
    "for (int i = 0; i < SIZE; i += 2) { Item it = AT(i);",
];
const HARMLESS: [&str; 4] = ["it.write();", "it.write();", "if (it.more()) it.take();", "use(it);"];
const RISKY: [&str; 9] = [
    "it.close();",
    "if (i == 9) it.close();",
    "if (i > 8) break;",
    "if (Dice.flip()) continue;",
    "kept = it;",
    "if (i > 8) AT(i - 1).write();",
    "PUT(i, made());",
    "if (i == 9) PUT(8, it);",
    "it.more();",
];
const BETWEEN: [&str; 7] = [
    "AT(n).write();",
    "AT(n + 6).close();",
    "AT(SIZE - 1).close();",
    "kept = AT(8);",
    "PUT(n, made());",
    "useAll(all);",
    "if (kept != null) kept.write();",
];
const ON_LISTS: [&str; 6] = [
    "all.add(made());",
    "all.addFirst(made());",
    "all.poll().close();",
    "all.pollLast().write();",
    "all.forEach(Item::write);",
    "while (all.size() > n) all.poll().close();",
];

/// The source of a class called `name`, whose `run(int)` is the entry.
pub fn program(name: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let is_list = random.bool();
    let (kind, size, at, put) = match is_list {
        true => ("java.util.LinkedList<Item>", "all.size()", "all.get(", "all.set("),
        false => ("Item[]", "all.length", "at(all, ", "put(all, "),
    };
    // The coin makes the check fold the container early, so that no run is followed element by element.
    let fill = match is_list {
        true => {
            "new java.util.LinkedList<>();\nfor (int i = 0; i < size; i++) { if (Dice.flip()) kept = null; all.add(made()); }"
        }
        false => {
            "new Item[size];\nfor (int i = 0; i < size; i++) { if (Dice.flip()) kept = null; all[i] = made(); }"
        }
    };
    let mut lines = vec![
        format!("public class {name} {{ public static void run(int n) {{ Item kept = null;"),
        format!("int size = (n & 1023) + 12; {kind} all = {fill}"),
    ];
    let mut pick = |choices: &[&str]| choices[random.usize(..choices.len())].to_owned();
    let mut dice = Rng::with_seed(!seed);
    for rounds_left in (0..dice.u8(1..4)).rev() {
        if dice.u8(..3) == 0 {
            lines.push(pick(if is_list && dice.bool() { &ON_LISTS } else { &BETWEEN }));
        }
        lines.push(pick(&LOOPS));
        lines.extend((dice.u8(..4) == 0).then(|| pick(&RISKY)));
        lines.push(if rounds_left == 0 { "it.close(); }".into() } else { pick(&HARMLESS) + " }" });
    }
    lines.extend(dice.bool().then(|| pick(&BETWEEN)));
    lines.push(format!(
        "}}\nstatic Item made() {{ Item it = new Item(); it.open(); return it; }}\n\
        static void use(Item it) {{ it.write(); }}\n\
        static void useAll({kind} all) {{ for (Item it : all) it.write(); }}\n\
        static Item at(Item[] all, int i) {{ return all[i]; }}\n\
        static void put(Item[] all, int i, Item it) {{ all[i] = it; }} }}\n"
    ));
    let text = lines.join("\n").replace("SIZE", size).replace("PUT(", put);
    if is_list { text } else { text.replace("AT(i)", "all[i]") }.replace("AT(", at)
}

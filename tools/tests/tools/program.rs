//! The classes of an imaginary program, and a short way to write its events.

use std::collections::HashMap;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use wiretap_history::*;
use wiretap_tools::consistency::{Checker, Report};

/// Events in order, each with its thread.
pub type Run = Vec<(ThreadId, Event)>;

pub const ENDED: Option<Ending> = Some(Ending { status: Some(0) });
/// The descriptors of all types, as in the sites `[B` and `Wide.f0:Z`, `Wide.f1:B` and so on.
pub const TYPES: [&str; 9] = ["Z", "B", "C", "S", "I", "J", "F", "D", "LBank;"];
/// More than the checker stores together.
pub const WIDE_FIELDS: usize = 70;
pub const HOSTILE: &str = "Evil\x1b[2J\n\u{9b}";

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Only `Bank` has code: a method `run`, with a site for each field of each class and for everything else.
#[derive(Default)]
pub struct Program {
    pub names: Names,
    sites: HashMap<String, SiteId>,
    run: MethodId,
}

impl Program {
    pub fn new() -> Program {
        Program::default().load()
    }

    /// The same program with other ids, as if another class had loaded first.
    pub fn renumbered() -> Program {
        let mut program = Program::default();
        let mut early = program.class("Early", &["x:I"]);
        early.sites.push(Site { method: 0, offset: 0, line: 0, operation: Operation::Jump });
        program.names.push(Arc::new(early));
        program.load()
    }

    fn load(mut self) -> Program {
        let wide: Vec<_> = (0..WIDE_FIELDS).map(|n| format!("f{n}:{}", TYPES[n % TYPES.len()])).collect();
        self.define("Wide", &wide.iter().map(String::as_str).collect::<Vec<_>>(), |_| {});
        self.define("Account", &["balance:I", "open:Z", "outer:LBank;", "total:J"], |class| {
            (class.fields[1].access, class.fields[3].access) = (0x0040, 0x0008);
        });
        self.define("Savings", &["rate:D"], |class| class.superclass = class.add_text("Account"));
        self.define("Library", &["size:I"], |class| class.traced = false);
        self.define("Reflected", &["x:I"], |_| {});
        self.define("Native", &["x:I"], |class| class.methods[0].access = 0x0100);
        self.define(HOSTILE, &["x:I"], |_| {});

        let mut bank = self.class("Bank", &[]);
        let mut fields = vec!["Savings.balance:I".to_owned(), "Missing.x:I".to_owned()];
        for class in self.names.classes().iter().filter(|class| class.name() != "Early") {
            fields.extend(class.fields.iter().map(|field| wiretap_tools::subject::spell(class, field)));
        }
        let mut operations = vec![
            ("monitor".to_owned(), Operation::Monitor),
            ("jump".to_owned(), Operation::Jump),
            ("call".to_owned(), Operation::Call(reference(&mut bank, "Library.open:()V"))),
            ("new".to_owned(), Operation::Allocate(bank.add_text("[I"))),
        ];
        for descriptor in &TYPES[1..] {
            let of_type = ValueType::from_descriptor(descriptor.as_bytes()[0]).unwrap();
            operations.push((format!("[{descriptor}"), Operation::Element(of_type)));
        }
        operations
            .extend(fields.iter().map(|name| (name.clone(), Operation::Field(reference(&mut bank, name)))));
        for (offset, (name, operation)) in (0..).zip(operations) {
            self.sites.insert(name, bank.first_site + offset as u32);
            bank.sites.push(Site { method: 0, offset, line: 12, operation });
        }
        self.run = bank.first_method;
        self.names.push(Arc::new(bank));
        self
    }

    fn define(&mut self, name: &str, fields: &[&str], adjust: impl FnOnce(&mut Class)) {
        let mut class = self.class(name, fields);
        adjust(&mut class);
        self.names.push(Arc::new(class));
    }

    fn class(&self, name: &str, fields: &[&str]) -> Class {
        let mut class = Class { traced: true, loaders: vec![1, 0], ..Class::default() };
        if let Some(last) = self.names.classes().last() {
            class.first_method = last.first_method + last.methods.len() as u32;
            class.first_field = last.first_field + last.fields.len() as u32;
            class.first_site = last.first_site + last.sites.len() as u32;
        }
        class.name = class.add_text(name);
        class.source_file = class.add_text(&format!("{name}.java"));
        class.methods = vec![Member { line: 10, ..member(&mut class, "run:()V") }];
        class.fields = fields.iter().map(|field| member(&mut class, field)).collect();
        class
    }

    pub fn notes(&self) -> Vec<Note> {
        vec![
            Note::ExposedClass("Reflected".into()),
            Note::UnrecordedWrite(self.sites["Account.outer:LBank;"]),
        ]
    }

    /// An event at the site with this name.
    pub fn at(&self, kind: Kind, site: &str, object: ObjectId, value: u64) -> Event {
        Event { object, value, ..Event::new(kind, self.sites[site]) }
    }

    pub fn enter(&self, receiver: ObjectId) -> Event {
        Event { object: receiver, ..Event::new(Kind::Enter, self.run) }
    }

    /// Checks `run`, given in batches of at most `batch_size` events.
    pub fn check(&self, threads: Threads, run: &Run, batch_size: usize) -> Report {
        let mut checker = Checker::new(threads, Kinds::HISTORY, &self.names, &self.notes());
        for (thread, events) in turns(run) {
            events.chunks(batch_size).for_each(|events| checker.check(Batch { thread, events }).unwrap());
        }
        checker.finish(ENDED)
    }
}

/// An event of a kind that has no method or site.
pub fn bare(kind: Kind, object: ObjectId, value: u64) -> Event {
    Event { object, value, ..Event::new(kind, 0) }
}

/// The stretches of `run` that belong to one thread.
pub fn turns(run: &Run) -> impl Iterator<Item = (ThreadId, Vec<Event>)> {
    run.chunk_by(|a, b| a.0 == b.0).map(|turn| (turn[0].0, turn.iter().map(|&(_, event)| event).collect()))
}

fn member(class: &mut Class, spelling: &str) -> Member {
    let (name, descriptor) = spelling.split_once(':').unwrap();
    Member { access: 0, name: class.add_text(name), descriptor: class.add_text(descriptor), line: 0 }
}

fn reference(class: &mut Class, spelling: &str) -> MemberRef {
    let (owner, rest) = spelling.split_once('.').unwrap();
    let Member { name, descriptor, .. } = member(class, rest);
    MemberRef { owner: class.add_text(owner), name, descriptor }
}

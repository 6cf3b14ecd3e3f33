//! Assembles a class called `Sample`, byte by byte and without the crate under test.

use wiretap_bytecode::access::{PUBLIC, STATIC};
use wiretap_bytecode::{ClassFile, Code};

// Constants that every sample has.
pub const SAMPLE: u8 = 2;
pub const OBJECT: u8 = 4;
pub const OBJECT_INIT: u8 = 8;
/// `Sample.<init>(int)`.
pub const SAMPLE_INIT: u8 = 11;
/// `int Sample.value`.
pub const VALUE: u8 = 15;

// Verification types and frame types.
pub const INTEGER: u8 = 1;
pub const UNINITIALIZED_THIS: u8 = 6;
pub const UNINITIALIZED: u8 = 8;
pub const SAME_EXTENDED: u8 = 251;
pub const FULL: u8 = 255;

#[derive(Clone)]
pub struct Method {
    access: u16,
    name: &'static str,
    descriptor: &'static str,
    code: Vec<u8>,
    handlers: Vec<[u16; 4]>,
    attributes: Vec<(&'static str, Vec<u8>)>,
}

/// `static int run(int)`.
pub fn run(code: &[u8]) -> Method {
    method(PUBLIC | STATIC, "run", "(I)I", code)
}

/// `Sample(int)`.
pub fn constructor(code: &[u8]) -> Method {
    method(PUBLIC, "<init>", "(I)V", code)
}

pub fn method(access: u16, name: &'static str, descriptor: &'static str, code: &[u8]) -> Method {
    Method { access, name, descriptor, code: code.into(), handlers: Vec::new(), attributes: Vec::new() }
}

impl Method {
    pub fn catching(mut self, start: u16, end: u16, handler: u16) -> Self {
        self.handlers.push([start, end, handler, 0]);
        self
    }

    pub fn with(mut self, attribute: &'static str, body: &[u8]) -> Self {
        self.attributes.push((attribute, body.into()));
        self
    }

    pub fn frames(self, frames: &[&[u8]]) -> Self {
        self.with("StackMapTable", &[words(&[frames.len() as u16]), frames.concat()].concat())
    }

    pub fn lines(self, rows: &[[u16; 2]]) -> Self {
        self.with("LineNumberTable", &table(rows))
    }
}

pub fn class(version: u16, methods: &[Method]) -> Vec<u8> {
    let mut pool = Pool::default();
    let mut refer = |tag: u8, text: &str, fields: &[u16]| {
        pool.utf8(text);
        pool.add(tag, &words(fields));
    };
    refer(7, "Sample", &[1]);
    refer(7, "java/lang/Object", &[3]);
    let init = pool.utf8("<init>");
    pool.member(10, OBJECT, init, "()V");
    pool.member(10, SAMPLE, init, "(I)V");
    let value = pool.utf8("value");
    let int = pool.member(9, SAMPLE, value, "I");

    let mut body =
        words(&[PUBLIC, SAMPLE.into(), OBJECT.into(), 0, 1, PUBLIC, value, int, 0, methods.len() as u16]);
    for method in methods {
        let mut code = words(&[8, 8, 0, method.code.len() as u16]);
        code.extend(&method.code);
        code.extend(table(&method.handlers));
        code.extend(words(&[method.attributes.len() as u16]));
        code.extend(method.attributes.iter().flat_map(|(name, body)| pool.attribute(name, body)));
        body.extend(words(&[method.access, pool.utf8(method.name), pool.utf8(method.descriptor), 1]));
        body.extend(pool.attribute("Code", &code));
    }
    // Before 45.3 the Code attribute had narrower fields.
    let minor = if version == 45 { 3 } else { 0 };
    [words(&[0xCAFE, 0xBABE, minor, version, pool.last + 1]), pool.bytes, body, words(&[0])].concat()
}

/// A count, and that many rows.
pub fn table<const N: usize>(rows: &[[u16; N]]) -> Vec<u8> {
    [words(&[rows.len() as u16]), words(rows.as_flattened())].concat()
}

pub fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

pub fn jump(opcode: u8, distance: i16) -> Vec<u8> {
    [&[opcode][..], &distance.to_be_bytes()].concat()
}

/// The code of the first method.
pub fn first_code(class: &[u8]) -> Code<'_> {
    let class = ClassFile::parse(class).unwrap();
    class.code(&class.methods[0]).unwrap().unwrap()
}

pub fn contains(class: &[u8], part: &[u8]) -> bool {
    class.windows(part.len()).any(|window| window == part)
}

#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    last: u16,
}

impl Pool {
    fn add(&mut self, tag: u8, body: &[u8]) -> u16 {
        self.bytes.push(tag);
        self.bytes.extend(body);
        self.last += 1;
        self.last
    }

    fn utf8(&mut self, text: &str) -> u16 {
        self.add(1, &[&words(&[text.len() as u16]), text.as_bytes()].concat())
    }

    /// Adds a descriptor, a name and type, and a reference. Returns the first.
    fn member(&mut self, tag: u8, owner: u8, name: u16, descriptor: &str) -> u16 {
        let descriptor = self.utf8(descriptor);
        let name_and_type = self.add(12, &words(&[name, descriptor]));
        self.add(tag, &words(&[owner.into(), name_and_type]));
        descriptor
    }

    fn attribute(&mut self, name: &str, body: &[u8]) -> Vec<u8> {
        [&words(&[self.utf8(name)]), &(body.len() as u32).to_be_bytes()[..], body].concat()
    }
}

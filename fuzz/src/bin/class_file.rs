//! Any bytes either give an error, or a class that can be analysed, rewritten and read again.

#![no_main]

use wiretap_bytecode::op::{ACONST_NULL, NOP};
use wiretap_bytecode::{ClassFile, Construction, Rewriter, Splice, decode_utf8};
use wiretap_fuzz::fuzz_target;

/// Each method may grow by up to 64 KB, so only the first few are tried.
const MAX_METHODS: usize = 16;
const MAX_CONSTANTS: usize = 256;

fuzz_target!(|bytes: &[u8]| {
    let Ok(class) = ClassFile::parse(bytes) else { return };
    decode_utf8(class.name);
    let _ = class.annotations();
    for index in (0..class.pool.len()).take(MAX_CONSTANTS) {
        let _ = class.bootstrap(index as u16);
    }
    let mut rewriter = Rewriter::new(&class);
    let mut changed = Vec::new();
    for (index, method) in class.methods.iter().enumerate().take(MAX_METHODS) {
        let Ok(Some(code)) = class.code(method) else { continue };
        let _ = (class.annotations_of(method), class.exceptions(method), code.variables(&class.pool));
        let prepended = rewriter.prepend(index, &code, &[NOP; 3], 1);
        let Ok(instructions) = code.instructions() else { continue };
        let _ = Construction::analyse(&class, method, &code, &instructions);

        let mut splice = Splice::default();
        splice.shortcut(&[ACONST_NULL]);
        splice.entry(&[NOP]);
        splice.on_throw(&[NOP]);
        // The minor version is otherwise unread, so it lets the fuzzer push jumps out of range.
        let padding = vec![NOP; 1 + usize::from(class.minor_version) / instructions.len()];
        for instruction in &instructions {
            splice.before(instruction.offset, &padding);
            splice.after(instruction.offset, &[NOP]);
        }
        if rewriter.splice(index, &code, &instructions, &splice).or(prepended).is_ok() {
            changed.push(index);
        }
    }

    let rewritten = rewriter.finish();
    let class = ClassFile::parse(&rewritten).expect("the rewritten class parses");
    for index in changed {
        let code = class.code(&class.methods[index]).expect("its code parses").expect("it has code");
        code.instructions().expect("its instructions decode");
    }
});

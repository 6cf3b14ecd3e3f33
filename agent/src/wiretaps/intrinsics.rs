//! The JDK methods that HotSpot runs without their bytecode from the first call on, so that a probe may never fire.

use wiretap_bytecode::Member;

/// What the interpreter has an entry of its own for, in any supported release: class, names, and descriptor's end.
const BUILT_IN: [(&[u8], &str, &[u8]); 5] = [
    (b"java/lang/Math", "abs cbrt cos exp fma log log10 pow sin sinh sqrt tan tanh", b")D"),
    (b"java/lang/Math", "fma", b")F"),
    (b"java/lang/StrictMath", "sqrt", b")D"),
    (b"java/lang/Float", "float16ToFloat floatToFloat16", b""),
    (b"java/util/zip/CRC32C", "updateBytes updateDirectByteBuffer", b")I"),
];

pub fn may_bypass_probes(class: &[u8], method: &Member) -> bool {
    BUILT_IN.iter().any(|&(owner, names, result)| {
        owner == class
            && method.descriptor.ends_with(result)
            && names.split(' ').any(|name| name.as_bytes() == method.name)
    })
}

/// JDK 8's interpreter may read this method's bytes as those of a plain getter, and crashes on any others.
pub fn must_keep_its_code(class: &[u8], method: &Member) -> bool {
    (class, method.name) == (b"java/lang/ref/Reference", b"get")
}

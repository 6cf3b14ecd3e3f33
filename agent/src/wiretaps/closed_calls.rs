//! The JDK's common methods that cannot lead to any code of the program's.

use wiretap_bytecode::MemberRef;
use wiretap_bytecode::descriptor::Signature;

use super::lists;

const BOXES: &str = "Boolean Byte Character Short Integer Long Float Double";

/// Others look for a charset's or a locale's provider.
const OF_STRING: &str = "length isEmpty charAt codePointAt hashCode compareTo equalsIgnoreCase regionMatches indexOf \
                         lastIndexOf startsWith endsWith substring trim concat intern toCharArray getChars";

/// Whether it is one. All are static, final or constructors, so no class overrides them.
pub fn is_closed(called: MemberRef) -> bool {
    let Some(class) = called.owner.strip_prefix(b"java/lang/") else { return false };
    let takes_only_values = || {
        let is_value = |parameter: &[u8]| parameter == b"Ljava/lang/String;" || !parameter.ends_with(b";");
        Signature::parse(called.descriptor).is_ok_and(|signature| signature.parameters().all(is_value))
    };
    match (class, called.name) {
        (b"Object", b"<init>" | b"getClass") | (b"String", b"equals") | (b"System", b"arraycopy") => true,
        (b"Math" | b"StrictMath", _) => true,
        (b"String", name) => lists(OF_STRING, name) && takes_only_values(),
        (b"StringBuilder", _) => takes_only_values(),
        // `Integer.getInteger` and its like ask the security manager.
        (_, name) => lists(BOXES, class) && !name.starts_with(b"get") && takes_only_values(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_that_takes_an_object_or_finds_a_provider_is_open() {
        for (owner, name, descriptor, expected) in [
            ("java/lang/Object", "<init>", "()V", true),
            ("java/lang/Object", "hashCode", "()I", false),
            ("java/lang/StringBuilder", "append", "([C)Ljava/lang/StringBuilder;", true),
            ("java/lang/StringBuilder", "append", "(Ljava/lang/Object;)Ljava/lang/StringBuilder;", false),
            ("java/lang/StringBuilder", "<init>", "(Ljava/lang/CharSequence;)V", false),
            ("java/lang/String", "indexOf", "(Ljava/lang/String;)I", true),
            ("java/lang/String", "getBytes", "(Ljava/lang/String;)[B", false),
            ("java/lang/Integer", "parseInt", "(Ljava/lang/String;)I", true),
            ("java/lang/Integer", "parseInt", "(Ljava/lang/CharSequence;III)I", false),
            ("java/lang/Integer", "getInteger", "(Ljava/lang/String;)Ljava/lang/Integer;", false),
            ("java/lang/Number", "intValue", "()I", false),
            ("org/example/Math", "abs", "(I)I", false),
        ] {
            let [owner_bytes, name_bytes, descriptor] = [owner, name, descriptor].map(str::as_bytes);
            let called = MemberRef { owner: owner_bytes, name: name_bytes, descriptor };
            assert_eq!(is_closed(called), expected, "{owner}.{name}");
        }
    }
}

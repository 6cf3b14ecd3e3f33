//! Stands in for the JDK's native methods, and for the state that a JVM sets up as it starts.
//!
//! What is not here and is not plain bytecode makes the verdict Unknown.

use wiretap_bytecode::decode_utf8;
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::{Class, Field, Method, Origin};

use super::emitter::*;
use super::lambdas::PRIMITIVES;
use super::program::*;
use crate::ir::{Exit, Expr, Statement};
use crate::term::{Op, Sort};

/// Whether a static field of the class holds what its initialiser put there, and not what the JVM did.
fn is_self_contained(class: Class) -> bool {
    match decode_utf8(class.package()).as_ref() {
        _ if class.origin != Origin::Jdk || class.inherits(b"java/lang/Throwable") => true,
        "java/lang" => !["System", "Class", "Thread", "Runtime", "Module", "Package", "Shutdown", "Security"]
            .iter()
            .any(|prefix| class.name()["java/lang/".len()..].starts_with(prefix.as_bytes())),
        "java/math" | "java/util" | "java/util/function" | "java/util/stream" | "java/util/regex" => true,
        "java/util/concurrent" | "java/util/concurrent/atomic" | "java/io" | "jdk/internal/math" => true,
        "jdk/internal/util" => {
            class.name().starts_with(b"jdk/internal/util/Preconditions") || class.name().ends_with(b"Digits")
        }
        _ => class.name().starts_with(b"sun/misc/F"),
    }
}

/// Whether the class's initialiser is left out, because no code may read what it computes.
pub fn skips_initialiser(class: Class) -> bool {
    !is_self_contained(class) || class.name() == b"java/util/Locale"
}

impl Emitter<'_, '_> {
    pub fn static_model(&mut self, field: Field) -> Lowered<Option<Expr>> {
        let (class, name) = (decode_utf8(field.class.name()), decode_utf8(field.name));
        Ok(Some(match (&*class, &*name) {
            (_, "$assertionsDisabled") => int((field.class.origin == Origin::Jdk).into()),
            ("java/lang/System", "out") => self.opaque(Kind::Console, "System.out")?,
            ("java/lang/System", "err") => self.opaque(Kind::Console, "System.err")?,
            ("java/lang/String", "COMPACT_STRINGS")
            | ("java/util/Arrays$LegacyMergeSort", "userRequested")
            | ("java/util/Tripwire" | "java/util/stream/Tripwire", "ENABLED") => int(0),
            (_, "TYPE")
                if let Some(&(letter, ..)) = PRIMITIVES.iter().find(|primitive| primitive.2 == class) =>
            {
                let primitive = self.program.id(Kind::Primitive(letter));
                self.mirror(primitive)?
            }
            // These only ever reach `vectorizedMismatch`, whose model ignores them.
            ("jdk/internal/misc/Unsafe" | "jdk/internal/util/ArraysSupport", _)
                if name.contains("ARRAY_") =>
            {
                Expr::Value(sort_of(field.descriptor).zero())
            }
            _ if skips_initialiser(field.class) => {
                return unmodelled(format_args!("the JVM's field {field}"));
            }
            _ => return Ok(None),
        }))
    }

    /// Writes the method's model, if it has one, and returns its result.
    pub fn model(&mut self, method: Method) -> Lowered<Option<Expr>> {
        if method.class.origin != Origin::Jdk {
            return Ok(None);
        }
        let (class, name) = (decode_utf8(method.class.name()), decode_utf8(method.name));
        let (class, first) = (class.rsplit('/').next().unwrap_or_default(), argument(0));
        let package = method.class.package();
        if !matches!(package, b"java/lang" | b"java/lang/reflect" | b"java/util" | b"sun/misc")
            && !package.starts_with(b"jdk/internal/")
        {
            return Ok(None);
        }
        Ok(Some(match (class, &*name, method.descriptor) {
            (_, "registerNatives", _) | ("CDS" | "VM", "initializeFromArchive", _) | ("System", "gc", _) => {
                Expr::NOTHING
            }
            ("SharedSecrets", _, _) if name.starts_with("set") => Expr::NOTHING,
            ("StringUTF16" | "Unsafe", "isBigEndian", _) => int(0),
            ("DecimalDigits", "uncheckedPutCharUTF16", _) => self.invoke(
                Invocation::Static,
                member("java/lang/StringUTF16", "putChar", "([BII)V"),
                (0..3).map(argument).collect(),
            )?,
            ("Enum", "valueOf", _) => self.enum_constant(first, argument(1))?,
            ("CDS", "getRandomSeedForDumping", _) => Expr::Value(LONG.zero()),
            ("Class", "getPrimitiveClass", _) => Expr::NULL,
            ("Object", "getClass", _) => self.ask(Hook::GetClass, vec![first]),
            ("Object", "clone", _) => self.ask(Hook::Clone, vec![first]),
            ("Object", "hashCode", _) | ("System", "identityHashCode", _) => self.identity_hash(first)?,
            ("System", "arraycopy", _) => {
                self.check_not_null(&first);
                self.check_not_null(&argument(2));
                self.ask(Hook::ArrayCopy, (0..5).map(argument).collect())
            }
            ("Array", "newArray", _) => {
                self.check_not_null(&first);
                self.ask(Hook::NewArray, vec![first, argument(1)])
            }
            ("System", "exit", _) | ("Runtime", "exit" | "halt", _) => {
                self.code.exit(Exit::Halt);
                Expr::NOTHING
            }
            ("System", "nanoTime" | "currentTimeMillis", _) => {
                self.code.define(|to| Statement::Arbitrary(to, LONG))
            }
            ("System", "lineSeparator", _) => self.string("\n")?,
            ("Runtime", "getRuntime", _) => self.opaque(Kind::Class(method.class), "the Runtime")?,
            ("Unsafe", "getUnsafe", _) => self.opaque(Kind::Class(method.class), "Unsafe")?,
            ("Locale", "getDefault", _) => self.opaque(Kind::Class(method.class), "the default locale")?,
            ("Locale", "getLanguage", _) => {
                let default = self.opaque(Kind::Class(method.class), "the default locale")?;
                self.code.exit_if(
                    first.equals(default).negated(),
                    Exit::Unsupported("a locale is not modelled".into()),
                );
                self.string("en")?
            }
            ("Throwable", "fillInStackTrace", b"(I)Ljava/lang/Throwable;") => first,
            ("Throwable", "getOurStackTrace", _) => return unmodelled("a stack trace"),
            (
                "Preconditions" | "ArrayList" | "LinkedList" | "AbstractList",
                "outOfBoundsMessage" | "outOfBoundsMsg",
                _,
            ) => self.unknown_message()?,
            ("AssertionError", "<init>", &[b'(', letter, b')', b'V']) if letter != b'C' => {
                let message = self.unknown_message()?;
                self.invoke(
                    Invocation::Special,
                    member("java/lang/Error", "<init>", "(Ljava/lang/String;)V"),
                    vec![first, message],
                )?
            }
            ("Math" | "StrictMath", "sqrt", _) => first.unary(Op::Sqrt),
            ("Math" | "StrictMath", "floor", _) => first.unary(Op::Floor),
            ("Math" | "StrictMath", "ceil", _) => first.unary(Op::Ceil),
            ("Math" | "StrictMath", "rint", _) => first.unary(Op::Rint),
            // HotSpot's own versions of these round differently from the bytecode.
            ("Math", "sin" | "cos" | "tan" | "tanh" | "exp" | "log" | "log10" | "pow" | "cbrt", _) => {
                return unmodelled(method);
            }
            ("Float", "intBitsToFloat", _) | ("Double", "longBitsToDouble", _) => first.unary(Op::FromBits),
            ("Float", "floatToRawIntBits", _) => self.raw_bits(first, INT),
            ("Double", "doubleToRawLongBits", _) => self.raw_bits(first, LONG),
            ("Byte" | "Short" | "Integer" | "Long", "valueOf", &[b'(', letter, b')', ..]) => {
                self.boxed(method.class, letter)?
            }
            // The answer "compare them all yourself" is always allowed.
            ("ArraysSupport", "vectorizedMismatch", _) => argument(4).binary(Op::BitXor, int(-1)),
            ("StringUTF16", "hashCode", _) => self.hash_text(first)?,
            ("EnumMap", "getKeyUniverse", _) | ("EnumSet", "getUniverse", _) => self.enum_constants(first)?,
            _ => return Ok(None),
        }))
    }

    fn identity_hash(&mut self, object: Expr) -> Lowered<Expr> {
        self.code.exit_if(object.is_null(), Exit::Return(int(0)));
        let (slot, number) =
            (self.program.slot(Slot::IdentityHash)?, self.program.named("java/lang/Number")?);
        let is_box = self.is_instance(&object, number);
        self.code.exit_if(is_box, Exit::Unsupported("the identity of a number is not modelled".into()));
        let known = self.code.get(Some(object.clone()), slot);
        self.code.exit_if(is_true(known.clone()), Exit::Return(known));
        let hash = self.code.define(|to| Statement::Arbitrary(to, INT));
        self.code.push(Statement::Assume(int(0).below(hash.clone())));
        self.code.put(Some(object), slot, hash.clone());
        Ok(hash)
    }

    /// NaN may have any of its encodings.
    fn raw_bits(&mut self, real: Expr, sort: Sort) -> Expr {
        self.code.exit_if(
            real.clone().binary(Op::FloatEq, real.clone()),
            Exit::Return(real.clone().unary(Op::ToBits)),
        );
        let bits = self.code.define(|to| Statement::Arbitrary(to, sort));
        self.code.push(Statement::Assume(bits.clone().unary(Op::FromBits).equals(real)));
        bits
    }

    /// A new box for every value. Looking one up in the cache would make each use a choice of 256.
    fn boxed(&mut self, class: Class, letter: u8) -> Lowered<Expr> {
        let (value, sort) = (argument(0), sort_of(&[letter]));
        let object = self.construct(
            &decode_utf8(class.name()),
            &format!("({})V", letter as char),
            vec![value.clone()],
        )?;
        let is_cached = Expr::Value(sort.value(-129))
            .below(value.clone())
            .and(value.clone().below(Expr::Value(sort.value(128))));
        let key = value.unary(Op::Convert(INT)).binary(Op::Add, int(i32::from(letter) << 8));
        self.code.put(Some(object.clone()), self.program.slot(Slot::BoxKey)?, is_cached.choose(key, int(0)));
        Ok(object)
    }

    /// Newer JDKs hash a string through `Unsafe`.
    fn hash_text(&mut self, bytes: Expr) -> Lowered<Expr> {
        let (hash, length) = (self.code.register(), self.code.length(bytes.clone()));
        self.code.assign(hash, int(0));
        let chars = self.code.count(INT, length.binary(Op::Shr, int(1)));
        let char = self.invoke(
            Invocation::Static,
            member("java/lang/StringUTF16", "getChar", "([BI)C"),
            vec![bytes, chars.index()],
        )?;
        self.code.assign(hash, Expr::Register(hash).binary(Op::Mul, int(31)).binary(Op::Add, char));
        self.code.repeat(chars);
        Ok(Expr::Register(hash))
    }

    /// A method of `System.out` or `System.err`.
    pub fn print(&mut self, method: Method) -> Lowered<Expr> {
        match (method.name, Signature::parse(method.descriptor)?.parameters().next()) {
            (b"print" | b"println", Some(b"[C")) => self.check_not_null(&argument(1)),
            (b"print" | b"println", Some(descriptor)) => self.show(argument(1), descriptor)?,
            (b"println" | b"flush", None) => {}
            _ => return unmodelled(method),
        }
        Ok(Expr::NOTHING)
    }
}

//! `invokedynamic`: lambdas, method references and the concatenation of strings.

use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, decode_utf8, utf16_units};
use wiretap_classpath::{HandleKind, Lambda, Method};

use super::emitter::{Emitter, Invocation, argument, member, spell, unmodelled};
use super::program::*;
use crate::ir::Expr;
use crate::term::{Op, Sort};

const BUILDER: &str = "java/lang/StringBuilder";

/// Each primitive's letter, name and box.
pub const PRIMITIVES: [(u8, &str, &str); 8] = [
    (b'Z', "boolean", "java/lang/Boolean"),
    (b'B', "byte", "java/lang/Byte"),
    (b'C', "char", "java/lang/Character"),
    (b'S', "short", "java/lang/Short"),
    (b'I', "int", "java/lang/Integer"),
    (b'J', "long", "java/lang/Long"),
    (b'F', "float", "java/lang/Float"),
    (b'D', "double", "java/lang/Double"),
];

pub fn describe((class, index): CallSite) -> Lowered<Lambda> {
    class.lambda(index)?.ok_or_else(|| Gap(format!("a lambda in {class} is malformed")))
}

impl Emitter<'_, '_> {
    pub fn dynamic(
        &mut self,
        site @ (class, index): CallSite,
        arguments: Vec<Expr>,
        is_message: bool,
    ) -> Lowered<Expr> {
        let bootstrap = class.file().bootstrap(index)?;
        let signature = Signature::parse(class.file().pool.member_ref(index)?.descriptor)?;
        let mut parts = arguments.into_iter().zip(signature.parameters());
        match (bootstrap.method.owner, bootstrap.method.name, &bootstrap.arguments[..]) {
            (b"java/lang/invoke/LambdaMetafactory", b"metafactory", _) => {
                self.lambda(site, parts.map(|part| part.0).collect())
            }
            (b"java/lang/invoke/StringConcatFactory", ..) if is_message => {
                parts.try_for_each(|(value, descriptor)| self.show(value, descriptor))?;
                self.unknown_message()
            }
            (b"java/lang/invoke/StringConcatFactory", _, [Constant::String(recipe), constants @ ..]) => {
                self.concatenate(&utf16_units(recipe).collect::<Vec<_>>(), parts, constants)
            }
            _ => unmodelled(format_args!("the bootstrap method {}", spell(bootstrap.method))),
        }
    }

    /// Does all that turning a value into text can do, besides making the text.
    pub fn show(&mut self, value: Expr, descriptor: &[u8]) -> Lowered<()> {
        if sort_of(descriptor) != Sort::Ref || descriptor == b"Ljava/lang/String;" {
            return Ok(());
        }
        let mut is_harmless = value.is_null();
        for (_, _, name) in PRIMITIVES {
            let class = self.program.named(name)?;
            is_harmless = is_harmless.or(self.is_instance(&value, class));
        }
        let after = self.code.when(is_harmless.negated());
        self.invoke(Invocation::Virtual, member(OBJECT, "toString", "()Ljava/lang/String;"), vec![value])?;
        self.code.join(after);
        Ok(())
    }

    fn concatenate<'d>(
        &mut self,
        recipe: &[u16],
        mut parts: impl Iterator<Item = (Expr, &'d [u8])>,
        constants: &[Constant],
    ) -> Lowered<Expr> {
        const ARGUMENT: u16 = 1;
        const CONSTANT: u16 = 2;
        let (builder, mut constants) = (self.construct(BUILDER, "()V", vec![])?, constants.iter());
        for piece in recipe.chunk_by(|a, b| ![a, b].iter().any(|unit| matches!(**unit, ARGUMENT | CONSTANT)))
        {
            let part = match piece {
                [ARGUMENT] => parts.next(),
                [CONSTANT] => constants
                    .next()
                    .map(|&constant| self.constant(constant).map(|value| (value, &b"L;"[..])))
                    .transpose()?,
                text => {
                    Some((self.program.shared(Shared::String(text.to_vec()))?, &b"Ljava/lang/String;"[..]))
                }
            };
            let (value, descriptor) = part.ok_or_else(|| Gap("a concatenation is malformed".into()))?;
            let parameter = match descriptor {
                b"B" | b"S" => "I".into(),
                [_] | b"Ljava/lang/String;" => decode_utf8(descriptor),
                _ => "Ljava/lang/Object;".into(),
            };
            let descriptor = format!("({parameter})L{BUILDER};");
            self.invoke(
                Invocation::Virtual,
                member(BUILDER, "append", &descriptor),
                vec![builder.clone(), value],
            )?;
        }
        self.invoke(Invocation::Virtual, member(BUILDER, "toString", "()Ljava/lang/String;"), vec![builder])
    }

    fn lambda(&mut self, site: CallSite, captured: Vec<Expr>) -> Lowered<Expr> {
        self.initialise_interface_of(site)?;
        let class = self.program.id(Kind::Lambda(site));
        // HotSpot makes one object for a lambda that captures nothing.
        if captured.is_empty() {
            return self.program.shared(Shared::Singleton(class));
        }
        let object = self.allocate(class);
        for (index, value) in captured.into_iter().enumerate() {
            self.code.put(Some(object.clone()), self.program.slot(Slot::Capture(site, index))?, value);
        }
        Ok(object)
    }

    fn initialise_interface_of(&mut self, site: CallSite) -> Lowered<()> {
        let interface = self.program.load(describe(site)?.interface)?;
        self.with_defaults(interface).into_iter().try_for_each(|interface| self.initialise(interface))
    }

    /// Calls the lambda's target, converting as `LambdaMetafactory` specifies.
    pub fn lambda_body(&mut self, site: CallSite, called: Method) -> Lowered<Expr> {
        let lambda = describe(site)?;
        let (Some(&Constant::MethodType(instantiated)), true) = (
            site.0.file().bootstrap(site.1)?.arguments.get(2),
            (called.name, called.descriptor) == (lambda.name, lambda.descriptor),
        ) else {
            return unmodelled(format_args!("a lambda's bridge for {called}"));
        };
        let (instantiated, target) =
            (Signature::parse(instantiated)?, Signature::parse(lambda.target.descriptor)?);
        let owner = if lambda.target.owner.starts_with(b"[") {
            lambda.target.owner.to_vec()
        } else {
            [b"L", lambda.target.owner, b";"].concat()
        };
        let has_receiver = matches!(lambda.kind, HandleKind::Virtual | HandleKind::Special);
        let mut wanted = has_receiver
            .then_some(&owner[..])
            .into_iter()
            .chain(target.parameters().map(|parameter| -> &[u8] { parameter }));
        let mut arguments = Vec::new();
        for (index, _) in lambda.captures.parameters().enumerate().zip(&mut wanted).map(|pair| pair.0) {
            arguments.push(self.code.get(Some(argument(0)), self.program.slot(Slot::Capture(site, index))?));
        }
        for ((index, given), wanted) in instantiated.parameters().enumerate().zip(wanted) {
            let value =
                self.adapt(argument(index + 1), if given.len() > 1 { b"L;" } else { given }, given)?;
            arguments.push(self.adapt(value, given, wanted)?);
        }
        let (result, descriptor) = match lambda.kind {
            HandleKind::Constructor => (
                self.construct(
                    &decode_utf8(lambda.target.owner),
                    &decode_utf8(lambda.target.descriptor),
                    arguments,
                )?,
                &owner[..],
            ),
            HandleKind::Static => (self.invoke(Invocation::Static, lambda.target, arguments)?, target.result),
            HandleKind::Special => {
                (self.invoke(Invocation::Special, lambda.target, arguments)?, target.result)
            }
            HandleKind::Virtual => {
                (self.invoke(Invocation::Virtual, lambda.target, arguments)?, target.result)
            }
        };
        match Signature::parse(lambda.descriptor)?.result {
            b"V" => Ok(Expr::NOTHING),
            wanted => self.adapt(result, descriptor, wanted),
        }
    }

    fn adapt(&mut self, value: Expr, from: &[u8], to: &[u8]) -> Lowered<Expr> {
        let primitive =
            |descriptor: &[u8]| PRIMITIVES.into_iter().find(|primitive| descriptor == [primitive.0]);
        match (primitive(from), primitive(to)) {
            _ if from == to => Ok(value),
            (Some(_), Some(_)) => Ok(value.unary(Op::Convert(sort_of(to)))),
            (Some((letter, _, class)), None) => self.invoke(
                Invocation::Static,
                member(class, "valueOf", &format!("({})L{class};", letter as char)),
                vec![value],
            ),
            (None, Some(wanted)) => {
                let boxed =
                    PRIMITIVES.into_iter().find(|primitive| from == format!("L{};", primitive.2).as_bytes());
                let (letter, name, class) = boxed.unwrap_or(wanted);
                let class =
                    if boxed.is_some() || matches!(letter, b'Z' | b'C') { class } else { "java/lang/Number" };
                let value = self.adapt(value, from, format!("L{class};").as_bytes())?;
                let (name, descriptor) = (format!("{name}Value"), format!("(){}", letter as char));
                let unboxed =
                    self.invoke(Invocation::Virtual, member(class, &name, &descriptor), vec![value])?;
                self.adapt(unboxed, &[letter], to)
            }
            (None, None) => {
                let class = self.program.described(to)?;
                self.check_cast(&value, class);
                Ok(value)
            }
        }
    }
}

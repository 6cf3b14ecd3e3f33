//! The function that starts a Java program: it makes the arguments, calls, and judges what is thrown.

use wiretap_bytecode::MemberRef;
use wiretap_classpath::Method;

use super::Property;
use super::arguments::Shape;
use super::emitter::*;
use super::lambdas::PRIMITIVES;
use super::operations::widen;
use super::program::*;
use crate::ir::{Exit, Expr, InputKind, Program, Statement, Type};
use crate::term::{Op, Sort};

pub const VERIFIER: &str = "org/sosy_lab/sv_benchmarks/Verifier";

/// An input's tag is the letter of its type if `Verifier` hands it out, and otherwise this.
pub const ARGUMENT: u8 = 0;
pub const TEXT: u8 = b'L';

/// The choice that comes before a reference: one of these, or the number of an earlier argument to share.
pub const NULL: i32 = -1;
pub const FRESH: i32 = -2;

impl Emitter<'_, '_> {
    pub fn entry(&mut self) -> Lowered<Expr> {
        let bytecode = self.program.bytecode;
        let [unusable, uncaught] = [(); 2].map(|()| (self.code.block(), self.code.register()));
        self.code.handler = Some(unusable);
        // Literals make strings without an instruction that would initialise their class.
        self.initialise(self.program.load(STRING)?)?;
        let arguments = match &bytecode.shapes {
            Some(shapes) => self.make_all(shapes)?,
            None => {
                let strings = self.program.named("[Ljava/lang/String;")?;
                vec![self.new_array(strings, &[int(0)])?]
            }
        };
        self.code.handler = Some(uncaught);
        self.initialise(bytecode.class)?;
        self.call_exactly(bytecode.method, arguments)?;
        self.code.exit_to(Exit::Return(Expr::NOTHING), unusable.0);
        self.code.exit_to(Exit::Halt, uncaught.0);
        let violation = self.program.named(bytecode.property.exception().replace('.', "/"))?;
        let is_violation = self.is_instance(&Expr::Register(uncaught.1), violation);
        let failure = if bytecode.property == Property::Assertions {
            "an assertion fails"
        } else {
            "an exception escapes"
        };
        self.code.exit_if(is_violation, Exit::Fail(failure.into()));
        Ok(Expr::NOTHING)
    }

    fn call_exactly(&mut self, method: Method, arguments: Vec<Expr>) -> Lowered<Expr> {
        let named =
            MemberRef { owner: method.class.name(), name: method.name, descriptor: method.descriptor };
        self.invoke(
            if method.is_static() { Invocation::Static } else { Invocation::Special },
            named,
            arguments,
        )
    }

    pub fn verifier(&mut self, named: MemberRef, mut arguments: Vec<Expr>) -> Lowered<Expr> {
        let is_primitive = |letter| PRIMITIVES.iter().any(|primitive| primitive.0 == letter);
        match (named.name.starts_with(b"nondet"), named.descriptor) {
            (true, &[b'(', b')', letter]) if is_primitive(letter) => Ok(self.primitive(letter, letter)),
            (true, b"()Ljava/lang/String;") => self.text(TEXT),
            (_, b"(Z)V") if named.name == b"assume" => {
                self.code.push(Statement::Assume(is_true(arguments.remove(0))));
                Ok(Expr::NOTHING)
            }
            _ => unmodelled(spell(named)),
        }
    }

    fn input(&mut self, kind: InputKind, tag: u8) -> Expr {
        self.code.define(|to| Statement::Input { to, kind, tag })
    }

    fn primitive(&mut self, letter: u8, tag: u8) -> Expr {
        let sort = if letter == b'Z' { Sort::Bool } else { packed_sort(letter) };
        let value = self.input(InputKind::Of(Type::Scalar(sort)), tag);
        if letter == b'Z' { as_int(value) } else { widen(value, letter) }
    }

    fn text(&mut self, tag: u8) -> Lowered<Expr> {
        let class = self.program.text_class()?;
        let array = self.input(InputKind::Text(class), tag);
        if self.program.element(class) == Some(Type::Scalar(Sort::Bits(8))) {
            let length = self.code.length(array.clone());
            self.code.push(Statement::Assume(length.binary(Op::BitAnd, int(1)).equals(int(0))));
        }
        self.string_around(array)
    }

    fn make_all(&mut self, shapes: &[Shape]) -> Lowered<Vec<Expr>> {
        let mut made: Vec<Expr> = Vec::new();
        for shape in shapes {
            if !shape.has_choice() {
                made.push(self.make(shape)?);
                continue;
            }
            let (choice, result, after) =
                (self.primitive(b'I', ARGUMENT), self.code.register(), self.code.block());
            let shared =
                (0..).zip(shapes.iter().zip(&made)).filter(|(_, (earlier, _))| earlier.can_share_with(shape));
            let others = shared.map(|(index, (_, value))| (index, Some(value.clone())));
            for (number, value) in [(FRESH, None), (NULL, Some(Expr::NULL))].into_iter().chain(others) {
                let next = self.code.when(choice.clone().equals(int(number)));
                let value = value.map_or_else(|| self.make(shape), Ok)?;
                self.code.assign(result, value);
                self.code.exit_to(Exit::Goto(after), next);
            }
            self.code.exit_to(Exit::Halt, after);
            made.push(Expr::Register(result));
        }
        Ok(made)
    }

    fn make(&mut self, shape: &Shape) -> Lowered<Expr> {
        if let Some(class) = shape.uncovered() {
            self.code.push(Statement::Doubt(
                format!("only some values of {class} were tried as arguments").into(),
            ));
        }
        Ok(match shape {
            Shape::Primitive(letter) => self.primitive(*letter, ARGUMENT),
            Shape::Text => self.text(ARGUMENT)?,
            Shape::Array(letter) => {
                let class = self.program.described(&[b'[', *letter])?;
                self.input(InputKind::Of(Type::Reference(class)), ARGUMENT)
            }
            Shape::Object { constructor, parameters, .. } => {
                let arguments = self.make_all(parameters)?;
                let object = self.instantiate(constructor.class)?;
                self.call_exactly(*constructor, [vec![object.clone()], arguments].concat())?;
                object
            }
            Shape::Null(_) => Expr::NULL,
        })
    }
}

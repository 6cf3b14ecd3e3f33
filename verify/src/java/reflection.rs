//! What the JVM does differently for each class: `getClass`, `clone`, array copies, and `Class` objects.

use wiretap_bytecode::access::ENUM;
use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Method, Origin};

use super::emitter::*;
use super::lambdas::PRIMITIVES;
use super::program::*;
use crate::ir::{ClassId, Exit, Expr, Program, Statement};
use crate::term::{Op, Sort};

/// Whether this is a method of `Class` that [`Emitter::reflect`] answers.
pub fn is_modelled(method: Method) -> bool {
    const NAMES: [&str; 10] = [
        "desiredAssertionStatus",
        "getComponentType",
        "getEnumConstants",
        "getName",
        "getSuperclass",
        "isArray",
        "isInstance",
        "isInterface",
        "isPrimitive",
        "isEnum",
    ];
    method.class.name() == b"java/lang/Class" && NAMES.iter().any(|name| name.as_bytes() == method.name)
}

impl Emitter<'_, '_> {
    pub fn hook(&mut self, class: ClassId, hook: Hook) -> Lowered<Expr> {
        Ok(match (hook, self.program.kind(class)) {
            (Hook::GetClass, kind @ (Kind::Mirror(_) | Kind::Console)) => {
                let base = self.program.base(kind).ok_or_else(|| Gap("the JDK is incomplete".into()))?;
                let base = self.program.id(Kind::Class(base));
                self.mirror(base)?
            }
            (Hook::GetClass, _) => self.mirror(class)?,
            (Hook::Clone, _) => self.clone_object(class)?,
            (Hook::Accepts, Kind::Array(element)) => {
                argument(1).is_null().or(self.is_instance(&argument(1), element))
            }
            (Hook::Covers, _) => self.is_instance(&argument(1), class),
            (Hook::ArrayCopy, _) => self.copy_array(class)?,
            (Hook::NewArray, Kind::Mirror(element)) => {
                let array = self.program.id(Kind::Array(element));
                self.new_array(array, &[argument(1)])?
            }
            // Only a proof gets here, when it tries a class that the receiver cannot have.
            (Hook::Accepts | Hook::NewArray, _) => {
                self.code.exit(Exit::Halt);
                Expr::NOTHING
            }
        })
    }

    fn clone_object(&mut self, class: ClassId) -> Lowered<Expr> {
        if let Some(element) = self.program.element(class) {
            let length = self.code.length(argument(0));
            let copy = self.new_array(class, std::slice::from_ref(&length))?;
            self.code
                .push(Statement::Copy([argument(0), int(0), copy.clone(), int(0), length], element.sort()));
            return Ok(copy);
        }
        let Kind::Class(declared) = self.program.kind(class) else {
            return unmodelled("a clone of a hidden class");
        };
        self.raise_if(Expr::truth(!declared.inherits(b"java/lang/Cloneable")), "CloneNotSupportedException");
        let copy = self.allocate(class);
        for field in declared.lineage().flat_map(|class| class.fields()).filter(|field| !field.is_static()) {
            let slot = self.program.slot(Slot::Declared(field))?;
            let value = self.code.get(Some(argument(0)), slot);
            self.code.put(Some(copy.clone()), slot, value);
        }
        Ok(copy)
    }

    /// `System.arraycopy` from an object of this class.
    fn copy_array(&mut self, class: ClassId) -> Lowered<Expr> {
        let operands @ [source, from, target, to, count] = &[0, 1, 2, 3, 4].map(argument);
        let sort = self.program.element(class).map(|element| element.sort());
        let family = if sort == Some(Sort::Ref) { self.program.named("[Ljava/lang/Object;")? } else { class };
        let is_compatible = self.is_instance(target, family).and(Expr::truth(sort.is_some()));
        self.raise_if(is_compatible.negated(), "ArrayStoreException");
        let mut is_outside = count.clone().below(int(0));
        for (array, start) in [(source, from), (target, to)] {
            let room = self.code.length(array.clone()).binary(Op::Sub, start.clone());
            is_outside = is_outside.or(start.clone().below(int(0))).or(room.below(count.clone()));
        }
        self.raise_if(is_outside, "ArrayIndexOutOfBoundsException");
        if sort == Some(Sort::Ref) {
            let needs_no_checks = self.ask(Hook::Covers, vec![target.clone(), source.clone()]);
            let unchecked = self.code.when(needs_no_checks.negated());
            let copying = self.code.count(INT, count.clone());
            let value =
                self.code.load(source.clone(), from.clone().binary(Op::Add, copying.index()), Sort::Ref);
            self.check_store(target, &value);
            let index = to.clone().binary(Op::Add, copying.index());
            self.code.push(Statement::Store { array: target.clone(), index, value, sort: Sort::Ref });
            self.code.repeat(copying);
            self.code.exit_to(Exit::Return(Expr::NOTHING), unchecked);
        }
        self.code.push(Statement::Copy(operands.clone(), sort.unwrap_or(INT)));
        Ok(Expr::NOTHING)
    }

    pub fn enum_constants(&mut self, mirror: Expr) -> Lowered<Expr> {
        self.invoke(
            Invocation::Virtual,
            member("java/lang/Class", "getEnumConstants", "()[Ljava/lang/Object;"),
            vec![mirror],
        )
    }

    /// `Enum.valueOf`.
    pub fn enum_constant(&mut self, mirror: Expr, wanted: Expr) -> Lowered<Expr> {
        let constants = self.enum_constants(mirror)?;
        self.raise_if(constants.is_null(), "IllegalArgumentException");
        let count = self.code.length(constants.clone());
        let search = self.code.count(INT, count);
        let constant = self.code.load(constants, search.index(), Sort::Ref);
        let name = self.invoke(
            Invocation::Virtual,
            member("java/lang/Enum", "name", "()Ljava/lang/String;"),
            vec![constant.clone()],
        )?;
        let is_it = self.invoke(
            Invocation::Virtual,
            member(STRING, "equals", "(Ljava/lang/Object;)Z"),
            vec![name, wanted.clone()],
        )?;
        self.code.exit_if(is_true(is_it), Exit::Return(constant));
        self.code.repeat(search);
        self.check_not_null(&wanted);
        Ok(self.run(Routine::Raise("IllegalArgumentException"), vec![]))
    }

    /// A method of the `Class` object for `class`.
    pub fn reflect(&mut self, class: ClassId, method: Method) -> Lowered<Expr> {
        let kind = self.program.kind(class);
        let declared = if let Kind::Class(declared) = kind { Some(declared) } else { None };
        let as_enum = declared.filter(|class| {
            class.is(ENUM) && class.superclass.is_some_and(|parent| parent.name() == b"java/lang/Enum")
        });
        let answer = |truth: bool| Ok(int(truth.into()));
        match (method.name, kind) {
            (b"desiredAssertionStatus", _) => {
                answer(declared.is_some_and(|class| class.origin != Origin::Jdk))
            }
            (b"isArray", _) => answer(matches!(kind, Kind::Array(_))),
            (b"isPrimitive", _) => answer(matches!(kind, Kind::Primitive(_))),
            (b"isInterface", _) => answer(declared.is_some_and(|class| class.is_interface())),
            (b"isEnum", _) => answer(as_enum.is_some()),
            (b"isInstance", _) => Ok(as_int(self.is_instance(&argument(1), class))),
            (b"getComponentType", Kind::Array(element)) => self.mirror(element),
            (b"getComponentType", _) => Ok(Expr::NULL),
            (b"getSuperclass", Kind::Class(declared)) => {
                match declared.superclass.filter(|_| !declared.is_interface()) {
                    Some(parent) => self.program.named(parent.name()).and_then(|parent| self.mirror(parent)),
                    None => Ok(Expr::NULL),
                }
            }
            (b"getEnumConstants", _) => as_enum.map_or(Ok(Expr::NULL), |class| {
                let name = decode_utf8(class.name());
                self.invoke(Invocation::Static, member(&name, "values", &format!("()[L{name};")), vec![])
            }),
            (b"getName", Kind::Class(declared)) => self.string(&declared.to_string()),
            (b"getName", Kind::Primitive(letter))
                if let Some(found) = PRIMITIVES.iter().find(|found| found.0 == letter) =>
            {
                self.string(found.1)
            }
            _ => unmodelled(method),
        }
    }
}

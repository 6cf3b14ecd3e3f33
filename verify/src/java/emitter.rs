//! Writes what the JVM does without being told: checks, exceptions, linking and class initialisation.

use wiretap_bytecode::access::{ABSTRACT, FINAL, PRIVATE, STATIC};
use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, MemberRef, decode_utf8, utf16_units};
use wiretap_classpath::{Class, Method, Origin};

use super::program::*;
use crate::ir::{Builder, Callee, ClassId, Exit, Expr, Function, Statement};
use crate::term::{Op, Sort, Value};

/// The registers that may hold a function's arguments, where their number is not known.
const MOST_HOOK_ARGUMENTS: usize = 5;

/// The values of [`Slot::Progress`] after zero. With one thread, "under way" and "done" are alike.
const STARTED: i32 = 1;
const FAILED: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Invocation {
    Static,
    /// Runs the very method that is named.
    Special,
    Virtual,
}

pub struct Emitter<'p, 'a> {
    pub program: &'p mut JavaProgram<'a>,
    pub code: Builder,
    /// The class whose code this is, which is therefore initialised.
    pub home: Option<Class>,
}

pub fn int(number: i32) -> Expr {
    Expr::Value(INT.value(number.into()))
}

pub fn is_true(int_value: Expr) -> Expr {
    int_value.equals(int(0)).negated()
}

pub fn as_int(condition: Expr) -> Expr {
    condition.choose(int(1), int(0))
}

pub fn argument(index: usize) -> Expr {
    Expr::Register(index)
}

pub fn arity(method: Method) -> usize {
    Signature::parse(method.descriptor).map_or(0, |signature| signature.parameters().count())
        + usize::from(!method.is_static())
}

pub fn member<'m>(owner: &'m str, name: &'m str, descriptor: &'m str) -> MemberRef<'m> {
    MemberRef { owner: owner.as_bytes(), name: name.as_bytes(), descriptor: descriptor.as_bytes() }
}

pub fn spell(member: MemberRef) -> String {
    format!("{}.{}", decode_utf8(member.owner).replace('/', "."), decode_utf8(member.name))
}

pub fn unmodelled<T>(what: impl std::fmt::Display) -> Lowered<T> {
    Err(Gap(format!("{what} is not modelled")))
}

impl<'p, 'a> Emitter<'p, 'a> {
    pub fn lower(program: &'p mut JavaProgram<'a>, routine: Routine) -> Function {
        let method = match routine {
            Routine::Method(method) | Routine::Synthetic(_, method) | Routine::Abstract(method) => {
                Some(method)
            }
            _ => None,
        };
        let mut emitter =
            Self { program, code: Builder::new(method.map_or(MOST_HOOK_ARGUMENTS, arity)), home: None };
        let result = match routine {
            Routine::Entry => emitter.entry(),
            Routine::Method(method) => emitter.method(method),
            Routine::Initialise(class) => emitter.initialiser(class),
            Routine::Raise(class) => emitter.raising(class),
            Routine::Hook(class, hook) => emitter.hook(class, hook),
            Routine::Synthetic(class, method) => match emitter.program.kind(class) {
                Kind::Lambda(site) => emitter.lambda_body(site, method),
                Kind::Mirror(reflected) => emitter.reflect(reflected, method),
                _ => emitter.print(method),
            },
            Routine::Abstract(method) => Err(Gap(format!("{method} has no implementation"))),
        };
        emitter.code.exit(result.map_or_else(|gap| Exit::Unsupported(gap.0.into()), Exit::Return));
        let file = match routine {
            Routine::Method(method) if method.class.origin != Origin::Jdk => Some(
                method
                    .class
                    .file()
                    .source_file
                    .map_or("unknown source".into(), |file| decode_utf8(file).into()),
            ),
            _ => None,
        };
        emitter.code.finish(
            method.map_or("the JVM".into(), |method| {
                format!("{method}{}", decode_utf8(method.descriptor)).into()
            }),
            file,
        )
    }

    pub fn run(&mut self, routine: Routine, arguments: Vec<Expr>) -> Expr {
        self.code.call(Callee::Direct(self.program.routine(routine)), arguments)
    }

    pub fn ask(&mut self, hook: Hook, arguments: Vec<Expr>) -> Expr {
        self.code.call(Callee::Virtual(self.program.selector(Selector::Hook(hook))), arguments)
    }

    pub fn raise_if(&mut self, condition: Expr, class: &'static str) {
        let after = self.code.when(condition);
        self.run(Routine::Raise(class), vec![]);
        self.code.exit_to(Exit::Halt, after);
    }

    fn raising(&mut self, class: &str) -> Lowered<Expr> {
        let message =
            if class == "ArithmeticException" { self.string("/ by zero")? } else { self.unknown_message()? };
        let exception =
            self.construct(&format!("java/lang/{class}"), "(Ljava/lang/String;)V", vec![message])?;
        self.code.exit(Exit::Throw(exception));
        Ok(Expr::NOTHING)
    }

    pub fn check_not_null(&mut self, reference: &Expr) {
        self.raise_if(reference.is_null(), "NullPointerException");
    }

    pub fn check_cast(&mut self, object: &Expr, class: ClassId) {
        let fits = self.is_instance(object, class);
        self.raise_if(object.is_null().or(fits).negated(), "ClassCastException");
    }

    pub fn check_index(&mut self, array: &Expr, index: &Expr) {
        self.check_not_null(array);
        let length = self.code.length(array.clone());
        let is_outside = index.clone().below(int(0)).or(index.clone().below(length).negated());
        self.raise_if(is_outside, "ArrayIndexOutOfBoundsException");
    }

    pub fn check_store(&mut self, array: &Expr, value: &Expr) {
        let fits = self.ask(Hook::Accepts, vec![array.clone(), value.clone()]);
        self.raise_if(fits.negated(), "ArrayStoreException");
    }

    pub fn is_instance(&mut self, object: &Expr, class: ClassId) -> Expr {
        self.code.define(|to| Statement::InstanceOf { to, object: object.clone(), class })
    }

    pub fn allocate(&mut self, class: ClassId) -> Expr {
        self.code.define(|to| Statement::New(to, class))
    }

    /// An array of `class`, with as many levels made as there are `lengths`.
    pub fn new_array(&mut self, class: ClassId, lengths: &[Expr]) -> Lowered<Expr> {
        lengths
            .iter()
            .for_each(|length| self.raise_if(length.clone().below(int(0)), "NegativeArraySizeException"));
        self.fill_levels(class, lengths)
    }

    fn fill_levels(&mut self, class: ClassId, lengths: &[Expr]) -> Lowered<Expr> {
        let (Kind::Array(element), [length, inner @ ..]) = (self.program.kind(class), lengths) else {
            return Err(Gap("an array has too few dimensions".into()));
        };
        let array = self.code.define(|to| Statement::NewArray { to, class, length: length.clone() });
        if !inner.is_empty() {
            let rows = self.code.count(INT, length.clone());
            let value = self.fill_levels(element, inner)?;
            self.code.push(Statement::Store {
                array: array.clone(),
                index: rows.index(),
                value,
                sort: Sort::Ref,
            });
            self.code.repeat(rows);
        }
        Ok(array)
    }

    pub fn string(&mut self, text: &str) -> Lowered<Expr> {
        self.program.shared(Shared::String(text.encode_utf16().collect()))
    }

    /// An object whose fields cannot be used. `what` names it in the verdict's reason if they are.
    pub fn opaque(&mut self, kind: Kind, what: &'static str) -> Lowered<Expr> {
        let class = self.program.id(kind);
        self.program.shared(Shared::Unmodelled(class, what))
    }

    /// A new string whose characters cannot be used.
    pub fn unknown_message(&mut self) -> Lowered<Expr> {
        let class = self.program.text_class()?;
        let chars = self.program.shared(Shared::Unmodelled(class, "the text of a message"))?;
        self.string_around(chars)
    }

    pub fn string_around(&mut self, array: Expr) -> Lowered<Expr> {
        let class = self.program.named(STRING)?;
        let string = self.allocate(class);
        for (field, value) in self.program.string_fields(array)? {
            self.code.put(Some(string.clone()), field, value);
        }
        Ok(string)
    }

    pub fn mirror(&mut self, class: ClassId) -> Lowered<Expr> {
        self.opaque(Kind::Mirror(class), "reflection")
    }

    pub fn constant(&mut self, constant: Constant) -> Lowered<Expr> {
        Ok(Expr::Value(match constant {
            Constant::Integer(number) => INT.value(number.into()),
            Constant::Long(number) => LONG.value(number.into()),
            Constant::Float(number) => Value::float(number),
            Constant::Double(number) => Value::double(number),
            Constant::String(text) => {
                return self.program.shared(Shared::String(utf16_units(text).collect()));
            }
            Constant::Class(name) => return self.program.named(name).and_then(|class| self.mirror(class)),
            _ => return unmodelled("a method handle or dynamic constant"),
        }))
    }

    pub fn instantiate(&mut self, class: Class) -> Lowered<Expr> {
        self.initialise(class)?;
        let class = self.program.id(Kind::Class(class));
        Ok(self.allocate(class))
    }

    pub fn construct(&mut self, class: &str, descriptor: &str, mut arguments: Vec<Expr>) -> Lowered<Expr> {
        let object = self.instantiate(self.program.load(class)?)?;
        arguments.insert(0, object.clone());
        self.invoke(Invocation::Special, member(class, "<init>", descriptor), arguments).map(|_| object)
    }

    pub fn invoke(&mut self, how: Invocation, named: MemberRef, arguments: Vec<Expr>) -> Lowered<Expr> {
        if named.owner == super::harness::VERIFIER.as_bytes() {
            return self.verifier(named, arguments);
        }
        let method = self.program.bytecode.classes.method(named)?;
        let method = method.filter(|&method| method.is_static() == (how == Invocation::Static));
        let method = method.ok_or_else(|| Gap(format!("there is no method {}", spell(named))))?;
        if arity(method) != arguments.len() {
            return unmodelled(method);
        }
        match how {
            Invocation::Static => self.initialise(method.class)?,
            _ => self.check_not_null(&arguments[0]),
        }
        let is_fixed = how != Invocation::Virtual || method.is(PRIVATE | FINAL) || method.class.is(FINAL);
        Ok(if is_fixed && !super::reflection::is_modelled(method) {
            self.run(Routine::Method(method), arguments)
        } else {
            self.code.call(Callee::Virtual(self.program.selector(Selector::Method(method))), arguments)
        })
    }

    /// Those of an interface and its supertypes that have default methods, supertypes first.
    pub fn with_defaults(&self, class: Class) -> Vec<Class> {
        let direct = class.file().interfaces.iter().filter_map(|name| self.program.load(name).ok());
        let has_defaults =
            class.is_interface() && class.methods().any(|method| !method.is(ABSTRACT | STATIC));
        direct
            .flat_map(|interface| self.with_defaults(interface))
            .chain(has_defaults.then_some(class))
            .collect()
    }

    /// The classes that are initialised before `class` (JVMS 5.5).
    fn prerequisites(&self, class: Class) -> Vec<Class> {
        if class.is_interface() {
            Vec::new()
        } else {
            class.superclass.into_iter().chain(self.with_defaults(class)).collect()
        }
    }

    fn needs_initialising(&self, class: Class) -> bool {
        let has_work = || class.method(b"<clinit>", b"()V").is_some() && class.name() != OBJECT.as_bytes();
        !super::models::skips_initialiser(class)
            && (has_work()
                || self.prerequisites(class).into_iter().any(|other| self.needs_initialising(other)))
    }

    pub fn initialise(&mut self, class: Class) -> Lowered<()> {
        if self.home != Some(class) && self.needs_initialising(class) {
            let progress = self.code.get(None, self.program.slot(Slot::Progress(class))?);
            let after = self.code.when(progress.equals(int(STARTED)).negated());
            self.run(Routine::Initialise(class), vec![]);
            self.code.join(after);
        }
        Ok(())
    }

    fn initialiser(&mut self, class: Class) -> Lowered<Expr> {
        let slot = self.program.slot(Slot::Progress(class))?;
        let progress = self.code.get(None, slot);
        self.raise_if(progress.equals(int(FAILED)), "NoClassDefFoundError");
        self.code.put(None, slot, int(STARTED));
        let (failure, exception) = (self.code.block(), self.code.register());
        self.code.handler = Some((failure, exception));
        self.prerequisites(class).into_iter().try_for_each(|other| self.initialise(other))?;
        if let Some(method) = class.method(b"<clinit>", b"()V") {
            self.run(Routine::Method(method), vec![]);
        }
        self.code.exit_to(Exit::Return(Expr::NOTHING), failure);

        self.code.handler = None;
        self.code.put(None, slot, int(FAILED));
        let (exception, error) = (Expr::Register(exception), self.program.named("java/lang/Error")?);
        let is_error = self.is_instance(&exception, error);
        self.code.exit_if(is_error, Exit::Throw(exception.clone()));
        let wrapped = self.construct(
            "java/lang/ExceptionInInitializerError",
            "(Ljava/lang/Throwable;)V",
            vec![exception],
        )?;
        self.code.exit(Exit::Throw(wrapped));
        Ok(Expr::NOTHING)
    }

    /// `==` on references. Boxes from the JDK's caches are modelled as separate objects with one key.
    pub fn is_same(&mut self, a: &Expr, b: &Expr) -> Lowered<Expr> {
        let (number, key) = (self.program.named("java/lang/Number")?, self.program.slot(Slot::BoxKey)?);
        let same = self.code.register();
        self.code.assign(same, a.clone().equals(b.clone()));
        let are_numbers = self.is_instance(a, number).and(self.is_instance(b, number));
        let after = self.code.when(are_numbers);
        let [a, b] = [a, b].map(|number| self.code.get(Some(number.clone()), key));
        self.code.assign(same, Expr::Register(same).binary(Op::Or, is_true(a.clone()).and(a.equals(b))));
        self.code.join(after);
        Ok(Expr::Register(same))
    }
}

//! Objects, fields and the initialisation of classes.

use wiretap_bytecode::access::{ENUM, FINAL, SYNTHETIC};
use wiretap_bytecode::descriptor::slots;
use wiretap_classpath::{Class, Field, Origin};

use super::body::Access;
use super::machine::{End, Ends, Machine, Result, World, just};
use super::models;
use super::object::{Birth, Key, Object, Type, Value};
use super::pools::Cause;
use super::state::{STATICS, State};

const STORED: &str = "is stored where other code can get at it";

impl Machine<'_> {
    pub fn allocate(&mut self, mut state: State, name: &'static [u8], class: Option<Class>) -> Result<Ends> {
        let Some(class) = class else {
            self.note_missing(name);
            let object = state.add_object(Object::foreign(Type::Unknown));
            return Ok(just(state, object));
        };
        let ends = self.initialise(state, class)?;
        self.then(ends, |machine, mut state, _| {
            let (site, typestate) = (machine.site(), machine.start_protocol(class));
            let object = state.add_object(Object { typestate, ..Object::new(Type::Exactly(class), site) });
            Ok(just(state, object))
        })
    }

    pub fn get_field(&mut self, mut state: State, access: Access) -> Result<Ends> {
        let ends = match access.field {
            Some(field) if access.is_static => return self.get_static(state, field),
            None if access.is_static => just(state, Value::Any),
            _ => {
                let holder = state.pop();
                self.dereference(state, holder)
            }
        };
        self.then(ends, |machine, mut state, holder| {
            let value = match access.field {
                Some(field) => machine.read(&mut state, holder, field),
                None => machine.unknown(&mut state, access.descriptor, Birth::Unknown),
            };
            Ok(just(state, value))
        })
    }

    pub fn put_field(&mut self, mut state: State, access: Access) -> Result<Ends> {
        let value = state.pop_wide(slots(access.descriptor));
        let ends = match access.field {
            Some(field) if access.is_static => self.initialise(state, field.class)?,
            None if access.is_static => just(state, Value::Any),
            _ => {
                let holder = state.pop();
                self.dereference(state, holder)
            }
        };
        self.then(ends, |machine, mut state, holder| {
            match access.field {
                Some(field) if !access.is_static => {
                    machine.write(&mut state, holder, machine.program.key(field), value)
                }
                Some(field) if machine.follows_static(field) && machine.is_shared_static(field) => {
                    machine.surrender(&mut state, &[value], &[], Cause::Stored, || STORED.into());
                    state.set(STATICS, machine.program.key(field), value);
                }
                Some(field) if machine.follows_static(field) => {
                    state.set(STATICS, machine.program.key(field), value)
                }
                Some(field) if machine.is_library() => {
                    machine.write(&mut state, STATICS, machine.program.key(field), value);
                }
                _ => machine.surrender(&mut state, &[value], &[], Cause::Stored, || STORED.into()),
            }
            Ok(just(state, Value::Any))
        })
    }

    pub fn get_static(&mut self, state: State, field: Field) -> Result<Ends> {
        let ends = self.initialise(state, field.class)?;
        self.then(ends, |machine, mut state, _| {
            let constant = field.class.file().constant_value(&field).ok().flatten();
            let is_followed = machine.follows_static(field);
            let value = match constant.and_then(|constant| machine.program.constant(constant)) {
                Some(constant) if field.is(FINAL) => constant,
                // A library's assertions say what its callers must see to.
                _ if field.name == b"$assertionsDisabled" && machine.is_library() => Value::Int(0),
                _ if field.is(ENUM) && !is_followed => machine.enum_constant(&mut state, field),
                _ if field.class.origin == Origin::Jdk && !is_followed => {
                    machine.unknown_not_null(&mut state, field.descriptor, Birth::Unknown)
                }
                _ if is_followed || machine.is_library() => machine.read(&mut state, STATICS, field),
                _ => machine.unknown(&mut state, field.descriptor, Birth::In(field)),
            };
            Ok(just(state, value))
        })
    }

    /// Runs the initialisers that the first use of `class` runs.
    pub fn initialise(&mut self, state: State, class: Class) -> Result<Ends> {
        if !self.follows_initialiser(class) {
            return Ok(just(state, Value::Any));
        }
        let (key, superclass) = (Key::Initialised(class.id), class.superclass);
        let Some(initialiser) = class.method(b"<clinit>", b"()V") else {
            return superclass.map_or(Ok(just(state.clone(), Value::Any)), |it| self.initialise(state, it));
        };
        let flag = state.listed(STATICS, key).unwrap_or(Value::Int(0));
        let mut ends = Vec::new();
        for (mut state, is_done) in self.compare(state, flag, Value::Int(0), [true, false, true]) {
            if is_done {
                ends.push((state, End::Value(Value::Any)));
                continue;
            }
            state.set(STATICS, key, Value::Int(1));
            let before = match superclass {
                Some(superclass) => self.initialise(state, superclass)?,
                None => just(state, Value::Any),
            };
            for (state, end) in
                self.then(before, |machine, state, _| machine.enter(state, initialiser, &[]))?
            {
                match end {
                    End::Throw(_) => ends.extend(self.fail(state, b"java/lang/ExceptionInInitializerError")),
                    _ => ends.push((state, end)),
                }
            }
        }
        Ok(ends)
    }

    /// Stores a value in an object, which may put it within reach of other code.
    pub fn write(&mut self, state: &mut State, holder: Value, key: Key, value: Value) {
        if state.is_private(holder) {
            return state.set(holder, key, value);
        }
        if self.is_library() {
            state.publish(&[value]);
        } else {
            self.surrender(state, &[value], &[], Cause::Stored, || STORED.into());
        }
        if self.remembers(key) {
            state.set(holder, key, value);
        }
    }

    fn read(&self, state: &mut State, holder: Value, field: Field) -> Value {
        let key = self.program.key(field);
        match state.get(holder, key) {
            Some(Value::Any) | None => {}
            Some(value) => return value,
        }
        let value = self.unknown(state, field.descriptor, Birth::In(field));
        if self.remembers(key) || state.is_private(holder) {
            state.set(holder, key, value);
        }
        value
    }

    /// Whether a part of a shared object is taken to stay as it was last seen.
    fn remembers(&self, key: Key) -> bool {
        key.is_stable() || self.is_library() && matches!(key, Key::Field { .. })
    }

    /// An enum constant whose initialiser is not followed.
    fn enum_constant(&self, state: &mut State, field: Field) -> Value {
        let ordinal =
            field.class.fields().take_while(|&other| other != field).filter(|it| it.is(ENUM)).count();
        let parts = [
            (Key::Ordinal, Value::Int(ordinal as i32)),
            (Key::Name, Value::Text(self.program.intern(field.name))),
        ];
        let constant = Object::foreign(self.program.declared_type(field.descriptor)).with(parts);
        state.add_object(Object { birth: Birth::In(field), ..constant })
    }

    fn follows_initialiser(&self, class: Class) -> bool {
        match self.world {
            _ if class.origin == Origin::Jdk => models::is_transparent_class(class),
            World::Closed(_) => true,
            // Only the tables of a `switch` on an enum, and only if a protocol could choose on it.
            World::Detached | World::Library => {
                class.is(SYNTHETIC) && self.program.catalogue.has_own_protocols()
            }
        }
    }

    /// Whether code that is not followed uses a static field. It only ever reads the table of a `switch`.
    fn is_shared_static(&self, field: Field) -> bool {
        matches!(self.world, World::Closed(shared) if shared.contains(&field)) && !field.class.is(SYNTHETIC)
    }

    fn follows_static(&mut self, field: Field) -> bool {
        match self.world {
            World::Closed(_) if field.class.origin != Origin::Jdk => {
                self.notes.statics.insert(field);
                field.is(FINAL) || !self.is_shared_static(field)
            }
            _ => self.follows_initialiser(field.class),
        }
    }
}

//! Serves the objects in which the JVM reports on itself, such as stack traces and a collection's figures.
//!
//! They are plain data of the JDK's classes. A recording logs one as JSON, and a replay builds it again:
//!
//! | JSON | object |
//! |---|---|
//! | null | null, or a `Class` |
//! | a string | a `String` |
//! | a number | the call's receiver, or an object that contains this one, counted from the outside |
//! | `[class, ...]` | an enum's name, an array's elements, or an instance's fields by name |

use std::ffi::CString;
use std::iter;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;
use wiretap_bytecode::access;

use super::inputs::DataLog;
use super::{is_observed, serial};
use crate::agent;
use crate::jvm::{Env, Field, Global, NativeCall, Object};

/// Wraps a method that returns a snapshot.
pub fn returned(call: &NativeCall) -> i64 {
    let real = call.proceed_to_object();
    call.returning(serve(call, real))
}

/// `real`, or in a replay a copy of what it was in the recording.
pub fn serve<'e>(call: &NativeCall<'e>, real: Option<Object<'e>>) -> Option<Object<'e>> {
    let env = call.env;
    if !is_observed() || env.is_throwing() {
        return real;
    }
    let mut copier = Copier { outer: vec![env.global(call.receiver())], layouts: FxHashMap::default() };
    let text = (!serial().is_replay()).then(|| copier.describe(env, real)).flatten().map(|it| it.to_string());
    let logged = DataLog(env).vector(text.unwrap_or_default().into_bytes());
    let logged = serial().is_replay().then(|| serde_json::from_slice(&logged).ok()).flatten();
    match logged.and_then(|logged| copier.build(env, &logged)) {
        Some(copy) => copy.map(|copy| env.local(copy.get())),
        None => real,
    }
}

enum Slot {
    Boolean(Field<u8>),
    Byte(Field<i8>),
    Int(Field<i32>),
    Long(Field<i64>),
    Float(Field<f32>),
    Reference(Field<Global>),
}

enum Layout {
    Class,
    Text,
    Enum,
    /// With the class of its elements.
    Array(Global),
    Instance(Global, Vec<Slot>),
}

/// Its methods return `None` for what they cannot copy.
struct Copier {
    outer: Vec<Global>,
    layouts: FxHashMap<String, Rc<Layout>>,
}

impl Copier {
    fn layout(&mut self, env: Env, name: &str) -> Option<Rc<Layout>> {
        if !self.layouts.contains_key(name) {
            self.layouts.insert(name.into(), env.frame(|env| Layout::of(env, name))?.into());
        }
        self.layouts.get(name).cloned()
    }

    /// Runs `work` on what `object` contains.
    fn inside<T>(&mut self, env: Env, object: Object, work: impl FnOnce(&mut Self) -> T) -> T {
        self.outer.push(env.global(object));
        let result = work(self);
        self.outer.pop();
        result
    }

    fn describe(&mut self, env: Env, object: Option<Object>) -> Option<Value> {
        let Some(object) = object else { return Some(Value::Null) };
        if let Some(index) = self.outer.iter().position(|outer| env.same(outer.get(), object)) {
            return Some(index.into());
        }
        let (jvmti, name) = (agent().jvmti, agent().jvmti.class_name(env.class_of(object)));
        let contents: Vec<Value> = match &*self.layout(env, &name)? {
            Layout::Class => return Some(Value::Null),
            Layout::Text => return Some(env.string(object).into()),
            Layout::Enum => vec![jvmti.string_field(env, object, "name")?.into()],
            Layout::Array(_) => self.inside(env, object, |this| {
                let element = |index| env.frame(|env| this.describe(env, env.element(object, index)));
                (0..env.array_length(object)).map(element).collect::<Option<_>>()
            })?,
            Layout::Instance(_, slots) => self.inside(env, object, |this| {
                slots.iter().map(|slot| this.read(env, object, slot)).collect::<Option<_>>()
            })?,
        };
        Some(iter::once(name.into()).chain(contents).collect())
    }

    fn read(&mut self, env: Env, object: Object, slot: &Slot) -> Option<Value> {
        Some(match slot {
            Slot::Boolean(field) => field.get(env, object).into(),
            Slot::Byte(field) => field.get(env, object).into(),
            Slot::Int(field) => field.get(env, object).into(),
            Slot::Long(field) => field.get(env, object).into(),
            Slot::Float(field) => field.get(env, object).to_bits().into(),
            Slot::Reference(field) => env.frame(|env| self.describe(env, field.get(env, object)))?,
        })
    }

    fn build(&mut self, env: Env, logged: &Value) -> Option<Option<Global>> {
        env.frame(|env| match logged {
            Value::Null => Some(None),
            Value::String(text) => Some(Some(env.global(env.new_text(text)?))),
            Value::Number(index) => Some(Some(env.global(self.outer.get(index.as_u64()? as usize)?.get()))),
            _ => {
                let (name, contents) = logged.as_array()?.split_first()?;
                self.assemble(env, name.as_str()?, contents).map(Some)
            }
        })
    }

    fn assemble(&mut self, env: Env, name: &str, contents: &[Value]) -> Option<Global> {
        match &*self.layout(env, name)? {
            Layout::Class | Layout::Text => None,
            Layout::Enum => constant(env, name, contents.first()?.as_str()?).map(|it| env.global(it)),
            Layout::Array(of) => {
                let array = env.new_array(of.get(), contents.len())?;
                self.inside(env, array, |this| {
                    for (index, element) in contents.iter().enumerate() {
                        env.set_element(array, index, this.build(env, element)?.as_ref().map(Global::get));
                    }
                    Some(env.global(array))
                })
            }
            Layout::Instance(class, slots) => {
                let object = env.allocate(class.get())?;
                self.inside(env, object, |this| {
                    iter::zip(slots, contents)
                        .try_for_each(|(slot, value)| this.write(env, object, slot, value))
                })?;
                Some(env.global(object))
            }
        }
    }

    fn write(&mut self, env: Env, object: Object, slot: &Slot, value: &Value) -> Option<()> {
        match slot {
            Slot::Boolean(field) => field.set(env, object, value.as_i64()? as u8),
            Slot::Byte(field) => field.set(env, object, value.as_i64()? as i8),
            Slot::Int(field) => field.set(env, object, value.as_i64()? as i32),
            Slot::Long(field) => field.set(env, object, value.as_i64()?),
            Slot::Float(field) => field.set(env, object, f32::from_bits(value.as_i64()? as u32)),
            Slot::Reference(field) => {
                field.set(env, object, self.build(env, value)?.as_ref().map(Global::get))
            }
        }
        Some(())
    }
}

impl Layout {
    fn of(env: Env, name: &str) -> Option<Layout> {
        let jvmti = agent().jvmti;
        let find = |name: &str| env.find_class(&CString::new(name).ok()?);
        if let Some(of) = name.strip_prefix('[') {
            let of = if of.starts_with('[') { of } else { of.strip_prefix('L')?.strip_suffix(';')? };
            return Some(Layout::Array(env.global(find(of)?)));
        }
        let (class, mut fields) = (find(name)?, Vec::new());
        for declaring in iter::successors(Some(class), |&class| jvmti.superclass_of(env, class)) {
            match &*jvmti.class_name(declaring) {
                "java/lang/Class" => return Some(Layout::Class),
                "java/lang/String" => return Some(Layout::Text),
                "java/lang/Enum" => return Some(Layout::Enum),
                _ => fields.extend(jvmti.fields_of(declaring)?.into_iter().map(|field| (declaring, field))),
            }
        }
        fields.retain(|(_, field)| field.access & access::STATIC == 0);
        fields.sort_by(|(_, left), (_, right)| left.name.cmp(&right.name));
        let slots = fields.into_iter().map(|(class, field)| {
            let (name, descriptor) = (&CString::new(field.name).ok()?, &CString::new(field.descriptor).ok()?);
            match descriptor.as_bytes()[0] {
                b'Z' => env.field(class, name, descriptor).map(Slot::Boolean),
                b'B' => env.field(class, name, descriptor).map(Slot::Byte),
                b'I' => env.field(class, name, descriptor).map(Slot::Int),
                b'J' => env.field(class, name, descriptor).map(Slot::Long),
                b'F' => env.field(class, name, descriptor).map(Slot::Float),
                b'L' | b'[' => env.field(class, name, descriptor).map(Slot::Reference),
                _ => None,
            }
        });
        Some(Layout::Instance(env.global(class), slots.collect::<Option<_>>()?))
    }
}

/// An enum's constant.
pub fn constant<'e>(env: Env<'e>, class: &str, name: &str) -> Option<Object<'e>> {
    let [descriptor, class, name] = [&*format!("L{class};"), class, name].map(|text| CString::new(text).ok());
    env.static_field::<Global>(env.find_class(&class?)?, &name?, &descriptor?)?.get(env)
}

//! Reads objects whose classes the agent does not know in advance.
//!
//! Nothing here runs Java code. JNI's own look-ups would: they initialise the class, and throw if they fail.

use std::{iter, ptr};

use jvmti_bindings::sys::jni::jfieldID;
use jvmti_bindings::sys::jvmti::jvmtiError;
use std::mem::MaybeUninit;

use super::jni::{jni, local};
use super::jvmti::{jvmti, query};
use super::{Env, Jvmti, Object};

const STATIC: i32 = 0x8;

impl Jvmti {
    /// The value of a reference field; `None` if it is null, or if the object has no such field.
    pub fn object_field<'e>(self, env: Env<'e>, object: Object, name: &str) -> Option<Object<'e>> {
        let field = self.find_field(env, object, name, 'L')?;
        local(jni!(env, GetObjectField, object.raw(), field))
    }

    /// The value of an `int` field, if the object has it.
    pub fn int_field(self, env: Env, object: Object, name: &str) -> Option<i32> {
        let field = self.find_field(env, object, name, 'I')?;
        Some(jni!(env, GetIntField, object.raw(), field))
    }

    /// The text in a field, if the object has the field and it holds a `String`.
    pub fn string_field(self, env: Env, object: Object, name: &str) -> Option<String> {
        env.frame(|env| {
            let value = self.object_field(env, object, name)?;
            (self.class_name(env.class_of(value)) == "java/lang/String").then(|| env.string(value))
        })
    }

    /// The instance field of this name whose descriptor starts with `sort`. A superclass's comes first, so
    /// that a subclass cannot hide the field that the caller means.
    fn find_field(self, env: Env, object: Object, name: &str, sort: char) -> Option<jfieldID> {
        let declared_by = |class: Object| {
            let mut count = 0;
            let fields = query!(self, GetClassFields, class.raw(), &mut count)?;
            self.take_array(fields, count).into_iter().find(|&field| {
                let (mut found, mut descriptor) = (ptr::null_mut(), ptr::null_mut());
                _ = jvmti!(
                    self,
                    GetFieldName,
                    class.raw(),
                    field,
                    &mut found,
                    &mut descriptor,
                    ptr::null_mut()
                );
                let (found, descriptor) = (self.take_name(found), self.take_name(descriptor));
                found == name
                    && descriptor.starts_with(sort)
                    && query!(self, GetFieldModifiers, class.raw(), field)
                        .is_some_and(|flags| flags & STATIC == 0)
            })
        };
        env.frame(|env| {
            let classes =
                iter::successors(Some(env.class_of(object)), |&class| self.superclass_of(env, class));
            classes.filter_map(declared_by).last()
        })
    }
}

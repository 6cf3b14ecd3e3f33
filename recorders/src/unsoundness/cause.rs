//! Guesses why a static analysis missed a method, from how it was first called.

use rustc_hash::FxHashMap;

use crate::rows::Via;
use crate::{Frame, Route};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Reflection,
    Lambda,
    Serialisation,
    ServiceLoader,
    JvmCallback,
    NativeCode,
    LibraryCallback,
    Unexplained,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Cause::Reflection => "reflection",
            Cause::Lambda => "lambda",
            Cause::Serialisation => "serialisation",
            Cause::ServiceLoader => "service loader",
            Cause::JvmCallback => "JVM callback",
            Cause::NativeCode => "native code",
            Cause::LibraryCallback => "library callback",
            Cause::Unexplained => "unexplained",
        }
    }

    /// What an untraced method on the way to a call, or one that returned its receiver, stands for.
    fn of_library(method: &str) -> Option<Cause> {
        const SIGNS: [(&str, Cause); 8] = [
            ("java/io/ObjectInputStream", Cause::Serialisation),
            ("java/io/ObjectOutputStream", Cause::Serialisation),
            ("java/io/ObjectInput.", Cause::Serialisation),
            ("java/util/ServiceLoader", Cause::ServiceLoader),
            ("java/lang/Class.forName", Cause::Reflection),
            ("java/lang/Class.newInstance", Cause::Reflection),
            ("java/lang/reflect/Constructor.newInstance", Cause::Reflection),
            ("sun/misc/Unsafe.allocateInstance", Cause::Reflection),
        ];
        SIGNS.iter().find(|(start, _)| method.starts_with(start)).map(|&(_, cause)| cause)
    }
}

/// The causes found so far. A method inherits that of a missed caller, or of its receiver's missed constructor.
#[derive(Default)]
pub struct Causes {
    pub by_method: FxHashMap<String, Cause>,
    by_constructed_class: FxHashMap<String, Cause>,
}

impl Causes {
    /// Takes the missed method at the top of `stack`.
    pub fn add(&mut self, stack: &[Frame], receiver_class: Option<&str>, returners: &[String]) {
        let Some(missed) = stack.first() else { return };
        let route = Route::of(stack, None);
        let in_library = route.between.iter().rev().find_map(|frame| Cause::of_library(&frame.method()));
        let of_caller = route.caller.and_then(|caller| self.by_method.get(&caller.method())).copied();
        let of_receiver = receiver_class.and_then(|class| self.by_constructed_class.get(class)).copied();
        let of_returner = returners.iter().find_map(|method| Cause::of_library(method));

        let cause = in_library.or(match route.via {
            Via::Reflection | Via::Handle => Some(Cause::Reflection),
            Via::Native => Some(Cause::NativeCode),
            _ if route.lambda.is_some() => Some(Cause::Lambda),
            Via::Jvm => of_caller.or(Some(Cause::JvmCallback)),
            _ => of_caller.or(of_receiver).or(of_returner),
        });
        let cause = cause.unwrap_or(route.through.map_or(Cause::Unexplained, |_| Cause::LibraryCallback));
        self.by_method.insert(missed.method(), cause);
        if missed.name == "<init>" {
            self.by_constructed_class.entry(missed.class.clone()).or_insert(cause);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stack;

    #[test]
    fn a_cause_reaches_the_methods_that_follow_from_it() {
        let mut causes = Causes::default();
        let provider = "P.<init> java/lang/reflect/Constructor.newInstance java/util/ServiceLoader$ProviderImpl.get A.main";
        for (frames, receiver, expected) in [
            (provider, None, Cause::ServiceLoader),
            ("P.serve A.main", Some("P"), Cause::ServiceLoader),
            ("H.help P.serve A.main", None, Cause::ServiceLoader),
            ("H.other A.main", None, Cause::Unexplained),
            ("H.hashCode java/util/HashMap.put A.main", Some("H"), Cause::LibraryCallback),
        ] {
            let stack = stack(frames);
            causes.add(&stack, receiver, &[]);
            assert_eq!(causes.by_method[&stack[0].method()], expected, "{frames}");
        }
    }
}

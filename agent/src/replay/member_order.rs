//! The order in which reflection lists methods and constructors, which follows addresses inside the JVM.
//!
//! Sorting them would change the recorded program's view. So the order is logged: the place of each, by name.

use wiretap_history::{Input, Source};

use super::{divergence, is_observed, serial, system};
use crate::agent;
use crate::jvm::{Env, Field, Global, NativeCall, Object};

/// The fields of a `Method` or `Constructor` that spell it. JNI's way to the method would initialise its class.
struct Spelling {
    parameters: Field<Global>,
    /// The name and the result, unless it is a constructor.
    of_method: Option<[Field<Global>; 2]>,
}

impl Spelling {
    fn of(env: Env, member: Object) -> Option<Spelling> {
        let class = env.class_of(member);
        let of_method = match &*agent().jvmti.class_name(class) {
            "java/lang/reflect/Method" => Some([
                env.field(class, c"name", c"Ljava/lang/String;")?,
                env.field(class, c"returnType", c"Ljava/lang/Class;")?,
            ]),
            _ => None,
        };
        Some(Spelling { parameters: env.field(class, c"parameterTypes", c"[Ljava/lang/Class;")?, of_method })
    }

    fn name_and_descriptor(&self, env: Env, member: Object) -> Option<(String, String)> {
        let (jvmti, parameters) = (agent().jvmti, self.parameters.get(env, member)?);
        let parameter =
            |index| env.frame(|env| Some(jvmti.class_descriptor(env.element(parameters, index)?)));
        let parameters = (0..env.array_length(parameters)).map(parameter).collect::<Option<String>>()?;
        let (name, result) = match &self.of_method {
            Some([name, result]) => {
                (env.string(name.get(env, member)?), jvmti.class_descriptor(result.get(env, member)?))
            }
            None => ("<init>".into(), "V".into()),
        };
        Some((name, format!("({parameters}){result}")))
    }
}

/// Wraps `Class.getDeclaredMethods0` and `getDeclaredConstructors0`.
pub fn listed(call: &NativeCall) -> i64 {
    let (env, agent) = (call.env, agent());
    let result = call.proceed_to_object();
    let is_kept = agent.plan.serves_inputs;
    let wanted =
        |&array: &_| (is_kept || is_observed()) && agent.java.get().is_some() && env.array_length(array) > 1;
    let Some(array) = result.filter(wanted) else { return call.returning(result) };

    let count = env.array_length(array);
    env.reserve_references(count + 16);
    let mut sorted: Vec<_> =
        (0..count).filter_map(|index| Some((index, env.element(array, index)?))).collect();
    let Some(spelling) = Spelling::of(env, sorted[0].1) else { return call.returning(result) };
    if agent.plan.revision == 0 {
        env.reflected_method(sorted[0].1);
    }
    env.despite_exception(|| {
        sorted.sort_by_cached_key(|&(_, member)| env.frame(|env| spelling.name_and_descriptor(env, member)));
    });
    let places: Vec<u8> = sorted.iter().flat_map(|&(index, _)| (index as u16).to_le_bytes()).collect();

    let arrange = |recorded: &[u8]| {
        if recorded != places {
            for (place, &(_, member)) in recorded.as_chunks().0.iter().zip(&sorted) {
                env.set_element(array, u16::from_le_bytes(*place).into(), Some(member));
            }
        }
    };

    if is_kept {
        // The JDK caches listings softly, and class loading asks for them too, so they come at no fixed moment.
        let class = call.receiver();
        let is_constructors = spelling.of_method.is_none();
        // A class's hash follows from its name and loader.
        let key = format!("{:x} {is_constructors} {count}", agent.jvmti.hash_code(class));
        system::fact(key.as_bytes(), &places).map(arrange);
        return call.returning(result);
    }
    let real = Input { source: Source::MemberOrder, value: count as i64, bytes: &places };
    serial().inputs.exchange(env, real, |recorded| {
        if recorded.bytes.len() != places.len() {
            let expected = format!("a class with {} methods", recorded.value);
            divergence::diverged(env, &expected, &format!("one with {count}"));
        }
        arrange(recorded.bytes);
    });
    call.returning(result)
}

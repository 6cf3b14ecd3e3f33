//! The order in which reflection lists methods and constructors, which follows addresses inside the JVM.
//!
//! Sorting them would change the recorded program's view. So the order is logged: the place of each, by name.

use wiretap_history::{Input, Source};

use super::{divergence, is_observed, serial, system};
use crate::agent;
use crate::jvm::NativeCall;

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
    sorted.sort_by_cached_key(|&(_, member)| agent.jvmti.method_name(env.reflected_method(member)));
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
        let is_constructors = agent.jvmti.method_name(env.reflected_method(sorted[0].1)).0 == "<init>";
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

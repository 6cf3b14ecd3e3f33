//! Reads off a stack how its top method came to be called.

use crate::Frame;
use crate::rows::Via;

/// The way from the nearest traced frame to the top of a stack.
#[derive(Debug, PartialEq)]
pub struct Route<'s> {
    /// That frame, if there is one.
    pub caller: Option<&'s Frame>,
    /// The untraced frames in between, innermost first.
    pub between: &'s [Frame],
    /// What made the last step.
    pub via: Via,
    /// The innermost of those frames that is more than the means of that step.
    pub through: Option<&'s Frame>,
    /// The frame of a lambda's class that took part in that step.
    pub lambda: Option<&'s Frame>,
}

/// The methods under a thread's or a finalizer's first, by their class and name.
const STARTERS: [(&str, &str); 8] = [
    ("java/lang/Thread", "run"),
    ("java/lang/VirtualThread", "run"),
    ("java/lang/ThreadBuilders$", "run"),
    ("jdk/internal/vm/Continuation", "enter"),
    ("jdk/internal/misc/InnocuousThread", "run"),
    ("java/lang/ref/Finalizer", ""),
    ("java/lang/System$", "invokeFinalize"),
    ("java/lang/Thread", "dispatchUncaughtException"),
];

/// What a frame is the means of, if it only passes a call on.
fn means(frame: &Frame) -> Option<Via> {
    let is_in = |packages: &[&str]| packages.iter().any(|package| frame.class.starts_with(package));
    match (&*frame.class, &*frame.name) {
        (class, _) if class.contains("$$Lambda") => Some(Via::Lambda),
        ("java/lang/reflect/Method" | "java/lang/reflect/Constructor", _) => Some(Via::Reflection),
        ("java/lang/Class" | "java/lang/reflect/ReflectAccess", "newInstance") => Some(Via::Reflection),
        _ if is_in(&["jdk/internal/reflect/", "sun/reflect/"]) => Some(Via::Reflection),
        (class, _) if is_in(&["java/lang/invoke/"]) || class.contains("$$InjectedInvoker") => {
            Some(Via::Handle)
        }
        _ => None,
    }
}

impl<'s> Route<'s> {
    /// `stack` starts with the method that was called, and reaches at least to the next traced one.
    /// `target` is the name of the method that the latter's instruction calls, if that is known.
    pub fn of(stack: &'s [Frame], target: Option<&str>) -> Route<'s> {
        let (callee, below) =
            stack.split_first().map_or((None, stack), |(callee, below)| (Some(callee), below));
        let (between, traced) =
            below.split_at(below.iter().position(|frame| frame.is_traced).unwrap_or(below.len()));
        let (step, rest) =
            between.split_at(between.iter().take_while(|frame| means(frame).is_some()).count());
        let (caller, with) = (traced.first(), |via| step.iter().find(|frame| means(frame) == Some(via)));

        let starts = |frame: &Frame| {
            means(frame).is_some()
                || STARTERS
                    .iter()
                    .any(|(class, name)| frame.class.starts_with(class) && frame.name.starts_with(name))
        };
        // The JVM asks a loader for a class in the middle of any instruction.
        let outermost = between.last().or(callee).map_or("", |frame| &*frame.name);
        let is_upcall = outermost == "loadClass" && target.is_some_and(|target| target != outermost);
        let via =
            match [Via::Reflection, Via::Lambda, Via::Handle].into_iter().find(|&via| with(via).is_some()) {
                _ if callee.is_some_and(|callee| callee.name == "<clinit>") || is_upcall => Via::Jvm,
                _ if caller.is_none() && rest.iter().all(starts) => Via::Jvm,
                Some(via) => via,
                None if below.first().is_some_and(|frame| frame.is_native) => Via::Native,
                None => Via::Direct,
            };
        Route { caller, between, via, through: rest.first(), lambda: with(Via::Lambda) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stack;

    #[test]
    fn each_way_of_calling_is_told_apart() {
        for (frames, target, via, through) in [
            ("A.g A.f", "g", Via::Direct, None),
            ("A.compare java/util/TimSort.sort java/util/Arrays.sort A.f", "sort", Via::Direct, Some("sort")),
            ("A.g A$$Lambda$1.accept A.f", "accept", Via::Lambda, None),
            (
                "A.g A$$Lambda$1.accept java/util/ArrayList.forEach A.f",
                "forEach",
                Via::Lambda,
                Some("forEach"),
            ),
            ("A.g java/lang/invoke/LambdaForm$MH.invoke A.f", "invokeExact", Via::Handle, None),
            (
                "A.g java/lang/invoke/LambdaForm$MH.invoke java/lang/reflect/Method.invoke A.f",
                "invoke",
                Via::Reflection,
                None,
            ),
            ("A.g A.native A.f", "native", Via::Native, None),
            ("A.main", "", Via::Jvm, None),
            ("B.<clinit> A.f", "g", Via::Jvm, None),
            ("A.g A$$Lambda$1.run java/lang/Thread.run", "", Via::Jvm, Some("run")),
            ("A.call java/util/concurrent/FutureTask.run java/lang/Thread.run", "", Via::Direct, Some("run")),
            ("L.findClass java/lang/ClassLoader.loadClass A.f", "g", Via::Jvm, Some("loadClass")),
            ("L.findClass java/lang/ClassLoader.loadClass A.f", "loadClass", Via::Direct, Some("loadClass")),
        ] {
            let stack = stack(frames);
            let route = Route::of(&stack, Some(target));
            assert_eq!((route.via, route.through.map(|frame| &*frame.name)), (via, through), "{frames}");
        }
    }
}

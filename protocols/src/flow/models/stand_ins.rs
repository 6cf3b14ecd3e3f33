//! Finds plain bytecode that does what a method of the JDK does.
//!
//! That is the method itself, an interface's default, or Java from `java-shim/protocols`. There, the static method
//! `Owner_name` stands in for `name` of the JDK's `Owner` and its subtypes, and takes any receiver first.

use wiretap_bytecode::access::{ABSTRACT, NATIVE};
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::{Class, ClassPath, Method};

use super::is_transparent_class;
use crate::flow::machine::Machine;
use crate::flow::notes::callbacks;
use crate::flow::object::{Key, Type, Value};
use crate::flow::state::State;

const CLASSES: [&[u8]; 3] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/wiretap/standins/Gathering.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/wiretap/standins/Operations.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/wiretap/standins/Pipe.class")),
];
const PIPE: &[u8] = b"Lwiretap/standins/Pipe;";
const STREAM: &[u8] = b"Ljava/util/stream/Stream;";

/// The longest list whose sorting is followed. Unknown keys give a state for each order.
const MOST_SORTED: usize = 5;

pub fn load_stand_ins(classes: &ClassPath) -> Vec<Class> {
    CLASSES.into_iter().filter_map(|bytes| classes.add_to_jdk(bytes).ok()).collect()
}

pub fn is_stand_in(class: Class) -> bool {
    class.package() == b"wiretap/standins"
}

/// Whether the instances of `class` pass for streams.
pub fn is_pipe(class: Class) -> bool {
    class.name() == &PIPE[1..PIPE.len() - 1]
}

impl Machine<'_> {
    pub(super) fn stand_in(&self, state: &State, method: Method, arguments: &[Value]) -> Option<Method> {
        let is_of_use = self.precision.selective_depth.is_none() || state.reaches_tracked(arguments);
        let takes_callback = arguments.len() > 1 && arguments.last().is_some_and(|&it| state.is_private(it));
        let default =
            |owner: &'static [u8], descriptor| self.program.class(owner)?.method(method.name, descriptor);
        let class = method.class;
        let stand_in = match method.name {
            _ if is_stand_in(class) => Some(method),
            _ if let Some(written) = self.written_stand_in(state, method, arguments, is_of_use) => {
                Some(written)
            }
            _ if !is_of_use && class.name() != b"java/util/Objects" => None,
            _ if is_transparent_class(class) || class.package() == b"java/util/function" => Some(method),
            _ if class.name() == b"java/util/Comparator" => Some(method),
            b"requireNonNull" | b"requireNonNullElse" | b"isNull" | b"nonNull"
                if class.name() == b"java/util/Objects" =>
            {
                Some(method)
            }
            b"forEach" | b"computeIfAbsent" if takes_callback && class.inherits(b"java/util/Map") => {
                default(b"java/util/Map", method.descriptor)
            }
            b"computeIfPresent" | b"compute" | b"merge"
                if takes_callback
                    && state.shape(arguments[0]).is_some()
                    && state.is_private(arguments[0]) =>
            {
                default(b"java/util/Map", method.descriptor)
            }
            b"forEach" if takes_callback => {
                default(b"java/lang/Iterable", b"(Ljava/util/function/Consumer;)V")
            }
            b"forEachRemaining" if takes_callback => default(b"java/util/Iterator", method.descriptor),
            b"removeIf" if takes_callback => default(b"java/util/Collection", method.descriptor),
            _ => None,
        };
        stand_in.filter(|method| !method.is(ABSTRACT | NATIVE))
    }

    fn written_stand_in(
        &self,
        state: &State,
        method: Method,
        arguments: &[Value],
        is_of_use: bool,
    ) -> Option<Method> {
        let wanted = Signature::parse(method.descriptor).ok()?;
        let skipped = usize::from(!method.is_static());
        let class_of = |value| match state.object(value)?.kind {
            Type::Exactly(class) => Some(class),
            _ => None,
        };
        let fits = |candidate: &Method| {
            let owner = candidate.name.strip_suffix(method.name).and_then(|it| it.strip_suffix(b"_"));
            let Some((owner, signature)) = owner.zip(Signature::parse(candidate.descriptor).ok()) else {
                return false;
            };
            let is_owner = |class: Class| {
                class.name().starts_with(b"java/") && class.name()[class.package().len() + 1..] == *owner
            };
            // A stream reads its source and calls its callbacks as any other code would, so those may be shared.
            let makes_pipe = signature.result == PIPE;
            let takes_pipe = signature.parameters().next() == Some(PIPE);
            let suits = |(parameter, &value): (&[u8], &Value)| match parameter {
                PIPE => state.is_private(value) && class_of(value).is_some_and(is_pipe),
                _ => makes_pipe || takes_pipe || state.object(value).is_none_or(|it| !it.is_shared),
            };
            let as_declared = |parameter| if parameter == PIPE { STREAM } else { parameter };
            method.class.supertypes().any(is_owner)
                && signature.parameters().skip(skipped).map(as_declared).eq(wanted.parameters())
                && signature.parameters().zip(arguments).all(suits)
                && (is_of_use || makes_pipe && !self.is_library())
        };
        let written = self.program.stand_ins().iter().flat_map(|class| class.methods()).find(fits)?;
        let overrides =
            |&receiver: &Value| class_of(receiver).is_some_and(|it| callbacks(it).next().is_some());
        let is_worth_sorting = |list| {
            state.elements(list, Key::Size).is_some_and(|it| it.len() <= MOST_SORTED)
                && state.reaches_tracked(arguments)
        };
        let is_refused = arguments[..skipped].iter().any(overrides)
            || method.name == b"sort" && !is_worth_sorting(arguments[0]);
        (!is_refused).then_some(written)
    }
}

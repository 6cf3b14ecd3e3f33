//! The current thread's stack, as recorders see it.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::Names;
use wiretap_recorders::Frame;

use crate::jvm::{Env, Method};
use crate::wiretaps::SHIM;
use crate::{agent, mounts};

/// The JVM's own limit for a stack trace.
const DEEPEST: usize = 1024;

/// What is known of each method that has been on a stack; `None` for the shim's.
#[derive(Default)]
pub struct Frames(Mutex<FxHashMap<Method, Option<Frame>>>);

impl Frames {
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    pub fn whole_stack(&self, env: Env, names: &Names) -> Vec<Frame> {
        let frames = own_frames(DEEPEST).into_iter();
        frames
            .filter_map(|(method, offset)| {
                Some(with_line(self.describe(env, names, method)?, method, offset))
            })
            .collect()
    }

    /// The top of the stack, down to the first traced frame under the top one. Only that has its line.
    pub fn to_caller(&self, env: Env, names: &Names) -> Vec<Frame> {
        let mut stack = Vec::new();
        // Most callers are near, under the shim's own frames.
        for depth in [8, 64, DEEPEST] {
            let frames = own_frames(depth);
            stack.clear();
            for &(method, offset) in &frames {
                match self.describe(env, names, method) {
                    Some(frame) if frame.is_traced && !stack.is_empty() => {
                        stack.push(with_line(frame, method, offset));
                        return stack;
                    }
                    frame => stack.extend(frame),
                }
            }
            if frames.len() < depth {
                break;
            }
        }
        stack
    }

    fn describe(&self, env: Env, names: &Names, method: Method) -> Option<Frame> {
        self.0.lock().entry(method).or_insert_with(|| env.frame(|env| describe(env, names, method))).clone()
    }
}

fn own_frames(most: usize) -> Vec<(Method, i64)> {
    if mounts::is_stack_hidden() {
        agent().output.skip("callers", "the JVM shows none while it mounts or unmounts a virtual thread");
    }
    agent().jvmti.frames(None, most)
}

fn with_line(frame: Frame, method: Method, offset: i64) -> Frame {
    let line = agent().jvmti.line(method, offset).map(|line| line as u32);
    Frame { line, ..frame }
}

fn describe(env: Env, names: &Names, method: Method) -> Option<Frame> {
    let (agent, jvmti) = (agent(), agent().jvmti);
    let declaring = jvmti.declaring_class(env, method)?;
    let in_jvm = Some(jvmti.class_name(declaring)).filter(|name| !name.as_bytes().starts_with(SHIM))?;
    let (class, (name, descriptor)) = (agent.generated.exported_name(&in_jvm), jvmti.method_name(method));
    let is_glue = class.starts_with("java/lang/invoke/")
        && (class.contains("LambdaForm$") || class.ends_with("$Holder"));
    let is_annotated_hidden = matches!((&*class, &*name), ("java/lang/Thread", "runWith"))
        || class.starts_with("jdk/internal/reflect/Direct") && name == "invokeImpl";
    // A hidden class's list starts with a loader that is made up.
    let (loader, place) = (agent.java().origins.id_of(env, declaring), usize::from(in_jvm.contains('.')));
    let is_traced =
        names.named(&class).any(|class| class.traced && class.loaders.get(place) == Some(&loader));
    Some(Frame {
        is_traced,
        is_hidden: in_jvm.contains('.') || class.contains("$$Lambda") || is_glue || is_annotated_hidden,
        is_native: jvmti.is_native(method),
        file: jvmti.source_file(declaring),
        line: None,
        class,
        name,
        descriptor,
    })
}

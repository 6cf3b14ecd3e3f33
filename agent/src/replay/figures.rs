//! What the JVM itself tells the program of the time, the machine and its own state.

use std::ffi::CStr;

use wiretap_history::Source;

use super::inputs::DataLog;
use super::time::{self, Reading};
use super::{is_observed, serial};
use crate::jvm::NativeCall;
use crate::{agent, debug};

/// Serves a clock. `show` puts virtual time in the method's terms.
fn clock(call: &NativeCall, source: Source, show: impl FnOnce(Reading) -> i128) -> i64 {
    let time = time::read(call.env).map_or_else(|| call.proceed(), |reading| show(reading) as i64);
    serial().inputs.serve(call.env, source, time)
}

/// Wraps `System.nanoTime`.
pub fn nano_time(call: &NativeCall) -> i64 {
    clock(call, Source::NanoTime, |now| now.monotonic.as_nanos() as i128)
}

/// Wraps `System.currentTimeMillis`.
pub fn current_time_millis(call: &NativeCall) -> i64 {
    clock(call, Source::CurrentTimeMillis, |now| now.date.as_millis() as i128)
}

/// Wraps `VM.getNanoTimeAdjustment`.
pub fn instant(call: &NativeCall) -> i64 {
    clock(call, Source::Instant, |now| {
        let seconds = i128::from(now.date.as_secs()) - i128::from(call.number(1));
        // The JDK asks again with a nearer offset.
        if seconds.abs() >= 1 << 32 {
            -1
        } else {
            seconds * 1_000_000_000 + i128::from(now.date.subsec_nanos())
        }
    })
}

/// Wraps a method whose result is a number that differs from run to run.
pub fn figure(call: &NativeCall) -> i64 {
    serial().inputs.serve(call.env, Source::RuntimeFigure, call.proceed())
}

/// `Wiretap.figure`, for such a number that Java code has worked out.
pub fn computed(call: &NativeCall) -> i64 {
    serial().inputs.serve(call.env, Source::RuntimeFigure, call.number(1))
}

/// Wraps a method that returns a `MemoryUsage`.
pub fn memory_usage(call: &NativeCall) -> i64 {
    const FIELDS: [&CStr; 4] = [c"init", c"used", c"committed", c"max"];
    let (env, usage) = (call.env, call.proceed_to_object());
    if let Some(usage) = usage {
        for field in FIELDS.into_iter().filter_map(|name| env.field::<i64>(env.class_of(usage), name, c"J")) {
            field.set(env, usage, serial().inputs.serve(env, Source::RuntimeFigure, field.get(env, usage)));
        }
    }
    call.returning(usage)
}

/// Wraps `Unsafe.getLoadAverage`, which fills a `double[]`.
pub fn load_average(call: &NativeCall) -> i64 {
    let (env, count) = (call.env, figure(call));
    if let Some(array) = call.object(1).filter(|_| !env.is_throwing()) {
        let serve = |real: f64| serial().inputs.serve(env, Source::RuntimeFigure, real.to_bits() as i64);
        let served: Vec<f64> =
            env.doubles(array).into_iter().map(|real| f64::from_bits(serve(real) as u64)).collect();
        env.set_doubles(array, &served);
    }
    count
}

/// Wraps a method that fills a `long[]` with a figure for each thread of another.
pub fn of_threads(call: &NativeCall) -> i64 {
    let env = call.env;
    call.proceed();
    if let Some(array) = call.object(2).filter(|_| !env.is_throwing()) {
        let serve = |real| serial().inputs.serve(env, Source::RuntimeFigure, real);
        env.set_longs(array, &env.longs(array).into_iter().map(serve).collect::<Vec<_>>());
    }
    0
}

/// Wraps a method that lists the JVM's options, among which a replay has its own.
pub fn jvm_options(call: &NativeCall) -> i64 {
    let (env, real) = (call.env, call.proceed_to_object());
    let Some(real) = real.filter(|_| is_observed()) else { return call.returning(real) };
    let option = |index| env.frame(|env| env.element(real, index).map(|option| env.modified_utf8(option)));
    let options = DataLog(env).vector((0..env.array_length(real)).filter_map(option).flatten().collect());
    let options =
        options.split_inclusive(|&byte| byte == 0).filter_map(|text| CStr::from_bytes_with_nul(text).ok());
    call.returning(env.new_strings(&options.collect::<Vec<_>>()))
}

/// `Wiretap.threadMade`. Debuggers and monitoring tools make threads too, and so take ids.
pub fn thread_made(call: &NativeCall) -> i64 {
    let (env, threads) = (call.env, &agent().java().threads);
    let Some(thread) = call.object(1) else { return 0 };
    if debug::is_guest() {
        threads.give_back_id(env, thread);
    } else {
        let real = threads.id(env, thread);
        let id = serial().inputs.serve(env, Source::ThreadId, real);
        threads.set_id(env, thread, id);
        if id > real {
            threads.change_next_id(env, |next| next.max(id + 1));
        }
    }
    0
}

//! What the engine may ask of the JVM for a diagnosis or a profile.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Mutex, PoisonError},
};

use engine::caller::{Caller, Census, Thread, UNKNOWN};
use jni::{
    Env, JValue, jni_sig, jni_str,
    objects::{JObjectArray, JString},
    signature::MethodSignature,
    strings::JNIStr,
};
use once_cell::sync::Lazy;

use crate::{
    jvmti::{self, StackFrame},
    pinning, raw, runtime,
};

/// Most calls come from the program within the first number of frames, and all within the second.
const DEPTHS: [usize; 2] = [6, 16];

/// More stacks than this are forgotten, as those of a recursion could be many.
const MOST_STACKS: usize = 1 << 16;

pub struct Jvm;

/// The method of the API that the program has called, and its own file and line.
#[derive(Clone, Copy)]
struct Site {
    call: &'static str,
    place: &'static str,
}

/// The sites of the stacks that have been seen. That of a stack is `None` if it lies deeper.
#[derive(Default)]
struct Sites {
    by_stack: HashMap<Box<[StackFrame]>, Option<Site>>,
    all: BTreeSet<&'static str>,
}

impl Sites {
    fn lasting(&mut self, text: String) -> &'static str {
        let text = self.all.get(&*text).copied().unwrap_or_else(|| text.leak());
        self.all.insert(text);
        text
    }
}

fn with_sites<T>(work: impl FnOnce(&mut Sites) -> T) -> T {
    static SITES: Lazy<Mutex<Sites>> = Lazy::new(Mutex::default);
    work(&mut SITES.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Calls a static method of `Bridge` that returns strings. Whatever it throws is dropped.
fn ask(
    name: &JNIStr,
    signature: MethodSignature<'_, '_>,
    arguments: &[JValue<'_>],
) -> Option<Vec<String>> {
    let call = |env: &mut Env<'_>| -> jni::errors::Result<_> {
        let array = env.call_static_method(runtime::bridge(), name, signature, arguments)?.l()?;
        let array = env.cast_local::<JObjectArray<JString>>(array)?;
        (0..array.len(env)?)
            .map(|index| {
                let element = array.get_element(env, index)?;
                let text = element.try_to_string(env);
                env.delete_local_ref(element);
                text
            })
            .collect()
    };
    runtime::vm().attach_current_thread_for_scope(call).ok()
}

/// Java takes microseconds to find a line, so it is asked once for each stack.
fn site() -> Site {
    let mut frames = [StackFrame::default(); DEPTHS[1]];
    for depth in DEPTHS {
        let stack = &mut frames[..depth];
        let known = jvmti::stack(stack)
            .ok()
            .and_then(|()| with_sites(|it| it.by_stack.get(stack).copied()));
        match known {
            Some(Some(site)) => return site,
            Some(None) if depth < DEPTHS[1] => continue,
            _ => {}
        }
        let Some([index, call, place]) =
            ask(jni_str!("site"), jni_sig!("()[Ljava/lang/String;"), &[])
                .and_then(|it| <[String; 3]>::try_from(it).ok())
        else {
            break;
        };
        let is_within = index
            .parse()
            .is_ok_and(|index: usize| index < depth && stack[0] != StackFrame::default());
        return with_sites(|sites| {
            let site = Site { call: sites.lasting(call), place: sites.lasting(place) };
            if sites.by_stack.len() >= MOST_STACKS {
                sites.by_stack.clear();
            }
            sites.by_stack.insert((*stack).into(), is_within.then_some(site));
            site
        });
    }
    Site { call: "an unknown call", place: UNKNOWN }
}

impl Caller for Jvm {
    fn site(&self) -> &'static str {
        site().place
    }

    fn call(&self) -> &'static str {
        site().call
    }

    fn thread(&self) -> String {
        ask(jni_str!("threadName"), jni_sig!("()[Ljava/lang/String;"), &[])
            .unwrap_or_default()
            .concat()
    }

    fn census(&self, all_exceptions: bool) -> Option<Census> {
        let words = ask(
            jni_str!("census"),
            jni_sig!("(Z)[Ljava/lang/String;"),
            &[JValue::Bool(all_exceptions)],
        )?;
        let (fingerprint, rest) = words.split_first()?;
        let thread = |fields: &[String]| {
            let [id, name, is_inside, is_closing, call, site, exception] =
                <[String; 7]>::try_from(fields.to_vec()).ok()?;
            let (id, is_inside, is_closing) =
                (id.parse().ok()?, is_inside.parse().ok()?, is_closing.parse().ok()?);
            Some(Thread { id, name, is_inside, is_closing, call, site, exception })
        };
        Some(Census {
            fingerprint: fingerprint.parse().ok()?,
            threads: rest.chunks(7).map(thread).collect::<Option<_>>()?,
        })
    }

    fn is_pinned_alone(&self) -> bool {
        raw::is_pinned() && !pinning::pins_regions()
    }
}

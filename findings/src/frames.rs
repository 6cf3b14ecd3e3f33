//! Turns a history's methods, sites and stacks into the frames that people know from Java.

use wiretap_history::{self as history, CallStack, Class, Member, MethodId, Names, Operation, SiteId};

use crate::Frame;

fn frame(class: &Class, method: &Member, line: u16) -> Frame {
    Frame::new(class.name(), class.text(method.name), Some(class.text(class.source_file)), Some(line.into()))
}

/// A method, without a line.
pub fn of_method(id: MethodId, names: &Names) -> Option<Frame> {
    at(id, Spot::Unknown, names)
}

/// The line of `site`.
pub fn of_site(site: SiteId, names: &Names) -> Option<Frame> {
    let (class, site) = names.site(site)?;
    Some(frame(class, class.methods.get(usize::from(site.method))?, site.line))
}

/// Where a thread is in its innermost method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spot {
    /// That is not known.
    #[default]
    Unknown,
    /// At its first line.
    Start,
    /// At this site.
    Site(SiteId),
}

/// The traced methods of `stack`, innermost first. `spot` counts unless the innermost is in a call.
pub fn of_stack(stack: &CallStack, spot: Spot, names: &Names) -> Vec<Frame> {
    let mut spot = spot;
    let mut frames = Vec::new();
    for &entry in stack.frames.iter().rev() {
        match entry {
            history::Frame::Call(site) => spot = Spot::Site(site),
            history::Frame::Method(method) => frames.extend(at(method, std::mem::take(&mut spot), names)),
        }
    }
    frames
}

fn at(id: MethodId, spot: Spot, names: &Names) -> Option<Frame> {
    let (class, method) = names.method(id)?;
    match spot {
        Spot::Site(site) if names.method_of(site) == Some(id) => of_site(site, names),
        Spot::Start => Some(frame(class, method, method.line)),
        _ => Some(frame(class, method, 0)),
    }
}

/// The method that the innermost frame is calling, as in `java.lang.Thread.join`, if it is in a call.
pub fn callee(stack: &CallStack, names: &Names) -> Option<String> {
    let &history::Frame::Call(site) = stack.frames.last()? else { return None };
    let (class, site) = names.site(site)?;
    let (Operation::Call(callee) | Operation::SuperCall(callee)) = site.operation else { return None };
    Some(format!("{}.{}", class.text(callee.owner).replace('/', "."), class.text(callee.name)))
}

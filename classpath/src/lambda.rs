//! The objects that `LambdaMetafactory` makes.

use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, MemberRef, Result};

use crate::Class;

/// What an `invokedynamic` for a lambda or a method reference makes of the values that it captures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lambda {
    /// The interface that the object implements.
    pub interface: &'static [u8],
    /// The name of the method that it implements.
    pub name: &'static [u8],
    /// The erased descriptor of that method.
    pub descriptor: &'static [u8],
    /// The captured values are this signature's parameters.
    pub captures: Signature<'static>,
    /// How `target` is called.
    pub kind: HandleKind,
    /// Takes the captured values and then the arguments, each boxed, unboxed or widened as needed.
    pub target: MemberRef<'static>,
}

/// The instruction that a method handle behaves as (JVMS 5.4.3.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    /// `invokevirtual` or `invokeinterface`.
    Virtual,
    /// `invokestatic`.
    Static,
    /// `invokespecial`.
    Special,
    /// `new`, and then the constructor.
    Constructor,
}

impl Class {
    /// The lambda that the call site at `index` in this class's pool makes, unless it does something else.
    pub fn lambda(self, index: u16) -> Result<Option<Lambda>> {
        let (site, bootstrap) = (self.file().pool.member_ref(index)?, self.file().bootstrap(index)?);
        let captures = Signature::parse(site.descriptor)?;
        let (
            b"java/lang/invoke/LambdaMetafactory",
            &[Constant::MethodType(descriptor), Constant::MethodHandle(kind, target), ..],
            [b'L', interface @ .., b';'],
        ) = (bootstrap.method.owner, &bootstrap.arguments[..], captures.result)
        else {
            return Ok(None);
        };
        let kind = match kind {
            5 | 9 => HandleKind::Virtual,
            6 => HandleKind::Static,
            7 => HandleKind::Special,
            8 => HandleKind::Constructor,
            _ => return Ok(None),
        };
        Ok(Some(Lambda { interface, name: site.name, descriptor, captures, kind, target }))
    }
}

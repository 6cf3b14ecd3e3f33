//! The probes of a replay's traps.

use wiretap_bytecode::descriptor::slots;
use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Instruction, Member, Result, access, decode_utf8};
use wiretap_history::steering::Place;

use super::assembler::Probe;
use super::findings::Around;
use super::method::MethodTap;

/// Stands for the index of a static field, whose base is null.
const STATIC: i32 = -1;
/// Stands for the index of an instruction whose operands are not shown.
pub const UNKNOWN: i32 = -2;

/// Those of `places` that lie in a class, with their indexes.
pub fn in_class<'p>(places: &'p [Place], name: &[u8]) -> impl Iterator<Item = (usize, &'p Place)> + use<'p> {
    let name = if places.is_empty() { String::new() } else { decode_utf8(name).into_owned() };
    let first = places.partition_point(|place| !matches!(place, Place::Code { class, .. } if *class >= name));
    let is_inside =
        move |(_, place): &(_, &Place)| matches!(place, Place::Code { class, .. } if *class == name);
    places.iter().enumerate().skip(first).take_while(is_inside)
}

/// The index and offset of those that lie in a method, and whether each is after its instruction.
pub fn in_method(places: &[Place], file: &ClassFile, own: &Member) -> Vec<(u32, i32, bool)> {
    let inside = |(number, place): (usize, &Place)| match place {
        Place::Code { method, offset, is_after, .. }
            if *method == decode_utf8(own.name) + decode_utf8(own.descriptor) =>
        {
            Some((number as u32, *offset, *is_after))
        }
        _ => None,
    };
    in_class(places, file.name).filter_map(inside).collect()
}

impl MethodTap<'_, '_, '_, '_> {
    /// The code around an instruction or, for `None`, at the method's entry and before its returns.
    pub fn traps_around(&mut self, instruction: Option<&Instruction>) -> Result<Around> {
        let mut around = Around::default();
        let wanted = instruction.map_or(-1, |instruction| instruction.offset as i32);
        for &(number, _, is_after) in self.traps.clone().iter().filter(|&&(_, offset, _)| offset == wanted) {
            let is_synchronized = self.method.access & access::SYNCHRONIZED != 0;
            let (is_static, file, assembler) = (self.is_static(), self.class.file, &mut self.class.assembler);
            match (instruction, is_after) {
                (Some(instruction), false) => self.push_operands(instruction)?,
                (Some(Instruction { opcode: MONITORENTER, .. }), true) => {
                    around.before.push(DUP);
                    assembler.begin(&[ICONST_0]);
                }
                (None, false) if is_synchronized && is_static => {
                    _ = assembler.begin(&[]).own_class(file)?.int(0)
                }
                (None, false) if is_synchronized => _ = assembler.begin(&[ALOAD_0, ICONST_0]),
                _ => _ = assembler.begin(&[ACONST_NULL]).int(UNKNOWN as u32),
            }
            let code = self.class.assembler.int(number).call(Probe::Trap)?;
            if is_after { &mut around.after } else { &mut around.before }.extend(code);
        }
        Ok(around)
    }

    /// Begins an insertion that pushes the base and the index of an access.
    fn push_operands(&mut self, access: &Instruction) -> Result<()> {
        let is_wide = match access.opcode {
            GETSTATIC..=PUTFIELD => {
                slots(self.class.file.pool.member_ref(access.constant())?.descriptor) == 2
            }
            opcode => matches!(opcode, LASTORE | DASTORE),
        };
        let assembler = &mut self.class.assembler;
        match (access.opcode, is_wide) {
            // Reading the field runs any initialiser first, as the access's event came after that too.
            (GETSTATIC | PUTSTATIC, _) => assembler
                .begin(&[])
                .with(GETSTATIC, access.constant())
                .ops(&[if is_wide { POP2 } else { POP }, ACONST_NULL])
                .int(STATIC as u32),
            (GETFIELD, _) => assembler.begin(&[DUP, ICONST_0]),
            // A constructor may not show an object that is not yet initialised.
            (PUTFIELD, false) if self.method.name != b"<init>" => assembler.begin(&[DUP2, POP, ICONST_0]),
            (PUTFIELD, true) if self.method.name != b"<init>" => {
                assembler.begin(&[DUP2_X1, POP2, DUP_X2, ICONST_0])
            }
            (IALOAD..=SALOAD, _) => assembler.begin(&[DUP2]),
            (IASTORE..=SASTORE, false) => assembler.begin(&[DUP_X2, POP, DUP2_X1]),
            (IASTORE..=SASTORE, true) => assembler.begin(&[DUP2_X2, POP2, DUP2_X2]),
            _ => assembler.begin(&[ACONST_NULL]).int(UNKNOWN as u32),
        };
        Ok(())
    }
}

//! Classes. Each is wrapped in its length, so that later releases can add fields.

use super::wire::{Cursor, Put, narrow, step, take_step};
use crate::error::Flaw;
use crate::{Class, Member, MemberRef, Operation, Site, Text, ValueType};

const FIELD: u64 = 0;
const ELEMENT: u64 = 1;
const CALL: u64 = 2;
const SUPER_CALL: u64 = 3;
const ALLOCATE: u64 = 4;
const JUMP: u64 = 5;
const MONITOR: u64 = 6;
const HANDLER: u64 = 7;

/// What a class's first site is stored against.
const BEFORE_SITES: Site = Site { method: 0, offset: 0, line: 0, operation: Operation::Jump };

pub fn encode(class: &Class, out: &mut Vec<u8>) {
    let mut body = Vec::new();
    body.put_bytes(&class.strings);
    for text in [&class.name, &class.superclass, &class.source_file] {
        put_text(&mut body, text);
    }
    body.put_list(class.interfaces.iter(), put_text);
    body.put_list(class.loaders.iter().copied(), Put::put_number);
    body.put_number(class.traced);
    body.put_number(class.checksum);
    body.put_number(class.first_method);
    body.put_list(class.methods.iter(), put_member);
    body.put_number(class.first_field);
    body.put_list(class.fields.iter(), put_member);
    body.put_number(class.first_site);
    let mut previous = &BEFORE_SITES;
    body.put_list(class.sites.iter(), |body, site| {
        put_site(body, previous, site);
        previous = site;
    });
    out.put_bytes(body);
}

pub fn decode(from: &mut Cursor) -> Result<Class, Flaw> {
    let body = &mut Cursor(from.bytes()?);
    let mut previous = BEFORE_SITES;
    Ok(Class {
        strings: body.string()?,
        name: take_text(body)?,
        superclass: take_text(body)?,
        source_file: take_text(body)?,
        interfaces: body.list(take_text)?,
        loaders: body.list(Cursor::number::<u32>)?,
        traced: body.flag()?,
        checksum: body.number()?,
        first_method: body.number()?,
        methods: body.list(take_member)?,
        first_field: body.number()?,
        fields: body.list(take_member)?,
        first_site: body.number()?,
        sites: body.list(|body| take_site(body, previous).inspect(|&site| previous = site))?,
    })
}

fn put_text(out: &mut Vec<u8>, text: &Text) {
    out.put_number(text.start);
    out.put_number(text.len);
}

fn take_text(from: &mut Cursor) -> Result<Text, Flaw> {
    Ok(Text { start: from.number()?, len: from.number()? })
}

fn put_member(out: &mut Vec<u8>, member: &Member) {
    out.put_number(member.access);
    put_text(out, &member.name);
    put_text(out, &member.descriptor);
    out.put_number(member.line);
}

fn take_member(from: &mut Cursor) -> Result<Member, Flaw> {
    Ok(Member {
        access: from.number()?,
        name: take_text(from)?,
        descriptor: take_text(from)?,
        line: from.number()?,
    })
}

fn put_site(out: &mut Vec<u8>, previous: &Site, site: &Site) {
    out.put_number(step(previous.method.into(), site.method.into()));
    out.put_number(step(previous.offset as u64, site.offset as u64));
    out.put_number(step(previous.line.into(), site.line.into()));
    let mut put = |code: u64, texts: &[Text]| {
        out.put_number(code);
        texts.iter().for_each(|text| put_text(out, text));
    };
    let texts = |member: MemberRef| [member.owner, member.name, member.descriptor];
    match site.operation {
        Operation::Field(field) => put(FIELD, &texts(field)),
        Operation::Element(value_type) => {
            put(ELEMENT, &[]);
            out.put_number(value_type as u8);
        }
        Operation::Call(method) => put(CALL, &texts(method)),
        Operation::SuperCall(method) => put(SUPER_CALL, &texts(method)),
        Operation::Allocate(class) => put(ALLOCATE, &[class]),
        Operation::Jump => put(JUMP, &[]),
        Operation::Monitor => put(MONITOR, &[]),
        Operation::Handler => put(HANDLER, &[]),
    }
}

fn take_site(from: &mut Cursor, previous: Site) -> Result<Site, Flaw> {
    let method = narrow(take_step(previous.method.into(), from.number()?))?;
    let offset = take_step(previous.offset as u64, from.number()?) as i32;
    let line = narrow(take_step(previous.line.into(), from.number()?))?;
    let operation = match from.number()? {
        FIELD => Operation::Field(take_member_ref(from)?),
        ELEMENT => Operation::Element(
            ValueType::from_descriptor(from.number()?).ok_or(Flaw::Unknown("type of element"))?,
        ),
        CALL => Operation::Call(take_member_ref(from)?),
        SUPER_CALL => Operation::SuperCall(take_member_ref(from)?),
        ALLOCATE => Operation::Allocate(take_text(from)?),
        JUMP => Operation::Jump,
        MONITOR => Operation::Monitor,
        HANDLER => Operation::Handler,
        _ => return Err(Flaw::Unknown("kind of instruction")),
    };
    Ok(Site { method, offset, line, operation })
}

fn take_member_ref(from: &mut Cursor) -> Result<MemberRef, Flaw> {
    Ok(MemberRef { owner: take_text(from)?, name: take_text(from)?, descriptor: take_text(from)? })
}

//! Reads the names and the methods of a DEX file, as Android's "Dalvik executable format" lays them out.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use tapswarm_core::{Hasher, MethodKey};

use crate::apk::binary_xml::{half, word};

/// Items can overlap, so a small file could otherwise take hours. Real files need a few times their size.
const WORK_PER_BYTE: usize = 64;
const SYNTHETIC: usize = 0x1000;
const DECLARED_SYNCHRONIZED: usize = 0x20000;

/// The offset in the header of each table's size, and the size of its rows.
const STRINGS: (usize, usize) = (56, 4);
const TYPES: (usize, usize) = (64, 4);
const PROTOTYPES: (usize, usize) = (72, 12);
const FIELDS: (usize, usize) = (80, 8);
const METHODS: (usize, usize) = (88, 8);
const CLASSES: (usize, usize) = (96, 32);

/// Every function gives nothing for a file that is damaged.
pub(super) struct Dex<'d> {
    bytes: &'d [u8],
    work_left: Cell<usize>,
}

/// Its names have the JVM's form, as in `a/b/C$D`, `run` and `(I)V`.
pub(super) struct Member {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

pub(super) struct Method<'d> {
    /// Its row in the table of methods.
    pub index: usize,
    /// Android or a library can call it, though no code names it.
    pub is_virtual: bool,
    /// The compiler made it, or its class.
    pub is_synthetic: bool,
    pub is_synchronized: bool,
    pub instructions: &'d [u8],
    try_blocks: usize,
    /// The rest of the file, from those on.
    tries: &'d [u8],
}

/// Its offsets count bytes of the instructions.
pub(super) struct Catch {
    pub guarded: Range<usize>,
    /// A row in the table of types. Absent for `finally`.
    pub exception: Option<usize>,
    pub handler: usize,
}

impl<'d> Dex<'d> {
    pub(super) fn new(bytes: &'d [u8]) -> Option<Self> {
        let work_left = Cell::new(bytes.len().saturating_mul(WORK_PER_BYTE));
        bytes.starts_with(b"dex\n").then_some(Self { bytes, work_left })
    }

    pub(super) fn spend(&self, work: usize) -> Option<()> {
        self.work_left.set(self.work_left.get().checked_sub(work + 1)?);
        Some(())
    }

    fn row(&self, (at, size): (usize, usize), index: usize) -> Option<&'d [u8]> {
        let start = word(self.bytes, at + 4).filter(|_| Some(index) < word(self.bytes, at))?;
        self.bytes.get(start + index * size..)?.get(..size)
    }

    pub(super) fn string(&self, index: usize) -> Option<&'d [u8]> {
        let mut data = self.bytes.get(word(self.row(STRINGS, index)?, 0)?..)?;
        leb128(&mut data)?;
        let length = data.iter().position(|&byte| byte == 0)?;
        self.spend(length).map(|()| &data[..length])
    }

    fn text(&self, index: usize) -> Option<Cow<'d, str>> {
        self.string(index).map(String::from_utf8_lossy)
    }

    fn descriptor(&self, index: usize) -> Option<Cow<'d, str>> {
        self.text(word(self.row(TYPES, index)?, 0)?)
    }

    pub(super) fn class(&self, index: usize) -> Option<String> {
        let descriptor = self.descriptor(index)?;
        let name = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        Some(name.unwrap_or(&descriptor).to_owned())
    }

    pub(super) fn field(&self, index: usize) -> Option<Member> {
        self.member(self.row(FIELDS, index)?, |at| Some(self.descriptor(at)?.into_owned()))
    }

    pub(super) fn method(&self, index: usize) -> Option<Member> {
        self.member(self.row(METHODS, index)?, |at| self.prototype(at))
    }

    fn member(&self, row: &[u8], descriptor: impl Fn(usize) -> Option<String>) -> Option<Member> {
        let (class, name) = (self.class(half(row, 0)?)?, self.text(word(row, 4)?)?.into_owned());
        Some(Member { class, name, descriptor: descriptor(half(row, 2)?)? })
    }

    fn prototype(&self, index: usize) -> Option<String> {
        let row = self.row(PROTOTYPES, index)?;
        let list = word(row, 8)?;
        let count = if list == 0 { 0 } else { word(self.bytes, list)? };
        let parameter = |at: usize| self.descriptor(half(self.bytes, list + 4 + 2 * at)?);
        let parameters = (0..count).map(parameter).collect::<Option<String>>()?;
        Some(format!("({parameters}){}", self.descriptor(word(row, 4)?)?))
    }

    /// Those that have code.
    pub(super) fn methods(&self) -> Option<Vec<Method<'d>>> {
        let mut methods = Vec::new();
        for index in 0..word(self.bytes, CLASSES.0)? {
            let class = self.row(CLASSES, index)?;
            let (class_flags, members) = (word(class, 4)?, word(class, 24)?);
            if members != 0 {
                self.read_class(self.bytes.get(members..)?, class_flags, &mut methods)?;
            }
        }
        Some(methods)
    }

    pub(super) fn catches(&self, method: &Method<'_>) -> Option<Vec<Catch>> {
        let (tries, handlers) = method.tries.split_at_checked(8 * method.try_blocks)?;
        let mut catches = Vec::new();
        for block in tries.chunks(8) {
            let guarded = 2 * word(block, 0)?..2 * (word(block, 0)? + half(block, 4)?);
            let mut data = handlers.get(half(block, 6)?..)?;
            // The count is signed, and is not above 0 if a handler for all else follows.
            let (before, bits) = (data.len(), leb128(&mut data)?);
            let sign = 1 << (7 * (before - data.len()) - 1);
            let (typed, catches_all) =
                if bits & sign == 0 { (bits, bits == 0) } else { (2 * sign - bits, true) };
            for number in 0..typed + usize::from(catches_all) {
                self.spend(WORK_PER_BYTE / 2)?;
                let exception = if number < typed { Some(leb128(&mut data)?) } else { None };
                catches.push(Catch {
                    guarded: guarded.clone(),
                    exception,
                    handler: 2 * leb128(&mut data)?,
                });
            }
        }
        Some(catches)
    }

    fn read_class(
        &self,
        mut data: &[u8],
        class_flags: usize,
        methods: &mut Vec<Method<'d>>,
    ) -> Option<()> {
        // Its cost is such that the list of methods stays within a few times the file's size.
        let mut next = || self.spend(WORK_PER_BYTE / 2).and_then(|()| leb128(&mut data));
        let (fields, direct, others) = (next()? + next()?, next()?, next()?);
        (0..2 * fields).try_for_each(|_| next().map(drop))?;
        for (count, is_virtual) in [(direct, false), (others, true)] {
            let mut index = 0;
            for _ in 0..count {
                index += next()?;
                let (flags, code) = (next()?, next()?);
                if code != 0 {
                    let instructions =
                        self.bytes.get(code + 16..)?.get(..2 * word(self.bytes, code + 12)?)?;
                    let is_synthetic = (flags | class_flags) & SYNTHETIC != 0;
                    let try_blocks = half(self.bytes, code + 6)?;
                    methods.push(Method {
                        index,
                        is_virtual,
                        is_synthetic,
                        is_synchronized: flags & DECLARED_SYNCHRONIZED != 0,
                        instructions,
                        try_blocks,
                        tries: self
                            .bytes
                            .get(code + 16 + instructions.len().next_multiple_of(4)..)
                            .unwrap_or_default(),
                    });
                }
            }
        }
        Some(())
    }
}

impl Member {
    pub(super) fn key(&self) -> MethodKey {
        MethodKey::of(&self.class, &self.name, &self.descriptor)
    }

    /// The same after a compiler has given its lambdas and inner classes other numbers.
    pub(super) fn likeness(&self) -> u64 {
        let parts = [&self.class, &self.name, &self.descriptor];
        parts.iter().fold(Hasher::new("member"), |hash, part| hash.text(&unnumbered(part))).finish()
    }

    /// As in `com.example.Cart.pay(int, String[])`.
    pub(super) fn words(&self) -> String {
        let mut rest =
            self.descriptor.trim_start_matches('(').split(')').next().unwrap_or_default();
        let mut parameters = Vec::new();
        while !rest.is_empty() {
            let element = rest.trim_start_matches('[');
            let brackets = "[]".repeat(rest.len() - element.len());
            let mut letters = element.chars();
            let (name, after) = match letters.next() {
                Some('L') => letters.as_str().split_once(';').unwrap_or_default(),
                letter => (primitive(letter), letters.as_str()),
            };
            parameters.push(format!("{}{brackets}", name.rsplit('/').next().unwrap_or(name)));
            rest = after;
        }
        format!("{}.{}({})", self.class.replace('/', "."), self.name, parameters.join(", "))
    }
}

fn primitive(letter: Option<char>) -> &'static str {
    let names = ["byte", "char", "double", "float", "int", "long", "short", "boolean"];
    letter.and_then(|letter| "BCDFIJSZ".find(letter)).map_or("?", |at| names[at])
}

/// Without a compiler's numbers, as in `Cart$2`, `lambda$onCreate$3` and `$$ExternalSyntheticLambda4`.
pub(super) fn unnumbered(name: &str) -> String {
    // The rest of such a name is a hash of a numbered one.
    let name = name.split_once("$r8$lambda$").map_or(name, |(start, _)| start);
    let strip = |part: &str| {
        let is_numbered = !part.starts_with(char::is_alphabetic)
            || part.contains("Synthetic")
            || part.contains("ambda-");
        if is_numbered && !part.contains('/') {
            part.replace(|c: char| c.is_ascii_digit(), "")
        } else {
            part.to_owned()
        }
    };
    name.split_inclusive(['$', ';']).map(strip).collect()
}

fn leb128(data: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *data.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

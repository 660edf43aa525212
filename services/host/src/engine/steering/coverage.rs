//! Keeps of JaCoCo's execution data only what is news, so that a trace does not grow with time.

use std::collections::HashMap;

/// A header block: its type, JaCoCo's magic number and the format's version.
const HEADER: [u8; 5] = [0x01, 0xc0, 0xc0, 0x10, 0x07];
const SESSION_BLOCK: u8 = 0x10;
const CLASS_BLOCK: u8 = 0x11;

/// The probes that have been hit, by the id of their class.
#[derive(Default)]
pub(super) struct Probes(HashMap<[u8; 8], Vec<u8>>);

impl Probes {
    /// A file of the classes with new hits. A dying app can leave its last block cut short.
    pub(super) fn news(&mut self, mut data: &[u8]) -> Option<Vec<u8>> {
        let mut file = HEADER.to_vec();
        loop {
            let before = data;
            match self.read_block(&mut data) {
                Some(true) => file.extend(&before[..before.len() - data.len()]),
                Some(false) => {}
                None => return (file.len() > HEADER.len()).then_some(file),
            }
        }
    }

    /// Returns whether the block holds a new hit.
    fn read_block(&mut self, data: &mut &[u8]) -> Option<bool> {
        if let Some(rest) = data.strip_prefix(&HEADER) {
            *data = rest;
            return Some(false);
        }
        match *data.split_off_first()? {
            SESSION_BLOCK => skip_text(data).and(data.split_off(..16)).map(|_| false),
            CLASS_BLOCK => {
                let id = data.split_off(..8)?.try_into().ok()?;
                skip_text(data)?;
                let length = read_number(data)?.div_ceil(8);
                let hits = data.split_off(..length)?;
                let known = self.0.entry(id).or_insert_with(|| vec![0; length]);
                let is_new = known.iter().zip(hits).any(|(known, hit)| hit & !known != 0);
                known.iter_mut().zip(hits).for_each(|(known, hit)| *known |= hit);
                Some(is_new)
            }
            _ => None,
        }
    }
}

fn skip_text(data: &mut &[u8]) -> Option<()> {
    let length = u16::from_be_bytes(data.split_off(..2)?.try_into().ok()?);
    data.split_off(..usize::from(length)).map(drop)
}

/// Seven bits a byte, lowest first.
fn read_number(data: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = *data.split_off_first()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_hits_are_news_and_a_cut_block_loses_nothing_before_it() {
        let class = |hits: u8| [&[CLASS_BLOCK][..], &[7; 8], &[0, 1, b'A', 3, hits]].concat();
        let (file, mut probes) = (|hits| [&HEADER[..], &class(hits)].concat(), Probes::default());
        assert_eq!(probes.news(&file(0b011)), Some(file(0b011)));
        assert_eq!(probes.news(&file(0b001)), None);
        assert_eq!(
            probes.news(&[file(0b100), file(0b111)[..9].to_vec()].concat()),
            Some(file(0b100))
        );
    }
}

//! What a steered phone shares with the owner of its trace: secrets, and records to be written.

use std::io;

use parking_lot::Mutex;
use tapswarm_core::trace::Record;
use tapswarm_fleet::Secrets;
use tapswarm_phone::Screenshot;

use crate::engine::recorder::Recorder;
use crate::engine::vault::Vault;

pub struct Helm {
    pub(in crate::engine) vault: Vault,
    unwritten: Mutex<Vec<(Record, Option<Screenshot>)>>,
}

impl Helm {
    pub fn new(secrets: &Secrets) -> Self {
        let vault = Vault::default();
        for (name, secret) in &secrets.0 {
            vault.keep(name, secret.clone());
        }
        Self { vault, unwritten: Mutex::default() }
    }

    pub(super) fn note(&self, record: Record, picture: Option<Screenshot>) {
        self.unwritten.lock().push((record, picture));
    }

    pub(in crate::engine) fn flush(&self, recorder: &mut Recorder) -> io::Result<()> {
        let unwritten = std::mem::take(&mut *self.unwritten.lock());
        for (mut record, picture) in unwritten {
            if let (Record::Routine(routine), Some(picture)) = (&mut record, picture) {
                let name = tapswarm_core::Hasher::new("script").text(&routine.name).finish();
                routine.picture =
                    Some(recorder.picture(&format!("script-{name:016x}"), 0, picture)?.file);
            }
            recorder.write(&record)?;
        }
        Ok(())
    }
}

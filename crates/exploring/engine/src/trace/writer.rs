//! Appends a shard's trace as things happen, and keeps recent screenshots until a crash wants them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tapswarm_core::trace::{
    CrashRecord, End, EndReason, Header, PICTURES_FOLDER, Picture, Ready, Record, ScreenRecord,
    TriageRecord,
};
use tapswarm_core::{
    Abstraction, Layout, PhoneInfo, Screen, ScreenId, Severity, Sighting, Signature, StateId,
};
use tapswarm_phone::{LoggedCrash, Screenshot};

use super::disk::WriteQueue;
use crate::replay::Scenes;

/// Occurrences of one crash, across the campaign, that keep their log, pictures and steps. Several
/// do, since a host can be lost with its evidence.
const OCCURRENCES_WITH_EVIDENCE: u32 = 4;
const MAX_SERIAL_CHARS: usize = 64;

enum Shot {
    Held(Screenshot),
    Saved(String),
}

pub(crate) struct TraceWriter {
    queue: WriteQueue,
    /// Empty until the queue has created it.
    file: Arc<OnceLock<File>>,
    folder: PathBuf,
    header: Header,
    ready: Option<Ready>,
    /// Counts the shard's traces from 1: each tester's session has its own.
    part: u32,
    screens: HashMap<ScreenId, (StateId, usize)>,
    evidenced: HashSet<Signature>,
    /// With the index of the step that each was taken before.
    shots: VecDeque<(u64, Shot)>,
    max_shots: usize,
}

impl TraceWriter {
    pub(crate) async fn create(
        folder: PathBuf,
        header: Header,
        max_shots: usize,
    ) -> io::Result<Self> {
        let (file, ready, part, screens, evidenced, shots) = Default::default();
        let queue = WriteQueue::new();
        let mut writer =
            Self { queue, file, folder, header, ready, part, screens, evidenced, shots, max_shots };
        writer.start_part()?;
        writer.flush().await.map(|()| writer)
    }

    fn start_part(&mut self) -> io::Result<()> {
        (self.part, self.file) = (self.part + 1, Arc::default());
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let serial: String =
            self.header.phone.serial.as_str().chars().take(MAX_SERIAL_CHARS).map(plain).collect();
        let (name, folder, file) =
            (self.file_name(&serial, "jsonl"), self.folder.clone(), self.file.clone());
        self.queue.push(move || {
            fs::create_dir_all(&folder)?;
            File::create_new(folder.join(name)).map(|created| drop(file.set(created)))
        })?;
        self.write(Record::Header(self.header.clone()))
    }

    fn file_name(&self, name: &str, extension: &str) -> String {
        let part = if self.part == 1 { String::new() } else { format!("s{:03}", self.part) };
        format!("{:04}{part}-{name}.{extension}", self.header.shard)
    }

    pub(crate) fn phone(&self) -> &PhoneInfo {
        &self.header.phone
    }

    pub(crate) fn ready(&mut self, ready: Ready) -> io::Result<()> {
        self.ready = Some(ready.clone());
        self.write(Record::Ready(ready))
    }

    /// Ends this trace, and goes on in a new one.
    pub(crate) fn start_another(&mut self, at_ms: u64) -> io::Result<()> {
        self.write(Record::End(End { at_ms, reason: EndReason::Budget, detail: String::new() }))?;
        self.screens.clear();
        self.shots.clear();
        self.start_part()?;
        self.ready.take().map_or(Ok(()), |ready| self.ready(Ready { at_ms, ..ready }))
    }

    /// In one write, so that a killed process leaves at worst a cut last line.
    pub(crate) fn write(&self, record: Record) -> io::Result<()> {
        let file = self.file.clone();
        self.queue.push(move || {
            let mut line = serde_json::to_vec(&record)?;
            line.push(b'\n');
            file.get().map_or(Ok(()), |mut file| file.write_all(&line))
        })
    }

    pub(crate) async fn flush(&self) -> io::Result<()> {
        self.queue.flush().await
    }

    /// `perceived` is its state, and the states that are one screen with it. No strategy has said
    /// that of a replay's screen, so such a one is written again if exploring comes upon it.
    /// A screen that was written comes back as a sighting.
    pub(crate) fn screen(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        perceived: Option<(StateId, Vec<StateId>)>,
    ) -> io::Result<(ScreenId, Option<Sighting>)> {
        let id = ScreenId::of(screen, activity);
        let is_new = match &perceived {
            Some((state, same)) => {
                self.screens.insert(id, (*state, same.len())) != Some((*state, same.len()))
            }
            None => !self.screens.contains_key(&id),
        };
        let mut sighting = None;
        if is_new {
            let (state, same_screen) =
                perceived.unwrap_or_else(|| (Abstraction::of(screen, activity).state, Vec::new()));
            let (activity, layout) = (activity.to_owned(), Layout::of(screen));
            let (title, name) = (screen.title(), screen.restrictions().name.clone());
            let record = ScreenRecord { id, state, activity, title, name, same_screen, layout };
            sighting = Some(Sighting::of(&record));
            self.write(Record::Screen(record))?;
        }
        Ok((id, sighting))
    }

    /// Returns the file's name.
    pub(crate) fn picture(&self, name: &str, screenshot: Screenshot) -> io::Result<String> {
        let file = self.file_name(name, screenshot.format().extension());
        let pictures = self.folder.join(PICTURES_FOLDER);
        // A picture appears whole or not at all, since it may be sent off at any moment.
        let (partial, whole) = (pictures.join(format!("{file}.partial")), pictures.join(&file));
        self.queue.push(move || {
            fs::create_dir_all(pictures)?;
            fs::write(&partial, screenshot.into_bytes())?;
            fs::rename(partial, whole)
        })?;
        Ok(file)
    }

    /// Writes the screens and pictures of a replay's steps, and names them in its record. `run`
    /// tells this replay's pictures from others of the same crash.
    pub(crate) fn illustrate(
        &mut self,
        record: &mut TriageRecord,
        scenes: Scenes,
        run: &str,
    ) -> io::Result<()> {
        for ((index, (snapshot, shot)), step) in (0..).zip(scenes).zip(&record.steps) {
            let screen = snapshot.screen().ok().map(|it| self.screen(it, &step.activity, None));
            record.screens.push(screen.transpose()?.map(|(id, _)| id));
            if let Some(shot) = shot {
                let file = self.picture(&format!("{}-{run}-{index:03}", record.signature), shot)?;
                record.pictures.push(Picture { step: index, file });
            }
        }
        Ok(())
    }

    pub(crate) fn hold(&mut self, step: u64, screenshot: Screenshot) {
        if self.shots.len() == self.max_shots {
            self.shots.pop_front();
        }
        self.shots.push_back((step, Shot::Held(screenshot)));
    }

    /// `earlier` is how often the campaign has seen this crash. Returns whether it keeps evidence.
    pub(crate) fn crash(
        &mut self,
        logged: LoggedCrash,
        at_ms: u64,
        after_step: Option<u64>,
        earlier: u32,
        is_replayed: bool,
    ) -> io::Result<bool> {
        let LoggedCrash { crash, log } = logged;
        let keeps_evidence =
            earlier < OCCURRENCES_WITH_EVIDENCE && self.evidenced.insert(crash.signature);
        let pictures =
            if keeps_evidence && after_step.is_some() && crash.kind.severity() != Severity::Minor {
                self.save_shots()?
            } else {
                Vec::new()
            };
        let log = if keeps_evidence { log } else { String::new() };
        let record = if crash.kind.is_crash() { Record::Crash } else { Record::Finding };
        self.write(record(CrashRecord { at_ms, after_step, crash, is_replayed, log, pictures }))?;
        Ok(keeps_evidence)
    }

    fn save_shots(&mut self) -> io::Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        for (step, shot) in std::mem::take(&mut self.shots) {
            let file = match shot {
                Shot::Saved(file) => file,
                Shot::Held(shot) => self.picture(&format!("{step:06}"), shot)?,
            };
            self.shots.push_back((step, Shot::Saved(file.clone())));
            pictures.push(Picture { step, file });
        }
        Ok(pictures)
    }
}

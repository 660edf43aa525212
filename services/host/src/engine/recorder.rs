//! Appends a shard's trace as things happen, and keeps recent screenshots until a crash wants them.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tapswarm_core::trace::{
    CrashRecord, End, EndReason, Header, PICTURES_FOLDER, Picture, Ready, Record, ScreenRecord,
    TriageRecord,
};
use tapswarm_core::{Abstraction, Layout, ReplayStep, Screen, ScreenId, Signature, StateId};
use tapswarm_phone::{LoggedCrash, Screenshot};

/// Occurrences of one crash, across the campaign, that keep their log, pictures and steps. Several
/// do, since a host can be lost with its evidence.
const OCCURRENCES_WITH_EVIDENCE: u32 = 4;
const MAX_SERIAL_CHARS: usize = 64;

enum Shot {
    Held(Screenshot),
    Saved(String),
}

pub(super) struct Recorder {
    file: File,
    line: Vec<u8>,
    folder: PathBuf,
    header: Header,
    ready: Option<Ready>,
    /// Counts the shard's traces from 1: each tester's session has its own.
    part: u32,
    screens: HashSet<ScreenId>,
    evidenced: HashSet<Signature>,
    /// With the index of the step that each was taken before.
    shots: VecDeque<(u64, Shot)>,
    max_shots: usize,
}

/// Starts the names of a trace's files.
fn prefix(header: &Header, part: u32) -> String {
    let part = if part == 1 { String::new() } else { format!("s{part:03}") };
    format!("{:04}{part}", header.shard)
}

fn create_file(folder: &Path, header: &Header, part: u32) -> io::Result<File> {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let serial: String =
        header.phone.serial.as_str().chars().take(MAX_SERIAL_CHARS).map(plain).collect();
    fs::create_dir_all(folder)?;
    File::create_new(folder.join(format!("{}-{serial}.jsonl", prefix(header, part))))
}

impl Recorder {
    pub(super) fn create(folder: &Path, header: Header, max_shots: usize) -> io::Result<Self> {
        let mut recorder = Self {
            file: create_file(folder, &header, 1)?,
            line: Vec::new(),
            folder: folder.to_owned(),
            header: header.clone(),
            ready: None,
            part: 1,
            screens: HashSet::new(),
            evidenced: HashSet::new(),
            shots: VecDeque::new(),
            max_shots,
        };
        recorder.write(&Record::Header(header))?;
        Ok(recorder)
    }

    pub(super) fn ready(&mut self, ready: Ready) -> io::Result<()> {
        self.ready = Some(ready.clone());
        self.write(&Record::Ready(ready))
    }

    /// Ends this trace, and goes on in a new one.
    pub(super) fn start_another(&mut self, at_ms: u64) -> io::Result<()> {
        self.write(&Record::End(End { at_ms, reason: EndReason::Budget, detail: String::new() }))?;
        self.part += 1;
        self.file = create_file(&self.folder, &self.header, self.part)?;
        self.screens.clear();
        self.shots.clear();
        self.write(&Record::Header(self.header.clone()))?;
        self.ready.take().map_or(Ok(()), |ready| self.ready(Ready { at_ms, ..ready }))
    }

    /// Unbuffered, so that a killed process loses at most the record in hand.
    pub(super) fn write(&mut self, record: &Record) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, record)?;
        self.line.push(b'\n');
        self.file.write_all(&self.line)
    }

    pub(super) fn screen(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        state: StateId,
    ) -> io::Result<ScreenId> {
        let id = ScreenId::of(screen, activity);
        if self.screens.insert(id) {
            self.write_screen(id, screen, activity, state)?;
        }
        Ok(id)
    }

    /// No strategy has said which state it is, so it is written again if exploring comes upon it.
    pub(super) fn replayed_screen(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
    ) -> io::Result<ScreenId> {
        let id = ScreenId::of(screen, activity);
        if !self.screens.contains(&id) {
            self.write_screen(id, screen, activity, Abstraction::of(screen, activity).state)?;
        }
        Ok(id)
    }

    fn write_screen(
        &mut self,
        id: ScreenId,
        screen: &Screen<'_>,
        activity: &str,
        state: StateId,
    ) -> io::Result<()> {
        let (activity, layout) = (activity.to_owned(), Layout::of(screen));
        self.write(&Record::Screen(ScreenRecord { id, state, activity, layout }))
    }

    /// The steps before a crash, so that it has a replay even if triage never comes to it.
    pub(super) fn as_found(
        &mut self,
        signature: Signature,
        at_ms: u64,
        steps: Vec<ReplayStep>,
        original_steps: u32,
    ) -> io::Result<()> {
        let (screens, pictures, attempts, reproduced, is_complete) = Default::default();
        self.write(&Record::Triage(TriageRecord {
            at_ms,
            signature,
            steps,
            screens,
            pictures,
            original_steps,
            attempts,
            reproduced,
            is_complete,
        }))
    }

    pub(super) fn picture(
        &self,
        name: &str,
        step: u64,
        screenshot: Screenshot,
    ) -> io::Result<Picture> {
        let extension = screenshot.format().extension();
        let file = format!("{}-{name}.{extension}", prefix(&self.header, self.part));
        let pictures = self.folder.join(PICTURES_FOLDER);
        // A picture appears whole or not at all, since it may be sent off at any moment.
        let partial = pictures.join(format!("{file}.partial"));
        fs::create_dir_all(&pictures)?;
        fs::write(&partial, screenshot.into_bytes())?;
        fs::rename(partial, pictures.join(&file))?;
        Ok(Picture { step, file })
    }

    pub(super) fn wants_screenshots(&self) -> bool {
        self.max_shots > 0
    }

    pub(super) fn hold(&mut self, step: u64, screenshot: Screenshot) {
        if self.shots.len() == self.max_shots {
            self.shots.pop_front();
        }
        self.shots.push_back((step, Shot::Held(screenshot)));
    }

    /// `earlier` is how often the campaign has seen this crash. Returns whether it keeps evidence.
    pub(super) fn crash(
        &mut self,
        logged: LoggedCrash,
        at_ms: u64,
        after_step: Option<u64>,
        earlier: u32,
    ) -> io::Result<bool> {
        let LoggedCrash { crash, log } = logged;
        let keeps_evidence =
            earlier < OCCURRENCES_WITH_EVIDENCE && self.evidenced.insert(crash.signature);
        let pictures =
            if keeps_evidence && after_step.is_some() { self.save_shots()? } else { Vec::new() };
        let log = if keeps_evidence { log } else { String::new() };
        self.write(&Record::Crash(CrashRecord { at_ms, after_step, crash, log, pictures }))?;
        Ok(keeps_evidence)
    }

    fn save_shots(&mut self) -> io::Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        for (step, shot) in std::mem::take(&mut self.shots) {
            let file = match shot {
                Shot::Saved(file) => file,
                Shot::Held(shot) => self.picture(&format!("{step:06}"), step, shot)?.file,
            };
            self.shots.push_back((step, Shot::Saved(file.clone())));
            pictures.push(Picture { step, file });
        }
        Ok(pictures)
    }
}

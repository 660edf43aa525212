//! `logcat`.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use regex_lite::Regex;
use tapswarm_simulator::log::{Buffer, Record};

use super::arguments::Options;
use super::log_format::{BUFFERS, LogFormat};
use super::reply::{Answer, Reply, done};
use crate::android::{NOUGAT, Running};
use crate::shell::Shell;

/// From the least to the most severe. Nothing is logged at the last.
const PRIORITIES: &str = "VDIWEFS";
const DEFAULT_BUFFERS: [Buffer; 3] = [Buffer::Main, Buffer::System, Buffer::Crash];
/// `--pid` has no letter of its own, and borrows one.
const LONG_OPTIONS: [(&str, &str); 7] = [
    ("--buffer", "-b"),
    ("--clear", "-c"),
    ("--dividers", "-D"),
    ("--format", "-v"),
    ("--max-count", "-m"),
    ("--pid", "-P"),
    ("--regex", "-e"),
];

fn refuse(problem: String) -> Reply {
    Reply::error(1, format!("logcat: {problem}"))
}

enum Since {
    Last(usize),
    Time(Timestamp),
}

struct Query<'q> {
    buffers: Vec<Buffer>,
    format: LogFormat<'q>,
    since: Since,
    /// Tags with the least priority that is shown. The last rule for a tag wins.
    rules: Vec<(&'q str, usize)>,
    pid: Option<usize>,
    regex: Option<Regex>,
    limit: Option<usize>,
}

pub(super) async fn run(shell: &Shell, arguments: &[&str]) -> Answer {
    let (now, api_level, mut changes) = {
        let device = shell.phone.lock();
        (device.now(), device.api_level(), device.log.changes())
    };
    let short = if api_level >= NOUGAT { shortened(arguments) } else { arguments.to_vec() };
    let known = if api_level >= NOUGAT { "DG:P:T:b:cde:m:st:v:" } else { "G:T:b:cdst:v:" };
    let options = Options::parse("logcat", known, &short)?;
    let query = Query::parse(&options, now, api_level)?;
    if options.has('c') {
        shell.phone.lock().log.clear(&query.buffers);
    }
    if options.has('c') || options.has('G') {
        return done();
    }
    let process = Running::start(&shell.phone, &["logcat".to_owned()]).ok_or_else(Reply::killed)?;
    let (mut cursor, mut begun, mut printed) = (0, Vec::new(), 0);
    loop {
        let is_backlog = cursor == 0;
        let mut records = shell.phone.lock().log.read(&mut cursor);
        records.retain(|record| query.is_read(record));
        if let (Since::Last(count), true) = (&query.since, is_backlog) {
            records.drain(..records.len().saturating_sub(*count));
        }
        let mut text = String::new();
        for record in &records {
            text += &divider(&mut begun, record.buffer, options.has('D'));
            if query.is_shown(record) && Some(printed) != query.limit {
                text += &query.format.print(record);
                printed += 1;
            }
        }
        shell.stdout.write(text.as_bytes()).await?;
        if options.has('d') || options.has('t') || Some(printed) == query.limit {
            return done();
        }
        tokio::select! {
            _ = changes.changed() => {}
            () = process.lifeline().ended() => return Err(Reply::killed()),
        }
    }
}

fn shortened<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let shorten = |&word: &&'a str| {
        let (name, value) =
            word.split_once('=').map_or((word, None), |(name, it)| (name, Some(it)));
        match LONG_OPTIONS.iter().find(|(long, _)| *long == name) {
            Some((_, short)) => [Some(*short), value],
            None => [Some(word), None],
        }
    };
    arguments.iter().flat_map(shorten).flatten().collect()
}

/// `begun` holds the buffers met so far, the latest last.
fn divider(begun: &mut Vec<Buffer>, buffer: Buffer, marks_switches: bool) -> String {
    let event = match (begun.contains(&buffer), begun.last() != Some(&buffer) && marks_switches) {
        (false, _) => "beginning of",
        (true, true) => "switch to",
        (true, false) => return String::new(),
    };
    begun.retain(|earlier| *earlier != buffer);
    begun.push(buffer);
    let name = BUFFERS.iter().find(|(_, known)| *known == buffer).map_or("", |(name, _)| name);
    format!("--------- {event} {name}\n")
}

impl<'q> Query<'q> {
    fn parse(options: &Options<'q>, now: Timestamp, api_level: u32) -> Result<Self, Reply> {
        let listed = |letter, since| {
            let separator = if api_level >= since { ',' } else { '\0' };
            options.values(letter).flat_map(move |list| list.split(separator))
        };
        let mut buffers = Vec::new();
        for name in listed('b', NOUGAT) {
            match (name, BUFFERS.iter().find(|(known, _)| *known == name)) {
                (_, Some((_, buffer))) => buffers.push(*buffer),
                ("all", _) => buffers.extend(BUFFERS.map(|(_, buffer)| buffer)),
                ("default", _) => buffers.extend(DEFAULT_BUFFERS),
                ("radio", _) => {}
                _ => return Err(refuse(format!("Unknown buffer '{name}' listed for -b."))),
            }
        }
        let format = LogFormat::of(listed('v', 26), api_level)
            .map_err(|name| refuse(format!("Invalid parameter '{name}' to -v.")))?;
        let since = match options.value('T').or(options.value('t')) {
            None => Since::Last(usize::MAX),
            Some(count) if count.bytes().all(|byte| byte.is_ascii_digit()) => {
                Since::Last(count.parse().unwrap_or(1).max(1))
            }
            Some(text) => Since::Time(
                time(text, now, api_level)
                    .ok_or_else(|| refuse(format!("-T '{text}' not in time format.")))?,
            ),
        };
        let rule = |text: &'q str| {
            let (tag, priority) = text.split_once(':').unwrap_or((text, "V"));
            let least =
                priority.to_uppercase().chars().next().and_then(|letter| PRIORITIES.find(letter));
            least
                .map(|least| (tag, least))
                .ok_or_else(|| refuse(format!("Invalid filter expression '{text}'.")))
        };
        let filters = options
            .operands
            .iter()
            .flat_map(|list| list.split([' ', ',']))
            .filter(|word| !word.is_empty());
        let number = |letter| {
            let parse =
                |text: &str| text.parse().map_err(|_| refuse(format!("{text} out of range.")));
            options.value(letter).map(parse).transpose()
        };
        Ok(Self {
            buffers: if options.has('b') { buffers } else { DEFAULT_BUFFERS.into() },
            format,
            since,
            rules: options
                .value('s')
                .map(|_| "*:S")
                .into_iter()
                .chain(filters)
                .map(rule)
                .collect::<Result<_, _>>()?,
            pid: number('P')?,
            regex: options
                .value('e')
                .map(Regex::new)
                .transpose()
                .map_err(|error| refuse(error.to_string()))?,
            limit: number('m')?,
        })
    }

    /// By what logd itself selects.
    fn is_read(&self, record: &Record) -> bool {
        self.buffers.contains(&record.buffer)
            && self.pid.is_none_or(|pid| pid == record.pid as usize)
            && !matches!(self.since, Since::Time(start) if record.time < start)
    }

    fn is_shown(&self, record: &Record) -> bool {
        let rule = |wanted: &str| self.rules.iter().rfind(|(tag, _)| *tag == wanted);
        let least = rule(&record.tag).or_else(|| rule("*")).map(|(_, least)| *least);
        PRIORITIES.find(record.priority) >= least
            && self.regex.as_ref().is_none_or(|regex| regex.is_match(&record.message))
    }
}

/// Every form needs its fraction of a second.
fn time(text: &str, now: Timestamp, api_level: u32) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.')?;
    let digits = fraction.split(|letter: char| !letter.is_ascii_digit()).next()?;
    let nanoseconds: i32 = format!("{digits:0<9.9}").parse().ok()?;
    let date = |text: &str| {
        let civil = DateTime::strptime("%Y-%m-%d %H:%M:%S", text).ok()?;
        Offset::UTC.to_timestamp(civil).ok().map(Timestamp::as_second)
    };
    let newer_forms = || date(whole).or(whole.parse().ok()).filter(|_| api_level >= NOUGAT);
    let seconds = date(&format!("{}-{whole}", now.strftime("%Y"))).or_else(newer_forms)?;
    Timestamp::new(seconds, nanoseconds).ok()
}

//! toybox's commands for files.

use super::arguments::Options;
use super::reply::{Answer, Reply, done, say_lines};
use crate::android::{Device, FileError, STORAGE_BYTES, Stat};

fn needs_operands(name: &str) -> Reply {
    Reply::error(1, format!("{name}: Needs 1 argument (see \"{name} --help\")"))
}

/// chmod, mkdir, rm and touch.
pub(super) fn change(device: &mut Device, name: &str, arguments: &[&str]) -> Answer {
    let known = match name {
        "rm" => "fRr",
        "mkdir" => "p",
        "chmod" => "R",
        _ => "",
    };
    let options = Options::parse(name, known, arguments)?;
    let paths = options.operands.get(usize::from(name == "chmod")..).unwrap_or_default();
    if paths.is_empty() && !options.has('f') {
        return Err(needs_operands(name));
    }
    let (files, mut reply) = (&mut device.files, Reply::default());
    for path in paths {
        let changed = match name {
            "rm" => files.remove(path, options.has('r') || options.has('R')),
            "mkdir" if !options.has('p') && files.stat(path).is_ok() => Err(FileError::Exists),
            "mkdir" => files.make_folders(path),
            "touch" => files.append(path, &[]),
            _ => files.stat(path).map(drop),
        };
        match changed {
            Err(FileError::Missing) if options.has('f') => {}
            Err(error) => reply.complain(format!("{name}: {path}: {error}")),
            Ok(()) => {}
        }
    }
    Ok(reply)
}

/// cp and mv, of one file.
pub(super) fn copy(device: &mut Device, name: &str, arguments: &[&str]) -> Answer {
    let [from, to] = Options::parse(name, "f", arguments)?.operands[..] else {
        return Err(needs_operands(name));
    };
    let refuse = |path: &str, error| Reply::error(1, format!("{name}: {path}: {error}"));
    let files = &mut device.files;
    let content = files.read(from).map_err(|error| refuse(from, error))?;
    let to = match files.stat(to) {
        Ok(stat) if stat.is_folder() => format!("{to}/{}", from.rsplit('/').next().unwrap_or(from)),
        _ => to.to_owned(),
    };
    if files.are_same(from, &to) {
        return Err(Reply::error(1, format!("{name}: '{to}' is '{from}'")));
    }
    files.write(&to, content.to_vec()).map_err(|error| refuse(&to, error))?;
    if name == "mv" {
        files.remove(from, false).map_err(|error| refuse(from, error))?;
    }
    done()
}

pub(super) fn ls(device: &Device, arguments: &[&str]) -> Answer {
    let options = Options::parse("ls", "1Aadl", arguments)?;
    let line = |name: &str, stat: Stat| {
        let mode = if stat.is_folder() { "drwxrwx--x" } else { "-rw-rw-rw-" };
        let details = format!("{mode} 1 shell shell {} 2025-01-01 09:00 ", stat.size);
        format!("{}{name}\n", if options.has('l') { &details } else { "" })
    };
    let mut reply = Reply::default();
    for path in if options.operands.is_empty() { &["/"] } else { &options.operands[..] } {
        let listing = device.files.stat(path).and_then(|stat| {
            if !stat.is_folder() || options.has('d') {
                return Ok(line(path, stat));
            }
            Ok(device.files.list(path)?.iter().map(|(name, stat)| line(name, *stat)).collect())
        });
        match listing {
            Ok(listing) => reply.stdout.extend(listing.bytes()),
            Err(error) => reply.complain(format!("ls: {path}: {error}")),
        }
    }
    Ok(reply)
}

pub(super) fn df(device: &Device) -> Answer {
    let (total, free) = (STORAGE_BYTES >> 10, device.files.free_bytes() >> 10);
    let (used, percent) = (total - free, (total - free) * 100 / total);
    say_lines([
        "Filesystem      1K-blocks    Used Available Use% Mounted on",
        &format!("/dev/block/dm-5 {total:9} {used:7} {free:9} {percent:3}% /data"),
    ])
}

pub(super) fn test(device: &Device, mut condition: &[&str]) -> Answer {
    let mut is_negated = false;
    while let ["!", rest @ ..] = condition {
        (condition, is_negated) = (rest, !is_negated);
    }
    let malformed = || Reply::error(2, "/system/bin/sh: test: unexpected operator/operand");
    let holds = match *condition {
        [] => false,
        [text] | ["-n", text] => !text.is_empty(),
        ["-z", text] => text.is_empty(),
        [kind, path] => {
            let stat = device.files.stat(path).ok();
            match kind {
                "-e" | "-r" => stat.is_some(),
                "-d" => stat.is_some_and(Stat::is_folder),
                "-f" => stat.is_some_and(|stat| !stat.is_folder()),
                "-s" => stat.is_some_and(|stat| stat.size > 0),
                _ => return Err(malformed()),
            }
        }
        [left, "=" | "==", right] => left == right,
        [left, "!=", right] => left != right,
        [left, operator, right] => {
            let number = |text: &str| text.parse::<i64>().map_err(|_| malformed());
            let order = number(left)?.cmp(&number(right)?);
            match operator {
                "-eq" => order.is_eq(),
                "-ne" => order.is_ne(),
                "-lt" => order.is_lt(),
                "-le" => order.is_le(),
                "-gt" => order.is_gt(),
                "-ge" => order.is_ge(),
                _ => return Err(malformed()),
            }
        }
        _ => return Err(malformed()),
    };
    Ok(Reply::status((holds == is_negated).into()))
}
